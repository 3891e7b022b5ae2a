"""Closed polygons: their crossings, their triangles, the pixels they cover, and their tapered borders."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Indices, Outline, Pair, Pairs, angle_of, as_points

Polygon = tuple[Pair, ...]
_RUN = 32
_ROWS_PER_PIXEL = 4


def doubled_area(polygon: Sequence[Pair]) -> float:
    """Positive when the polygon runs clockwise on screen."""
    return sum((a.conjugate() * b).imag for a, b in zip(polygon, [*polygon[1:], polygon[0]], strict=True))


@lru_cache(maxsize=256)
def crossing_edges(polygon: Polygon) -> tuple[int, int] | None:
    """The first two edges that cross; edge i runs from corner i to the next. Touching is not crossing."""
    starts = np.array(polygon)
    ends = np.roll(starts, -1)

    def straddles(edge: Indices, line: Indices) -> Mask:
        along = (ends[line] - starts[line]).conj()
        first, last = ((along * (corner[edge] - starts[line])).imag for corner in (starts, ends))
        return np.asarray(first * last < -1e-12)

    for ours, theirs in _near_edges(starts):
        crossed = np.argwhere((theirs > ours + 1) & straddles(ours, theirs) & straddles(theirs, ours))
        if crossed.size:
            return int(ours[crossed[0, 0], 0]), int(theirs[crossed[0, 1]])
    return None


def touches_itself(corners: Pairs) -> bool:
    """Whether a corner lies on a side that is not its own, or there are fewer than three."""
    corners = corners[corners != np.roll(corners, 1)]
    if len(corners) < 3:
        return True
    ways = np.roll(corners, -1) - corners
    for side, corner in _near_edges(corners):
        along = (corners[corner] - corners[side]) / ways[side]
        if ((np.abs(along - along.real.clip(0, 1)) < 1e-9) & ((corner - side) % len(corners) > 1)).any():
            return True
    return False


def _near_edges(corners: Pairs) -> Iterator[tuple[Indices, Indices]]:
    """Each run of edges in turn, as a column, with the edges of all runs whose boxes meet its own.

    An outline passes few others on its way, so this spares comparing all edges with all.
    """
    edges, starts = np.arange(len(corners), dtype=np.int32), as_points(corners)
    ends, firsts = np.roll(starts, -1, axis=0), edges[::_RUN]
    lows = np.minimum.reduceat(np.minimum(starts, ends), firsts) - 1e-6
    highs = np.maximum.reduceat(np.maximum(starts, ends), firsts) + 1e-6
    for first, low, high in zip(firsts, lows, highs, strict=True):
        near = (firsts[((lows <= high) & (highs >= low)).all(axis=1), None] + edges[:_RUN]).ravel()
        yield edges[first : first + _RUN, None], near[near < len(edges)]


@lru_cache(maxsize=256)
def triangulate(polygon: Polygon, inner: tuple[Pair, ...] = ()) -> Indices:
    """Delaunay triangles of a polygon that does not cross itself. They index its corners, then `inner`."""
    import pythoncdt as cdt

    corners = list(dict.fromkeys(polygon + inner))
    if len(corners) < 3:
        return np.empty((0, 3), np.int32)
    number = {corner: index for index, corner in enumerate(corners)}
    edges = [
        (number[a], number[b]) for a, b in zip(polygon, polygon[1:] + polygon[:1], strict=True) if a != b
    ]
    mesh = cdt.Triangulation(
        cdt.VertexInsertionOrder.AS_PROVIDED, cdt.IntersectingConstraintEdges.DONT_CHECK, 0.0
    )
    mesh.insert_vertices([cdt.V2d(corner.real, corner.imag) for corner in corners])
    mesh.insert_edges([cdt.Edge(*edge) for edge in edges])
    mesh.erase_outer_triangles_and_holes()
    triangles = np.array([triangle.vertices for triangle in mesh.triangles_iter()], np.int32).reshape(-1, 3)
    first = {corner: index for index, corner in reversed(list(enumerate(polygon + inner)))}
    return np.array([first[corner] for corner in corners], np.int32)[triangles]


def tapered_border(polygon: Polygon, pen_widths: Sequence[float], scale: float) -> Outline:
    """The trace of a round pen whose width changes evenly from corner to corner, smooth at `scale`."""
    pieces: list[Floats] = []
    for index, (start, width) in enumerate(zip(polygon, pen_widths, strict=True)):
        following = (index + 1) % len(polygon)
        if width or pen_widths[following]:
            pieces.append(_capsule(start, width / 2, polygon[following], pen_widths[following] / 2, scale))
    return Outline.of(*pieces)


def _capsule(start: Pair, start_radius: float, end: Pair, end_radius: float, scale: float) -> Floats:
    """The hull of two discs."""
    way = end - start
    lean = (start_radius - end_radius) / abs(way) if way else math.copysign(1, start_radius - end_radius)
    heading, tangent = angle_of(way), math.acos(min(1.0, max(-1.0, lean)))
    steps = min(200, 5 + int(8 * math.sqrt(max(start_radius, end_radius) * scale)))
    front = end + end_radius * np.exp(1j * (heading + np.linspace(-tangent, tangent, steps)))
    back = start + start_radius * np.exp(1j * (heading + np.linspace(tangent, math.tau - tangent, steps)))
    return as_points(np.concatenate([front] * (lean < 1) + [back] * (lean > -1)))


def unfolded_edges(rest: Polygon, posed: Polygon) -> Iterator[tuple[Pair, Pair]]:
    """The rest shape's outer edges whose triangle the pose has neither flattened nor turned over."""
    outer = {frozenset(edge) for edge in zip(rest, rest[1:] + rest[:1], strict=True)}
    for triangle in triangulate(rest).tolist():
        corners = [rest[corner] for corner in triangle]
        if doubled_area(corners) * doubled_area([posed[corner] for corner in triangle]) > 0:
            edges = zip(corners, corners[1:] + corners[:1], strict=True)
            yield from (edge for edge in edges if frozenset(edge) in outer)


