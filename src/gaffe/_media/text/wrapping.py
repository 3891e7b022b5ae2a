"""Where the lines of a paragraph end, by Unicode's line breaking rules (UAX #14)."""

from __future__ import annotations

from bisect import bisect_right
from itertools import accumulate
from unicodedata import category

from icu4py.breakers import LineBreaker

from gaffe._media.text.shaping import Paragraph

_SPACES = " \u2002\u2003\u2009\u200b\u3000"
# Korean words stay whole, and no line starts with a small kana. Other scripts break as in any locale.
_RULES = "ko@lb=strict;lw=phrase"
_CLOSING_CATEGORIES = ("Pe", "Pf", "Po")


class LineWrapper:
    """Fills each line with as much as fits. Only a word too long for a line of its own is split."""

    def __init__(self, paragraph: Paragraph) -> None:
        self.paragraph = paragraph
        self._clusters = [*paragraph.clusters[1:], len(paragraph.text)]
        self._breaks = list(accumulate(map(len, LineBreaker(paragraph.text, _RULES))))

    def lines(self, width: float) -> list[tuple[int, int]]:
        """The start and end of each line. `width` is in font units.

        The spaces at which a line wraps are left out. Those that end the paragraph stay, as far as they fit.
        """
        text, width_to = self.paragraph.text, self.paragraph.width_to
        lines, start = [], 0
        while start < len(text):
            fitting = bisect_right(width_to, width_to[start] + width, start) - 1
            end = self._end(start, fitting, width)
            inked = start + len(text[start:end].rstrip(_SPACES))
            lines.append((start, max(inked, fitting) if end == len(text) else inked))
            start = end
        return lines or [(0, 0)]

    def _end(self, start: int, fitting: int, width: float) -> int:
        """Where the next line starts, if the characters from `start` up to `fitting` fit on this one."""
        text, width_to = self.paragraph.text, self.paragraph.width_to
        # Each line takes at least one cluster, and spaces may hang beyond its end.
        least = self._clusters[bisect_right(self._clusters, start)]
        fitting = max(fitting, least)
        while fitting < len(text) and text[fitting] in _SPACES:
            fitting += 1
        end = _last(self._breaks, fitting)
        while (
            end > start
            and (hyphen := self.paragraph.hyphen_at(end))
            and width_to[end] + hyphen > width_to[start] + width
        ):
            end = _last(self._breaks, end - 1)
        if end > start:
            return end
        # The word is split. A letter goes along with its closing punctuation.
        end = _last(self._clusters, fitting)
        if end > least and end < len(text) and category(text[end]) in _CLOSING_CATEGORIES:
            return _last(self._clusters, end - 1)
        return end


def _last(offsets: list[int], most: int) -> int:
    count = bisect_right(offsets, most)
    return offsets[count - 1] if count else 0
