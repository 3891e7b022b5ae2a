"""A polygon around all that shows of a picture, so that the clear ground outside it is never sampled.

It is the least and the most that the picture reaches in each of eight directions.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gaffe._jit.kernels import Picture, kernel, routine
from gaffe._raster.affine import Affine
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.memory import FAR, address_of, ceil_in, floats_at, floor_in, pixels_at

_ACROSS, _DOWN = (1, 0, 1, 1, 2, 1, 2, 1), (0, 1, 1, -1, 1, 2, -1, -2)
_DIRECTIONS = len(_ACROSS)
# For each direction: where a row enters and leaves the hull at y = 0, and how both move with y.
SIDES_BYTES = 3 * 8 * _DIRECTIONS


def hull_of(picture: Picture) -> NDArray[np.float64] | None:
    """None if something shows in each corner, so that the hull is the whole picture."""
    if not picture.size or picture[(0, 0, -1, -1), (0, -1, 0, -1)].all():
        return None
    hull = np.tile((FAR, -FAR), _DIRECTIONS)
    _measure(picture, hull.ctypes.data)
    return hull


@kernel
def _measure(picture: Picture, hull: int) -> None:
    height, width = picture.shape
    gil, reaches = spend(HELD, picture.size), floats_at(hull)
    for y in range(height):
        row, left, right = pixels_at(address_of(picture) + 4 * y * width), 0, width
        while left < right and not row[left]:
            left += 1
        while left < right and not row[right - 1]:
            right -= 1
        for n in range(_DIRECTIONS if left < right else 0):
            upper, lower = _DOWN[n] * y, _DOWN[n] * (y + 1)
            reaches[2 * n] = min(reaches[2 * n], _ACROSS[n] * left + min(upper, lower))
            reaches[2 * n + 1] = max(reaches[2 * n + 1], _ACROSS[n] * right + max(upper, lower))
    settle(gil)


@routine
def _bleed(x_step: float, y_step: float) -> float:
    """In texels: how far sampling, the soft outline and mip-maps can carry colour along one axis."""
    texels_per_pixel = math.sqrt(x_step * x_step + y_step * y_step)
    return 1.5 if texels_per_pixel <= 1.5 else 4 * texels_per_pixel


@routine
def place_hull(sides: int, hull: int, bitmap_from_sheet: Affine, wraps_across: int, wraps_down: int) -> int:
    """Writes at `sides` how the hull lies on a sheet, and returns how many directions count."""
    ux, uy, u_origin, vx, vy, v_origin = bitmap_from_sheet
    u_bleed, v_bleed, count = _bleed(ux, uy), _bleed(vx, vy), 0
    for n in range(_DIRECTIONS if hull else 0):
        across, down = _ACROSS[n], _DOWN[n]
        if (across and wraps_across) or (down and wraps_down):
            continue
        x_step, y_step = across * ux + down * vx, across * uy + down * vy
        start = across * u_origin + down * v_origin + (x_step + y_step) / 2
        margin = across * u_bleed + abs(down) * v_bleed
        low, high = floats_at(hull)[2 * n] - margin - start, floats_at(hull)[2 * n + 1] + margin - start
        # A level side is tilted too little to matter, so that every side crosses every row.
        run = 1 / x_step if abs(x_step) > 1e-9 else 1e9
        side = floats_at(sides + 24 * count)
        side[0], side[1] = (low * run, high * run) if run > 0 else (high * run, low * run)
        side[2] = -y_step * run
        count += 1
    return count


@routine
def hull_columns(sides: int, count: int, y: int, left: int, right: int) -> tuple[int, int]:
    """Those of the columns whose centres lie in the placed hull."""
    enters, leaves = -FAR, FAR
    for n in range(count):
        side = floats_at(sides + 24 * n)
        enters, leaves = max(enters, side[0] + side[2] * y), min(leaves, side[1] + side[2] * y)
    first = ceil_in(enters, left, right)
    return first, floor_in(leaves + 1, first, right)
