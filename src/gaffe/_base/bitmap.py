"""Pictures in memory."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from hashlib import sha256
from threading import Lock

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]


class Bitmap:
    """sRGB pixels that never change: height × width × 4, contiguous, RGBA, premultiplied by alpha."""

    # What it was drawn from, for outputs that keep shapes: an SvgPicture, or Shapes in its own pixels.
    source: object = None

    def __init__(self, pixels: Pixels) -> None:
        self._pixels = pixels
        self.height, self.width = map(int, pixels.shape[:2])

    @property
    def pixels(self) -> Pixels:
        return self._pixels

    @property
    def byte_count(self) -> int:
        return 4 * self.width * self.height

    @cached_property
    def is_opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)

    @cached_property
    def digest(self) -> bytes:
        hasher = sha256(b"%d %d " % (self.width, self.height))
        hasher.update(self.pixels.data)
        return hasher.digest()


class DeferredBitmap(Bitmap):
    """Made by the first thread that needs its pixels, so never for a frame that is cached or looks elsewhere.

    `recipe` is all that they depend on.
    """

    def __init__(self, width: int, height: int, recipe: bytes, make: Callable[[], Bitmap]) -> None:
        self.width, self.height, self.digest = width, height, sha256(recipe).digest()
        self._make, self._making = make, Lock()
        self._made: Bitmap | None = None

    @property
    def pixels(self) -> Pixels:
        with self._making:
            self._made = self._made or self._make()
            return self._made.pixels
