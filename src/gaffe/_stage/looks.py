"""Keeps each node's look for as long as its own properties and its scale on screen allow."""

from __future__ import annotations

import numpy as np

from gaffe._base.diagnostics import placed_at
from gaffe._layup.items import Blend
from gaffe._library.parts import LEAST_LEVEL, MOST_LEVEL, Shine, Stamp, sight_through
from gaffe._score.protocols import Sight, View
from gaffe._score.score import Node
from gaffe._stage.batches import Piece, frame_from_art
from gaffe._stage.pose import Pose
from gaffe._stage.table import Placed, Table


class Looks:
    """By row. `version` rises whenever any has changed."""

    def __init__(self, nodes: tuple[Node, ...]) -> None:
        self._nodes = nodes
        self.pieces: list[tuple[Piece, ...]] = [()] * len(nodes)
        self.lights: dict[int, tuple[Piece, ...]] = {}
        self.blends: dict[int, Blend] = {}
        self.clips: dict[int, Node] = {}
        self.part_counts = np.zeros(len(nodes), int)
        self.version = 0
        self._stale = np.zeros(len(nodes), bool)
        self._follows_scale = np.zeros(len(nodes), bool)
        self._levels = np.zeros(len(nodes))

    @np.errstate(all="ignore")
    def update(self, table: Table, placed: Placed, pose: Pose, frame_size: tuple[int, int]) -> None:
        scales = np.maximum(np.abs(placed.across), np.abs(placed.down))
        levels = np.clip(np.nan_to_num(np.ceil(np.log2(scales) - 1e-6)), LEAST_LEVEL, MOST_LEVEL)
        self._stale[list(table.restyled)] = True
        table.restyled.clear()
        self._stale |= self._follows_scale & (levels != self._levels)
        self._levels = levels
        for row in np.flatnonzero(self._stale & placed.shown).tolist():
            self._stale[row] = False
            if self._nodes[row].kind.is_placed:
                with placed_at(self._nodes[row].span):
                    self._restyle(View(self._nodes[row], pose), placed, frame_size)

    def _restyle(self, view: View, placed: Placed, frame_size: tuple[int, int]) -> None:
        node, row, blend = view.node, view.node.row, Blend[view["blend"].upper()]
        self.version += 1
        self.blends.pop(row, None)
        self.clips.pop(row, None)
        if blend:
            self.blends[row] = blend
        if clip := view["clip"]:
            self.clips[row] = clip
        if node.kind.look is None:
            return
        pivot = 0j if node.kind.in_world else view["pivot"]
        parts = node.kind.look(
            view, Sight(2.0 ** float(self._levels[row]), frame_from_art(placed, row, pivot), frame_size)
        )
        if row in self.lights or any(isinstance(part, Shine) for part in parts):
            self.lights[row] = tuple(Piece(row, part, pivot, Blend.ADD) for part in parts)
            return
        is_alone = len(parts) == 1
        self.pieces[row] = tuple(
            Piece(row, part, pivot, blend if is_alone else Blend.NORMAL) for part in parts
        )
        self.part_counts[row] = len(parts)
        self._follows_scale[row] = not all(isinstance(part, Stamp) and not part.is_vector for part in parts)
        self._stale[row] = node.kind.restless or any(getattr(part, "partial", False) for part in parts)


def silhouette(node: Node, placed: Placed, pose: Pose, frame_size: tuple[int, int]) -> list[Piece]:
    """What a node covers, whether or not it shows: its own shape, or else its children's."""
    if node.kind.look is None:
        return [
            piece for child in pose.children(node) for piece in silhouette(child, placed, pose, frame_size)
        ]
    pivot = 0j if node.kind.in_world else pose.read(node, "pivot")
    sight = sight_through(frame_from_art(placed, node.row, pivot), frame_size, solid=True)
    return [Piece(node.row, part, pivot, Blend.NORMAL) for part in node.kind.look(View(node, pose), sight)]
