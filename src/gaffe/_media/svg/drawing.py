"""An SVG's natural size, and any rectangle of it as pixels."""

from __future__ import annotations

import os
import re
import zlib
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from html import escape
from xml.etree.ElementTree import Element, tostring

import numpy as np
from resvg_py import svg_to_bytes

from gaffe._base.bitmap import Bitmap
from gaffe._base.cel_cache import CELS
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.geometry import Pair
from gaffe._media.image.bitmaps import decode
from gaffe._media.svg.patterns import largest_tile
from gaffe._media.svg.tree import DPI, NAMESPACE, numbers_in, pixels_in
from gaffe._media.xml_tree import local_name

_BROWSER_SIZE = 300.0, 150.0
_LEAST_SIDE, _MOST_SIDE = 1e-3, 1e7
_BACKGROUND = re.compile(r"(?:^|;)\s*background(?:-color)?\s*:\s*(#\w+|\w+\([^()]*\)|\w+)\s*(?:;|$)")
_FILTER_USE = re.compile(r"""\bfilter\s*[:=][\s"]*[\w-]+\(""")
_SERIF = ("Times New Roman", "Liberation Serif", "Noto Serif", "DejaVu Serif")
_MONOSPACE = ("Menlo", "Consolas", "DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono")
# resvg takes a `#name` that is no element's for the name of a file. In this folder it finds none.
_to_png = partial(svg_to_bytes, dpi=DPI, resources_dir=os.devnull)


@dataclass(frozen=True, eq=False)
class Drawing:
    name: str
    size: Pair
    markup: str
    has_text: bool
    has_filters: bool
    pattern_side: float
    is_confined: bool

    @staticmethod
    def of(root: Element, name: str, files: Files, with_background: bool = True) -> Drawing:
        width, height = _natural_size(root, name)
        root.attrib |= {"x": "0", "y": "0", "width": repr(width), "height": repr(height)}
        # The window clips already. A second clip would cost a layer, and soften the picture's own edge.
        root.set("overflow", "visible")
        markup = tostring(root, encoding="unicode")
        if with_background and (background := _BACKGROUND.search(root.get("style", ""))):
            fill = escape(f"fill:{background[1]};stroke:none")
            markup = f'<path d="M0 0H{width}V{height}H0Z" style="{fill}"/>{markup}'
        has_text = "data:image/svg" in markup or any(local_name(part.tag) == "text" for part in root.iter())
        has_filters = bool(_FILTER_USE.search(markup))
        return Drawing(
            name,
            complex(width, height),
            markup,
            has_text,
            has_filters,
            largest_tile(root, max(width, height)),
            files.is_confined,
        )

    @cached_property
    def digest(self) -> bytes:
        return sha256(f"{self.is_confined}{self.markup}".encode(errors="surrogatepass")).digest()

    def render(self, corner: Pair, size: Pair, width: int, height: int) -> Bitmap:
        """A rectangle of natural pixels, stretched over a bitmap of that width and height."""

        def make() -> tuple[bytes, int]:
            return (data := zlib.compress(self._rendered(corner, size, width, height).pixels, 1)), len(data)

        packed = CELS.get((self.digest, corner, size, width, height), make, at_once=True)
        return Bitmap(np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, width, 4))

    def _rendered(self, corner: Pair, size: Pair, width: int, height: int) -> Bitmap:
        # The file's root sits inside ours, so that its percentages keep their meaning. Ours undoes any
        # CSS rule for `svg` that would otherwise act twice.
        markup = (
            f'<svg xmlns="{NAMESPACE}" width="{width}" height="{height}" preserveAspectRatio="none" '
            f'viewBox="{corner.real} {corner.imag} {size.real} {size.imag}" '
            f'style="opacity:1;filter:none;font-size:16px">{self.markup}</svg>'
        )
        try:
            png = (
                _with_fonts(markup, self.is_confined)
                if self.has_text
                else _to_png(markup, skip_system_fonts=True)
            )
        except ValueError as error:
            raise Fault(f"cannot draw `{self.name}`: {error}", "export it as plain SVG") from None
        return decode(png, self.name).bitmap


def _with_fonts(markup: str, is_confined: bool) -> bytes:
    """Installed fonts lie outside any root."""
    from gaffe._media.text.font_catalog import DEFAULT_FAMILY, bundled_files, first_family

    def generic(word: str, families: tuple[str, ...]) -> str:
        return first_family(families) if not is_confined and re.search(word, markup) else DEFAULT_FAMILY

    return _to_png(
        markup,
        skip_system_fonts=is_confined,
        font_files=[str(path) for path in bundled_files()],
        font_family=DEFAULT_FAMILY,
        sans_serif_family=DEFAULT_FAMILY,
        cursive_family=DEFAULT_FAMILY,
        fantasy_family=DEFAULT_FAMILY,
        serif_family=generic("(?<!sans-)serif", _SERIF),
        monospace_family=generic("monospace", _MONOSPACE),
    )


def _natural_size(root: Element, name: str) -> tuple[float, float]:
    width, height = pixels_in(root.get("width", "")), pixels_in(root.get("height", ""))
    box = numbers_in(root.get("viewBox", ""))
    if len(box) == 4 and min(box[2:]) > 0:
        if width is None:
            width = box[2] if height is None else height * box[2] / box[3]
        if height is None:
            height = width * box[3] / box[2]
    size = _BROWSER_SIZE[0] if width is None else width, _BROWSER_SIZE[1] if height is None else height
    if not all(_LEAST_SIDE <= side <= _MOST_SIDE for side in size):
        raise Fault(
            f"`{name}` has a size of {size[0]:g} × {size[1]:g} px",
            f"give it a `width` and `height` from {_LEAST_SIDE} to {_MOST_SIDE:,.0f} px",
        )
    return size
