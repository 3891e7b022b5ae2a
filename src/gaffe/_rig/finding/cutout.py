"""A figure's outline on its page, and how it is lifted off."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.geometry import Floats
from gaffe._rig.skinning.matte import Matte, cut, resized

# Paper has a grain, so all that is nearly as light as its mean becomes white.
_WHITE = 0.95
_ROWS_AT_ONCE = 256


class Cutout(NamedTuple):
    """`window` is the left, top, right and bottom of a part of the picture, as shares of its sides.

    `alpha` and `paper`, of any size, stretch over that. `paper` is the page's colour as it was lit, or None
    if the picture has its own alpha. If it `evens`, the paper becomes white, and the ink as much brighter.
    """

    window: Floats
    alpha: Pixels
    paper: Pixels | None
    evens: bool

    def digest(self) -> bytes:
        planes = [np.asarray(plane) for plane in (self.window, self.alpha, self.paper) if plane is not None]
        described = repr([self.evens, _WHITE, *(plane.shape for plane in planes)]).encode()
        return sha256(described + b"".join(plane.tobytes() for plane in planes)).digest()

    def lift(self, page: Bitmap) -> Bitmap:
        """The page at the same size, clear but for the figure."""
        left, top, right, bottom = map(int, np.rint(self.window * ((page.width, page.height) * 2)))
        part, paper = page.pixels[top:bottom, left:right].copy(), self.paper
        pixels = np.zeros((page.height, page.width, 4), np.uint8)
        if not part.size:
            return Bitmap(pixels)
        if paper is not None and self.evens:
            light = resized(paper, right - left, bottom - top)
            for start in range(0, len(part), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                gain = np.float32(255 / _WHITE) / np.maximum(light[rows], 1)
                part[rows, :, :3] = np.minimum(part[rows, :, :3] * gain + 0.5, part[rows, :, 3:])
            paper = np.full((1, 1, 3), 255, np.uint8)
        pixels[top:bottom, left:right] = cut(Bitmap(part), Matte(self.alpha, paper)).pixels
        return Bitmap(pixels)
