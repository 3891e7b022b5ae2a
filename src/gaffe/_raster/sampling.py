"""The span routine that pans, sprites and triangles share: bilinear texels along a line, eight at a time.

Coordinates are 32.32 fixed point with texel centres at whole numbers. 16.16 would overflow in a wide picture,
and drift by an eighth of a texel across a wide frame. Whatever they are, no read leaves the picture:
a block is either shown to lie inside it, or has every index clamped.
"""

from __future__ import annotations

from llvmlite import ir
from numba.core import cgutils

from gaffe._jit.kernels import emitted
from gaffe._raster.lanes import (
    BLOCK,
    I16,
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
    prefetch,
    split,
)

WRAP_X, WRAP_Y, NEAREST = 1, 2, 4
# Below this, a block of steps cannot overflow.
_SAFE_STEP = 1 << 58


def _has(builder: Builder, flags: Value, bit: int) -> Value:
    return builder.icmp_signed("!=", builder.and_(flags, I64(bit)), I64(0))


class _Axis:
    """Walks one coordinate. If it wraps, the start lies in the first period, and the step is at most one."""

    def __init__(self, builder: Builder, start: Value, step: Value, size: Value, wraps: Value) -> None:
        self._builder, self._step, self._size, self._wraps = builder, step, size, wraps
        self._position = cgutils.alloca_once_value(builder, start)
        safe = builder.icmp_unsigned("<", builder.add(step, I64(_SAFE_STEP)), I64(2 * _SAFE_STEP))
        self._last_centre = builder.select(safe, builder.shl(builder.sub(size, I64(1)), I64(32)), I64(0))

    def _ahead(self, steps: int) -> Value:
        return self._builder.add(
            self._builder.load(self._position), self._builder.mul(self._step, I64(steps))
        )

    def _wrapped(self, position: Value) -> Value:
        builder, period = self._builder, self._builder.shl(self._size, I64(32))
        position = builder.select(
            builder.icmp_signed("<", position, I64(0)), builder.add(position, period), position
        )
        return builder.select(
            builder.icmp_signed("<", position, period), position, builder.sub(position, period)
        )

    def is_inside(self) -> Value:
        """Whether this block, and the start of the next, lie between the first and last texel centres."""
        first, last = (
            self._builder.icmp_unsigned("<", self._ahead(n), self._last_centre) for n in (0, BLOCK)
        )
        return self._builder.and_(first, last)

    def weights(self) -> Lanes:
        """For each sample, the weight of the texel after it."""
        first, step = (Lanes.everywhere(self._builder, each) for each in (self._ahead(0), self._step))
        return doubled(first + step * Lanes.counting(self._builder) >> 24)

    def texel(self, lane: int) -> Value:
        return self._builder.lshr(self._ahead(lane), I64(32))

    def advance(self) -> None:
        self._builder.store(self._ahead(BLOCK), self._position)

    def advance_over_edge(self) -> tuple[Lanes, Lanes]:
        """Returns the texels before and after each sample of the block."""
        builder = self._builder
        size = Lanes.everywhere(builder, self._size)
        before, after = Variable(builder), Variable(builder)
        with builder.if_else(self._wraps) as (wrapping, clamping):
            with wrapping:
                texels = []
                for _ in range(BLOCK):
                    texels.append(builder.trunc(self.texel(0), I32))
                    builder.store(self._wrapped(self._ahead(1)), self._position)
                before.set(Lanes.of(builder, texels))
                after.set((before.get() + 1).where(size.test("!=", before.get() + 1), 0))
            with clamping:
                steps = Lanes.splat(builder, self._step) * Lanes.counting(builder).resized(I64)
                before.set((Lanes.splat(builder, self._ahead(0)) + steps >> 32).resized(I32))
                after.set(before.get() + 1)
                self.advance()
        return before.get().at_least(0).at_most(size - 1), after.get().at_least(0).at_most(size - 1)


