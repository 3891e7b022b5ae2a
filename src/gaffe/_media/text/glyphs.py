"""The shapes of glyphs, in font units with y down."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import pathops

from gaffe._base.geometry import Pair
from gaffe._media.paths.curves import Contour, Cubic, Path, line, quadratic
from gaffe._media.text.fonts import Font
from gaffe._media.text.shaping import Glyph

# The id of a glyph that is in no font: a square of one unit, which its scale makes into a bar.
RULE = -1
# Glyphs that may touch: the font, id, offset and scale of each.
_Group = tuple[tuple[Font, int, Pair, Pair], ...]
_MOST_IN_GROUP = 64


def path_of(glyph: Glyph) -> Path:
    """Around its own origin, which lies at `glyph.at`."""
    return _merged(((glyph.font, glyph.id, 0j, glyph.scale),))


def shapes(glyphs: Iterable[Glyph]) -> Iterator[tuple[Path, Pair]]:
    """The paths of a line's glyphs, and their places.

    Overlapping strokes and joined letters are merged, so that an outline shows no seams inside them.
    """
    group: list[Glyph] = []
    right = 0.0
    for glyph in glyphs:
        path = path_of(glyph)
        if not path.contours:
            continue
        low, high = ((corner + glyph.at).real for corner in path.bounds)
        if group and (low > right or len(group) == _MOST_IN_GROUP):
            yield _placed(group)
            group = []
        right = max(right, high) if group else high
        group.append(glyph)
    if group:
        yield _placed(group)


def _placed(group: list[Glyph]) -> tuple[Path, Pair]:
    origin = group[0].at
    return _merged(tuple((glyph.font, glyph.id, glyph.at - origin, glyph.scale) for glyph in group)), origin


@lru_cache(maxsize=8192)
def _merged(group: _Group) -> Path:
    whole = pathops.Path()
    for font, glyph_id, at, scale in group:
        shape = pathops.Path()
        if glyph_id == RULE:
            shape.moveTo(0, 0)
            for corner in (1, 0), (1, 1), (0, 1):
                shape.lineTo(*corner)
            shape.close()
        else:
            font.shaper.draw_glyph_with_pen(glyph_id, shape.getPen())
        whole.addPath(_without_overlaps(shape).transform(scale.real, 0, 0, -scale.imag, at.real, at.imag))
    return _as_path(_without_overlaps(whole) if len(group) > 1 else whole)


def _without_overlaps(shape: pathops.Path) -> pathops.Path:
    # Skia gives up on rare shapes. They still fill rightly as they are.
    with suppress(pathops.PathOpsError):
        return pathops.simplify(shape, keep_starting_points=False)
    return shape


def _as_path(shape: pathops.Path) -> Path:
    contours = []
    for contour in shape.contours:
        cubics: list[Cubic] = []
        at = 0j
        for verb, coordinates in contour:
            points = [complex(x, y) for x, y in coordinates]
            if verb == pathops.PathVerb.LINE:
                cubics.append(line(at, points[0]))
            elif verb == pathops.PathVerb.QUAD:
                cubics.append(quadratic(at, points[0], points[1]))
            elif verb == pathops.PathVerb.CUBIC:
                cubics.append((at, points[0], points[1], points[2]))
            at = points[-1] if points else at
        if cubics:
            contours.append(Contour((*cubics, line(at, cubics[0][0])), closed=True))
    return Path(tuple(contours))
