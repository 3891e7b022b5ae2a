"""Samples a picture through its mip-maps and lays it on a canvas. Sprites and triangles share this.

Spans are cut into blocks of eight pixels, which wait in a queue. Each step then runs over the whole queue:
one block's steps depend on each other, so the processor can overlap only those of different blocks.
Whatever a sampler's places are, no read leaves the picture.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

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
    doubled,
    field,
    has_bit,
    join,
    lerp,
    loop,
    pointer,
    prefetch,
    split,
    whole_numbers,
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
# OUTLINE is 0, or the address of four floats for each pair of the picture's opposite sides, in 256ths of a
# pixel: the steps across and down of a pixel's depth inside the first side, that depth at (0, 0), and the
# distance between the sides.
SAMPLER, OUTLINE, MODE, _QUEUED, _TINT = range(5)
_QUEUE, _MOST_QUEUED = 16, 64
# A block in the queue has its address, its place, and how many pixels of its span are left.
# Then come vectors, which each step leaves for the next.
_OUT, _X, _Y, _COUNT = range(4)
_U_FRACTIONS, _V_FRACTIONS, _INDICES, _X_WEIGHTS, _Y_WEIGHTS, _COLORS, _BLOCK_WORDS = range(4, 32, 4)
BRUSH_BYTES = 8 * (_QUEUE + _MOST_QUEUED * _BLOCK_WORDS)


@routine
def set_brush(brush: int, tint: Four, mode: int) -> bool:
    """Empties the queue. Returns whether it leaves an opaque colour as it is, so that a fill would do."""
    words, factors = integers_at(brush), tint_factors(tint)
    words[OUTLINE], words[MODE], words[_QUEUED] = 0, mode, 0
    words[_TINT], words[_TINT + 1], words[_TINT + 2], words[_TINT + 3] = factors
    return mode == NORMAL and factors[0] == factors[1] == factors[2] == factors[3] == UNTINTED[0]


@routine
def paint_span(brush: int, row: int, left: int, right: int, y: int) -> None:
    """Queues pixels of the row that starts at the address `row`. `flush` paints them, at the latest."""
    words = integers_at(brush)
    while left < right:
        block = integers_at(brush + 8 * (_QUEUE + _BLOCK_WORDS * words[_QUEUED]))
        block[_OUT], block[_X], block[_Y], block[_COUNT] = row + 4 * left, left, y, right - left
        words[_QUEUED] += 1
        left += BLOCK
        if words[_QUEUED] == _MOST_QUEUED:
            flush(brush)


@routine
def flush(brush: int) -> None:
    """Samples, tints, fades and blends what is in the queue."""
    _paint_queue(brush)
    integers_at(brush)[_QUEUED] = 0


@emitted()
def _paint_queue(builder: Builder, brush: Value) -> None:
    sampler, outline, mode, queued = (field(builder, brush, n) for n in (SAMPLER, OUTLINE, MODE, _QUEUED))
    tint = [field(builder, brush, _TINT + n) for n in range(4)]
    across, down = _Axis(builder, sampler, U, WRAP_X), _Axis(builder, sampler, V, WRAP_Y)
    first = builder.add(brush, I64(8 * _QUEUE))
    end, has_outline = (
        builder.add(first, builder.mul(queued, I64(8 * _BLOCK_WORDS))),
        builder.icmp_signed("!=", outline, I64(0)),
    )

    @contextmanager
    def each_block() -> Iterator[_Block]:
        with loop(builder, end, 8 * _BLOCK_WORDS, first) as address:
            yield _Block(builder, address)

    with each_block() as block:
        x, y = block.word(_X), block.word(_Y)
        prefetch(builder, pointer(builder, block.word(_OUT), I32))
        block[_U_FRACTIONS], block[_V_FRACTIONS] = across.fractions(x, y), down.fractions(x, y)
    with loop(builder, field(builder, sampler, LEVELS_END), LEVEL_WORDS, I64(LEVELS)) as word:
        level = _Level(builder, builder.add(sampler, builder.mul(word, I64(8))), across, down)
        with each_block() as block:
            level.locate(block)
        with each_block() as block:
            halves = level.sample(block)
            with builder.if_else(builder.icmp_signed("==", word, I64(LEVELS))) as (finest, coarser):
                with finest:
                    block[_COLORS] = join(*halves)
                with coarser:
                    pairs = zip(split(block[_COLORS]), halves, strict=True)
                    block[_COLORS] = join(*(lerp(*ends, level.weight) for ends in pairs))
    pixels = Variable(builder)
    with each_block() as block:
        pixels.set(tinted(block[_COLORS], tint))
        with builder.if_then(has_outline):
            weights = doubled(_outline_weights(builder, outline, block.word(_X), block.word(_Y)))
            pixels.set(join(*(half * weights + 128 >> 8 for half in split(pixels.get()))))
        lay_block(pointer(builder, block.word(_OUT), I32), pixels.get(), block.word(_COUNT), mode)


class _Block:
    """Emits reads and writes of a block in the queue. Indexing it by a field's name gives that vector."""

    def __init__(self, builder: Builder, address: Value) -> None:
        self._builder, self._address = builder, address

    def word(self, index: int) -> Value:
        return field(self._builder, self._address, index)

    def lane(self, index: int, lane: int) -> Value:
        at = pointer(self._builder, self._address, I32, I64(2 * index + lane))
        return self._builder.zext(self._builder.load(at), I64)

    def __getitem__(self, index: int) -> Lanes:
        return Lanes.load(self._builder, pointer(self._builder, self._address, I64, I64(index)))

    def __setitem__(self, index: int, lanes: Lanes) -> None:
        lanes.store(pointer(self._builder, self._address, I64, I64(index)))


