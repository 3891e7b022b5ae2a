"""Gaussian blurs: how far one reaches, on how coarse a grid it is made, and the boxes that stand for it.

The boxes have ends of fractional weight, which makes the variance exact, so sigma can animate from 0.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Pair
from gaffe._raster.kernels.blur import PASSES, STEP_BYTES, box_blur
from gaffe._raster.surface import PixelBox, Surface, as_tint

# A wider blur is made on a coarser grid, which bounds its margins.
_WIDEST_SIGMA = 16.0
_LIMIT = 1e12


class Spread(NamedTuple):
    """A blur, then a move. Both are in the pixels of a grid `coarser` halvings below the target's."""

    coarser: int
    sigma: float
    offset: Pair

    @staticmethod
    def of(sigma: float, offset: Pair, halvings: int) -> Spread:
        """From frame pixels, for a target that is halved `halvings` times."""
        sigma = min(sigma, _LIMIT) / 2**halvings if sigma > 0 else 0.0
        coarser = math.ceil(math.log2(sigma / _WIDEST_SIGMA)) if sigma > _WIDEST_SIGMA else 0
        if not abs(offset.real) + abs(offset.imag) < _LIMIT:
            offset = complex(_LIMIT, _LIMIT)
        return Spread(coarser, sigma / 2**coarser, offset / 2 ** (halvings + coarser))

    @property
    def margin(self) -> int:
        """With room to move by part of a pixel, and to stretch to the target's grid."""
        return _reach(self.sigma) + 2

    def source(self, window: PixelBox) -> PixelBox:
        """The pixels of the coarser grid that reach a window of the target."""
        return (
            window.shrunk(self.coarser)
            .moved(-round(self.offset.real), -round(self.offset.imag))
            .grown(self.margin)
        )

    def result(self, content: PixelBox) -> PixelBox:
        """The pixels of the target that content on the target's grid reaches."""
        box = content.shrunk(self.coarser).moved(round(self.offset.real), round(self.offset.imag))
        return PixelBox(*(side << self.coarser for side in box.grown(self.margin)))


def _box(sigma: float) -> tuple[int, float]:
    """The radius within which weights are 1, and the weight just beyond."""
    variance = sigma * sigma / PASSES
    radius = int((math.sqrt(12 * variance + 1) - 1) / 2)
    return radius, (2 * radius + 1) * (radius * (radius + 1) - 3 * variance) / (
        6 * (variance - (radius + 1) ** 2)
    )


def _reach(sigma: float) -> int:
    """How many pixels a blur spreads."""
    return PASSES * (_box(sigma)[0] + 1) if sigma else 0


def blur(surface: Surface, sigma: float, color: Color | None = None, gain: float = 1.0) -> None:
    """Blurs in place, as if all around were clear. With `color`, the result is the alpha in that colour.

    `gain` stops where a pixel is opaque, which keeps its hue.
    """
    radius, end_weight = _box(sigma)
    halfway = np.empty(8 * surface.pixels.size, np.uint8)
    strips = np.empty(3 * STEP_BYTES * (max(surface.width, surface.height) + 2 * radius + 2), np.uint8)
    paint = (0.0, 0.0, 0.0, 0.0) if color is None else as_tint(color)
    box_blur(surface.pixels, radius, end_weight, color is not None, paint, float(gain), halfway, strips)
