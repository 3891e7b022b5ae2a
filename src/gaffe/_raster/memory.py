"""Addresses, bit sets and small conversions for compiled code."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gaffe._jit.kernels import emitted, routine
from gaffe._raster.lanes import I8, I64, Builder, Lanes, Value, call, pointer, prefetch

# Indexed like an array, with no bounds and no negative indices.
Pointer = Any

# Past this, a float no longer tells one pixel from the next, and the item is not drawn.
FAR = 1e15


def _address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Builder, _: Any, arguments: Any) -> Value:
        return builder.ptrtoint(context.make_array(array)(context, builder, arguments[0]).data, I64)

    return types.int64(array), generate


def _pointer_to(element: Any, kind: Any) -> Callable[[int], Pointer]:
    @emitted(types.CPointer(element))
    def pointer_at(builder: Builder, address: Value) -> Value:
        return pointer(builder, address, kind)

    return pointer_at


address_of: Callable[[Any], int] = intrinsic(_address_of)
bytes_at = _pointer_to(types.uint8, ir.IntType(8))
pixels_at = _pointer_to(types.uint32, ir.IntType(32))
integers_at = _pointer_to(types.int64, I64)
floats_at = _pointer_to(types.float64, ir.DoubleType())


@emitted(types.int64)
def _lowest_bit(builder: Builder, word: Value) -> Value:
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
            return start + int(_lowest_bit(word))
        start = (start | 63) + 1
    return end


@routine
def clear(address: int, size: int) -> None:
    target = bytes_at(address)
    for index in range(size):
        target[index] = 0


@emitted()
def fill_roughly(builder: Builder, address: Value, count: Value, byte: Value) -> None:
    """Sets `count` bytes, and up to 31 after them. For short runs this beats a call to memset."""
    chunk = Lanes.everywhere(builder, byte, I8, 32)
    with cgutils.for_range_slice(builder, I64(0), count, I64(32)) as (index, _):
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
