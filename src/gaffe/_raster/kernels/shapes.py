"""Draws batches of filled outlines, a row at a time."""

from __future__ import annotations

import math
from typing import NamedTuple

from gaffe._jit.kernels import Bytes, Canvas, Indices, Integers, Numbers, Table, Three, kernel, routine
from gaffe._raster.kernels.affine import Affine, magnitude, placed
from gaffe._raster.kernels.blending import UNTINTED, blend_span
from gaffe._raster.kernels.coverage import SAMPLES, CoverageRow, take_pixel
from gaffe._raster.kernels.edges import EDGE_FLOATS, NO_EDGE, Edges, add_edge, cross_row
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.lanes import BLOCK
from gaffe._raster.kernels.memory import (
    FAR,
    Pointer,
    address_of,
    clear,
    fill_pixels,
    fill_roughly,
    floats_at,
    integers_at,
    next_bit,
    pixels_at,
    prefetch_pixels,
)
from gaffe._raster.kernels.paints import (
    RAMP_LENGTH,
    SOLID,
    color_between,
    fill_ramp,
    gradient_from_surface,
    record_length,
    shade_row,
)

_SPARE_COLUMNS = 64
# A gap this wide inside a shape is stepped over, not blended.
_WIDE_GAP = 24
# An edge takes about as long as this many pixels.
_PIXELS_PER_POINT = 16


class _Scratch(NamedTuple):
    row: CoverageRow
    totals: int
    coverage: int
    colors: int
    ramp: Pointer
    edges: Edges


def scratch_bytes(width: int, height: int, points: int) -> int:
    """What `_carve` hands out. Clipping may make two edges of one."""
    per_column, fixed = 1 + 8 + 2 * SAMPLES + 1 + 4, 2 * SAMPLES + 4 * RAMP_LENGTH
    return per_column * (width + _SPARE_COLUMNS) + fixed + 8 * height + 2 * 8 * EDGE_FLOATS * points


@routine
def _carve(start: int, width: int, height: int) -> _Scratch:
    columns = width + _SPARE_COLUMNS & -BLOCK
    areas = start + columns
    windings = areas + 8 * columns
    totals = windings + 2 * SAMPLES * columns
    coverage = totals + 2 * SAMPLES
    colors = coverage + columns
    ramp = colors + 4 * columns
    starting = ramp + 4 * RAMP_LENGTH
    row = CoverageRow(integers_at(start), floats_at(areas), windings)
    edges = Edges(integers_at(starting), floats_at(starting + 8 * height))
    return _Scratch(row, totals, coverage, colors, pixels_at(ramp), edges)


@routine
def _mapped(matrix: Affine, points: Pointer, index: int) -> tuple[float, float]:
    x, y = points[2 * index], points[2 * index + 1]
    return matrix[0] * x + matrix[1] * y + matrix[2], matrix[3] * x + matrix[4] * y + matrix[5]


@routine
def _box(matrix: Affine, points: Pointer, count: int) -> tuple[int, int, int, int]:
    """Empty for what cannot be drawn."""
    if not magnitude(matrix) < FAR or matrix[0] * matrix[4] == matrix[1] * matrix[3]:
        return 0, 0, 0, 0
    left, top, right, bottom = FAR, FAR, -FAR, -FAR
    for index in range(count):
        x, y = _mapped(matrix, points, index)
        if not abs(x) + abs(y) < FAR:
            return 0, 0, 0, 0
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)


