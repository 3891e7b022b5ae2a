"""Draws meshes: finds the rim, then takes the triangles in bands of rows, to keep the rim's samples few."""

from __future__ import annotations

import numpy as np

from gaffe._jit.kernels import Bytes, Canvas, Four, Indices, Table, Three, kernel, routine
from gaffe._layup.items import Mesh
from gaffe._raster.affine import composed, inverted, magnitude
from gaffe._raster.gil import HELD, settle, spend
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
)
from gaffe._raster.mipmaps import NONE_MISSING, pyramid_of
from gaffe._raster.samples import SAMPLES
from gaffe._raster.sheet import NOWHERE, Box, Sheet, as_tint
from gaffe._raster.tables import as_table
from gaffe._raster.texture import Texture, missing_level, row_scratch_bytes, texture_for
from gaffe._raster.triangles import Band, draw_triangle, merge_pixels, split_pixels

_BAND_ROWS = 32
# Bits 0 to 2 of a triangle's state mark its edges that lie on the rim.
_VISIBLE, _CLOCKWISE = 8, 16


def draw_mesh(sheet: Sheet, mesh: Mesh) -> None:
    if not mesh.bitmap.pixels.size:
        return
    count = len(mesh.frame_points)
    frame_points = as_table(mesh.frame_points, count, 2)
    bitmap_points = as_table(mesh.bitmap_points, count, 2)
    corners = np.ascontiguousarray(mesh.triangles, np.int32).reshape(-1)
    pyramid = pyramid_of(mesh.bitmap)
    band_pixels = _BAND_ROWS * sheet.width
    sizes = (
        16 * count,  # sheet_points
        len(corners),  # triangle_states
        8 << (2 * len(corners)).bit_length(),  # edge_table: a power of two, and never half full
        band_pixels // 8 + 8,  # rim
        4 * SAMPLES * band_pixels,  # samples
        row_scratch_bytes(sheet.width),  # colors
        4 * SAMPLES,  # probe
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
            if (states[triangle] // _CLOCKWISE + looking) & 1:
                a, b = b, a
            key, slot = a << 32 | b, (a * 0x3779B1F3 + b * 0x2545F491) >> 8 & mask
            while slots[slot] and slots[slot] != key:
                slot = slot + 1 & mask
            if not looking:
                slots[slot] = key
            elif not slots[slot]:
                states[triangle] |= 1 << side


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
        return _VISIBLE | _CLOCKWISE if area > 0 else _VISIBLE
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
            level: int = missing_level(texture)
            if not magnitude(texture.bitmap_from_sheet) < FAR * FAR:
                states[triangle] = 0
            elif level != NONE_MISSING:
                return level
            low, high = _heights(points, a, b, c)
            top, bottom = min(top, low), max(bottom, high)
    first_row, end_row = floor_in(top, 0, height), ceil_in(bottom, 0, height)
    gil = spend(HELD, max(end_row - first_row, 0) * width + len(corners) * SAMPLES)
    _find_rim(corners, states, edge_table)
    for y in range(first_row, end_row, _BAND_ROWS):
        pixels, end = address_of(canvas) + 4 * y * width, min(y + _BAND_ROWS, height)
        band = Band(pixels, width, y, end, integers_at(address_of(rim)), address_of(samples))
        clear(address_of(rim), len(rim))
        for triangle in range(len(corners) // 3):
            for side in range(3):
                if states[triangle] >> side & 1:
                    a, b = corners[3 * triangle + side], corners[3 * triangle + (side + 1) % 3]
                    split_pixels(band, points, a, b)
        for triangle in range(len(corners) // 3):
            if states[triangle]:
                a, b, c = corners[3 * triangle], corners[3 * triangle + 1], corners[3 * triangle + 2]
                low, high = _heights(points, a, b, c)
                if low < end and high > y:
                    texture = _texture(directory, texels, points, a, b, c)
                    draw_triangle(band, texture, points, a, b, c, tint, address_of(colors), address_of(probe))
        merge_pixels(band)
    settle(gil)
    return NONE_MISSING
