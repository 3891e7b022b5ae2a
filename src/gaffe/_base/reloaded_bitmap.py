"""Bitmaps that are decoded when a frame needs them and then let go, such as the photos of a slideshow."""

from __future__ import annotations

import math
from collections.abc import Callable
from hashlib import sha256

from gaffe._base.bitmap import Bitmap, DeferredBitmap, Pixels
from gaffe._base.cel_cache import CELS
from gaffe._base.geometry import Matrix
from gaffe._base.tiled_bitmap import RECENT_WINDOWS, BitmapWindow

# A bitmap of more pixels is decoded only as finely as it is drawn, and never fills the cel cache.
LARGE_PIXELS = 4_000_000
_MOST_HALVINGS = 5


class ReloadedBitmap(Bitmap):
    """It holds no pixels. The compositor asks for a `window`, which is all of it, coarser if that will do.

    `recipe` is all that the pixels depend on. `load` gives them with each side halved so many times,
    rounded up.
    """

    def __init__(
        self, width: int, height: int, recipe: bytes, is_opaque: bool, load: Callable[[int], Bitmap]
    ) -> None:
        self.width, self.height, self.digest = width, height, sha256(recipe).digest()
        self.is_opaque, self.load = is_opaque, load
        self._is_large = width * height > LARGE_PIXELS

    @property
    def pixels(self) -> Pixels:
        return self.halved(0).pixels

    def window(self, scale: float, repeats: tuple[bool, bool]) -> BitmapWindow:
        """`scale` is in frame pixels for each of its own."""
        is_coarser = self._is_large and scale < 1
        whole = self.halved(min(_MOST_HALVINGS, int(1e-6 - math.log2(scale))) if is_coarser else 0)
        pixel = complex(self.width / whole.width, self.height / whole.height)
        return BitmapWindow(whole, Matrix.placing(0j, pixel), repeats)

    def halved(self, halvings: int) -> Bitmap:
        """It is shared by the frames that are being drawn, and is decoded when its pixels are first read."""
        recipe = self.digest + bytes([halvings])
        width, height = -(-self.width >> halvings), -(-self.height >> halvings)

        def make() -> Bitmap:
            if self._is_large:
                return self.load(halvings)
            # The cel cache takes what is asked for a second time, such as the cels of a loop.
            return CELS.get(recipe, lambda: (self.load(halvings), self.byte_count))

        return RECENT_WINDOWS.get(recipe, lambda: DeferredBitmap(width, height, recipe, make))
