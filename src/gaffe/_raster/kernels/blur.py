"""Three box blurs each way.

A strip of eight rows or columns is blurred at once, as one vector of floats for each step along it.
"""

from __future__ import annotations

from typing import Annotated

from llvmlite import ir

from gaffe._jit.kernels import Bytes, Canvas, Four, emitted, kernel, routine
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.lanes import (
    BLOCK,
    I8,
    I16,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    Variable,
    loop,
    pointer,
    unpack,
)
from gaffe._raster.kernels.memory import address_of, clear, integers_at, pixels_at

PASSES = 3
_CHANNELS = 4 * BLOCK
STEP_BYTES = 4 * _CHANNELS
_FLOAT = ir.FloatType()
_FLOATS = ir.VectorType(_FLOAT, _CHANNELS)
_Single = Annotated[Value, "float32"]
_ALPHAS = [lane | 3 for lane in range(_CHANNELS)]


def _floats(builder: Builder, scalar: Value) -> Value:
    return Lanes.splat(builder, scalar, _CHANNELS).value


def _load(builder: Builder, strip: Value, step: Value) -> Value:
    return Lanes.load(builder, pointer(builder, strip, _FLOATS, step), _FLOAT, _CHANNELS).value


@emitted()
def _box_pass(builder: Builder, out: Value, strip: Value, count: Value, radius: Value, end: _Single) -> None:
    """`strip` has radius + 1 clear steps on either side."""
    beyond = builder.add(radius, I64(1))
    breadth = builder.sitofp(builder.add(radius, beyond), _FLOAT)
    scale = _floats(builder, builder.fdiv(_FLOAT(1), builder.fadd(breadth, builder.fadd(end, end))))
    total = Variable(builder, _FLOAT, _CHANNELS)
    total.set(Lanes(builder, _FLOATS(None)))
    with loop(builder, beyond) as index:
        total.set(Lanes(builder, builder.fadd(total.get().value, _load(builder, strip, index))))
    with loop(builder, count) as index:
        ahead = _load(builder, strip, builder.add(index, beyond))
        behind = _load(builder, strip, builder.sub(index, beyond))
        leaving = _load(builder, strip, builder.sub(index, radius))
        ends = builder.fmul(builder.fadd(ahead, behind), _floats(builder, end))
        mean = builder.fmul(builder.fadd(total.get().value, ends), scale)
        Lanes(builder, mean).store(pointer(builder, out, _FLOATS, index))
        total.set(Lanes(builder, builder.fadd(total.get().value, builder.fsub(ahead, leaving))))


def _widen(
    builder: Builder, strip: Value, source: Value, count: Value, element: object, scale: float
) -> None:
    with loop(builder, count) as index:
        at = pointer(builder, source, ir.VectorType(element, _CHANNELS), index)
        floats = builder.sitofp(Lanes.load(builder, at, element, _CHANNELS).resized(I32).value, _FLOATS)
        scaled = builder.fmul(floats, _floats(builder, _FLOAT(scale)))
        Lanes(builder, scaled).store(pointer(builder, strip, _FLOATS, index))


def _rounded(builder: Builder, floats: Value) -> Lanes:
    biased = builder.fadd(floats, _floats(builder, _FLOAT(0.5)))
    return Lanes(builder, builder.fptosi(biased, ir.VectorType(I32, _CHANNELS))).at_least(0)


@emitted()
def _from_bytes(builder: Builder, strip: Value, source: Value, count: Value) -> None:
    _widen(builder, strip, source, count, I8, 256)


@emitted()
def _from_shorts(builder: Builder, strip: Value, source: Value, count: Value) -> None:
    _widen(builder, strip, source, count, I16, 1 / 256)


@emitted()
def _to_shorts(builder: Builder, out: Value, strip: Value, count: Value) -> None:
    with loop(builder, count) as index:
        shorts = _rounded(builder, _load(builder, strip, index)).resized(I16)
        shorts.store(pointer(builder, out, shorts.value.type, index))


@emitted()
def _to_bytes(
    builder: Builder, out: Value, strip: Value, count: Value, colored: bool, color: Four, gain: _Single
) -> None:
    channels = [builder.fptrunc(channel, _FLOAT) for channel in unpack(builder, color)]
    paint, gains = Lanes.of(builder, channels * BLOCK).value, _floats(builder, gain)
    with loop(builder, count) as index:
        floats = _load(builder, strip, index)
        floats = builder.select(
            colored, builder.fmul(Lanes(builder, floats).pick(_ALPHAS).value, paint), floats
        )
        room = builder.fdiv(_floats(builder, _FLOAT(255)), Lanes(builder, floats).pick(_ALPHAS).value)
        full = builder.and_(
            builder.fcmp_ordered("<", room, gains), builder.fcmp_ordered(">", room, _FLOATS(None))
        )
        levels = _rounded(builder, builder.fmul(floats, builder.select(full, room, gains))).at_most(255)
        pixels = levels.at_most(levels.pick(_ALPHAS)).resized(I8)
        pixels.store(pointer(builder, out, pixels.value.type, index))


@routine
def _blur_strip(strip: int, spare: int, count: int, radius: int, end_weight: float) -> None:
    """The result is in `spare`."""
    margin = STEP_BYTES * (radius + 1)
    for _ in range(PASSES):
        clear(strip - margin, margin)
        clear(strip + STEP_BYTES * count, margin)
        _box_pass(spare, strip, count, radius, end_weight)
        strip, spare = spare, strip


@kernel
def box_blur(
    canvas: Canvas,
    radius: int,
    end_weight: float,
    colored: bool,
    color: Four,
    gain: float,
    halfway: Bytes,
    strips: Bytes,
) -> None:
    """`halfway` holds 16 bits a channel between the two directions, so that gain shows no bands."""
    height, width = canvas.shape
    gil = release_if_long(HELD, canvas.size)
    pixels, between = pixels_at(address_of(canvas)), integers_at(address_of(halfway))
    gathered = address_of(strips)
    narrow, wide = pixels_at(gathered), integers_at(gathered)
    strip = gathered + len(strips) // 3 + STEP_BYTES * (radius + 1)
    spare = strip + len(strips) // 3
    for top in range(0, height, BLOCK):
        last = min(BLOCK, height - top) - 1
        for x in range(width):
            for lane in range(BLOCK):
                narrow[x * BLOCK + lane] = pixels[(top + min(lane, last)) * width + x]
        _from_bytes(strip, gathered, width)
        _blur_strip(strip, spare, width, radius, end_weight)
        _to_shorts(gathered, spare, width)
        for lane in range(last + 1):
            for x in range(width):
                between[(top + lane) * width + x] = wide[x * BLOCK + lane]
    for left in range(0, width, BLOCK):
        last = min(BLOCK, width - left) - 1
        for y in range(height):
            for lane in range(BLOCK):
                wide[y * BLOCK + lane] = between[y * width + left + min(lane, last)]
        _from_shorts(strip, gathered, height)
        _blur_strip(strip, spare, height, radius, end_weight)
        _to_bytes(gathered, spare, height, colored, color, gain)
        for y in range(height):
            for lane in range(BLOCK):
                pixels[y * width + left + min(lane, last)] = narrow[y * BLOCK + lane]
    reacquire(gil)
