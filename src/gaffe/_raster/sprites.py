"""Draws batches of pictures."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Matrix
from gaffe._jit.kernels import Bytes, Canvas, Four, Integers, Picture, Table, Three, emitted, kernel, routine
from gaffe._layup.items import Sprites
from gaffe._raster.affine import Affine, inverted, magnitude, placed
from gaffe._raster.blending import NORMAL, blend_span, is_tinted, tint_factors, tint_span
from gaffe._raster.dabs import can_dab, dab_row, faded, level_for
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.hulls import SIDES_BYTES, hull_columns, place_hull
from gaffe._raster.lanes import BLOCK, I32, Builder, Lanes, Value, pointer
from gaffe._raster.memory import FAR, address_of, ceil_in, floor_in, integers_at, prefetch_pixels
from gaffe._raster.mipmaps import HEIGHT, HULL, NONE_MISSING, WIDTH, Pyramid, pyramid_of
from gaffe._raster.sampling import NEAREST, WRAP_X, WRAP_Y
from gaffe._raster.sheet import Box, Sheet
from gaffe._raster.tables import as_table
from gaffe._raster.texture import Texture, missing_level, row_scratch_bytes, sample_row, texture_for


def draw_sprites(sheet: Sheet, sprites: Sprites) -> None:
    count = len(sprites.bitmaps)
    matrices, tints = as_table(sprites.frame_from_bitmap, count, 6), as_table(sprites.tints, count, 4)
    _draw(sheet, _pyramids(sprites), matrices, tints, int(sprites.blend), _flags(sprites))


def draw_picture(sheet: Sheet, picture: Picture, frame_from_picture: Matrix) -> None:
    pyramid = Pyramid(picture.shape[1], picture.shape[0], lambda: picture)
    _draw(sheet, [pyramid], np.array([frame_from_picture], np.float64), np.ones((1, 4)), NORMAL, 0)


def sprites_box(sprites: Sprites) -> Box:
    """The frame pixels that the batch may touch."""
    directories = np.array([pyramid.address for pyramid in _pyramids(sprites)], np.int64)
    matrices = as_table(sprites.frame_from_bitmap, len(directories), 6)
    return Box(*_batch_box(directories, matrices, _flags(sprites)))


def _pyramids(sprites: Sprites) -> list[Pyramid]:
    known = {bitmap: pyramid_of(bitmap) for bitmap in set(sprites.bitmaps)}
    return list(map(known.__getitem__, sprites.bitmaps))


def _flags(sprites: Sprites) -> int:
    return sprites.tile_x * WRAP_X | sprites.tile_y * WRAP_Y | sprites.pixelated * NEAREST


def _draw(
    sheet: Sheet, pyramids: list[Pyramid], matrices: Table, tints: Table, mode: int, flags: int
) -> None:
    directories = np.array([pyramid.address for pyramid in pyramids], np.int64)
    scratch = np.empty(SIDES_BYTES + row_scratch_bytes(sheet.width), np.uint8)
    if sheet.halvings:
        flags &= ~NEAREST  # On a coarser grid, nearest texels would shimmer through the blur.
    first = 0
    while True:
        first, level = _draw_batch(
            sheet.pixels, sheet.view, directories, matrices, tints, mode, flags, first, scratch
        )
        if level == NONE_MISSING:
            return
        pyramids[first].build(level)


class _Band(NamedTuple):
    """The space between two opposite sides. A pixel's centre lies `x_step·x + y_step·y + start` inside."""

    x_step: float
    y_step: float
    start: float
    breadth: float


@routine
def _band(x_step: float, y_step: float, origin: float, size: int, endless: int) -> _Band:
    if endless:
        return _Band(0.0, 0.0, 1.0, 2.0)
    pixels = 1 / math.sqrt(x_step * x_step + y_step * y_step)
    return _Band(x_step * pixels, y_step * pixels, (origin + (x_step + y_step) / 2) * pixels, size * pixels)


@routine
def _columns(band: _Band, y: int, inset: float, left: int, right: int) -> tuple[int, int]:
    """Those of the columns whose centres lie at least `inset` inside the band."""
    depth = band.y_step * y + band.start
    low, high = inset - depth, band.breadth - inset - depth
    if abs(band.x_step) < 1 / FAR or low > high:
        return left, right if low <= 0 <= high else left
    if band.x_step < 0:
        low, high = high, low
    run = 1 / band.x_step
    first = ceil_in(low * run, left, right)
    return first, floor_in(high * run + 1, first, right)


@emitted()
def _fade_block(builder: Builder, address: Value, across: Three, down: Three) -> None:
    at = pointer(builder, address, I32)
    faded(builder, Lanes.load(builder, at), across, down, Lanes.counting(builder)).store(at)


@routine
def _distances(band: _Band, x: int, y: int) -> Three:
    """They are measured from half a pixel outside, where the fade ends, and carry a half for rounding."""
    depth = band.x_step * x + band.y_step * y + band.start
    return depth * 256 + 128.5, (band.breadth - depth) * 256 + 128.5, band.x_step * 256


@routine
def _soften(colors: int, across: _Band, down: _Band, y: int, left: int, right: int) -> None:
    """Fades the blocks of a row that the outline crosses."""
    inner_left, inner_right = _columns(across, y, 0.5, left, right)
    inner_left, inner_right = _columns(down, y, 0.5, inner_left, inner_right)
    x = left
    while x < right:
        if inner_left <= x and x + BLOCK <= inner_right:
            x += inner_right - x & -BLOCK
        else:
            _fade_block(colors + 4 * (x - left), _distances(across, x, y), _distances(down, x, y))
            x += BLOCK


