"""What a timed script has done to the scenery, kept in hidden properties, and the easel that comes of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from gaffe._base.color import Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.regions import Region
from gaffe._library.curves import Slide
from gaffe._library.easel import WORDS, Blit, Easel, Gesture
from gaffe._media.image.pictures import Picture
from gaffe._rig.polygons import crossing_edges
from gaffe._score.protocols import Cue, Pose
from gaffe._score.score import Node, Step

# Three journals of entries; the words that each region is painted with; and how many entries were ever made.
_GESTURES, _BLITS, _FADES = "_gestures", "_blits", "_fades"
_PAINTS, _ENTRIES = "_paints", "_entries"


@dataclass(frozen=True)
class _Entry:
    """Something that a timed script did to the scenery; the hidden property `amount` says how far it is."""

    step: Step
    amount: str
    what: Any
    blit: Blit | None = None


def _enter(cue: Cue, node: Node, journal: str, what: Any, rest: Any, blit: Blit | None = None) -> str:
    """Puts the operation in a journal, where a later pass finds it again. Gives the name of its amount."""
    entries: tuple[_Entry, ...] = cue.base(node, journal) or ()
    entry = next((entry for entry in entries if entry.step is cue.step), None)
    if entry is None:
        number = cue.base(node, _ENTRIES) or 0
        cue.set(node, _ENTRIES, number + 1)
        entry = _Entry(cue.step, f"_amount{number}", what, blit)
        cue.set(node, entry.amount, rest)
        cue.set(node, journal, (*entries, entry))
    elif journal != _GESTURES:
        cue.set(
            node, journal, (*(other for other in entries if other is not entry), replace(entry, blit=blit))
        )
    return entry.amount


def start_gesture(cue: Cue, gesture: Gesture, region: Region, amount: Any) -> None:
    name = _enter(cue, cue.pose.root, _GESTURES, (gesture, region), 0 * amount)
    cue.layer(cue.pose.root, name, Slide(0 * amount, amount, cue.ease))


def start_blit(cue: Cue, blit: Blit) -> None:
    place = cue.pose.location
    staying = tuple(
        entry
        for entry in cue.base(place, _BLITS) or ()
        if entry.step is cue.step
        or not replace(entry.blit, at=cue.base(place, entry.amount)).gives_way_to(blit.picture, blit.origin)
    )
    cue.set(place, _BLITS, staying)
    name = _enter(cue, place, _BLITS, None, blit.origin, blit)
    cue.drive(place, name, Slide(blit.origin, blit.at, cue.ease))


def start_paint(cue: Cue, region: Region, words: tuple[str, ...]) -> None:
    painted = dict(cue.base(cue.pose.root, _PAINTS) or {})
    wanted = {*painted.pop(region, ()), *words}
    cue.set(cue.pose.root, _PAINTS, painted | {region: tuple(word for word in WORDS if word in wanted)})


def start_fade(cue: Cue, region: Region, into: Color | Picture) -> None:
    name = _enter(cue, cue.pose.root, _FADES, (region, into), 0.0)
    cue.drive(cue.pose.root, name, Slide(0.0, 1.0, cue.ease))


def easel_at(pose: Pose) -> Easel:
    easel = Easel()
    if pose.location is pose.root:
        _replay_regions(easel, pose)
    for entry in pose.read(pose.location, _BLITS) or ():
        easel.blits[entry.step] = replace(entry.blit, at=pose.read(pose.location, entry.amount))
    return easel


def _replay_regions(easel: Easel, pose: Pose) -> None:
    root = pose.root
    moved: dict[Region, Step] = {}
    for entry in pose.read(root, _GESTURES) or ():
        gesture, region = entry.what
        easel.pose(entry.step, gesture, region, pose.read(root, entry.amount))
        moved.setdefault(region, entry.step)
    painted: dict[Region, tuple[str, ...]] = pose.read(root, _PAINTS) or {}
    followers = [region for region in root.prepared.regions if region not in moved] if moved else []
    for region in [*followers, *moved]:
        if region not in painted and easel.shape(region) != region.rest:
            with placed_at((moved.get(region) or next(iter(moved.values()))).span):
                check_morph(region)
            easel.paint(region, ("background", "morph"))
    for region, words in painted.items():
        easel.paint(region, words)
    for entry in pose.read(root, _FADES) or ():
        region, into = entry.what
        easel.paint(region, (into,), pose.read(root, entry.amount))


def check_morph(region: Region) -> None:
    if crossing := crossing_edges(region.rest):
        names = [point.name for point in (*region.points, region.points[0])]
        first, second = (f"`{names[edge]}`-`{names[edge + 1]}`" for edge in crossing)
        raise Fault(
            f"`{region.name}` cannot be morphed: its edge {first} crosses its edge {second}",
            f"list its points in order around its outline, at {region.span}",
        )
