"""Bends a weighted mesh.

A point that is half an elbow's turns about the elbow by half its angle. It keeps its distance from the joint,
so a limb keeps its thickness, where blending the two positions would pinch it. Far from the joint,
as in the web under an arm, that arc would balloon, so there the positions are blended after all.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Indices, Matrix, angle_of
from gaffe._rig.kernels.bending import bend
from gaffe._rig.skinning.bones import Bones

# In half thicknesses from a joint.
_TAUT_WITHIN = 1.3
# Puppets of one picture share a skin, and each may have its limbs in another order.
_KEPT_STACKS = 32


class Bend(NamedTuple):
    """A joint against its parent: its `angle`, and the whole map from around it to its parent's picture."""

    angle: float
    picture_from_joint: Matrix


@dataclass(frozen=True, eq=False)
class Stack:
    """Triangles from back to front, each with its height: the summed `z` of the joints that carry it."""

    triangles: Indices
    heights: Floats
    _bands: dict[tuple[float, float], Stack] = field(default_factory=dict)

    def between(self, low: float, high: float) -> Stack:
        """Those above `low`, and no higher than `high`."""
        if (band := self._bands.get((low, high))) is None:
            if len(self._bands) >= _KEPT_STACKS:
                self._bands.clear()
            kept = slice(*np.searchsorted(self.heights, (low, high), side="right"))
            band = self._bands[low, high] = Stack(self.triangles[kept], self.heights[kept])
        return band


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
        joint, moved = np.nonzero(beyond.T[1:])
        places = np.array(bones.places[1:], complex)
        slack = np.clip(np.abs(self._rest[moved] - places[joint]) / radii[joint + 1] - _TAUT_WITHIN, 0, 1)
        # A joint swings the shorter way, but further away from the bone before it than towards it.
        middles = [
            -angle_of(bones.direction_out(joint) * bones.direction_in(joint).conjugate() + 1e-9) / 2
            for joint in range(1, len(bones.parents))
        ]
        self._binding = (
            np.stack([places.real, places.imag, middles], axis=1),
            np.searchsorted(joint, np.arange(len(bones.places))).astype(np.int64),
            moved.astype(np.int64),
            np.stack([beyond[moved, joint + 1], slack], axis=1),
        )
        self._triangle_weights = weights[triangles].sum(axis=1)
        self._stacks: dict[tuple[float, ...], Stack] = {}

    def bent(self, bends: Sequence[Bend]) -> Floats:
        """The points in a pose. `bends` is for joint 1 onwards."""
        points = self._rest.copy()
        rows: list[float] = []
        for angle, matrix in bends:
            rows.append(angle)
            rows += matrix
        bend(points, np.array(rows, float).reshape(-1, 7), *self._binding)
        return points.view(np.float64).reshape(-1, 2)

    def outline(self, points: Floats, joint: int = 0) -> Floats:
        """Places along the figure's edge, given the posed `points`: those that a joint mostly carries."""
        is_carried = (self._beyond[self.rim_corners, joint] * self.rim_shares).sum(axis=1) > 0.5
        corners, shares = self.rim_corners[is_carried], self.rim_shares[is_carried]
        return np.asarray(np.einsum("pc,pcx->px", shares, points[corners]))

    def stacked(self, z: tuple[float, ...]) -> Stack:
        """The triangles from back to front. `z` is for joint 1 onwards, and adds up along a limb.

        Among equals the trunk comes first, then the limbs as declared.
        """
        if (stack := self._stacks.get(z)) is None:
            heights = [0.0]
            for parent, own in zip(self.bones.parents[1:], z, strict=True):
                heights.append(heights[parent] + own)
            rank = np.argsort(np.lexsort([~np.array(self.bones.is_trunk), np.array(heights)]))
            weights = self._triangle_weights
            owners = weights.argmax(axis=1)
            order = np.lexsort(((weights * rank).sum(axis=1), rank[owners]))
            if len(self._stacks) >= _KEPT_STACKS:
                self._stacks.clear()
            stack = self._stacks[z] = Stack(self.triangles[order], np.array(heights)[owners[order]])
        return stack
