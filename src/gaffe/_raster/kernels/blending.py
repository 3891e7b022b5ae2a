"""Tints premultiplied pixels and lays them on others, eight at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from llvmlite import ir

from gaffe._jit.kernels import Canvas, Four, Picture, emitted, kernel, routine
from gaffe._raster.kernels.gil import COPIES_PER_PIXEL, HELD, reacquire, release_if_long
from gaffe._raster.kernels.lanes import (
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
    loop,
    pointer,
    split,
    unpack,
)
from gaffe._raster.kernels.memory import address_of, clamp, fill_pixels

# The first four modes are those of _ With the next, the source cuts what lies under it to its alpha,
# lights it, or takes its place.
NORMAL, ADD, _MULTIPLY, _SCREEN, CLIP, LIGHT, REPLACE = range(7)
# A tint in 16.16 fixed point.
Factors = Annotated[tuple[int, int, int, int], "UniTuple(int64, 4)"]
_ONE = 1 << 16
UNTINTED = (_ONE, _ONE, _ONE, _ONE)


def _by_255(product: Lanes) -> Lanes:
    """Divides, rounding to the nearest."""
    biased = product + 128
    return (biased + (biased >> 8)) >> 8


# Each takes one half of the source and of what lies under it, then their alphas.
_FORMULAS: dict[int, Callable[[Lanes, Lanes, Lanes, Lanes], Lanes]] = {
    NORMAL: lambda s, d, sa, da: s + _by_255(d * (sa ^ 255)),
    ADD: lambda s, d, sa, da: (s + d).at_most(255),
    _MULTIPLY: lambda s, d, sa, da: _by_255(s * d + s * (da ^ 255) + d * (sa ^ 255)),
    _SCREEN: lambda s, d, sa, da: s + d - _by_255(s * d),
    CLIP: lambda s, d, sa, da: _by_255(d * sa),
    LIGHT: lambda s, d, sa, da: ((s * d + 64) >> 7).at_most(da),
    REPLACE: lambda s, d, sa, da: s,
}


def _first(builder: Builder, count: Value) -> Value:
    """A mask of the first `count` lanes."""
    return Lanes.counting(builder).test("<", Lanes.everywhere(builder, count)).value


def _read(builder: Builder, at: Value, count: Value) -> Lanes:
    """Reads no more than `count` pixels."""
    pixels, kind = Variable(builder), ir.VectorType(I32, BLOCK)
    with builder.if_else(builder.icmp_signed(">=", count, I64(BLOCK))) as (whole, part):
        with whole:
            pixels.set(Lanes.load(builder, at))
        with part:
            name = f"llvm.masked.load.v{BLOCK}i32.p0"
            pixels.set(
                Lanes(builder, call(builder, name, kind, at, I32(4), _first(builder, count), kind(None)))
            )
    return pixels.get()


def _write(builder: Builder, at: Value, count: Value, pixels: Lanes) -> None:
    with builder.if_else(builder.icmp_signed(">=", count, I64(BLOCK))) as (whole, part):
        with whole:
            pixels.store(at)
        with part:
            name = f"llvm.masked.store.v{BLOCK}i32.p0"
            call(builder, name, ir.VoidType(), pixels.value, at, I32(4), _first(builder, count))


def lay_block(at: Value, pixels: Lanes, count: Value, mode: Value) -> None:
    """Emits the blending of a block onto the pixels at `at`, of which no more than `count` are touched."""
    builder, result = pixels.builder, Variable(pixels.builder)
    is_opaque = builder.and_(
        builder.icmp_signed("==", mode, I64(NORMAL)), (pixels >> 24).test("==", 255).all()
    )
    result.set(pixels)
    with builder.if_then(builder.not_(is_opaque)):
        under, done = _read(builder, at, count), builder.append_basic_block()
        alphas = doubled(pixels >> 24), doubled(under >> 24)
        halves = list(zip(split(pixels), split(under), strict=True))
        cases = builder.switch(mode, done)
        for known, formula in _FORMULAS.items():
            builder.position_at_end(builder.append_basic_block())
            cases.add_case(I64(known), builder.block)
            result.set(join(*(formula(*pair, *alphas) for pair in halves)))
            builder.branch(done)
        builder.position_at_end(done)
    _write(builder, at, count, result.get())


def tinted(pixels: Lanes, factors: list[Value]) -> Lanes:
    """Emits the tinting of a block, and a jump over it for when the tint is white."""
    builder, result = pixels.builder, Variable(pixels.builder)
    result.set(pixels)
    with builder.if_then(builder.not_(Lanes.of(builder, factors).test("==", _ONE).all())):
        lanes = [Lanes.everywhere(builder, factor) for factor in factors]
        scaled = [((pixels >> 8 * n & 255) * lanes[n] + _ONE // 2) >> 16 for n in range(4)]
        alpha = scaled.pop().at_most(255)
        red, green, blue = (channel.at_most(alpha) for channel in scaled)
        result.set(red | green << 8 | blue << 16 | alpha << 24)
    return result.get()


@emitted()
def blend_span(
    builder: Builder, out: Value, source: Value, coverage: Value, count: Value, tint: Factors, mode: Value
) -> None:
    """Lays `count` pixels on those at `out`. `coverage` is 0, or the address of whole blocks of bytes."""
    pixels = Variable(builder)
    with loop(builder, count, BLOCK) as index:
        rest = builder.sub(count, index)
        pixels.set(tinted(_read(builder, pointer(builder, source, I32, index), rest), unpack(builder, tint)))
        with builder.if_then(builder.icmp_signed("!=", coverage, I64(0))):
            at = pointer(builder, coverage, I8, index)
            with builder.if_then(
                builder.icmp_signed(
                    "!=", builder.load(builder.bitcast(at, I64.as_pointer()), align=1), I64(-1)
                )
            ):
                shares = doubled(Lanes.load(builder, at, I8).resized(I32))
                pixels.set(join(*(_by_255(half * shares) for half in split(pixels.get()))))
        lay_block(pointer(builder, out, I32, index), pixels.get(), rest, mode)


@routine
def _factor(value: float) -> int:
    return int(clamp(value, 0.0, 255.0) * _ONE + 0.5)


@routine
def tint_factors(tint: Four) -> Factors:
    return _factor(tint[0]), _factor(tint[1]), _factor(tint[2]), _factor(tint[3])


@kernel
def lay(canvas: Canvas, source: Picture, left: int, top: int, tint: Four, mode: int) -> None:
    """Blends in a picture, with its corner at whole pixels."""
    height, width = canvas.shape
    start = max(left, 0)
    count = min(left + source.shape[1], width) - start
    if count <= 0:
        return
    gil, factors = release_if_long(HELD, count * source.shape[0] // 4), tint_factors(tint)
    for y in range(max(top, 0), min(top + source.shape[0], height)):
        row = address_of(source) + 4 * ((y - top) * source.shape[1] + start - left)
        blend_span(address_of(canvas) + 4 * (y * width + start), row, 0, count, factors, mode)
    reacquire(gil)


@kernel
def fill(canvas: Canvas, color: int) -> None:
    """Unlike NumPy, it keeps the GIL for a small canvas."""
    gil = release_if_long(HELD, canvas.size // COPIES_PER_PIXEL)
    fill_pixels(address_of(canvas), canvas.size, color)
    reacquire(gil)
