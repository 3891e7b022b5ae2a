"""Packs batches of pictures for their kernel."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gaffe._base.geometry import Matrix
from gaffe._jit.kernels import Picture, Table
from gaffe._layup.digest import digest
from gaffe._layup.items import Sprites
from gaffe._layup.windows import windows_ahead
from gaffe._raster.kernels import sprites as kernels
from gaffe._raster.kernels.blending import NORMAL
from gaffe._raster.kernels.mipmaps import NONE_MISSING
from gaffe._raster.kernels.sampling import NEAREST, WRAP_X, WRAP_Y
from gaffe._raster.mipmaps import Pyramid, pyramid_of
from gaffe._raster.surface import Box, Surface, as_table


def draw_sprites(surface: Surface, sprites: Sprites) -> None:
    count = len(sprites.bitmaps)
    matrices, tints = as_table(sprites.frame_from_bitmap, count, 6), as_table(sprites.tints, count, 4)
    _draw(surface, _pyramids(sprites), matrices, tints, int(sprites.blend), _flags(sprites))


def draw_picture(surface: Surface, picture: Picture, frame_from_picture: Matrix) -> None:
    pyramid = Pyramid(picture.shape[1], picture.shape[0], lambda: picture)
    _draw(surface, [pyramid], np.array([frame_from_picture], np.float64), np.ones((1, 4)), NORMAL, 0)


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


def _draw(
    surface: Surface, pyramids: list[Pyramid], matrices: Table, tints: Table, mode: int, flags: int
) -> None:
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
