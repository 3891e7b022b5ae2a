"""Smaller copies of a picture, built when a kernel asks for one and kept as long as the picture lives.

Width and height are halved separately, so that a picture squashed one way stays sharp the other way.
"""

from __future__ import annotations

from collections.abc import Callable
from threading import RLock
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numba import types

from gaffe._base.bitmap import Bitmap
from gaffe._jit.kernels import Canvas, Picture, emitted, kernel, routine
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.hulls import hull_of
from gaffe._raster.lanes import I16, I64, Builder, Lanes, Value
from gaffe._raster.memory import address_of, pixels_at
from gaffe._raster.tables import packed

# A level's number is ACROSS times the halvings of its width, plus DOWN times those of its height.
ACROSS, DOWN = 32, 1
WIDTH, HEIGHT, HULL = range(ACROSS * ACROSS, ACROSS * ACROSS + 3)
NONE_MISSING = -1


class Pyramid:
    """Kernels read the directory at `address`: each level's address or 0, then WIDTH, HEIGHT and HULL."""

    def __init__(self, width: int, height: int, picture: Callable[[], Picture]) -> None:
        self._picture = picture
        self._levels: dict[int, Picture] = {}
        self._building = RLock()
        self._directory = np.frombuffer(bytearray(8 * (HULL + 1)), np.int64)
        self._directory[WIDTH], self._directory[HEIGHT] = width, height
        self.address = self._directory.ctypes.data

    def build(self, level: int) -> Picture:
        with self._building:
            if level not in self._levels:
                self._levels[level] = self._smaller(level) if level else self._whole()
                self._directory[level] = self._levels[level].ctypes.data
            return self._levels[level]

    def _whole(self) -> Picture:
        picture = self._picture()
        self._hull = hull_of(picture)
        self._directory[HULL] = 0 if self._hull is None else self._hull.ctypes.data
        return picture

    def _smaller(self, level: int) -> Picture:
        across, down = divmod(level, ACROSS)
        narrower, shorter = across >= down, down >= across
        parent = self.build(level - narrower * ACROSS - shorter * DOWN)
        height, width = parent.shape
        smaller = np.empty((-(-height >> shorter), -(-width >> narrower)), np.uint32)
        _shrink(smaller, parent)
        return smaller


_pyramids: WeakKeyDictionary[Bitmap, Pyramid] = WeakKeyDictionary()


def pyramid_of(bitmap: Bitmap) -> Pyramid:
    if pyramid := _pyramids.get(bitmap):
        return pyramid
    weakly = proxy(bitmap)
    return _pyramids.setdefault(bitmap, Pyramid(bitmap.width, bitmap.height, lambda: packed(weakly.pixels)))


@routine
def _shares(index: int, ratio: float) -> tuple[int, int, int, int]:
    """The first of the three texels that a new one may cover, and their weights out of 256."""
    start = index * ratio
    first = int(start)
    one = min(256, int((first + 1 - start) / ratio * 256 + 0.5))
    two = min(256, int((first + 2 - start) / ratio * 256 + 0.5))
    return first, one, two - one, 256 - two


@routine
def _spread(pixel: int) -> int:
    """The channels in 16 bits each: red, blue, green, alpha."""
    return (pixel | pixel << 24) & 0x00FF00FF00FF00FF


@emitted(types.int64)
def _weigh(builder: Builder, a: Value, b: Value, c: Value, one: Value, two: Value, three: Value) -> Value:
    """The mean of three spread pixels, by weights out of 256."""
    terms = [
        Lanes.of(builder, [pixel]).viewed(I16) * Lanes.everywhere(builder, weight, I16, 4)
        for pixel, weight in ((a, one), (b, two), (c, three))
    ]
    return (terms[0] + terms[1] + terms[2] + 128 >> 8).viewed(I64)[0]


@kernel
def _shrink(smaller: Canvas, larger: Picture) -> None:
    """Averages by area, so that a level of odd size covers the same rectangle and still tiles."""
    height, width = larger.shape
    new_height, new_width = smaller.shape
    gil = spend(HELD, larger.size)
    for y in range(new_height):
        row, upper, centre, lower = _shares(y, height / new_height)
        top = pixels_at(address_of(larger) + 4 * width * row)
        middle = pixels_at(address_of(larger) + 4 * width * min(row + 1, height - 1))
        bottom = pixels_at(address_of(larger) + 4 * width * min(row + 2, height - 1))
        out = pixels_at(address_of(smaller) + 4 * new_width * y)
        if width == 2 * new_width and height == 2 * new_height:
            for x in range(new_width):
                total = _spread(top[2 * x]) + _spread(top[2 * x + 1]) + 0x0002000200020002
                total += _spread(middle[2 * x]) + _spread(middle[2 * x + 1])
                mean = total >> 2 & 0x00FF00FF00FF00FF
                out[x] = mean | mean >> 24
            continue
        for x in range(new_width):
            a, left, inner, right = _shares(x, width / new_width)
            b, c = min(a + 1, width - 1), min(a + 2, width - 1)
            mean = _weigh(
                _weigh(_spread(top[a]), _spread(top[b]), _spread(top[c]), left, inner, right),
                _weigh(_spread(middle[a]), _spread(middle[b]), _spread(middle[c]), left, inner, right),
                _weigh(_spread(bottom[a]), _spread(bottom[b]), _spread(bottom[c]), left, inner, right),
                upper,
                centre,
                lower,
            )
            out[x] = mean | mean >> 24
    settle(gil)
