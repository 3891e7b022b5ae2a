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
from gaffe._raster.kernels.patches import patch_bytes
from gaffe._raster.kernels.sampling import SAMPLER_BYTES, U_BLEED, V_BLEED, detail_in, set_sampler
from gaffe._raster.kernels.triangles import Band, draw_triangle, mark_rim, merge_samples, paint_waiting

_BAND_ROWS = 32
# Each triangle has these words: the rows that it touches, its state, its fill colour or 0, and its sampler.
_TOP, _BOTTOM, _STATE, _FILL, _SAMPLER, _WORDS = range(6)
# Bits 0 to 2 of a state mark the edges that lie on the rim. A visible triangle may still be all clear.
_VISIBLE, _CLOCKWISE, _COLORED, _SHARES = 8, 16, 32, 64
# A triangle takes the sampler of those before it, if that misses its corners by less than this many pixels.
_NEAR_ENOUGH = 1 / 64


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
        patch_bytes(width, _BAND_ROWS),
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
            for side in range(3 if state & _VISIBLE else 0):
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
def _fits(bitmap_from_canvas: Affine, bitmap: Affine, canvas: Affine) -> bool:
    """Whether the map takes a triangle's corners nearly to its texels."""
    a, b, c, d, e, f = composed(bitmap_from_canvas, canvas)
    ux, uy, _, vx, vy, _ = bitmap_from_canvas
    u_miss = abs(c - bitmap[2]) + max(abs(a - bitmap[0]), abs(b - bitmap[1]))
    v_miss = abs(f - bitmap[5]) + max(abs(d - bitmap[3]), abs(e - bitmap[4]))
    return (u_miss < _NEAR_ENOUGH * (abs(ux) + abs(uy))) & (v_miss < _NEAR_ENOUGH * (abs(vx) + abs(vy)))


@routine
def _set_rows(record: Pointer, canvas: Affine, width: int, height: int) -> bool:
    """Whether a triangle with these corners may touch the canvas."""
    left, right = _extent(canvas[0], canvas[1], canvas[2], 0.0)
    top, bottom = _extent(canvas[3], canvas[4], canvas[5], 0.0)
    area = canvas[0] * canvas[4] - canvas[1] * canvas[3]
    # A sum of differences may round short of the corner itself, so the rows have a little to spare.
    record[_TOP], record[_BOTTOM] = floor_in(top - 0.5, 0, height), ceil_in(bottom + 0.5, 0, height)
    record[_STATE] = _CLOCKWISE * (area > 0)
    is_drawable = (abs(area) > 1e-12) & (magnitude(canvas) < FAR)
    return is_drawable & (bottom > 0) & (top < height) & (right > 0) & (left < width)


@routine
def _set_colors(
    record: Pointer, sampler: int, directory: int, bitmap: Affine, bitmap_from_canvas: Affine
) -> None:
    # A pixel on the rim is sampled at its centre, which may lie half a pixel outside the triangle.
    ux, uy, _, vx, vy, _ = bitmap_from_canvas
    u_low, u_high = _extent(
        bitmap[0], bitmap[1], bitmap[2], integers_at(sampler)[U_BLEED] + (abs(ux) + abs(uy)) / 2
    )
    v_low, v_high = _extent(
        bitmap[3], bitmap[4], bitmap[5], integers_at(sampler)[V_BLEED] + (abs(vx) + abs(vy)) / 2
    )
    detail, color = detail_in(directory, 0, u_low, u_high, v_low, v_high)
    record[_STATE] |= _VISIBLE | _COLORED * ((detail > 0) | (color != 0))
    record[_FILL], record[_SAMPLER] = color * (color >> 24 == 255), sampler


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
    patch: Bytes,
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
    clear(address_of(patch), len(patch))
    first_row, end_row = height, 0
    # The latest triangle that has a sampler of its own, and its map.
    leader, sampler, bitmap_from_canvas = integers_at(records), 0, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    for triangle in range(triangles):
        a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
        if (min(min(a, b), c) < 0) | (max(max(a, b), c) >= count):
            continue
        record, bitmap = integers_at(records + 8 * _WORDS * triangle), _corners(texels, a, b, c)
        placed = _corners(points, a, b, c)
        if not _set_rows(record, placed, width, height):
            continue
        if _fits(bitmap_from_canvas, bitmap, placed):
            record[_STATE] |= _SHARES
            leader[_STATE] |= _SHARES
        else:
            own = composed(bitmap, inverted(placed))
            if not magnitude(own) < FAR * FAR:
                continue
            leader, sampler, bitmap_from_canvas = record, address_of(samplers) + SAMPLER_BYTES * triangle, own
            level: int = set_sampler(sampler, directory, own, 0, floor_in(placed[2], 0, width), record[_TOP])
            if level != NONE_MISSING:
                reacquire(gil)
                return level
        _set_colors(record, sampler, directory, bitmap, bitmap_from_canvas)
        if record[_STATE] & _COLORED:
            first_row, end_row = min(first_row, record[_TOP]), max(end_row, record[_BOTTOM])
    gil = release_if_long(gil, max(end_row - first_row, 0) * width // 2)
    _find_rim(corners, integers_at(records), edge_table)
    rim, split = integers_at(address_of(bits)), integers_at(address_of(bits) + len(bits) // 2)
    listed = integers_at(address_of(edge_table))  # It is free now, and lists the triangles of each band.
    for y in range(first_row, end_row, _BAND_ROWS):
        pixels, end = address_of(canvas) + 4 * y * width, min(y + _BAND_ROWS, height)
        waiting, scratch = integers_at(address_of(patch)), address_of(colors)
        band = Band(
            pixels, width, y, end, rim, split, waiting, address_of(samples), scratch, address_of(brush)
        )
        clear(address_of(bits), len(bits))
        rim_rows, found = 0, 0
        for triangle in range(triangles):
            record = integers_at(records + 8 * _WORDS * triangle)
            listed[found] = triangle
            found += (record[_TOP] < end) & (record[_BOTTOM] > y) & (record[_STATE] & _COLORED != 0)
        for is_drawing in range(2):
            for place in range(found):
                triangle = listed[place]
                record = integers_at(records + 8 * _WORDS * triangle)
                a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
                if not is_drawing:
                    for side in range(3 if record[_STATE] & 7 else 0):
                        if record[_STATE] >> side & 1:
                            rim_rows |= mark_rim(band, points, a, b, record[_SAMPLER])
                        a, b, c = b, c, a
                    continue
                if integers_at(band.brush)[SAMPLER] != record[_SAMPLER]:
                    paint_waiting(band)
                integers_at(band.brush)[SAMPLER], shares = record[_SAMPLER], record[_STATE] & _SHARES != 0
                draw_triangle(band, points, a, b, c, record[_FILL] * can_fill, rim_rows, shares)
        paint_waiting(band)
        merge_samples(band)
    reacquire(gil)
    return NONE_MISSING
