"""Chooses the fonts for an SVG's text as gaffe does for its own, and packs them for resvg.

resvg gets only these, each under a name of our own, so it neither looks for fonts nor falls back on one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import groupby
from unicodedata import category, normalize
from xml.etree.ElementTree import Element

import uharfbuzz as hb

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.svg import values
from gaffe._media.svg.cascade import LeaveOut
from gaffe._media.svg.resolving import Context
from gaffe._media.text import font_catalog as catalog
from gaffe._media.text.font_catalog import Entry, Style
from gaffe._media.text.fonts import Font
from gaffe._media.text.shaping import Paragraph

_GENERIC: dict[str, tuple[str, ...]] = dict.fromkeys(
    ("sansserif", "sans", "cursive", "fantasy", "systemui", "uisansserif", "uirounded"),
    (catalog.DEFAULT_FAMILY,),
)
_GENERIC |= dict.fromkeys(
    ("serif", "uiserif"), ("Times New Roman", "Liberation Serif", "Noto Serif", "DejaVu Serif")
)
_GENERIC |= dict.fromkeys(
    ("monospace", "uimonospace"),
    ("Menlo", "Consolas", "DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono"),
)
_WIDTHS = {"ultra-condensed": 50, "extra-condensed": 62.5, "condensed": 75, "semi-condensed": 87.5}
_WIDTHS |= {"semi-expanded": 112.5, "expanded": 125, "extra-expanded": 150, "ultra-expanded": 200}
_CASES: dict[str, Callable[[str], str]] = {
    "uppercase": str.upper,
    "lowercase": str.lower,
    "capitalize": lambda text: re.sub(r"(?<![\w'\u2019])\w", lambda letter: letter[0].title(), text),
}


def style_of(properties: dict[str, str]) -> Style:
    """From the font properties of an element, or the descriptors of an `@font-face`."""
    weight, width = properties.get("font-weight", ""), properties.get("font-stretch", "")
    return Style(
        [*values.numbers_in(weight), 700 if weight == "bold" else 400][0],
        [*values.numbers_in(width), _WIDTHS.get(width, 100)][0],
        properties.get("font-style", "").startswith(("italic", "oblique")),
    )


def families_in(text: str) -> list[str]:
    parts = map(values.inked, values.split_at_commas(values.tokens_of(text)))
    names = (
        " ".join(each.value if each.type == "string" else each.serialize() for each in part) for part in parts
    )
    return [name for name in names if name.strip()]


class Typesetter:
    """For one file and the SVGs in it. `embedded` gives the fonts that its CSS declares for a family."""

    def __init__(
        self,
        name: str,
        is_confined: bool,
        embedded: Callable[[str], list[Entry]],
        warn: Warn,
        leave_out: LeaveOut,
    ) -> None:
        self._name, self._is_confined, self._embedded = name, is_confined, embedded
        self._warn, self._leave_out = warn, leave_out
        self._fonts: dict[Entry, Font] = {}
        self._choices: dict[tuple[str, Style], list[Font]] = {}
        self._characters: dict[Font, set[str]] = defaultdict(set)
        self._missing: dict[str, None] = {}

    def set_text(self, element: Element, contexts: dict[Element, Context]) -> None:
        """Names the font of each character, in new `tspan`s where it is not the first of the element's."""
        properties = contexts[element].properties
        if properties["direction"] == "rtl":
            self._leave_out("`direction: rtl`")
        if properties["white-space"] in ("pre", "pre-wrap", "break-spaces"):
            element.set("xml:space", "preserve")
        has_own = any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
        fonts = self._chosen(properties["font-family"], style_of(properties), is_seen=has_own)
        element.set("font-family", self._family(fonts[0]))
        case, children = _CASES.get(properties["text-transform"], str), []
        element.text, spans = self._spans(case(element.text or ""), fonts)
        children += spans
        for child in element:
            self.set_text(child, contexts)
            child.tail, spans = self._spans(case(child.tail or ""), fonts)
            children += [child, *spans]
        element[:] = children

    def packed_fonts(self) -> tuple[bytes, ...]:
        if self._missing:
            listed = ", ".join(f"U+{ord(char):04X}" for char in list(self._missing)[:5])
            hint = "install a font that has them, or turn the text into paths"
            self._warn(Fault(f"no font has some characters of `{self._name}`: {listed}", hint))
        everything = set().union(*self._characters.values())
        return tuple(
            _packed(font, self._family(font), own, everything - own - self._missing.keys())
            for font, own in self._characters.items()
        )

    def _family(self, font: Font) -> str:
        self._characters[font].update(" " * font.has(" "))
        return f"gaffe{list(self._characters).index(font)}"

    def _spans(self, text: str, fonts: list[Font]) -> tuple[str, list[Element]]:
        """The text before the first span, and the spans, with the text between them as their tails."""
        start, spans = "", list[Element]()
        for font, run in groupby(self._lettered(text, fonts), lambda pair: pair[1]):
            self._characters[font].update(piece := "".join(char for char, _ in run))
            if font is not fonts[0]:
                spans.append(Element("tspan", {"font-family": self._family(font)}))
                spans[-1].text = piece
            elif spans:
                spans[-1].tail = piece
            else:
                start = piece
        return start, spans

    def _lettered(self, text: str, fonts: list[Font]) -> Iterator[tuple[str, Font]]:
        """Each character with the first of the fonts to have it, or else with one that stands in."""
        last = fonts[0]

        def named(char: str) -> Font:
            nonlocal last
            if not (char.isspace() or category(char) in ("Mn", "Mc", "Me", "Cf")):
                last = next((font for font in fonts if font.has(char)), fonts[0])
            return last

        for font, run in groupby(text, named):
            piece = "".join(run)
            paragraph = Paragraph(re.sub(r"[\t\n\r]", " ", piece), font)
            self._missing |= dict.fromkeys(paragraph.missing)
            starts = {glyph.cluster: glyph.font for glyph in paragraph.line(0, len(piece))}
            for index, char in enumerate(piece):
                font = starts.get(index, font)
                lacks_space = char.isspace() and not font.has(" ")
                yield char, self._chosen("sans-serif", font.style, False)[0] if lacks_space else font

    def _chosen(self, families: str, style: Style, is_seen: bool) -> list[Font]:
        if (families, style) not in self._choices:
            entries = [entry for name in families_in(families) for entry in self._nearest(name, style)]
            self._choices[families, style] = list(map(self._font, entries))
        if fonts := self._choices[families, style]:
            return fonts
        if is_seen and (names := families_in(families)):
            where = "lies outside the root or is not installed" if self._is_confined else "is not installed"
            message = f"`{self._name}` asks for the font `{names[0][:60]}`, which {where}"
            self._warn(
                Fault(
                    f"{message}; {catalog.DEFAULT_FAMILY} stands in", "embed it, or turn the text into paths"
                )
            )
        return self._chosen("sans-serif", style, is_seen)

    def _nearest(self, family: str, style: Style) -> list[Entry]:
        """Several files may share a style, each with some of the characters."""
        name = _folded(family)
        if not (entries := self._embedded(family)[::-1]):
            names = (*_GENERIC[name], catalog.DEFAULT_FAMILY) if name in _GENERIC else (family,)
            entries = next(filter(None, map(self._installed, names)), [])
            return sorted(entries, key=lambda entry: entry.style.distance(style))[:1]
        least = min(entry.style.distance(style) for entry in entries)
        return [entry for entry in entries if entry.style.distance(style) == least]

    def _installed(self, family: str) -> list[Entry]:
        """The styles of a family, or the one that has this name, as `Lato-Bold` has."""
        name = _folded(family)
        for source in [catalog.bundled] if self._is_confined else [catalog.bundled, catalog.installed]:
            entries = [entry for entry in source() if _folded(entry.family) == name]
            if entries := entries or [entry for entry in source() if name in map(_folded, entry.names)]:
                return entries
        return []

    def _font(self, entry: Entry) -> Font:
        if entry not in self._fonts:
            self._fonts[entry] = Font(entry, self._is_confined)
        return self._fonts[entry]


