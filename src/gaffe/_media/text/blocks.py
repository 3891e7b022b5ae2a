"""Glyphs that have their places in a box, as outlines and, for those with colours of their own, bitmaps."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Outline, Pair, as_points
from gaffe._media.paths.curves import FARTHEST, Path
from gaffe._media.paths.outlines import fill_outline, stroke_outline
from gaffe._media.paths.route import trimmed
from gaffe._media.text.color_glyphs import color_bitmap
from gaffe._media.text.fonts import EM
from gaffe._media.text.glyphs import RULE, path_of, shapes
from gaffe._media.text.shaping import Glyph

# The offsets in a text of some characters: that of the first, and that after the last.
Extent = tuple[int, int]
_LEAST_SIZE = 1e-6


class TextLine(NamedTuple):
    """`start` is the left end of the baseline. The glyphs run from left to right."""

    start: Pair
    glyphs: list[Glyph]
    extent: Extent


@dataclass(frozen=True, eq=False)
class TextBlock:
    """Text in a box of `size` whose top left is 0,0. Ink may reach beyond the box, and is never cut off.

    A glyph's `cluster` is its offset in `text`.
    `missing` has each character that no font has, once; they show as the font's empty box.
    `stand_ins` are the installed families that draw what the font lacks.
    """

    text: str
    size: Pair
    font_size: float
    lines: tuple[TextLine, ...]
    missing: str = ""
    stand_ins: tuple[str, ...] = ()

    @cached_property
    def clusters(self) -> list[int]:
        """Where each group of glyphs that cannot be parted starts, in reading order."""
        return list(dict.fromkeys(cluster for cluster, _, _ in self._index))

    @cached_property
    def _index(self) -> list[tuple[int, int, int]]:
        """The cluster of each glyph, its line, and its place in that."""
        return sorted(
            (glyph.cluster, number, place)
            for number, line in enumerate(self.lines)
            for place, glyph in enumerate(line.glyphs)
        )

    def revealed(self, share: float) -> int:
        """The offset before which that share of the clusters lies."""
        count = math.floor(max(share, 0) * len(self.clusters) + 1e-9)
        return self.clusters[count] if count < len(self.clusters) else len(self.text)

    def only(self, extents: Iterable[Extent]) -> TextBlock:
        """The same box, with the glyphs of just these characters."""
        index = self._index
        chosen = sorted(
            (number, place)
            for start, end in extents
            for _, number, place in index[bisect_left(index, (start,)) : bisect_left(index, (end,))]
        )
        lines = (
            self.lines[number]._replace(glyphs=[self.lines[number].glyphs[place] for _, place in places])
            for number, places in groupby(chosen, itemgetter(0))
        )
        return replace(self, lines=tuple(lines))

    def ink_box(self) -> tuple[Pair, Pair] | None:
        """The least and the greatest corner of its glyphs. None if they draw nothing."""
        unit = self.font_size / EM
        corners = [
            start + (glyph.at + corner) * unit
            for start, glyphs, _ in self.lines
            for glyph in glyphs
            for corner in _corners(glyph)
        ]
        if not corners:
            return None
        xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))

    def paths(self, for_stroke: bool = False) -> Iterator[tuple[Path, Pair]]:
        """The shapes of its glyphs, in font units, each with its place in the box."""
        for start, glyphs, _ in self.lines if self.font_size >= _LEAST_SIZE else ():
            for path, at in shapes(filter(_is_stroked if for_stroke else _is_filled, glyphs)):
                yield path, start + at * (self.font_size / EM)

    def outline(self, scale: float) -> Outline:
        """The letters, smooth at `scale`."""
        return self._traced(None, scale, 1.0)

    def stroke(self, width: float, scale: float, trim: float = 1.0) -> Outline:
        """A band of `width` along that share of each letter's edges, half of it inside them."""
        return self._traced(width, scale, trim)

    def bitmaps(self, scale: float, foreground: Color) -> Iterator[tuple[Bitmap, Matrix]]:
        """The glyphs in colours of their own, which `outline` leaves out, each with its map into the box."""
        unit = self.font_size / EM
        for start, glyphs, _ in self.lines if self.font_size >= _LEAST_SIZE else ():
            for glyph in glyphs:
                if not _is_filled(glyph) and (
                    found := color_bitmap(
                        glyph.font, glyph.id, self._fineness(scale * glyph.scale.imag), foreground
                    )
                ):
                    yield found[0], Matrix.placing(start + glyph.at * unit, unit * glyph.scale) @ found[1]

    def _fineness(self, scale: float) -> float:
        """Pixels to the font unit: a power of two, so that text of any size shares the cached glyphs."""
        return math.ldexp(1, math.frexp(min(scale * self.font_size / EM, FARTHEST))[1])

    def _traced(self, width: float | None, scale: float, trim: float) -> Outline:
        unit, fineness = self.font_size / EM, self._fineness(scale)
        parts, places = [], []
        for path, at in self.paths(for_stroke=width is not None):
            parts.append(_flattened(path, None if width is None else width / unit, fineness, trim))
            places.append(at)
        if not parts:
            return Outline.of()
        counts = np.array([len(part.points) for part in parts])
        if counts.sum() > limits.TEXT_POINTS:
            raise Fault(
                f"at the size that it is shown, the outline of this text has {counts.sum():,} points, "
                f"more than the limit of {limits.TEXT_POINTS:,}",
                "make it smaller, or split it into several texts and show a few at a time",
            )
        # In place, since a long text's points take hundreds of megabytes.
        points = np.concatenate([part.points for part in parts])
        points *= unit
        for axis, shifts in zip(points.T, as_points(places).T, strict=True):
            axis += shifts.repeat(counts)
        firsts = (counts.cumsum() - counts).repeat([len(part.ends) for part in parts])
        return Outline(points, (np.concatenate([part.ends for part in parts]) + firsts).astype(np.int32))


def _is_filled(glyph: Glyph) -> bool:
    return glyph.id == RULE or not glyph.font.is_colored(glyph.id)


def _is_stroked(glyph: Glyph) -> bool:
    """A glyph of layers has its true outline too, but that of a picture only marks its bounds."""
    return _is_filled(glyph) or not glyph.font.shaper.get_glyph_color_png(glyph.id)


def _corners(glyph: Glyph) -> tuple[Pair, ...]:
    if _is_filled(glyph):
        return path.bounds if (path := path_of(glyph)).contours else ()
    if (box := glyph.font.shaper.get_glyph_extents(glyph.id)) is None:
        return ()
    corner = complex(box.x_bearing, -box.y_bearing)
    return corner * glyph.scale.imag, (corner + complex(box.width, -box.height)) * glyph.scale.imag


@lru_cache(maxsize=4096)
def _flattened(path: Path, width: float | None, scale: float, trim: float) -> Outline:
    if width is None:
        return fill_outline(path, scale)
    return stroke_outline(path if trim >= 1 else trimmed(path, 0, trim), width, scale)
