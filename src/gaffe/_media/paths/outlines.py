"""Paths to the polygons that fill or stroke them."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from gaffe._base.geometry import Outline, Pairs, as_points
from gaffe._media.paths.curves import FARTHEST, Contour, Path

# In frame pixels: how far a polygon may stray from its curve.
_TOLERANCE = 0.04
_MOST_STEPS = 256


def fill_outline(path: Path, scale: float) -> Outline:
    """The inside of a path, smooth at `scale` frame pixels per unit. Open contours are closed by a line."""
    return _outline([_flattened(contour, scale) for contour in path.contours])


def stroke_outline(path: Path, width: float, scale: float) -> Outline:
    """All that lies within half of `width` of a path: caps and joins are round, unless the path is sharp."""
    if not width > 0:
        return Outline.of()
    radius = min(width, FARTHEST) / 2
    step_rad = math.sqrt(8 * _TOLERANCE / max(radius * scale, _TOLERANCE))
    step_rad = min(max(step_rad, math.pi / _MOST_STEPS), math.pi / 6)
    sides = []
    for contour in path.contours:
        points = _without_repeats(_flattened(contour, scale))
        if len(points) == 1:
            turns = np.linspace(0, math.tau, math.ceil(math.tau / step_rad), endpoint=False)
            sides.append(points + radius * np.exp(1j * turns))
            continue
        if contour.closed and len(points) > 3:
            loops = [points[:-1], points[:0:-1]]
        else:
            loops = [np.concatenate((points, points[-2:0:-1]))]  # There and back: the two turns are the caps.
        sides += [_left_side(loop, radius, step_rad, path.sharp) for loop in loops]
    return _outline(sides)


def _outline(polygons: list[Pairs]) -> Outline:
    return Outline.of(*map(as_points, polygons))


def _flattened(contour: Contour, scale: float) -> Pairs:
    """Points along a contour, with both of its ends."""
    controls = np.array(contour.cubics, dtype=np.complex128)
    pieces = [controls[0, :1]]
    for row, (a, b, c, d) in zip(controls, contour.cubics, strict=True):
        # Wang's bound on the number of even steps that keep within the tolerance.
        bend = max(abs(a - 2 * b + c), abs(b - 2 * c + d))
        steps = min(_MOST_STEPS, math.sqrt(0.75 * bend * scale / _TOLERANCE))
        pieces.append(_weights(math.ceil(steps)).dot(row) if steps > 1 else row[3:])
    return np.concatenate(pieces)


@cache
def _weights(steps: int) -> Pairs:
    t = np.arange(1, steps + 1) / steps
    s = 1 - t
    return np.stack([s**3, 3 * s * s * t, 3 * s * t * t, t**3], axis=1).astype(np.complex128)


def _without_repeats(points: Pairs) -> Pairs:
    """Drops points so near the last that the way between them is only rounding."""
    apart = np.abs(points[1:] - points[:-1]) > 1e-12 * (1 + np.abs(points[1:]))
    return points if apart.all() else np.concatenate((points[:1], points[1:][apart]))


def _left_side(loop: Pairs, radius: float, step_rad: float, sharp: bool) -> Pairs:
    """The edge of a stroke on the left of a closed polygon.

    The inside of a corner too tight to mitre goes by way of the corner itself. So the edge bounds a sum of
    pieces that all wind one way, and the nonzero rule leaves no hole however wide the stroke is.
    """
    ring = np.concatenate((loop[-1:], loop, loop[:1]))
    sides = ring[1:] - ring[:-1]
    lengths = np.abs(sides)
    headings = np.arctan2(sides.imag, sides.real)
    # A full about-turn must count as outside, or it would get no cap.
    turns = (headings[1:] - headings[:-1] + (math.pi - 1e-9)) % math.tau - (math.pi - 1e-9)
    inside = turns < 0
    room = np.minimum(lengths[1:], lengths[:-1]) / 2
    mitred = np.where(inside, radius * np.tan(-turns / 2) <= room, turns <= (2 if sharp else step_rad))
    reach = radius / np.cos(turns * mitred / 2)
    normals = headings[:-1] - math.pi / 2
    if mitred.all():
        return np.asarray(loop + reach * np.exp(1j * (normals + turns / 2)))
    counts = np.where(mitred, 1, np.where(inside, 3, np.ceil(turns / step_rad) + 1)).astype(np.intp)
    corner = np.repeat(np.arange(len(loop)), counts)
    place = np.arange(len(corner)) - (counts.cumsum() - counts)[corner]
    share = np.where(mitred[corner], 0.5, place / np.maximum(counts - 1, 1)[corner])
    reach = np.where(inside[corner] & (place == 1), 0, reach[corner])
    return np.asarray(loop[corner] + reach * np.exp(1j * (normals[corner] + turns[corner] * share)))
