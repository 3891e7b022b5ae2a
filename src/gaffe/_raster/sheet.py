"""A surface to draw on, and its place in the frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gaffe._base.color import CLEAR, Color
from gaffe._jit.kernels import Bytes, Canvas, Four, Picture, Three, kernel
from gaffe._raster.blending import NO_TINT, blend_span, is_tinted, tint_span
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.memory import address_of, pixels_at


class Box(NamedTuple):
    """Whole pixels from left and top, up to right and bottom."""

    left: int
    top: int
    right: int
    bottom: int

    def __bool__(self) -> bool:
        return self.left < self.right and self.top < self.bottom

    def __and__(self, other: Box) -> Box:
        a, b, c, d = self
        e, f, g, h = other
        return Box(a if a > e else e, b if b > f else f, c if c < g else g, d if d < h else h)

    def __or__(self, other: Box) -> Box:
        if not (self and other):
            return self or other
        a, b, c, d = self
        e, f, g, h = other
        return Box(a if a < e else e, b if b < f else f, c if c > g else g, d if d > h else h)

    def grown(self, margin: int) -> Box:
        if not (margin and self):
            return self
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, x: int, y: int) -> Box:
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def shrunk(self, halvings: int) -> Box:
        """The pixels that hold this box on a coarser grid."""
        if not (halvings and self):
            return self
        left, top, right, bottom = self
        return Box(left >> halvings, top >> halvings, -(-right >> halvings), -(-bottom >> halvings))


NOWHERE = Box(0, 0, 0, 0)


class Sheet:
    """The pixels of `box`, on the frame's grid halved `halvings` times. Only wide blurs halve it."""

    def __init__(self, box: Box, halvings: int = 0, color: Color = CLEAR) -> None:
        self.box, self.halvings = box, halvings
        self.width, self.height = box.right - box.left, box.bottom - box.top
        self.view: Three = (0.5**halvings, float(box.left), float(box.top))
        self.pixels: Canvas = np.empty((self.height, self.width), np.uint32)
        _fill(self.pixels, 0 if color is CLEAR else _as_pixel(color))

    def lay(self, source: Sheet, mode: int, tint: Four = NO_TINT) -> None:
        """Blends in a sheet of the same grid."""
        left, top = source.box.left - self.box.left, source.box.top - self.box.top
        _lay(self.pixels, source.pixels, left, top, tint, mode, np.empty(4 * source.width, np.uint8))


def as_tint(color: Color) -> Four:
    red, green, blue, alpha = color
    return float(red), float(green), float(blue), float(alpha)


def _as_pixel(color: Color) -> int:
    channels = [int(min(1.0, value) * 255 + 0.5) if value > 0 else 0 for value in color]
    return int.from_bytes(bytes(min(channel, channels[3]) for channel in channels), "little")


@kernel
def _lay(canvas: Canvas, source: Picture, left: int, top: int, tint: Four, mode: int, scratch: Bytes) -> None:
    height, width = canvas.shape
    start = max(left, 0)
    count = min(left + source.shape[1], width) - start
    if count <= 0:
        return
    gil = spend(HELD, count * source.shape[0])
    for y in range(max(top, 0), min(top + source.shape[0], height)):
        row = address_of(source) + 4 * ((y - top) * source.shape[1] + start - left)
        if is_tinted(tint):
            tint_span(address_of(scratch), row, count, tint)
            row = address_of(scratch)
        blend_span(address_of(canvas) + 4 * (y * width + start), row, 0, count, mode)
    settle(gil)


@kernel
def _fill(canvas: Canvas, color: int) -> None:
    """Unlike numpy, keeps the GIL for a small sheet."""
    gil, pixels = spend(HELD, canvas.size), pixels_at(address_of(canvas))
    for index in range(canvas.size):
        pixels[index] = color
    settle(gil)
