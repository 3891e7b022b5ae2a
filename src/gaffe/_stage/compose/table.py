"""The placement of all nodes as array columns, so that a frame is posed in a few array operations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._library.nodes.scenes import camera_view
from gaffe._model.placement import COMMON, ORIGIN, PARENT, SQUASH, axes
from gaffe._score.declarations import NodeKind
from gaffe._score.expressions import Constant
from gaffe._stage.evaluate.bindings import Choir
from gaffe._stage.evaluate.channels import Channel
from gaffe._stage.evaluate.pose import Pose
from gaffe._stage.evaluate.state import State

_NOT_COLUMNS = ("at", "pivot", "blend", "clip", "shadow_color", "glow_color")
_COLUMNS = {each.name: each for each in COMMON if each.name not in _NOT_COLUMNS and not each.read_only}
# What the table itself keeps for each row, besides.
_OWN = {"_present": False, "_rank": 0, "_up": 0, "_inner_origin": 0j, "_in_world": False}
_BLANK: dict[str, Any] = (
    {name: each.default for name, each in _COLUMNS.items()} | {SQUASH: 0j, ORIGIN: 0j} | _OWN
)


@cache
def _columns_of(kind: NodeKind) -> frozenset[str]:
    """A kind may give a common name another meaning, as an emitter does `opacity`."""
    if not kind.is_placed:
        return frozenset()
    alike = (name for name, each in _COLUMNS.items() if kind.parameter[name].arg_type is each.arg_type)
    return frozenset({*alike, SQUASH, ORIGIN})


def stretched(pairs: Pairs, zoom: Pair) -> Pairs:
    """Each x by the zoom's x, and each y by its y."""
    return pairs.real * zoom.real + 1j * zoom.imag * pairs.imag


@dataclass(frozen=True)
class Placed:
    """By row: where each node's axes and pivot lie in the frame, and what it inherits.

    `view` is the turn and zoom with which the camera sees the node's plane.
    """

    across: Pairs
    down: Pairs
    origin: Pairs
    view: Pairs
    shown: NDArray[np.bool_]
    depth: Floats
    parallax: Floats
    tint: Floats


class Table:
    """`restyled` gathers the rows in which something that has no column has changed.

    `stirring` has, by row, the channels with no column that may have since the last update.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self._columns = {name: np.array([blank])[:0] for name, blank in _BLANK.items()}
        self._generations: list[NDArray[np.intp]] = []
        self._choir = Choir()
        self.restyled: set[int] = set()
        self.stirring: dict[int, list[Channel]] = {}
        state.recast.update(node.row for node in state.present)
        state.channels.changed |= {
            each: None for own in state.channels.by_node.values() for each in own.values()
        }

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    @property
    def parents(self) -> NDArray[np.intp]:
        return self._columns["_up"]

    def update(self, pose: Pose) -> None:
        state, value = self._state, pose.value
        reparented, self.stirring = self._recast(pose), {}
        channels, columns, present, choir = state.channels, self._columns, state.present, self._choir
        for channel in channels.changed:
            if channel.name in _columns_of(channel.node.kind) and channel.node in present:
                choir.audition(channel)
        for chorus in choir.choruses.values():
            rows, values = chorus.values(pose)
            columns[chorus.name][rows] = values
        for channel in filterfalse(choir.singing.__contains__, channels.moving | channels.changed):
            node, name = channel.node, channel.name
            if name in node.vars or node not in present:
                continue
            if name in _columns_of(node.kind):
                columns[name][node.row] = value(channel) or 0
            elif name == PARENT:
                self.parents[node.row], reparented = max(0, (pose.parent(node) or pose.root).row), True
            elif channel in channels.changed or node.kind.look is None or node.kind.restless:
                self.restyled.add(node.row)
            else:
                self.stirring.setdefault(node.row, []).append(channel)
        channels.changed.clear()
        for row in self.restyled:
            if (holder := state.rows[row]) and holder.kind.shifts_children:
                columns["_inner_origin"][row] = pose.read(holder, "pivot")
        if reparented:
            self._generations = self._find_generations()

    def _recast(self, pose: Pose) -> bool:
        """Writes the rows whose node has come or gone, as declared; its channels are written afterwards."""
        state, columns, rows = self._state, self._columns, list(self._state.recast)
        if (more := len(state.rows) - len(self.parents)) > 0:
            for name, blank in _BLANK.items():
                columns[name] = np.concatenate([columns[name], np.array([blank]).repeat(more, axis=0)])
        for name, blank in _BLANK.items() if rows else ():
            columns[name][rows] = blank
        for channel in list(self._choir.singing) if rows else ():
            if channel.node.row in state.recast or channel.node not in state.present:
                self._choir.drop(channel)
        for row in rows:
            if (node := state.rows[row]) and node in state.present:
                columns["_present"][row], columns["_rank"][row] = True, state.ranks[row]
                columns["_up"][row], columns["_in_world"][row] = (
                    max(0, (node.parent or pose.root).row),
                    node.kind.in_world,
                )
                for name in _columns_of(node.kind) & node.given.keys():
                    if isinstance(given := node.given[name], Constant):
                        columns[name][row] = given.value
        self.restyled |= state.recast
        state.recast = set()
        return bool(rows)

    def _find_generations(self) -> list[NDArray[np.intp]]:
        """The rows whose parent has a parent, then their children, and so on."""
        generations, wanted = [], self.parents == 0
        wanted[0] = False
        while (wanted := wanted[self.parents]).any():
            generations.append(np.flatnonzero(wanted))
        return generations

    @np.errstate(all="ignore")
    def place(self, pose: Pose, zoom: Pair) -> Placed:
        """`zoom` takes the script's frame to the picture's, in x and in y."""
        across, down = axes(self["angle"], self["scale"], self[SQUASH])
        origin = self["x"] + 1j * self["y"] + self[ORIGIN]
        shown = self["_present"] & self["visible"] & (self["opacity"] > 0)
        depth, parallax, tint = self["depth"].copy(), self["parallax"].copy(), self["tint"].copy()
        tint[:, :3] *= np.maximum(self["brightness"], 0)[:, None]
        for rows in self._generations:
            up = self.parents[rows]
            place = origin[rows] - self["_inner_origin"][up]
            origin[rows] = origin[up] + across[up] * place.real + down[up] * place.imag
            across[rows], down[rows] = (
                across[up] * axis.real + down[up] * axis.imag for axis in (across[rows], down[rows])
            )
            shown[rows] &= shown[up]
            tint[rows] *= tint[up]
            for plane in (depth, parallax):
                plane[rows] = np.where(plane[rows] == 1, plane[up], plane[rows])
        in_world = self["_in_world"]
        across[in_world], down[in_world], origin[in_world] = 1, 1j, 0
        view, shift = camera_view(pose, depth, parallax)

        across, down, origin = (
            stretched(pairs, zoom) for pairs in (view * across, view * down, view * origin + shift)
        )
        return Placed(across, down, origin, view * zoom.real, shown & (view != 0), depth, parallax, tint)
