"""What a `reach` asks of a chain of joints, and the angles that answer it in one pose."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair, angle_of
from gaffe._base.source import Span
from gaffe._model.placement import (
    SQUASH,
    axes_at,
    place_in_parent,
    world_from_parent,
)
from gaffe._rig import ik
from gaffe._score.node_state import Internal
from gaffe._score.protocols import Copied, Pose
from gaffe._score.score import Node

_NO_LENGTH = 1e-9
_MOST_CORRECTIONS = 24


@dataclass(frozen=True, eq=False)
class Reach(Copied):
    """`chain` is the joints that turn, from the root to the parent of `tip`. `side` is as in `ik.side_of`."""

    tip: Node
    chain: tuple[Node, ...]
    target: Node | Pair
    side: int
    span: Span


class Pull(NamedTuple):
    """A reach's share of one joint's angle. Of angles whole turns apart, the closest to `near` counts."""

    reach: Reach
    weight: float
    near: float


def _mix_pulls(first: tuple[Pull, ...], second: tuple[Pull, ...], share: float) -> tuple[Pull, ...]:
    weights: dict[tuple[Reach, float], float] = {}
    for pulls, part in ((first, 1 - share), (second, share)):
        for reach, weight, near in pulls:
            weights[reach, near] = weights.get((reach, near), 0.0) + weight * part
    return tuple(Pull(reach, weight, near) for (reach, near), weight in weights.items() if abs(weight) > 1e-9)


class Pulled:
    """What a joint keeps of the reaches that turn it."""

    pulls = Internal[tuple[Pull, ...]]((), _mix_pulls)


PULLS = Pulled.pulls.name


def limits_of(pose: Pose, joint: Node) -> ik.Limits:
    return pose.read(joint, "limits") or ik.FREE


def posed_angle(pose: Pose, joint: Node) -> float:
    return ik.within(pose.unconstrained(joint, "angle"), limits_of(pose, joint))


def turned(pose: Pose, joint: Node, angle: float) -> Matrix:
    """The joint's axes in its parent, if it had this angle."""
    return axes_at(0j, angle, pose.read(joint, "scale"), pose.read(joint, SQUASH))


def ancestors(pose: Pose, node: Node) -> Iterator[Node]:
    while (parent := pose.parent(node)) is not None:
        yield (node := parent)


class IkChain:
    """Joints at given angles, as the solver sees them in the coordinates of the first one's parent.

    A joint on the same spot as the next has no bone, and is left as it is.
    """

    def __init__(self, pose: Pose, joints: Sequence[Node], tip: Node, angles: Sequence[float]) -> None:
        self.angles = list(angles)
        self.end = 0j
        # For each bone: the number of its joint, and -1 if that is mirrored.
        self._turning: list[tuple[int, float]] = []
        bones, outer = [], Matrix()
        for number, (joint, child) in enumerate(pairwise([*joints, tip])):
            sense = math.copysign(1, outer.determinant)
            outer = outer @ turned(pose, joint, angles[number])
            if abs(bone := outer.apply(place_in_parent(pose, child))) > _NO_LENGTH:
                self._turning.append((number, sense))
                bones.append(bone)
                self.end += bone
        self.lengths = [abs(bone) for bone in bones]
        self.bends = [angle_of(bone / before) for before, bone in pairwise([1, *bones])]
        self.limits: list[ik.Limits] = []
        for bend, (number, sense) in zip(self.bends, self._turning, strict=True):
            ends = [bend + sense * (limit - angles[number]) for limit in limits_of(pose, joints[number])]
            self.limits.append((min(ends), max(ends)))

    def reaching(self, target: Pair, side: int) -> tuple[list[float], Pair]:
        """The joints' angles, and where they should put the tip."""
        angles = self.angles.copy()
        bends = ik.solve(self.lengths, self.bends, self.limits, target, side) if self.lengths else []
        for old, new, (number, sense) in zip(self.bends, bends, self._turning, strict=True):
            angles[number] += sense * (new - old)
        return angles, ik.tip_of(self.lengths, bends)


def answer(pose: Pose, joint: Node, reach: Reach, near: float) -> float:
    """The angle that a reach wants of one of its joints."""
    # A joint that another limb pulls too, such as a spine, is taken as it stands by those beyond it.
    number = first = reach.chain.index(joint)
    while first and all(pull.reach.tip is reach.tip for pull in pose.read(reach.chain[first - 1], PULLS)):
        first -= 1
    angle = pose.once((reach, first), lambda: _solved(pose, reach, reach.chain[first:]))[number - first]
    # Only a free root may go either way round; an elbow unbends through straight.
    return angle if number or limits_of(pose, joint) != ik.FREE else ik.nearest_turn(angle, near)


def _solved(pose: Pose, reach: Reach, joints: Sequence[Node]) -> list[float]:
    angles = [posed_angle(pose, joint) for joint in joints]
    outer, target = world_from_parent(pose, joints[0]), _target(pose, reach)
    if abs(outer.determinant) < 1e-18:
        return angles
    target = outer.inverse().apply(target) - place_in_parent(pose, joints[0])
    limb = IkChain(pose, joints, reach.tip, angles)
    # Beyond a joint that is stretched one way, bones change length as they turn, so the answer is refined.
    scales = [pose.read(joint, "scale") for joint in joints]
    is_rigid = all(abs(each.real) == abs(each.imag) for each in scales) and not any(
        pose.read(joint, SQUASH) for joint in joints
    )
    angles, expected = limb.reaching(target, reach.side)
    for _ in range(0 if is_rigid else _MOST_CORRECTIONS):
        limb = IkChain(pose, joints, reach.tip, angles)
        if abs(limb.end - expected) < 1e-4:
            break
        angles, expected = limb.reaching(target, reach.side)
    return angles


def _target(pose: Pose, reach: Reach) -> Pair:
    target = reach.target
    if not isinstance(target, Node):
        return target
    if reach.chain[0] in ancestors(pose, target):
        raise Fault(
            f"`{reach.tip}` reaches in a circle: `{target}` rides on `{reach.chain[0]}`, which it turns",
            f"reach for the point `{target.name}.world`, which is read once, or `let_go` before you `attach`",
            span=reach.span,
        )
    return complex(pose.read(target, "world"))


def pulled(pose: Pose, joint: Node, angle: float, pulls: Sequence[Pull]) -> float:
    """The joint's angle, which would be `angle` if nothing pulled."""
    return angle + sum(weight * (answer(pose, joint, reach, near) - angle) for reach, weight, near in pulls)
