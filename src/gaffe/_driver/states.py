"""`--states`: the states of one node as a reel, one after another and with nothing else drawn."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, groupby, pairwise

from gaffe._base.diagnostics import Fault, WrongCall, printable, short_listing, suggest
from gaffe._base.geometry import Pair
from gaffe._base.times import frame_count
from gaffe._display.items import DisplayList, Group, Inset, Item, Shapes, Sprites
from gaffe._display.reel import Lens
from gaffe._display.sounds import Transcript
from gaffe._driver.production import Production
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._output.target import Marker
from gaffe._score.score import Node, Score, states_of
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.reel import TimedReel
from gaffe._stage.stage import running

_DECLARE = "declare them between its braces: `state name() { ... }`"


class StatesReel:
    """Each state takes a whole number of frames, which cover one pass exactly, so that it loops evenly."""

    def __init__(self, production: Production, name: str, fps: Fraction) -> None:
        self._score, self._node = production.score, _node_named(production.score, name)
        whole, states = production.reel, states_of(self._node)
        assert isinstance(whole, TimedReel)
        self._reels = [whole.of_state(state) for state in states]
        counts = [frame_count(reel.duration, fps) for reel in self._reels]
        self._starts = list(accumulate(counts, initial=0))
        self.size, self.fps, self.duration = whole.size, fps, self._starts[-1] / fps
        self.markers = tuple(
            Marker(state.name or f"state {number}", range(*ends))
            for number, (state, ends) in enumerate(zip(states, pairwise(self._starts), strict=True), 1)
        )
        # A puppet sets out from standing still, with its springs at rest, so only its second pass loops.
        is_puppet = any(each.kind.has_bones for each in self._node.family())
        self._passes_skipped = []
        for state, reel in zip(states, self._reels, strict=True):
            with reel.posed_at(Fraction(0), None) as (_, pose):
                self._passes_skipped.append(int(is_puppet and not pose.read(state, "once")))

    @property
    def transcript(self) -> Transcript:
        return Transcript()

    @property
    def anchor(self) -> Pair:
        """The node's pivot where it is declared, as shares of the frame's sides."""
        reel = self._reels[0]
        with running(self._score):
            declared = (
                FilmPose(FilmState(self._score, reel.report), 0.0).world_from_node(self._node).apply(0j)
            )
        with reel.posed_at(Fraction(0), None) as (_, pose):
            place = frame_from_plane(pose, *plane_of(pose, self._node)).apply(declared)
        return complex(place.real / self.size[0], place.imag / self.size[1])

    def display_list(self, time: Fraction, lens: Lens, opened: Fraction | None = None) -> DisplayList:
        index = min(bisect_right(self._starts, time * self.fps), len(self._reels)) - 1
        reel, frames = self._reels[index], self.markers[index].frames

        def own(moment: Fraction) -> Fraction:
            share = (moment * self.fps - frames.start) / len(frames)
            return (self._passes_skipped[index] + share) * reel.duration

        whole = reel.display_list(own(time), lens, None if opened is None else own(opened))
        with reel.posed_at(own(time), lens) as (_, pose):

            def belongs(node: object) -> bool:
                while isinstance(node, Node) and node is not self._node:
                    node = pose.parent(node)
                return node is self._node

            items = whole.items if whole.nodes else _of_scene(whole.items, pose.scene)
            return DisplayList(lens.size, items=tuple(_only(items, belongs)))


def _of_scene(items: Iterable[Item], scene: Node) -> Iterator[Item]:
    """The scene that is entering, without its transition."""
    for item in items:
        if isinstance(item, Group):
            yield from _of_scene(item.items, scene)
        elif isinstance(item, Inset) and item.display_list.nodes == (scene,):
            yield from item.display_list.items


def _only(items: Iterable[Item], belongs: Callable[[object], bool]) -> Iterator[Item]:
    """What those nodes draw, with their effects and without the scene's lighting."""
    for item in items:
        if isinstance(item, Shapes | Sprites) and len(item.nodes) > 1:
            start = 0
            for is_kept, run in groupby(item.nodes, belongs):
                rows = slice(start, start := start + len(list(run)))
                if is_kept:
                    yield item.only(rows)
        elif item.nodes and belongs(item.nodes[0]):
            yield item
        elif isinstance(item, Group) and (inside := tuple(_only(item.items, belongs))):
            yield replace(item, items=inside, light=None)


def _node_named(score: Score, name: str) -> Node:
    """By its whole name, such as `yard.hen`, or by the end of that if only one node has it."""
    name, shown = name.strip(), printable(name.strip()[:80])
    holders = [node for node in score.nodes if node.name and states_of(node)]
    named = [node for node in score.nodes if node.name and str(node) == name]
    named = named or [node for node in score.nodes if node.name and str(node).endswith(f".{name}")]
    found = [node for node in named if node in holders]
    if len(found) == 1:
        return found[0]
    if found:
        raise WrongCall(
            f"several nodes are named `{shown}`", f"name one of {short_listing(list(map(str, found)))}"
        )
    others = [f"there are states in {short_listing(list(map(str, holders)))}"] if holders else []
    if named:
        raise Fault(f"`{named[0]}` has no states", _DECLARE, *others).as_error(named[0].span)
    hints = suggest(name, map(str, holders)) or others or [f"name a node that has states, or {_DECLARE}"]
    raise WrongCall(f"`--states` names `{shown}`, but the script declares no such node", *hints)
