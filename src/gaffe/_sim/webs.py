"""Equal masses joined by springs, some of them pinned: the body of a rope or a cloth.

Points are columns, with a row for each dimension. Springs are never stiffer than the step can bear,
and pulls and speeds are bounded by the web's size, so no input makes it blow up.
"""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats

Rows = NDArray[np.intp]

# In sizes of the web and seconds. A pin that is more than _JUMP from its point has jumped.
_TOP_SPEED, _TOP_PULL, _JUMP = 30.0, 200.0, 0.25
_SOFTEST = 0.004


class Weave(NamedTuple):
    """The springs from `starts` to `ends`; `lengths` are shares of the web's size.

    With `slack` they only pull. `steps` is how many a tick takes: more make it stiffer.
    """

    starts: Rows
    ends: Rows
    lengths: Floats
    strengths: Floats
    slack: bool
    steps: int


class Web(NamedTuple):
    """`held` lists the pinned points. `blown` is how far the wind has travelled, in sizes."""

    time: float
    size: float
    points: Floats
    velocities: Floats
    held: Rows
    blown: float = 0.0


def woven(starts: Rows, ends: Rows, lengths: Floats, weights: Floats, slack: bool, steps: int) -> Weave:
    """Makes the springs as strong as is stable, in proportion to their weights."""
    busiest = np.bincount(np.concatenate([starts, ends]), np.tile(weights, 2)).max()
    return Weave(starts, ends, lengths, weights / busiest, slack, steps)


def stepped(web: Web, weave: Weave, time: float, pins: Floats, pull: Floats, stiffness: float) -> Web:
    """A moment later, when the held points have reached `pins`. It uses up `pull`, the accelerations."""
    from gaffe._sim.kernels.webs import step

    points, velocities, size = _carried(web, pins).copy(), web.velocities.copy(), web.size
    firmness = _SOFTEST ** (1 - min(max(stiffness, 0.0), 1.0))
    arrays = points, velocities, pull, np.empty_like(points), web.held, np.ascontiguousarray(pins)
    step(*arrays, *weave, size, firmness, _TOP_SPEED * size, _TOP_PULL * size, time - web.time)
    return Web(time, size, points, velocities, web.held, web.blown)


def _carried(web: Web, pins: Floats) -> Floats:
    """Pins that jump take the points near them along, without throwing them."""
    jumps = pins - web.points.take(web.held, axis=1)
    if max(map(abs, jumps.ravel().tolist()), default=0) <= _JUMP * web.size:
        return web.points
    gaps = np.linalg.norm(web.points[:, None, :] - web.points[:, web.held, None], axis=0)
    nearness = 1 / (gaps + 1e-6 * web.size)
    points: Floats = web.points + jumps @ (nearness / nearness.sum(axis=0))
    points[:, web.held] = pins
    return points


def coasted(web: Web, time: float, pins: Floats) -> Floats:
    """The points a moment after the web's own time."""
    points = _carried(web, pins) + web.velocities * (time - web.time)
    points[:, web.held] = pins
    return points


def blown_on(web: Web, wind: complex, seconds: float) -> tuple[Web, complex]:
    """The web with the wind moved on, and the wind with its gusts."""
    wind *= _TOP_SPEED * web.size / max(abs(wind), _TOP_SPEED * web.size)
    blown = web.blown + abs(wind) * seconds / web.size
    gust = 1 + 0.14 * math.sin(0.9 * blown) + 0.1 * math.sin(2.3 * blown + 1)
    return Web(*web[:-1], blown), complex(wind * gust)


@cache
def smoothing(count: int, parts: int) -> Floats:
    """The matrix that cuts each gap in a row of points into parts, along their Catmull-Rom spline."""
    known = np.eye(count)
    padded = np.concatenate([2 * known[:1] - known[1:2], known, 2 * known[-1:] - known[-2:-1]])
    a, b, c, d = (padded[first : first + count - 1, None] for first in range(4))
    t = (np.arange(parts) / parts)[:, None]
    between = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return np.concatenate([between.reshape(-1, count), known[-1:]])
