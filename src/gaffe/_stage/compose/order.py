"""The order of drawing: by depth, far first; then the film's nodes before the scene's; then by `z` among
siblings; then as declared. What rides on a bone lies among the limbs of the picture that it bends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from gaffe._model.parts import StackedPart
from gaffe._stage.compose.batches import Band, PartBatch, batches
from gaffe._stage.compose.looks import Looks
from gaffe._stage.compose.placing import Placements
from gaffe._stage.compose.table import NodeTable
from gaffe._stage.evaluate.state import FilmState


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
        table: NodeTable,
        placed: Placements,
        looks: Looks,
        has_effect: NDArray[np.bool_],
        state: FilmState,
        lifts: bool,
    ) -> None:
        self._looks, self._has_effect, self._z = looks, has_effect.tolist(), table["z"].tolist()
        self._children: dict[int, list[int]] = {}
        # By row, the nodes with an effect that it is drawn in, outermost first.
        self._groups: dict[int, tuple[int, ...]] = {}
        # A row whose picture has riders between its limbs comes several times, each with the next of these.
        self._bands: dict[int, list[Band]] = {}
        self._nodes = state.rows
        rows, scene = np.flatnonzero(placed.shown), state.scene.row
        rows = rows[np.argsort(table["rank"][rows])]
        for row, parent in zip(rows.tolist(), table.parents[rows].tolist(), strict=True):
            if row not in (0, scene):
                self._children.setdefault(parent, []).append(row)
        of_film, depths = self._family(0, ()), placed.depth.tolist()
        order = sorted([*of_film, *(self._family(scene, ()) if scene else ())], key=lambda row: -depths[row])
        split = len(order)
        while split and placed.parallax[order[split - 1]] == 0:
            split -= 1
        lifted = {row for row in order[split:] if depths[row] < 1} & set(of_film) if lifts else set()
        self.world = self._layers(order[:split])
        self.fixed = self._layers([row for row in order[split:] if row not in lifted])
        self.lifted = self._layers([row for row in order[split:] if row in lifted])

    def _family(self, row: int, groups: tuple[int, ...]) -> list[int]:
        """Those that draw something. The row itself is the first of those with a `z` of 0."""
        groups = self._groups[row] = (*groups, row) if self._has_effect[row] else groups
        own = [row] if self._looks.pieces.get(row) else []
        if row not in self._children:
            return own
        if any(isinstance(piece.part, StackedPart) for piece in self._looks.pieces.get(row, ())):
            return self._among_limbs(row, groups)
        members = sorted([row, *self._children[row]], key=lambda each: 0 if each == row else self._z[each])
        return [
            each for member in members for each in (own if member == row else self._family(member, groups))
        ]

    def _among_limbs(self, row: int, groups: tuple[int, ...]) -> list[int]:
        """A puppet's family. A rider lies over the limbs of its own height and those below."""
        riders: list[tuple[float, list[int]]] = []
        limbs = {0.0}

        def gather(parent: int, beneath: float) -> None:
            for child in sorted(self._children.get(parent, ()), key=self._z.__getitem__):
                height, node = beneath + self._z[child], self._nodes[child]
                if node and node.kind.is_bone:
                    limbs.add(height)
                    if not self._has_effect[child]:
                        gather(child, height)
                        continue
                elif parent == row:
                    # It rides on no bone, so it is before or behind the whole picture.
                    height = -math.inf if height < 0 else math.inf
                riders.append((height, self._family(child, groups)))

        gather(row, 0.0)
        order, bands, low = list[int](), list[Band](), -math.inf
        for height, family in [*sorted(riders, key=lambda rider: rider[0]), (math.inf, [])]:
            if (family or height == math.inf) and any(low < limb <= height for limb in limbs):
                high = height if height < max(limbs) else math.inf
                order.append(row)
                bands.append((low, high))
                low = high
            order += family
        if len(bands) > 1:
            self._bands[row] = bands
        return order

    def _layers(self, rows: list[int], level: int = 0, own: int = 0) -> list[PartBatch | EffectGroup]:
        layers: list[PartBatch | EffectGroup] = []
        for group, run in groupby(rows, lambda row: self._groups[row][level : level + 1]):
            if group:
                layers.append(EffectGroup(group[0], self._layers(list(run), level + 1, group[0])))
                continue
            for has_bands, alike in groupby(run, self._bands.__contains__):
                if has_bands:
                    layers += (batch for row in alike for batch in self._next_band(row, own))
                else:
                    layers += batches((piece for row in alike for piece in self._looks.pieces[row]), own)
        return layers

    def _next_band(self, row: int, own: int) -> list[PartBatch]:
        """Its other parts, such as a shadow, go with the lowest band or, if they follow it, the highest."""
        (low, high), pieces = self._bands[row].pop(0), self._looks.pieces[row]
        stacked = [place for place, piece in enumerate(pieces) if isinstance(piece.part, StackedPart)]
        drawn = slice(None if low == -math.inf else stacked[0], None if high == math.inf else stacked[-1] + 1)
        return batches(pieces[drawn], own, (low, high))
