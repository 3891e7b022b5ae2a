"""The common properties of all nodes as array columns, kept up to date from their channels."""

from __future__ import annotations

from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats
from gaffe._model.placement import COMMON, ORIGIN, SQUASH, UNIT
from gaffe._score.declarations import NodeKind
from gaffe._score.expressions import Constant
from gaffe._stage.evaluate.bindings import BindingBatch, BindingBatches
from gaffe._stage.evaluate.layers import Channel
from gaffe._stage.evaluate.motion_batch import MotionBatch
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState

_NOT_COLUMNS = ("at", "pivot", "anchor", "blend", "clip", "clip_mode", "shadow_color", "glow_color")
_COLUMNS = {each.name: each for each in COMMON if each.name not in _NOT_COLUMNS and not each.read_only}
# What the table keeps for each row besides its node's properties.
_OWN = {"present": False, "rank": 0, "parent": 0, "inner origin": 0j, "in world": False}
_BLANK: dict[str, Any] = (
    {name: each.default for name, each in _COLUMNS.items()} | {SQUASH: 0j, ORIGIN: 0j, UNIT: 1.0} | _OWN
)


@cache
def _columns_of(kind: NodeKind) -> frozenset[str]:
    """A kind may give a common name another meaning, as an emitter does `opacity`."""
    if not kind.is_placed:
        return frozenset()
    alike = (name for name, each in _COLUMNS.items() if kind.parameter[name].arg_type is each.arg_type)
    return frozenset({*alike, SQUASH, ORIGIN, UNIT})


def _is_column(channel: Channel) -> bool:
    return channel.name in _columns_of(channel.node.kind)


def _shapes_look(channel: Channel) -> bool:
    """A var does nothing by itself."""
    return channel.name not in channel.node.vars and not _is_column(channel)


def _has_only_motions(channel: Channel) -> bool:
    return _is_column(channel) and not (
        channel.driver or channel.relatives or channel.overlays or channel.is_constrained
    )


