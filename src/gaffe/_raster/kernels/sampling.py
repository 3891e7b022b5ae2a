"""Samplers, which say where a canvas's pixels fall in a picture and which of its mip-maps to read.

A sampler is a record of 64-bit words. Its places are in fixed point, with the whole picture as the unit, so
they serve every mip-map, and wrap around a tiled picture by overflowing.
"""

from __future__ import annotations

import math
from typing import Annotated

from gaffe._jit.kernels import routine
from gaffe._raster.kernels.affine import Affine
from gaffe._raster.kernels.memory import clamp, floor_in, integers_at, pixels_at
from gaffe._raster.kernels.mipmaps import ACROSS, DETAIL, DOWN, HEIGHT, NONE_MISSING, TILE, WIDTH

WRAP_X, WRAP_Y, NEAREST = 1, 2, 4
# A sampler's words. U and V each have the place at the first pixel, then the steps across and down.
# A bleed is how many texels from its place a sample may take colour, along one axis.
# Each level has its address, width and height, and its weight out of 256 against those before it.
U, V, FLAGS, U_BLEED, V_BLEED, LEVELS_END, LEVELS = 0, 3, 6, 7, 8, 9, 10
LEVEL_WORDS = 4
SAMPLER_BYTES = 8 * (LEVELS + 3 * LEVEL_WORDS)
# With this many binary places, a place drifts by less than a thousandth of a texel across any frame.
PLACES = 44
_UNIT, _MOST_UNITS = float(1 << PLACES), float(1 << 62 - PLACES)
# A level serves alone until its texels are this many to a pixel, and has faded into the next at two.
_FADE_FROM = 1.5
# If both axes fade by nearly the same weight they share one, which spares reading a third level.
_NEARLY_EVEN = 48
# Left, top, right and bottom, in whole pixels.
Rectangle = Annotated[tuple[int, int, int, int], "UniTuple(int64, 4)"]


@routine
def _texels_per_pixel(x_step: float, y_step: float, flags: int) -> float:
    return 0.0 if flags & NEAREST else math.sqrt(x_step * x_step + y_step * y_step)


@routine
def _halvings(texels_per_pixel: float, size: int) -> tuple[int, int]:
    """How often to halve one axis, and the weight of halving it once more."""
    count = 0
    while texels_per_pixel >= 2 and size > 1:
        count, texels_per_pixel, size = count + 1, texels_per_pixel / 2, (size + 1) >> 1
    fade = clamp((texels_per_pixel - _FADE_FROM) / (2 - _FADE_FROM), 0.0, 1.0)
    return count, int(fade * 256 + 0.5) if size > 1 else 0


@routine
def _fixed(place: float, wraps: int) -> int:
    """If it wraps, the result is the one nearest to 0 that means the same."""
    if wraps:
        place -= round(clamp(place, -1e18, 1e18))
    return round(clamp(place, -_MOST_UNITS, _MOST_UNITS) * _UNIT)


@routine
def _set_axis(
    at: int, x_step: float, y_step: float, origin: float, size: int, wraps: int, x: int, y: int
) -> None:
    """The place is measured at the pixel (x, y). Carrying it back to (0, 0) may overflow, harmlessly."""
    words, across, down = integers_at(at), _fixed(x_step / size, wraps), _fixed(y_step / size, wraps)
    words[0] = (
        _fixed((x_step * (x + 0.5) + y_step * (y + 0.5) + origin) / size, wraps) - across * x - down * y
    )
    words[1], words[2] = across, down


