"""Keeps each node's look for as long as its own properties and its scale on screen allow."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaffe._base.color import WHITE
from gaffe._base.diagnostics import placed_at
from gaffe._display.items import Blend, Group, Item
from gaffe._model.parts import LEVEL_SLACK, LEVELS, BitmapPart, LightPart, viewport_of
from gaffe._model.placement import Placed
from gaffe._model.placement import placed as placed_node
from gaffe._score.protocols import Viewport
from gaffe._score.score import NO_ROW, Node
from gaffe._stage.compose.batches import Piece, frame_from_art, likeness
from gaffe._stage.compose.table import Placements, Table
from gaffe._stage.evaluate.pose import Pose
from gaffe._stage.evaluate.state import State

_LEVELS = np.array(LEVELS)


class Looks:
    """By row. `version` rises whenever one has changed in a way that may change the batches."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.pieces: dict[int, tuple[Piece, ...]] = {}
        self.lights: dict[int, tuple[Piece, ...]] = {}
        self.blends: dict[int, Blend] = {}
        self.clips: dict[int, Node] = {}
        self.version = 0
        self._flags = np.zeros(0, [("stale", "?"), ("follows_scale", "?"), ("level", "f8"), ("parts", "i4")])

    @property
    def part_counts(self) -> NDArray[np.int32]:
        return self._flags["parts"]

    @np.errstate(all="ignore")
    def update(self, table: Table, placed: Placements, pose: Pose, frame_size: tuple[int, int]) -> None:
        if (more := len(placed.shown) - len(self._flags)) > 0:
            self._flags = np.concatenate([self._flags, np.zeros(more, self._flags.dtype)])
        flags, scales = self._flags, np.maximum(np.abs(placed.across), np.abs(placed.down))
        levels = _LEVELS[np.searchsorted(_LEVELS[:-1], scales * LEVEL_SLACK)]
        flags["stale"][list(table.dirty_rows(pose, placed.shown))] = True
        flags["stale"] |= flags["follows_scale"] & (levels != flags["level"])
        flags["level"] = levels
        for row in np.flatnonzero(flags["stale"] & placed.shown).tolist():
            flags["stale"][row] = False
            if (node := self._state.rows[row]) and node.kind.is_placed:
                with placed_at(node.span):
                    self._restyle(placed_node(node, pose), float(levels[row]), placed, frame_size)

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
            self._flags[row] = 0
            self._set_pieces(row, ())
            return
        pivot = 0j if node.kind.in_world else state.pivot
        parts = state.look(Viewport(scale, frame_from_art(placed, row, pivot), frame_size))
        if parts and isinstance(parts[0], LightPart):
            self.lights[row] = tuple(Piece(node, row, part, pivot, Blend.ADD) for part in parts)
            self._set_pieces(row, ())
        else:
            own = blend if len(parts) == 1 else Blend.NORMAL
            self._set_pieces(row, tuple(Piece(node, row, part, pivot, own) for part in parts))
        follows_scale = not all(isinstance(part, BitmapPart) and not part.is_vector for part in parts)
        self._flags[row] = node.kind.restless, follows_scale, self._flags["level"][row], len(parts)

    def _set_pieces(self, row: int, new: tuple[Piece, ...]) -> None:
        old = self.pieces.get(row, ())
        if list(map(likeness, old)) == list(map(likeness, new)):
            for piece, successor in zip(old, new, strict=True):
                piece.become(successor)
        else:
            self.pieces[row] = new
            self.version += 1


def silhouette(node: Node, placed: Placements, pose: Pose, frame_size: tuple[int, int]) -> list[Piece]:
    """What a node covers, whether or not it shows: its own shape, or else its children's."""
    if node.row == NO_ROW:
        return []
    if not node.kind.has_look:
        return [
            piece for child in pose.children(node) for piece in silhouette(child, placed, pose, frame_size)
        ]
    pivot = 0j if node.kind.in_world else pose.read(node, "pivot")
    viewport = viewport_of(frame_from_art(placed, node.row, pivot), frame_size, solid=True)
    return [Piece(node, node.row, part, pivot, Blend.NORMAL) for part in pose.state(node).look(viewport)]


def matte(node: Node, placed: Placements, pose: Pose, frame_size: tuple[int, int]) -> tuple[Item, ...]:
    """A node and its visible children with their own paint, opacity and blur, whether or not it shows."""
    if node.row == NO_ROW or not node.kind.is_placed:
        return ()
    state = placed_node(node, pose)
    from_art = frame_from_art(placed, node.row, 0j if node.kind.in_world else state.pivot)
    items = [part.item(from_art) for part in state.look(viewport_of(from_art, frame_size))]
    for child in pose.children(node):
        items += matte(child, placed, pose, frame_size) if pose.read(child, "visible") else ()
    sigma, opacity = (
        max(0.0, state.blur) * abs(complex(placed.view[node.row])),
        min(1.0, max(0.0, state.opacity)),
    )
    return (Group(tuple(items), sigma, tint=WHITE.times(opacity)),) if sigma or opacity < 1 else tuple(items)
