"""The order of drawing: by depth, far first; then the film's nodes before the scene's; then by `z` among
siblings; then as declared.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gaffe._score.declarations import NodeKind
from gaffe._stage.compose.batches import PartBatch, batches
from gaffe._stage.compose.looks import Looks
from gaffe._stage.compose.table import Placements, Table
from gaffe._stage.evaluate.state import State


@dataclass(frozen=True)
class EffectGroup:
    """A node and its children, drawn by themselves for an effect on them as a whole.

    Its children keep their depths. If another node lies between two of them, it makes a group on each side.
    """

    row: int
    layers: list[PartBatch | EffectGroup]


class DrawOrder:
    """`world` is what the camera sees, and `fixed` what ignores the camera and lies above all that, unlit.

    With `lifts`, the film's own fixed nodes that are nearer than depth 1 are taken out, into `lifted`.
    """

    def __init__(
        self,
        table: Table,
        placed: Placements,
        looks: Looks,
        has_effect: NDArray[np.bool_],
        state: State,
        lifts: bool,
    ) -> None:
        self._looks, self._has_effect, self._z = looks, has_effect.tolist(), table["z"].tolist()
        self._children: dict[int, list[int]] = {}
        # By row, the nodes with an effect that it is drawn in, outermost first.
        self._groups: dict[int, tuple[int, ...]] = {}
        rows, scene = np.flatnonzero(placed.shown), state.scene.row
        rows = rows[np.argsort(table["rank"][rows])]
        for row, parent in zip(rows.tolist(), table.parents[rows].tolist(), strict=True):
            if row not in (0, scene):
                holder = self._behind(row, table.parents, state) if self._z[row] < 0 else parent
                self._children.setdefault(holder, []).append(row)
        of_film, depths = self._family(0, ()), placed.depth.tolist()
        order = sorted([*of_film, *(self._family(scene, ()) if scene else ())], key=lambda row: -depths[row])
        split = len(order)
        while split and placed.parallax[order[split - 1]] == 0:
            split -= 1
        lifted = {row for row in order[split:] if depths[row] < 1} & set(of_film) if lifts else set()
        self.world = self._layers(order[:split])
        self.fixed = self._layers([row for row in order[split:] if row not in lifted])
        self.lifted = self._layers([row for row in order[split:] if row in lifted])

    def _behind(self, row: int, parents: NDArray[np.intp], state: State) -> int:
        """What a node with a `z` below 0 goes behind: its parent, or the picture that its joint bends."""

        def kind(row: int) -> NodeKind:
            return (state.rows[row] or state.scene).kind

        parent = above = int(parents[row])
        while kind(above).is_bone and not self._has_effect[above]:
            above = int(parents[above])
        is_rider = not kind(row).is_bone and kind(above).has_bones and self._looks.pieces.get(above)
        return above if is_rider else parent

    def _family(self, row: int, groups: tuple[int, ...]) -> list[int]:
        """Those that draw something. The row itself is the first of those with a `z` of 0."""
        groups = self._groups[row] = (*groups, row) if self._has_effect[row] else groups
        own = [row] if self._looks.pieces.get(row) else []
        if row not in self._children:
            return own
        members = sorted([row, *self._children[row]], key=lambda each: 0 if each == row else self._z[each])
        return [
            each for member in members for each in (own if member == row else self._family(member, groups))
        ]

    def _layers(self, rows: list[int], level: int = 0, own: int = 0) -> list[PartBatch | EffectGroup]:
        layers: list[PartBatch | EffectGroup] = []
        for group, run in groupby(rows, lambda row: self._groups[row][level : level + 1]):
            if group:
                layers.append(EffectGroup(group[0], self._layers(list(run), level + 1, group[0])))
            else:
                layers += batches((piece for row in run for piece in self._looks.pieces[row]), own)
        return layers
