"""Sets text in a box: wraps it, fits it, and places its lines."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.paths.curves import bounded
from gaffe._media.text.blocks import TextBlock, TextLine
from gaffe._media.text.fonts import EM, Font
from gaffe._media.text.shaping import FontRun, Paragraph
from gaffe._media.text.wrapping import LineWrapper

Align = Literal["left", "center", "right"]

SHARE_OF_SLACK = {"left": 0.0, "center": 0.5, "right": 1.0}
_LINE_END = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class _Row(NamedTuple):
    """The characters of a paragraph that make one line. `above` and `below` its baseline are in ems."""

    paragraph: Paragraph
    offset: int
    start: int
    end: int
    above: float
    below: float


def without_tabs(content: str) -> str:
    return content.replace("\t", "    ")


def check_length(characters: int) -> None:
    if characters > limits.TEXT_CHARACTERS:
        raise Fault(
            f"this text has {characters:,} characters, more than the limit of {limits.TEXT_CHARACTERS:,}",
            "show a part of it at a time",
        )


def typeset(
    content: str,
    font: Font,
    size: float,
    width: float | None,
    height: float | None,
    align: Align,
    spacing: float = 0.0,
    line_height: float | None = None,
    runs: tuple[FontRun, ...] = (),
) -> TextBlock:
    """Sets text `size` to the em. It wraps at `width`, and shrinks to fit `height`, in which it is centred.

    The box is the text's own in a direction that is not given. A negative measure counts as 0.
    `spacing` and `line_height` are in ems. `runs` cover none of the text or, `without_tabs`, all of it.
    """
    content = without_tabs(content)
    check_length(len(content))
    wrappers = dict(_wrappers(content, font, runs, spacing))
    leading = font.line_height if line_height is None else bounded(line_height)
    size = bounded(size)
    width, height = (None if side is None else bounded(side) for side in (width, height))
    if height is not None:
        size = _fitted(wrappers, leading, size, width, height)
    rows = _rows(wrappers, leading, size, width)
    shaped = [row.paragraph.line(row.start, row.end) for row in rows]
    lengths = [row.paragraph.length_of(glyphs) * size / EM for row, glyphs in zip(rows, shaped, strict=True)]
    own_height = _height(rows) * size
    box = complex(max(lengths) if width is None else width, own_height if height is None else height)
    top, lines = (box.imag - own_height) / 2, []
    for row, glyphs, length in zip(rows, shaped, lengths, strict=True):
        start = complex((box.real - length) * SHARE_OF_SLACK[align], top + row.above * size)
        if row.offset:
            glyphs = [glyph._replace(cluster=glyph.cluster + row.offset) for glyph in glyphs]
        lines.append(TextLine(start, glyphs, (row.offset + row.start, row.offset + row.end)))
        top += (row.above + row.below) * size
    paragraphs = [wrapper.paragraph for wrapper in wrappers.values()]
    missing = dict.fromkeys(char for paragraph in paragraphs for char in paragraph.missing)
    stand_ins = dict.fromkeys(family for paragraph in paragraphs for family in paragraph.stand_ins)
    return TextBlock(content, box, size, tuple(lines), "".join(missing), tuple(stand_ins))


def _wrappers(
    content: str, font: Font, runs: tuple[FontRun, ...], spacing: float
) -> Iterator[tuple[int, LineWrapper]]:
    """Each paragraph, with its offset."""
    start = 0
    for end, following in [*(found.span() for found in _LINE_END.finditer(content)), (len(content), 0)]:
        own = tuple(
            run._replace(start=max(run.start, start) - start, end=min(run.end, end) - start)
            for run in runs
            if max(run.start, start) < min(run.end, end)
        )
        yield start, _paragraph(content[start:end], font, own, spacing)
        start = following


def _rows(wrappers: dict[int, LineWrapper], leading: float, size: float, width: float | None) -> list[_Row]:
    rows = []
    for offset, wrapper in wrappers.items():
        paragraph, room = wrapper.paragraph, math.inf
        if width is not None and size:
            # The slack lets text fit a box of exactly its own width, whatever the rounding.
            room = (width / size + max(0.0, paragraph.spacing)) * EM + 1e-6
        for start, end in wrapper.lines(room):
            # As in CSS, a line is as high as the text's own font and its runs need, on one baseline.
            fonts = [(run.font, run.scale) for run in paragraph.runs if run.start < end and start < run.end]
            reaches = [
                ((font.baseline + (leading - font.line_height) / 2) * scale, leading * scale)
                for font, scale in [(paragraph.font, 1.0), *fonts]
            ]
            above, below = max(up for up, _ in reaches), max(whole - up for up, whole in reaches)
            rows.append(_Row(paragraph, offset, start, end, above, below))
    return rows


def _height(rows: list[_Row]) -> float:
    return math.fsum(row.above + row.below for row in rows)


def _fitted(
    wrappers: dict[int, LineWrapper], leading: float, size: float, width: float | None, height: float
) -> float:
    """The greatest size, up to `size`, at which the lines fit the height."""

    def fits(size: float) -> bool:
        return _height(_rows(wrappers, leading, size, width)) * size <= height * (1 + 1e-9)

    unwrapped = _height(_rows(wrappers, leading, size, None))
    low, high = 0.0, min(size, height / unwrapped) if unwrapped > 0 else size
    if fits(high):
        return high
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low


@lru_cache(maxsize=512)
def _paragraph(text: str, font: Font, runs: tuple[FontRun, ...], spacing: float) -> LineWrapper:
    return LineWrapper(Paragraph(text, font, runs, spacing))
