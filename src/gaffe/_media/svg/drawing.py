"""An SVG that is ready to be drawn: any rectangle of it as pixels, kept in memory and on disk."""

from __future__ import annotations

import math
import zlib
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.cel_cache import CELS
from gaffe._base.diagnostics import Fault
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.geometry import Matrix, Pair
from gaffe._media.svg import filters
from gaffe._media.svg.patterns import largest_tile
from gaffe._media.svg.renderer import PlainSvg, rasterize
from gaffe._media.svg.tiling import tile_side
from gaffe._media.svg.tree import Document, markup_of

_DISK = DiskCache("drawings")
_PATTERN_SIDE = 4096
# No checksum, which takes a third of zlib's time. The disk cache has its own.
_RAW = -zlib.MAX_WBITS
_WIDEST_MARGIN = 2048


@dataclass(frozen=True, eq=False)
class Drawing:
    """It gets no sharper above `finest_scale`. With no `tile_side` it has to be drawn in one piece.

    Its ink lies below and to the right of `start`.
    """

    name: str
    size: Pair
    svg: PlainSvg
    finest_scale: float
    tile_side: int | None
    start: Pair = 0j

    @staticmethod
    def of(document: Document, content: Element) -> Drawing:
        """`content` is the document's, or a copy with less in it. What resvg refuses is reported here."""
        if (pattern_side := largest_tile(content, document.size)) > 2 * _PATTERN_SIDE:
            raise Fault(
                f"`{document.name}` has a pattern whose tile is over {2 * _PATTERN_SIDE} px across",
                "make the tile smaller",
            )
        drawing = Drawing(
            document.name,
            document.size,
            PlainSvg(markup_of(content, document.size), document.fonts),
            min(_PATTERN_SIDE / max(pattern_side, 1e-9), filters.finest_scale(content)),
            tile_side(content),
        )
        drawing.render(0j, drawing.size, 1, 1)
        return drawing

    def render(self, corner: Pair, size: Pair, width: int, height: int) -> Bitmap:
        """A rectangle of natural pixels, stretched over a bitmap of that width and height."""
        key = f"{self.svg.digest.hex()} {self.start} {corner} {size} {width} {height}"

        def draw() -> bytes:
            scale = complex(width / size.real, height / size.imag)
            placed = Matrix.placing(0j, scale) @ Matrix.placing(-corner)
            if self.tile_side:
                return zlib.compress(rasterize(self.svg, self.name, placed, width, height).data, 1, _RAW)
            return zlib.compress(self._in_one_piece(placed, width, height).tobytes(), 1, _RAW)

        def load() -> tuple[bytes, int]:
            return (data := _DISK.get_or_make(f"{_code()} {key}", draw)), len(data)

        # Drawn art packs to about a hundredth, and unpacks twenty times as fast as it is drawn.
        pixels = zlib.decompress(CELS.get(key, load, at_once=True), _RAW, bufsize=4 * width * height)
        return Bitmap(np.frombuffer(pixels, np.uint8).reshape(height, width, 4))

    def _in_one_piece(self, placed: Matrix, width: int, height: int) -> Pixels:
        """resvg goes wrong where a layer or a filter reaches over twice the bitmap's size beyond it.

        So a cel far inside a sheet gets a margin above and to its left, and a failing filter one all round.
        """
        svg, start = (
            PlainSvg(filters.at_scale(self.svg.markup, placed.xx), self.svg.fonts),
            placed.apply(self.start),
        )
        before = [
            min(_WIDEST_MARGIN, max(0, math.ceil((-place - 2 * side + 4) / 3)))
            for place, side in ((start.real, width), (start.imag, height))
        ]
        margin = 0
        while True:
            left, top = before[0] + margin, before[1] + margin
            moved = Matrix.placing(complex(left, top)) @ placed
            try:
                pixels = rasterize(svg, self.name, moved, left + width + margin, top + height + margin)
                return pixels[top : top + height, left : left + width]
            except Fault as fault:
                margin = max(3 * margin, max(width, height) // 4, 8)
                if "assertion failed: src" not in fault.message or margin > _WIDEST_MARGIN:
                    raise


@cache
def _code() -> str:
    return fingerprint(Path(__file__).parent.glob("*.py"), version("resvg"))