@routine
def _paint_row(
    work: _Scratch, out: int, y: int, width: int, even_odd: bool, paint: Pointer, shading: Affine, mode: int
) -> None:
    """Blends the row's paint by its coverage, and leaves the row clean."""
    limit, area = width + 2, 0.0
    clear(work.totals, 2 * SAMPLES)
    x = start = next_bit(work.row.touched, 0, limit)
    while x < limit:
        area, share = take_pixel(work.row, x, area, work.totals, even_odd)
        following = next_bit(work.row.touched, x + 1, limit)
        skips = share == 0 and following - x > _WIDE_GAP
        fill_roughly(work.coverage + x, 1 if skips else following - x, share)
        if skips or following >= limit:
            count = min(following if share else x, width) - start
            if paint[0] != SOLID and count > 0:
                shade_row(work.colors, paint, work.ramp, shading, start, y, count)
            blend_span(out + 4 * start, work.colors, work.coverage + start, count, UNTINTED, mode)
            start = following
        x = following
    for word in range((limit >> 6) + 1):
        work.row.touched[word] = 0


@kernel
def draw(
    canvas: Canvas,
    view: Three,
    points: Numbers,
    sizes: Integers,
    ends: Indices,
    paints: Numbers,
    matrices: Table,
    tints: Table,
    mode: int,
    scratch: Bytes,
) -> None:
    work = _carve(address_of(scratch), canvas.shape[1], canvas.shape[0])
    next_point, next_paint, next_polygon, clean_columns = address_of(points), address_of(paints), 0, 0
    gil = HELD
    for index in range(len(matrices)):
        count, polygons, even_odd = sizes[3 * index], sizes[3 * index + 1], sizes[3 * index + 2] != 0
        corners, paint = floats_at(next_point), floats_at(next_paint)
        next_point += 16 * count
        next_paint += 8 * record_length(paint)
        next_polygon += polygons
        matrix = placed(matrices, index, view)
        left, top, right, bottom = _box(matrix, corners, count)
        left, top = max(left, 0), max(top, 0)
        width, height = min(right, canvas.shape[1]) - left, min(bottom, canvas.shape[0]) - top
        if width <= 0 or height <= 0 or not tints[index, 3] > 0:
            continue
        gil = release_if_long(gil, width * height + count * _PIXELS_PER_POINT)
        # From here on, coordinates start at the corner of the shape's visible box.
        matrix = matrix[0], matrix[1], matrix[2] - left, matrix[3], matrix[4], matrix[5] - top
        while clean_columns < width + 2:
            clear(work.row.windings + 2 * SAMPLES * clean_columns, 2 * SAMPLES)
            work.row.areas[clean_columns], work.row.touched[clean_columns >> 6] = 0.0, 0
            clean_columns += 1

        tint, shading = (tints[index, 0], tints[index, 1], tints[index, 2], tints[index, 3]), matrix
        if paint[0] == SOLID:
            fill_pixels(work.colors, width, color_between(paint, 1, 1, 0.0, tint))
        else:
            fill_ramp(work.ramp, paint, tint)
            shading = gradient_from_surface(paint, matrix)

        for y in range(height):
            work.edges.starting[y] = NO_EDGE
        first = at = 0
        for polygon in range(next_polygon - polygons, next_polygon):
            end = min(max(ends[polygon], first), count)
            for point in range(first, end):
                start = _mapped(matrix, corners, point - 1 if point > first else end - 1)
                at = add_edge(work.edges, at, start, _mapped(matrix, corners, point), width, height)
            first = end
        active = NO_EDGE
        for y in range(height):
            out = address_of(canvas) + 4 * ((top + y) * canvas.shape[1] + left)
            prefetch_pixels(out, width)
            active = cross_row(work.edges, work.row, active, y, width)
            _paint_row(work, out, y, width, even_odd, paint, shading, mode)
    reacquire(gil)


@kernel
def batch_box(points: Numbers, sizes: Integers, matrices: Table) -> tuple[int, int, int, int]:
    left, top, right, bottom = int(FAR), int(FAR), -int(FAR), -int(FAR)
    next_point = address_of(points)
    for index in range(len(matrices)):
        a, b, c, d = _box(placed(matrices, index, (1.0, 0.0, 0.0)), floats_at(next_point), sizes[3 * index])
        next_point += 16 * sizes[3 * index]
        if a < c:
            left, top, right, bottom = min(left, a), min(top, b), max(right, c), max(bottom, d)
    return left, top, right, bottom