@routine
def set_sampler(sampler: int, directory: int, bitmap_from_canvas: Affine, flags: int, x: int, y: int) -> int:
    """Writes a sampler for pixels near (x, y). Returns a level that must be built first, or NONE_MISSING."""
    words, picture = integers_at(sampler), integers_at(directory)
    ux, uy, u_origin, vx, vy, v_origin = bitmap_from_canvas
    width, height = picture[WIDTH], picture[HEIGHT]
    _set_axis(sampler + 8 * U, ux, uy, u_origin, width, flags & WRAP_X, x, y)
    _set_axis(sampler + 8 * V, vx, vy, v_origin, height, flags & WRAP_Y, x, y)
    across, across_fade = _halvings(_texels_per_pixel(ux, uy, flags), width)
    down, down_fade = _halvings(_texels_per_pixel(vx, vy, flags), height)
    finest = across * ACROSS + down * DOWN
    levels = finest, finest + (ACROSS if across_fade > down_fade else DOWN), finest + ACROSS + DOWN
    less, more = min(across_fade, down_fade), max(across_fade, down_fade)
    if (less > 0) & (more < 256) & (more - less <= _NEARLY_EVEN):
        less = more = (less + more) // 2
    weights, total, at = (256 - more, more - less, less), 0, LEVELS
    for layer in range(3):
        level, weight = levels[layer], weights[layer]
        if weight:
            if not picture[level]:
                return level
            total += weight
            words[at], words[at + 3] = picture[level], int(256 * weight / total)
            words[at + 1], words[at + 2] = -(-width >> level // ACROSS), -(-height >> level % ACROSS)
            at += LEVEL_WORDS
    words[FLAGS], words[LEVELS_END] = flags, at
    # A sample reaches 1½ texels of its coarsest level, and halving odd sides carries colour up to one more.
    words[U_BLEED] = (5 << across + (across_fade > 0)) // 2 - 1
    words[V_BLEED] = (5 << down + (down_fade > 0)) // 2 - 1
    return NONE_MISSING


@routine
def is_clear_at(sampler: int, x: int, y: int) -> bool:
    """Whether the four texels around a pixel are, in the coarsest level of a sampler that does not wrap."""
    words = integers_at(sampler)
    level = words[LEVELS_END] - LEVEL_WORDS
    texels, width, height = pixels_at(words[level]), words[level + 1], words[level + 2]
    u = (words[U] + words[U + 1] * x + words[U + 2] * y >> PLACES - 24) * width - (1 << 23) >> 24
    v = (words[V] + words[V + 1] * x + words[V + 2] * y >> PLACES - 24) * height - (1 << 23) >> 24
    left, right = min(max(u, 0), width - 1), min(max(u + 1, 0), width - 1)
    upper, lower = width * min(max(v, 0), height - 1), width * min(max(v + 1, 0), height - 1)
    return not texels[upper + left] | texels[upper + right] | texels[lower + left] | texels[lower + right]


@routine
def _texels(low: float, high: float, size: int, wraps: int) -> tuple[int, int]:
    """The first and last texel that a stretch of one axis reads. One that crosses a seam counts as all."""
    if wraps:
        start = size * math.floor(clamp(low / size, -1e12, 1e12))
        low, high = (low - start, high - start) if high - start < size else (0.0, math.inf)
    return floor_in(low, 0, size - 1), floor_in(high, 0, size - 1)


@routine
def detail_in(
    directory: int, flags: int, u_low: float, u_high: float, v_low: float, v_high: float
) -> tuple[float, int]:
    """The share of the tiles in a part of a picture that have detail; and if that is 0, their colour."""
    picture = integers_at(directory)
    left, right = _texels(u_low, u_high, picture[WIDTH], flags & WRAP_X)
    top, bottom = _texels(v_low, v_high, picture[HEIGHT], flags & WRAP_Y)
    columns, first, end = (picture[WIDTH] - 1) // TILE + 2, left // TILE, right // TILE + 1
    upper = pixels_at(picture[DETAIL] + 4 * columns * (top // TILE))
    lower = pixels_at(picture[DETAIL] + 4 * columns * (bottom // TILE + 1))
    count = lower[end] + upper[first] - lower[first] - upper[end]
    if count:
        return count / ((end - first) * (bottom // TILE + 1 - top // TILE)), 0
    return 0.0, pixels_at(picture[0])[top * picture[WIDTH] + left]
