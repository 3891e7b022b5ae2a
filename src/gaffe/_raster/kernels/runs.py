"""Packs a drawn picture as runs of pixels, which are quick to lay on a canvas of the same size."""

from __future__ import annotations

from gaffe._jit.kernels import Bytes, Canvas, Picture, emitted, kernel
from gaffe._raster.kernels.blending import UNTINTED, blend_span
from gaffe._raster.kernels.gil import COPIES_PER_PIXEL, HELD, reacquire, release_if_long
from gaffe._raster.kernels.lanes import BLOCK, I32, Builder, Lanes, Value, pointer
from gaffe._raster.kernels.memory import address_of, fill_pixels, pixels_at

# A run is 32-bit words: the index of its first pixel, its length, and its one opaque colour.
# If that is 0, its pixels follow. What is clear lies in no run.
_START, _LENGTH, _COLOR, _PIXELS = range(4)


def most_bytes(pixels: int) -> int:
    """What `pack` may write."""
    return 4 * (pixels + _PIXELS * (pixels // BLOCK + 1))


@emitted("boolean")
def _is_flat(builder: Builder, address: Value) -> Value:
    block = Lanes.load(builder, pointer(builder, address, I32))
    return block.test("==", block.pick([0] * BLOCK)).all()


@kernel
def pack(packed: Bytes, picture: Picture, can_fill: bool) -> int:
    """Returns how many bytes it wrote. Runs of one colour are made only if it `can_fill`."""
    gil, source, words = (
        release_if_long(HELD, picture.size),
        pixels_at(address_of(picture)),
        pixels_at(address_of(packed)),
    )
    run, end, run_end, size = 0, 0, -1, picture.size
    for start in range(0, size, BLOCK):
        count, color = min(BLOCK, size - start), 0
        if count == BLOCK and _is_flat(address_of(picture) + 4 * start):
            if not source[start]:
                continue
            color = source[start] * (can_fill & (source[start] >> 24 == 255))
        if run_end != start or words[run + _COLOR] != color:
            run, end = end, end + _PIXELS
            words[run + _START], words[run + _LENGTH], words[run + _COLOR] = start, 0, color
        words[run + _LENGTH] += count
        run_end = start + count
        if not color:
            for index in range(count):
                words[end + index] = source[start + index]
            end += count
    reacquire(gil)
    return 4 * end


@kernel
def lay(canvas: Canvas, packed: Bytes, mode: int) -> None:
    gil, at = release_if_long(HELD, canvas.size // COPIES_PER_PIXEL + len(packed) // 16), address_of(packed)
    while at < address_of(packed) + len(packed):
        run = pixels_at(at)
        out, length = address_of(canvas) + 4 * run[_START], run[_LENGTH]
        at += 4 * _PIXELS
        if run[_COLOR]:
            fill_pixels(out, length, run[_COLOR])
        else:
            blend_span(out, at, 0, length, UNTINTED, mode)
            at += 4 * length
    reacquire(gil)
