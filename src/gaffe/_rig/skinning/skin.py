"""Bends a weighted mesh.

A point that is half an elbow's turns about the elbow by half its angle. It keeps its distance from the joint,
so a limb keeps its thickness, where blending the two positions would pinch it. Far from the joint,
as in the web under an arm, that arc would balloon, so there the positions are blended after all.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Indices, Matrix, as_points
from gaffe._rig.skinning.bones import Bones

# In half thicknesses from a joint.
_TAUT_WITHIN = 1.3


class Bend(NamedTuple):
    """A joint against its parent: its `angle`, and the whole map from around it to its parent's picture."""

    angle: float
    picture_from_joint: Matrix


class Skin:
    """A mesh that is bound to bones, and can be posed.

    `points` and each joint's half thickness, `radii`, are in pixels. `weights` is points × joints.
    Each place on the figure's outline is a mix of three points, `rim_corners`, by its `rim_shares`.
    """

    def __init__(
        self,
        bones: Bones,
        points: Floats,
        triangles: Indices,
        weights: Floats,
        radii: Floats,
        rim_corners: Indices,
        rim_shares: Floats,
    ) -> None:
        self.bones, self.points, self.triangles, self.weights = bones, points, triangles, weights
        self.radii, self.rim_corners, self.rim_shares = radii, rim_corners, rim_shares
        self._rest = points[:, 0] + 1j * points[:, 1]
        beyond = self._beyond = bones.subtree_sums(weights)
        self._moved = [np.flatnonzero(shares) for shares in beyond.T]
        self._shares = [beyond[moved, joint] for joint, moved in enumerate(self._moved)]
        self._slack = [
            np.clip(np.abs(self._rest[moved] - place) / radius - _TAUT_WITHIN, 0, 1)
            for moved, place, radius in zip(self._moved, bones.places, radii, strict=True)
        ]
        # A joint swings the shorter way, but further away from the bone before it than towards it.
        self._middle_angles = [
            -cmath.phase(bones.direction_out(joint) * bones.direction_in(joint).conjugate() + 1e-9) / 2
            for joint in range(len(bones.parents))
        ]
        self._triangle_weights = weights[triangles].sum(axis=1)
        self._last_sorted: tuple[list[int], Indices] = [], triangles

    def bent(self, bends: Sequence[Bend]) -> Floats:
        """The points in a pose. `bends` is for joint 1 onwards."""
        points = self._rest.copy()
        for joint in range(len(bends), 0, -1):
            angle, (xx, xy, dx, yx, yy, dy) = bends[joint - 1]
            place, moved, share = self.bones.places[joint], self._moved[joint], self._shares[joint]
            angle = self._middle_angles[joint] + math.remainder(angle - self._middle_angles[joint], math.tau)
            back = cmath.rect(1, -angle)
            across, down = back * complex(xx, yx) - 1, back * complex(xy, yy) - 1j
            shift = complex(dx, dy) - place
            arms = points[moved] - place
            if abs(across) + abs(down) > 1e-9:
                arms += share * (across * arms.real + down * arms.imag)
            if angle:
                arc, chord = np.exp(share * (1j * angle)), 1 + share * (back.conjugate() - 1)
                arms *= arc + self._slack[joint] * (chord - arc)
            points[moved] = arms + (place + share * shift if abs(shift) > 1e-9 else place)
        return as_points(points)

    def outline(self, points: Floats, joint: int = 0) -> Floats:
        """Places along the figure's edge, given the posed `points`: those that a joint mostly carries."""
        is_carried = (self._beyond[self.rim_corners, joint] * self.rim_shares).sum(axis=1) > 0.5
        corners, shares = self.rim_corners[is_carried], self.rim_shares[is_carried]
        return np.asarray(np.einsum("pc,pcx->px", shares, points[corners]))

    def sorted_triangles(self, z: Sequence[float]) -> Indices:
        """The triangles from back to front. `z` is for joint 1 onwards, and adds up along a limb.

        Among equals the trunk comes first, then the limbs as declared.
        """
        heights = [0.0]
        for parent, own in zip(self.bones.parents[1:], z, strict=True):
            heights.append(heights[parent] + own)
        order = sorted(
            range(len(heights)), key=lambda joint: (heights[joint], not self.bones.is_trunk[joint])
        )
        sorted_triangles = self._last_sorted
        if order != sorted_triangles[0]:
            rank, weights = np.argsort(order), self._triangle_weights
            by_rank = np.lexsort(((weights * rank).sum(axis=1), rank[weights.argmax(axis=1)]))
            sorted_triangles = self._last_sorted = order, self.triangles[by_rank]
        return sorted_triangles[1]
