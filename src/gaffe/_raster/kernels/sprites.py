"""Draws batches of pictures.

Most of a cartoon's picture is clear or of one colour. So its box is split into ever smaller areas, until each
is clear and is skipped, is of one opaque colour and is filled, or has detail and is sampled.
"""

from __future__ import annotations

import math

from gaffe._jit.kernels import Bytes, Canvas, Integers, Table, Three, kernel, routine
from gaffe._raster.kernels.affine import Affine, inverted, magnitude, placed
from gaffe._raster.kernels.brush import BRUSH_BYTES, OUTLINE, SAMPLER, flush, paint_span, set_brush
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.hulls import ACROSS, DIRECTIONS, DOWN, STRIP_BYTES, columns_in, set_strip
from gaffe._raster.kernels.lanes import BLOCK
from gaffe._raster.kernels.memory import (
    FAR,
    address_of,
    ceil_in,
    fill_pixels,
    floats_at,
    floor_in,
    integers_at,
)
from gaffe._raster.kernels.mipmaps import HEIGHT, HULL, NONE_MISSING, WIDTH
from gaffe._raster.kernels.sampling import (
    SAMPLER_BYTES,
    U_BLEED,
    V_BLEED,
    WRAP_X,
    WRAP_Y,
    Rectangle,
    detail_in,
    set_sampler,
)

# The scratch holds a brush, a sampler and an outline. Then come the strips within which no pixel is faded,
# those outside which none shows, and a stack with an area for each halving of a side.
_SAMPLER, _OUTLINE = BRUSH_BYTES, BRUSH_BYTES + SAMPLER_BYTES
_INNER = _OUTLINE + 8 * 8
_OUTER = _INNER + 2 * STRIP_BYTES
_STACK = _OUTER + DIRECTIONS * STRIP_BYTES
SCRATCH_BYTES = _STACK + 4 * 8 * 128
# An area is not split if this share of it has detail.
_DENSE = 0.5
# Nor is one of so few pixels. Looking closer pays less where sampling is cheap, as for an unscaled picture,
# and where the area's box in the picture is a loose fit, as for a turned one.
_LEAST_PIXELS, _LEAST_UNSCALED, _LEAST_TURNED = 512, 4096, 16384


@routine
def _extent(x_step: float, y_step: float, origin: float, directory: int, flags: int) -> tuple[int, int]:
    """The pixels that a picture touches along one axis of the canvas."""
    across, down = x_step * integers_at(directory)[WIDTH], y_step * integers_at(directory)[HEIGHT]
    if (flags & WRAP_X and across != 0) or (flags & WRAP_Y and down != 0):
        return -int(FAR), int(FAR)
    low, high = origin + min(across, 0.0) + min(down, 0.0), origin + max(across, 0.0) + max(down, 0.0)
    return floor_in(low, -int(FAR), int(FAR)), ceil_in(high, -int(FAR), int(FAR))


@routine
def _box(matrix: Affine, directory: int, flags: int) -> Rectangle:
    """It is empty for what cannot be drawn."""
    area = integers_at(directory)[WIDTH] * integers_at(directory)[HEIGHT]
    if not (area and magnitude(matrix) < FAR and magnitude(inverted(matrix)) < FAR):
        return 0, 0, 0, 0
    left, right = _extent(matrix[0], matrix[1], matrix[2], directory, flags)
    top, bottom = _extent(matrix[3], matrix[4], matrix[5], directory, flags)
    return left, top, right, bottom


@routine
def _set_sides(at: int, x_step: float, y_step: float, origin: float, size: int, wraps: int) -> float:
    """Writes one half of an outline, as a brush reads it. Returns half a pixel in texels, if it has sides."""
    sides, scale = floats_at(at), 0.0 if wraps else 256 / math.sqrt(x_step * x_step + y_step * y_step)
    sides[0], sides[1] = x_step * scale, y_step * scale
    sides[2] = 256.0 if wraps else (origin + (x_step + y_step) / 2) * scale
    sides[3] = 512.0 if wraps else size * scale
    return -math.inf if wraps else 128 / scale


@routine
def _set_strips(
    scratch: int, directory: int, bitmap_from_canvas: Affine, flags: int, halves: tuple[float, float]
) -> int:
    """Returns how many outer strips there are. They are the hull's, cut to the outline."""
    sampler, hull, count = integers_at(scratch + _SAMPLER), floats_at(directory + 8 * HULL), 0
    u_margin, v_margin = sampler[U_BLEED] + max(halves[0], 0.0), sampler[V_BLEED] + max(halves[1], 0.0)
    for n in range(DIRECTIONS):
        margin = ACROSS[n] * u_margin + abs(DOWN[n]) * v_margin
        low, high = hull[2 * n] - margin, hull[2 * n + 1] + margin
        if n < 2:
            size, half = integers_at(directory)[WIDTH + n], halves[n]
            set_strip(scratch + _INNER + STRIP_BYTES * n, bitmap_from_canvas, n, half, size - half)
            low, high = low if low > 0 else -half, high if high < size else size + half
        if not ((ACROSS[n] != 0) & (flags & WRAP_X != 0)) | ((DOWN[n] != 0) & (flags & WRAP_Y != 0)):
            set_strip(scratch + _OUTER + STRIP_BYTES * count, bitmap_from_canvas, n, low, high)
            count += 1
    return count


