"""The order of drawing: by depth, far first, then by `z` among siblings, then as declared."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.puppet import PUPPET
from gaffe._score.declarations import NodeKind
from gaffe._stage.compose.batches import Batch, batches
from gaffe._stage.compose.looks import Looks
from gaffe._stage.compose.table import Placed, Table
from gaffe._stage.evaluate.state import State


@dataclass(frozen=True)
class EffectGroup:
    """A node that is drawn with its children on a sheet of its own, for an effect on them as a whole."""

    row: int
    layers: list[Batch | EffectGroup]


class DrawOrder:
    """`overlay` is what ignores the camera and lies above all else: subtitles, which no light dims."""

    def __init__(
        self, table: Table, placed: Placed, looks: Looks, apart: NDArray[np.bool_], state: State
    ) -> None:
        self._looks, self._apart = looks, apart.tolist()
        self._z, self._depth = table["z"].tolist(), placed.depth.tolist()
        self._children: dict[int, list[int]] = {}
        rows, scene = np.flatnonzero(placed.shown), state.scene.row
        rows = rows[np.argsort(table["_rank"][rows])]
        for row, parent in zip(rows.tolist(), table.parents[rows].tolist(), strict=True):
            if self._z[row] < 0:
                parent = self._behind(row, table.parents, state)
            if row not in (0, scene):
                self._children.setdefault(0 if parent == scene else parent, []).append(row)
        order = self._by_depth(self._family(0))
        split = len(order)
        while split and placed.parallax[order[split - 1]] == 0:
            split -= 1
        self.world, self.overlay = self._layers(order[:split]), self._layers(order[split:])

    def _behind(self, row: int, parents: NDArray[np.intp], state: State) -> int:
        """What a node with a `z` below 0 goes behind: its parent, or the picture that its joint bends."""

        def kind(row: int) -> NodeKind:
            return (state.rows[row] or state.scene).kind

        parent = above = int(parents[row])
        while kind(above) is JOINT and not self._apart[above]:
            above = int(parents[above])
        is_rider = kind(row) is not JOINT and kind(above) is PUPPET and self._looks.pieces.get(above)
        return above if is_rider else parent

    def _family(self, row: int) -> list[int]:
        """The row itself stands among its children at z = 0, before the others there."""
        order: list[int] = []
        for member in sorted(
            [row, *self._children.get(row, ())], key=lambda each: 0 if each == row else self._z[each]
        ):
            is_whole = member == row or self._apart[member] or member not in self._children
            order += [member] if is_whole else self._family(member)
        return order

    def _by_depth(self, rows: list[int]) -> list[int]:
        return sorted(rows, key=lambda row: -self._depth[row])

    def _layers(self, rows: list[int], own: int = 0) -> list[Batch | EffectGroup]:
        layers: list[Batch | EffectGroup] = []
        for is_apart, run in groupby(rows, lambda row: self._apart[row] and row != own):
            if is_apart:
                layers += [
                    EffectGroup(row, self._layers(self._by_depth(self._family(row)), row)) for row in run
                ]
            else:
                pieces = (piece for row in run for piece in self._looks.pieces.get(row, ()))
                layers += batches(pieces, own)
        return layers