class _Axis:
    """Emits the places of a block's pixels along one axis of the picture."""

    def __init__(self, builder: Builder, sampler: Value, first_word: int, wrap_bit: int) -> None:
        self._builder, flags = builder, field(builder, sampler, FLAGS)
        self._start, self._x_step, self._y_step = (field(builder, sampler, first_word + n) for n in range(3))
        self._steps = Lanes.splat(builder, self._x_step) * Lanes.counting(builder).resized(I64)
        self._wraps = has_bit(builder, flags, wrap_bit)
        self._low = Lanes.splat(builder, builder.select(self._wraps, I64(-(1 << 63)), I64(0)))
        self._high = Lanes.splat(
            builder, builder.select(self._wraps, I64((1 << 63) - 1), I64((1 << PLACES) - 1))
        )
        # A smooth sample goes from corners to centres, and rounds its weights to the nearest.
        # A nearest one is moved a little, to keep float noise from choosing its texel.
        is_nearest = has_bit(builder, flags, NEAREST)
        self._bias = Lanes.splat(
            builder, builder.select(is_nearest, I64(1 << 16), I64((1 << 23) - (1 << 31)))
        )
        self._place_mask = Lanes.splat(builder, builder.select(is_nearest, I32(-256), I32(-1)))
        self._least = Lanes.splat(builder, builder.select(self._wraps, I32(-256), I32(0)))
        self._no_limit = Lanes.splat(builder, builder.select(self._wraps, I32((1 << 23) - 1), I32(0)))

    def fractions(self, x: Value, y: Value) -> Lanes:
        """How far through the picture each pixel lies, out of 2³²."""
        builder = self._builder
        first = builder.add(
            self._start, builder.add(builder.mul(self._x_step, x), builder.mul(self._y_step, y))
        )
        places = (Lanes.splat(builder, first) + self._steps).at_least(self._low).at_most(self._high)
        return (places >> PLACES - 32).resized(I32)

    def texels(self, fractions: Lanes, size: Value) -> tuple[Lanes, Lanes]:
        """The texel before each place, and the weight of the one after it. Both lie inside, if they can."""
        builder, sizes = self._builder, Lanes.splat(self._builder, size) & 0xFFFFFFFF
        places = (fractions.resized(I64) * sizes + self._bias >> 24).resized(I32) & self._place_mask
        last = Lanes.everywhere(builder, size) - 1 | self._no_limit
        places = places.at_least(self._least).at_most(last << 8)
        before = ((places + 256 >> 8) - 1).at_most(last - 1)
        return before, doubled(places - (before << 8))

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


