"""Pixels to palette indices."""

from __future__ import annotations

import numpy as np
from PIL import Image

from gaffe._base.bitmap import Pixels
from gaffe._output.palette import CLEAR_INDEX, LEAST_ALPHA, pack

_MIXED = 16
# Below 1, a colour close to an entry is shown plain rather than speckled with far ones.
_CARRIED_ERROR = 0.6
_LUMA = (0.2126, 0.7152, 0.0722)


class Dither:
    """Shows a palette's own colours exactly, and any other as an ordered pattern of those near it.

    An index depends only on the pixel's colour and place, so what stands still cannot flicker.
    """

    def __init__(self, colors: Pixels, size: tuple[int, int]) -> None:
        width, height = size
        self._exact = np.full(1 << 24, CLEAR_INDEX, np.uint8)
        self._exact[pack(np.pad(colors, ((0, 0), (0, 1))))] = np.arange(len(colors))
        self._mixes = _mixes(colors).ravel()
        thresholds = np.tile(_bayer(), (height // 8 + 1, width // 8 + 1))[:height, :width]
        self._ranks = thresholds >> 2
        # The mixes are for 6-bit colours; the two bits that they drop are dithered too.
        self._nudges = np.repeat(thresholds[..., np.newaxis] & 3, 4, axis=2)

    def indices(self, pixels: Pixels) -> Pixels:
        """For straight RGBA pixels. Those less than half opaque are clear. Any thread may call it."""
        indices: Pixels = self._exact.take(pack(pixels))
        nudged = pack(np.minimum(pixels, 252) + self._nudges)
        cells = (nudged & 0xFC) << 2 | nudged & 0xFC00 | (nudged & 0xFC0000) >> 2
        np.copyto(indices, self._mixes.take(cells | self._ranks), where=indices == CLEAR_INDEX)
        indices[pixels[..., 3] < LEAST_ALPHA] = CLEAR_INDEX
        return indices


def _mixes(colors: Pixels) -> Pixels:
    """For each 6-bit colour (blue, green, red), 16 entries from dark to light that average near it."""
    by_luma = np.argsort(colors @ _LUMA, kind="stable").astype(np.uint8)
    ordered = colors[by_luma]
    palette = Image.new("P", (1, 1))
    palette.putpalette(ordered.tobytes())
    wanted = 4 * np.indices((64, 64, 64), np.float32).reshape(3, 512, 512)[::-1].transpose(1, 2, 0).copy()
    error = np.zeros_like(wanted)
    picks = []
    for _ in range(_MIXED):
        # Pillow rounds a colour down to 6 bits before it looks for the nearest.
        aim = Image.fromarray((wanted + _CARRIED_ERROR * error + 2).clip(0, 255).astype(np.uint8))
        picks.append(np.asarray(aim.quantize(palette=palette, dither=Image.Dither.NONE)))
        error += wanted - ordered.take(picks[-1], axis=0)
    mixes: Pixels = by_luma[np.sort(np.stack(picks, axis=-1), kind="stable")]
    return mixes


def _bayer() -> Pixels:
    """The 8 × 8 matrix of thresholds from 0 to 63."""
    matrix = np.zeros((1, 1), np.uint8)
    for _ in range(3):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    return matrix
