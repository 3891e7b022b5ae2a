"""A puppet's joints as drawn."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair


@dataclass(frozen=True)
class Bones:
    """The tree of a puppet's joints, with their places at rest.

    Joint 0 is the puppet itself, and its own parent. Every other joint comes after its parent.
    `heads` are those that carry a head, which is not to bend.
    """

    places: tuple[Pair, ...]
    parents: tuple[int, ...]
    heads: tuple[int, ...] = ()

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for joint, parent in enumerate(self.parents[1:], 1):
            children[parent].append(joint)
        return children

    @cached_property
    def is_trunk(self) -> list[bool]:
        """Whether the skeleton branches at each joint, or beyond it."""
        is_trunk = [len(children) > 1 for children in self.children]
        for joint in reversed(range(len(is_trunk))):
            is_trunk[self.parents[joint]] |= is_trunk[joint]
        return is_trunk

    @cached_property
    def carries(self) -> NDArray[np.bool_]:
        """Joints × joints: whether the second is the first, or beyond it."""
        return self.subtree_sums(np.eye(len(self.parents))).T > 0

    def subtree_sums(self, weights: Floats) -> Floats:
        """Adds to each joint's column those of all the joints beyond it."""
        beyond = weights.copy()
        for joint in range(len(self.parents) - 1, 0, -1):
            beyond[:, self.parents[joint]] += beyond[:, joint]
        return beyond

    @cached_property
    def limbs(self) -> list[int]:
        """The first joint of each limb: a chain of bones that leaves the trunk, and does not branch."""
        return [
            joint
            for joint, parent in enumerate(self.parents)
            if self.is_trunk[parent]
            and not self.is_trunk[joint]
            and self.children[joint]
            and joint not in self.heads
        ]

    def direction_in(self, joint: int) -> Pair:
        """The direction of the bone that arrives, of length 1; 0 at a root."""
        above = self.parents[joint]
        while above and self.places[above] == self.places[joint]:
            above = self.parents[above]
        return _unit(self.places[joint] - self.places[above]) if above else 0j

    def direction_out(self, joint: int) -> Pair:
        """The direction of the bone that leaves, of length 1; 0 unless there is just one."""
        children = self.children[joint]
        return _unit(self.places[children[0]] - self.places[joint]) if len(children) == 1 else 0j


def _unit(way: Pair) -> Pair:
    return way / abs(way) if way else 0j
