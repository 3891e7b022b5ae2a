"""A drawn frame in the forms that files want."""

from __future__ import annotations

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._raster.kernels import convert as kernels
from gaffe._raster.surface import packed


def unpremultiply(pixels: Pixels) -> Pixels:
    """Straight RGBA, in a new array. Clear pixels are black."""
    straight = np.empty(pixels.shape, np.uint8)
    kernels.unpremultiply(packed(straight), packed(pixels))
    return straight


def to_yuv420(pixels: Pixels) -> Pixels:
    """The Y, U and V planes, one after another, as 1½ height × width: BT.709, limited range.

    An odd side is made even by repeating its edge. Alpha is ignored.
    """
    height, width = (side + side % 2 for side in pixels.shape[:2])
    planes = np.empty((height * 3 // 2, width), np.uint8)
    kernels.to_yuv420(planes.reshape(-1), packed(pixels), np.empty(kernels.SCRATCH_BYTES, np.uint8))
    return planes
