"""Gathers the parts of neighbouring nodes into batches, each of which is one call to the compositor."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._display.items import Blend, Group, Item, Shapes, Sprites, changed
from gaffe._model.parts import BitmapPart, Part, ShapePart, StackedPart
from gaffe._score.score import Node
from gaffe._stage.compose.placing import Placements

_SAME = Matrix()
# The heights between which a StackedPart is drawn.
Band = tuple[float, float]


@dataclass(eq=False)
class DrawnPart:
    """A part of the node in a row. It takes a new part in place, so that the order need not be found anew."""

    node: Node
    row: int
    part: Part
    pivot: Pair
    blend: Blend
    batch: PartBatch | None = None

    def become(self, other: DrawnPart) -> None:
        self.node, self.part, self.pivot = other.node, other.part, other.pivot
        if self.batch is not None:
            self.batch.is_gathered = False


def likeness(piece: DrawnPart) -> Hashable:
    """Neighbours that are alike share a batch."""
    part = piece.part
    if isinstance(part, BitmapPart):
        return piece.blend, part.pixelated, part.tile_x, part.tile_y
    return piece.blend, isinstance(part, ShapePart)


class PartBatch:
    """What does not change from frame to frame is gathered once."""

    def __init__(self, pieces: Sequence[DrawnPart], blend: Blend, band: Band | None = None) -> None:
        self._pieces, self._blend, self._band, self.is_gathered = pieces, blend, band, False
        self._rows = np.array([piece.row for piece in pieces])
        self._tinted: tuple[Floats, Floats] | None = None
        for piece in pieces:
            piece.batch = self

    def _gather(self) -> None:
        pieces, self.is_gathered = self._pieces, True
        parts: list[Any] = [piece.part for piece in pieces]
        self._nodes = tuple(piece.node for piece in pieces)
        if isinstance(parts[0], BitmapPart):
            self._bitmaps = tuple(part.bitmap for part in parts)
            own = [part.art_from_own for part in parts]
        elif isinstance(parts[0], ShapePart):
            self._outlines = tuple(part.outline for part in parts)
            self._paints, own = tuple(part.paint for part in parts), [_SAME] * len(parts)
        else:
            return
        # From each part's own coordinates to those around its node's pivot.
        numbers: list[float] = []
        for (xx, xy, dx, yx, yy, dy), piece in zip(own, pieces, strict=True):
            numbers += xx, xy, dx - piece.pivot.real, yx, yy, dy - piece.pivot.imag, 0.0, 0.0, 1.0
        self._own = np.array(numbers, float).reshape(-1, 3, 3)

    def item(self, placed: Placements, tints: Floats) -> Item:
        if not self.is_gathered:
            self._gather()
        first, part = self._pieces[0], self._pieces[0].part
        if isinstance(part, BitmapPart):
            matrices = self._matrices(placed)
            return Sprites(
                self._bitmaps,
                matrices,
                self._tints(tints),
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
                self._tints(tints),
                self._blend,
                nodes=self._nodes,
            )
        if self._band and isinstance(part, StackedPart):
            part = part.between(*self._band)
        item = part.item(placed.frame_from_art(first.row, first.pivot), Color(*tints[first.row].tolist()))
        is_blended = getattr(item, "blend", Blend.NORMAL) == self._blend
        return changed(item if is_blended else Group((item,), blend=self._blend), nodes=self._nodes)

    def _matrices(self, placed: Placements) -> Floats:
        matrices: Floats = placed.matrices[self._rows] @ self._own
        return matrices.reshape(-1, 6)

    def _tints(self, tints: Floats) -> Floats:
        if self._tinted is None or self._tinted[0] is not tints:
            self._tinted = tints, tints[self._rows]
        return self._tinted[1]


def batches(pieces: Iterable[DrawnPart], unblended_row: int = 0, band: Band | None = None) -> list[PartBatch]:
    """The pieces of `unblended_row` are on its own sheet, which is blended as a whole."""

    def key(piece: DrawnPart) -> tuple[Blend, Hashable]:
        blend = Blend.NORMAL if piece.row == unblended_row else piece.blend
        return blend, likeness(piece) if isinstance(piece.part, BitmapPart | ShapePart) else piece

    return [PartBatch(list(alike), blend, band) for (blend, _), alike in groupby(pieces, key)]
