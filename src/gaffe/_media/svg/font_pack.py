"""Small fonts for resvg, each under a name of our own, with just what one SVG's text needs.

resvg garbles marks, joined letters and emoji in a line of several fonts or scripts. So gaffe shapes such
text itself, and each cluster becomes one spare character whose glyph is the finished cluster.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from io import BytesIO
from typing import Any
from unicodedata import bidirectional, category, normalize

import uharfbuzz as hb
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._media.text.fonts import EM, Font

# The id and place of each glyph of a cluster, and its advance, in the units of a Font.
Cluster = tuple[tuple[tuple[int, Pair], ...], float]
# Made glyphs have fewer units to the em, so that a wide cluster fits in 16 bits.
_SHRINK = 4


@dataclass(eq=False)
class _Member:
    """`characters` are drawn by the font's own glyphs, and `clusters` have their spare characters."""

    font: Font
    family: str
    characters: set[str] = field(default_factory=set)
    clusters: dict[tuple[Cluster, bool], str] = field(default_factory=dict)


class FontPack:
    def __init__(self) -> None:
        self._members: dict[tuple[Font, int | None], _Member] = {}
        self._batches: dict[Font, int] = {}

    def add_text(self, font: Font, text: str) -> str:
        """Gives the family that draws it."""
        member = self._member(font, None)
        member.characters.update(text)
        return member.family

    def add_cluster(self, font: Font, cluster: Cluster, is_rtl: bool) -> tuple[str, str]:
        """Gives the character that stands for it, and the family that draws that."""
        member = self._member(font, batch := self._batches.get(font, 0))
        if (cluster, is_rtl) not in member.clusters:
            if (count := len(member.clusters)) == len(_right_to_left()):
                self._batches[font] = batch + 1
                return self.add_cluster(font, cluster, is_rtl)
            member.clusters[cluster, is_rtl] = _right_to_left()[count] if is_rtl else chr(0xF0000 + count)
        return member.clusters[cluster, is_rtl], member.family

    def files(self, missing: set[str]) -> tuple[bytes, ...]:
        """Each font claims every character that is not `missing`, or resvg would switch to another font."""
        members = self._members.values()
        claimed = {char for each in members for char in (*each.characters, *each.clusters.values())}
        return tuple(_file(member, claimed - missing) for member in members)

    def _member(self, font: Font, batch: int | None) -> _Member:
        if (font, batch) not in self._members:
            self._members[font, batch] = _Member(font, f"gaffe{len(self._members)}")
        return self._members[font, batch]


@cache
def _right_to_left() -> str:
    """The letters of ancient scripts. Unlike those for private use, they keep a cluster's direction."""
    letters = map(chr, range(0x10800, 0x10D00))
    return "".join(char for char in letters if category(char) == "Lo" and bidirectional(char) == "R")


def _file(member: _Member, claimed: set[str]) -> bytes:
    try:
        builder, glyphs = (_made if member.clusters and not member.font.has_colors else _subset)(member)
        blank = glyphs.get(ord(" "), builder.font.getGlyphOrder()[-1])
        others = dict.fromkeys(map(ord, sorted(claimed - member.characters)), blank)
        builder.setupCharacterMap(others | glyphs, allowFallback=True)
        names = {"familyName": member.family, "styleName": "Regular", "psName": member.family}
        builder.setupNameTable(names, mac=False)
        builder.save(stream := BytesIO())
    except Exception:  # fontTools raises errors of every kind for a damaged font.
        raise Fault(f"the font `{member.font.name}` is damaged", "turn the SVG's text into paths") from None
    return stream.getvalue()


def _subset(member: _Member) -> tuple[Any, dict[int, str]]:
    """Part of the font itself, fixed in one style. Of a cluster it takes the first glyph: a colour emoji."""
    shaper, plan = member.font.shaper, hb.SubsetInput()
    text = "".join(member.characters) + " "
    plan.unicode_set.update(set(map(ord, text + normalize("NFD", text))))
    plan.layout_feature_tag_set.add(int.from_bytes(b"smcp"))
    plan.flags |= hb.SubsetFlags.NOTDEF_OUTLINE | hb.SubsetFlags.NO_HINTING
    if ids := {ord(char): cluster[0][0][0] for (cluster, _), char in member.clusters.items() if cluster[0]}:
        plan.glyph_set.update(set(ids.values()))
        plan.flags |= hb.SubsetFlags.RETAIN_GIDS
    for axis, place in zip(shaper.face.axis_infos, shaper.get_var_coords_design(), strict=False):
        plan.pin_axis_location(shaper.face, axis.tag, place)
    font = TTFont(BytesIO(plan.subset(shaper.face).blob.data), recalcBBoxes=False, recalcTimestamp=False)
    glyphs = dict(font.getBestCmap() or {}) | {code: font.getGlyphName(id) for code, id in ids.items()}
    return FontBuilder(font=font), glyphs


def _made(member: _Member) -> tuple[Any, dict[int, str]]:
    """A font with one glyph for each cluster."""
    shaper, shapes, advances = member.font.shaper, {}, {}
    named = {f"u{ord(char):X}": cluster for (cluster, _), char in member.clusters.items()}
    for name, (glyphs, advance) in {".notdef": ((), 0), **named, "blank": ((), 0)}.items():
        pen = TTGlyphPen(None)
        for glyph, at in glyphs:
            placed = [each / _SHRINK for each in (1, 0, 0, 1, at.real, -at.imag)]
            shaper.draw_glyph_with_pen(glyph, TransformPen(Cu2QuPen(pen, 0.5), placed))
        shapes[name], advances[name] = pen.glyph(), (max(0, round(advance / _SHRINK)), 0)
    builder, extents = FontBuilder(EM // _SHRINK), shaper.get_font_extents("ltr")
    builder.updateHead(created=0, modified=0)
    builder.font.recalcTimestamp = False
    builder.setupGlyphOrder(list(shapes))
    builder.setupGlyf(shapes)
    builder.setupHorizontalMetrics(advances)
    builder.setupHorizontalHeader(ascent=extents.ascender // _SHRINK, descent=extents.descender // _SHRINK)
    builder.setupPost(keepGlyphNames=False, underlinePosition=-100, underlineThickness=50)
    return builder, {ord(char): f"u{ord(char):X}" for char in member.clusters.values()}
