"""Works out how each character of a text is drawn, and by which node, from what its parts have changed.

Characters that are drawn alike share one outline. So letters at rest are drawn by their text, as if it had
no parts, and joined letters show no seam. Only a part that has moved, faded or the like draws for itself.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from gaffe._base.color import BLACK, CLEAR, WHITE, Color
from gaffe._base.geometry import Matrix, Outline
from gaffe._model.gradients import Gradient, paint_over
from gaffe._model.parts import BitmapPart, MovedPart, Part, ShapePart
from gaffe._model.placement import box_of
from gaffe._score.protocols import Viewport

if TYPE_CHECKING:
    from gaffe._media.text.blocks import Extent, TextBlock

# Stands for the text itself, among the numbers of its children.
TEXT = -1
_SAME = Matrix()
# Of the pen that writes a letter, in ems.
_PEN_WIDTH = 0.025
_MOST_WRITTEN_AT_ONCE = 10
# The outline of up to so many characters is kept, so that a change of paint does not trace it again.
_MOST_KEPT = 200


class LetterInk(NamedTuple):
    """`written` is how far each letter has been written. `moved` and `tint` are on top of its node's own."""

    fill: Color | Gradient
    stroke: Color | Gradient
    stroke_width: float
    written: float = 1.0
    moved: Matrix = _SAME
    tint: Color = WHITE


class CharacterGroup(NamedTuple):
    """Characters of a block that are drawn alike."""

    block: TextBlock
    extents: tuple[Extent, ...]
    ink: LetterInk


class Restyle(NamedTuple):
    """New values for fields of the Ink of some characters. With `lies_over`, a colour is laid over theirs."""

    extent: Extent
    values: tuple[tuple[str, Any], ...]
    lies_over: bool = False


class Displacement(NamedTuple):
    """A part that is not at rest: which child it is, and what it does to its characters in the text's box.

    `actual` is how its node is placed, which is `moved` but for a shift by the parts around it.
    """

    extent: Extent
    child: int
    moved: Matrix
    actual: Matrix
    tint: Color
    has_effects: bool


def hidden(extent: Extent) -> Restyle:
    return Restyle(extent, (("written", 0.0),))


