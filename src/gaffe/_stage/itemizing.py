"""A frame taken apart by the declarations that its items come from, so that each can be timed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gaffe._base.geometry import Floats
from gaffe._layup.items import Item
from gaffe._score.score import Node
from gaffe._stage.batches import Piece, batches
from gaffe._stage.painter import Painter
from gaffe._stage.pose import Pose
from gaffe._stage.stacking import Cluster
from gaffe._stage.table import Placed


class Share(NamedTuple):
    """What drawing `items` costs beyond drawing `less` is due to `nodes`, which have one declaration."""

    nodes: list[Node]
    items: tuple[Item, ...]
    less: tuple[Item, ...] = ()


class Itemizer(Painter):
    def shares(self, pose: Pose) -> Iterator[Share]:
        self.layup(pose)
        placed, rows = self._table.place(pose, self._zoom), self._state.rows
        apart = self._drawn_apart(placed)
        tints = self._tints(placed, apart)
        alike: defaultdict[object, dict[Node, tuple[Piece, ...]]] = defaultdict(dict)
        for row, pieces in (*self._looks.pieces.items(), *self._looks.lights.items()):
            if pieces and placed.shown[row] and (node := rows[row]):
                alike[node.span][node] = pieces
        for members in alike.values():
            copies = (replace(piece) for pieces in members.values() for piece in pieces)
            yield Share(list(members), tuple(batch.item(placed, tints) for batch in batches(copies)))
        stack = self._stack_for(placed, apart)
        for layer in (*stack.world, *stack.overlay):
            if isinstance(layer, Cluster):
                yield from self._effects(layer, pose, placed, tints)
        if backdrop := self._backdrop(pose):
            yield Share([pose.location], tuple(backdrop))

    def _effects(self, cluster: Cluster, pose: Pose, placed: Placed, tints: Floats) -> Iterator[Share]:
        group = self._group(cluster, pose, placed, tints)
        yield Share([self._state.rows[cluster.row] or pose.root], (group,), group.items)
        for layer in cluster.layers:
            if isinstance(layer, Cluster):
                yield from self._effects(layer, pose, placed, tints)
