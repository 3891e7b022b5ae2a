"""Fonts, found by file or family, and the fonts that stand in for characters that one lacks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import uharfbuzz as hb

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.files import Files, Warn
from gaffe._media.text import font_catalog as catalog
from gaffe._media.text.font_catalog import FontEntry, FontStyle

# Every font is measured in this many units to the em.
EM = 4096
# Neighbouring code points, which mostly belong to one script.
_PAGE = 128
# A code point in a plane that Unicode leaves empty.
_UNASSIGNED = 0x50000
_WEB_SUFFIXES = (".woff", ".woff2")
_LEAST_BOLD = 600


class Font:
    """One style of a typeface, hashable by identity. Its measures are in ems.

    No installed font stands in for one that `is_confined` to a root. `siblings` are the styles that
    `with_weight` picks from; by default, those of its family among the bundled or the installed fonts.
    """

    def __init__(self, entry: FontEntry, is_confined: bool, siblings: tuple[FontEntry, ...] = ()) -> None:
        self.is_confined, self._entry, self._siblings = is_confined, entry, siblings
        self.name, self.family, self.style = entry.names[0], entry.family, entry.style
        self.is_bundled = any(entry.face is each.face for each in catalog.bundled())
        self.has_colors = catalog.has_colors(entry.face)
        self.shaper = hb.Font(entry.face)
        self.shaper.scale = (EM, EM)
        self.shaper.set_var_coords_design(list(entry.coordinates))
        extents = self.shaper.get_font_extents("ltr")
        self.line_height: float = (extents.ascender - extents.descender + extents.line_gap) / EM or 1.0
        self.baseline: float = (extents.ascender + extents.line_gap / 2) / EM

    def with_weight(self, weight: float) -> Font:
        """As in CSS: a variable font is set to it, a family gives its nearest, and a bold is made up."""
        return self if round(weight) == round(self.style.weight) else _weighted(self, round(weight))

    def has(self, characters: str) -> bool:
        """Whether it has these as they are or composed, either of which the shaper can use."""
        forms = (characters, unicodedata.normalize("NFC", characters))
        return any(all(map(self._draws, form)) for form in forms)

    def is_colored(self, glyph: int) -> bool:
        """Whether the glyph has colours of its own, as layers or as a picture."""
        face = self.shaper.face
        return self.has_colors and bool(
            face.glyph_has_color_paint(glyph)
            or face.get_glyph_color_layers(glyph)
            or self.shaper.get_glyph_color_png(glyph)
        )

    def _draws(self, char: str) -> bool:
        glyph, face = self.shaper.get_nominal_glyph(ord(char)), self.shaper.face
        if glyph and face.has_color_svg and face.get_glyph_color_svg(glyph):
            # A glyph's SVG is not drawn, so it counts only with another form beside it.
            box = self.shaper.get_glyph_extents(glyph)
            return bool(box and box.width)
        return bool(glyph)


@lru_cache(maxsize=1024)
def _weighted(font: Font, weight: int) -> Font:
    everywhere = catalog.bundled if font.is_bundled else catalog.installed
    family = [entry for entry in font._siblings or everywhere() if entry.family == font.family]
    style = font.style._replace(weight=weight)
    entry = min(family or [font._entry], key=lambda each: each.style.distance(style))
    axes, heaviest = entry.face.axis_infos, entry.style.weight
    coordinates = list(entry.coordinates or (axis.default_value for axis in axes))
    for number, axis in enumerate(axes):
        if axis.tag == "wght":
            coordinates[number], heaviest = min(max(weight, axis.min_value), axis.max_value), axis.max_value
    made = Font(entry._replace(style=style, coordinates=tuple(coordinates)), font.is_confined, font._siblings)
    if heaviest < _LEAST_BOLD <= weight:
        made.shaper.synthetic_bold = (0.03, 0.03, False)
    return made


@cache
def monospace_font(is_confined: bool) -> Font:
    family = catalog.monospace()
    return Font(min(family, key=lambda entry: entry.style.distance(FontStyle())), is_confined, family)


@cache
def math_font(is_confined: bool) -> Font:
    return Font(catalog.mathematical()[0], is_confined, catalog.mathematical())


def default_font(is_confined: bool = False) -> Font:
    return _nearest(catalog.bundled(), FontStyle(), is_confined)


def find_font(name: str, folder: Path, files: Files, warn: Warn) -> Font:
    """A font file beside the script, or a family with or without a style, as in "DejaVu Sans Bold"."""
    is_confined = files.is_confined
    if name.lower().endswith(catalog.SUFFIXES + _WEB_SUFFIXES):
        return _read(files.read_bytes(files.find(name, folder, warn)), name, is_confined)
    wanted = folded_name(name)
    if wanted == "monospace":
        return monospace_font(is_confined)
    sources = [catalog.bundled] if is_confined else [catalog.bundled, catalog.installed]
    for source in sources:
        family = [entry for entry in source() if folded_name(entry.family) == wanted]
        fitting = family or [entry for entry in source() if wanted in map(folded_name, entry.names)]
        if fitting and wanted:
            return _nearest(fitting, FontStyle(), is_confined)
    known = [known for source in sources for e in source() for known in (e.family, *e.names)]
    raise Fault(
        f"no font called `{name}` comes with gaffe, and installed fonts lie outside the root"
        if is_confined
        else f"no font called `{name}` is installed",
        *suggest(name, [*known, "monospace"]),
        "put its .ttf or .otf file beside the script and name that, and it will work on any machine",
    )


@lru_cache(maxsize=8192)
def font_for(
    characters: str, font: Font, nearby: tuple[Font, ...] = (), is_emoji: bool = False
) -> Font | None:
    """The first to have all of these: `font`, the default in its style, `nearby`, the installed fonts.

    For an emoji, the installed fonts with colours come straight after `font`; for all else, they come last.
    """
    if font.has(characters):
        return font
    if is_emoji and (colored := _installed_for(characters, font, has_colors=True)):
        return colored
    default = _nearest(catalog.bundled(), font.style, font.is_confined)
    return (
        next((other for other in (default, *nearby) if other.has(characters)), None)
        or _installed_for(characters, font, has_colors=False)
        or _installed_for(characters, font, has_colors=True)
    )


def _installed_for(characters: str, font: Font, has_colors: bool) -> Font | None:
    if font.is_confined:
        return None
    style = font.style._replace(weight=round(font.style.weight, -2))
    others = (other for other in _fallback_fonts(style) if other.has_colors == has_colors)
    # A font with a few stray characters of a script gives way to one that was made for it.
    page = ord(characters[0]) // _PAGE
    counts = {other: _coverage(other, page) for other in others if other.has(characters)}
    return next((other for other, count in counts.items() if 2 * count >= max(counts.values())), None)


@cache
def _coverage(font: Font, page: int) -> int:
    return sum(bool(font.shaper.get_nominal_glyph(page * _PAGE + offset)) for offset in range(_PAGE))


@cache
def _fallback_fonts(style: FontStyle) -> list[Font]:
    """The nearest style of each family. Those drawn to go with the default come first, then other sans."""
    families: dict[str, list[FontEntry]] = {}
    for entry in catalog.installed():
        if not _is_last_resort(entry):
            families.setdefault(entry.family, []).append(entry)

    def rank(name: str) -> tuple[bool, bool, bool, str]:
        # macOS hides the fonts of its own interface behind a dot.
        return name.startswith("."), not name.startswith(catalog.DEFAULT_FAMILY), "Sans" not in name, name

    return [_nearest(families[name], style, False) for name in sorted(families, key=rank)]


def _is_last_resort(entry: FontEntry) -> bool:
    """Such a font, like `.LastResort` on macOS, claims every character and draws a box for it."""
    return "lastresort" in folded_name(entry.family) or bool(
        hb.Font(entry.face).get_nominal_glyph(_UNASSIGNED)
    )


@lru_cache(maxsize=32)
def _read(data: bytes, name: str, is_confined: bool) -> Font:
    if _is_cut_short(data):
        raise Fault(f"`{name}` is cut short: it ends before its font does", "copy it again")
    entries = tuple(catalog.entries_of(hb.Blob(data)))
    if not entries or not entries[0].face.unicodes:
        raise Fault(
            f"`{name}` is not a font with outlines", "use a TrueType or OpenType file: .ttf, .otf or .ttc"
        )
    return Font(min(entries, key=lambda entry: entry.style.distance(FontStyle())), is_confined, entries)


def _is_cut_short(data: bytes) -> bool:
    """Whether a table of the first font runs past the end. HarfBuzz would draw blanks without a word."""

    def number(offset: int, size: int = 4) -> int:
        return int.from_bytes(data[offset : offset + size])

    start = number(12) if data.startswith(b"ttcf") else 0
    if not data.startswith((b"\0\1\0\0", b"OTTO", b"true"), start):
        return False
    records = range(start + 12, start + 12 + 16 * number(start + 4, 2), 16)
    return any(number(record + 8) + number(record + 12) > len(data) for record in records)


def _nearest(entries: Iterable[FontEntry], style: FontStyle, is_confined: bool) -> Font:
    return _font(min(entries, key=lambda entry: entry.style.distance(style)), is_confined)


@cache
def _font(entry: FontEntry, is_confined: bool) -> Font:
    return Font(entry, is_confined)


def folded_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())
