"""A fine mesh over a region that follows its corners as a rubber sheet would.

The region's own few triangles would put a kink in every line that crosses from one to the next.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Indices, Pairs, as_points
from gaffe._rig.polygons import Polygon, doubled_area, triangulate

_CELLS = 300
_MOST_STEPS = 400


class Membrane(NamedTuple):
    """Its points are `weights` @ the corners, for the rest shape or any other. The outline stays straight."""

    weights: Floats
    triangles: Indices


@lru_cache(maxsize=256)
def membrane(polygon: Polygon) -> Membrane:
    corners = np.array(polygon)
    if _touches_itself(corners):
        return Membrane(np.eye(len(corners)), triangulate(polygon))
    sides = np.roll(corners, -1) - corners
    spacing = max(math.sqrt(abs(doubled_area(polygon)) / 2 / _CELLS), np.abs(sides).sum() / _MOST_STEPS, 1e-6)
    steps = np.ceil(np.abs(sides) / spacing).astype(int)
    side = np.repeat(np.arange(len(corners)), steps)
    share = (np.arange(len(side)) - np.repeat(np.cumsum(steps) - steps, steps)) / steps[side]
    rim = corners[side] + sides[side] * share
    on_rim = np.zeros((len(rim), len(corners)))
    on_rim[np.arange(len(rim)), side] = 1 - share
    on_rim[np.arange(len(rim)), (side + 1) % len(corners)] = share
    inner = _lattice(corners, rim, spacing)
    triangles = triangulate(tuple(rim.tolist()), tuple(inner.tolist()))
    stiffness = _stiffness(np.concatenate([rim, inner]), triangles)[len(rim) :]
    within = np.linalg.solve(stiffness[:, len(rim) :], -stiffness[:, : len(rim)] @ on_rim)
    return Membrane(np.concatenate([on_rim, within]), triangles)


def _touches_itself(corners: Pairs) -> bool:
    """Whether a corner lies on another side. Points along such sides could not be told apart."""
    corners = corners[corners != np.roll(corners, 1)]
    for index, (start, end) in enumerate(zip(corners, np.roll(corners, -1), strict=True)):
        along = (np.roll(corners, -index)[2:] - start) / (end - start)
        if (np.abs(along - along.real.clip(0, 1)) < 1e-9).any():
            return True
    return len(corners) < 3


def _lattice(corners: Pairs, rim: Pairs, spacing: float) -> Pairs:
    """Evenly spread points inside the polygon, clear of its outline."""
    low, high = as_points(corners).min(axis=0), as_points(corners).max(axis=0)
    ends, inside = np.roll(corners, -1), [np.empty(0, complex)]
    for row, y in enumerate(np.arange(low[1], high[1], spacing)):
        crosses = (corners.imag > y) != (ends.imag > y)
        start, way = corners[crosses], (ends - corners)[crosses]
        crossings = np.sort(start.real + (y - start.imag) / way.imag * way.real)
        xs = np.arange(low[0] + row % 2 * spacing / 2, high[0], spacing)
        points = xs[np.searchsorted(crossings, xs) % 2 == 1] + 1j * y
        inside.append(points[np.abs(points[:, None] - rim).min(axis=1) > 0.75 * spacing])
    return np.concatenate(inside)


def _stiffness(points: Pairs, triangles: Indices) -> Floats:
    """The cotangent Laplacian, which leaves a shape that is only moved, turned or scaled undistorted."""
    stiffness = np.zeros((len(points), len(points)))
    for shift in range(3):
        tip, first, second = np.roll(triangles, shift, axis=1).T
        corner = (points[first] - points[tip]).conj() * (points[second] - points[tip])
        weight = corner.real / np.maximum(np.abs(corner.imag), 1e-6 * np.abs(corner))
        np.add.at(stiffness, (first, second), -weight)
        np.add.at(stiffness, (second, first), -weight)
    np.fill_diagonal(stiffness, -stiffness.sum(axis=1))
    return stiffness
