"""Glyphs that have colours of their own, such as emoji, as bitmaps."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import uharfbuzz as hb

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix
from gaffe._media.image.bitmaps import decode
from gaffe._media.text.fonts import Font

_LONGEST_SIDE = 2048


@lru_cache(maxsize=64)
def color_bitmap(font: Font, glyph: int, scale: float, foreground: Color) -> tuple[Bitmap, Matrix] | None:
    """The glyph, and the map from its pixels to font units with y down. None if it covers nothing.

    Layers are painted at `scale` pixels to the unit; those without a colour take `foreground`.
    A glyph that is a picture keeps its own pixels.
    """
    box = font.shaper.get_glyph_extents(glyph)
    if box is None or not (box.width and box.height):
        return None
    if png := font.shaper.get_glyph_color_png(glyph):
        bitmap = decode(png.data, font.name).bitmap
        pixel = complex(box.width / bitmap.width, -box.height / bitmap.height)
        return bitmap, Matrix.placing(complex(box.x_bearing, -box.y_bearing), pixel)
    scale = min(scale, _LONGEST_SIDE / max(abs(box.width), abs(box.height)))
    painter = hb.RasterPaint()
    painter.transform = (scale, 0, 0, scale, 0, 0)
    painter.foreground = hb.Color(*bytes.fromhex(foreground.css[1:].ljust(8, "f")))
    if not (painter.set_glyph_extents(box) and painter.paint_glyph_or_fail(font.shaper, glyph)):
        return None
    image = painter.render()
    left, bottom, width, height, _ = image.extents
    # HarfBuzz gives BGRA, from the bottom row up.
    pixels = np.frombuffer(image.buffer, np.uint8).reshape(height, width, 4)[::-1, :, [2, 1, 0, 3]]
    corner = complex(left, -bottom - height) / scale
    return Bitmap(np.ascontiguousarray(pixels)), Matrix.placing(corner, (1 + 1j) / scale)
