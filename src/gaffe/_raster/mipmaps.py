"""Smaller copies of a picture, built when a kernel asks for one and kept as long as the picture lives.

Width and height are halved separately, so that a picture squashed one way stays sharp the other way.
"""

from __future__ import annotations

from collections.abc import Callable
from threading import RLock
from weakref import WeakKeyDictionary, proxy

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._jit.kernels import Picture
from gaffe._raster.kernels.mipmaps import (
    ACROSS,
    DETAIL,
    DIRECTORY_BYTES,
    DOWN,
    HEIGHT,
    HULL,
    TILE,
    WIDTH,
    shrink,
    survey,
)
from gaffe._raster.surface import packed


class Pyramid:
    """Kernels read the directory at `address`, which `kernels.mipmaps` describes."""

    def __init__(self, width: int, height: int, picture: Callable[[], Picture]) -> None:
        self._picture, self.texel_count = picture, width * height
        self._levels: dict[int, Picture] = {}
        self._building = RLock()
        self._directory = np.frombuffer(bytearray(DIRECTORY_BYTES), np.int64)
        self._directory[WIDTH], self._directory[HEIGHT] = width, height
        self.address = self._directory.ctypes.data
        # This stands for the picture in a key, without keeping it alive.
        self.identity = object()

    def build(self, level: int) -> Picture:
        with self._building:
            if level not in self._levels:
                self._levels[level] = self._smaller(level) if level else self._whole()
                self._directory[level] = self._levels[level].ctypes.data
            return self._levels[level]

    def _whole(self) -> Picture:
        picture = self._picture()
        self._detail = np.empty([-(-side // TILE) + 1 for side in picture.shape], np.uint32)
        survey(self.address + 8 * HULL, self._detail, picture)
        self._directory[DETAIL] = self._detail.ctypes.data
        return picture

    def _smaller(self, level: int) -> Picture:
        across, down = divmod(level, ACROSS)
        narrower, shorter = across >= down, down >= across
        parent = self.build(level - narrower * ACROSS - shorter * DOWN)
        height, width = parent.shape
        smaller = np.empty((-(-height >> shorter), -(-width >> narrower)), np.uint32)
        shrink(smaller, parent)
        return smaller


_pyramids: WeakKeyDictionary[Bitmap, Pyramid] = WeakKeyDictionary()


def pyramid_of(bitmap: Bitmap) -> Pyramid:
    if pyramid := _pyramids.get(bitmap):
        return pyramid
    weakly = proxy(bitmap)
    return _pyramids.setdefault(bitmap, Pyramid(bitmap.width, bitmap.height, lambda: packed(weakly.pixels)))
