"""The placement of all nodes as array columns, so that a frame is posed in a few array operations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair
from gaffe._library.placement import COMMON, ORIGIN, PARENT, SQUASH, axes
from gaffe._library.sets import home
from gaffe._score.expressions import Constant
from gaffe._stage.pose import Pose
from gaffe._stage.state import State

Pairs = NDArray[np.complex128]
_COLUMNS = [
    "x",
    "y",
    "angle",
    "scale",
    "opacity",
    "visible",
    "z",
    "tint",
    "brightness",
    "blur",
    "shadow",
    "glow",
    "depth",
    "parallax",
]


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
    """`restyled` gathers the rows in which something that has no column has changed."""

    def __init__(self, state: State) -> None:
        self._state, nodes = state, state.score.nodes
        defaults: dict[str, Any] = {each.name: each.default for each in COMMON if each.name in _COLUMNS} | {
            SQUASH: 0j,
            ORIGIN: 0j,
        }
        self._columns = {
            name: np.array([default]).repeat(len(nodes), axis=0) for name, default in defaults.items()
        }
        for node in nodes:
            for name, given in node.given.items():
                if name in self._columns and isinstance(given, Constant) and name not in node.vars:
                    self._columns[name][node.row] = given.value
        self.restyled = set(range(len(nodes)))
        self.pivots: Pairs = np.zeros(len(nodes), complex)
        self._shifts = np.array([node.kind.shifts_children for node in nodes])
        self._in_world = np.array([node.kind.in_world for node in nodes])
        self.parents = np.array([node.parent.row if node.parent else 0 for node in nodes])
        self._generations = self._find_generations()

    def __getitem__(self, name: str) -> Any:
        return self._columns[name]

    def update(self, pose: Pose) -> None:
        channels, columns, value = self._state.channels, self._columns, pose.value
        reparented = False
        for channel in channels.moving | channels.changed if channels.changed else channels.moving:
            node, name = channel.node, channel.name
            if name in node.vars:
                continue
            if name in columns and node is not pose.camera:
                columns[name][node.row] = value(channel) or 0
            elif name == PARENT:
                self.parents[node.row], reparented = (pose.parent(node) or pose.root).row, True
            else:
                self.restyled.add(node.row)
        channels.changed.clear()
        for row in self.restyled:
            if self._shifts[row]:
                self.pivots[row] = pose.read(self._state.score.nodes[row], "pivot")
        if reparented:
            self._generations = self._find_generations()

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
        shown = self["visible"] & (self["opacity"] > 0)
        shown[[node.row for node in pose.root.children if not node.kind.is_placed]] = False
        shown[self._state.scene.row] = True
        depth, parallax, tint = self["depth"].copy(), self["parallax"].copy(), self["tint"].copy()
        tint[:, :3] *= np.maximum(self["brightness"], 0)[:, None]
        for rows in self._generations:
            up = self.parents[rows]
            place = origin[rows] - self.pivots[up] * self._shifts[up]
            origin[rows] = origin[up] + across[up] * place.real + down[up] * place.imag
            across[rows], down[rows] = (
                across[up] * axis.real + down[up] * axis.imag for axis in (across[rows], down[rows])
            )
            shown[rows] &= shown[up]
            tint[rows] *= tint[up]
            for plane in (depth, parallax):
                plane[rows] = np.where(plane[rows] == 1, plane[up], plane[rows])
        across[self._in_world], down[self._in_world], origin[self._in_world] = 1, 1j, 0
        view, shift = camera_view(pose, depth, parallax)

        def stretched(pairs: Pairs) -> Pairs:
            return pairs.real * zoom.real + 1j * zoom.imag * pairs.imag

        in_frame = [stretched(pairs) for pairs in (view * across, view * down, view * origin + shift)]
        return Placed(
            in_frame[0],
            in_frame[1],
            in_frame[2],
            view * zoom.real,
            shown & (view != 0),
            depth,
            parallax,
            tint,
        )


def camera_view(pose: Pose, depth: Floats, parallax: Floats) -> tuple[Pairs, Pairs]:
    """For each plane, frame = view × world + shift. The view is 0 for a plane behind the camera."""
    (start, start_zoom), camera = home(pose), pose.camera
    closeness = (max(pose.read(camera, "zoom"), 1e-9) / start_zoom) ** parallax
    distance = depth - 1 + 1 / closeness
    scale = np.where(distance > 1e-9, start_zoom / distance, 0.0)
    view = scale * np.exp(-1j * pose.read(camera, "angle") * parallax)
    shift = complex(*pose.frame_size) / 2 - view * (start + (pose.read(camera, "at") - start) * parallax)
    return np.where(parallax == 0, 1, view), np.where(parallax == 0, 0, shift)
