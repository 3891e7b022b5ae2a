"""Draws meshes: finds the rim, then takes the triangles in bands of rows, to keep the rim's samples few."""

from __future__ import annotations

from gaffe._jit.kernels import Bytes, Canvas, Four, Indices, Table, Three, kernel, routine
from gaffe._raster.kernels.affine import Affine, composed, inverted, magnitude
from gaffe._raster.kernels.blending import NORMAL
from gaffe._raster.kernels.brush import BRUSH_BYTES, SAMPLER, set_brush
from gaffe._raster.kernels.coverage import SAMPLES
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.memory import (
    FAR,
    Pointer,
    address_of,
    ceil_in,
    clear,
    floats_at,
    floor_in,
    integers_at,
)
from gaffe._raster.kernels.mipmaps import NONE_MISSING
from gaffe._raster.kernels.sampling import SAMPLER_BYTES, U_BLEED, V_BLEED, detail_in, set_sampler
from gaffe._raster.kernels.triangles import Band, draw_triangle, mark_rim, merge_samples

_BAND_ROWS = 32
# Each triangle has these words: the rows that it touches, its state, and the colour that fills it or 0.
_TOP, _BOTTOM, _STATE, _FILL, _WORDS = range(5)
# Bits 0 to 2 of a state mark the edges that lie on the rim. A visible triangle may still be all clear.
_VISIBLE, _CLOCKWISE, _COLORED = 8, 16, 32


