"""Samples a picture through its mip-maps and lays it on a canvas. Sprites and triangles share this.

Spans of pixels wait in a queue, so that short ones share the cost of setting up each step. A step runs over
the whole queue, in blocks of eight pixels. Whatever a sampler's places are, no read leaves the picture.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from llvmlite import ir

from gaffe._jit.kernels import Four, emitted, routine
from gaffe._raster.kernels.blending import NORMAL, UNTINTED, lay_block, tint_factors, tinted
from gaffe._raster.kernels.lanes import (
    BLOCK,
    F64,
    I16,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    bilinear,
    call,
    doubled,
    field,
    has_bit,
    join,
    lerp,
    loop,
    pointer,
    prefetch,
    split,
)
from gaffe._raster.kernels.memory import integers_at
from gaffe._raster.kernels.sampling import (
    FLAGS,
    LEVEL_WORDS,
    LEVELS,
    LEVELS_END,
    NEAREST,
    PLACES,
    WRAP_X,
    WRAP_Y,
    U,
    V,
)

# A brush is a record of 64-bit words. Its user sets the first three, and only while the queue is empty.
# OUTLINE is the address of four floats for each pair of the picture's opposite sides, in 256ths of a
# pixel: the steps across and down of a pixel's depth inside the first side, that depth at (0, 0), and the
# distance between the sides.
SAMPLER, OUTLINE, MODE, _SPANS, _PIXELS, _TINT = range(6)
# The queue holds spans, as `_Span` names their words. Their colours follow it, each padded to whole blocks.
_QUEUE, _SPAN_WORDS, _MOST_SPANS, _MOST_PIXELS = 16, 7, 64, 2048
_COLORS = _QUEUE + _SPAN_WORDS * _MOST_SPANS
BRUSH_BYTES = 8 * _COLORS + 4 * _MOST_PIXELS
# Within a block, places are in texels, with so many binary places.
_FRACTION = 12
_SINGLES = ir.VectorType(ir.FloatType(), BLOCK)


class _Span(NamedTuple):
    out: Value
    colors: Value
    x: Value
    y: Value
    length: Value
    inner_left: Value
    inner_right: Value


@routine
def set_brush(brush: int, tint: Four, mode: int) -> bool:
    """Empties the queue. Returns whether it leaves an opaque colour as it is, so that a fill would do."""
    words, factors = integers_at(brush), tint_factors(tint)
    words[MODE], words[_SPANS], words[_PIXELS] = mode, 0, 0
    words[_TINT], words[_TINT + 1], words[_TINT + 2], words[_TINT + 3] = factors
    return mode == NORMAL and factors[0] == factors[1] == factors[2] == factors[3] == UNTINTED[0]


@routine
def paint_span(brush: int, row: int, left: int, right: int, y: int, inner: tuple[int, int]) -> None:
    """Queues pixels of the row that starts at the address `row`. `flush` paints them, at the latest.

    Those outside the `inner` columns are faded by the outline.
    """
    words = integers_at(brush)
    while left < right:
        span, length = (
            integers_at(brush + 8 * (_QUEUE + _SPAN_WORDS * words[_SPANS])),
            min(right - left, _MOST_PIXELS - words[_PIXELS]),
        )
        span[0], span[1] = row + 4 * left, brush + 8 * _COLORS + 4 * words[_PIXELS]
        span[2], span[3], span[4] = left, y, length
        span[5], span[6] = inner[0], inner[1] if inner[1] < right else right + BLOCK
        words[_SPANS] += 1
        words[_PIXELS] += length + BLOCK - 1 & -BLOCK
        left += length
        if (words[_SPANS] == _MOST_SPANS) | (words[_PIXELS] == _MOST_PIXELS):
            flush(brush)


@routine
def flush(brush: int) -> None:
    """Samples, tints, fades and blends what is in the queue."""
    if integers_at(brush)[_SPANS]:
        _paint_queue(brush)
    integers_at(brush)[_SPANS] = integers_at(brush)[_PIXELS] = 0


@emitted()
def _paint_queue(builder: Builder, brush: Value) -> None:
    sampler, outline, mode, queued = (field(builder, brush, n) for n in (SAMPLER, OUTLINE, MODE, _SPANS))
    first = builder.add(brush, I64(8 * _QUEUE))
    end = builder.add(first, builder.mul(queued, I64(8 * _SPAN_WORDS)))

    @contextmanager
    def each_span() -> Iterator[_Span]:
        with loop(builder, end, 8 * _SPAN_WORDS, first) as address:
            yield _Span(*(field(builder, address, n) for n in range(_SPAN_WORDS)))

    with loop(builder, field(builder, sampler, LEVELS_END), LEVEL_WORDS, I64(LEVELS)) as word:
        level = _Level(builder, sampler, word)
        with each_span() as span:
            prefetch(builder, pointer(builder, span.out, I32))
            level.sample(span)

    tint, pixels = [field(builder, brush, _TINT + n) for n in range(4)], Variable(builder)
    with each_span() as span, loop(builder, span.length, BLOCK) as index:
        pixels.set(Lanes.load(builder, pointer(builder, span.colors, I32, index)))
        pixels.set(tinted(pixels.get(), tint))
        x = builder.add(span.x, index)
        starts_outside = builder.icmp_signed("<", x, span.inner_left)
        ends_outside = builder.icmp_signed(">", builder.add(x, I64(BLOCK)), span.inner_right)
        with builder.if_then(builder.or_(starts_outside, ends_outside)):
            weights = doubled(_coverage(builder, outline, x, span.y))
            pixels.set(join(*(half * weights + 128 >> 8 for half in split(pixels.get()))))
        lay_block(pointer(builder, span.out, I32, index), pixels.get(), builder.sub(span.length, index), mode)


class _Axis:
    """Emits where pixels fall along one axis of a mip-map of `size` texels."""

    def __init__(self, builder: Builder, sampler: Value, first_word: int, wrap_bit: int, size: Value) -> None:
        self._builder, self._size, flags = builder, size, field(builder, sampler, FLAGS)
        self._start, self._x_step, self._y_step = (field(builder, sampler, first_word + n) for n in range(3))
        self.wraps, is_nearest = has_bit(builder, flags, wrap_bit), has_bit(builder, flags, NEAREST)
        self._period_mask = builder.select(self.wraps, I64((1 << 32) - 1), I64(-1))
        # A smooth sample goes from corners to centres, and rounds its weights to the nearest.
        # A nearest one is moved a little, to keep rounding from choosing its texel.
        self._bias = builder.select(is_nearest, I64(1 << 33 - _FRACTION), I64((1 << 23) - (1 << 31)))
        self._kept_bits = Lanes.splat(builder, builder.select(is_nearest, I32(-1 << _FRACTION), I32(-1)))
        self.step = builder.mul(builder.ashr(self._x_step, I64(PLACES - 32)), size)
        steps = Lanes.splat(builder, self.step) * Lanes.counting(builder).resized(I64)
        self._steps = (steps + (1 << 31 - _FRACTION) >> 32 - _FRACTION).resized(I32)
        self._last = Lanes.everywhere(builder, size) - 1

    def first(self, x: Value, y: Value) -> Value:
        """The place of one pixel, in texels with 32 binary places."""
        builder = self._builder
        place = builder.add(
            builder.add(self._start, builder.mul(self._y_step, y)), builder.mul(self._x_step, x)
        )
        share = builder.and_(builder.ashr(place, I64(PLACES - 32)), self._period_mask)
        return builder.add(builder.mul(share, self._size), self._bias)

    def block(self, first: Value) -> Lanes:
        """The places of a block's pixels."""
        start = Lanes.everywhere(self._builder, self._builder.ashr(first, I64(32 - _FRACTION)))
        return start + self._steps & self._kept_bits

    def holds(self, first: Value, length: Value) -> Value:
        """Whether a run of texels from a place, and the one after it, lie inside."""
        builder, texel = self._builder, self._builder.lshr(first, I64(32))
        return builder.icmp_unsigned("<", builder.add(texel, length), self._size)

    def leaves(self, places: Lanes) -> Lanes:
        return (places | (self._last << _FRACTION) - places).test("<", 0)

    def clamped(self, places: Lanes) -> tuple[Lanes, Lanes]:
        """The texel before each place and the weight of the next, where there are at least two."""
        places = places.at_least(0).at_most(self._last << _FRACTION)
        before = (places >> _FRACTION).at_most(self._last - 1)
        return before, doubled(places - (before << _FRACTION) >> _FRACTION - 8)

    def either_side(self, places: Lanes) -> list[Lanes]:
        """The texels before and after each place, wrapped or clamped."""
        builder, sizes = self._builder, self._last + 1
        before = Lanes(builder, builder.ashr(places.value, places.value.type([_FRACTION] * BLOCK)))
        periods = builder.fdiv(*(builder.sitofp(each.value, _SINGLES) for each in (before, sizes)))
        periods = builder.fptosi(
            call(builder, f"llvm.floor.v{BLOCK}f32", _SINGLES, periods), before.value.type
        )
        wraps = Lanes.splat(builder, self.wraps)
        before = (before - Lanes(builder, periods) * sizes).where(wraps, before)
        after = (before + 1).where(before.test("!=", self._last), self._last.where(wraps.test("==", 0), 0))
        return [each.at_least(0).at_most(self._last) for each in (before, after)]


