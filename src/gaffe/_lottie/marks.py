"""One frame in the terms that Lottie has: things that are placed, tinted and laid over each other."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from gaffe._base.color import Paint
from gaffe._base.geometry import Matrix, Outline, Pair, Pairs
from gaffe._lottie.pictures import Stored
from gaffe._media.svg.picture import SvgPicture

if TYPE_CHECKING:
    from gaffe._lottie.puppets import LimbArt

# Three factors for the colour, and the opacity.
Tint = tuple[float, float, float, float]
PLAIN: Tint = (1.0, 1.0, 1.0, 1.0)
# Lottie's numbers for blend modes.
NORMAL, MULTIPLY, SCREEN, DODGE = 0, 1, 2, 6


class Filled(NamedTuple):
    outline: Outline
    paint: Paint


class Image(NamedTuple):
    """A stored picture, stretched over a rectangle."""

    picture: Stored
    corner: Pair
    size: Pair


class Tiles(NamedTuple):
    """Columns and rows of a picture that repeats. `wraps` says along which axes it does."""

    picture: Image | SvgPicture
    counts: tuple[int, int]
    wraps: tuple[bool, bool]


class Bent(NamedTuple):
    """A part of a puppet, with the points of its mesh in the mark's own coordinates."""

    limb: LimbArt
    points: Pairs


class Sheet(NamedTuple):
    """Marks that are drawn together and cut to `size`; then blurred, and cut to the alpha of `matte`."""

    marks: tuple[Mark, ...]
    size: tuple[int, int]
    sigma: float = 0.0
    matte: tuple[Mark, ...] | None = None
    inverts_matte: bool = False


Content = Filled | Image | SvgPicture | Tiles | Bent | Sheet


class Mark(NamedTuple):
    """`key` tells it from other marks of its sheet, and finds it again in the next frame.

    If it `is_flat`, all its paint is white before the tint. A sheet's tint has only an opacity.
    """

    key: Hashable
    name: str
    content: Content
    matrix: Matrix = Matrix()
    tint: Tint = PLAIN
    blend: int = NORMAL
    is_flat: bool = False


def tint_of(red: float, green: float, blue: float, alpha: float) -> Tint:
    """From a tint of the display list, which is premultiplied."""
    return (red / alpha, green / alpha, blue / alpha, min(alpha, 1.0)) if alpha > 0 else (1.0, 1.0, 1.0, 0.0)


def product_of(one: Tint, other: Tint) -> Tint:
    return one[0] * other[0], one[1] * other[1], one[2] * other[2], one[3] * other[3]


def colored(marks: tuple[Mark, ...], tint: Tint, is_flat: bool = False) -> tuple[Mark, ...]:
    """With their colours multiplied by the tint's or, if `is_flat`, replaced by it."""
    if tint[:3] == PLAIN[:3] and not is_flat:
        return marks
    changed = []
    for mark in marks:
        if isinstance(sheet := mark.content, Sheet):
            changed.append(mark._replace(content=sheet._replace(marks=colored(sheet.marks, tint, is_flat))))
        elif is_flat:
            changed.append(mark._replace(tint=(*tint[:3], mark.tint[3]), blend=NORMAL, is_flat=True))
        else:
            changed.append(mark._replace(tint=product_of(mark.tint, (*tint[:3], 1.0))))
    return tuple(changed)


def moved(marks: tuple[Mark, ...], offset: Pair) -> tuple[Mark, ...]:
    """Sheets stay where they are, and what is on them moves."""
    if not offset:
        return marks
    changed = []
    for mark in marks:
        if isinstance(sheet := mark.content, Sheet):
            matte = sheet.matte and moved(sheet.matte, offset)
            changed.append(
                mark._replace(content=sheet._replace(marks=moved(sheet.marks, offset), matte=matte))
            )
        else:
            changed.append(mark._replace(matrix=Matrix.placing(offset) @ mark.matrix))
    return tuple(changed)