class NodeTable:
    """The transform, opacity and tint of every node, as arrays indexed by `Node.row`.

    It reads and clears the state's lists of changes. `dirty_rows` tells whose other properties changed.
    """

    def __init__(self, state: FilmState) -> None:
        self._state = state
        self._columns = {name: np.array([blank])[:0] for name, blank in _BLANK.items()}
        # The channels that move: in batches, or else by themselves. All are listed by row too.
        self._batches = BindingBatches()
        self._singles: dict[Channel, bool] = {}  # with whether each is a column
        self._motions = MotionBatch()
        # By column, the channels of that batch that only motions move, with the value beneath those.
        self._only_motions: dict[str, dict[Channel, tuple[int, int, float]]] = {"x": {}, "y": {}, "angle": {}}
        self._only_motions_as_arrays: dict[str, Floats] = {}
        self._moving_by_row: dict[int, dict[Channel, None]] = {}
        self._dirty_rows: set[int] = set()
        # What the moving properties that have no column were in the last frame.
        self._last_values: dict[Channel | tuple[BindingBatch, int], Any] = {}
        state.changed_rows.update(node.row for node in state.present)

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    @property
    def parents(self) -> NDArray[np.intp]:
        return self._columns["parent"]

    def update(self, pose: FilmPose) -> None:
        state, columns, channels = self._state, self._columns, self._state.channels
        rows, state.changed_rows = state.changed_rows, set()
        changed, channels.changed = channels.changed, {}
        if rows:
            changed |= self._reset_rows(rows, pose)
        for channel in changed:
            if channel.node in state.present and channels.is_current(channel):
                self._take_in(channel, pose)
        singles = self._write_motions(pose)
        for channel, is_column in self._singles.items():
            if is_column:
                columns[channel.name][channel.node.row] = pose.value(channel) or 0
            elif channel.name == "pivot":
                singles.append(channel)
        for batch in self._batches:
            if not batch.is_worth_it:
                singles += batch.members if batch.name not in batch.first.node.vars else ()
            elif _is_column(batch.first):
                if (values := _values(batch, pose)) is None or values.dtype == object:
                    singles += batch.members
                else:
                    columns[batch.name][batch.rows] = values
            elif batch.name == "pivot":
                singles += batch.members
        for channel in singles:
            self._write(channel, pose)

    def _write_motions(self, pose: FilmPose) -> list[Channel]:
        """Gives the channels that are left to be written one by one."""
        batch = self._motions
        if not batch.is_worth_it:
            return [channel for channels in self._only_motions.values() for channel in channels]
        offsets = batch.offsets(pose)
        others = [channel for channel in self._singles if channel in batch.slots]
        pose.remember_motions(
            zip(others, offsets[[batch.slots[each] for each in others]].tolist(), strict=True), ()
        )
        for name, channels in self._only_motions.items():
            if name not in self._only_motions_as_arrays:
                numbers = chain.from_iterable(channels.values())
                self._only_motions_as_arrays[name] = np.fromiter(numbers, float).reshape(-1, 3).T
            slots, rows, beneath = self._only_motions_as_arrays[name]
            values = self._columns[name][rows.astype(np.intp)] = beneath + offsets[slots.astype(np.intp)]
            pose.remember_motions((), zip(channels, values.tolist(), strict=True))
        return []

    def dirty_rows(self, pose: FilmPose, shown: NDArray[np.bool_]) -> set[int]:
        """The rows in which a property with no column has changed since the last call.

        A bound cel or colour mostly has the value that it had a frame ago. That of a hidden node is not read.
        """
        dirty, self._dirty_rows = self._dirty_rows, set()
        last, self._last_values = self._last_values, {}
        singles = [channel for channel, is_column in self._singles.items() if not is_column]
        for batch in self._batches:
            if not _shapes_look(batch.first):
                continue
            if (values := _values(batch, pose)) is None:
                singles += batch.members
                continue
            self._last_values[key := (batch, self._batches.version)] = values
            places = np.flatnonzero(values != last[key]) if key in last else np.arange(len(values))
            members = list(batch.members)
            for place, value in zip(places.tolist(), values[places].tolist(), strict=True):
                pose.remember(members[place], value)
            dirty.update(batch.rows[places].tolist())
        for channel in singles:
            row = channel.node.row
            if shown[row] and not channel.node.kind.restless:
                value = self._last_values[channel] = pose.value(channel)
                if channel in last and last[channel] == value:
                    continue
            dirty.add(row)
        return dirty

    def _take_in(self, channel: Channel, pose: FilmPose) -> None:
        moving = self._moving_by_row.setdefault(channel.node.row, {})
        self._forget(channel)
        moving.pop(channel, None)
        if _shapes_look(channel):
            self._dirty_rows.add(channel.node.row)
        if pose.shutter is not None and channel.name in channel.node.kind.stepped:
            # It is held while the shutter is open, so the next frame has to look at it again.
            self._state.channels.changed[channel] = None
        if not channel.is_moving:
            self._write(channel, pose)
            return
        moving[channel] = None
        if (
            self._motions.add_if_vectorizable(channel)
            and _has_only_motions(channel)
            and channel.name in self._only_motions
        ):
            self._only_motions[channel.name][channel] = (
                self._motions.slots[channel],
                channel.node.row,
                pose.base(channel),
            )
            self._only_motions_as_arrays.pop(channel.name, None)
            return
        if not self._batches.add_if_vectorizable(channel, pose) and channel.name not in channel.node.vars:
            self._singles[channel] = _is_column(channel)

    def _forget(self, channel: Channel) -> None:
        self._batches.discard(channel)
        self._singles.pop(channel, None)
        self._motions.discard(channel)
        if self._only_motions.get(channel.name, {}).pop(channel, None):
            self._only_motions_as_arrays.pop(channel.name, None)

    def _write(self, channel: Channel, pose: FilmPose) -> None:
        if _is_column(channel):
            self._columns[channel.name][channel.node.row] = pose.value(channel) or 0
        elif channel.name == "pivot" and channel.node.kind.shifts_children:
            self._columns["inner origin"][channel.node.row] = pose.value(channel)

    def _reset_rows(self, rows: set[int], pose: FilmPose) -> dict[Channel, None]:
        """Writes these rows as their nodes were declared. Gives their channels, to be written next."""
        state, columns, listed = self._state, self._columns, list(rows)
        if (more := len(state.rows) - len(self.parents)) > 0:
            for name, blank in _BLANK.items():
                columns[name] = np.concatenate([columns[name], np.array([blank]).repeat(more, axis=0)])
        for name, blank in _BLANK.items():
            columns[name][listed] = blank
        channels: dict[Channel, None] = {}
        for row in listed:
            for channel in self._moving_by_row.pop(row, ()):
                self._forget(channel)
            if (node := state.rows[row]) is None or node not in state.present:
                continue
            columns["present"][row], columns["rank"][row] = True, state.ranks[row]
            columns["parent"][row] = max(0, (pose.parent(node) or pose.root).row)
            columns["in world"][row] = node.kind.in_world
            for name in _columns_of(node.kind) & node.given.keys():
                if isinstance(given := node.given[name], Constant):
                    columns[name][row] = given.value
            if node.kind.shifts_children and "pivot" in node.given:
                columns["inner origin"][row] = pose.read(node, "pivot")
            channels |= dict.fromkeys(state.channels.by_node.get(node, {}).values())
        self._dirty_rows |= rows
        self._batches.version += 1
        return channels


def _values(batch: BindingBatch, pose: FilmPose) -> NDArray[Any] | None:
    """While the shutter is open, the pose holds what must not be blurred, and a batch would not know."""
    is_held = pose.shutter is not None and batch.name in batch.first.node.kind.stepped
    return None if is_held else batch.values(pose)
