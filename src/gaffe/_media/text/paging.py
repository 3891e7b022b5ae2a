"""Cuts a caption into pages of a few rows, at the places where a reader would pause."""

from __future__ import annotations

import re

from gaffe._media.text.fonts import EM, Font
from gaffe._media.text.shaping import Paragraph
from gaffe._media.text.wrapping import LineWrapper

Row = tuple[int, int]
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.!?…]+[\"'”»)]*(?=\s)|[。\uff01\uff1f]")
_CLAUSE_END = re.compile(r"[,;:][\"'”»)]*(?=\s)|[—、\uff0c]")
# No page holds more, however narrow its letters, so a long caption is never shaped whole.
_MOST_CHARACTERS = 400
_LEAST_FILL = 0.3


def pages(text: str, font: Font, width: float, rows: int) -> list[list[Row]]:
    """The start and end in the text of each row of each page. `width` is in ems."""
    found, start = [], 0
    while start < len(text):
        page = text[start : start + _MOST_CHARACTERS]
        wrapped = _wrapped(page, font, width)
        if len(wrapped) > rows:
            page = _up_to_a_pause(page[: wrapped[rows][0]], page, len(wrapped) == rows + 1 > 2, wrapped[0][1])
        if page.strip():
            found.append(
                [(start + first, start + last) for first, last in _balanced(page.rstrip(), font, width)]
            )
        start += len(page)
        while text[start : start + 1].isspace():
            start += 1
    return found


def _up_to_a_pause(fitting: str, whole: str, is_nearly_all: bool, first_row: int) -> str:
    for pause in (_SENTENCE_END, _CLAUSE_END):
        ends = [found.end() for found in pause.finditer(fitting)]
        if ends and ends[-1] >= _LEAST_FILL * len(fitting):
            return fitting[: ends[-1]]
    # A last word or two would only flash by, so the page before shares with them.
    return whole[:first_row] if is_nearly_all and len(whole) - len(fitting) < first_row / 2 else fitting


def _balanced(text: str, font: Font, width: float) -> list[Row]:
    """As many rows as it needs, but parted at the end of a sentence, or else about equally long."""
    rows = _wrapped(text, font, width)
    if len(rows) == 2 and "\n" not in text:
        for found in _SENTENCE_END.finditer(text):
            rest = text[found.end() :].lstrip()
            if all(len(_wrapped(part, font, width)) == 1 for part in (text[: found.end()], rest)):
                return [(0, found.end()), (len(text) - len(rest), len(text))]
        while len(narrower := _wrapped(text, font, width := width - 0.5)) == 2 and _parts_words(
            text, narrower
        ):
            rows = narrower
    return rows


def _parts_words(text: str, rows: list[Row]) -> bool:
    """Rather than cutting one, as a row that is narrower than the word does."""
    return rows[0][1] < rows[1][0] or (" " not in text and rows[0][1] > len(text) // 2)


def _wrapped(text: str, font: Font, width: float) -> list[Row]:
    return [
        (line.start() + start, line.start() + end)
        for line in re.finditer(".+", text)
        for start, end in LineWrapper(Paragraph(line[0].replace("\t", " "), font)).lines(max(0.0, width) * EM)
    ]