class _Level:
    """Emits bilinear samples of one mip-map."""

    def __init__(self, builder: Builder, record: Value, across: _Axis, down: _Axis) -> None:
        self._builder, self._across, self._down = builder, across, down
        self._texels, self._width, self._height, weight = (field(builder, record, n) for n in range(4))
        self._rows = self._texels, builder.add(self._texels, builder.mul(self._width, I64(4)))
        self._widths, self.weight = (
            Lanes.everywhere(builder, self._width),
            doubled(Lanes.everywhere(builder, weight)),
        )

    def _corner(self, block: _Block) -> tuple[tuple[Lanes, Lanes], tuple[Lanes, Lanes]]:
        return self._across.texels(block[_U_FRACTIONS], self._width), self._down.texels(
            block[_V_FRACTIONS], self._height
        )

    def locate(self, block: _Block) -> None:
        """Finds the weights, and each upper left texel. That is -1 if any of the four lies over an edge."""
        (x, block[_X_WEIGHTS]), (y, block[_Y_WEIGHTS]) = self._corner(block)
        heights = Lanes.everywhere(self._builder, self._height)
        is_inside = (x | y | self._widths - 2 - x | heights - 2 - y).test(">=", 0)
        block[_INDICES] = (y * self._widths + x).where(is_inside, -1)

    def sample(self, block: _Block) -> list[Lanes]:
        """The two halves of the block's colours."""
        builder, indices, corners = (
            self._builder,
            block[_INDICES],
            [Variable(self._builder) for _ in range(4)],
        )

        def keep(found: list[Lanes]) -> None:
            for corner, lanes in zip(corners, found, strict=True):
                corner.set(lanes)

        with builder.if_else(indices.test(">=", 0).all(), likely=True) as (inside, over_edge):
            with inside:
                places = [block.lane(_INDICES, lane) for lane in range(BLOCK)]
                # The next row of the canvas is likely to need the row after these two.
                prefetch(builder, pointer(builder, self._rows[1], I32, builder.add(places[0], self._width)))
                in_a_run = (indices - Lanes.counting(builder)).test("==", indices.pick([0] * BLOCK)).all()
                with builder.if_else(in_a_run) as (unscaled, scattered):
                    with unscaled:
                        starts = places[0], builder.add(places[0], I64(1))
                        keep(
                            [
                                Lanes.load(builder, pointer(builder, row, I32, n))
                                for row in self._rows
                                for n in starts
                            ]
                        )
                    with scattered:
                        keep([side for row in self._rows for side in _texel_pairs(builder, row, places)])
            with over_edge:
                keep(self._one_by_one(block))
        weights = (block[each].viewed(I16) for each in (_X_WEIGHTS, _Y_WEIGHTS))
        return bilinear([corner.get() for corner in corners], *weights)

    def _one_by_one(self, block: _Block) -> list[Lanes]:
        """The slow way to the four corners, for the seam of a tiled picture and a level one texel wide."""
        builder, wanted = self._builder, Variable(self._builder, I32, 4 * BLOCK)
        (x, _), (y, _) = self._corner(block)
        columns = [self._across.inside(x + n, self._width) for n in (0, 1)]
        rows = [self._down.inside(y + n, self._height) for n in (0, 1)]
        for corner, indices in enumerate(row * self._widths + column for row in rows for column in columns):
            indices.store(wanted.lane(I64(corner * BLOCK)))
        with loop(builder, I64(4 * BLOCK)) as lane:
            index = builder.zext(builder.load(wanted.lane(lane)), I64)
            builder.store(builder.load(pointer(builder, self._texels, I32, index)), wanted.lane(lane))
        return [Lanes.load(builder, wanted.lane(I64(corner * BLOCK))) for corner in range(4)]


def _outline_weights(builder: Builder, outline: Value, x: Value, y: Value) -> Lanes:
    """How much of each pixel of a block lies inside a picture's outline, out of 256."""

    columns = builder.sitofp(
        (Lanes.everywhere(builder, x) + Lanes.counting(builder)).value, ir.VectorType(F64, BLOCK)
    )

    def ramp(depths: Value) -> Lanes:
        """It starts half a pixel outside the side, and carries a half for rounding."""
        return whole_numbers(builder, builder.fadd(depths, depths.type([128.5] * BLOCK)), 0, 256)

    def share(first_word: int) -> Lanes:
        x_step, y_step, start, breadth = (field(builder, outline, first_word + n, F64) for n in range(4))
        depth = builder.fadd(builder.fmul(y_step, builder.sitofp(y, F64)), start)
        near = builder.fadd(
            Lanes.splat(builder, depth).value, builder.fmul(Lanes.splat(builder, x_step).value, columns)
        )
        far = builder.fsub(Lanes.splat(builder, breadth).value, near)
        return (ramp(near) + ramp(far) - 256).at_least(0)

    return share(0) * share(4) + 128 >> 8
