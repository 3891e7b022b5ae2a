"""Chooses mip-map levels for a mapping, and samples rows of a picture through them."""

from __future__ import annotations

import math
from typing import NamedTuple

from gaffe._jit.kernels import routine
from gaffe._raster.affine import Affine
from gaffe._raster.lanes import BLOCK
from gaffe._raster.memory import clamp, integers_at
from gaffe._raster.mipmaps import ACROSS, DOWN, HEIGHT, NONE_MISSING, WIDTH
from gaffe._raster.sampling import NEAREST, WRAP_X, WRAP_Y, mix_span, sample_span

# A level serves alone until its texels are this many to a pixel, and has faded into the next at two.
_FADE_FROM = 1.5
_FIXED_ONE = float(1 << 32)
_FIXED_LIMIT = float(1 << 30)


class Texture(NamedTuple):
    """A picture as one sprite or triangle sees it: up to three levels, weighted out of 256."""

    directory: int
    bitmap_from_sheet: Affine
    flags: int
    levels: tuple[int, int, int]
    weights: tuple[int, int, int]


def row_scratch_bytes(width: int) -> int:
    """What `sample_row` needs at its `out`."""
    return 8 * (width + BLOCK)


@routine
def _halvings(texels_per_pixel: float, size: int) -> tuple[int, int]:
    """How often to halve one axis, and the weight of halving it once more."""
    count = 0
    while texels_per_pixel >= 2 and size > 1:
        count, texels_per_pixel, size = count + 1, texels_per_pixel / 2, (size + 1) >> 1
    fade = clamp((texels_per_pixel - _FADE_FROM) / (2 - _FADE_FROM), 0.0, 1.0)
    return count, int(fade * 256 + 0.5) if size > 1 else 0


@routine
def texture_for(directory: int, bitmap_from_sheet: Affine, flags: int) -> Texture:
    ux, uy, _, vx, vy, _ = bitmap_from_sheet
    smooth = 0.0 if flags & NEAREST else 1.0
    across, across_fade = _halvings(smooth * math.sqrt(ux * ux + uy * uy), integers_at(directory)[WIDTH])
    down, down_fade = _halvings(smooth * math.sqrt(vx * vx + vy * vy), integers_at(directory)[HEIGHT])
    finest = across * ACROSS + down * DOWN
    levels = finest, finest + (ACROSS if across_fade > down_fade else DOWN), finest + ACROSS + DOWN
    less, more = min(across_fade, down_fade), max(across_fade, down_fade)
    return Texture(directory, bitmap_from_sheet, flags, levels, (256 - more, more - less, less))


@routine
def missing_level(texture: Texture) -> int:
    for layer in range(3):
        if texture.weights[layer] and not integers_at(texture.directory)[texture.levels[layer]]:
            return texture.levels[layer]
    return NONE_MISSING


@routine
def _fixed(texels: float, size: int, wraps: int, lowest: float) -> int:
    """If it wraps, the result lies within the period that starts `lowest` periods from 0."""
    if wraps:
        texels -= size * math.floor(clamp(texels / size - lowest, -1e18, 1e18))
        texels = texels if lowest * size <= texels < (lowest + 1) * size else 0.0
    return int(clamp(texels, -_FIXED_LIMIT, _FIXED_LIMIT) * _FIXED_ONE)


@routine
def sample_row(out: int, texture: Texture, left: int, y: int, count: int) -> None:
    """The colours at the centres of `count` pixels of a sheet."""
    directory, flags = integers_at(texture.directory), texture.flags
    ux, uy, u_origin, vx, vy, v_origin = texture.bitmap_from_sheet
    u = ux * (left + 0.5) + uy * (y + 0.5) + u_origin
    v = vx * (left + 0.5) + vy * (y + 0.5) + v_origin
    # The small part rounds weights to the nearest, and keeps float noise from choosing a texel.
    shift = 1 / 65536 if flags & NEAREST else 1 / 512 - 0.5
    spare, total = out + 4 * (count + BLOCK), 0
    for layer in range(3):
        level, weight = texture.levels[layer], texture.weights[layer]
        if not weight:
            continue
        width, height = -(-directory[WIDTH] >> level // ACROSS), -(-directory[HEIGHT] >> level % ACROSS)
        x_scale, y_scale = width / directory[WIDTH], height / directory[HEIGHT]
        sample_span(
            spare if total else out,
            count,
            directory[level],
            width,
            height,
            _fixed(u * x_scale + shift, width, flags & WRAP_X, 0.0),
            _fixed(v * y_scale + shift, height, flags & WRAP_Y, 0.0),
            _fixed(ux * x_scale, width, flags & WRAP_X, -0.5),
            _fixed(vx * y_scale, height, flags & WRAP_Y, -0.5),
            flags,
        )
        if total:
            mix_span(out, spare, count, 256 * weight // (total + weight))
        total += weight
