"""A rope: a chain of springs in the plane, held at its first point and perhaps at its last."""

from __future__ import annotations

from functools import cache

import numpy as np

from gaffe._base.geometry import Floats, Pair, Pairs, as_points
from gaffe._sim import webs
from gaffe._sim.webs import Weave, Web

_LINKS = 24
_ENDS = np.array([0, _LINKS])
# The share of its speed through the air that a rope loses in a second.
_AIR = 1.2


@cache
def _weave() -> Weave:
    links = np.arange(_LINKS)
    return webs.woven(links, links + 1, np.full(_LINKS, 1 / _LINKS), np.ones(_LINKS), slack=True, steps=8)


def hung(time: float, ends: list[Pair], length: float, gravity: Pair, wind: Pair) -> Web:
    """At rest, from one end or between two."""
    pull = gravity + _AIR * wind
    down = pull / abs(pull) if pull else 1j
    if len(ends) == 1:
        links = np.full(_LINKS, down * length / _LINKS)
    else:
        links = _catenary((ends[1] - ends[0]) / down / length) * down * length
    points = as_points(ends[0] + np.concatenate([[0], links.cumsum()])).T.copy()
    return Web(time, length, points, np.zeros_like(points), _held(ends))


def _catenary(gap: Pair) -> Pairs:
    """The links of a rope of length 1 that spans a gap, with gravity along +x.

    Each link lies along its tension, which is the first one's less the weight between them. That first
    tension minimises a convex energy, and reweighted means close in on it.
    """
    weights = (np.arange(_LINKS) + 0.5) / _LINKS
    tension = 0.5 + gap
    for _ in range(300 if abs(gap) < 1 else 0):
        ease = 1 / (np.abs(tension - weights) + 1e-6)
        tension = (gap + (ease * weights).mean()) / ease.mean()
    links = (tension - weights) / (np.abs(tension - weights) + 1e-6) / _LINKS * (abs(gap) < 1)
    return np.asarray(links + (gap - links.sum()) / _LINKS)


def _held(ends: list[Pair]) -> webs.Rows:
    return _ENDS[: len(ends)]


def stepped(
    web: Web, time: float, ends: list[Pair], length: float, stiffness: float, gravity: Pair, wind: Pair
) -> Web:
    from gaffe._sim.kernels.webs import blow_on_rope

    web = Web(web.time, length, web.points, web.velocities, _held(ends), web.blown)
    web, wind = webs.blown_on(web, wind, time - web.time)
    pull = np.empty(web.points.shape)
    blow_on_rope(pull, web.velocities, gravity, wind, web.blown, _AIR)
    return webs.stepped(web, _weave(), time, as_points(ends).T, pull, stiffness)


def seen(web: Web, time: float, ends: list[Pair]) -> Floats:
    """Its points as n × 2, a moment after its own time."""
    return webs.coasted(web._replace(held=_held(ends)), time, as_points(ends).T).T
