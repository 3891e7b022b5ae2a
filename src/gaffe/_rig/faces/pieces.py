"""The pieces of triangles that a posed face is made of, in the coordinates of the face."""

from __future__ import annotations

from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Indices, Pairs
from gaffe._rig.faces.grid import CELLS
from gaffe._rig.faces.ink import FaceMark

# A lifted mark's soft edge reaches this many cells beyond its area.
FRINGE = 4
PEN_LENGTH = 0.8


class Paint(Enum):
    """The flat colours of the inside of a mouth."""

    THROAT = (74, 22, 32, 255)
    TONGUE = (222, 104, 112, 255)
    TEETH = (252, 250, 244, 255)


class Pen(NamedTuple):
    """A straight stroke in a mark's ink, for lines that the artist did not draw. It runs along x from 0."""

    mark: FaceMark
    width: float


class Piece(NamedTuple):
    """Triangles that show what lies at `drawn` in their source, at `posed`."""

    source: FaceMark | Pen | Paint
    drawn: Pairs
    posed: Pairs
    triangles: Indices

    def at(self, posed: Pairs) -> Piece:
        return Piece(self.source, self.drawn, posed, self.triangles)


@cache
def _lattice(rows: int, columns: int) -> Indices:
    """The triangles between points that are numbered row by row. Each cell has two in a row."""
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    triangles: Indices = (first + np.array([0, 1, columns, 1, columns + 1, columns])).reshape(-1, 3)
    return triangles


def between(source: FaceMark | Pen | Paint, drawn: Pairs, posed: Pairs) -> Piece:
    """From rows of points."""
    return Piece(source, drawn.ravel(), posed.ravel(), _lattice(*posed.shape))


def covering(mark: FaceMark, places: Pairs, columns: int = 1, rows: int = 1) -> Piece:
    """A lattice over a mark as it is drawn, less the cells that miss it."""
    cells, margin = places[mark.area], (FRINGE + 1) / CELLS
    xs = np.linspace(cells.real.min() - margin, cells.real.max() + margin, columns + 1)
    ys = np.linspace(cells.imag.min() - margin, cells.imag.max() + margin, rows + 1)
    in_column = (cells.real[:, None] > xs[:-1] - margin) & (cells.real[:, None] < xs[1:] + margin)
    in_row = (cells.imag[:, None] > ys[:-1] - margin) & (cells.imag[:, None] < ys[1:] + margin)
    used, corners = np.unique(
        _lattice(rows + 1, columns + 1)[(in_row.T @ in_column).repeat(2)], return_inverse=True
    )
    points = (xs + 1j * ys[:, None]).ravel()[used]
    return Piece(mark, points, points, corners.reshape(-1, 3).astype(np.int32))


def flat(paint: Paint, upper: Pairs, lower: Pairs) -> Piece:
    return between(paint, np.zeros(2 * len(upper), complex), np.array([upper, lower]))


def directions(line: Pairs) -> Pairs:
    """Along a line at each of its points, of length 1."""
    steps = np.empty_like(line)
    steps[1:-1], steps[0], steps[-1] = line[2:] - line[:-2], line[1] - line[0], line[-1] - line[-2]
    ways: Pairs = steps / (np.abs(steps) + 1e-12)
    return ways


def stroke(pen: Pen, line: Pairs, weight: float = 1.0) -> Piece:
    """A line with round ends, `weight` times as wide as the pen."""
    reach, ways = pen.width / 2 + FRINGE / CELLS, directions(line) * weight
    drawn = _pen_points(len(line), reach)
    middle = np.concatenate([line[:1] - reach * ways[0], line, line[-1:] + reach * ways[-1]])
    side = 1j * reach * np.concatenate([ways[:1], ways, ways[-1:]])
    return between(pen, drawn, np.array([middle - side, middle + side]))


@cache
def _pen_points(count: int, reach: float) -> Pairs:
    along = np.array([-reach, *np.linspace(0, PEN_LENGTH, count), PEN_LENGTH + reach])
    return np.array([along - 1j * reach, along + 1j * reach])


def edges(area: Mask, places: Pairs, xs: Floats) -> tuple[Floats, Floats]:
    """The top and the bottom of an area at each x, a little smoothed."""
    columns = area.any(axis=0)
    heights, known = np.where(area, places.imag, np.nan)[:, columns], places.real[0, columns]
    top, bottom = (
        np.interp(xs, known, np.convolve(np.pad(edge, 2, "edge"), np.full(5, 0.2), "valid"))
        for edge in (np.nanmin(heights, axis=0), np.nanmax(heights, axis=0))
    )
    return top, bottom


def room(area: Mask, fixed: Mask, way: complex, most: float) -> float:
    """How far an area can slide along an axis, up to `most`, before it runs into what is fixed."""
    rows, columns = np.nonzero(area)
    for step in range(1, round(most * CELLS) + 1):
        row, column = rows + step * int(way.imag), columns + step * int(way.real)
        if fixed[row.clip(0, area.shape[0] - 1), column.clip(0, area.shape[1] - 1)].sum() > 8:
            return (step - 1) / CELLS
    return most


def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, and 1 from `high`."""
    return min(1.0, max(0.0, (value - low) / (high - low)))