def being_written(letters: Sequence[Extent], share: float) -> Iterator[Restyle]:
    """One after another, with a few under way at once."""
    at_once = min(len(letters), _MOST_WRITTEN_AT_ONCE, 2 + len(letters) // 5)
    front = max(0.0, share) * (len(letters) + at_once - 1)
    for number in range(max(0, math.floor(front) - at_once), min(len(letters), math.ceil(front))):
        yield Restyle(letters[number], (("written", (front - number) / at_once),))
    if math.ceil(front) < len(letters):
        yield hidden((letters[math.ceil(front)][0], letters[-1][1]))


@lru_cache(maxsize=256)
def arranged(
    block: TextBlock,
    ink: LetterInk,
    restyles: tuple[Restyle, ...],
    displacements: tuple[Displacement, ...] = (),
) -> dict[int, tuple[CharacterGroup, ...]]:
    """By the child that draws them, or TEXT. Later restyles win, and displacements go from the outside in."""
    if not (restyles or displacements):
        return {TEXT: (CharacterGroup(block, ((0, len(block.text)),), ink),)}
    extents = [each.extent for each in restyles] + [each.extent for each in displacements]
    cuts = sorted({0, len(block.text)}.union(*extents))

    def between(extent: Extent) -> range:
        return range(bisect_left(cuts, extent[0]), bisect_left(cuts, extent[1]))

    inks, movers = [ink] * len(cuts), list[tuple[Displacement, ...]]([()] * len(cuts))
    for restyle in restyles:
        for number in between(restyle.extent):
            inks[number] = _restyled(inks[number], restyle)
    for displacement in displacements:
        for number in between(displacement.extent):
            movers[number] += (displacement,)
    alike: dict[tuple[int, LetterInk], list[Extent]] = {}
    for (start, end), own, outer in zip(pairwise(cuts), inks, movers, strict=False):
        if own.written > 0 and (key := _handed_over(own, outer)):
            extents = alike.setdefault(key, [])
            extents.append((extents.pop()[0] if extents and extents[-1][1] == start else start, end))
    cells: dict[int, list[CharacterGroup]] = {}
    for (drawer, own), extents in alike.items():
        cells.setdefault(drawer, []).append(CharacterGroup(block, tuple(extents), own))
    return {drawer: tuple(own) for drawer, own in cells.items()}


def _restyled(ink: LetterInk, restyle: Restyle) -> LetterInk:
    for name, value in restyle.values:
        old = getattr(ink, name)
        if name == "written":
            value = min(old, value)
        elif restyle.lies_over and isinstance(value, Color) and isinstance(old, Color):
            value = Color(*(top + bottom * (1 - value.alpha) for top, bottom in zip(value, old, strict=True)))
        ink = ink._replace(**{name: value})
    return ink


def _handed_over(ink: LetterInk, movers: tuple[Displacement, ...]) -> tuple[int, LetterInk] | None:
    """The node that draws, and its ink, which carries what the other parts do. None if nothing can show.

    Spans, words and lines overlap, so they cannot be each other's parents.
    """
    if len(movers) < 2 and not (movers and movers[0].actual != movers[0].moved):
        return movers[0].child if movers else TEXT, ink
    drawer = next((each for each in movers if each.has_effects), movers[-1])
    if abs(drawer.actual.determinant) < 1e-18:
        return None
    moved, tint = drawer.actual.inverse(), WHITE
    for each in movers:
        moved, tint = moved @ each.moved, tint if each is drawer else tint.tinted(each.tint)
    return drawer.child, ink._replace(moved=moved, tint=tint)


@lru_cache(maxsize=2048)
def glyphs_of(block: TextBlock, extents: tuple[Extent, ...]) -> TextBlock:
    return block if extents == ((0, len(block.text)),) else block.only(extents)


def drawn(cells: Sequence[CharacterGroup], viewport: Viewport) -> tuple[Part, ...]:
    """All strokes lie under all fills, so that an outline does not eat into the letters."""
    layers: tuple[list[Part], list[Part]] = [], []
    for cell in cells:
        ink = cell.ink._replace(fill=BLACK, tint=WHITE) if viewport.solid else cell.ink
        for layer, parts in zip(layers, _parts(cell._replace(ink=ink), viewport.scale), strict=True):
            is_plain = (ink.moved, ink.tint) == (_SAME, WHITE)
            layer += parts if is_plain else (MovedPart(part, ink.moved, ink.tint) for part in parts)
    return (*layers[0], *layers[1])


def _parts(cell: CharacterGroup, scale: float) -> tuple[list[Part], list[Part]]:
    """A letter that is being written is first traced by a fine pen, which fades as the letter fills in."""
    block, extents, ink = cell
    filled = min(1.0, max(0.0, (ink.written - 0.45) / 0.55))

    def shape(paint: Color | Gradient, share: float, width: float | None, trim: float = 1.0) -> list[Part]:
        if share <= 0 or (isinstance(paint, Color) and paint.alpha <= 0):
            return []
        is_small = trim >= 1 and sum(end - start for start, end in extents) <= _MOST_KEPT
        outline = (_kept_outline if is_small else _outline)(glyphs_of(block, extents), width, trim, scale)
        return [ShapePart(outline, paint_over(faded(paint, share), box_of(block.size)))] * bool(
            len(outline.ends)
        )

    under = shape(ink.stroke, filled, ink.stroke_width) if ink.stroke_width > 0 else []
    over = shape(ink.fill, filled, None)
    pen = ink.stroke if ink.fill == CLEAR else ink.fill
    over += shape(pen, 1 - filled**2, _PEN_WIDTH * block.font_size, min(1.0, ink.written / 0.6))
    return under, over + (pictures(cell, scale) if filled > 0 else [])


def pictures(cell: CharacterGroup, scale: float) -> list[Part]:
    """Its glyphs that have colours of their own."""
    fill = cell.ink.fill
    found = glyphs_of(cell.block, cell.extents).bitmaps(
        scale, fill if isinstance(fill, Color) else fill.stops[0][1]
    )
    return [BitmapPart(bitmap, art_from_own, is_vector=True) for bitmap, art_from_own in found]


def faded(paint: Color | Gradient, share: float) -> Color | Gradient:
    if isinstance(paint, Color):
        return paint.times(share)
    return replace(paint, stops=tuple((offset, color.times(share)) for offset, color in paint.stops))


def _outline(glyphs: TextBlock, width: float | None, trim: float, scale: float) -> Outline:
    return glyphs.outline(scale) if width is None else glyphs.stroke(width, scale, trim)


_kept_outline = lru_cache(maxsize=1024)(_outline)
