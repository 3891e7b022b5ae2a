"""Where the lines of a paragraph end."""

from __future__ import annotations

from bisect import bisect_right
from unicodedata import category, east_asian_width

from fontTools.unicodedata import script

from gaffe._media.text.shaping import Paragraph

_SPACES = " \u2002\u2003\u2009\u200b\u3000"
_DASHES = "-\u2010\u2013\u2014"
_GLUE = "\xa0\u202f\u2060"
_NEVER_FIRST = "ーゝゞヽヾ々ぁぃぅぇぉっゃゅょァィゥェォッャュョ"


class Wrapper:
    """Fills each line with as much as fits. Only a word too long for a line of its own is split."""

    def __init__(self, paragraph: Paragraph) -> None:
        self.paragraph = paragraph
        text = paragraph.text
        self._clusters = [*paragraph.clusters[1:], len(text)]
        self._breaks = [at for at in self._clusters if at == len(text) or _may_break(text, at)]

    def lines(self, width: float) -> list[tuple[int, int]]:
        """The start and end of each line, without the spaces at its end. `width` is in font units."""
        text, reach = self.paragraph.text, self.paragraph.reach
        lines, start = [], 0
        while start < len(text):
            fitting = bisect_right(reach, reach[start] + width, start) - 1
            # Each line takes at least one cluster, and spaces may hang beyond its end.
            fitting = max(fitting, self._clusters[bisect_right(self._clusters, start)])
            while fitting < len(text) and text[fitting] in _SPACES:
                fitting += 1
            end = _last(self._breaks, fitting)
            if end <= start:
                end = _last(self._clusters, fitting)
            lines.append((start, start + len(text[start:end].rstrip(_SPACES))))
            start = end
        return lines or [(0, 0)]


def _last(offsets: list[int], most: int) -> int:
    count = bisect_right(offsets, most)
    return offsets[count - 1] if count else 0


def _may_break(text: str, at: int) -> bool:
    before, after = text[at - 1], text[at]
    if after in _SPACES or after in _GLUE or before in _GLUE:
        return False
    if before in _SPACES:
        return True
    if before in _DASHES:
        return after.isalpha() and text[at - 2 : at - 1].isalnum()
    if category(before) in ("Ps", "Pi") or category(after) in ("Pe", "Pf", "Po") or after in _NEVER_FIRST:
        return False
    return _is_ideographic(before) or _is_ideographic(after)


def _is_ideographic(char: str) -> bool:
    """Chinese and Japanese break between any two characters; Korean, though as wide, at its spaces."""
    return east_asian_width(char) in ("W", "F") and script(char) != "Hang"
