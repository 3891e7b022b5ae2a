"""A frame taken apart by the declarations that its items come from, so that each can be timed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gaffe._base.geometry import Floats
from gaffe._display.items import Item
from gaffe._score.score import Node
from gaffe._stage.compose.batches import DrawnPart, batches
from gaffe._stage.compose.composer import Composer
from gaffe._stage.compose.order import EffectGroup
from gaffe._stage.compose.placing import Placements
from gaffe._stage.evaluate.pose import FilmPose


class DrawingCost(NamedTuple):
    """What drawing `items` costs beyond drawing `less` is due to `nodes`, which have one declaration."""

    nodes: list[Node]
    items: tuple[Item, ...]
    less: tuple[Item, ...] = ()


class Itemizer(Composer):
    def shares(self, pose: FilmPose) -> Iterator[DrawingCost]:
        self.display_list(pose)
        placed, rows = self._placer.place(pose, self._zoom), self._state.rows
        apart, tints = self._apart_and_tints(placed)
        alike: defaultdict[object, dict[Node, tuple[DrawnPart, ...]]] = defaultdict(dict)
        for row, pieces in (*self._looks.pieces.items(), *self._looks.lights.items()):
            if pieces and placed.shown[row] and (node := rows[row]):
                alike[node.span][node] = pieces
        for members in alike.values():
            copies = (replace(piece) for pieces in members.values() for piece in pieces)
            yield DrawingCost(list(members), tuple(batch.item(placed, tints) for batch in batches(copies)))
        order = self._order_for(placed, apart)
        for layer in (*order.world, *order.fixed):
            if isinstance(layer, EffectGroup):
                yield from self._effects(layer, pose, placed, tints)
        if backdrop := self._backdrop(pose):
            yield DrawingCost([pose.location], tuple(backdrop))

    def _effects(
        self, cluster: EffectGroup, pose: FilmPose, placed: Placements, tints: Floats
    ) -> Iterator[DrawingCost]:
        group = self._group(cluster, pose, placed, tints)
        yield DrawingCost([self._state.rows[cluster.row] or pose.root], (group,), group.items)
        for layer in cluster.layers:
            if isinstance(layer, EffectGroup):
                yield from self._effects(layer, pose, placed, tints)
