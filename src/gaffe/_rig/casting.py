"""Decides which of a performer's joints each of a puppet's follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._rig.anatomy import NO_PART, Anatomy, above, recognise


class Skeleton(NamedTuple):
    """`title` names it in messages. Parents come before their children, and a root's is -1."""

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


class Cast(NamedTuple):
    """`echoes` gives the performer's joint for those of the puppet that match one but are in no limb."""

    puppet: Anatomy
    performer: Anatomy
    echoes: dict[int, int]


def cast(puppet: Skeleton, clip: Skeleton, entries: Sequence[str]) -> Cast:
    """An entry, `ours=theirs`, passes a role from the joint that has one to the other."""
    mapped: dict[int, int] = {}
    for entry in entries:
        ours, equals, theirs = (part.strip() for part in entry.partition("="))
        if not (ours and equals and theirs):
            raise Fault(
                f"`{entry}` does not pair two joints", "write the puppet's, then the clip's: \"paw=LeftHand\""
            )
        if mapped.setdefault(puppet.find(ours), clip.find(theirs)) != clip.find(theirs):
            raise Fault(f"`{ours}` is mapped to two joints of `{clip.title}`", "keep one of the entries")
    figure, performer = (recognise(each.names, each.parents, {}) for each in (puppet, clip))
    taught = {
        theirs: part
        for ours, theirs in mapped.items()
        if (part := figure.part(ours)) and not performer.part(theirs)
    }
    # Joints that the map leaves in the trunk of a known performer lend their sway, and take no role.
    trunk = {joint for limb in performer.limbs for joint in above(clip.parents, limb.present[0])}
    performer = recognise(clip.names, clip.parents, {j: part for j, part in taught.items() if j not in trunk})
    limbs = {joint for limb in performer.limbs for joint in limb.present}
    told = {ours: (theirs in limbs and performer.part(theirs)) or NO_PART for ours, theirs in mapped.items()}
    figure = recognise(puppet.names, puppet.parents, told)
    # A hand or foot with no limb above it has nothing to reach with.
    bending = {joint for limb in figure.limbs if limb.joints[:2] != (None, None) for joint in limb.present}
    echoes = {ours: theirs for ours, theirs in mapped.items() if ours not in bending}
    found = Cast(figure, performer, _namesakes(puppet, clip, figure) | echoes)
    _check(puppet, clip, found)
    return found


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.rpartition(":")[2].casefold()))


def _namesakes(puppet: Skeleton, clip: Skeleton, figure: Anatomy) -> dict[int, int]:
    """Such as a `tail` in both. The trunk and what is in a limb have their motion already."""
    theirs = {_plain(name): joint for joint, name in enumerate(clip.names) if name}
    placed = {figure.neck, figure.head}
    for limb in figure.limbs:
        placed |= {*above(puppet.parents, limb.present[0]), limb.present[0], *figure.beyond(limb.present[0])}
    return {
        j: theirs[_plain(name)]
        for j, name in enumerate(puppet.names)
        if j not in placed and _plain(name) in theirs
    }


def _check(puppet: Skeleton, clip: Skeleton, found: Cast) -> None:
    figure, performer, echoes = found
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
    if missing or not (figure.limbs or has_head or echoes):
        name = puppet.names[missing[0].present[0] if missing else -1]
        message = f"no joint of `{clip.title}` matches `{name}` of `{puppet.title}`"
        mend = f'use names such as `left_elbow`, or pair them: `map: ["{name}=LeftArm"]`'
        raise Fault(message, *clip.hints(name), mend)
