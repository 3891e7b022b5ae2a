"""What a morph sees of a node: its tokens, each a few painted pieces."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from gaffe._base import limits
from gaffe._base.color import CLEAR, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix
from gaffe._library.lettering import inks
from gaffe._library.lettering.inks import CharacterGroup
from gaffe._library.lettering.parts import Lettered
from gaffe._library.nodes.shapes import Shape
from gaffe._media.paths.curves import Path
from gaffe._media.paths.outlines import StrokeStyle
from gaffe._media.paths.route import trimmed
from gaffe._model.gradients import Gradient
from gaffe._model.morphable import Morphable
from gaffe._model.placement import box_of
from gaffe._score.declarations import Box

if TYPE_CHECKING:
    from gaffe._media.text.blocks import Extent
    from gaffe._media.text.divisions import TextToken


class Paints(NamedTuple):
    """A gradient lies over `box`. The stroke of a letter lies under its fill, and that of a shape over it."""

    fill: Color | Gradient
    stroke: Color | Gradient
    stroke_width: float
    box: Box
    is_letter: bool = False
    style: StrokeStyle = StrokeStyle()
    is_sharp: bool = False


class MorphPiece(NamedTuple):
    """A shape or a letter: paths, each with its map into the node's art. A letter keeps its `cell`."""

    paths: tuple[tuple[Path, Matrix], ...]
    paints: Paints
    cell: CharacterGroup | None = None


class MorphWord(NamedTuple):
    """The pieces of one token. A shape has no `text`, and so equals nothing."""

    text: str | None
    pieces: tuple[MorphPiece, ...]


def figure_of(state: Morphable[Any]) -> tuple[MorphWord, ...]:
    """Raises a Fault if it has too many pieces."""
    if isinstance(state, Lettered):
        letters, (start, end) = state.text.letters(), state.extent()
        _check_count(state, sum(start <= first < end for first, _ in letters), "letters")
        return _words(state.cells_alone(), tuple(letters), tuple(state.text.tokens()))
    assert isinstance(state, Shape)
    if (path := state.path()) is None or state.trim <= 0:
        return ()
    _check_count(state, len(path.contours), "pieces")
    style = StrokeStyle(state.cap, state.join, box_of(state.dash)[1], state.dash_offset)
    width = max(0.0, state.stroke_width)
    paints = Paints(
        state.fill, state.stroke if width else CLEAR, width, state.box(), False, style, path.sharp
    )
    return (MorphWord(None, (MorphPiece(((trimmed(path, 0, state.trim), Matrix()),), paints),)),)


def _check_count(state: Morphable[Any], count: int, what: str) -> None:
    if count > limits.MORPH_PIECES:
        message = f"`{state.node}` has {count:,} {what}, and the limit for a morph is {limits.MORPH_PIECES:,}"
        raise Fault(message, "fade from one to the other, or morph a part")


@lru_cache(maxsize=32)
def _words(
    cells: Sequence[CharacterGroup], letters: Sequence[Extent], tokens: Sequence[TextToken]
) -> tuple[MorphWord, ...]:
    """A token that draws nothing, such as `^`, stays if it lies among the others: it helps to match them."""
    from gaffe._media.text.fonts import EM

    stretches = sorted(
        ((extent, cell) for cell in cells for extent in cell.extents), key=lambda each: each[0]
    )
    starts, token_starts = [extent[0] for extent, _ in stretches], [token.start for token in tokens]
    pieces: dict[int, list[MorphPiece]] = {}
    for letter in letters:
        if (found := bisect_right(starts, letter[0]) - 1) < 0 or stretches[found][0][1] <= letter[0]:
            continue
        block, _, ink = stretches[found][1]
        unit, glyphs = block.font_size / EM * (1 + 1j), inks.glyphs_of(block, (letter,))
        paths = tuple((path, ink.moved @ Matrix.placing(at, unit)) for path, at in glyphs.paths())
        fill, stroke = (inks.faded(paint, ink.tint.alpha) for paint in (ink.fill, ink.stroke))
        paints = Paints(fill, stroke, max(0.0, ink.stroke_width), box_of(block.size), is_letter=True)
        number = bisect_right(token_starts, letter[0]) - 1
        pieces.setdefault(number, []).append(MorphPiece(paths, paints, CharacterGroup(block, (letter,), ink)))
    numbers = range(min(pieces), max(pieces) + 1) if pieces else ()
    return tuple(MorphWord(tokens[number].text, tuple(pieces.get(number, ()))) for number in numbers)
