"""What a timed script has done to the scenery, kept in hidden properties, and the easel that comes of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.regions import Region
from gaffe._library.curves import Slide
from gaffe._library.easel import Blit, Easel, Gesture
from gaffe._rig.polygons import crossing_edges
from gaffe._score.protocols import Cue, Pose
from gaffe._score.score import Node, Step


@dataclass(frozen=True)
class _Entry:
    """Something that a timed script did to the scenery; the hidden property `amount` says how far it is."""

    step: Step
    amount: str
    what: Any
    blit: Blit | None = None


def enter(cue: Cue, node: Node, journal: str, what: Any, rest: Any, blit: Blit | None = None) -> str:
    """Puts the operation in a journal, where a later pass finds it again. Gives the name of its amount."""
    entries: tuple[_Entry, ...] = cue.base(node, journal) or ()
    entry = next((entry for entry in entries if entry.step is cue.step), None)
    if entry is None:
        number = cue.base(node, "_entries") or 0
        cue.set(node, "_entries", number + 1)
        entry = _Entry(cue.step, f"_amount{number}", what, blit)
        cue.set(node, entry.amount, rest)
        cue.set(node, journal, (*entries, entry))
    elif journal != "_gestures":
        cue.set(
            node, journal, (*(other for other in entries if other is not entry), replace(entry, blit=blit))
        )
    return entry.amount


def start_gesture(cue: Cue, gesture: Gesture, region: Region, amount: Any) -> None:
    name = enter(cue, cue.pose.root, "_gestures", (gesture, region), 0 * amount)
    cue.layer(cue.pose.root, name, Slide(0 * amount, amount, cue.ease))


def easel_at(pose: Pose) -> Easel:
    easel = Easel()
    if pose.location is pose.root:
        _replay_regions(easel, pose)
    for entry in pose.read(pose.location, "_blits") or ():
        easel.blits[entry.step] = replace(entry.blit, at=pose.read(pose.location, entry.amount))
    return easel


def _replay_regions(easel: Easel, pose: Pose) -> None:
    root = pose.root
    moved: dict[Region, Step] = {}
    for entry in pose.read(root, "_gestures") or ():
        gesture, region = entry.what
        easel.pose(entry.step, gesture, region, pose.read(root, entry.amount))
        moved.setdefault(region, entry.step)
    painted: dict[Region, tuple[str, ...]] = pose.read(root, "_paints") or {}
    followers = [region for region in root.prepared.regions if region not in moved] if moved else []
    for region in [*followers, *moved]:
        if region not in painted and easel.shape(region) != region.rest:
            with placed_at((moved.get(region) or next(iter(moved.values()))).span):
                check_morph(region)
            easel.paint(region, ("background", "morph"))
    for region, words in painted.items():
        easel.paint(region, words)
    for entry in pose.read(root, "_fades") or ():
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