@routine
def _extent(x_step: float, y_step: float, origin: float, directory: int, flags: int) -> tuple[int, int]:
    """The pixels that a picture touches along one axis of the sheet."""
    across, down = x_step * integers_at(directory)[WIDTH], y_step * integers_at(directory)[HEIGHT]
    if (flags & WRAP_X and across != 0) or (flags & WRAP_Y and down != 0):
        return -int(FAR), int(FAR)
    low, high = origin + min(across, 0.0) + min(down, 0.0), origin + max(across, 0.0) + max(down, 0.0)
    return floor_in(low, -int(FAR), int(FAR)), ceil_in(high, -int(FAR), int(FAR))


@routine
def _box(matrix: Affine, directory: int, flags: int) -> tuple[int, int, int, int]:
    """Empty for what cannot be drawn."""
    area = integers_at(directory)[WIDTH] * integers_at(directory)[HEIGHT]
    if not (area and magnitude(matrix) < FAR and magnitude(inverted(matrix)) < FAR):
        return 0, 0, 0, 0
    left, right = _extent(matrix[0], matrix[1], matrix[2], directory, flags)
    top, bottom = _extent(matrix[3], matrix[4], matrix[5], directory, flags)
    return left, top, right, bottom


@routine
def _bands(texture: Texture) -> tuple[_Band, _Band]:
    ux, uy, u_origin, vx, vy, v_origin = texture.bitmap_from_sheet
    across = _band(ux, uy, u_origin, integers_at(texture.directory)[WIDTH], texture.flags & WRAP_X)
    return across, _band(vx, vy, v_origin, integers_at(texture.directory)[HEIGHT], texture.flags & WRAP_Y)


@routine
def _draw_small(
    canvas: Canvas,
    texture: Texture,
    box: tuple[int, int, int, int],
    corner: tuple[int, int],
    tint: Four,
    mode: int,
) -> None:
    """`corner` is that of the uncropped box, so that the pixels do not depend on the sheet."""
    (across, down), factors, (x0, y0) = _bands(texture), tint_factors(tint), corner
    fine, middle, coarse = (
        level_for(texture, 0, x0, y0),
        level_for(texture, 1, x0, y0),
        level_for(texture, 2, x0, y0),
    )
    for y in range(box[1], box[3]):
        prefetch_pixels(address_of(canvas) + 4 * (y * canvas.shape[1] + box[0]), box[2] - box[0])
    for y in range(box[1], box[3]):
        left, right = _columns(across, y, -0.5, box[0], box[2])
        left, right = _columns(down, y, -0.5, left, right)
        out = address_of(canvas) + 4 * (y * canvas.shape[1] + left)
        sides, ends = _distances(across, left, y), _distances(down, left, y)
        dab_row(out, right - left, left - x0, y - y0, fine, middle, coarse, sides, ends, factors, mode)


@routine
def _draw_one(
    canvas: Canvas, texture: Texture, box: tuple[int, int, int, int], tint: Four, mode: int, scratch: int
) -> None:
    (across, down), colors = _bands(texture), scratch + SIDES_BYTES
    hull, flags = integers_at(texture.directory)[HULL], texture.flags
    sides = place_hull(scratch, hull, texture.bitmap_from_sheet, flags & WRAP_X, flags & WRAP_Y)
    for y in range(box[1], box[3]):
        left, right = hull_columns(scratch, sides, y, box[0], box[2])
        left, right = _columns(across, y, -0.5, left, right)
        left, right = _columns(down, y, -0.5, left, right)
        if left >= right:
            continue
        out = address_of(canvas) + 4 * (y * canvas.shape[1] + left)
        prefetch_pixels(out, right - left)
        sample_row(colors, texture, left, y, right - left)
        if is_tinted(tint):
            tint_span(colors, colors, right - left, tint)
        _soften(colors, across, down, y, left, right)
        blend_span(out, colors, 0, right - left, mode)


@kernel
def _draw_batch(
    canvas: Canvas,
    view: Three,
    directories: Integers,
    matrices: Table,
    tints: Table,
    mode: int,
    flags: int,
    first: int,
    scratch: Bytes,
) -> tuple[int, int]:
    """Draws from `first` on. Stops at a sprite that needs a level built, and returns its index and that."""
    gil = HELD
    for index in range(first, len(directories)):
        sheet_from_bitmap = placed(matrices, index, view)
        left, top, right, bottom = _box(sheet_from_bitmap, directories[index], flags)
        box = max(left, 0), max(top, 0), min(right, canvas.shape[1]), min(bottom, canvas.shape[0])
        if box[0] < box[2] and box[1] < box[3] and tints[index, 3] > 0:
            texture = texture_for(directories[index], inverted(sheet_from_bitmap), flags)
            level = missing_level(texture)
            if level != NONE_MISSING:
                settle(gil)
                return index, level
            gil = spend(gil, (box[2] - box[0]) * (box[3] - box[1]))
            tint = tints[index, 0], tints[index, 1], tints[index, 2], tints[index, 3]
            if can_dab(texture, right - left, bottom - top):
                _draw_small(canvas, texture, box, (left, top), tint, mode)
            else:
                _draw_one(canvas, texture, box, tint, mode, address_of(scratch))
    settle(gil)
    return 0, NONE_MISSING


@kernel
def _batch_box(directories: Integers, matrices: Table, flags: int) -> tuple[int, int, int, int]:
    left, top, right, bottom = int(FAR), int(FAR), -int(FAR), -int(FAR)
    for index in range(len(directories)):
        a, b, c, d = _box(placed(matrices, index, (1.0, 0.0, 0.0)), directories[index], flags)
        if a < c:
            left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
    return left, top, right, bottom
