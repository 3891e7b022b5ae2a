"""SVG pictures: drawn once for each power-of-two scale, and only in part when that would be huge."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap, DeferredBitmap
from gaffe._base.cel_cache import CELS, with_mipmaps
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Matrix, Pair
from gaffe._media.image.bitmaps import keyed
from gaffe._media.image.pictures import Picture
from gaffe._media.svg.drawing import Drawing
from gaffe._media.svg.tree import read_svg

_WHOLE_PIXELS = 4096 * 4096
_WINDOW_PIXELS = 8192 * 8192
_TILE = 512
# Pixels kept beyond what is seen, so that filtering and the soft outline never meet a window's edge.
_MARGIN = 8
# resvg works in single precision, which cannot place an edge on a picture wider than this.
_FINEST_SIDE = 1 << 22
_PATTERN_SIDE = 4096
# A picture of so many pixels is first drawn this small, to see whether it has holes.
_WORTH_A_GLANCE, _GLANCE = 1_000_000, 16


class _Cut(NamedTuple):
    """Along one axis: the pixels from `start` to `end` of a picture that is `whole` pixels long."""

    start: int
    end: int
    whole: int

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True, eq=False)
class SvgPicture:
    """The rectangle of a drawing that starts at `corner`."""

    drawing: Drawing
    corner: Pair
    size: Pair
    clear: tuple[int, int, int] | None = None

    @property
    def has_alpha(self) -> bool:
        return True

    def bitmap(self, scale: float) -> Bitmap:
        scale = self._rounded_up(scale)
        while not _fits(*self._whole(scale), _WHOLE_PIXELS):
            scale /= 2
        return self._rendered(*self._whole(scale))

    def window(self, scale: float, corner: Pair, size: Pair) -> tuple[Bitmap, Matrix]:
        across, down = self._cuts(self._rounded_up(scale), corner, size)
        return self._rendered(across, down), Matrix.placing(*self._placement(across, down))

    def cels(self, columns: int, rows: int) -> tuple[Picture, ...]:
        width, height = self.size.real / columns, self.size.imag / rows
        return tuple(
            replace(
                self, corner=self.corner + complex(column * width, row * height), size=complex(width, height)
            )
            for row in range(rows)
            for column in range(columns)
        )

    def without(self, color: tuple[int, int, int]) -> Picture:
        return replace(self, clear=color)

    def _rounded_up(self, scale: float) -> float:
        longest = max(self.size.real, self.size.imag)
        if self.drawing.pattern_side > 0:
            scale = min(scale, _PATTERN_SIDE / self.drawing.pattern_side)
        wanted = min(scale, _FINEST_SIDE / longest) if scale * longest > 1 else 1 / longest
        # A turned matrix of scale 1 can measure a hair over 1.
        return math.ldexp(1, math.ceil(math.log2(wanted) - 1e-9))

    def _whole(self, scale: float) -> tuple[_Cut, _Cut]:
        width, height = (max(1, math.ceil(side * scale - 1e-6)) for side in (self.size.real, self.size.imag))
        return _Cut(0, width, width), _Cut(0, height, height)

    def _cuts(self, scale: float, corner: Pair, size: Pair) -> tuple[_Cut, _Cut]:
        across, down = self._whole(scale)
        if _fits(across, down, _WHOLE_PIXELS):
            return across, down
        # A filter needs what lies beyond a window; without it a blur fades away.
        if self.drawing.has_filters:
            return self._cuts(scale / 2, corner, size)
        across = _tiles(corner.real / self.size.real, (corner + size).real / self.size.real, across.whole)
        down = _tiles(corner.imag / self.size.imag, (corner + size).imag / self.size.imag, down.whole)
        return (across, down) if _fits(across, down, _WINDOW_PIXELS) else self._cuts(scale / 2, corner, size)

    def _placement(self, across: _Cut, down: _Cut) -> tuple[Pair, Pair]:
        """Where a bitmap starts and the size of its pixels, in natural pixels."""
        pixel = complex(self.size.real / across.whole, self.size.imag / down.whole)
        return complex(across.start * pixel.real, down.start * pixel.imag), pixel

    def _rendered(self, across: _Cut, down: _Cut) -> Bitmap:
        def make() -> tuple[Bitmap, int]:
            return (bitmap := self._promised(across, down)), with_mipmaps(bitmap)

        return CELS.get((self, across, down), make, at_once=True)

    def _promised(self, across: _Cut, down: _Cut) -> Bitmap:
        (start, pixel), width, height = self._placement(across, down), across.length, down.length
        area = self.corner + start, complex(width * pixel.real, height * pixel.imag)
        draw = partial(self._drawn, *area)
        if self.drawing.has_text:  # Only its pixels tell which fonts it got.
            return draw(width, height)
        recipe = self.drawing.digest + repr((area, width, height, self.clear)).encode()

        def may_be_opaque() -> bool:
            return width * height < _WORTH_A_GLANCE or draw(_GLANCE, _GLANCE).is_opaque

        return DeferredBitmap(width, height, recipe, partial(draw, width, height), may_be_opaque)

    def _drawn(self, corner: Pair, size: Pair, width: int, height: int) -> Bitmap:
        bitmap = self.drawing.render(corner, size, width, height)
        return keyed(bitmap, self.clear) if self.clear else bitmap


def load_svg(data: bytes, path: Path, files: Files, warn: Warn) -> Picture:
    return svg_picture(Drawing.of(read_svg(data, path, files, warn), str(path), files))


def svg_picture(drawing: Drawing) -> SvgPicture:
    if drawing.pattern_side > 2 * _PATTERN_SIDE:
        raise Fault(
            f"`{drawing.name}` has a pattern whose tile is over {2 * _PATTERN_SIDE} px across",
            "make the tile smaller",
        )
    drawing.render(0j, drawing.size, 1, 1)  # What resvg refuses is reported now, not in mid-film.
    return SvgPicture(drawing, 0j, drawing.size)


def _fits(across: _Cut, down: _Cut, pixels: int) -> bool:
    return across.length * down.length <= pixels and max(across.length, down.length) <= limits.FRAME_SIDE


def _tiles(start: float, end: float, whole: int) -> _Cut:
    """The whole tiles, at least one, that cover the part between two shares of an axis."""
    low = min(start, 1.0) * whole - _MARGIN if start > 0 else 0
    high = max(end, 0.0) * whole + _MARGIN if end < 1 else whole
    first = max(0, math.floor(low / _TILE))
    return _Cut(first * _TILE, min(whole, max(first + 1, math.ceil(high / _TILE)) * _TILE), whole)
