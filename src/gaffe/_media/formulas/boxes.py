"""Builds the boxes of a formula as TeX does, with the measures of the font's MATH table.

All lengths are in font units. Places have y down from the baseline, as glyphs do; `height` and `depth` both
count away from it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import uharfbuzz as hb

from gaffe._base.geometry import Pair
from gaffe._media.formulas.symbols import AtomClass
from gaffe._media.text.fonts import EM, Font
from gaffe._media.text.glyphs import RULE
from gaffe._media.text.shaping import Glyph

DISPLAY, TEXT, SCRIPT, SCRIPT_SCRIPT = range(4)
# TeX's spaces between atoms, in eighteenths of an em, by Role. Scripts leave out the negative ones.
_SPACES = (
    (0, 3, -4, -5, 0, 0, 0, -3),
    (3, 3, 0, -5, 0, 0, 0, -3),
    (-4, -4, 0, 0, -4, 0, 0, -4),
    (-5, -5, 0, 0, -5, 0, 0, -5),
    (0, 0, 0, 0, 0, 0, 0, 0),
    (0, 3, -4, -5, 0, 0, 0, -3),
    (-3, -3, 0, -3, -3, -3, -3, -3),
    (-3, 3, -4, -5, -3, 0, -3, -3),
)
# A sign is no binary operator after one of these, or before one of the next.
_LACKS_LEFT = (
    AtomClass.BINARY,
    AtomClass.OPERATOR,
    AtomClass.RELATION,
    AtomClass.OPENING,
    AtomClass.PUNCTUATION,
)
_LACKS_RIGHT = (AtomClass.RELATION, AtomClass.CLOSING, AtomClass.PUNCTUATION)


@dataclass(frozen=True)
class Box:
    """A subscript starts `slant` before its right side. An accent lies at `middle`, if that is given."""

    width: float = 0.0
    height: float = 0.0
    depth: float = 0.0
    glyphs: tuple[Glyph, ...] = ()
    role: AtomClass = AtomClass.ORDINARY
    slant: float = 0.0
    middle: float | None = None
    is_letter: bool = False  # its scripts lie at the usual heights, however tall it is
    has_limits: bool = False  # its scripts go above and below it


def packed(placed: Iterable[tuple[Box, Pair]], width: float, role: AtomClass = AtomClass.ORDINARY) -> Box:
    height, depth, glyphs = [], [], list[Glyph]()
    for box, at in placed:
        height.append(box.height - at.imag)
        depth.append(box.depth + at.imag)
        glyphs += (glyph._replace(at=glyph.at + at) for glyph in box.glyphs)
    return Box(width, max(height, default=0.0), max(depth, default=0.0), tuple(glyphs), role)


def _centered(placed: Sequence[tuple[Box, float]], pad: float = 0.0) -> Box:
    """Boxes over each other, each lowered by so much."""
    width = max(box.width for box, _ in placed) + 2 * pad
    return packed(((box, complex((width - box.width) / 2, y)) for box, y in placed), width)


class MathStyle(NamedTuple):
    """Makes the boxes of one size. Where a glyph is asked for, `at` is its offset in the formula's text.

    `alphabet` is as `lettered` takes it. A style that `is_cramped` keeps its superscripts low.
    """

    font: Font
    level: int = DISPLAY
    is_cramped: bool = False
    alphabet: str | None = None

    @property
    def scale(self) -> float:
        if self.level < SCRIPT:
            return 1.0
        name = "SCRIPT_PERCENT_SCALE_DOWN" if self.level == SCRIPT else "SCRIPT_SCRIPT_PERCENT_SCALE_DOWN"
        return float(self.font.shaper.get_math_constant(hb.OTMathConstant[name])) / 100

    @property
    def em(self) -> float:
        return EM * self.scale

    @property
    def cramped(self) -> MathStyle:
        return self._replace(is_cramped=True)

    @property
    def of_scripts(self) -> MathStyle:
        return self._replace(level=SCRIPT if self.level < SCRIPT else SCRIPT_SCRIPT)

    @property
    def of_numerators(self) -> MathStyle:
        return self._replace(level=min(self.level + 1, SCRIPT_SCRIPT))

    def measure(self, name: str, on_display: str = "") -> float:
        constant = hb.OTMathConstant[on_display if on_display and self.level == DISPLAY else name]
        return float(self.font.shaper.get_math_constant(constant)) * self.scale

    def space(self, ems: float) -> Box:
        return Box(ems * self.em, role=AtomClass.SPACE)

    def character(self, char: str, at: int, role: AtomClass = AtomClass.ORDINARY) -> Box:
        """Scripts get the sturdier forms that the font has for them."""
        buffer = hb.Buffer()
        buffer.add_str(char)
        buffer.direction, buffer.script, buffer.language = "ltr", "Zmth", "und"
        hb.shape(self.font.shaper, buffer, {"ssty": max(0, self.level - TEXT)})
        box = self._glyph(buffer.glyph_infos[0].codepoint, at)
        return replace(box, width=box.width + box.slant, role=role, is_letter=True)

    def large_operator(self, char: str, at: int) -> Box:
        least = self.measure("DISPLAY_OPERATOR_MIN_HEIGHT") if self.level == DISPLAY else 0.0
        box = self._stretched(char, at, least, is_upright=True)
        return replace(self.on_axis(box), role=AtomClass.OPERATOR, slant=box.slant)

    def delimiter(self, char: str, at: int, length: float, role: AtomClass) -> Box:
        """With no character, it is the small space that TeX leaves for one."""
        box = (
            self.on_axis(self._stretched(char, at, length, is_upright=True)) if char else Box(0.12 * self.em)
        )
        return replace(box, role=role)

    def length_around(self, boxes: Iterable[Box]) -> float:
        """Of delimiters, which may fall a little short of what they enclose."""
        axis = self.measure("AXIS_HEIGHT")
        reach = 2 * max((max(box.height - axis, box.depth + axis) for box in boxes), default=0.0)
        return max(0.9 * reach, reach - self.em / 2)

    def on_axis(self, box: Box) -> Box:
        return packed([(box, 1j * ((box.height - box.depth) / 2 - self.measure("AXIS_HEIGHT")))], box.width)

    def rule(self, width: float, height: float, at: int) -> Box:
        return Box(width, height, 0.0, (Glyph(self.font, RULE, at, 0j, width, complex(width, height)),))

    def row(self, boxes: Sequence[Box]) -> Box:
        """Side by side. A single box stays as it is, so that braces around a letter change nothing."""
        if len(boxes) == 1:
            return boxes[0]
        roles = {number: box.role for number, box in enumerate(boxes) if box.role is not AtomClass.SPACE}
        before = AtomClass.OPENING
        for number, following in zip(roles, [*list(roles.values())[1:], AtomClass.CLOSING], strict=False):
            if roles[number] is AtomClass.BINARY and (before in _LACKS_LEFT or following in _LACKS_RIGHT):
                roles[number] = AtomClass.ORDINARY
            before = roles[number]
        placed, x, before, em = [], 0.0, AtomClass.OPENING, self.em
        for number, box in enumerate(boxes):
            if number in roles:
                space, before = _SPACES[before][roles[number]], roles[number]
                x += (abs(space) if self.level < SCRIPT else max(0, space)) * em / 18
            placed.append((box, complex(x)))
            x += box.width
        return packed(placed, x)

    def with_scripts(self, base: Box, lower: Box | None, upper: Box | None) -> Box:
        if base.has_limits:
            return self.with_limits(base, lower, upper)
        up = down = 0.0
        if upper:
            up = max(
                self.measure("SUPERSCRIPT_SHIFT_UP" + "_CRAMPED" * self.is_cramped),
                upper.depth + self.measure("SUPERSCRIPT_BOTTOM_MIN"),
                0.0 if base.is_letter else base.height - self.measure("SUPERSCRIPT_BASELINE_DROP_MAX"),
            )
        if lower:
            down = max(
                self.measure("SUBSCRIPT_SHIFT_DOWN"),
                lower.height - self.measure("SUBSCRIPT_TOP_MAX"),
                0.0 if base.is_letter else base.depth + self.measure("SUBSCRIPT_BASELINE_DROP_MIN"),
            )
        if upper and lower:
            lacking = max(
                0.0, self.measure("SUB_SUPERSCRIPT_GAP_MIN") - up + upper.depth - down + lower.height
            )
            room = max(0.0, self.measure("SUPERSCRIPT_BOTTOM_MAX_WITH_SUBSCRIPT") - up + upper.depth)
            up, down = up + min(lacking, room), down + lacking - min(lacking, room)
        places = complex(base.width - base.slant, down), complex(base.width, -up)
        scripts = [(box, at) for box, at in zip((lower, upper), places, strict=True) if box]
        width = max(at.real + box.width for box, at in scripts) + self.measure("SPACE_AFTER_SCRIPT")
        return packed([(base, 0j), *scripts], max(width, base.width), base.role)

    def with_limits(self, base: Box, lower: Box | None, upper: Box | None) -> Box:
        placed = [(base, 0.0)]
        if upper:
            rise = max(
                self.measure("UPPER_LIMIT_BASELINE_RISE_MIN") * (base.role is AtomClass.OPERATOR),
                self.measure("UPPER_LIMIT_GAP_MIN") + upper.depth,
            )
            placed.append((upper, -base.height - rise))
        if lower:
            drop = max(
                self.measure("LOWER_LIMIT_BASELINE_DROP_MIN") * (base.role is AtomClass.OPERATOR),
                self.measure("LOWER_LIMIT_GAP_MIN") + lower.height,
            )
            placed.append((lower, base.depth + drop))
        return replace(_centered(placed), role=base.role)

    def fraction(self, top: Box, bottom: Box, at: int) -> Box:
        axis, thickness = self.measure("AXIS_HEIGHT"), self.measure("FRACTION_RULE_THICKNESS")
        above = self.measure("FRACTION_NUMERATOR_GAP_MIN", "FRACTION_NUM_DISPLAY_STYLE_GAP_MIN")
        below = self.measure("FRACTION_DENOMINATOR_GAP_MIN", "FRACTION_DENOM_DISPLAY_STYLE_GAP_MIN")
        up = self.measure("FRACTION_NUMERATOR_SHIFT_UP", "FRACTION_NUMERATOR_DISPLAY_STYLE_SHIFT_UP")
        down = self.measure(
            "FRACTION_DENOMINATOR_SHIFT_DOWN", "FRACTION_DENOMINATOR_DISPLAY_STYLE_SHIFT_DOWN"
        )
        up = max(up, axis + thickness / 2 + above + top.depth)
        down = max(down, thickness / 2 - axis + below + bottom.height)
        bar = self.rule(max(top.width, bottom.width) + 0.1 * self.em, thickness, at)
        return _centered([(top, -up), (bar, thickness / 2 - axis), (bottom, down)], 0.1 * self.em)

    def stack(self, top: Box, bottom: Box) -> Box:
        """A fraction with no bar."""
        up = self.measure("STACK_TOP_SHIFT_UP", "STACK_TOP_DISPLAY_STYLE_SHIFT_UP")
        down = self.measure("STACK_BOTTOM_SHIFT_DOWN", "STACK_BOTTOM_DISPLAY_STYLE_SHIFT_DOWN")
        gap = self.measure("STACK_GAP_MIN", "STACK_DISPLAY_STYLE_GAP_MIN")
        more = max(0.0, gap - up + top.depth - down + bottom.height) / 2
        return _centered([(top, -up - more), (bottom, down + more)])

    def root(self, body: Box, degree: Box | None, at: int) -> Box:
        thickness = self.measure("RADICAL_RULE_THICKNESS")
        needed = body.height + body.depth + thickness
        needed += self.measure("RADICAL_VERTICAL_GAP", "RADICAL_DISPLAY_STYLE_VERTICAL_GAP")
        sign = self._stretched("√", at, needed, is_upright=True)
        length = sign.height + sign.depth
        top, x, placed = body.depth - needed - max(0.0, length - needed) / 2, 0.0, []
        if degree:
            share = self.measure("RADICAL_DEGREE_BOTTOM_RAISE_PERCENT") / self.scale / 100
            before = self.measure("RADICAL_KERN_BEFORE_DEGREE")
            placed.append((degree, complex(before, top + length * (1 - share) - degree.depth)))
            x = max(0.0, before + degree.width + self.measure("RADICAL_KERN_AFTER_DEGREE"))
        # The bar starts inside the sign, so that the two merge.
        bar = self.rule(body.width + 0.05 * self.em + thickness / 2, thickness, at)
        placed += [
            (sign, complex(x, top + sign.height)),
            (bar, complex(x + sign.width - thickness / 2, top + thickness)),
            (body, complex(x + sign.width)),
        ]
        return packed(placed, x + sign.width + bar.width)

    def accent(self, char: str, body: Box, at: int, is_wide: bool) -> Box:
        mark = self._stretched(char, at, 0.85 * body.width if is_wide else 0.0, is_upright=False)
        x = (body.width / 2 if body.middle is None else body.middle) - (mark.middle or 0.0)
        lift = max(0.0, body.height - self.measure("ACCENT_BASE_HEIGHT"))
        whole = packed([(body, 0j), (mark, complex(x, -lift))], body.width)
        return replace(whole, slant=body.slant, middle=body.middle, is_letter=body.is_letter)

    def spanning(self, char: str, width: float, at: int) -> Box:
        """An arrow or a brace that lies on its side. With no character, a line."""
        if not char:
            return self.rule(width, self.measure("OVERBAR_RULE_THICKNESS"), at)
        return self._stretched(char, at, width, is_upright=False)

    def spanned(self, char: str, body: Box, at: int, is_under: bool) -> Box:
        mark, gap = self.spanning(char, body.width, at), self.measure("OVERBAR_VERTICAL_GAP") * 0.7
        y = body.depth + gap + mark.height if is_under else -body.height - gap - mark.depth
        return _centered([(body, 0.0), (mark, y)])

    def framed(self, body: Box, at: int) -> Box:
        line, pad = self.measure("FRACTION_RULE_THICKNESS") * 0.7, 0.3 * self.em
        width, height = body.width + 2 * pad, body.height + body.depth + 2 * pad
        flat, upright, corner = (
            self.rule(width, line, at),
            self.rule(line, height, at),
            1j * (body.depth + pad),
        )
        sides = (flat, 0j), (flat, 1j * (line - height)), (upright, 0j), (upright, complex(width - line))
        return packed([*((side, corner + place) for side, place in sides), (body, complex(pad))], width)

    def table(self, rows: list[list[Box]], aligns: str, gaps: Sequence[float], leading: float) -> Box:
        """`aligns`, of "l", "c" and "r", and the `gaps` after the columns repeat. Measures are in ems."""
        widths: dict[int, float] = {}
        for row in rows:
            for column, cell in enumerate(row):
                widths[column] = max(widths.get(column, 0.0), cell.width)
        placed, y, right, em = [], 0.0, 0.0, self.em
        for row in rows:
            height = max(0.7 * em, *(cell.height for cell in row))
            depth, x = max(0.25 * em, *(cell.depth for cell in row)), 0.0
            for column, cell in enumerate(row):
                share = "lcr".index(aligns[column % len(aligns)]) / 2
                placed.append((cell, complex(x + (widths[column] - cell.width) * share, y + height)))
                right = max(right, x + widths[column])
                x += widths[column] + gaps[column % len(gaps)] * em
            y += height + depth + leading * em
        return self.on_axis(replace(packed(placed, right), height=0.0, depth=y - leading * em))

    def _glyph(self, glyph: int, at: int) -> Box:
        shaper, scale = self.font.shaper, self.scale
        ink, advance = shaper.get_glyph_extents(glyph), shaper.get_glyph_h_advance(glyph) * scale
        return Box(
            advance,
            ink.y_bearing * scale,
            -(ink.y_bearing + ink.height) * scale,
            (Glyph(self.font, glyph, at, 0j, advance, scale * (1 + 1j)),),
            slant=shaper.get_math_glyph_italics_correction(glyph) * scale,
            middle=shaper.get_math_glyph_top_accent_attachment(glyph) * scale,
        )

    def _stretched(self, char: str, at: int, length: float, is_upright: bool) -> Box:
        """The first of the font's sizes that is long enough, or else one that is built from its pieces."""
        shaper, direction, scale = self.font.shaper, "btt" if is_upright else "ltr", self.scale
        plain = shaper.get_nominal_glyph(ord(char)) or 0
        sizes = shaper.get_math_glyph_variants(plain, direction)
        fitting = next((size.glyph for size in sizes if size.advance * scale >= length), None)
        pieces, _ = shaper.get_math_glyph_assembly(plain, direction)
        if fitting is not None or not pieces:
            return self._glyph(fitting or (sizes[-1].glyph if sizes else plain), at)
        overlap = shaper.get_math_min_connector_overlap(direction) * scale
        straight = [bool(piece.flags & hb.OTMathGlyphPartFlags.EXTENDER) for piece in pieces]
        lengths = [piece.full_advance * scale for piece in pieces]
        fixed = sum(own for own, is_straight in zip(lengths, straight, strict=True) if not is_straight)
        # A straight piece is drawn out, where TeX would repeat it.
        each = max(2 * overlap, (length - fixed + overlap * (len(pieces) - 1)) / max(1, sum(straight)))
        placed, along = [], 0.0
        for piece, own, is_straight in zip(pieces, lengths, straight, strict=True):
            box, factor = self._glyph(piece.glyph, at), each / own if is_straight else 1.0
            stretch = complex(1, factor) if is_upright else complex(factor, 1)
            glyphs = (box.glyphs[0]._replace(scale=stretch * scale),)
            box = Box(box.width * stretch.real, box.height * stretch.imag, box.depth * stretch.imag, glyphs)
            placed.append((box, -1j * (along + box.depth) if is_upright else complex(along)))
            along += own * factor - overlap
        width = max(box.width for box, _ in placed) if is_upright else along + overlap
        return replace(packed(placed, width), middle=width / 2)