def _weights(places: Lanes) -> Lanes:
    return doubled(places >> _FRACTION - 8 & 255)


def _texel_pairs(builder: Builder, row: Value, indices: list[Value]) -> list[Lanes]:
    """The texels at the indices and those to their right, with one load for each pair."""
    # As doubles they go straight into vector registers; in this order no shuffle crosses 128 bits.
    places = [builder.bitcast(pointer(builder, row, I32, index), F64.as_pointer()) for index in indices]
    loaded = [builder.load(place, align=4, typ=F64) for place in places]
    low, high = (
        Lanes.of(builder, [loaded[n] for n in lanes]).viewed(I32) for lanes in ((0, 1, 4, 5), (2, 3, 6, 7))
    )
    return [low.pick((lane + side for lane in (0, 2, 8, 10, 4, 6, 12, 14)), high) for side in (0, 1)]


class _Level:
    """Emits bilinear samples of the mip-map whose record starts at a word of a sampler."""

    def __init__(self, builder: Builder, sampler: Value, word: Value) -> None:
        self._builder, record = builder, builder.add(sampler, builder.mul(word, I64(8)))
        self._texels, self._width, height, weight = (field(builder, record, n) for n in range(4))
        self._across, self._down = (
            _Axis(builder, sampler, U, WRAP_X, self._width),
            _Axis(builder, sampler, V, WRAP_Y, height),
        )
        self._rows = self._texels, builder.add(self._texels, builder.mul(self._width, I64(4)))
        self._widths, self._weight = (
            Lanes.everywhere(builder, self._width),
            doubled(Lanes.everywhere(builder, weight)),
        )
        self._is_coarser = builder.icmp_signed("!=", word, I64(LEVELS))
        self._is_thin = builder.or_(
            *(builder.icmp_signed("==", side, I64(1)) for side in (self._width, height))
        )
        # A step of one texel is rounded, and may fall short by as many units as the picture is wide.
        shortfall = builder.sub(I64(1 << 32), self._across.step)
        is_level = builder.icmp_signed("==", self._down.step, I64(0))
        self._is_unscaled = builder.and_(is_level, builder.icmp_unsigned("<=", shortfall, self._width))

    def sample(self, span: _Span) -> None:
        """Writes a span's colours, or mixes them into those of the finer levels."""
        builder, across, down = self._builder, self._across, self._down
        u, v = across.first(span.x, span.y), down.first(span.x, span.y)
        padded = builder.and_(builder.add(span.length, I64(BLOCK - 1)), I64(-BLOCK))
        is_run = builder.and_(self._is_unscaled, builder.and_(across.holds(u, padded), down.holds(v, I64(1))))
        with builder.if_else(is_run) as (in_a_run, scattered):
            with in_a_run:
                weights = [
                    _weights(axis.block(place)).pick([0] * 2 * BLOCK)
                    for axis, place in ((across, u), (down, v))
                ]
                start = builder.add(
                    builder.mul(builder.lshr(v, I64(32)), self._width), builder.lshr(u, I64(32))
                )
                with loop(builder, span.length, BLOCK) as index:
                    places = builder.add(start, index), builder.add(builder.add(start, index), I64(1))
                    self._prefetch_below(places[0])
                    corners = [
                        Lanes.load(builder, pointer(builder, row, I32, n))
                        for row in self._rows
                        for n in places
                    ]
                    self._keep(span, index, bilinear(corners, *weights))
            with scattered, loop(builder, span.length, BLOCK) as index:
                x = builder.add(span.x, index)
                self._keep(
                    span,
                    index,
                    self._scattered(across.block(across.first(x, span.y)), down.block(down.first(x, span.y))),
                )

    def _prefetch_below(self, index: Value) -> None:
        """The next row of the canvas is likely to need the row after the two that are being read."""
        prefetch(
            self._builder, pointer(self._builder, self._rows[1], I32, self._builder.add(index, self._width))
        )

    def _keep(self, span: _Span, index: Value, halves: list[Lanes]) -> None:
        at = pointer(self._builder, span.colors, I32, index)
        with self._builder.if_else(self._is_coarser) as (coarser, finest):
            with finest:
                join(*halves).store(at)
            with coarser:
                pairs = zip(split(Lanes.load(self._builder, at)), halves, strict=True)
                join(*(lerp(*ends, self._weight) for ends in pairs)).store(at)

    def _scattered(self, u: Lanes, v: Lanes) -> list[Lanes]:
        builder, across, down = self._builder, self._across, self._down
        found, is_slow = [Variable(builder) for _ in range(6)], Variable(builder, ir.IntType(1), 1)

        def keep(corners: list[Lanes], *weights: Lanes) -> None:
            for variable, lanes in zip(found, (*corners, *weights), strict=True):
                variable.set(lanes.viewed(I32))

        is_slow.set(Lanes.of(builder, [self._is_thin]))
        for axis, lanes in ((across, u), (down, v)):
            with builder.if_then(axis.wraps):
                is_slow.set(
                    is_slow.get() | Lanes.of(builder, [builder.not_(axis.leaves(lanes).test("==", 0).all())])
                )
        with builder.if_else(is_slow.get()[0], likely=False) as (slowly, quickly):
            with slowly:
                keep(self._one_by_one(across.either_side(u), down.either_side(v)), _weights(u), _weights(v))
            with quickly:
                (x, x_weights), (y, y_weights) = across.clamped(u), down.clamped(v)
                indices = y * self._widths + x
                places = [builder.zext(indices[lane], I64) for lane in range(BLOCK)]
                self._prefetch_below(places[0])
                keep(
                    [side for row in self._rows for side in _texel_pairs(builder, row, places)],
                    x_weights,
                    y_weights,
                )
        return bilinear([each.get() for each in found[:4]], *(each.get().viewed(I16) for each in found[4:]))

    def _one_by_one(self, columns: list[Lanes], rows: list[Lanes]) -> list[Lanes]:
        """The slow way to the four corners, for the seam of a tiled picture and a level one texel wide."""
        builder, wanted = self._builder, Variable(self._builder, I32, 4 * BLOCK)
        for corner, indices in enumerate(row * self._widths + column for row in rows for column in columns):
            indices.store(wanted.lane(I64(corner * BLOCK)))
        with loop(builder, I64(4 * BLOCK)) as lane:
            index = builder.zext(builder.load(wanted.lane(lane)), I64)
            builder.store(builder.load(pointer(builder, self._texels, I32, index)), wanted.lane(lane))
        return [Lanes.load(builder, wanted.lane(I64(corner * BLOCK))) for corner in range(4)]


