"""Pictures in memory."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Bitmap:
    """sRGB pixels that never change: height × width × 4, contiguous, RGBA, premultiplied by alpha."""

    pixels: Pixels

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])

    @cached_property
    def is_opaque(self) -> bool:
        return bool(self.pixels[..., 3].min() == 255)

    @cached_property
    def digest(self) -> bytes:
        hasher = sha256(b"%d %d " % (self.width, self.height))
        hasher.update(self.pixels.data)
        return hasher.digest()
