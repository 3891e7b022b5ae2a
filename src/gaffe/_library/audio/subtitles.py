"""The subtitles node."""

from __future__ import annotations

from bisect import bisect_right
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from gaffe._base.color import CLEAR, WHITE, Color
from gaffe._base.geometry import Matrix, Outline, Pair
from gaffe._display.sounds import Caption
from gaffe._library.audio.captions import captions_in
from gaffe._library.lettering.base import warn_of_missing
from gaffe._library.nodes.text import open_font
from gaffe._media.audio.words import word_spans
from gaffe._media.paths.outlines import fill_outline
from gaffe._media.paths.primitives import rectangle
from gaffe._model import arg_types
from gaffe._model.parts import BitmapPart, Part, ShapePart
from gaffe._model.placement import Placed
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.expressions import Apply, Now, Primitive
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext, Pose, Viewport

if TYPE_CHECKING:
    from gaffe._media.text.blocks import TextBlock
    from gaffe._media.text.fonts import Font

_ROWS = 2
_NEAREST = 0.001
# Shares of the frame: of its shorter side, of its width, and of its height. Players of upright video put
# their own controls low in the frame.
_SIZE = 1 / 19
_WIDEST = 0.9
_BELOW, _BELOW_IF_UPRIGHT = 0.05, 0.16
# In ems. A row of about 42 letters is as much as is read at a glance.
_LONGEST_ROW = 22
_PADDING = 0.4 + 0.12j
_CORNER = 0.25


def _low(pose: Pose) -> float:
    width, height = pose.frame_size
    return height * (1 - (_BELOW_IF_UPRIGHT if height > width else _BELOW))


_MIDDLE = Primitive("middle of the frame", lambda pose: pose.frame_size[0] / 2)
_LOW = Primitive("low in the frame", _low)


class Subtitles(Placed["Font"]):
    size = Property[float](arg_types.SIZE, None, "the height of an em; by default, it suits the frame")
    font = Property[str | None](
        arg_types.STRING, None, "a font file, or the name of an installed family", constant=True
    )
    fill = Property[Color](arg_types.COLOR, WHITE, named=True, meaning="the paint of the letters")
    backing = Property[Color](arg_types.COLOR, Color(0.0, 0.0, 0.0, 0.7), "behind the letters", named=True)
    highlight = Property[Color](arg_types.COLOR, CLEAR, "the colour of the word being said", named=True)

    @classmethod
    def prepare(cls, context: CompileContext) -> Font:
        context.assume("parallax", 0.0)
        context.assume("depth", _NEAREST)
        # The frame's size is not known until the script is compiled.
        for name, place in (("x", _MIDDLE), ("y", _LOW)):
            now = Now(types.NOTHING, context.span)
            context.node.given.setdefault(name, Apply(types.NUMBER, context.span, place, (now,)))
        return open_font(context)

    def derive_size(self) -> float:
        return min(self.pose.frame_size) * _SIZE

    def derive_pivot(self) -> Pair:
        corner = self.box()[1]
        return complex(corner.real / 2, corner.imag)

    def box(self) -> Box:
        """The most room that it takes, whatever is said."""
        size = self.size
        width = min(_WIDEST * self.pose.frame_size[0], (_LONGEST_ROW + 2 * _PADDING.real) * size)
        return 0j, complex(width, (_ROWS * self.prepared.line_height + 2 * _PADDING.imag) * size)

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        captions, size = captions_in(self.pose).showing()[-_ROWS:], self.size
        if not captions or size <= 0:
            return ()
        rows = [row for caption in captions for row in self._rows(caption, _ROWS // len(captions))]
        corner, padding, height = self.box()[1], _PADDING * size, self.prepared.line_height * size
        top = corner.imag - padding.imag - len(rows) * height
        plate = complex(max(block.size.real for block, _ in rows), len(rows) * height) + 2 * padding
        place = complex((corner.real - plate.real) / 2, top - padding.imag)
        backing = _plate(plate, _CORNER * size, place, viewport.scale)
        parts: list[Part] = [ShapePart(backing, self.backing)] if self.backing.alpha else []
        for number, (block, word) in enumerate(rows):
            warn_of_missing(block, self.pose, self.node)
            place = complex((corner.real - block.size.real) / 2, top + number * height)
            lit = word if self.highlight.alpha else None
            parts += _lettering(block, lit, (self.fill, self.highlight), place, viewport.scale)
        return tuple(parts)

    def _rows(self, caption: Caption, most: int) -> list[tuple[TextBlock, tuple[int, int]]]:
        """Those of the page that is being said, each with the place in it of the word that is."""
        size, text = self.size, caption.text
        room = self.box()[1].real / size - 2 * _PADDING.real
        spans, pages = _paged(text, self.prepared, round(room, 6), most)
        times, time = (*caption.word_starts, float(caption.end)), self.pose.time + 1e-9
        said = min(len(spans), bisect_right(times, time))
        start, end = spans[said - 1] if said else (0, 0)
        # In a script without spaces, one word may fill several pages.
        place = np.interp(time, times[said - 1 : said + 1], (start, end - 1)) if said else 0
        page = pages[max(0, bisect_right(pages, place, key=lambda page: page[0][0]) - 1)]
        return [(_typeset(text[a:b], self.prepared, size), (start - a, end - a)) for a, b in page]


@lru_cache(maxsize=64)
def _paged(
    text: str, font: Font, width: float, rows: int
) -> tuple[list[tuple[int, int]], list[list[tuple[int, int]]]]:
    from gaffe._media.text.paging import pages

    return word_spans(text), pages(text, font, width, rows)


@lru_cache(maxsize=64)
def _typeset(row: str, font: Font, size: float) -> TextBlock:
    from gaffe._media.text.layout import typeset

    return typeset(row, font, size, None, None, "left")


@lru_cache(maxsize=16)
def _plate(size: Pair, corner: float, place: Pair, scale: float) -> Outline:
    return _moved(fill_outline(rectangle(size, corner), scale), place)


@lru_cache(maxsize=16)
def _lettering(
    block: TextBlock, word: tuple[int, int] | None, colors: tuple[Color, Color], place: Pair, scale: float
) -> tuple[Part, ...]:
    """A row, with one word in the second colour. It is kept, so that it is traced and hashed only once."""
    parts: list[Part] = []
    pieces = (
        [block.only(((0, word[0]), (word[1], len(block.text)))), block.only((word,))] if word else [block]
    )
    for piece, color in zip(pieces, colors, strict=False):
        parts.append(ShapePart(_moved(piece.outline(scale), place), color))
        parts += [
            BitmapPart(bitmap, Matrix.placing(place) @ art_from_own, is_vector=True)
            for bitmap, art_from_own in piece.bitmaps(scale, color)
        ]
    return tuple(parts)


def _moved(outline: Outline, by: Pair) -> Outline:
    return Outline(outline.points + (by.real, by.imag), outline.ends)  # noqa: RUF005 (they are arrays)


SUBTITLES = Subtitles.declare(
    name="subtitles",
    summary="Draws the captions low in the frame, over all else, in at most two rows at a time.",
    example='voice john("en_US-john-medium");\nsubtitles subs(size: 18, highlight: "gold");\n'
    'anime("hello", 320, 180) { say(john, "You are late again."); }',
    restless=True,
)
BUILTINS = (SUBTITLES,)