def _folded(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _packed(font: Font, family: str, own: set[str], others: set[str]) -> bytes:
    """A font of just the characters `own`, in one style, that claims to have the `others` too.

    resvg shapes a whole line with each of its fonts, and at a missing character would switch the line's font.
    """
    from fontTools.fontBuilder import FontBuilder
    from fontTools.ttLib import TTFont

    face, plan = font.shaper.face, hb.SubsetInput()
    plan.unicode_set.update({ord(char) for text in own for form in _forms(text) for char in form})
    plan.layout_feature_tag_set.add(int.from_bytes(b"smcp"))
    plan.flags |= hb.SubsetFlags.NOTDEF_OUTLINE | hb.SubsetFlags.NO_HINTING
    for axis, place in zip(face.axis_infos, font.shaper.get_var_coords_design(), strict=False):
        plan.pin_axis_location(face, axis.tag, place)
    try:
        subset = TTFont(BytesIO(plan.subset(face).blob.data), recalcBBoxes=False, recalcTimestamp=False)
        builder, glyphs = FontBuilder(font=subset), dict(subset.getBestCmap() or {})
        blank = glyphs.get(ord(" "), subset.getGlyphOrder()[-1])
        builder.setupCharacterMap(dict.fromkeys(map(ord, sorted(others)), blank) | glyphs, allowFallback=True)
        builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family}, mac=False)
        subset.save(stream := BytesIO())
    except Exception:  # fontTools raises errors of every kind for a damaged font.
        raise Fault(f"the font `{font.name}` is damaged", "turn the SVG's text into paths") from None
    return stream.getvalue()


def _forms(char: str) -> tuple[str, ...]:
    return char, normalize("NFD", char)
