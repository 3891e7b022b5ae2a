"""Draws textured triangles.

A triangle owns the pixels whose centres it holds, so neighbours neither overlap nor leave a gap.
A pixel that the mesh's rim crosses is split into samples, which triangles own by the same rule.
That stays right for folds, slivers and any opacity. Rows are taken in bands, to keep the samples few.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gaffe._layup.items import Mesh
from gaffe._raster.affine import composed, inverted, magnitude
from gaffe._raster.blending import NORMAL, blend_span, is_tinted, tint_span
from gaffe._raster.gil import HELD, settle, spend
from gaffe._raster.jit import Bytes, Canvas, Four, Indices, Table, Three, kernel, routine
from gaffe._raster.memory import (
    FAR,
    Pointer,
    address_of,
    bytes_at,
    ceil_in,
    clear,
    floats_at,
    floor_in,
    integers_at,
    next_bit,
    pixels_at,
    set_bit,
)
from gaffe._raster.mipmaps import NONE_MISSING, pyramid_of
from gaffe._raster.samples import SAMPLES, sample_x
from gaffe._raster.sheet import NOWHERE, Box, Sheet, as_tint
from gaffe._raster.tables import as_table
from gaffe._raster.texture import Texture, missing_level, row_scratch_bytes, sample_row, texture_for

_BAND_ROWS = 32
# Bits 0 to 2 of a triangle's state mark its edges that lie on the rim.
_VISIBLE, _CLOCKWISE = 8, 16


def draw_mesh(sheet: Sheet, mesh: Mesh) -> None:
    if not mesh.bitmap.pixels.size:
        return
    count = len(mesh.frame_points)
    frame_points, bitmap_points = (
        as_table(mesh.frame_points, count, 2),
        as_table(mesh.bitmap_points, count, 2),
    )
    corners = np.ascontiguousarray(mesh.triangles, np.int32).reshape(-1)
    pyramid = pyramid_of(mesh.bitmap)
    band_pixels = _BAND_ROWS * sheet.width
    sizes = (
        16 * count,
        len(corners),
        8 << (2 * len(corners)).bit_length(),
        band_pixels // 8 + 8,
        4 * SAMPLES * band_pixels,
        row_scratch_bytes(sheet.width),
        4 * SAMPLES,
    )
    scratch = [np.empty(size, np.uint8) for size in sizes]
    arguments = (sheet.pixels, sheet.view, pyramid.address, bitmap_points, frame_points, corners)
    while (level := _draw(*arguments, as_tint(mesh.tint), *scratch)) != NONE_MISSING:
        pyramid.build(level)


def mesh_box(mesh: Mesh) -> Box:
    """The frame pixels that the mesh may touch."""
    points = mesh.frame_points[(np.abs(mesh.frame_points) < FAR).all(axis=1)]
    if not len(points):
        return NOWHERE
    return Box(*map(int, np.floor(points.min(axis=0))), *map(int, np.ceil(points.max(axis=0))))


class _Edge(NamedTuple):
    """Always runs down, so that two triangles compute the very same crossings for the edge they share."""

    x: float
    top: float
    end_x: float
    bottom: float
    slope: float


class _Band(NamedTuple):
    """Rows of a canvas. `rim` has a bit, and `samples` has colours, for each of their pixels."""

    pixels: int
    width: int
    top: int
    bottom: int
    rim: Pointer
    samples: int


@routine
def _edge(points: Pointer, a: int, b: int) -> _Edge:
    if points[2 * a + 1] > points[2 * b + 1]:
        a, b = b, a
    x, top, end_x, bottom = points[2 * a], points[2 * a + 1], points[2 * b], points[2 * b + 1]
    return _Edge(x, top, end_x, bottom, (end_x - x) / (bottom - top) if bottom - top > 1e-200 else 0.0)


@routine
def _crossing(edge: _Edge, y: float) -> float:
    return edge.x + (y - edge.top) * edge.slope


@routine
def _reach(edge: _Edge, y: int) -> tuple[float, float]:
    """The least and greatest x of an edge within a row of pixels; the wrong way round if it is not there."""
    if edge.bottom < y or edge.top > y + 1:
        return FAR, -FAR
    upper = edge.x if edge.top >= y else _crossing(edge, float(y))
    lower = edge.end_x if edge.bottom <= y + 1 else _crossing(edge, y + 1.0)
    return min(upper, lower), max(upper, lower)


@routine
def _inside(upper: _Edge, lower: _Edge, long: _Edge, y: float) -> tuple[float, float]:
    """A triangle holds the points at height `y` from the first x up to the second."""
    one, other = _crossing(long, y), _crossing(upper, y) if y < upper.bottom else _crossing(lower, y)
    return min(one, other), max(one, other) if long.top <= y < long.bottom else -FAR


@routine
def _texture(directory: int, texels: Pointer, points: Pointer, a: int, b: int, c: int) -> Texture:
    u, v, x, y = texels[2 * a], texels[2 * a + 1], points[2 * a], points[2 * a + 1]
    bitmap = texels[2 * b] - u, texels[2 * c] - u, u, texels[2 * b + 1] - v, texels[2 * c + 1] - v, v
    sheet = points[2 * b] - x, points[2 * c] - x, x, points[2 * b + 1] - y, points[2 * c + 1] - y, y
    return texture_for(directory, composed(bitmap, inverted(sheet)), 0)


@routine
def _find_rim(corners: Indices, states: Pointer, table: Bytes) -> None:
    """Marks the edges that lack a neighbour on their other side: the outline, and the creases of folds."""
    slots, mask = integers_at(address_of(table)), len(table) // 8 - 1
    clear(address_of(table), len(table))
    for looking in range(2):
        for corner in range(len(corners)):
            triangle, side = corner // 3, corner % 3
            if not states[triangle] & _VISIBLE:
                continue
            a, b = corners[corner], corners[3 * triangle + (side + 1) % 3]
            key = a << 32 | b if (states[triangle] // _CLOCKWISE + looking) & 1 else b << 32 | a
            slot = key * 0x2545F4914F6CDD1D >> 32 & mask
            while slots[slot] and slots[slot] != key:
                slot = slot + 1 & mask
            if not looking:
                slots[slot] = key
            elif not slots[slot]:
                states[triangle] |= 1 << side


@routine
def _split_pixels(band: _Band, edge: _Edge) -> None:
    for y in range(floor_in(edge.top, band.top, band.bottom), ceil_in(edge.bottom, band.top, band.bottom)):
        low, high = _reach(edge, y)
        for x in range(floor_in(low, 0, band.width), ceil_in(high, 0, band.width)):
            index = (y - band.top) * band.width + x
            set_bit(band.rim, index)
            samples, color = pixels_at(band.samples + 4 * SAMPLES * index), pixels_at(band.pixels)[index]
            for sample in range(SAMPLES):
                samples[sample] = color


@routine
def _merge_pixels(band: _Band) -> None:
    end = (band.bottom - band.top) * band.width
    index = next_bit(band.rim, 0, end)
    while index < end:
        samples = pixels_at(band.samples + 4 * SAMPLES * index)
        red_blue = green_alpha = 0x10001 * SAMPLES // 2
        for sample in range(SAMPLES):
            red_blue += samples[sample] & 0xFF00FF
            green_alpha += samples[sample] >> 8 & 0xFF00FF
        pixels_at(band.pixels)[index] = (
            red_blue // SAMPLES & 0xFF00FF | (green_alpha // SAMPLES & 0xFF00FF) << 8
        )
        index = next_bit(band.rim, index + 1, end)


@routine
def _draw_triangle(
    band: _Band,
    texture: Texture,
    points: Pointer,
    a: int,
    b: int,
    c: int,
    tint: Four,
    colors: int,
    probe: int,
) -> None:
    if points[2 * a + 1] > points[2 * b + 1]:
        a, b = b, a
    if points[2 * b + 1] > points[2 * c + 1]:
        b, c = c, b
    if points[2 * a + 1] > points[2 * b + 1]:
        a, b = b, a
    upper, lower, long = _edge(points, a, b), _edge(points, b, c), _edge(points, a, c)
    for y in range(floor_in(long.top, band.top, band.bottom), ceil_in(long.bottom, band.top, band.bottom)):
        one, two, three = _reach(upper, y), _reach(lower, y), _reach(long, y)
        left = floor_in(min(min(one[0], two[0]), three[0]), 0, band.width)
        right = ceil_in(max(max(one[1], two[1]), three[1]), 0, band.width)
        if left >= right:
            continue
        sample_row(colors, texture, left, y, right - left)
        if is_tinted(tint):
            tint_span(colors, colors, right - left, tint)
        low, high = _inside(upper, lower, long, y + 0.5)
        first, end = ceil_in(low - 0.5, left, right), ceil_in(high - 0.5, left, right)
        row = (y - band.top) * band.width
        blend_span(band.pixels + 4 * (row + first), colors + 4 * (first - left), 0, end - first, NORMAL)
        x = next_bit(band.rim, row + left, row + right) - row
        while x < right:
            color, owned = pixels_at(colors)[x - left], pixels_at(probe)
            if color:
                for sample in range(SAMPLES):
                    low, high = _inside(upper, lower, long, y + (sample + 0.5) / SAMPLES)
                    owned[sample] = color * ((low <= x + sample_x(sample)) & (x + sample_x(sample) < high))
                blend_span(band.samples + 4 * SAMPLES * (row + x), probe, 0, SAMPLES, NORMAL)
            x = next_bit(band.rim, row + x + 1, row + right) - row


@routine
def _heights(points: Pointer, a: int, b: int, c: int) -> tuple[float, float]:
    one, two, three = points[2 * a + 1], points[2 * b + 1], points[2 * c + 1]
    return min(min(one, two), three), max(max(one, two), three)


@routine
def _state(points: Pointer, a: int, b: int, c: int, width: int, height: int) -> int:
    ax, ay, bx, by = points[2 * a], points[2 * a + 1], points[2 * b], points[2 * b + 1]
    cx, cy = points[2 * c], points[2 * c + 1]
    area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
    top, bottom = _heights(points, a, b, c)
    on_sheet = bottom > 0 and top < height and max(max(ax, bx), cx) > 0 and min(min(ax, bx), cx) < width
    if on_sheet and abs(area) > 1e-12 and magnitude((ax, ay, bx, by, cx, cy)) < FAR:
        return _VISIBLE | _CLOCKWISE * (area > 0)
    return 0


@kernel
def _draw(
    canvas: Canvas,
    view: Three,
    directory: int,
    bitmap_points: Table,
    frame_points: Table,
    corners: Indices,
    tint: Four,
    sheet_points: Bytes,
    triangle_states: Bytes,
    edge_table: Bytes,
    rim: Bytes,
    samples: Bytes,
    colors: Bytes,
    probe: Bytes,
) -> int:
    """Draws the mesh, or draws nothing and returns a level that must be built first."""
    height, width = canvas.shape
    texels, points = floats_at(address_of(bitmap_points)), floats_at(address_of(sheet_points))
    states, count = bytes_at(address_of(triangle_states)), len(frame_points)
    for point in range(count):
        points[2 * point] = frame_points[point, 0] * view[0] - view[1]
        points[2 * point + 1] = frame_points[point, 1] * view[0] - view[2]
    top, bottom = FAR, -FAR
    for triangle in range(len(corners) // 3):
        a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
        known = 0 <= a < count and 0 <= b < count and 0 <= c < count
        states[triangle] = _state(points, a, b, c, width, height) if known else 0
        if states[triangle]:
            texture = _texture(directory, texels, points, a, b, c)
            if not magnitude(texture.bitmap_from_sheet) < FAR * FAR:
                states[triangle] = 0
            elif missing_level(texture) != NONE_MISSING:
                return missing_level(texture)
            low, high = _heights(points, a, b, c)
            top, bottom = min(top, low), max(bottom, high)
    first_row, end_row = floor_in(top, 0, height), ceil_in(bottom, 0, height)
    gil = spend(HELD, max(end_row - first_row, 0) * width + len(corners) * SAMPLES)
    _find_rim(corners, states, edge_table)
    for y in range(first_row, end_row, _BAND_ROWS):
        pixels, end = address_of(canvas) + 4 * y * width, min(y + _BAND_ROWS, height)
        band = _Band(pixels, width, y, end, integers_at(address_of(rim)), address_of(samples))
        clear(address_of(rim), len(rim))
        for triangle in range(len(corners) // 3):
            for side in range(3):
                if states[triangle] >> side & 1:
                    a, b = corners[3 * triangle + side], corners[3 * triangle + (side + 1) % 3]
                    _split_pixels(band, _edge(points, a, b))
        for triangle in range(len(corners) // 3):
            if states[triangle]:
                a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
                low, high = _heights(points, a, b, c)
                if low < end and high > y:
                    texture = _texture(directory, texels, points, a, b, c)
                    _draw_triangle(
                        band, texture, points, a, b, c, tint, address_of(colors), address_of(probe)
                    )
        _merge_pixels(band)
    settle(gil)
    return NONE_MISSING
