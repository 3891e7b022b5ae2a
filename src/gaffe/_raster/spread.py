"""How far a blur or a halo reaches, and on how coarse a grid it is made."""

from __future__ import annotations

import math
from typing import NamedTuple

from gaffe._base.geometry import Pair
from gaffe._raster.blur import reach
from gaffe._raster.sheet import Box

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
        return reach(self.sigma) + 2

    def source(self, window: Box) -> Box:
        """The pixels of the coarser grid that reach a window of the target."""
        return (
            window.shrunk(self.coarser)
            .moved(-round(self.offset.real), -round(self.offset.imag))
            .grown(self.margin)
        )

    def result(self, content: Box) -> Box:
        """The pixels of the target that content on the target's grid reaches."""
        box = content.shrunk(self.coarser).moved(round(self.offset.real), round(self.offset.imag))
        return Box(*(side << self.coarser for side in box.grown(self.margin)))