def texel_pairs(builder: Builder, row: Value, indices: list[Value]) -> list[Lanes]:
    """The texels at the indices and those to their right, with one load for each pair."""
    # As doubles they go straight into vector registers; in this order no shuffle crosses 128 bits.
    pair = ir.DoubleType()
    places = [builder.bitcast(pointer(builder, row, I32, index), pair.as_pointer()) for index in indices]
    loaded = [builder.load(place, align=4, typ=pair) for place in places]
    low, high = (
        Lanes.of(builder, [loaded[n] for n in lanes]).viewed(I32) for lanes in ((0, 1, 4, 5), (2, 3, 6, 7))
    )
    return [low.pick((lane + side for lane in (0, 2, 8, 10, 4, 6, 12, 14)), high) for side in (0, 1)]


def _gather(builder: Builder, texels: Value, indices: Lanes) -> Lanes:
    places = (pointer(builder, texels, I32, builder.zext(indices[lane], I64)) for lane in range(BLOCK))
    return Lanes.of(builder, [builder.load(place) for place in places])


@emitted()
def sample_span(
    builder: Builder,
    out: Value,
    count: Value,
    texels: Value,
    width: Value,
    height: Value,
    u: Value,
    v: Value,
    u_step: Value,
    v_step: Value,
    flags: Value,
) -> None:
    """Writes `count` samples, rounded up to whole blocks, at the address `out`."""
    across = _Axis(builder, u, u_step, width, _has(builder, flags, WRAP_X))
    down = _Axis(builder, v, v_step, height, _has(builder, flags, WRAP_Y))
    rows = texels, builder.add(texels, builder.mul(width, I64(4)))
    level = builder.icmp_signed("==", v_step, I64(0))
    unscaled = builder.and_(level, builder.icmp_signed("==", u_step, I64(1 << 32)))
    smooth = Lanes.splat(builder, builder.select(_has(builder, flags, NEAREST), I32(0), I32(-1))).viewed(I16)

    def index(lane: int) -> Value:
        return builder.add(builder.mul(down.texel(lane), width), across.texel(lane))

    def write(corners: list[Lanes]) -> None:
        join(*bilinear(corners, x_weight, y_weight)).store(pointer(builder, out, I32, first))

    with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCK)) as (first, _):
        x_weight, y_weight = across.weights() & smooth, down.weights() & smooth
        with builder.if_else(builder.and_(across.is_inside(), down.is_inside())) as (inside, at_edge):
            with inside:
                # The next span is likely to need the row after these two.
                prefetch(builder, pointer(builder, rows[1], I32, builder.add(index(0), width)))
                with builder.if_else(unscaled) as (in_a_run, scattered):
                    with in_a_run:
                        starts = index(0), builder.add(index(0), I64(1))
                        write(
                            [
                                Lanes.load(builder, pointer(builder, row, I32, n))
                                for row in rows
                                for n in starts
                            ]
                        )
                    with scattered:
                        indices = [index(lane) for lane in range(BLOCK)]
                        write([side for row in rows for side in texel_pairs(builder, row, indices)])
                across.advance()
                down.advance()
            with at_edge:
                xs, ys = across.advance_over_edge(), down.advance_over_edge()
                row_length = Lanes.everywhere(builder, width)
                write([_gather(builder, texels, y * row_length + x) for y in ys for x in xs])


@emitted()
def mix_span(builder: Builder, out: Value, other: Value, count: Value, weight: Value) -> None:
    """Moves whole blocks at `out` towards those at `other`, by a weight out of 256."""
    weights = doubled(Lanes.splat(builder, weight).resized(I32))
    with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCK)) as (index, _):
        here, there = (pointer(builder, address, I32, index) for address in (out, other))
        halves = zip(split(Lanes.load(builder, here)), split(Lanes.load(builder, there)), strict=True)
        join(*(lerp(start, end, weights) for start, end in halves)).store(here)
