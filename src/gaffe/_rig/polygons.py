"""Closed polygons: where they cross themselves, their triangles, and their tapered borders."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from gaffe._base.geometry import Floats, Indices, Outline, Pair, as_points

Polygon = tuple[Pair, ...]


def doubled_area(polygon: Sequence[Pair]) -> float:
    """Positive when the polygon runs clockwise on screen."""
    return sum((a.conjugate() * b).imag for a, b in zip(polygon, [*polygon[1:], polygon[0]], strict=True))


@lru_cache(maxsize=256)
def crossing_edges(polygon: Polygon) -> tuple[int, int] | None:
    """The first two edges that cross; edge i runs from corner i to the next. Touching is not crossing."""
    starts = np.array(polygon)
    ends = np.roll(starts, -1)
    along = (ends - starts).conj()
    for edge in range(len(polygon) - 2):
        later = slice(edge + 2, None)
        theirs = [(along[edge] * (corner[later] - starts[edge])).imag for corner in (starts, ends)]
        ours = [(along[later] * (corner[edge] - starts[later])).imag for corner in (starts, ends)]
        crossed = np.flatnonzero((theirs[0] * theirs[1] < -1e-12) & (ours[0] * ours[1] < -1e-12))
        if crossed.size:
            return edge, edge + 2 + int(crossed[0])
    return None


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
    heading, tangent = math.atan2(way.imag, way.real), math.acos(min(1.0, max(-1.0, lean)))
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
