"""Solid colours and gradients, read from records of floats and turned into rows of pixels.

A record is its kind, then a colour; or a matrix into the gradient's own space, where the centre lies along x,
the number of stops, and each stop's offset and colour. In that space a linear gradient runs from 0 to 1 along
x, and a radial one has its focus at the origin and a radius of 1.
"""

from __future__ import annotations

import math

import numpy as np

from gaffe._jit.kernels import Four, routine
from gaffe._raster.kernels.affine import Affine, composed, inverted
from gaffe._raster.kernels.memory import Pointer, clamp, fill_pixels, pixels_at

SOLID, LINEAR, RADIAL = 0, 1, 2
RAMP_LENGTH = 1024
_CENTER, _STOP_COUNT, _STOPS = 7, 8, 9


@routine
def record_length(record: Pointer) -> int:
    return 5 if record[0] == SOLID else _STOPS + 5 * int(record[_STOP_COUNT])


@routine
def color_between(record: Pointer, start: int, end: int, share: float, tint: Four) -> int:
    """The tinted pixel part of the way between the colours at two places in a record."""
    pixel, most = 0, 1.0
    for channel in range(3, -1, -1):
        low, high = record[start + channel], record[end + channel]
        value = clamp((low + (high - low) * share) * tint[channel], 0.0, most)
        most = value if channel == 3 else most
        pixel = pixel << 8 | int(value * 255 + 0.5)
    return pixel


@routine
def fill_ramp(ramp: Pointer, record: Pointer, tint: Four) -> None:
    before = after = _STOPS
    last = record_length(record) - 5
    for index in range(RAMP_LENGTH):
        offset = index / (RAMP_LENGTH - 1)
        while after < last and record[after] <= offset:
            before, after = after, after + 5
        share = (offset - record[before]) / (record[after] - record[before])
        share = 1.0 if offset >= record[after] else clamp(share, 0.0, 1.0)
        ramp[index] = color_between(record, before + 1, after + 1, share, tint)


@routine
def gradient_from_surface(record: Pointer, surface_from_outline: Affine) -> Affine:
    gradient_from_outline = record[1], record[2], record[3], record[4], record[5], record[6]
    return composed(gradient_from_outline, inverted(surface_from_outline))


@routine
def shade_row(
    address: int, record: Pointer, ramp: Pointer, matrix: Affine, left: int, y: int, count: int
) -> None:
    """A gradient's colours at the centres of `count` pixels. `matrix` is from `gradient_from_surface`."""
    ux, uy, u_origin, vx, vy, v_origin = matrix
    first_u = ux * (left + 0.5) + uy * (y + 0.5) + u_origin
    first_v = vx * (left + 0.5) + vy * (y + 0.5) + v_origin
    radial, center = record[0] == RADIAL, record[_CENTER]
    squeeze = 1 - center * center
    stretch = 1 / squeeze
    if ux == 0 and not radial:  # A sky's gradient runs straight down, so its row has one colour.
        fill_pixels(address, count, ramp[int(clamp(first_u, 0.0, 1.0) * (RAMP_LENGTH - 1) + 0.5)])
        return
    out = pixels_at(address)
    for x in range(count):
        offset = first_u + ux * x
        if radial:
            v = first_v + vx * x
            offset = (math.sqrt(offset * offset + squeeze * v * v) - center * offset) * stretch
        out[x] = np.int32(clamp(offset, 0.0, 1.0) * (RAMP_LENGTH - 1) + 0.5)
    for x in range(count):
        out[x] = ramp[out[x]]
