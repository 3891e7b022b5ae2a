"""One paragraph to glyphs: its direction, fonts, joining and kerning. Measures are in font units."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from operator import itemgetter
from typing import NamedTuple
from unicodedata import bidirectional, category

import uharfbuzz as hb
from bidi import get_base_level, get_display
from fontTools.unicodedata import script

from gaffe._base.geometry import Pair
from gaffe._media.text.fonts import Font, font_for

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_ANY_SCRIPT = ("Zyyy", "Zinh", "Zzzz")
# Spaces, format characters and variation selectors: the shaper needs no glyph for them.
_INKLESS_CATEGORIES = ("Zs", "Cf")
_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# How many characters on either side of a run the shaper looks at to join letters.
_CONTEXT = 5


class Glyph(NamedTuple):
    """`cluster` is the offset of the first character that it stands for; `at` is from the line's start."""

    font: Font
    id: int
    cluster: int
    at: Pair
    advance: int


class _Setting(NamedTuple):
    level: int
    font: Font
    script: str


class Paragraph:
    """Text without line ends. `reach[i]` is the width of its first i characters, set on one line."""

    def __init__(self, text: str, font: Font) -> None:
        self.text = text
        fonts, self.missing = _fonts(text, font)
        self._settings = list(map(_Setting, _levels(text), fonts, _scripts(text)))
        self._unbroken = self._shaped(0, len(text))
        advances = [0] * len(text)
        for glyph in self._unbroken:
            advances[glyph.cluster] += glyph.advance
        self.reach = [0, *accumulate(advances)]
        self.clusters = sorted({glyph.cluster for glyph in self._unbroken})

    def line(self, start: int, end: int) -> list[Glyph]:
        """The glyphs of these characters as a line of their own, from left to right."""
        return self._unbroken if (start, end) == (0, len(self.text)) else self._shaped(start, end)

    def _shaped(self, start: int, end: int) -> list[Glyph]:
        glyphs, x = [], 0
        for setting, run in _left_to_right(self._settings, start, end):
            first = max(0, run.start - _CONTEXT)
            buffer = hb.Buffer()
            buffer.add_codepoints(
                list(map(ord, self.text[first : run.stop + _CONTEXT])), run.start - first, len(run)
            )
            buffer.direction = "rtl" if setting.level % 2 else "ltr"
            buffer.script = setting.script
            buffer.language = "und"  # Never the machine's locale, which would change the glyphs.
            hb.shape(setting.font.shaper, buffer)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
                at = complex(x + place.x_offset, -place.y_offset)
                glyphs.append(Glyph(setting.font, info.codepoint, first + info.cluster, at, place.x_advance))
                x += place.x_advance
        return glyphs


def _left_to_right(settings: list[_Setting], start: int, end: int) -> list[tuple[_Setting, range]]:
    """The runs of a line, reordered by rule L2 of the Unicode bidirectional algorithm."""
    runs = []
    for setting, same in groupby(settings[start:end]):
        runs.append((setting, range(start, start := start + len(list(same)))))
    for level in range(max((setting.level for setting, _ in runs), default=0), 0, -1):
        marked = [(run[0].level >= level, run) for run in runs]
        runs = []
        for deep, group in groupby(marked, itemgetter(0)):
            runs += [run for _, run in group][:: -1 if deep else 1]
    return runs


def _levels(text: str) -> list[int]:
    """Each character's embedding level: odd ones run right to left."""
    if _RIGHT_TO_LEFT.isdisjoint(map(bidirectional, text)):
        return [0] * len(text)
    text = text.encode(errors="replace").decode()
    # Only this report gives the levels of the full algorithm, which pairs brackets. It has one per byte.
    report = get_display(text, base_dir="LR"[get_base_level(text)], debug=True)
    by_byte = re.findall(r"\d+", report.rpartition("levels: [")[2].partition("]")[0])
    return [int(by_byte[end - 1]) for end in accumulate(len(char.encode()) for char in text)]


def _scripts(text: str) -> list[str]:
    """Each character's script. Digits, spaces and marks take that of the letters before them."""
    own = [script(char) for char in text]
    first = next((name for name in own if name not in _ANY_SCRIPT), "Latn")
    return list(accumulate(own, lambda last, name: last if name in _ANY_SCRIPT else name, initial=first))[1:]


def _fonts(text: str, font: Font) -> tuple[list[Font], str]:
    """Each character's font, and the characters that no font has. A letter keeps its marks in one font."""
    fonts: list[Font] = []
    missing = ""
    # Punctuation takes the font of the letters around it: Mongolian fonts, say, also have the Chinese stop.
    lettered = (font_for(char, font) for char in dict.fromkeys(text) if char.isalpha())
    nearby = tuple(dict.fromkeys(filter(None, lettered)))
    for letter in _letters(text):
        inked = "".join(c for c in _SELECTOR.sub("", letter) if category(c) not in _INKLESS_CATEGORIES)
        if found := font_for(inked, font, nearby):
            fonts += [found] * len(letter)
            continue
        for char in letter:
            found = font_for(char, font) if char in inked else fonts[-1] if fonts else font
            fonts.append(found or font)
            missing += "" if found else char
    return fonts, missing


def _letters(text: str) -> Iterator[str]:
    """Each character together with the marks and joiners that follow it."""
    start = 0
    for end in range(1, len(text) + 1):
        if end == len(text) or not (category(text[end])[0] == "M" or text[end] in "\u200c\u200d"):
            yield text[start:end]
            start = end
