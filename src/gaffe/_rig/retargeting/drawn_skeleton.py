"""A puppet's skeleton as it is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.retargeting.anatomy import ARM, LEFT, LEG, RIGHT, Anatomy, LimbJoints, ancestors


@dataclass(frozen=True, eq=False)
class DrawnSkeleton:
    """A puppet's joints at rest, and what their places tell of its size and the way it faces.

    `places` are in the picture's pixels, and `orders` are the joints' declared `z`.
    `markers` are the joints with nothing in them, neither joints nor other nodes.
    """

    anatomy: Anatomy
    places: Sequence[Pair]
    orders: Sequence[float]
    markers: frozenset[int]

    def limbs(self, kind: str) -> list[LimbJoints]:
        return [limb for limb in self.anatomy.limbs if limb.kind == kind]

    @property
    def size(self) -> float:
        return max(abs(place - self.places[0]) for place in self.places) or 100.0

    def bones(self, limb: LimbJoints) -> tuple[Pair, Pair]:
        """A limb's upper and lower bone; one that it lacks is 0.

        A bone with no joint at its end carries on from the one before, or else hangs down.
        """
        top, middle, end = limb.joints
        first, last = limb.present[0], limb.present[-1]
        if end is not None:
            tip = self.places[end]
        elif beyond := self.anatomy.descendants(last):
            tip = self.places[beyond[-1]]
        else:
            tip = self.places[last] + (self.places[last] - self.places[first] or 1j * self.size)
        if middle is None:
            return tip - self.places[first], 0j
        return 0j if top is None else self.places[middle] - self.places[top], tip - self.places[middle]

    def length(self, kind: str) -> float:
        """Of its arms or legs; 0 if it has none."""
        lengths = [sum(map(abs, self.bones(limb))) for limb in self.limbs(kind)]
        return float(np.mean([length for length in lengths if length] or [0]))

    @property
    def breadth(self) -> float:
        """How far its left limbs start to the right of its right ones; negative if they are to the left."""
        starts = {
            side: [self.places[limb.present[0]].real for limb in self.anatomy.limbs if limb.side == side]
            for side in (LEFT, RIGHT)
        }
        if all(starts.values()):
            return float(np.mean(starts[LEFT]) - np.mean(starts[RIGHT]))
        return sum(side * (x - self.places[0].real) for side in starts for x in starts[side])

    @property
    def facing(self) -> int:
        """1 for rightwards, unless all its toes point left."""
        ankles = [limb.joints[2] for limb in self.limbs(LEG) if limb.joints[2] is not None]
        toes = [
            self.places[toe] - self.places[ankle]
            for ankle in ankles
            for toe in self.anatomy.descendants(ankle)
        ]
        return -1 if toes and all(toe.real < 0 for toe in toes) else 1

    @property
    def near_side(self) -> int:
        """The side whose limbs are declared in front, or else the one that faces the camera in profile."""
        lead = sum(limb.side * self.orders[limb.present[0]] for limb in self.anatomy.limbs)
        return int(np.sign(lead)) or -self.facing

    def with_sides(self) -> DrawnSkeleton:
        """Limbs whose names give no side take one from where they are drawn, as if it faced the camera."""
        sides = {}
        for kind in (ARM, LEG):
            taken = sum(limb.side for limb in self.limbs(kind))
            ends = {limb: self.places[limb.present[-1]].real for limb in self.limbs(kind) if not limb.side}
            middle = np.median(list(ends.values())) if len(ends) > 1 else self.places[0].real
            for rank, limb in enumerate(sorted(ends, key=ends.__getitem__)):
                is_left = rank >= len(ends) / 2 if len(ends) > 1 else ends[limb] > middle
                sides[limb] = -int(np.sign(taken)) or (LEFT if is_left else RIGHT)
        limbs = tuple(replace(limb, side=sides.get(limb, limb.side)) for limb in self.anatomy.limbs)
        return replace(self, anatomy=replace(self.anatomy, limbs=limbs))

    def inherited(self, joint: int, turns: Mapping[int, Floats]) -> Floats | float:
        """How far its parent is turned from the drawing, given how far some joints are in all."""
        return next((turns[other] for other in ancestors(self.anatomy.parents, joint) if other in turns), 0.0)

    def posed(self, joint: int, turns: Mapping[int, Floats]) -> Pairs | Pair:
        """Where those turns put it."""
        parent = self.anatomy.parents[joint]
        if parent < 0:
            return self.places[joint]
        bone = self.places[joint] - self.places[parent]
        return self.posed(parent, turns) + bone * np.exp(1j * self.inherited(joint, turns))
