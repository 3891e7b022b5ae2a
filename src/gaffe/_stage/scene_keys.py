"""Tells, without posing a frame, whether a scene is as it was in an earlier render.

Scenes are not independent: operations run across them, and one may read another's nodes. So a scene's key is
not taken from its text. The schedule is run, and the key is a hash of all that the scene's frames can read:
the nodes that are present as it enters, whatever those refer to, and each change until the next scene enters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from gaffe._base.source import Span
from gaffe._display.reel import Passage
from gaffe._model.location import location_of
from gaffe._score.declarations import Builtin
from gaffe._score.expressions import Constant, Local, Primitive
from gaffe._score.score import Node
from gaffe._score.types import Type
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.schedule.operations import RunStep
from gaffe._stage.schedule.runner import Run
from gaffe._stage.stage import Stage, running

_PLAIN = frozenset(
    {type(None), bool, int, float, complex, str, bytes, Fraction, attrgetter, BuiltinFunctionType}
)
# These fields only serve messages, lead back to their owner, or follow from the others.
_LEFT_OUT = frozenset(
    {
        "span",
        "calls",
        "channel",
        "type",
        "still",
        "fits",
        "prepared",
        "outer_channel",
        "serial",
        "travel_sums",
    }
)


def passages(stage: Stage, until: Fraction, loaded: Mapping[object, Any] | None) -> Iterator[Passage]:
    """One for each scene and shot of a new stage, each given as soon as the next scene has entered.

    `loaded` is what the compiler loaded, by how it was asked for. Without it, no key is made.
    """
    watcher = _Watcher(stage, loaded)
    while True:
        with running(stage.state.score):
            stage.runner.advance(until, until=lambda: bool(watcher.done), on_wake=watcher.before_wake)
        if not watcher.done:
            break
        yield from watcher.done
        watcher.done.clear()
    watcher.note_changes()
    watcher.finish_scene()
    yield from watcher.done


class _Watcher:
    def __init__(self, stage: Stage, loaded: Mapping[object, Any] | None) -> None:
        self._state = stage.state
        self._assets = None if loaded is None else {id(thing): name for name, thing in loaded.items()}
        self.done: list[Passage] = []
        # When the latest waking shows, and when the scene and each of its shots did.
        self._time = Fraction(0)
        self._starts = [self._time]
        self._fingerprint = self._new_fingerprint()
        # The key of the scene before, without the transition into it.
        self._last_key: str | None = ""
        self._is_entering = False
        self._on_scene, stage.runner.on_scene = stage.runner.on_scene, self._enter

    def before_wake(self, run: Run) -> None:
        self.note_changes()
        self._time = run.hold.shown_at(run.now) if run.hold else run.now
        if isinstance(run.task, RunStep) and run.task.step.operation.cuts and not run.wakings:
            self._starts.append(self._time)

    def note_changes(self) -> None:
        """Those that the last waking made."""
        state, fingerprint = self._state, self._fingerprint
        rows, changed = state.changed_rows, state.channels.changed
        if not (rows or changed):
            return
        state.changed_rows, state.channels.changed = set(), {}
        if fingerprint is None:
            return
        # A simulation sees a change in this tick or in the next, by which came first at the same time.
        fingerprint.add((self._time, state.ticks))
        if self._is_entering:
            self._is_entering = False
            fingerprint.add((state.scene, *sorted(state.present, key=lambda node: state.ranks[node.row])))
            return
        for row in sorted(rows, key=state.ranks.__getitem__):
            fingerprint.add_presence(row)
        fingerprint.add(tuple(changed))

    def finish_scene(self) -> None:
        own = None if self._fingerprint is None else self._fingerprint.digest()
        transition = location_of(self._state.scene, FilmPose(self._state, 0.0)).transition()
        shown_too = self._last_key if transition else ""
        key = None if own is None or shown_too is None else own + shown_too
        self.done += [Passage(start, key) for start in dict.fromkeys(self._starts)]
        self._last_key = own

    def _enter(self, scene: Node, run: Run) -> None:
        self.finish_scene()
        self._starts, self._fingerprint, self._is_entering = [self._time], self._new_fingerprint(), True
        state = self._state
        # The film's own simulations carry all that has happened so far into the scene.
        simulated = (*state.simulations, *state.deferred)
        if self._fingerprint and not all(
            any(each.kind.is_scene for each in node.lineage()) for node in simulated
        ):
            self._fingerprint.add(self._last_key if self._last_key is not None else object())
        if self._on_scene:
            self._on_scene(scene, run)

    def _new_fingerprint(self) -> _Fingerprint | None:
        return None if self._assets is None else _Fingerprint(self._state, self._assets)


class _Fingerprint:
    """A hash of values, and of the nodes that they lead to as those are when they are first met.

    Places in the text and rows are left out, so an edit elsewhere does not change it. A value of a class that
    it does not know spoils it, and the scene is then posed as if it were new.
    """

    def __init__(self, state: FilmState, assets: Mapping[int, object]) -> None:
        self._state, self._assets = state, assets
        self._hash, self._is_spoilt = sha256(), False
        self._words: list[str] = []
        self._numbers: dict[Node | Local, int] = {}
        self._new_nodes: list[Node] = []
        self._node_in_row: dict[int, Node] = {}

    def digest(self) -> str | None:
        return None if self._is_spoilt else self._hash.hexdigest()

    def add(self, value: object) -> None:
        self._value(value)
        while self._new_nodes:
            self._node(self._new_nodes.pop())
        self._hash.update("\0".join(self._words).encode(errors="surrogatepass"))
        self._words.clear()

    def add_presence(self, row: int) -> None:
        """For a row whose node has come, gone or changed its parent."""
        node = self._state.rows[row]
        self.add((self._node_in_row.get(row), node and self._situation(node)))

    def _situation(self, node: Node) -> tuple[object, ...]:
        state = self._state
        channels = tuple(state.channels.by_node.get(node, {}).values())
        return node, node in state.present, state.parents.get(node), state.entered.get(node), channels

    def _node(self, node: Node) -> None:
        self._node_in_row[node.row] = node
        # What a node loads follows from its arguments and from the folders in which they were written.
        folders = [each.span.source.folder for each in node.given.values() if node.prepared is not None]
        is_location = node.parent is None or node.kind.is_scene
        simulates = bool(node.kind.state.simulates(node))
        family = node.parent, () if is_location else node.children
        self._value((node.name, node.kind, node.actor, node.given, folders, node.env, simulates, family))
        self._value(self._situation(node))

    def _value(self, value: Any) -> None:
        kind: type = type(value)
        words = self._words
        if kind in _PLAIN:
            words.append(repr(value))
        elif kind is Constant:
            self._value(value.value)
        elif kind is Node or kind is Local:
            if value not in self._numbers:
                self._numbers[value] = len(self._numbers)
                self._new_nodes += [value] if kind is Node else []
            words.append(f"#{self._numbers[value]}")
        elif id(value) in self._assets:
            self._value(self._assets[id(value)])
        elif (parts_of := _parts_by_type(kind)) is None:
            self._is_spoilt = True
        else:
            parts = parts_of(value)
            words.append(f"{kind.__qualname__}({len(parts)}")
            for part in parts:
                self._value(part)


@cache
def _parts_by_type(kind: type) -> Callable[[Any], Any] | None:
    """What gives the parts that tell one value of this class from another."""
    for known, parts in _PARTS.items():
        if issubclass(kind, known):
            return parts
    if is_dataclass(kind):
        names = [each.name for each in fields(kind) if each.name not in _LEFT_OUT]
        return lambda value: [getattr(value, name) for name in names]
    return None


def _function_parts(function: FunctionType) -> list[object]:
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__module__, function.__qualname__, function.__code__.co_firstlineno, *cells]


_PARTS: dict[Any, Callable[[Any], Any]] = {
    Span | Type: lambda _: (),
    Builtin: lambda builtin: (builtin.name, builtin.summary),
    Primitive: lambda primitive: (primitive.run,),
    tuple | list: lambda items: items,
    dict: lambda items: [part for item in items.items() for part in item],
    frozenset: sorted,
    np.ndarray: lambda array: (array.shape, array.dtype.str, sha256(array.tobytes()).digest()),
    float: lambda number: (float(number), getattr(number, "__dict__", None)),
    Enum | Path: lambda value: (str(value),),
    type: lambda kind: (kind.__module__, kind.__qualname__),
    FunctionType: _function_parts,
    partial: lambda call: (call.func, call.args, call.keywords),
}
