"""A polygon around all that shows of a picture, to which rows are cut so that clear ground is not sampled.

It is the least and the most that the picture reaches in each of eight directions. The first two are its axes.
"""

from __future__ import annotations

from gaffe._jit.kernels import Picture, routine
from gaffe._raster.kernels.affine import Affine
from gaffe._raster.kernels.memory import FAR, address_of, ceil_in, floats_at, floor_in, pixels_at

ACROSS, DOWN = (1, 0, 1, 1, 2, 1, 2, 1), (0, 1, 1, -1, 1, 2, -1, -2)
DIRECTIONS = len(ACROSS)
# A strip lies between two parallel lines. It has where row 0 enters and leaves it, and how both move with y.
STRIP_BYTES = 3 * 8


@routine
def measure_hull(hull: int, picture: Picture) -> None:
    """Writes two floats for each direction. The least is above the most if nothing shows."""
    height, width = picture.shape
    reaches = floats_at(hull)
    for n in range(DIRECTIONS):
        reaches[2 * n], reaches[2 * n + 1] = FAR, -FAR
    for y in range(height):
        row, left, right = pixels_at(address_of(picture) + 4 * y * width), 0, width
        while left < right and not row[left]:
            left += 1
        while left < right and not row[right - 1]:
            right -= 1
        for n in range(DIRECTIONS if left < right else 0):
            upper, lower = DOWN[n] * y, DOWN[n] * (y + 1)
            reaches[2 * n] = min(reaches[2 * n], ACROSS[n] * left + min(upper, lower))
            reaches[2 * n + 1] = max(reaches[2 * n + 1], ACROSS[n] * right + max(upper, lower))


@routine
def set_strip(at: int, bitmap_from_canvas: Affine, direction: int, low: float, high: float) -> None:
    """Writes how the part of a picture from `low` to `high` in one direction lies on the canvas."""
    ux, uy, u_origin, vx, vy, v_origin = bitmap_from_canvas
    across, down = ACROSS[direction], DOWN[direction]
    x_step, y_step = across * ux + down * vx, across * uy + down * vy
    start = across * u_origin + down * v_origin + (x_step + y_step) / 2
    # A level strip is tilted too little to matter, so that every strip crosses every row.
    run = 1 / x_step if abs(x_step) > 1e-30 else 1e30
    strip, one, other = floats_at(at), (low - start) * run, (high - start) * run
    strip[0], strip[1] = (one, other) if run > 0 else (other, one)
    strip[2] = -y_step * run


@routine
def columns_in(strips: int, count: int, y: int, left: int, right: int) -> tuple[int, int]:
    """Those of a row's pixels whose centres lie in all of `count` strips."""
    enters, leaves, numbers = float(left), float(right), floats_at(strips)
    for n in range(count):
        moved = numbers[3 * n + 2] * y
        one, other = numbers[3 * n] + moved, numbers[3 * n + 1] + moved
        enters, leaves = one if one > enters else enters, other if other < leaves else leaves
    first = ceil_in(enters, left, right)
    return first, floor_in(leaves + 1, first, right)
