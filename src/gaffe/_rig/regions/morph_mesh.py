"""A fine mesh over a region that follows its corners as a rubber sheet would.

The region's own few triangles would put a kink in every line that crosses from one to the next.
"""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Indices, Pairs, as_points
from gaffe._rig.regions.polygons import Polygon, doubled_area, touches_itself, triangulate

_CELLS = 300
_MOST_STEPS = 400


class MorphMesh(NamedTuple):
    """Its points lie first along the outline, which stays straight, and then inside."""

    sides: Indices  # The corner after which each point of the outline lies,
    shares: Floats  # and how far it is towards the next.
    weights: Floats  # Of the corners, for each inner point.
    triangles: Indices

    def points(self, corners: Floats) -> Floats:
        """Where they are when the corners (n × 2) are there, at rest or in any pose."""
        ways = np.roll(corners, -1, axis=0) - corners
        outline = corners[self.sides] + self.shares[:, None] * ways[self.sides]
        return np.concatenate([outline, self.weights @ corners])


@lru_cache(maxsize=256)
def morph_mesh(polygon: Polygon) -> MorphMesh:
    """The mesh of a rest shape that does not cross itself. One that touches itself has no inner points."""
    corners = np.array(polygon)
    if touches_itself(corners):  # Points along such sides could not be told apart.
        count = len(corners)
        return MorphMesh(
            np.arange(count, dtype=np.int32), np.zeros(count), np.zeros((0, count)), triangulate(polygon)
        )
    sides = np.roll(corners, -1) - corners
    spacing = max(math.sqrt(abs(doubled_area(polygon)) / 2 / _CELLS), np.abs(sides).sum() / _MOST_STEPS, 1e-6)
    steps = np.ceil(np.abs(sides) / spacing).astype(int)
    side = np.repeat(np.arange(len(corners), dtype=np.int32), steps)
    share = (np.arange(len(side)) - np.repeat(np.cumsum(steps) - steps, steps)) / steps[side]
    rim = corners[side] + sides[side] * share
    inner = _lattice(corners, rim, spacing)
    triangles = triangulate(tuple(rim.tolist()), tuple(inner.tolist()))
    stiffness = _stiffness(np.concatenate([rim, inner]), triangles, len(rim))
    pulls = np.zeros((len(corners), len(inner)))
    np.add.at(pulls, side, (stiffness[:, : len(rim)] * (share - 1)).T)
    np.add.at(pulls, (side + 1) % len(corners), (stiffness[:, : len(rim)] * -share).T)
    weights = np.asarray(np.linalg.solve(stiffness[:, len(rim) :], pulls.T), np.float64)
    return MorphMesh(side, share, weights, triangles)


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


def _stiffness(points: Pairs, triangles: Indices, first: int) -> Floats:
    """The cotangent Laplacian's rows from `first` on. It lets a shape move, turn or scale undistorted."""
    stiffness = np.zeros((len(points) - first, len(points)))
    for tip, one, other in permutations(triangles.T):
        corner = (points[one] - points[tip]).conj() * (points[other] - points[tip])
        weight = (corner.real / np.maximum(np.abs(corner.imag), 1e-6 * np.abs(corner)))[
            wanted := one >= first
        ]
        np.add.at(stiffness, (one[wanted] - first, other[wanted]), -weight)
        np.add.at(stiffness, (one[wanted] - first, one[wanted]), weight)
    return stiffness
