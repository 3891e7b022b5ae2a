"""A shape's edges, clipped to its visible box and linked by the row in which they start."""

from __future__ import annotations

from typing import NamedTuple

from gaffe._jit.kernels import routine
from gaffe._raster.kernels.coverage import CoverageRow, add_piece
from gaffe._raster.kernels.memory import Pointer, clamp

# An edge is these floats. NEXT links the edges that start in one row, and then those that are active.
_X, _TOP, _BOTTOM, _SLOPE, _DIRECTION, _NEXT, EDGE_FLOATS = range(7)
NO_EDGE = -1


class Edges(NamedTuple):
    """`starting` holds, for each row, the place in `floats` of its first edge."""

    starting: Pointer
    floats: Pointer


@routine
def _keep_edge(
    table: Edges, at: int, x: float, top: float, bottom: float, slope: float, direction: float
) -> int:
    if not top < bottom:
        return at
    edges = table.floats
    edges[at + _X], edges[at + _TOP], edges[at + _BOTTOM] = x, top, bottom
    edges[at + _SLOPE], edges[at + _DIRECTION], edges[at + _NEXT] = slope, direction, table.starting[int(top)]
    table.starting[int(top)] = at
    return at + EDGE_FLOATS


@routine
def add_edge(
    table: Edges, at: int, start: tuple[float, float], end: tuple[float, float], width: int, height: int
) -> int:
    """Keeps the part that is in the box. A part to the left of it still winds, so it moves onto its side.

    Writes up to two edges at the place `at`, and returns the place after them.
    """
    direction = 1.0
    if start[1] > end[1]:
        start, end, direction = end, start, -1.0
    top, bottom = max(start[1], 0.0), min(end[1], float(height))
    if not bottom - top > 1e-200:  # Any flatter, and its slope would overflow.
        return at
    slope = (end[0] - start[0]) / (end[1] - start[1])
    if slope == 0:
        return (
            _keep_edge(table, at, max(start[0], 0.0), top, bottom, 0.0, direction) if start[0] < width else at
        )
    at_left = clamp(start[1] - start[0] / slope, top, bottom)
    at_right = clamp(start[1] + (width - start[0]) / slope, top, bottom)
    at = _keep_edge(
        table, at, 0.0, top if slope > 0 else at_left, at_left if slope > 0 else bottom, 0.0, direction
    )
    top, bottom = min(at_left, at_right), max(at_left, at_right)
    return _keep_edge(table, at, start[0] + (top - start[1]) * slope, top, bottom, slope, direction)


@routine
def cross_row(table: Edges, row: CoverageRow, active: int, y: int, width: int) -> int:
    """Adds every edge's piece of a row. Takes and returns the list of edges that carry on downwards."""
    edges, carrying_on = table.floats, NO_EDGE
    for chain in (active, table.starting[y]):
        at = chain
        while at != NO_EDGE:
            following = int(edges[at + _NEXT])
            top, bottom = max(edges[at + _TOP], float(y)), min(edges[at + _BOTTOM], y + 1.0)
            x = clamp(edges[at + _X] + (top - edges[at + _TOP]) * edges[at + _SLOPE], 0.0, float(width))
            end_x = clamp(
                edges[at + _X] + (bottom - edges[at + _TOP]) * edges[at + _SLOPE], 0.0, float(width)
            )
            add_piece(row, x, top - y, end_x, bottom - y, int(edges[at + _DIRECTION]))
            if edges[at + _BOTTOM] > y + 1:
                edges[at + _NEXT], carrying_on = carrying_on, at
            at = following
    return carrying_on
