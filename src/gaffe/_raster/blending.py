"""Tints spans of premultiplied pixels and lays them on others, eight at a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from llvmlite import ir
from numba.core import cgutils

from gaffe._jit.kernels import Four, emitted, routine
from gaffe._layup.items import Blend
from gaffe._raster.lanes import (
    BLOCK,
    I8,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    call,
    doubled,
    join,
    pointer,
    split,
)
from gaffe._raster.memory import clamp

# Modes besides those of Blend: the source cuts what lies under it to its alpha, or lights it.
CLIP, LIGHT = -1, -2
NORMAL = int(Blend.NORMAL)
NO_TINT = (1.0, 1.0, 1.0, 1.0)


def _by_255(product: Lanes) -> Lanes:
    """Divides, rounding to the nearest."""
    biased = product + 128
    return (biased + (biased >> 8)) >> 8


# Each takes one half of the source and of what lies under it, then their alphas.
_FORMULAS: dict[int, Callable[[Lanes, Lanes, Lanes, Lanes], Lanes]] = {
    Blend.NORMAL: lambda s, d, sa, da: s + _by_255(d * (sa ^ 255)),
    Blend.ADD: lambda s, d, sa, da: (s + d).at_most(255),
    Blend.MULTIPLY: lambda s, d, sa, da: _by_255(s * d + s * (da ^ 255) + d * (sa ^ 255)),
    Blend.SCREEN: lambda s, d, sa, da: s + d - _by_255(s * d),
    CLIP: lambda s, d, sa, da: _by_255(d * sa),
    LIGHT: lambda s, d, sa, da: ((s * d + 64) >> 7).at_most(da),
}


def _combine(mode: int, source: Lanes, under: Lanes) -> Lanes:
    alphas = doubled(source >> 24), doubled(under >> 24)
    return join(*(_FORMULAS[mode](s, d, *alphas) for s, d in zip(split(source), split(under), strict=True)))


def _read(builder: Builder, at: Value, mask: Lanes | None) -> Lanes:
    if mask is None:
        return Lanes.load(builder, at)
    kind = ir.VectorType(I32, BLOCK)
    name = f"llvm.masked.load.v{BLOCK}i32.p0"
    return Lanes(builder, call(builder, name, kind, at, I32(4), mask.value, kind(None)))


def _write(builder: Builder, at: Value, mask: Lanes | None, pixels: Lanes) -> None:
    if mask is None:
        pixels.store(at)
    else:
        call(
            builder, f"llvm.masked.store.v{BLOCK}i32.p0", ir.VoidType(), pixels.value, at, I32(4), mask.value
        )


def lay_block(at: Value, pixels: Lanes, mask: Lanes | None, mode: int) -> None:
    _write(pixels.builder, at, mask, _combine(mode, pixels, _read(pixels.builder, at, mask)))


def _each_block(builder: Builder, count: Value, emit: Callable[[Value, Lanes | None], None]) -> None:
    """Emits a loop over whole blocks, then the rest under a mask."""
    whole = builder.and_(count, I64(-BLOCK))
    with cgutils.for_range_slice(builder, I64(0), whole, I64(BLOCK)) as (index, _):
        emit(index, None)
    with builder.if_then(builder.icmp_signed("<", whole, count)):
        rest = Lanes.splat(builder, builder.sub(count, whole)).resized(I32)
        emit(whole, Lanes.counting(builder).test("<", rest))


@emitted()
def _blend(builder: Builder, out: Value, source: Value, coverage: Value, count: Value, mode: Value) -> None:
    def covered(index: Value, mask: Lanes | None) -> Lanes:
        pixels = Variable(builder)
        pixels.set(_read(builder, pointer(builder, source, I32, index), mask))
        with builder.if_then(builder.icmp_signed("!=", coverage, I64(0))):
            shares = doubled(Lanes.load(builder, pointer(builder, coverage, I8, index), I8).resized(I32))
            pixels.set(join(*(_by_255(half * shares) for half in split(pixels.get()))))
        return pixels.get()

    def block(known_mode: int, index: Value, mask: Lanes | None) -> None:
        pixels, at = covered(index, mask), pointer(builder, out, I32, index)
        if known_mode != NORMAL or mask is not None:
            lay_block(at, pixels, mask, known_mode)
            return
        with builder.if_else((pixels >> 24).test("==", 255).all()) as (opaque, see_through):
            with opaque:
                pixels.store(at)
            with see_through, builder.if_then(builder.not_(pixels.test("==", 0).all())):
                _combine(NORMAL, pixels, Lanes.load(builder, at)).store(at)

    for known_mode in _FORMULAS:
        with builder.if_then(builder.icmp_signed("==", mode, I64(int(known_mode)))):
            _each_block(builder, count, partial(block, known_mode))


def tinted(pixels: Lanes, factors: list[Value]) -> Lanes:
    """By the four of `tint_factors`."""
    lanes = [Lanes.splat(pixels.builder, factor).resized(I32) for factor in factors]
    scaled = [((pixels >> 8 * n & 255) * lanes[n] + 32768) >> 16 for n in range(4)]
    alpha = scaled.pop().at_most(255)
    red, green, blue = (channel.at_most(alpha) for channel in scaled)
    return red | green << 8 | blue << 16 | alpha << 24


@emitted()
def _tint(
    builder: Builder, out: Value, source: Value, count: Value, r: Value, g: Value, b: Value, a: Value
) -> None:
    def block(index: Value, mask: Lanes | None) -> None:
        pixels = _read(builder, pointer(builder, source, I32, index), mask)
        _write(builder, pointer(builder, out, I32, index), mask, tinted(pixels, [r, g, b, a]))

    _each_block(builder, count, block)


@routine
def blend_span(out: int, source: int, coverage: int, count: int, mode: int) -> None:
    """Lays `count` pixels on those at `out`. `coverage` is 0, or the address of whole blocks of bytes."""
    if count > 0:
        _blend(out, source, coverage, count, mode)


@routine
def _factor(value: float) -> int:
    return int(clamp(value, 0.0, 255.0) * 65536 + 0.5)


@routine
def tint_factors(tint: Four) -> tuple[int, int, int, int]:
    return _factor(tint[0]), _factor(tint[1]), _factor(tint[2]), _factor(tint[3])


@routine
def tint_span(out: int, source: int, count: int, tint: Four) -> None:
    _tint(out, source, count, *tint_factors(tint))


@routine
def is_tinted(tint: Four) -> bool:
    return tint[0] != 1 or tint[1] != 1 or tint[2] != 1 or tint[3] != 1
