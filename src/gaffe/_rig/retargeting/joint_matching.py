"""Decides which of a performer's joints each of a puppet's follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._rig.retargeting.anatomy import NO_ROLE, Anatomy, ancestors, recognise


class NamedSkeleton(NamedTuple):
    """A puppet's or a clip's joints, by name. `title` names it in messages.

    Parents come before their children, and a root's parent is -1.
    """

    title: str
    names: Sequence[str]
    parents: Sequence[int]

    def find(self, name: str) -> int:
        """By its exact name, or else whatever the letter case, separators and prefix."""
        for spelling in (str, _plain):
            names = list(map(spelling, self.names))
            if spelling(name) and spelling(name) in names:
                return names.index(spelling(name))
        raise Fault(f"`{self.title}` has no joint `{name}`", *self.hints(name))

    def hints(self, name: str) -> tuple[str, ...]:
        names = [each.rpartition(":")[2] for each in self.names if each]
        some = listing(names[:12] + ["..."] * (len(names) > 12), "and")
        return suggest(name, names) or (f"the joints of `{self.title}` are {some}",)


class JointMatch(NamedTuple):
    """Both anatomies. Limbs pair off by their kind and side.

    `followers` pairs the puppet's other joints, such as a tail's, with the performer's.
    """

    puppet: Anatomy
    performer: Anatomy
    followers: dict[int, int]


def match_joints(puppet: NamedSkeleton, clip: NamedSkeleton, entries: Sequence[str]) -> JointMatch:
    """Pairs the joints by their names, or raises a Fault if a limb of the puppet has no match.

    An entry, `ours=theirs`, passes a role from the joint that has one to the other.
    """
    mapped: dict[int, int] = {}
    for entry in entries:
        ours, equals, theirs = (role.strip() for role in entry.partition("="))
        if not (ours and equals and theirs):
            raise Fault(
                f"`{entry}` does not pair two joints", "write the puppet's, then the clip's: \"paw=LeftHand\""
            )
        if mapped.setdefault(puppet.find(ours), clip.find(theirs)) != clip.find(theirs):
            raise Fault(f"`{ours}` is mapped to two joints of `{clip.title}`", "keep one of the entries")
    figure, performer = (recognise(each.names, each.parents, {}) for each in (puppet, clip))
    lent = {
        theirs: role
        for ours, theirs in mapped.items()
        if (role := figure.role(ours)) and not performer.role(theirs)
    }
    # Joints that the map leaves in the trunk of a known performer lend their sway, and take no role.
    trunk = {joint for limb in performer.limbs for joint in ancestors(clip.parents, limb.present[0])}
    performer = recognise(clip.names, clip.parents, {j: role for j, role in lent.items() if j not in trunk})
    limbs = {joint for limb in performer.limbs for joint in limb.present}
    overrides = {
        ours: (theirs in limbs and performer.role(theirs)) or NO_ROLE for ours, theirs in mapped.items()
    }
    figure = recognise(puppet.names, puppet.parents, overrides)
    # A hand or foot with no limb above it has nothing to reach with.
    bending = {joint for limb in figure.limbs if limb.joints[:2] != (None, None) for joint in limb.present}
    followers = {ours: theirs for ours, theirs in mapped.items() if ours not in bending}
    found = JointMatch(figure, performer, _same_named(puppet, clip, figure) | followers)
    _check(puppet, clip, found)
    return found


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.rpartition(":")[2].casefold()))


def _same_named(puppet: NamedSkeleton, clip: NamedSkeleton, figure: Anatomy) -> dict[int, int]:
    """Such as a `tail` in both. The trunk and what is in a limb have their motion already."""
    theirs = {_plain(name): joint for joint, name in enumerate(clip.names) if name}
    placed = {figure.neck, figure.head}
    for limb in figure.limbs:
        placed |= {
            *ancestors(puppet.parents, limb.present[0]),
            limb.present[0],
            *figure.descendants(limb.present[0]),
        }
    return {
        j: theirs[_plain(name)]
        for j, name in enumerate(puppet.names)
        if j not in placed and _plain(name) in theirs
    }


def _check(puppet: NamedSkeleton, clip: NamedSkeleton, found: JointMatch) -> None:
    figure, performer, followers = found
    missing = [
        limb
        for limb in figure.limbs
        if not any(
            limb.kind == other.kind and limb.side in (0, other.side)
            for other in performer.limbs
            if other.side
        )
    ]
    has_head = all((each.head, each.neck) != (None, None) for each in (figure, performer))
    if missing or not (figure.limbs or has_head or followers):
        name = puppet.names[missing[0].present[0] if missing else -1]
        message = f"no joint of `{clip.title}` matches `{name}` of `{puppet.title}`"
        mend = f'use names such as `left_elbow`, or pair them: `map: ["{name}=LeftArm"]`'
        raise Fault(message, *clip.hints(name), mend)
