"""Gathers the parts of neighbouring nodes into batches, each of which is one call to the compositor."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Floats, Matrix, Pair, as_points
from gaffe._display.items import Blend, Group, Item, Shapes, Sprites
from gaffe._model.parts import BitmapPart, Part, ShapePart, StackedPart
from gaffe._score.score import Node
from gaffe._stage.compose.table import Placements

_SAME = Matrix()
# The heights between which a StackedPart is drawn.
Band = tuple[float, float]


@dataclass(eq=False)
class Piece:
    """A part of the node in a row. It takes a new part in place, so that the order need not be found anew."""

    node: Node
    row: int
    part: Part
    pivot: Pair
    blend: Blend
    batch: PartBatch | None = None

    def become(self, other: Piece) -> None:
        self.node, self.part, self.pivot = other.node, other.part, other.pivot
        if self.batch is not None:
            self.batch.is_gathered = False


def frame_from_art(placed: Placements, row: int, pivot: Pair) -> Matrix:
    across, down = complex(placed.across[row]), complex(placed.down[row])
    origin = complex(placed.origin[row]) - across * pivot.real - down * pivot.imag
    return Matrix(across.real, down.real, origin.real, across.imag, down.imag, origin.imag)


def likeness(piece: Piece) -> Hashable:
    """Neighbours that are alike share a batch."""
    part = piece.part
    if isinstance(part, BitmapPart):
        return piece.blend, part.pixelated, part.tile_x, part.tile_y
    return piece.blend, isinstance(part, ShapePart)


class PartBatch:
    """What does not change from frame to frame is gathered once."""

    def __init__(self, pieces: Sequence[Piece], blend: Blend, band: Band | None = None) -> None:
        self._pieces, self._blend, self._band, self.is_gathered = pieces, blend, band, False
        for piece in pieces:
            piece.batch = self

    def _gather(self) -> None:
        pieces, self.is_gathered = self._pieces, True
        parts: list[Any] = [piece.part for piece in pieces]
        self._rows = np.array([piece.row for piece in pieces])
        self._nodes = tuple(piece.node for piece in pieces)
        is_bitmap = isinstance(parts[0], BitmapPart)
        # From each part's own coordinates to those around its node's pivot.
        self._own = np.array(
            [number for part in parts for number in (part.art_from_own if is_bitmap else _SAME)], float
        ).reshape(-1, 2, 3)
        self._own[:, :, 2] -= as_points([piece.pivot for piece in pieces])
        if is_bitmap:
            self._bitmaps = tuple(part.bitmap for part in parts)
        elif isinstance(parts[0], ShapePart):
            self._outlines, self._paints = (
                tuple(part.outline for part in parts),
                tuple(part.paint for part in parts),
            )

    def item(self, placed: Placements, tints: Floats) -> Item:
        if not self.is_gathered:
            self._gather()
        first, part = self._pieces[0], self._pieces[0].part
        if isinstance(part, BitmapPart):
            matrices = self._matrices(placed)
            return Sprites(
                self._bitmaps,
                matrices,
                tints[self._rows],
                self._blend,
                part.pixelated,
                part.tile_x,
                part.tile_y,
                nodes=self._nodes,
            )
        if isinstance(part, ShapePart):
            return Shapes(
                self._outlines,
                self._paints,
                self._matrices(placed),
                tints[self._rows],
                self._blend,
                nodes=self._nodes,
            )
        if self._band and isinstance(part, StackedPart):
            part = part.between(*self._band)
        item = part.item(frame_from_art(placed, first.row, first.pivot), Color(*tints[first.row].tolist()))
        is_blended = getattr(item, "blend", Blend.NORMAL) == self._blend
        return replace(item if is_blended else Group((item,), blend=self._blend), nodes=self._nodes)

    def _matrices(self, placed: Placements) -> Floats:
        outer, own = placed.matrices[self._rows], self._own
        matrices: Floats = outer[:, :, :1] * own[:, :1] + outer[:, :, 1:2] * own[:, 1:]
        matrices[:, :, 2] += outer[:, :, 2]
        return matrices.reshape(-1, 6)


def batches(pieces: Iterable[Piece], unblended_row: int = 0, band: Band | None = None) -> list[PartBatch]:
    """The pieces of `unblended_row` are on its own sheet, which is blended as a whole."""

    def key(piece: Piece) -> tuple[Blend, Hashable]:
        blend = Blend.NORMAL if piece.row == unblended_row else piece.blend
        return blend, likeness(piece) if isinstance(piece.part, BitmapPart | ShapePart) else piece

    return [PartBatch(list(alike), blend, band) for (blend, _), alike in groupby(pieces, key)]
