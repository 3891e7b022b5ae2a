"""SVG pictures: a bitmap for each step of scale, whose pixels are made when a frame needs them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gaffe._base.bitmap import Bitmap, DeferredBitmap
from gaffe._base.cel_cache import CELS, with_mipmaps
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Pair
from gaffe._base.tiled_bitmap import TiledBitmap, fits
from gaffe._media.image.bitmaps import keyed
from gaffe._media.image.pictures import Picture
from gaffe._media.svg.drawing import Drawing
from gaffe._media.svg.reader import read_svg

# A bitmap of more pixels than this is tiled.
_PLAIN_PIXELS = 600_000
# resvg works in single precision, which cannot place an edge on a picture wider than this.
_FINEST_SIDE = 1 << 22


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
        while not self.drawing.tile_side and not fits(*self._pixels(scale)):
            scale = self._rounded_up(scale * 0.6)
        width, height = self._pixels(scale)
        recipe = self.drawing.svg.digest + repr((self.corner, self.size, self.clear, width, height)).encode()
        draw = partial(self._drawn, complex(self.size.real / width, self.size.imag / height))

        def make() -> tuple[Bitmap, int]:
            if fits(width, height, _PLAIN_PIXELS):
                plain = DeferredBitmap(width, height, recipe, partial(draw, 0, 0, width, height))
                return plain, with_mipmaps(plain)
            side = self.drawing.tile_side or max(width, height)
            halved = partial(self.bitmap, scale / 2)
            return TiledBitmap(width, height, recipe, side, lambda *box: draw(*box).pixels, halved), 0

        bitmap = CELS.get(recipe, make, at_once=True)
        bitmap.source = self
        return bitmap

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
        """To a power of two, or one and a half times one."""
        longest, scale = max(self.size.real, self.size.imag), min(scale, self.drawing.finest_scale)
        wanted = min(scale, _FINEST_SIDE / longest) if scale * longest > 1 else 1 / longest
        power = math.ldexp(1, math.ceil(math.log2(wanted) - 1e-9))
        return 0.75 * power if wanted <= 0.75 * power else power

    def _pixels(self, scale: float) -> tuple[int, int]:
        width, height = (max(1, math.ceil(side * scale - 1e-6)) for side in (self.size.real, self.size.imag))
        return width, height

    def _drawn(self, pixel: Pair, left: int, top: int, width: int, height: int) -> Bitmap:
        """A rectangle of the bitmap whose pixels have the size `pixel`."""
        corner = self.corner + complex(left * pixel.real, top * pixel.imag)
        bitmap = self.drawing.render(corner, complex(width * pixel.real, height * pixel.imag), width, height)
        return keyed(bitmap, self.clear) if self.clear else bitmap


def load_svg(data: bytes, path: Path, files: Files, warn: Warn) -> Picture:
    document = read_svg(data, path, files, warn)
    return SvgPicture(Drawing.of(document, document.content), 0j, document.size)
