"""Finds the limbs and the head of a skeleton from the names of its joints, a puppet's or a performer's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

ARM, LEG = "arm", "leg"
LEFT, RIGHT = 1, -1

# The words for the top, the middle and the end of a limb, the surest first.
# Exporters differ on `shoulder` and `hip`, which may come before the top, and on a bare `arm` or `leg`.
_WORDS = {
    ARM: (
        ("upperarm", "uparm", "armupper", "humerus", "shldr", "arm", "shoulder"),
        ("elbow", "forearm", "lowerarm", "lowarm", "armlower", "radius"),
        ("wrist", "hand"),
    ),
    LEG: (
        ("upperleg", "upleg", "legupper", "thigh", "femur", "leg", "hip", "hipjoint"),
        ("knee", "lowerleg", "lowleg", "leglower", "shin", "calf", "tibia"),
        ("ankle", "foot"),
    ),
}
_LIMB_OF = {word: limb for limb, levels in _WORDS.items() for words in levels for word in words}
_KNOWN = {*_LIMB_OF, "neck", "head"}
_SIDES = {
    "l": LEFT,
    "left": LEFT,
    "lft": LEFT,
    "lf": LEFT,
    "r": RIGHT,
    "right": RIGHT,
    "rgt": RIGHT,
    "rt": RIGHT,
}
_HELPERS = {"twist", "roll", "end", "nub", "tip", "top", "ik", "pole", "target"}
_FINGERS = {"thumb", "index", "middle", "ring", "pinky", "finger"}


class JointRole(NamedTuple):
    """What a joint's name says of it, such as a left elbow. The side is 0 and the word empty if unsaid."""

    side: int
    word: str


NO_ROLE = JointRole(0, "")


@dataclass(frozen=True)
class LimbJoints:
    """Shoulder, elbow and wrist, or hip, knee and ankle. Any two may be missing."""

    kind: str
    side: int
    joints: tuple[int | None, ...]

    @property
    def present(self) -> list[int]:
        return [joint for joint in self.joints if joint is not None]


@dataclass(frozen=True)
class Anatomy:
    """Which joints of a skeleton are its limbs, neck and head.

    Joints are numbered with parents before their children, and a root's parent is -1.
    """

    parents: Sequence[int]
    limbs: tuple[LimbJoints, ...]
    neck: int | None
    head: int | None

    def limb(self, kind: str, side: int) -> LimbJoints | None:
        return next((limb for limb in self.limbs if (limb.kind, limb.side) == (kind, side)), None)

    def role(self, joint: int) -> JointRole | None:
        """A name that is sure to give another skeleton's joint the same role, if this one has any."""
        for limb in self.limbs:
            if joint in limb.joints:
                return JointRole(limb.side, _WORDS[limb.kind][limb.joints.index(joint)][0])
        return (
            JointRole(0, "neck")
            if joint == self.neck
            else JointRole(0, "head")
            if joint == self.head
            else None
        )

    def descendants(self, joint: int) -> list[int]:
        return [
            other for other in range(joint + 1, len(self.parents)) if joint in ancestors(self.parents, other)
        ]


def ancestors(parents: Sequence[int], joint: int) -> Iterator[int]:
    """Its parent, then that one's, and so on."""
    while (joint := parents[joint]) >= 0:
        yield joint


def _words_of(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg` is left, up, leg."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])]


def role_named(name: str) -> JointRole:
    """Reads a side and a body part from a name in any common style: `L_UpperArm`, `lfemur`, `knee.R`."""
    words = []
    for word in _words_of(name):
        glued = next((side for side in _SIDES if word.startswith(side) and word[len(side) :] in _KNOWN), None)
        words += [glued, word[len(glued) :]] if glued else [word]
    side = next((_SIDES[word] for word in words if word in _SIDES), 0)
    words = [word for word in words if word not in _SIDES]
    if (_HELPERS | _FINGERS) & set(words):
        return JointRole(side, "")
    pairs = [first + second for first, second in pairwise(words)]
    word = next((word for word in pairs + words if word in _KNOWN), "")
    # With no side, a hip is the pelvis.
    return JointRole(side, "" if word.startswith("hip") and len(words) == 1 and not side else word)


def recognise(names: Sequence[str], parents: Sequence[int], overrides: Mapping[int, JointRole]) -> Anatomy:
    """A skeleton's anatomy, by its joints' names. `overrides` gives some joints another role."""
    roles = [overrides.get(joint) or role_named(name) for joint, name in enumerate(names)]
    # A joint that carries limbs of another kind or side belongs to the trunk, whatever it is called.
    for joint, role in enumerate(roles):
        for other in ancestors(parents, joint) if role.word in _LIMB_OF else ():
            side, word = roles[other]
            if word in _LIMB_OF and (
                _LIMB_OF[word] != _LIMB_OF[role.word] or (role.side and side == -role.side)
            ):
                roles[other] = NO_ROLE
    chains: dict[int, list[int]] = {}
    for joint, role in enumerate(roles):
        if role.word in _LIMB_OF and not _forks(joint, roles, parents):
            top = next((other for other in ancestors(parents, joint) if other in chains), joint)
            chains.setdefault(top, []).append(joint)
    limbs = tuple(_limb(chain, roles, parents) for chain in chains.values())
    neck, head = (
        next((j for j, role in enumerate(roles) if role.word == word), None) for word in ("neck", "head")
    )
    return Anatomy(parents, limbs, neck, head)


def _forks(joint: int, roles: list[JointRole], parents: Sequence[int]) -> bool:
    """Whether it is a joint with no side from which several limbs hang, such as `shoulder` over both arms."""
    hanging = [child for child, parent in enumerate(parents) if parent == joint and roles[child].word]
    return not roles[joint].side and len(hanging) > 1


def _limb(chain: list[int], roles: list[JointRole], parents: Sequence[int]) -> LimbJoints:
    """Picks the top, middle and end from the joints of one limb, which come parents first."""
    kind = _LIMB_OF[roles[chain[0]].word]
    first = {roles[joint].word: joint for joint in reversed(chain)}
    tops, middles, ends = ([first[word] for word in words if word in first] for words in _WORDS[kind])
    if not middles and len(tops) > 1 and first.get(kind) == max(tops):
        middles = [first[kind]]
        tops.remove(first[kind])
    joints = [found[0] if found else None for found in (tops, middles, ends)]
    # Joints with unknown names fill the gaps, where they lead to this limb alone.
    for level in (1, 0):
        if joints[level] is None and (below := joints[level + 1]) is not None:
            parent = parents[below]
            if parent >= 0 and parents.count(parent) == 1 and not roles[parent].word:
                joints[level] = parent
    return LimbJoints(
        kind, next((roles[joint].side for joint in chain if roles[joint].side), 0), tuple(joints)
    )
