"""Equal masses joined by springs, some of them pinned: the body of a rope or a cloth.

Points are columns, with a row for each dimension. Springs are never stiffer than the step can bear,
and pulls and speeds are bounded by the web's size, so no input makes it blow up.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats

Rows = NDArray[np.intp]

# In sizes of the web and seconds. A pin that is more than _JUMP from its point has jumped.
_TOP_SPEED, _TOP_PULL, _JUMP = 30.0, 200.0, 0.25
_SOFTEST = 0.004
# Springs feel where their ends will be so many steps on, which damps their ringing.
_FORESIGHT = 0.4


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


@dataclass(frozen=True)
class Web:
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


def capped(vectors: Floats, most: float) -> Floats:
    shortened: Floats = vectors * (most / np.maximum(np.sqrt((vectors * vectors).sum(axis=0)), most))
    return shortened


def stepped(web: Web, weave: Weave, time: float, pins: Floats, pull: Floats, stiffness: float) -> Web:
    """A moment later, when the held points have reached `pins`. `pull` is each point's acceleration."""
    seconds = time - web.time
    step, (dimensions, count) = seconds / weave.steps, web.points.shape
    points = _carried(web, pins)
    moves = capped(web.velocities, _TOP_SPEED * web.size) * step
    pin_moves = (pins - points[:, web.held]) / weave.steps
    moves[:, web.held] = pin_moves
    firmness = _SOFTEST ** (1 - min(max(stiffness, 0.0), 1.0))
    strengths, foresight = weave.strengths * firmness, _FORESIGHT / firmness**0.5
    lengths, least = weave.lengths * web.size, 0.0 if weave.slack else -1.0
    offsets = count * np.arange(dimensions)[:, None]
    starts, ends = (weave.starts + offsets).ravel(), (weave.ends + offsets).ravel()
    fall = (capped(pull, _TOP_PULL * web.size) * step**2).ravel()
    flat, moves, free = points.ravel(), moves.ravel(), np.ones(points.size)
    free[web.held + offsets] = 0
    for _ in range(weave.steps):
        soon = flat + foresight * moves
        spans = (soon[ends] - soon[starts]).reshape(dimensions, -1)
        spans *= strengths * np.maximum(1 - lengths / np.sqrt((spans * spans).sum(axis=0) + 1e-30), least)
        tugs = spans.ravel()
        moves += free * (fall + np.bincount(starts, tugs, len(flat)) - np.bincount(ends, tugs, len(flat)))
        flat = flat + moves
    shape = web.points.shape
    return replace(web, time=time, points=flat.reshape(shape), velocities=moves.reshape(shape) / step)


def _carried(web: Web, pins: Floats) -> Floats:
    """Pins that jump take the points near them along, without throwing them."""
    jumps = pins - web.points[:, web.held]
    if not (np.abs(jumps) > _JUMP * web.size).any():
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
    gust = 1 + 0.14 * np.sin(0.9 * blown) + 0.1 * np.sin(2.3 * blown + 1)
    return replace(web, blown=blown), complex(wind * gust)


@cache
def smoothing(count: int, parts: int) -> Floats:
    """The matrix that cuts each gap in a row of points into parts, along their Catmull-Rom spline."""
    known = np.eye(count)
    padded = np.concatenate([2 * known[:1] - known[1:2], known, 2 * known[-1:] - known[-2:-1]])
    a, b, c, d = (padded[first : first + count - 1, None] for first in range(4))
    t = (np.arange(parts) / parts)[:, None]
    between = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
    return np.concatenate([between.reshape(-1, count), known[-1:]])
