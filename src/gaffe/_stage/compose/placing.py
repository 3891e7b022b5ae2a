"""Places all nodes in their parents and in the frame, in a few array operations."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Matrix, Pair, Pairs
from gaffe._model.camera import camera_view
from gaffe._model.placement import MOST_SQUASH, ORIGIN, SQUASH, UNIT
from gaffe._stage.compose.table import NodeTable
from gaffe._stage.evaluate.pose import FilmPose

_INHERITED = "present", "visible", "depth", "parallax", "tint", "brightness", "parent"


@dataclass(frozen=True)
class Placements:
    """By row: the map from around each node's pivot to the frame, as n × 2 × 3, and what the node inherits.

    `view` is the turn and zoom with which the camera sees the node's plane.
    """

    matrices: Floats
    view: Pairs
    shown: NDArray[np.bool_]
    depth: Floats
    parallax: Floats
    tint: Floats

    def frame_from_art(self, row: int, pivot: Pair) -> Matrix:
        (xx, xy, dx), (yx, yy, dy) = self.matrices[row].tolist()
        x, y = pivot.real, pivot.imag
        return Matrix(xx, xy, dx - xx * x - xy * y, yx, yy, dy - yx * x - yy * y)


class Placer:
    """It works only on the nodes that are present, and keeps what they inherit until that changes."""

    def __init__(self, table: NodeTable) -> None:
        self._table = table
        self._family_key: list[bytes] = []
        self._inherited_key: list[bytes] = []

    @np.errstate(all="ignore")
    def place(self, pose: FilmPose, zoom: Pair) -> Placements:
        """`zoom` takes the script's frame to the picture's, in x and in y."""
        self._update_inherited()
        world = self._in_parents()
        for generation, parents in self._generations:
            world[generation] = world[parents] @ world[generation]
        world[self._in_world] = np.eye(3)
        view, shift = camera_view(pose, self._planes.real, self._planes.imag)
        cameras = np.array([[view.real, -view.imag, shift.real], [view.imag, view.real, shift.imag]])
        cameras = cameras.transpose(2, 0, 1) * [[zoom.real], [zoom.imag]]
        matrices = cameras[self._plane_of[self._rows]] @ world
        shown = self._shown if view.all() else self._shown & (view != 0)[self._plane_of]
        view = (view * zoom.real)[self._plane_of]
        return Placements(matrices[self._place_of], view, shown, self._depth, self._parallax, self._tint)

    def _in_parents(self) -> Floats:
        """As `axes_at` gives them, for `_rows`, as n × 3 × 3."""
        table, rows = self._table, self._rows
        angle, scale = table["angle"][rows], table["scale"][rows] * table[UNIT][rows]
        cos, sin, origin = np.cos(angle), np.sin(angle), table[ORIGIN][rows] - table["inner origin"][self._up]
        own = np.zeros((len(rows), 3, 3))
        own[:, 0, 0], own[:, 0, 1], own[:, 0, 2] = (
            cos * scale.real,
            -sin * scale.imag,
            table["x"][rows] + origin.real,
        )
        own[:, 1, 0], own[:, 1, 1], own[:, 1, 2] = (
            sin * scale.real,
            cos * scale.imag,
            table["y"][rows] + origin.imag,
        )
        own[:, 2, 2] = 1
        if len(squashed := (squash := table[SQUASH][rows]).nonzero()[0]):
            strength = np.minimum(np.abs(squash[squashed]), MOST_SQUASH)
            along, mirrored = np.cosh(strength), np.sinh(strength) * np.exp(1j * np.angle(squash[squashed]))
            stretch = np.array(
                [[along + mirrored.real, mirrored.imag], [mirrored.imag, along - mirrored.real]]
            )
            own[squashed, :2, :2] = stretch.transpose(2, 0, 1) @ own[squashed, :2, :2]
        return own

    def _update_family(self) -> None:
        """Lists the `_rows` that are present, parents first. One that is absent is placed as the film is."""
        table, parents = self._table, self._table.parents
        if (key := [table[name].tobytes() for name in ("present", "parent", "in world")]) == self._family_key:
            return
        self._family_key, is_needed = key, table["present"].copy()
        is_needed[parents] = True
        wanted = (parents == 0) & is_needed
        wanted[0], generations = False, [np.zeros(1, np.intp)]
        while wanted.any():
            generations.append(np.flatnonzero(wanted))
            wanted = wanted[parents] & is_needed
        rows = self._rows = np.concatenate(generations)
        self._up, self._place_of = parents[rows], np.zeros(len(parents), np.intp)
        self._place_of[rows] = np.arange(len(rows))
        ends = list(accumulate(map(len, generations)))
        # The film itself moves nothing, so its own children are in place already.
        self._generations = [
            (slice(start, end), self._place_of[self._up[start:end]]) for start, end in pairwise(ends[1:])
        ]
        self._in_world = np.flatnonzero(table["in world"][rows])

    def _update_inherited(self) -> None:
        table = self._table
        self._update_family()
        is_opaque = table["opacity"] > 0
        if (
            key := [is_opaque.tobytes(), *(table[name].tobytes() for name in _INHERITED)]
        ) == self._inherited_key:
            return
        shown = table["present"] & table["visible"] & is_opaque
        depth, parallax, tint = table["depth"].copy(), table["parallax"].copy(), table["tint"].copy()
        tint[:, :3] *= np.maximum(table["brightness"], 0)[:, None]
        for generation, _ in self._generations:
            rows, up = self._rows[generation], self._up[generation]
            shown[rows] &= shown[up]
            tint[rows] *= tint[up]
            for plane in (depth, parallax):
                own = plane[rows]
                plane[rows] = np.where(own == 1, plane[up], own)
        self._inherited_key, self._shown, self._depth, self._parallax, self._tint = (
            key,
            shown,
            depth,
            parallax,
            tint,
        )
        self._planes, places = np.unique(depth[self._rows] + 1j * parallax[self._rows], return_inverse=True)
        self._plane_of = places[self._place_of]
