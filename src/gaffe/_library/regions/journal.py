"""What a timed script has done to the scenery, kept as a journal, and the edits that come of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from gaffe._base.color import Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.regions import Region
from gaffe._library.regions.edits import WORDS, Blit, Gesture, SceneryEdits
from gaffe._media.image.pictures import Picture
from gaffe._model.curves import Slide
from gaffe._rig.regions.polygons import crossing_edges
from gaffe._score.node_state import Internal
from gaffe._score.protocols import Copied, Pose, RunningOperation
from gaffe._score.score import Node, Step


@dataclass(frozen=True)
class _Entry(Copied):
    """Something done to the scenery. The internal value named `amount` says how far it has got."""

    step: Step
    amount: str
    what: Any
    blit: Blit | None = None


_Journal = tuple[_Entry, ...]


class Journalled:
    """What the film's node and each scene keep of the operations on their scenery."""

    gestures, blits, fades = Internal[_Journal](()), Internal[_Journal](()), Internal[_Journal](())
    # The words that each region is painted with.
    paints = Internal[Mapping[Region, tuple[str, ...]]]({})
    # How many entries were ever made.
    entries = Internal(0)


_GESTURES, _BLITS, _FADES, _PAINTS, _ENTRIES = (
    vars(Journalled)[name].name for name in ("gestures", "blits", "fades", "paints", "entries")
)


def _enter(
    op: RunningOperation, node: Node, journal: str, what: Any, rest: Any, blit: Blit | None = None
) -> str:
    """Puts the operation in a journal, where a later pass finds it again. Gives the name of its amount."""
    entries: tuple[_Entry, ...] = op.base(node, journal)
    entry = next((entry for entry in entries if entry.step is op.step), None)
    if entry is None:
        number = op.base(node, _ENTRIES)
        op.set(node, _ENTRIES, number + 1)
        entry = _Entry(op.step, f"internal amount {number}", what, blit)
        op.set(node, entry.amount, rest)
        op.set(node, journal, (*entries, entry))
    elif journal != _GESTURES:
        op.set(
            node, journal, (*(other for other in entries if other is not entry), replace(entry, blit=blit))
        )
    return entry.amount


def start_gesture(op: RunningOperation, gesture: Gesture, region: Region, amount: Any) -> None:
    name = _enter(op, op.pose.root, _GESTURES, (gesture, region), 0 * amount)
    op.add(op.pose.root, name, Slide(0 * amount, amount, op.ease))


def start_blit(op: RunningOperation, blit: Blit) -> None:
    place = op.pose.location
    staying = tuple(
        entry
        for entry in op.base(place, _BLITS)
        if entry.step is op.step
        or not replace(entry.blit, at=op.base(place, entry.amount)).gives_way_to(blit.picture, blit.origin)
    )
    op.set(place, _BLITS, staying)
    name = _enter(op, place, _BLITS, None, blit.origin, blit)
    op.drive(place, name, Slide(blit.origin, blit.at, op.ease))


def start_paint(op: RunningOperation, region: Region, words: tuple[str, ...]) -> None:
    painted = dict(op.base(op.pose.root, _PAINTS))
    wanted = {*painted.pop(region, ()), *words}
    op.set(op.pose.root, _PAINTS, painted | {region: tuple(word for word in WORDS if word in wanted)})


def start_fade(op: RunningOperation, region: Region, into: Color | Picture) -> None:
    name = _enter(op, op.pose.root, _FADES, (region, into), 0.0)
    op.drive(op.pose.root, name, Slide(0.0, 1.0, op.ease))


def edits_at(pose: Pose) -> SceneryEdits:
    edits = SceneryEdits()
    if pose.location is pose.root:
        _replay_regions(edits, pose)
    for entry in pose.read(pose.location, _BLITS):
        edits.blits[entry.step] = replace(entry.blit, at=pose.read(pose.location, entry.amount))
    return edits


def _replay_regions(edits: SceneryEdits, pose: Pose) -> None:
    root = pose.root
    moved: dict[Region, Step] = {}
    for entry in pose.read(root, _GESTURES):
        gesture, region = entry.what
        edits.pose(entry.step, gesture, region, pose.read(root, entry.amount))
        moved.setdefault(region, entry.step)
    painted: dict[Region, tuple[str, ...]] = pose.read(root, _PAINTS)
    followers = [region for region in root.prepared.regions if region not in moved] if moved else []
    for region in [*followers, *moved]:
        if region not in painted and edits.shape(region) != region.rest:
            with placed_at((moved.get(region) or next(iter(moved.values()))).span):
                check_morph(region)
            edits.paint(region, ("background", "morph"))
    for region, words in painted.items():
        edits.paint(region, words)
    for entry in pose.read(root, _FADES):
        region, into = entry.what
        edits.paint(region, (into,), pose.read(root, entry.amount))


def check_morph(region: Region) -> None:
    if crossing := crossing_edges(region.rest):
        names = [point.name for point in (*region.points, region.points[0])]
        first, second = (f"`{names[edge]}`-`{names[edge + 1]}`" for edge in crossing)
        raise Fault(
            f"`{region.name}` cannot be morphed: its edge {first} crosses its edge {second}",
            f"list its points in order around its outline, at {region.span}",
        )
