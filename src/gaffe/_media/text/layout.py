"""Text set in a box, as outlines and, for glyphs with colours of their own, bitmaps."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix, Outline, Pair, as_points
from gaffe._media.paths.curves import FARTHEST, Path, bounded
from gaffe._media.paths.outlines import fill_outline, stroke_outline
from gaffe._media.text.color_glyphs import color_bitmap
from gaffe._media.text.fonts import EM, Font
from gaffe._media.text.glyphs import shapes
from gaffe._media.text.shaping import Glyph, Paragraph
from gaffe._media.text.wrapping import LineWrapper

Align = Literal["left", "center", "right"]

SHARE_OF_SLACK = {"left": 0.0, "center": 0.5, "right": 1.0}
_LINE_END = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_LEAST_SIZE = 1e-6


class _Line(NamedTuple):
    """`start` is the left end of the baseline; `clusters` lists those of the glyphs in reading order."""

    start: Pair
    glyphs: list[Glyph]
    clusters: list[int]


@dataclass(frozen=True, eq=False)
class TextBlock:
    """Text in a box of `size` whose top left is 0,0. Ink may reach beyond the box, and is never cut off.

    `missing` has each character that no font has, once; they show as the font's empty box.
    `stand_ins` are the installed families that draw what the font lacks.
    """

    size: Pair
    missing: str
    stand_ins: tuple[str, ...]
    font_size: float
    _lines: tuple[_Line, ...]

    def outline(self, scale: float, reveal: float = 1.0) -> Outline:
        """The letters, smooth at `scale`. `reveal` shows that share of the clusters, in reading order."""
        return self._traced(None, scale, reveal)

    def stroke(self, width: float, scale: float, reveal: float = 1.0) -> Outline:
        """A band of `width` along the letters' edges, half of it inside them."""
        return self._traced(width, scale, reveal)

    def bitmaps(self, scale: float, reveal: float, foreground: Color) -> Iterator[tuple[Bitmap, Matrix]]:
        """The glyphs in colours of their own, which `outline` leaves out, each with its map into the box."""
        unit = self.font_size / EM
        for start, glyphs in self._shown(reveal):
            for glyph in glyphs:
                if glyph.font.is_colored(glyph.id) and (
                    found := color_bitmap(glyph.font, glyph.id, self._fineness(scale), foreground)
                ):
                    yield found[0], Matrix.placing(start + glyph.at * unit, unit * (1 + 1j)) @ found[1]

    def split(self, start: int, end: int) -> tuple[TextBlock, TextBlock]:
        """Of one paragraph: all but the characters from `start` up to `end`, and those alone."""

        def only(is_inside: bool) -> TextBlock:
            lines = (
                line._replace(
                    glyphs=[each for each in line.glyphs if (start <= each.cluster < end) == is_inside]
                )
                for line in self._lines
            )
            return replace(self, _lines=tuple(lines))

        return only(False), only(True)

    def _shown(self, reveal: float) -> Iterator[tuple[Pair, list[Glyph]]]:
        """The start of each line, and its glyphs that are revealed."""
        if self.font_size < _LEAST_SIZE:
            return
        left = math.floor(min(max(reveal, 0), 1) * sum(len(line.clusters) for line in self._lines) + 1e-9)
        for line in self._lines:
            shown = set(line.clusters[:left])
            left -= len(shown)
            yield line.start, [glyph for glyph in line.glyphs if glyph.cluster in shown]

    def _fineness(self, scale: float) -> float:
        """Pixels to the font unit: a power of two, so that text of any size shares the cached glyphs."""
        return math.ldexp(1, math.frexp(min(scale * self.font_size / EM, FARTHEST))[1])

    def _traced(self, width: float | None, scale: float, reveal: float) -> Outline:
        unit, fineness = self.font_size / EM, self._fineness(scale)
        parts, places = [], []
        for start, glyphs in self._shown(reveal):
            traced = filter(_is_filled if width is None else _is_stroked, glyphs)
            for path, at in shapes(traced):
                parts.append(_flattened(path, None if width is None else width / unit, fineness))
                places.append(start + at * unit)
        if not parts:
            return Outline.of()
        counts = np.array([len(part.points) for part in parts])
        shifts = as_points(places).repeat(counts, axis=0)
        points = np.concatenate([part.points for part in parts]) * unit + shifts
        firsts = (counts.cumsum() - counts).repeat([len(part.ends) for part in parts])
        return Outline(points, (np.concatenate([part.ends for part in parts]) + firsts).astype(np.int32))


def typeset(
    content: str, font: Font, size: float, width: float | None, height: float | None, align: Align
) -> TextBlock:
    """Sets text `size` to the em. It wraps at `width`, and shrinks to fit `height`, in which it is centred.

    The box is the text's own in a direction that is not given. A negative measure counts as 0.
    """
    wrappers = [_paragraph(text, font) for text in _LINE_END.split(content.replace("\t", "    "))]
    size = bounded(size)
    width, height = (None if side is None else bounded(side) for side in (width, height))
    if height is not None:
        size = _fitted(wrappers, font, size, width, height)
    rows = [paragraph.line(start, end) for paragraph, start, end in _wrapped(wrappers, size, width)]
    lengths = [sum(glyph.advance for glyph in row) * size / EM for row in rows]
    own_height = len(rows) * font.line_height * size
    box = complex(max(lengths) if width is None else width, own_height if height is None else height)
    top = (box.imag - own_height) / 2 + font.baseline * size
    lines = tuple(
        _Line(
            complex((box.real - length) * SHARE_OF_SLACK[align], top + number * font.line_height * size),
            row,
            sorted({glyph.cluster for glyph in row}),
        )
        for number, (row, length) in enumerate(zip(rows, lengths, strict=True))
    )
    missing = dict.fromkeys(char for wrapper in wrappers for char in wrapper.paragraph.missing)
    stand_ins = dict.fromkeys(family for wrapper in wrappers for family in wrapper.paragraph.stand_ins)
    return TextBlock(box, "".join(missing), tuple(stand_ins), size, lines)


def _is_filled(glyph: Glyph) -> bool:
    return not glyph.font.is_colored(glyph.id)


def _is_stroked(glyph: Glyph) -> bool:
    """A glyph of layers has its true outline too, but that of a picture only marks its bounds."""
    return not (glyph.font.has_colors and glyph.font.shaper.get_glyph_color_png(glyph.id))


def _wrapped(
    wrappers: list[LineWrapper], size: float, width: float | None
) -> list[tuple[Paragraph, int, int]]:
    # The slack lets text fit a box of exactly its own width, whatever the rounding.
    room = width / size * EM + 1e-6 if width is not None and size else math.inf
    return [(wrapper.paragraph, start, end) for wrapper in wrappers for start, end in wrapper.lines(room)]


def _fitted(
    wrappers: list[LineWrapper], font: Font, size: float, width: float | None, height: float
) -> float:
    """The greatest size, up to `size`, at which the lines fit the height."""

    def fits(size: float) -> bool:
        return len(_wrapped(wrappers, size, width)) * font.line_height * size <= height * (1 + 1e-9)

    low, high = 0.0, min(size, height / font.line_height / len(wrappers))
    if fits(high):
        return high
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


@lru_cache(maxsize=512)
def _paragraph(text: str, font: Font) -> LineWrapper:
    return LineWrapper(Paragraph(text, font))


@lru_cache(maxsize=4096)
def _flattened(path: Path, width: float | None, scale: float) -> Outline:
    return fill_outline(path, scale) if width is None else stroke_outline(path, width, scale)
