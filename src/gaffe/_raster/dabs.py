"""Draws a row of a small picture in one pass: it samples, tints, fades and blends each block in registers.

Short rows spend more on entering the general span routines than inside them, and particles have only those.
A small picture lets coordinates be 16.16 fixed point. Every index is clamped, so no read leaves it.
"""

from __future__ import annotations

from functools import partial
from typing import Annotated

from numba import types
from numba.core import cgutils

from gaffe._jit.kernels import Three, emitted, routine
from gaffe._layup.items import Blend
from gaffe._raster.blending import lay_block, tinted
from gaffe._raster.lanes import (
    BLOCK,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    bilinear,
    doubled,
    join,
    lerp,
    pointer,
    ramp,
    split,
)
from gaffe._raster.memory import integers_at
from gaffe._raster.mipmaps import ACROSS, HEIGHT, WIDTH
from gaffe._raster.sampling import texel_pairs
from gaffe._raster.texture import Texture

MOST_SIDE = 96
_MOST_TEXELS = 1024
_ONE = 1 << 16
# A level's address, width and height; its weight out of 256 against those before it;
# then for u and for v, the value at the first pixel of the box and the steps across and down.
Level = Annotated[tuple[int, ...], types.UniTuple(types.int64, 10)]
Factors = Annotated[tuple[int, int, int, int], types.UniTuple(types.int64, 4)]


@routine
def _size(directory: int, level: int) -> tuple[int, int]:
    width, height = integers_at(directory)[WIDTH], integers_at(directory)[HEIGHT]
    return -(-width >> level // ACROSS), -(-height >> level % ACROSS)


@routine
def can_dab(texture: Texture, width: int, height: int) -> bool:
    """Whether a picture that takes up so many pixels, uncropped, is small and plain enough."""
    fine, coarse = _size(texture.directory, texture.levels[0]), _size(texture.directory, texture.levels[2])
    ux, uy, _, vx, vy, _ = texture.bitmap_from_sheet
    across, down = (abs(ux) + abs(uy)) * fine[0], (abs(vx) + abs(vy)) * fine[1]
    return (
        not texture.flags
        and max(width, height) <= MOST_SIDE
        and min(coarse) >= 2
        and max(fine) <= _MOST_TEXELS
        and across <= 8 * integers_at(texture.directory)[WIDTH]
        and down <= 8 * integers_at(texture.directory)[HEIGHT]
    )


@routine
def level_for(texture: Texture, layer: int, left: int, top: int) -> Level:
    directory, level = integers_at(texture.directory), texture.levels[layer]
    width, height = _size(texture.directory, level)
    total = texture.weights[0] + texture.weights[1] * (layer > 0) + texture.weights[2] * (layer > 1)
    ux, uy, u_origin, vx, vy, v_origin = texture.bitmap_from_sheet
    across, down = _ONE * width / directory[WIDTH], _ONE * height / directory[HEIGHT]
    # From corners to centres; the small part rounds weights to the nearest.
    shift = _ONE // 512 - _ONE // 2
    return (
        directory[level],
        width,
        height,
        256 * texture.weights[layer] // max(total, 1),
        round((ux * (left + 0.5) + uy * (top + 0.5) + u_origin) * across) + shift,
        round(ux * across),
        round(uy * across),
        round((vx * (left + 0.5) + vy * (top + 0.5) + v_origin) * down) + shift,
        round(vx * down),
        round(vy * down),
    )


def _sampled(builder: Builder, level: list[Value], columns: Lanes, row: Value) -> list[Lanes]:
    def axis(size: Value, start: Value, across: Value, down: Value) -> tuple[Lanes, Lanes]:
        last = Lanes.everywhere(builder, size) - 1
        first = Lanes.everywhere(builder, builder.add(start, builder.mul(down, row)))
        place = (first + columns * Lanes.everywhere(builder, across)).at_least(0).at_most(last << 16)
        before = (place >> 16).at_most(last - 1)
        return before, doubled(place - (before << 16) >> 8)

    texels, width, height = level[:3]
    (x, x_weight), (y, y_weight) = axis(width, *level[4:7]), axis(height, *level[7:])
    indices = y * Lanes.everywhere(builder, width) + x
    places = [builder.zext(indices[lane], I64) for lane in range(BLOCK)]
    rows = texels, builder.add(texels, builder.mul(width, I64(4)))
    corners = [side for each in rows for side in texel_pairs(builder, each, places)]
    return bilinear(corners, x_weight, y_weight)


def faded(builder: Builder, pixels: Lanes, across: Value, down: Value, steps: Lanes) -> Lanes:
    """Softens an outline. Each band is a pixel's distances to its two sides, and their step, in 256ths."""

    def share(band: Value) -> Lanes:
        near, far, step = cgutils.unpack_tuple(builder, band)
        sides = (near, step), (far, builder.fneg(step))
        one, other = (ramp(builder, first, slope, steps, 0, 256) for first, slope in sides)
        return (one + other - 256).at_least(0)

    weights = doubled(share(across) * share(down) + 128 >> 8)
    return join(*(half * weights + 128 >> 8 for half in split(pixels)))


@emitted()
def dab_row(
    builder: Builder,
    out: Value,
    count: Value,
    column: Value,
    row: Value,
    fine: Level,
    middle: Level,
    coarse: Level,
    across: Three,
    down: Three,
    tint: Factors,
    mode: Value,
) -> None:
    """Lays `count` pixels at `out`, which is at this column and row of the box that the levels are for."""
    levels = [cgutils.unpack_tuple(builder, level) for level in (fine, middle, coarse)]
    pixels, everywhere = Variable(builder), partial(Lanes.everywhere, builder)
    pixels.set(everywhere(I64(0)))
    with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCK)) as (first, _):
        steps = Lanes.counting(builder) + everywhere(first)
        for level in levels:
            with builder.if_then(builder.icmp_signed("!=", level[3], I64(0))):
                halves = _sampled(builder, level, steps + everywhere(column), row)
                if level is not levels[0]:
                    weight = doubled(everywhere(level[3]))
                    halves = [lerp(*ends, weight) for ends in zip(split(pixels.get()), halves, strict=True)]
                pixels.set(join(*halves))
        colors = faded(
            builder, tinted(pixels.get(), cgutils.unpack_tuple(builder, tint)), across, down, steps
        )
        for known in Blend:
            with builder.if_then(builder.icmp_signed("==", mode, I64(int(known)))):
                lay_block(
                    pointer(builder, out, I32, first), colors, steps.test("<", everywhere(count)), known
                )