def scratch_sizes(points: int, triangles: int, width: int) -> tuple[int, ...]:
    """In bytes, for the last arguments of `draw`."""
    band_pixels = _BAND_ROWS * width
    return (
        16 * points,
        8 * _WORDS * triangles,
        SAMPLER_BYTES * triangles,
        8
        << (
            6 * triangles
        ).bit_length(),  # The hash table's size is a power of two, and it is never half full.
        16 * (band_pixels // 64 + 1),
        4 * SAMPLES * band_pixels,
        4 * (SAMPLES + band_pixels),
        BRUSH_BYTES,
    )


@routine
def _corners(points: Pointer, a: int, b: int, c: int) -> Affine:
    """The map that takes (0, 0), (1, 0) and (0, 1) to three points."""
    x, y = points[2 * a], points[2 * a + 1]
    return points[2 * b] - x, points[2 * c] - x, x, points[2 * b + 1] - y, points[2 * c + 1] - y, y


@routine
def _extent(to_second: float, to_third: float, first: float, margin: float) -> tuple[float, float]:
    return first + min(min(to_second, to_third), 0.0) - margin, first + max(
        max(to_second, to_third), 0.0
    ) + margin


@routine
def _find_rim(corners: Indices, records: Pointer, table: Bytes) -> None:
    """Marks the edges that lack a neighbour on their other side: the outline, and the creases of folds."""
    slots, mask = integers_at(address_of(table)), len(table) // 8 - 1
    clear(address_of(table), len(table))
    for looking in range(2):
        for triangle in range(len(corners) // 3):
            state = records[_WORDS * triangle + _STATE]
            for side in range(3 if state else 0):
                a, b = corners[3 * triangle + side], corners[3 * triangle + (side + 1) % 3]
                if (state // _CLOCKWISE + looking) & 1:
                    a, b = b, a
                key, slot = a << 32 | b, (a * 0x3779B1F3 + b * 0x2545F491) >> 8 & mask
                while slots[slot] and slots[slot] != key:
                    slot = slot + 1 & mask
                if not looking:
                    slots[slot] = key
                elif not slots[slot]:
                    records[_WORDS * triangle + _STATE] |= 1 << side


@routine
def _set_up(
    record: Pointer, sampler: int, directory: int, bitmap: Affine, canvas: Affine, width: int, height: int
) -> int:
    """Fills in a triangle's record and sampler from its corners. Returns a level that is missing, if any."""
    left, right = _extent(canvas[0], canvas[1], canvas[2], 0.0)
    top, bottom = _extent(canvas[3], canvas[4], canvas[5], 0.0)
    area, bitmap_from_canvas = (
        canvas[0] * canvas[4] - canvas[1] * canvas[3],
        composed(bitmap, inverted(canvas)),
    )
    is_drawable = (
        (abs(area) > 1e-12) & (magnitude(canvas) < FAR) & (magnitude(bitmap_from_canvas) < FAR * FAR)
    )
    if not (is_drawable & (bottom > 0) & (top < height) & (right > 0) & (left < width)):
        return NONE_MISSING
    # A sum of differences may round short of the corner itself, so the rows have a little to spare.
    record[_TOP], record[_BOTTOM] = floor_in(top - 0.5, 0, height), ceil_in(bottom + 0.5, 0, height)
    level = set_sampler(sampler, directory, bitmap_from_canvas, 0, floor_in(left, 0, width), record[_TOP])
    if level != NONE_MISSING:
        return level
    # A pixel on the rim is sampled at its centre, which may lie half a pixel outside the triangle.
    ux, uy, _, vx, vy, _ = bitmap_from_canvas
    u_low, u_high = _extent(
        bitmap[0], bitmap[1], bitmap[2], integers_at(sampler)[U_BLEED] + (abs(ux) + abs(uy)) / 2
    )
    v_low, v_high = _extent(
        bitmap[3], bitmap[4], bitmap[5], integers_at(sampler)[V_BLEED] + (abs(vx) + abs(vy)) / 2
    )
    detail, color = detail_in(directory, 0, u_low, u_high, v_low, v_high)
    record[_STATE] = _VISIBLE | _CLOCKWISE * (area > 0) | _COLORED * ((detail > 0) | (color != 0))
    record[_FILL] = color * (color >> 24 == 255)
    return NONE_MISSING


@kernel
def draw(
    canvas: Canvas,
    view: Three,
    directory: int,
    bitmap_points: Table,
    frame_points: Table,
    corners: Indices,
    tint: Four,
    canvas_points: Bytes,
    triangle_records: Bytes,
    samplers: Bytes,
    edge_table: Bytes,
    bits: Bytes,
    samples: Bytes,
    colors: Bytes,
    brush: Bytes,
) -> int:
    """Draws the mesh, or draws nothing and returns a level that must be built first."""
    height, width = canvas.shape
    texels, points = floats_at(address_of(bitmap_points)), floats_at(address_of(canvas_points))
    records, count, triangles = address_of(triangle_records), len(frame_points), len(corners) // 3
    given, can_fill = floats_at(address_of(frame_points)), set_brush(address_of(brush), tint, NORMAL)
    gil = release_if_long(HELD, len(corners) * SAMPLES)
    for point in range(count):
        points[2 * point] = given[2 * point] * view[0] - view[1]
        points[2 * point + 1] = given[2 * point + 1] * view[0] - view[2]
    clear(records, len(triangle_records))
    first_row, end_row = height, 0
    for triangle in range(triangles):
        a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
        if (min(min(a, b), c) >= 0) & (max(max(a, b), c) < count):
            record, sampler = (
                integers_at(records + 8 * _WORDS * triangle),
                address_of(samplers) + SAMPLER_BYTES * triangle,
            )
            level: int = _set_up(
                record,
                sampler,
                directory,
                _corners(texels, a, b, c),
                _corners(points, a, b, c),
                width,
                height,
            )
            if level != NONE_MISSING:
                reacquire(gil)
                return level
            if record[_STATE]:
                first_row, end_row = min(first_row, record[_TOP]), max(end_row, record[_BOTTOM])
    gil = release_if_long(gil, max(end_row - first_row, 0) * width // 2)
    _find_rim(corners, integers_at(records), edge_table)
    rim, split = integers_at(address_of(bits)), integers_at(address_of(bits) + len(bits) // 2)
    for y in range(first_row, end_row, _BAND_ROWS):
        pixels, end = address_of(canvas) + 4 * y * width, min(y + _BAND_ROWS, height)
        band = Band(
            pixels, width, y, end, rim, split, address_of(samples), address_of(colors), address_of(brush)
        )
        clear(address_of(bits), len(bits))
        for is_drawing in range(2):
            for triangle in range(triangles):
                record = integers_at(records + 8 * _WORDS * triangle)
                if (record[_TOP] >= end) | (record[_BOTTOM] <= y):
                    continue
                a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
                if not is_drawing:
                    for side in range(3 if record[_STATE] & 7 else 0):
                        if record[_STATE] >> side & 1:
                            mark_rim(band, points, a, b)
                        a, b, c = b, c, a
                elif record[_STATE] & _COLORED:
                    integers_at(band.brush)[SAMPLER] = address_of(samplers) + SAMPLER_BYTES * triangle
                    draw_triangle(band, points, a, b, c, record[_FILL] * can_fill)
        merge_samples(band)
    reacquire(gil)
    return NONE_MISSING
