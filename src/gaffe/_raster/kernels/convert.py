"""Converts premultiplied RGBA to straight RGBA, and to the planes of a video frame."""

from __future__ import annotations

import numpy as np

from gaffe._jit.kernels import Bytes, Canvas, Picture, emitted, kernel
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.lanes import I8, I32, Builder, Lanes, Value, pointer
from gaffe._raster.kernels.memory import address_of, bytes_at, pixels_at

# BT.709 in limited range, times 65536. Each row of chroma sums to 0, so that grey has none.
_LUMA = (11966, 40254, 4064)
_BLUE = (-6596, -22188, 28784)
_RED = (28784, -26145, -2639)
_RUN = 16
SCRATCH_BYTES = 11 * _RUN


@kernel
def unpremultiply(straight: Canvas, picture: Picture) -> None:
    height, width = picture.shape
    gil = release_if_long(HELD, picture.size)
    for y in range(height):
        out, row = (
            pixels_at(address_of(straight) + 4 * y * width),
            pixels_at(address_of(picture) + 4 * y * width),
        )
        common = 0xFFFFFFFF
        for x in range(width):
            out[x] = row[x]
            common &= row[x]
        if common >> 24 == 255:
            continue
        for x in range(width):
            alpha = row[x] >> 24
            if alpha == 0:
                out[x] = 0
            elif alpha < 255:
                pixel = np.int64(alpha)
                for shift in (16, 8, 0):
                    pixel = pixel << 8 | min(255, int((row[x] >> shift & 255) * 255 / alpha + 0.5))
                out[x] = pixel
    reacquire(gil)


@emitted()
def _convert_run(
    builder: Builder,
    upper: Value,
    lower: Value,
    upper_luma: Value,
    lower_luma: Value,
    blue: Value,
    red: Value,
) -> None:
    """Converts _RUN pixels of two rows."""

    def store(address: Value, channels: list[Lanes], weights: tuple[int, ...], zero: int, bits: int) -> None:
        r, g, b = (channel * weight for channel, weight in zip(channels, weights, strict=True))
        ((r + g + b + (2 * zero + 1 << bits - 1)) >> bits).resized(I8).store(pointer(builder, address, I8))

    rows = []
    for source, luma in ((upper, upper_luma), (lower, lower_luma)):
        pixels = Lanes.load(builder, pointer(builder, source, I32), I32, _RUN)
        rows.append([pixels >> shift & 255 for shift in (0, 8, 16)])
        store(luma, rows[-1], _LUMA, 16, 16)
    columns = [above + below for above, below in zip(*rows, strict=True)]
    sums = [each.pick(range(0, _RUN, 2)) + each.pick(range(1, _RUN, 2)) for each in columns]
    store(blue, sums, _BLUE, 128, 18)
    store(red, sums, _RED, 128, 18)


@kernel
def to_yuv420(planes: Bytes, picture: Picture, scratch: Bytes) -> None:
    height, width = picture.shape
    gil = release_if_long(HELD, picture.size)
    even_height, even_width = height + height % 2, width + width % 2
    whole, area = width - width % _RUN, even_height * even_width
    for y in range(0, height, 2):
        upper = address_of(picture) + 4 * y * width
        lower = upper + 4 * width * (y + 1 < height)
        luma = address_of(planes) + y * even_width
        blue = address_of(planes) + area + y * even_width // 4
        red = blue + area // 4
        for x in range(0, whole, _RUN):
            _convert_run(
                upper + 4 * x, lower + 4 * x, luma + x, luma + even_width + x, blue + x // 2, red + x // 2
            )
        if whole == width:
            continue
        # The last pixels of a row go through a padded copy.
        padded = address_of(scratch)
        out = padded + 8 * _RUN
        for x in range(_RUN):
            pixels_at(padded)[x] = pixels_at(upper)[min(whole + x, width - 1)]
            pixels_at(padded)[_RUN + x] = pixels_at(lower)[min(whole + x, width - 1)]
        _convert_run(padded, padded + 4 * _RUN, out, out + _RUN, out + 2 * _RUN, out + 2 * _RUN + _RUN // 2)
        for x in range(even_width - whole):
            bytes_at(luma)[whole + x] = bytes_at(out)[x]
            bytes_at(luma)[even_width + whole + x] = bytes_at(out)[_RUN + x]
            bytes_at(blue)[(whole + x) // 2] = bytes_at(out)[2 * _RUN + x // 2]
            bytes_at(red)[(whole + x) // 2] = bytes_at(out)[2 * _RUN + (_RUN + x) // 2]
    reacquire(gil)
