"""Keeps each node's look for as long as its own properties and its scale on screen allow."""

from __future__ import annotations

from typing import Any

import numpy as np

from gaffe._base.color import WHITE
from gaffe._base.diagnostics import placed_at
from gaffe._display.items import Blend, Group, Item
from gaffe._model.parts import LEVEL_SLACK, LEVELS, BitmapPart, LightPart, viewport_of
from gaffe._model.placement import Placed
from gaffe._model.placement import placed as placed_node
from gaffe._score.protocols import Viewport
from gaffe._score.score import NO_ROW, Node
from gaffe._stage.compose.batches import DrawnPart, PartBatch, batches, likeness
from gaffe._stage.compose.placing import Placements
from gaffe._stage.compose.table import NodeTable
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState

_LEVELS = np.array(LEVELS)


class Looks:
    """By row. `version` rises whenever one has changed in a way that may change the batches."""

    def __init__(self, state: FilmState) -> None:
        self._state = state
        self.pieces: dict[int, tuple[DrawnPart, ...]] = {}
        self.lights: dict[int, tuple[DrawnPart, ...]] = {}
        self.blends: dict[int, Blend] = {}
        self.clips: dict[int, Node] = {}
        self.version = 0
        self.part_counts, self._levels = np.zeros(0, int), np.zeros(0)
        self._is_stale, self._follows_scale = np.zeros(0, bool), np.zeros(0, bool)
        self._silhouettes: dict[int, tuple[float, list[PartBatch]]] = {}

    @np.errstate(all="ignore")
    def update(
        self, table: NodeTable, placed: Placements, pose: FilmPose, frame_size: tuple[int, int]
    ) -> None:
        if (more := len(placed.shown) - len(self._levels)) > 0:
            self.part_counts, self._levels, self._is_stale, self._follows_scale = (
                np.pad(each, (0, more))
                for each in (self.part_counts, self._levels, self._is_stale, self._follows_scale)
            )
        dirty = table.dirty_rows(pose, placed.shown)
        self._is_stale[list(dirty)] = True
        for row in dirty & self._silhouettes.keys():
            del self._silhouettes[row]
        rows = ((self._is_stale | self._follows_scale) & placed.shown).nonzero()[0]
        xx, xy, _, yx, yy, _ = placed.matrices[rows].reshape(-1, 6).T
        scales = np.sqrt(np.maximum(xx * xx + yx * yx, xy * xy + yy * yy))
        levels = _LEVELS[_LEVELS[:-1].searchsorted(scales * LEVEL_SLACK)]
        is_due = self._is_stale[rows] | (levels != self._levels[rows])
        for row, level in zip(rows[is_due].tolist(), levels[is_due].tolist(), strict=True):
            self._is_stale[row], self._levels[row] = False, level
            if (node := self._state.rows[row]) and node.kind.is_placed:
                with placed_at(node.span):
                    self._restyle(placed_node(node, pose), level, placed, frame_size)

    def _restyle(
        self, state: Placed[Any], scale: float, placed: Placements, frame_size: tuple[int, int]
    ) -> None:
        node, row, blend = state.node, state.node.row, Blend[state.blend.upper()]
        for kept in (self.blends, self.clips, self.lights):
            kept.pop(row, None)
        if blend:
            self.blends[row] = blend
        if clip := state.clip:
            self.clips[row] = clip
        if not node.kind.has_look:
            self._follows_scale[row], self.part_counts[row] = False, 0
            self._set_pieces(row, ())
            return
        pivot = 0j if node.kind.in_world else state.pivot
        parts = state.look(Viewport(scale, placed.frame_from_art(row, pivot), frame_size))
        if parts and isinstance(parts[0], LightPart):
            self.lights[row] = tuple(DrawnPart(node, row, part, pivot, Blend.ADD) for part in parts)
            self._set_pieces(row, ())
        else:
            own = blend if len(parts) == 1 else Blend.NORMAL
            self._set_pieces(row, tuple(DrawnPart(node, row, part, pivot, own) for part in parts))
        self._follows_scale[row] = not all(
            isinstance(part, BitmapPart) and not part.is_vector for part in parts
        )
        self._is_stale[row], self.part_counts[row] = node.kind.restless, len(parts)

    def _set_pieces(self, row: int, new: tuple[DrawnPart, ...]) -> None:
        old = self.pieces.get(row, ())
        if list(map(likeness, old)) == list(map(likeness, new)):
            for piece, successor in zip(old, new, strict=True):
                piece.become(successor)
        else:
            self.pieces[row] = new
            self.version += 1

    def silhouette(
        self, node: Node, placed: Placements, pose: FilmPose, frame_size: tuple[int, int]
    ) -> list[PartBatch]:
        """What a node covers, whether or not it shows: its own shape, or else its children's."""
        if (row := node.row) == NO_ROW:
            return []
        if not node.kind.has_look:
            return [
                each
                for child in pose.children(node)
                for each in self.silhouette(child, placed, pose, frame_size)
            ]
        level, kept = (
            viewport_of(placed.frame_from_art(row, 0j), frame_size).scale,
            self._silhouettes.get(row),
        )
        if kept is None or kept[0] != level or node.kind.restless or not pose.is_present(node):
            pivot = 0j if node.kind.in_world else pose.read(node, "pivot")
            parts = pose.state(node).look(
                Viewport(level, placed.frame_from_art(row, pivot), frame_size, solid=True)
            )
            kept = self._silhouettes[row] = (
                level,
                batches(DrawnPart(node, row, each, pivot, Blend.NORMAL) for each in parts),
            )
        return kept[1]


def matte(node: Node, placed: Placements, pose: FilmPose, frame_size: tuple[int, int]) -> tuple[Item, ...]:
    """A node and its visible children with their own paint, opacity and blur, whether or not it shows."""
    if node.row == NO_ROW or not node.kind.is_placed:
        return ()
    state = placed_node(node, pose)
    from_art = placed.frame_from_art(node.row, 0j if node.kind.in_world else state.pivot)
    items = [part.item(from_art) for part in state.look(viewport_of(from_art, frame_size))]
    for child in pose.children(node):
        items += matte(child, placed, pose, frame_size) if pose.read(child, "visible") else ()
    sigma, opacity = (
        max(0.0, state.blur) * abs(complex(placed.view[node.row])),
        min(1.0, max(0.0, state.opacity)),
    )
    return (Group(tuple(items), sigma, tint=WHITE.times(opacity)),) if sigma or opacity < 1 else tuple(items)