def _coverage(builder: Builder, outline: Value, x: Value, y: Value) -> Lanes:
    """How much of each pixel of a block lies inside a picture's outline, out of 256."""

    def everywhere(number: Value) -> Value:
        return Lanes.splat(builder, builder.fptrunc(number, _SINGLES.element)).value

    def chosen(comparison: str, one: Value, other: Value) -> Value:
        return builder.select(builder.fcmp_ordered(comparison, one, other), one, other)

    def share(first_word: int) -> Value:
        """The part of a pixel's width that lies between two sides."""
        x_step, y_step, start, breadth = (field(builder, outline, first_word + n, F64) for n in range(4))
        moves = builder.fmul(x_step, builder.sitofp(x, F64)), builder.fmul(y_step, builder.sitofp(y, F64))
        depth = builder.fadd(builder.fadd(*moves), start)
        steps = builder.fmul(everywhere(x_step), _SINGLES(list(map(float, range(BLOCK)))))
        near = builder.fadd(everywhere(depth), steps)
        far = builder.fsub(everywhere(builder.fsub(breadth, depth)), steps)
        inside = builder.fadd(chosen("<", near, far), _SINGLES([128.0] * BLOCK))
        most = everywhere(chosen("<", breadth, F64(256)))
        return chosen(">", chosen("<", inside, most), _SINGLES(None))

    product = builder.fptosi(builder.fmul(share(0), share(4)), ir.VectorType(I32, BLOCK))
    return Lanes(builder, product) + 128 >> 8
