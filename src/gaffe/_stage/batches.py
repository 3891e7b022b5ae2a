"""Gathers the parts of neighbouring nodes into batches, each of which is one call to the compositor."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._layup.items import Blend, Group, Item, Shapes, Sprites
from gaffe._library.parts import Ink, Part, Stamp
from gaffe._stage.table import Placed


@dataclass(frozen=True)
class Piece:
    """A part of the node in a row."""

    row: int
    part: Part
    pivot: Pair
    blend: Blend


def frame_from_art(placed: Placed, row: int, pivot: Pair) -> Matrix:
    across, down = complex(placed.across[row]), complex(placed.down[row])
    origin = complex(placed.origin[row]) - across * pivot.real - down * pivot.imag
    return Matrix(across.real, down.real, origin.real, across.imag, down.imag, origin.imag)


def _likeness(piece: Piece) -> Hashable:
    part = piece.part
    if isinstance(part, Stamp):
        return piece.blend, part.pixelated, part.tile_x, part.tile_y
    return piece.blend if isinstance(part, Ink) else piece


class Batch:
    """What does not change from frame to frame is gathered once."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._first = pieces[0]
        parts: list[Any] = [piece.part for piece in pieces]
        self._rows = np.array([piece.row for piece in pieces])
        self._origin = -np.array([piece.pivot for piece in pieces], complex)
        self._across: Any = 1 + 0j
        self._down: Any = 1j
        if isinstance(parts[0], Stamp):
            own = np.array([number for part in parts for number in part.art_from_own]).reshape(-1, 2, 3)
            self._across, self._down, offset = (own[:, 0] + 1j * own[:, 1]).T
            self._origin += offset
            self._bitmaps = tuple(part.bitmap for part in parts)
        elif isinstance(parts[0], Ink):
            self._outlines, self._paints = (
                tuple(part.outline for part in parts),
                tuple(part.paint for part in parts),
            )

    def item(self, placed: Placed, tints: Floats) -> Item:
        first, part = self._first, self._first.part
        if isinstance(part, Stamp):
            matrices = self._matrices(placed)
            return Sprites(
                self._bitmaps,
                matrices,
                tints[self._rows],
                first.blend,
                part.pixelated,
                part.tile_x,
                part.tile_y,
            )
        if isinstance(part, Ink):
            return Shapes(
                self._outlines, self._paints, self._matrices(placed), tints[self._rows], first.blend
            )
        item = part.item(frame_from_art(placed, first.row, first.pivot), Color(*tints[first.row].tolist()))
        is_blended = getattr(item, "blend", Blend.NORMAL) == first.blend
        return item if is_blended else Group((item,), blend=first.blend)

    def _matrices(self, placed: Placed) -> Floats:
        across, down = placed.across[self._rows], placed.down[self._rows]
        columns = np.stack(
            [across * own.real + down * own.imag for own in (self._across, self._down, self._origin)], axis=1
        )
        columns[:, 2] += placed.origin[self._rows]
        return np.concatenate([columns.real, columns.imag], axis=1)


def batches(pieces: Iterable[Piece]) -> list[Batch]:
    return [Batch(list(alike)) for _, alike in groupby(pieces, _likeness)]