@routine
def _places(x_step: float, y_step: float, origin: float, area: Rectangle) -> tuple[float, float]:
    """The least and greatest places of an area's pixel centres, along one axis of the picture."""
    left, top, right, bottom = area
    middle = (x_step * (left + right) + y_step * (top + bottom)) / 2 + origin
    reach = (abs(x_step) * (right - left - 1) + abs(y_step) * (bottom - top - 1)) / 2
    return middle - reach, middle + reach


@routine
def _draw_one(
    canvas: Canvas,
    directory: int,
    bitmap_from_canvas: Affine,
    flags: int,
    box: Rectangle,
    can_fill: bool,
    scratch: int,
) -> None:
    ux, uy, u_origin, vx, vy, v_origin = bitmap_from_canvas
    width, height = integers_at(directory)[WIDTH], integers_at(directory)[HEIGHT]
    u_half = _set_sides(scratch + _OUTLINE, ux, uy, u_origin, width, flags & WRAP_X)
    v_half = _set_sides(scratch + _OUTLINE + 32, vx, vy, v_origin, height, flags & WRAP_Y)
    strips = _set_strips(scratch, directory, bitmap_from_canvas, flags, (u_half, v_half))
    u_bleed, v_bleed = integers_at(scratch + _SAMPLER)[U_BLEED], integers_at(scratch + _SAMPLER)[V_BLEED]
    origin, stride, stack, depth = address_of(canvas), canvas.shape[1], integers_at(scratch + _STACK), 0
    least_pixels = _LEAST_TURNED if vx != 0 else _LEAST_UNSCALED if ux == 1 else _LEAST_PIXELS
    left, top, right, bottom = box
    while True:
        area, pixels = (left, top, right, bottom), (right - left) * (bottom - top)
        u_low, u_high = _places(ux, uy, u_origin, area)
        v_low, v_high = _places(vx, vy, v_origin, area)
        is_inside = (min(u_low, width - u_high) >= u_half) & (min(v_low, height - v_high) >= v_half)
        is_outside = (min(u_high, width - u_low) < -abs(u_half)) | (
            min(v_high, height - v_low) < -abs(v_half)
        )
        detail, color = detail_in(
            directory, flags, u_low - u_bleed, u_high + u_bleed, v_low - v_bleed, v_high + v_bleed
        )
        if is_outside | ((detail == 0) & (color == 0)):
            pass
        elif is_inside & can_fill & (color >> 24 == 255):
            for y in range(top, bottom):
                fill_pixels(origin + 4 * (y * stride + left), right - left, color)
        elif (pixels <= least_pixels) | (is_inside & (detail == 0)) | (detail > _DENSE):
            for y in range(top, bottom):
                first, end = columns_in(
                    scratch + _OUTER, 0 if is_inside & (vx == 0) else strips, y, left, right
                )
                if first < end:
                    inner = (left, right) if is_inside else columns_in(scratch + _INNER, 2, y, left, right)
                    paint_span(scratch, origin + 4 * y * stride, first, end, y, inner)
        else:
            # One half waits on the stack. Areas stay wide, since a row lies together in memory.
            stack[depth], stack[depth + 1], stack[depth + 2], stack[depth + 3] = area
            if right - left > 8 * (bottom - top):
                right = stack[depth] = left + ((right - left) // 2 + BLOCK - 1 & -BLOCK)
            else:
                bottom = stack[depth + 1] = (top + bottom) // 2
            depth += 4
            continue
        if not depth:
            flush(scratch)
            return
        depth -= 4
        left, top, right, bottom = stack[depth], stack[depth + 1], stack[depth + 2], stack[depth + 3]


@kernel
def draw(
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
    gil, brush = HELD, address_of(scratch)
    integers_at(brush)[SAMPLER], integers_at(brush)[OUTLINE] = brush + _SAMPLER, brush + _OUTLINE
    for index in range(first, len(directories)):
        canvas_from_bitmap, directory = placed(matrices, index, view), directories[index]
        left, top, right, bottom = _box(canvas_from_bitmap, directory, flags)
        left, top, right, bottom = (
            max(left, 0),
            max(top, 0),
            min(right, canvas.shape[1]),
            min(bottom, canvas.shape[0]),
        )
        if left < right and top < bottom and tints[index, 3] > 0:
            inverse = inverted(canvas_from_bitmap)
            level = set_sampler(brush + _SAMPLER, directory, inverse, flags, left, top)
            if level != NONE_MISSING:
                reacquire(gil)
                return index, level
            gil = release_if_long(gil, (right - left) * (bottom - top))
            can_fill = set_brush(
                brush, (tints[index, 0], tints[index, 1], tints[index, 2], tints[index, 3]), mode
            )
            _draw_one(canvas, directory, inverse, flags, (left, top, right, bottom), can_fill, brush)
    reacquire(gil)
    return 0, NONE_MISSING


@kernel
def batch_box(view: Three, directories: Integers, matrices: Table, flags: int) -> Rectangle:
    left, top, right, bottom = int(FAR), int(FAR), -int(FAR), -int(FAR)
    for index in range(len(directories)):
        a, b, c, d = _box(placed(matrices, index, view), directories[index], flags)
        if a < c:
            left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
    return left, top, right, bottom