def strip_along(start: Pair, end: Pair, half_width: float) -> Floats:
    """The four corners of a rectangle that reaches `half_width` beyond an edge on every side."""
    along = (end - start) / abs(end - start) * half_width
    first, last, across = start - along, end + along, along * 1j
    return as_points([first - across, last - across, last + across, first + across])


def coverage(corners: Pairs, height: int, width: int) -> NDArray[np.float32]:
    """How much of each pixel from (0, 0) to (width, height) a polygon covers, even-odd, from 0 to 1."""
    ends = np.roll(corners, -1)
    levels = (np.arange(height * _ROWS_PER_PIXEL) + 0.5) / _ROWS_PER_PIXEL
    first, after = np.sort(np.searchsorted(levels, [corners.imag, ends.imag]), axis=0)
    edge = np.repeat(np.arange(len(corners)), after - first)
    level = np.arange(len(edge)) + (after - np.cumsum(after - first))[edge]
    way = (ends - corners)[edge]
    x = np.clip(corners.real[edge] + (levels[level] - corners.imag[edge]) / way.imag * way.real, 0, width)
    order = np.lexsort((x, level))
    rows, x = level[order] // _ROWS_PER_PIXEL, x[order]
    # A level is crossed an even number of times, so the crossings go in and out in turn.
    sign, columns = (1 - 2 * (np.arange(len(x)) % 2)) / _ROWS_PER_PIXEL, x.astype(np.intp)
    changes = np.zeros((height, width + 2), np.float32)
    np.add.at(changes, (rows, columns), sign * (1 - x + columns))
    np.add.at(changes, (rows, columns + 1), sign * (x - columns))
    return changes.cumsum(axis=1, dtype=np.float32)[:, :width].clip(0, 1)
