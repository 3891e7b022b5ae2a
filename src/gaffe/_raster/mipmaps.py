"""Smaller copies of a picture, built when a kernel asks for one and kept as long as the picture lives.

Width and height are halved separately, so that a picture squashed one way stays sharp the other way.
"""

from __future__ import annotations

from threading import RLock
from weakref import WeakKeyDictionary

import numpy as np

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.jit import Canvas, Picture, kernel, routine
from gaffe._raster.memory import address_of, pixels_at

# A level's number is ACROSS times the halvings of its width, plus DOWN times those of its height.
ACROSS, DOWN = 32, 1
WIDTH, HEIGHT = ACROSS * ACROSS, ACROSS * ACROSS + 1
NONE_MISSING = 0


def packed(pixels: Pixels) -> Canvas:
    """Each pixel as one word, with red in its lowest byte."""
    return np.ascontiguousarray(pixels).view(np.uint32)[:, :, 0]


class Pyramid:
    """Kernels read the directory at `address`: each level's address or 0, then WIDTH and HEIGHT."""

    def __init__(self, picture: Picture) -> None:
        self._levels = {0: picture}
        self._building = RLock()
        self._directory = np.frombuffer(bytearray(8 * (HEIGHT + 1)), np.int64)
        self._directory[0] = picture.ctypes.data
        self._directory[HEIGHT], self._directory[WIDTH] = picture.shape
        self.address = self._directory.ctypes.data

    def build(self, level: int) -> Picture:
        with self._building:
            if level not in self._levels:
                across, down = divmod(level, ACROSS)
                narrower, shorter = across >= down, down >= across
                parent = self.build(level - narrower * ACROSS - shorter * DOWN)
                height, width = parent.shape
                smaller = np.empty((-(-height >> shorter), -(-width >> narrower)), np.uint32)
                _shrink(smaller, parent)
                self._levels[level] = smaller
                self._directory[level] = smaller.ctypes.data
            return self._levels[level]


_pyramids: WeakKeyDictionary[Bitmap, Pyramid] = WeakKeyDictionary()


def pyramid_of(bitmap: Bitmap) -> Pyramid:
    return _pyramids.get(bitmap) or _pyramids.setdefault(bitmap, Pyramid(packed(bitmap.pixels)))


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


@routine
def _weigh(a: int, b: int, c: int, shares: tuple[int, int, int, int]) -> int:
    return (a * shares[1] + b * shares[2] + c * shares[3] + 0x0080008000800080) >> 8 & 0x00FF00FF00FF00FF


@kernel
def _shrink(smaller: Canvas, larger: Picture) -> None:
    """Averages by area, so that a level of odd size covers the same rectangle and still tiles."""
    height, width = larger.shape
    new_height, new_width = smaller.shape
    gil = spend(HELD, larger.size)
    for y in range(new_height):
        down = _shares(y, height / new_height)
        top = pixels_at(address_of(larger) + 4 * width * down[0])
        middle = width * min(1, height - 1 - down[0])
        bottom = width * min(2, height - 1 - down[0])
        out = pixels_at(address_of(smaller) + 4 * new_width * y)
        if width == 2 * new_width and height == 2 * new_height:
            for x in range(new_width):
                total = _spread(top[2 * x]) + _spread(top[2 * x + 1]) + 0x0002000200020002
                total += _spread(top[width + 2 * x]) + _spread(top[width + 2 * x + 1])
                mean = total >> 2 & 0x00FF00FF00FF00FF
                out[x] = mean | mean >> 24
            continue
        for x in range(new_width):
            across = _shares(x, width / new_width)
            a, b, c = across[0], min(across[0] + 1, width - 1), min(across[0] + 2, width - 1)
            mean = _weigh(
                _weigh(_spread(top[a]), _spread(top[middle + a]), _spread(top[bottom + a]), down),
                _weigh(_spread(top[b]), _spread(top[middle + b]), _spread(top[bottom + b]), down),
                _weigh(_spread(top[c]), _spread(top[middle + c]), _spread(top[bottom + c]), down),
                across,
            )
            out[x] = mean | mean >> 24
    settle(gil)
