"""Chooses the fonts for an SVG's text as gaffe does for its own, so that resvg looks for none."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from unicodedata import bidirectional, category, normalize
from xml.etree.ElementTree import Element

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.svg import values
from gaffe._media.svg.cascade import LeaveOut
from gaffe._media.svg.font_pack import FontPack
from gaffe._media.svg.resolving import Context
from gaffe._media.text import font_catalog as catalog
from gaffe._media.text.font_catalog import FontEntry, FontStyle
from gaffe._media.text.fonts import Font, folded_name
from gaffe._media.text.shaping import Glyph, Paragraph

_GENERIC: dict[str, tuple[str, ...]] = dict.fromkeys(
    ("sansserif", "sans", "cursive", "fantasy", "systemui", "uisansserif", "uirounded"),
    (catalog.DEFAULT_FAMILY,),
)
_GENERIC |= dict.fromkeys(
    ("serif", "uiserif"), ("Times New Roman", "Liberation Serif", "Noto Serif", "DejaVu Serif")
)
_MONOSPACE = "monospace", "uimonospace"
_JOINING, _RIGHT_TO_LEFT = ("Mn", "Mc", "Me", "Cf"), ("R", "AL")
_WIDTHS = {"ultra-condensed": 50, "extra-condensed": 62.5, "condensed": 75, "semi-condensed": 87.5}
_WIDTHS |= {"semi-expanded": 112.5, "expanded": 125, "extra-expanded": 150, "ultra-expanded": 200}
_CASES: dict[str, Callable[[str], str]] = {
    "uppercase": str.upper,
    "lowercase": str.lower,
    "capitalize": lambda text: re.sub(r"(?<![\w'\u2019])\w", lambda letter: letter[0].title(), text),
}


def style_of(properties: dict[str, str]) -> FontStyle:
    """From the font properties of an element, or the descriptors of an `@font-face`."""
    weight, width = properties.get("font-weight", ""), properties.get("font-stretch", "")
    return FontStyle(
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
        embedded: Callable[[str], list[FontEntry]],
        warn: Warn,
        leave_out: LeaveOut,
    ) -> None:
        self._name, self._is_confined, self._embedded = name, is_confined, embedded
        self._warn, self._leave_out = warn, leave_out
        self._fonts: dict[FontEntry, Font] = {}
        self._choices: dict[tuple[str, FontStyle], list[tuple[str, Font]]] = {}
        self._pack = FontPack()
        self._missing: dict[str, None] = {}
        self._stand_ins: dict[str, None] = {}

    def set_text(self, element: Element, contexts: dict[Element, Context]) -> None:
        """Names the font of each character, in new `tspan`s where it is not the first of the element's."""
        properties = contexts[element].properties
        if properties["direction"] == "rtl":
            self._leave_out("`direction: rtl`")
        if properties["white-space"] in ("pre", "pre-wrap", "break-spaces"):
            element.set("xml:space", "preserve")
        has_own = any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
        fonts = self._chosen(properties["font-family"], style_of(properties), is_seen=has_own)
        element.set("font-family", self._pack.add_text(fonts[0], ""))
        # Lists of `x` and `dx` go by characters, but blanks that keep their count would be spaced out too.
        keeps_count = not any(values.numbers_in(properties["letter-spacing"]))
        change, children = _CASES.get(properties["text-transform"], str), []
        is_listed = any(len(values.numbers_in(element.get(key, ""))) > 1 for key in ("x", "y", "dx", "dy"))

        def case(text: str) -> str:
            return change(text if is_listed else normalize("NFC", text))

        element.text, spans = self._spans(case(element.text or ""), fonts, keeps_count)
        children += spans
        for child in element:
            self.set_text(child, contexts)
            child.tail, spans = self._spans(case(child.tail or ""), fonts, keeps_count)
            children += [child, *spans]
        element[:] = children

    def packed_fonts(self) -> tuple[bytes, ...]:
        if self._missing:
            listed = ", ".join(f"U+{ord(char):04X}" for char in list(self._missing)[:5])
            hint = "install a font that has them, or turn the text into paths"
            self._warn(Fault(f"no font has some characters of `{self._name}`: {listed}", hint))
        for family in self._stand_ins:
            message = f"`{self._name}` gets the installed font `{family}`, which it does not name"
            hint = "for the same film on every machine, embed a font or turn the text into paths"
            self._warn(Fault(message, hint))
        return self._pack.files(set(self._missing))

    def _spans(self, text: str, fonts: list[Font], keeps_count: bool) -> tuple[str, list[Element]]:
        """The text before the first span, and the spans, with the text between them as their tails."""
        start, spans, own = "", list[Element](), self._pack.add_text(fonts[0], "")
        pieces = (piece for run in _by_font(text, fonts) for piece in self._pieces(*run, keeps_count))
        for family, run in groupby(pieces, itemgetter(1)):
            piece = "".join(map(itemgetter(0), run))
            if family != own:
                spans.append(Element("tspan", {"font-family": family}))
                spans[-1].text = piece
            elif spans:
                spans[-1].tail = piece
            else:
                start = piece
        return start, spans

    def _pieces(self, text: str, font: Font, keeps_count: bool) -> Iterator[tuple[str, str]]:
        """The characters to write for each cluster, and their family. Other fonts stand in where needed."""
        paragraph = Paragraph(re.sub(r"[\t\n\r]", " ", text), font)
        self._missing |= dict.fromkeys(paragraph.missing)
        self._stand_ins |= dict.fromkeys(paragraph.stand_ins)
        # Each cluster's glyphs, placed from its own left side.
        clusters: dict[int, list[Glyph]] = {}
        left = 0.0
        for start, same in groupby(paragraph.line(0, len(text)), attrgetter("cluster")):
            clusters[start] = [glyph._replace(at=glyph.at - left) for glyph in same]
            left += sum(glyph.advance for glyph in clusters[start])
        bounds = pairwise([*sorted(clusters), len(text)])
        for used, same_font in groupby(bounds, lambda bound: clusters[bound[0]][0].font):
            run = [(text[start:end], clusters[start]) for start, end in same_font]
            is_shaped = _needs_shaping("".join(each[0] for each in run), [g for each in run for g in each[1]])
            for chars, glyphs in run:
                yield self._piece(chars, used, glyphs if is_shaped else None, keeps_count)

    def _piece(
        self, chars: str, font: Font, glyphs: list[Glyph] | None, keeps_count: bool
    ) -> tuple[str, str]:
        if chars.isspace() and not font.has(" "):
            font = self._chosen("sans-serif", font.style, False)[0]
        kind = bidirectional(chars[0])
        # Spaces, digits and punctuation stay as they are, since their direction depends on their neighbours.
        if glyphs is None or (len(chars) == len(glyphs) == 1 and kind not in ("L", *_RIGHT_TO_LEFT)):
            return chars, self._pack.add_text(font, chars)
        cluster = tuple((glyph.id, glyph.at) for glyph in glyphs), sum(glyph.advance for glyph in glyphs)
        char, family = self._pack.add_cluster(font, cluster, kind in _RIGHT_TO_LEFT)
        if keeps_count and len(chars) > 1 and not font.has_colors:
            blank, its_family = self._pack.add_cluster(font, ((), 0), kind in _RIGHT_TO_LEFT)
            char += blank * (len(chars) - 1) * (its_family == family)
        return char, family

    def _chosen(self, families: str, style: FontStyle, is_seen: bool) -> list[Font]:
        if (families, style) not in self._choices:
            self._choices[families, style] = [
                (name, self._font(entry))
                for name in families_in(families)
                for entry in self._nearest(name, style)
            ]
        if choices := self._choices[families, style]:
            name, first = choices[0]
            if is_seen and folded_name(name) in _GENERIC and not (first.is_bundled or self._embedded(name)):
                self._stand_ins[first.family] = None
            return [font for _, font in choices]
        if is_seen and (names := families_in(families)):
            where = "lies outside the root or is not installed" if self._is_confined else "is not installed"
            message = f"`{self._name}` asks for the font `{names[0][:60]}`, which {where}"
            self._warn(
                Fault(
                    f"{message}; {catalog.DEFAULT_FAMILY} stands in", "embed it, or turn the text into paths"
                )
            )
        return self._chosen("sans-serif", style, is_seen)

    def _nearest(self, family: str, style: FontStyle) -> list[FontEntry]:
        """Several files may share a style, each with some of the characters."""
        name = folded_name(family)
        if not (entries := self._embedded(family)[::-1]):
            names = (*_GENERIC[name], catalog.DEFAULT_FAMILY) if name in _GENERIC else (family,)
            found = [list(catalog.monospace())] if name in _MONOSPACE else map(self._installed, names)
            entries = next(filter(None, found), [])
            return sorted(entries, key=lambda entry: entry.style.distance(style))[:1]
        least = min(entry.style.distance(style) for entry in entries)
        return [entry for entry in entries if entry.style.distance(style) == least]

    def _installed(self, family: str) -> list[FontEntry]:
        """The styles of a family, or the one that has this name, as `Lato-Bold` has."""
        name = folded_name(family)
        for source in [catalog.bundled] if self._is_confined else [catalog.bundled, catalog.installed]:
            entries = [entry for entry in source() if folded_name(entry.family) == name]
            if entries := entries or [entry for entry in source() if name in map(folded_name, entry.names)]:
                return entries
        return []

    def _font(self, entry: FontEntry) -> Font:
        if entry not in self._fonts:
            self._fonts[entry] = Font(entry, self._is_confined)
        return self._fonts[entry]


def _by_font(text: str, fonts: list[Font]) -> Iterator[tuple[str, Font]]:
    """Runs of the text, each with the first of the fonts to have its letters, or else the very first."""
    last = fonts[0]

    def named(char: str) -> Font:
        nonlocal last
        if not (char.isspace() or category(char) in _JOINING):
            last = next((font for font in fonts if font.has(char)), fonts[0])
        return last

    return (("".join(run), font) for font, run in groupby(text, named))


def _needs_shaping(text: str, glyphs: list[Glyph]) -> bool:
    """Whether a run has marks, joiners, emoji sequences or letters that run right to left."""
    return (
        len({glyph.cluster for glyph in glyphs}) < len(glyphs)
        or (glyphs[0].font.has_colors and len(glyphs) < len(text))
        or any(category(char) in _JOINING or bidirectional(char) in _RIGHT_TO_LEFT for char in text)
    )
