"""One paragraph to glyphs: its direction, fonts, joining and kerning. Measures are in font units."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple
from unicodedata import bidirectional, category, east_asian_width

import uharfbuzz as hb
from bidi import get_base_level, get_display
from fontTools.unicodedata import script
from icu4py.breakers import CharacterBreaker

from gaffe._base.geometry import Pair
from gaffe._media.text.fonts import EM, Font, font_for

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_ANY_SCRIPT = ("Zyyy", "Zinh", "Zzzz")
# Spaces, format characters and variation selectors: the shaper needs no glyph for them.
_INKLESS_CATEGORIES = ("Zs", "Cf")
_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# The emoji selector, the letters of flags, and skin tones.
_EMOJI_PART = re.compile("[\ufe0f\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]")
# How many characters on either side of a run the shaper looks at to join letters.
_CONTEXT = 5
_SOFT_HYPHEN = "\xad"
_SURROGATE = re.compile("[\ud800-\udfff]")
# Spacing would break the joins of these scripts, so CSS gives them none.
_CURSIVE = ("Arab", "Mand", "Mong", "Nkoo", "Phag", "Rohg", "Syrc")


class Glyph(NamedTuple):
    """`cluster` is the offset of the first character that it stands for; `at` is from the line's start.

    `scale` enlarges its shape, across and down. `at` and `advance` allow for that already.
    """

    font: Font
    id: int
    cluster: int
    at: Pair
    advance: float
    scale: Pair = 1 + 1j


class FontRun(NamedTuple):
    """Characters with a font of their own, and `scale` times the size of the rest."""

    start: int
    end: int
    font: Font
    scale: float = 1.0


class _RunStyle(NamedTuple):
    level: int
    font: Font
    script: str
    scale: float


class Paragraph:
    """Text without line ends. `width_to[i]` is the width of its first i characters, set on one line.

    `stand_ins` are the installed families that draw what `font` lacks. `runs` cover all of the text or
    none of it, and no ligature joins two of them. `spacing` follows each letter, in ems.
    """

    def __init__(self, text: str, font: Font, runs: tuple[FontRun, ...] = (), spacing: float = 0.0) -> None:
        self.text = text = _SURROGATE.sub("\ufffd", text)
        self.font, self.runs, self.spacing = font, runs, spacing
        self.missing, self.stand_ins, fonts, scales = "", list[str](), list[Font](), list[float]()
        for start, end, wanted, scale in runs or [FontRun(0, len(text), font)]:
            found, missing = _fonts(text[start:end], wanted)
            fonts += found
            scales += [scale] * len(found)
            self.missing += missing
            self.stand_ins += [
                each.family for each in dict.fromkeys(found) if not (each is wanted or each.is_bundled)
            ]
        self._styles = list(map(_RunStyle, _levels(text), fonts, _scripts(text), scales))
        self._unligated: list[int] = []
        self._unbroken = self._shaped(0, len(text))
        if runs and (joined := {run.start for run in runs} - {glyph.cluster for glyph in self._unbroken}):
            self._unligated = sorted(joined)
            self._unbroken = self._shaped(0, len(text))
        widths: defaultdict[int, float] = defaultdict(float)
        for glyph in self._unbroken:
            widths[glyph.cluster] += glyph.advance
        self.clusters = sorted(widths)
        # The letters of a ligature share its width, since a soft hyphen may part them.
        advances = [0.0] * len(text)
        for start, end in pairwise([*self.clusters, len(text)]):
            advances[start:end] = [widths[start] / (end - start)] * (end - start)
        self.width_to = [0, *accumulate(advances)]

    def line(self, start: int, end: int) -> list[Glyph]:
        """The glyphs of these characters as a line of their own, from left to right."""
        return self._unbroken if (start, end) == (0, len(self.text)) else self._shaped(start, end)

    def length_of(self, line: list[Glyph]) -> float:
        """Without the spacing after its last letter."""
        if not line:
            return 0.0
        return max(0.0, sum(glyph.advance for glyph in line) - self._gap(self._styles[line[-1].cluster]))

    def hyphen_at(self, end: int) -> float:
        """The width of the hyphen that a line shows if it wraps here: 0 unless a soft hyphen ends it."""
        if not 0 < end < len(self.text) or self.text[end - 1] != _SOFT_HYPHEN:
            return 0
        style = self._styles[end - 1]
        hyphen = style.font.shaper.get_nominal_glyph(ord("-"))
        return float(style.font.shaper.get_glyph_h_advance(hyphen)) * style.scale if hyphen else 0

    def _gap(self, style: _RunStyle) -> float:
        return 0.0 if style.script in _CURSIVE else self.spacing * style.scale * EM

    def _shaped(self, start: int, end: int) -> list[Glyph]:
        glyphs, x = [], 0.0
        for style, run in _left_to_right(self._styles, start, end):
            first = max(0, run.start - _CONTEXT)
            codes = list(map(ord, self.text[first : run.stop + _CONTEXT]))
            if run.stop == end and self.hyphen_at(end):
                codes[end - 1 - first] = ord("-")
            buffer = hb.Buffer()
            buffer.add_codepoints(codes, run.start - first, len(run))
            buffer.direction = "rtl" if style.level % 2 else "ltr"
            buffer.script = style.script
            buffer.language = "und"  # Never the machine's locale, which would change the glyphs.
            gap, scale = self._gap(style), style.scale
            apart = [(at - first, at - first + 1, 0) for at in self._unligated if at in run]
            features = dict.fromkeys(("liga", "clig"), False if gap else apart) if gap or apart else None
            hb.shape(style.font.shaper, buffer, features)
            infos = buffer.glyph_infos
            for info, following, place in zip(infos, [*infos[1:], None], buffer.glyph_positions, strict=True):
                at = x + complex(place.x_offset, -place.y_offset) * scale
                advance = place.x_advance * scale
                if following is None or following.cluster != info.cluster:
                    advance += gap
                glyphs.append(
                    Glyph(style.font, info.codepoint, first + info.cluster, at, advance, scale * (1 + 1j))
                )
                x += advance
        return glyphs


def _left_to_right(styles: list[_RunStyle], start: int, end: int) -> list[tuple[_RunStyle, range]]:
    """The runs of a line, reordered by rule L2 of the Unicode bidirectional algorithm."""
    runs = []
    for style, same in groupby(styles[start:end]):
        runs.append((style, range(start, start := start + len(list(same)))))
    for level in range(max((style.level for style, _ in runs), default=0), 0, -1):
        marked = [(run[0].level >= level, run) for run in runs]
        runs = []
        for deep, group in groupby(marked, itemgetter(0)):
            runs += [run for _, run in group][:: -1 if deep else 1]
    return runs


def _levels(text: str) -> list[int]:
    """Each character's embedding level: odd ones run right to left."""
    if _RIGHT_TO_LEFT.isdisjoint(map(bidirectional, text)):
        return [0] * len(text)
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
    for letter in CharacterBreaker(text, "und"):
        inked = "".join(c for c in _SELECTOR.sub("", letter) if category(c) not in _INKLESS_CATEGORIES)
        if found := font_for(inked, font, nearby, _is_emoji(letter)):
            fonts += [found] * len(letter)
            continue
        for char in letter:
            found = font_for(char, font) if char in inked else fonts[-1] if fonts else font
            fonts.append(found or font)
            missing += "" if found else char
    return fonts, missing


def _is_emoji(letter: str) -> bool:
    """Whether it is meant to be in colour. `❤` and `☺` are plain signs, unless U+FE0F follows them."""
    if "\ufe0e" in letter:
        return False
    is_wide_sign = category(letter[0]) == "So" and east_asian_width(letter[0]) == "W"
    return is_wide_sign or _EMOJI_PART.search(letter) is not None
