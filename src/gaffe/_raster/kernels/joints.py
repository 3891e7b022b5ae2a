"""Finds pictures that meet edge to edge within a pixel.

Laid one over the other, two that each cover half a pixel would leave a quarter of it showing through.
Pictures that do not overlap can be added together instead, and laid as one.
"""

from __future__ import annotations

import math

from gaffe._jit.kernels import Bytes, Integers, Table, Three, kernel, routine
from gaffe._raster.kernels.affine import placed
from gaffe._raster.kernels.memory import Pointer, address_of, floats_at, integers_at
from gaffe._raster.kernels.mipmaps import HEIGHT, WIDTH
from gaffe._raster.kernels.sampling import WRAP_X, WRAP_Y

# Each picture has these floats: its centre, half its box, and half its two sides as vectors.
_X, _Y, _HALF_WIDTH, _HALF_HEIGHT, _ACROSS, _DOWN, _FLOATS = 0, 1, 2, 3, 4, 6, 8
# It also has a word in each of three lists: of leaders, of barriers, and of one picture's neighbours.
SCRATCH_BYTES_EACH = 8 * (_FLOATS + 3)
# Sides that are nearer than this many pixels meet.
_TOUCH = 0.05
# A picture looks for a neighbour among so many before it, which is more than a row of a map of tiles.
_LOOK_BACK = 256
_ENDLESS = 1e6


@routine
def _gap(one: Pointer, other: Pointer, side: int) -> tuple[float, bool]:
    """How far `other` lies beyond a pair of sides of `one`, and whether they could meet there in a seam."""
    length = math.sqrt(one[side] * one[side] + one[side + 1] * one[side + 1])
    x, y = one[side + 1] / length, -one[side] / length
    rest = _ACROSS + _DOWN - side
    half, away = abs(x * one[rest] + y * one[rest + 1]), x * (other[_X] - one[_X]) + y * (other[_Y] - one[_Y])
    across, down = (
        abs(x * other[_ACROSS] + y * other[_ACROSS + 1]),
        abs(x * other[_DOWN] + y * other[_DOWN + 1]),
    )
    place = x * one[_X] + y * one[_Y] + (half if away > 0 else -half)
    lies_between_pixels = (x * y == 0) & (abs(place - round(place)) < 1 / 512)
    return abs(away) - half - across - down, (min(across, down) < _TOUCH) & (not lies_between_pixels)


@routine
def _leader(leaders: Pointer, index: int) -> int:
    while leaders[index] != index:
        index = leaders[index]
    return index


@kernel
def find_leaders(
    scratch: Bytes,
    view: Three,
    width: int,
    height: int,
    directories: Integers,
    matrices: Table,
    flags: Integers,
) -> bool:
    """Gathers pictures that meet into sets, and returns whether there are any.

    The scratch then starts with each picture's leader: the first of its set, or itself. No picture overlaps
    one that comes between its leader and it, so all of a set can be drawn in its leader's turn.
    """
    count, found = len(directories), False
    leaders, barriers = integers_at(address_of(scratch)), integers_at(address_of(scratch) + 8 * count)
    neighbours, records = integers_at(address_of(scratch) + 16 * count), address_of(scratch) + 24 * count
    for index in range(count):
        one, picture = floats_at(records + 8 * _FLOATS * index), integers_at(directories[index])
        a, b, c, d, e, f = placed(matrices, index, view)
        u, v = picture[WIDTH] / 2, picture[HEIGHT] / 2
        one[_X], one[_Y] = a * u + b * v + c, d * u + e * v + f
        u, v = _ENDLESS if flags[index] & WRAP_X else u, _ENDLESS if flags[index] & WRAP_Y else v
        one[_ACROSS], one[_ACROSS + 1], one[_DOWN], one[_DOWN + 1] = a * u, d * u, b * v, e * v
        one[_HALF_WIDTH], one[_HALF_HEIGHT] = (
            abs(a * u) + abs(b * v) + _TOUCH,
            abs(d * u) + abs(e * v) + _TOUCH,
        )
        leaders[index], barriers[index] = index, index - 1
        shows = (abs(one[_X] - width / 2) < one[_HALF_WIDTH] + width / 2) & (a * e != b * d)
        if not (shows & (abs(one[_Y] - height / 2) < one[_HALF_HEIGHT] + height / 2)):
            one[_X] = math.nan
            continue

        # The barrier is the latest picture that this one overlaps, or was not compared with.
        earlier, stop, met = index - 1, max(index - _LOOK_BACK, 0), 0
        while earlier >= stop:
            other = floats_at(records + 8 * _FLOATS * earlier)
            if (abs(one[_X] - other[_X]) < one[_HALF_WIDTH] + other[_HALF_WIDTH]) & (
                abs(one[_Y] - other[_Y]) < one[_HALF_HEIGHT] + other[_HALF_HEIGHT]
            ):
                widest, meets = -math.inf, False
                for axis in range(4):
                    gap, is_seam = _gap(
                        other if axis & 1 else one, one if axis & 1 else other, _ACROSS + (axis & 2)
                    )
                    widest, meets = max(widest, gap), meets | is_seam & (abs(gap) < _TOUCH)
                if not widest > -_TOUCH:
                    break
                if meets & (widest < _TOUCH):
                    neighbours[met], stop = earlier, min(stop, _leader(leaders, earlier))
                    met += 1
            earlier -= 1
        barriers[index] = earlier

        # A leader's barrier is the latest of its set's.
        for each in range(met):
            ours, theirs = _leader(leaders, index), _leader(leaders, neighbours[each])
            first, second = min(ours, theirs), max(ours, theirs)
            if barriers[second] < first:
                leaders[second], barriers[first], found = first, max(barriers[first], barriers[second]), True
    for index in range(count):
        leaders[index] = leaders[leaders[index]]
    return found
