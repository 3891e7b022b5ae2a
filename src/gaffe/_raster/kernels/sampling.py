"""Samples a picture through its mip-maps and lays it on a canvas, eight pixels at a time.

Sprites and triangles share this. Each first writes a sampler: a record of 64-bit words that says where the
canvas's pixels fall in the picture, and which levels to read. Places are in fixed point, with the whole
picture as the unit, so a pixel's colour does not depend on where its span starts. Whatever they are, no read
leaves the picture: a block is either shown to lie inside it, or has every index clamped.
"""

from __future__ import annotations

import math
from typing import Annotated

from gaffe._jit.kernels import emitted, routine
from gaffe._raster.kernels.affine import Affine
from gaffe._raster.kernels.blending import Factors, lay_block, tinted
from gaffe._raster.kernels.lanes import (
    BLOCK,
    F64,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    bilinear,
    doubled,
    field,
    has_bit,
    join,
    lerp,
    loop,
    pointer,
    prefetch,
    ramp,
    split,
    unpack,
)
from gaffe._raster.kernels.memory import clamp, floor_in, integers_at, pixels_at
from gaffe._raster.kernels.mipmaps import ACROSS, DETAIL, DOWN, HEIGHT, NONE_MISSING, TILE, WIDTH

WRAP_X, WRAP_Y, NEAREST = 1, 2, 4
# A sampler's words. _U and _V each have the place at the first pixel, then the steps across and down.
# Each level has its address, width and height, and its weight out of 256 against those before it.
_U, _V, _FLAGS, _LEVELS_END, _LEVELS = 0, 3, 6, 7, 8
_LEVEL_WORDS = 4
SAMPLER_BYTES = 8 * (_LEVELS + 3 * _LEVEL_WORDS)
# With this many binary places, a place drifts by less than a thousandth of a texel across any frame.
_PLACES = 44
_UNIT, _MOST_UNITS = float(1 << _PLACES), float(1 << 62 - _PLACES)
# A level serves alone until its texels are this many to a pixel, and has faded into the next at two.
_FADE_FROM = 1.5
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
    if wraps:
        place -= math.floor(clamp(place, -1e18, 1e18))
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
    _set_axis(sampler + 8 * _U, ux, uy, u_origin, width, flags & WRAP_X, x, y)
    _set_axis(sampler + 8 * _V, vx, vy, v_origin, height, flags & WRAP_Y, x, y)
    across, across_fade = _halvings(_texels_per_pixel(ux, uy, flags), width)
    down, down_fade = _halvings(_texels_per_pixel(vx, vy, flags), height)
    finest = across * ACROSS + down * DOWN
    levels = finest, finest + (ACROSS if across_fade > down_fade else DOWN), finest + ACROSS + DOWN
    less, more = min(across_fade, down_fade), max(across_fade, down_fade)
    weights, total, at = (256 - more, more - less, less), 0, _LEVELS
    for layer in range(3):
        level, weight = levels[layer], weights[layer]
        if weight:
            if not picture[level]:
                return level
            total += weight
            words[at], words[at + 3] = picture[level], int(256 * weight / total)
            words[at + 1], words[at + 2] = -(-width >> level // ACROSS), -(-height >> level % ACROSS)
            at += _LEVEL_WORDS
    words[_FLAGS], words[_LEVELS_END] = flags, at
    return NONE_MISSING


@routine
def bleed(x_step: float, y_step: float) -> float:
    """In texels: how far from its place a sample may take colour, along one axis of the picture."""
    texels_per_pixel = _texels_per_pixel(x_step, y_step, 0)
    return 1.0 if texels_per_pixel <= _FADE_FROM else 4 * texels_per_pixel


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


class _Axis:
    """Emits the places of a block's pixels along one axis of the picture."""

    def __init__(self, builder: Builder, sampler: Value, first_word: int, wrap_bit: int) -> None:
        self._builder, flags = builder, field(builder, sampler, _FLAGS)
        self._start, self._x_step, self._y_step = (field(builder, sampler, first_word + n) for n in range(3))
        self._steps = Lanes.splat(builder, self._x_step) * Lanes.counting(builder).resized(I64)
        self._wraps = has_bit(builder, flags, wrap_bit)
        self._low = Lanes.splat(builder, builder.select(self._wraps, I64(-(1 << 63)), I64(0)))
        self._high = Lanes.splat(
            builder, builder.select(self._wraps, I64((1 << 63) - 1), I64((1 << _PLACES) - 1))
        )
        # A smooth sample goes from corners to centres, and rounds its weights to the nearest.
        # A nearest one is moved a little, to keep float noise from choosing its texel.
        is_nearest = has_bit(builder, flags, NEAREST)
        self._bias = Lanes.splat(
            builder, builder.select(is_nearest, I64(1 << 16), I64((1 << 23) - (1 << 31)))
        )
        self._weight_mask = Lanes.splat(builder, builder.select(is_nearest, I32(0), I32(255)))

    def fractions(self, x: Value, y: Value) -> Lanes:
        """How far through the picture each pixel lies, out of 2³²."""
        builder = self._builder
        first = builder.add(
            self._start, builder.add(builder.mul(self._x_step, x), builder.mul(self._y_step, y))
        )
        places = (Lanes.splat(builder, first) + self._steps).at_least(self._low).at_most(self._high)
        return places >> _PLACES - 32 & 0xFFFFFFFF

    def texels(self, fractions: Lanes, size: Value) -> tuple[Lanes, Lanes]:
        """The texel before each place, from -1 to `size`, and the weight of the one after it."""
        sizes = Lanes.splat(self._builder, size) & 0xFFFFFFFF
        places = (fractions * sizes + self._bias >> 24).resized(I32)
        return (places + 256 >> 8) - 1, doubled(places & self._weight_mask)

    def inside(self, texels: Lanes, size: Value) -> Lanes:
        """Brings texels that lie just outside the picture into it."""
        sizes = Lanes.everywhere(self._builder, size)
        period = Lanes.everywhere(self._builder, self._builder.select(self._wraps, size, I64(0)))
        texels = (texels + period).where(texels.test("<", 0), texels)
        return texels.where(texels.test("<", sizes), texels - period).at_least(0).at_most(sizes - 1)


def _texel_pairs(builder: Builder, row: Value, indices: list[Value]) -> list[Lanes]:
    """The texels at the indices and those to their right, with one load for each pair."""
    # As doubles they go straight into vector registers; in this order no shuffle crosses 128 bits.
    places = [builder.bitcast(pointer(builder, row, I32, index), F64.as_pointer()) for index in indices]
    loaded = [builder.load(place, align=4, typ=F64) for place in places]
    low, high = (
        Lanes.of(builder, [loaded[n] for n in lanes]).viewed(I32) for lanes in ((0, 1, 4, 5), (2, 3, 6, 7))
    )
    return [low.pick((lane + side for lane in (0, 2, 8, 10, 4, 6, 12, 14)), high) for side in (0, 1)]


def _sampled(builder: Builder, level: Value, across: _Axis, down: _Axis, u: Lanes, v: Lanes) -> list[Lanes]:
    """The two halves of a block of bilinear samples from one level."""
    texels, width, height = (field(builder, level, n) for n in range(3))
    (x, x_weight), (y, y_weight) = across.texels(u, width), down.texels(v, height)
    widths, heights = Lanes.everywhere(builder, width), Lanes.everywhere(builder, height)
    rows, corners = (
        (texels, builder.add(texels, builder.mul(width, I64(4)))),
        [Variable(builder) for _ in range(4)],
    )

    def keep(found: list[Lanes]) -> None:
        for corner, lanes in zip(corners, found, strict=True):
            corner.set(lanes)

    is_inside = ((x | y).test(">=", 0) & x.test("<", widths - 1) & y.test("<", heights - 1)).all()
    with builder.if_else(is_inside, likely=True) as (inside, at_edge):
        with inside:
            indices = y * widths + x
            places = [builder.zext(indices[lane], I64) for lane in range(BLOCK)]
            # The next row of the canvas is likely to need the row after these two.
            prefetch(builder, pointer(builder, rows[1], I32, builder.add(places[0], width)))
            in_a_run = (indices - Lanes.counting(builder)).test("==", indices.pick([0] * BLOCK)).all()
            with builder.if_else(in_a_run) as (unscaled, scattered):
                with unscaled:
                    starts = places[0], builder.add(places[0], I64(1))
                    keep([Lanes.load(builder, pointer(builder, row, I32, n)) for row in rows for n in starts])
                with scattered:
                    keep([side for row in rows for side in _texel_pairs(builder, row, places)])
        with at_edge:
            xs, ys = (
                [across.inside(x + n, width) for n in (0, 1)],
                [down.inside(y + n, height) for n in (0, 1)],
            )
            wanted = Variable(builder, I32, 4 * BLOCK)
            for corner, each in enumerate(row * widths + column for row in ys for column in xs):
                each.store(wanted.lane(I64(corner * BLOCK)))
            with loop(builder, I64(4 * BLOCK)) as lane:
                index = builder.zext(builder.load(wanted.lane(lane)), I64)
                builder.store(builder.load(pointer(builder, texels, I32, index)), wanted.lane(lane))
            keep([Lanes.load(builder, wanted.lane(I64(corner * BLOCK))) for corner in range(4)])
    return bilinear([corner.get() for corner in corners], x_weight, y_weight)


def _outline_weights(builder: Builder, outline: Value, x: Value, y: Value) -> Lanes:
    """How much of each pixel of a block lies inside a picture's outline, out of 256."""

    def share(first_word: int) -> Lanes:
        x_step, y_step, start, breadth = (field(builder, outline, first_word + n, F64) for n in range(4))
        moves = builder.fmul(x_step, builder.sitofp(x, F64)), builder.fmul(y_step, builder.sitofp(y, F64))
        depth = builder.fadd(builder.fadd(*moves), start)
        # Each ramp starts half a pixel outside its side, and carries a half for rounding.
        sides = (depth, x_step), (builder.fsub(breadth, depth), builder.fneg(x_step))
        one, other = (
            ramp(builder, builder.fadd(first, F64(128.5)), step, Lanes.counting(builder), 0, 256)
            for first, step in sides
        )
        return (one + other - 256).at_least(0)

    return ((share(0) * share(4)) + 128) >> 8


@emitted()
def _paint(
    builder: Builder,
    origin: Value,
    width: Value,
    area: Rectangle,
    sampler: Value,
    outline: Value,
    tint: Factors,
    mode: Value,
) -> None:
    left, top, right, bottom = unpack(builder, area)
    across, down = _Axis(builder, sampler, _U, WRAP_X), _Axis(builder, sampler, _V, WRAP_Y)
    levels_end, has_outline = field(builder, sampler, _LEVELS_END), builder.icmp_signed("!=", outline, I64(0))
    weights, pixels = Variable(builder), Variable(builder)
    weights.set(Lanes.everywhere(builder, I64(256)))
    pixels.set(Lanes.everywhere(builder, I64(0)))
    with loop(builder, bottom, start=top) as y, loop(builder, right, BLOCK, left) as x:
        with builder.if_then(has_outline):
            weights.set(_outline_weights(builder, outline, x, y))
        with builder.if_then(builder.not_(weights.get().test("==", 0).all())):
            u, v = across.fractions(x, y), down.fractions(x, y)
            with loop(builder, levels_end, _LEVEL_WORDS, I64(_LEVELS)) as word:
                level = builder.add(sampler, builder.mul(word, I64(8)))
                halves = _sampled(builder, level, across, down, u, v)
                weight = doubled(Lanes.everywhere(builder, field(builder, level, 3)))
                with builder.if_else(builder.icmp_signed("==", word, I64(_LEVELS))) as (first, later):
                    with first:
                        pixels.set(join(*halves))
                    with later:
                        pixels.set(
                            join(
                                *(
                                    lerp(*ends, weight)
                                    for ends in zip(split(pixels.get()), halves, strict=True)
                                )
                            )
                        )
            pixels.set(tinted(pixels.get(), tint))
            with builder.if_then(has_outline):
                pixels.set(join(*(half * doubled(weights.get()) + 128 >> 8 for half in split(pixels.get()))))
            at = pointer(builder, origin, I32, builder.add(builder.mul(y, width), x))
            lay_block(at, pixels.get(), builder.sub(right, x), mode)


@routine
def paint(
    origin: int, width: int, area: Rectangle, sampler: int, outline: int, tint: Factors, mode: int
) -> None:
    """Samples, tints, fades and blends the pixels of `area`, on a canvas whose first pixel is at `origin`.

    `outline` is 0, or the address of four floats for each pair of the picture's opposite sides, in 256ths of
    a pixel. They are the steps across and down of a pixel's depth inside the first side, that depth at
    (0, 0), and the distance between the sides.
    """
    _paint(origin, width, area, sampler, outline, tint, mode)
