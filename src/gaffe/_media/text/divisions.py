"""Divides a text that has been set into letters, words and tokens, all in reading order."""

from __future__ import annotations

from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import category

from icu4py.breakers import CharacterBreaker, WordBreaker

from gaffe._media.text.blocks import Extent, TextBlock


class TextToken(NamedTuple):
    """A word, a number or a sign: what `part` matches whole, and what glides in a `morph`."""

    text: str
    start: int
    end: int


def letters(block: TextBlock) -> list[Extent]:
    """What neither Unicode nor the font would part, such as a ligature or a syllable. Spaces are left out."""
    text = block.text
    graphemes = {0, *accumulate(map(len, CharacterBreaker(text, "und")))}
    ends = (line.extent[1] for line in block.lines)
    cuts = sorted({*graphemes.intersection(block.clusters), *ends})
    return [(start, end) for start, end in pairwise(cuts) if not all(map(_is_blank, text[start:end]))]


def words(block: TextBlock) -> list[Extent]:
    """What lies between spaces, with its punctuation. In a script with no spaces, a dictionary's words."""
    text, found = block.text, list[Extent]()
    breaks = set(accumulate(map(len, WordBreaker(text, "und"))))
    for start, end in letters(block):
        if found and not any(char.isspace() or char == "\u200b" for char in text[found[-1][1] : start]):
            is_after_word = (
                category(text[start - 1])[0] in "LM" or text[start - 1] in "、。\uff0c\uff01\uff1f"
            )
            if not (start in breaks and is_after_word and text[start].isalpha()):
                start = found.pop()[0]
        found.append((start, end))
    return found


def tokens(block: TextBlock) -> list[TextToken]:
    """The runs of letters and digits within each word, and each other sign by itself."""
    text, found, starts = block.text, list[Extent](), {start for start, _ in words(block)}
    for start, end in letters(block):
        if start not in starts and _is_wordy(text[start]) and _is_wordy(text[found[-1][0]]):
            start = found.pop()[0]
        found.append((start, end))
    return [TextToken(text[start:end], start, end) for start, end in found]


def _is_blank(char: str) -> bool:
    return char.isspace() or category(char) == "Cf"


def _is_wordy(char: str) -> bool:
    return char.isalnum() or char == "_"
