"""The span routine that pans, sprites and triangles share: bilinear texels along a line, eight at a time.

Coordinates are 32.32 fixed point with texel centres at whole numbers. 16.16 would overflow in a wide picture,
and drift by an eighth of a texel across a wide frame. Every index is clamped last, whatever the coordinates.
"""

from __future__ import annotations

from numba.core import cgutils

from gaffe._raster.jit import emitted
from gaffe._raster.lanes import (
    BLOCK,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    doubled,
    join,
    lerp,
    pointer,
    split,
)

WRAP_X, WRAP_Y, NEAREST = 1, 2, 4


class _Axis:
    """Walks one coordinate. Where it wraps, the start and the step must lie within one period."""

    def __init__(self, builder: Builder, start: Value, step: Value, size: Value, flags: Value, wrap: int):
        def flag(bit: int) -> Value:
            return builder.icmp_signed("!=", builder.and_(flags, I64(bit)), I64(0))

        period = builder.select(flag(wrap), size, I64(0))
        self._builder, self._fixed_period = builder, builder.shl(period, I64(32))
        offsets = [I64(0)]
        for _ in range(BLOCK):
            offsets.append(self._add(offsets[-1], step))
        self._stride = offsets.pop()
        self._offsets = Lanes.of(builder, offsets)
        self._period = Lanes.splat(builder, period).resized(I32)
        self._last = Lanes.splat(builder, size).resized(I32) - 1
        self._weight_mask = Lanes.splat(builder, builder.select(flag(NEAREST), I32(0), I32(255)))
        self._position = cgutils.alloca_once_value(builder, start)

    def _add(self, position: Value, step: Value) -> Value:
        builder, period = self._builder, self._fixed_period
        total = builder.add(position, step)
        return builder.select(builder.icmp_signed("<", total, period), total, builder.sub(total, period))

    def _wrapped(self, texels: Lanes) -> Lanes:
        return texels.where(texels.test("<", self._period), texels - self._period)

    def advance(self) -> tuple[Lanes, Lanes, Lanes]:
        """For the next block: the texels before and after each sample, and the weight of the latter."""
        position = self._builder.load(self._position)
        self._builder.store(self._add(position, self._stride), self._position)
        fixed = Lanes.splat(self._builder, position) + self._offsets
        before = self._wrapped((fixed >> 32).resized(I32))
        after = self._wrapped(before + 1)
        weight = doubled(fixed.resized(I32) >> 24 & self._weight_mask)
        return before.at_least(0).at_most(self._last), after.at_least(0).at_most(self._last), weight


def _fetch(builder: Builder, texels: Value, rows: list[Lanes], left: Lanes, right: Lanes) -> list[Lanes]:
    """The left and right texels in each of two rows, with as few loads as their layout allows."""

    def at(indices: Lanes, lane: int) -> Value:
        return pointer(builder, texels, I32, builder.zext(indices[lane], I64))

    def in_a_run(indices: Lanes) -> Lanes:
        return indices.test("==", indices.pick([0] * BLOCK) + Lanes.counting(builder))

    def pairs(indices: Lanes) -> list[Lanes]:
        wide = [builder.bitcast(at(indices, lane), I64.as_pointer()) for lane in range(BLOCK)]
        both = Lanes.of(builder, [builder.load(each, align=4, typ=I64) for each in wide]).viewed(I32)
        return [both.pick(range(side, 2 * BLOCK, 2)) for side in (0, 1)]

    def keep(found: list[Lanes]) -> None:
        for corner, lanes in zip(corners, found, strict=True):
            corner.set(lanes)

    corners = [Variable(builder) for _ in range(4)]
    indices = [row + column for row in rows for column in (left, right)]
    with builder.if_else(right.test("==", left + 1).all(), likely=True) as (side_by_side, apart):
        with side_by_side, builder.if_else((in_a_run(indices[0]) & in_a_run(indices[2])).all()) as branches:
            with branches[0]:
                keep([Lanes.load(builder, at(each, 0)) for each in indices])
            with branches[1]:
                keep(pairs(indices[0]) + pairs(indices[2]))
        with apart:
            keep([Lanes.of(builder, [builder.load(at(each, n)) for n in range(BLOCK)]) for each in indices])
    return [corner.get() for corner in corners]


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
    across = _Axis(builder, u, u_step, width, flags, WRAP_X)
    down = _Axis(builder, v, v_step, height, flags, WRAP_Y)
    row_length = Lanes.splat(builder, width).resized(I32)
    with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCK)) as (index, _):
        left, right, x_weight = across.advance()
        top, bottom, y_weight = down.advance()
        corners = _fetch(builder, texels, [top * row_length, bottom * row_length], left, right)
        halves = [
            lerp(lerp(a, b, x_weight), lerp(c, d, x_weight), y_weight)
            for a, b, c, d in zip(*map(split, corners), strict=True)
        ]
        join(*halves).store(pointer(builder, out, I32, index))


@emitted()
def mix_span(builder: Builder, out: Value, other: Value, count: Value, weight: Value) -> None:
    """Moves whole blocks at `out` towards those at `other`, by a weight out of 256."""
    weights = doubled(Lanes.splat(builder, weight).resized(I32))
    with cgutils.for_range_slice(builder, I64(0), count, I64(BLOCK)) as (index, _):
        here, there = (pointer(builder, address, I32, index) for address in (out, other))
        halves = zip(split(Lanes.load(builder, here)), split(Lanes.load(builder, there)), strict=True)
        join(*(lerp(start, end, weights) for start, end in halves)).store(here)
