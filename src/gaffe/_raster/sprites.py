"""Packs batches of pictures for their kernel."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Matrix
from gaffe._jit.kernels import Bytes, Picture, Table
from gaffe._layup.digest import digest
from gaffe._layup.items import Sprites
from gaffe._layup.windows import windows_ahead
from gaffe._raster.kernels import runs
from gaffe._raster.kernels import sprites as kernels
from gaffe._raster.kernels.blending import NORMAL
from gaffe._raster.kernels.mipmaps import NONE_MISSING
from gaffe._raster.kernels.sampling import NEAREST, WRAP_X, WRAP_Y
from gaffe._raster.mipmaps import Pyramid, pyramid_of
from gaffe._raster.resting import RESTING
from gaffe._raster.surface import Box, Surface, as_table

# A picture at rest is kept if it takes up this many pixels, and is among so many first of its batch.
_LARGE, _MOST_RESTING = 200 * 200, 12


class _Batch(NamedTuple):
    pyramids: list[Pyramid]
    matrices: Table
    tints: Table
    flags: int

    def rows(self, start: int, end: int) -> _Batch:
        return _Batch(self.pyramids[start:end], self.matrices[start:end], self.tints[start:end], self.flags)


def draw_sprites(surface: Surface, sprites: Sprites) -> None:
    count = len(sprites.bitmaps)
    matrices, tints = as_table(sprites.frame_from_bitmap, count, 6), as_table(sprites.tints, count, 4)
    batch, mode, first = _Batch(_pyramids(sprites), matrices, tints, _flags(sprites)), int(sprites.blend), 0
    for row in _large_rows(sprites):
        one = batch.rows(row, row + 1)
        key = one.pyramids[0].identity, one.matrices.tobytes(), one.tints.tobytes(), one.flags, mode
        packed = RESTING.get((key, surface.box, surface.halvings), partial(_as_runs, surface, one, mode))
        if packed is not None:
            _draw(surface, batch.rows(first, row), mode)
            runs.lay(surface.pixels, packed, mode)
            first = row + 1
    _draw(surface, batch.rows(first, count), mode)


def draw_picture(surface: Surface, picture: Picture, frame_from_picture: Matrix) -> None:
    pyramid = Pyramid(picture.shape[1], picture.shape[0], lambda: picture)
    _draw(surface, _Batch([pyramid], np.array([frame_from_picture], np.float64), np.ones((1, 4)), 0), NORMAL)


def sprites_box(sprites: Sprites) -> Box:
    """The frame pixels that the batch may touch."""
    directories = np.array([pyramid.address for pyramid in _pyramids(sprites)], np.int64)
    matrices = as_table(sprites.frame_from_bitmap, len(directories), 6)
    return Box(*kernels.batch_box(directories, matrices, _flags(sprites)))


def prepare_pictures(pictures: Iterable[Sprites], frame_size: tuple[int, int]) -> None:
    """Hashes each picture ahead of its first drawing, and builds mip-maps for its scale and half that."""
    for picture in (windows_ahead(each, frame_size) for each in pictures):
        left, top, right, bottom = sprites_box(picture)
        x, y = (left + right) // 2, (top + bottom) // 2
        for halvings in (0, 1):
            draw_sprites(Surface(Box(x, y, x + 1, y + 1).shrunk(halvings), halvings), picture)
        digest(picture)


def _pyramids(sprites: Sprites) -> list[Pyramid]:
    known = {bitmap: pyramid_of(bitmap) for bitmap in set(sprites.bitmaps)}
    return list(map(known.__getitem__, sprites.bitmaps))


def _flags(sprites: Sprites) -> int:
    return sprites.tile_x * WRAP_X | sprites.tile_y * WRAP_Y | sprites.pixelated * NEAREST


def _large_rows(sprites: Sprites) -> list[int]:
    """The first few pictures that are tiled or large. Scenery comes first, if there are many."""
    rows = zip(sprites.bitmaps, sprites.frame_from_bitmap[:_MOST_RESTING].tolist(), strict=False)
    return [
        row
        for row, (bitmap, (a, b, _, c, d, _)) in enumerate(rows)
        if sprites.tile_x or sprites.tile_y or abs(a * d - b * c) * bitmap.width * bitmap.height >= _LARGE
    ]


def _as_runs(like: Surface, picture: _Batch, mode: int) -> Bytes:
    """It is drawn on a surface with the very same box, since another origin would round differently."""
    alone = Surface(like.box, like.halvings)
    _draw(alone, picture, NORMAL)
    packed = np.empty(runs.most_bytes(alone.pixels.size), np.uint8)
    return packed[: runs.pack(packed, alone.pixels, mode == NORMAL)].copy()


def _draw(surface: Surface, batch: _Batch, mode: int) -> None:
    pyramids, matrices, tints, flags = batch
    if not pyramids:
        return
    directories = np.array([pyramid.address for pyramid in pyramids], np.int64)
    scratch = np.empty(kernels.SCRATCH_BYTES, np.uint8)
    if surface.halvings:
        flags &= ~NEAREST  # On a coarser grid, nearest texels would shimmer through the blur.
    first = 0
    while True:
        first, level = kernels.draw(
            surface.pixels, surface.view, directories, matrices, tints, mode, flags, first, scratch
        )
        if level == NONE_MISSING:
            return
        pyramids[first].build(level)
