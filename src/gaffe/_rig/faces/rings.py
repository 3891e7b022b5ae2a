"""Finds the outline of an eye that is tangled with other lines, by following it round the eye's place."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.grid import CELLS

_RAYS = np.exp(1j * np.linspace(0, 2 * np.pi, 40, endpoint=False))
# These are in units of the face. Each radius is the same share larger than the last.
_RADII = np.geomspace(0.05, 0.42, 32)
_SHIFTS = np.add.outer(np.linspace(-0.12, 0.12, 5), np.linspace(-0.12j, 0.12j, 5)).ravel()
_BESIDE, _WIDEST_OUTLINE = 0.055, 0.2
# An edge counts in full if the paper beyond it is this much lighter, out of 255.
_FULL_EDGE = 45
# From one ray to the next, the ring may step over this many radii. Steps cost, so that it stays round.
_STEPS = np.arange(-3, 4)
_STEP_COSTS = 0.06 * _STEPS**2
_LEAST_SCORE = 0.5
# An outline is looked for at this many times the radius of a ring within it.
_NEXT_RING = 1.45


def ring_around(colors: Floats, places: Pairs, outside: Mask, place: Pair) -> Mask | None:
    """The cells within the darkest closed line around a place, if one runs most of the way round.

    `colors` and `places` are those of a FaceGrid's cells. Only a line that is dark in every channel
    counts, so that bright crayon across the eye does not lead it astray. The edge of the head, with `outside`
    beyond it, is no such line. A white eye on dark skin is found by the edge of its white.
    """
    light = ndimage.gaussian_filter(colors[..., :3].max(axis=2) + 255 - colors[..., 3], 0.6)
    middles, away = place + _SHIFTS, np.abs(places - place)
    around = light[(away > 0.25) & (away < 0.45) & ~outside]
    is_white = len(around) > 0 and np.median(light[away < 0.1]) > np.median(around) + 60
    light = np.where(outside, 0, 255 - light if is_white else light)

    def along_rays(radii: Floats) -> Floats:
        at = (middles[:, None] + _RAYS[:, None, None] * radii - places[0, 0]) * CELLS
        read: Floats = ndimage.map_coordinates(light, (at.imag, at.real), order=1, mode="nearest")
        return read

    line = along_rays(_RADII)
    outer, inner = (
        ((along_rays(_RADII + off) - line) / _FULL_EDGE).clip(-0.5, 1) for off in (_BESIDE, -_BESIDE)
    )
    # A line has two edges, and so counts for more than a pupil's rim or the far side of a thick brow.
    edges = outer if is_white else 0.6 * outer + 0.4 * inner
    score, middle, radii = _best_ring(edges, 0.05 * np.log(_RADII))
    if score < _LEAST_SCORE:
        return None
    # Of several rings in one eye, the outer one is its outline, though it may be a little fainter.
    wider = _best_ring(edges, -0.6 * np.abs(np.log(_RADII / (_NEXT_RING * radii.mean()))))
    if wider[0] > 0.8 * score and radii.mean() < wider[2].mean() < _WIDEST_OUTLINE:
        _, middle, radii = wider
    off = places - middles[middle]
    reach = np.interp(np.angle(off), np.angle(_RAYS), radii, period=2 * np.pi)
    inside: Mask = np.abs(off) < reach + (4.5 if is_white else 1.5) / CELLS
    return inside


def _best_ring(edges: Floats, bonus: Floats) -> tuple[float, int, Floats]:
    """With a `bonus` for each radius: how well it follows the edges, its middle's number, and its radii."""
    radii, scores = _best_laps(edges + bonus)
    holds_place = radii.min(axis=0) > 0.7 * np.abs(_SHIFTS)
    best = int((scores - 0.4 * np.abs(_SHIFTS) - ~holds_place).argmax())
    return scores[best] - np.interp(radii[:, best], _RADII, bonus).mean(), best, radii[:, best]


def _best_laps(gains: Floats) -> tuple[Floats, Floats]:
    """For gains by ray, middle and radius: each middle's best radius on every ray, and its mean gain.

    The path is found over three laps, and the middle one is kept, whose ends then meet.
    """
    rays, middles, radii = gains.shape
    before = (np.arange(radii)[:, None] + _STEPS).clip(0, radii - 1)
    totals, choices = [np.zeros((middles, radii))], []
    for step in range(3 * rays):
        ways = totals[-1][:, before] - _STEP_COSTS
        choices.append(before[np.arange(radii), ways.argmax(axis=2)])
        totals.append(ways.max(axis=2) + gains[step % rays])
    each, path = np.arange(middles), [totals[-1].argmax(axis=1)]
    for choice in reversed(choices):
        path.append(choice[each, path[-1]])
    path.reverse()
    lap = totals[2 * rays][each, path[2 * rays]] - totals[rays][each, path[rays]]
    return _RADII[np.array(path[rays + 1 : 2 * rays + 1])], lap / rays
