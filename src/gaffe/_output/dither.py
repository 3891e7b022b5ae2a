"""Pixels to palette indices."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gaffe._base.bitmap import Pixels
from gaffe._output.palette import CLEAR_INDEX, LEAST_ALPHA, Packed, pack

_MIXED = 16
# Error that no near entry can undo is cut off at this many times the first miss, or far ones would speckle.
_REACH = 2
# Rows converted at a time, so that the steps between stay in the processor's cache. A multiple of 8.
_BAND = 64
_LUMA = (0.2126, 0.7152, 0.0722)


class Dither:
    """Shows a palette's own colours exactly, and any other as an ordered pattern of those near it.

    An index depends only on the pixel's colour and place, so what stands still cannot flicker.
    """

    def __init__(self, colors: Pixels, width: int) -> None:
        self.colors = colors
        self._exact = np.full(1 << 24, CLEAR_INDEX, np.uint8)
        self._exact[pack(np.pad(colors, ((0, 0), (0, 1))))] = np.arange(len(colors))
        self._mixes, self._misses = (table.ravel() for table in _mixes(colors))
        thresholds = np.tile(_bayer(), (_BAND // 8, width // 8 + 1))[:, :width]
        self._ranks = thresholds >> 2
        # The mixes are for 6-bit colours; the two bits that they drop are dithered too.
        self._nudges = np.repeat(thresholds[..., np.newaxis] & 3, 4, axis=2)

    def indices(self, pixels: Pixels) -> Pixels:
        """For straight RGBA pixels. Those less than half opaque are clear. Any thread may call it."""
        return np.concatenate([self._band(pixels[top : top + _BAND]) for top in range(0, len(pixels), _BAND)])

    def misses(self, packed: Packed) -> Pixels:
        """How far each colour is from the nearest entry, in its worst channel, give or take 3."""
        return self._misses.take(_cells(packed) >> 4)

    def _band(self, pixels: Pixels) -> Pixels:
        exact = self._exact.take(pack(pixels))
        cells = _cells(pack(pixels + np.minimum(self._nudges[: len(pixels)], ~pixels)))
        indices = np.where(exact == CLEAR_INDEX, self._mixes.take(cells | self._ranks[: len(pixels)]), exact)
        indices[pixels[..., 3] < LEAST_ALPHA] = CLEAR_INDEX
        return indices


def _cells(packed: Packed) -> Packed:
    """Where the mixes of each colour begin."""
    return np.asarray((packed & 0xFC) << 2 | packed & 0xFC00 | (packed & 0xFC0000) >> 2, np.uint32)


def _mixes(colors: Pixels) -> tuple[Pixels, Pixels]:
    """For each 6-bit colour (blue, green, red): 16 entries from dark to light that average near it, and how
    far it is from the nearest.
    """
    by_luma = np.argsort(colors @ _LUMA, kind="stable").astype(np.uint8)
    ordered = colors[by_luma]
    palette = Image.new("P", (1, 1))
    palette.putpalette(ordered.tobytes())
    wanted = 4 * np.indices((64, 64, 64), np.int16).reshape(3, 512, 512)[::-1].transpose(1, 2, 0).copy()

    def nearest(aim: NDArray[np.int16]) -> Pixels:
        # Pillow rounds a colour down to 6 bits before it looks for the nearest.
        image = Image.fromarray((aim + 2).clip(0, 255).astype(np.uint8))
        return np.asarray(image.quantize(palette=palette, dither=Image.Dither.NONE))

    picks = [nearest(wanted)]
    error = wanted - ordered.take(picks[0], axis=0)
    misses = np.abs(error).max(axis=2, keepdims=True)
    reach = _REACH * misses.repeat(3, axis=2)
    while len(picks) < _MIXED:
        picks.append(nearest(wanted + error))
        error = (error + wanted - ordered.take(picks[-1], axis=0)).clip(-reach, reach)
    mixes: Pixels = by_luma[np.sort(np.stack(picks, axis=-1), kind="stable")]
    return mixes, misses.astype(np.uint8)


def _bayer() -> Pixels:
    """The 8 × 8 matrix of thresholds from 0 to 63."""
    matrix = np.zeros((1, 1), np.uint8)
    for _ in range(3):
        matrix = np.block([[4 * matrix, 4 * matrix + 2], [4 * matrix + 3, 4 * matrix + 1]])
    return matrix
