"""Addresses, bit sets and small conversions for compiled code."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from gaffe._jit.kernels import emitted, routine
from gaffe._raster.kernels.lanes import (
    BLOCK,
    F64,
    I8,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    call,
    loop,
    pointer,
    prefetch,
)

# A pointer is indexed like an array, with no bounds and no negative indices.
Pointer = Any

# Past this, a float no longer tells one pixel from the next, and the item is not drawn.
FAR = 1e15


@emitted("int64")
def address_of(builder: Builder, array: Value) -> Value:
    return builder.ptrtoint(array, I64)


def _pointer_to(element: str, kind: Any) -> Callable[[int], Pointer]:
    @emitted(f"CPointer({element})")
    def pointer_at(builder: Builder, address: Value) -> Value:
        return pointer(builder, address, kind)

    return pointer_at


bytes_at = _pointer_to("uint8", I8)
pixels_at = _pointer_to("uint32", I32)
integers_at = _pointer_to("int64", I64)
floats_at = _pointer_to("float64", F64)


@emitted("int64")
def lowest_bit(builder: Builder, word: Value) -> Value:
    return call(builder, "llvm.cttz.i64", I64, word, ir.IntType(1)(0))


@emitted()
def _prefetch(builder: Builder, address: Value) -> None:
    prefetch(builder, pointer(builder, address, I64))


@routine
def prefetch_pixels(address: int, count: int) -> None:
    """Asks ahead for the start of a span. Further along it, the processor does so by itself."""
    for offset in range(0, 4 * min(count, 256) + 64, 64):
        _prefetch(address + offset)


@routine
def set_bit(bits: Pointer, index: int) -> None:
    bits[index >> 6] |= 1 << (index & 63)


@routine
def next_bit(bits: Pointer, start: int, end: int) -> int:
    """The first set bit from `start` on, or at least `end` if there is none before that."""
    while start < end:
        word = bits[start >> 6] >> (start & 63)
        if word:
            return start + int(lowest_bit(word))
        start = (start | 63) + 1
    return end


@routine
def clear(address: int, size: int) -> None:
    target = bytes_at(address)
    for index in range(size):
        target[index] = 0


@emitted()
def fill_pixels(builder: Builder, address: Value, count: Value, color: Value) -> None:
    """`count` must not be negative."""
    pixel, whole = builder.trunc(color, I32), builder.and_(count, I64(-BLOCK))
    with loop(builder, whole, BLOCK) as index:
        Lanes.splat(builder, pixel).store(pointer(builder, address, I32, index))
    with loop(builder, count, start=whole) as index:
        builder.store(pixel, pointer(builder, address, I32, index))


@emitted()
def fill_roughly(builder: Builder, address: Value, count: Value, byte: Value) -> None:
    """Sets `count` bytes, and up to 31 after them. For short runs this beats a call to memset."""
    chunk = Lanes.everywhere(builder, byte, I8, 32)
    with loop(builder, count, 32) as index:
        chunk.store(pointer(builder, address, I8, index))


@routine
def clamp(value: float, low: float, high: float) -> float:
    """NaN gives `low`."""
    value = value if value > low else low
    return value if value < high else high


@routine
def floor_in(value: float, low: int, high: int) -> int:
    return math.floor(clamp(value, float(low), float(high)))


@routine
def ceil_in(value: float, low: int, high: int) -> int:
    return math.ceil(clamp(value, float(low), float(high)))
