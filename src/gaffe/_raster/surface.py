"""A surface to draw on, its place in the frame, and the forms in which kernels take their arguments."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._base.color import CLEAR, Color
from gaffe._base.geometry import Floats
from gaffe._jit.kernels import Canvas, Four, Table, Three
from gaffe._raster.kernels import blending

NO_TINT = (1.0, 1.0, 1.0, 1.0)


class PixelBox(NamedTuple):
    """Whole pixels from left and top, up to right and bottom."""

    left: int
    top: int
    right: int
    bottom: int

    def __bool__(self) -> bool:
        return self.left < self.right and self.top < self.bottom

    def __and__(self, other: PixelBox) -> PixelBox:
        a, b, c, d = self
        e, f, g, h = other
        return PixelBox(a if a > e else e, b if b > f else f, c if c < g else g, d if d < h else h)

    def __or__(self, other: PixelBox) -> PixelBox:
        if not (self and other):
            return self or other
        a, b, c, d = self
        e, f, g, h = other
        return PixelBox(a if a < e else e, b if b < f else f, c if c > g else g, d if d > h else h)

    def grown(self, margin: int) -> PixelBox:
        if not (margin and self):
            return self
        return PixelBox(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, x: int, y: int) -> PixelBox:
        return PixelBox(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def shrunk(self, halvings: int) -> PixelBox:
        """The pixels that hold this box on a coarser grid."""
        if not (halvings and self):
            return self
        left, top, right, bottom = self
        return PixelBox(left >> halvings, top >> halvings, -(-right >> halvings), -(-bottom >> halvings))


NOWHERE = PixelBox(0, 0, 0, 0)


class Surface:
    """The pixels of `box`, on the frame's grid halved `halvings` times. Only wide blurs halve it."""

    def __init__(self, box: PixelBox, halvings: int = 0, color: Color | None = CLEAR) -> None:
        """With no `color`, its pixels are left for the caller to set."""
        self.box, self.halvings = box, halvings
        self.width, self.height = box.right - box.left, box.bottom - box.top
        self.view: Three = (0.5**halvings, float(box.left), float(box.top))
        self.pixels: Canvas = np.empty((self.height, self.width), np.uint32)
        if color is not None:
            blending.fill(self.pixels, 0 if color is CLEAR else _as_pixel(color))

    def lay(self, source: Surface, mode: int, tint: Four = NO_TINT) -> None:
        """Blends in a surface of the same grid."""
        left, top = source.box.left - self.box.left, source.box.top - self.box.top
        blending.lay(self.pixels, source.pixels, left, top, tint, mode)


def as_tint(color: Color) -> Four:
    red, green, blue, alpha = color
    return float(red), float(green), float(blue), float(alpha)


def _as_pixel(color: Color) -> int:
    channels = [int(min(1.0, value) * 255 + 0.5) if value > 0 else 0 for value in color]
    return int.from_bytes(bytes(min(channel, channels[3]) for channel in channels), "little")


def as_table(values: Floats, rows: int, columns: int) -> Table:
    """Kernels check no bounds, so the shape is checked here."""
    if values.shape != (rows, columns):
        raise ValueError(f"expected {rows} × {columns} numbers, not the shape {values.shape}")
    return np.ascontiguousarray(values, np.float64)


def packed(pixels: Pixels) -> Canvas:
    """Each pixel as one word, with red in its lowest byte."""
    return np.ascontiguousarray(pixels).view(np.uint32)[:, :, 0]
