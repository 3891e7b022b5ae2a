"""Draws one textured triangle of a mesh.

A triangle owns the pixels whose centres it holds, so neighbours neither overlap nor leave a gap.
A pixel that the mesh's rim crosses is split into samples, which triangles own by the same rule.
That stays right for folds, slivers and any opacity.
"""

from __future__ import annotations

from typing import NamedTuple

from gaffe._jit.kernels import Four, routine
from gaffe._raster.blending import NORMAL, blend_span, is_tinted, tint_span
from gaffe._raster.memory import FAR, Pointer, ceil_in, floor_in, next_bit, pixels_at, set_bit
from gaffe._raster.samples import SAMPLES, sample_x
from gaffe._raster.texture import Texture, sample_row


class _Edge(NamedTuple):
    """Always runs down, so that two triangles compute the very same crossings for the edge they share."""

    x: float
    top: float
    end_x: float
    bottom: float
    slope: float


class Band(NamedTuple):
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
def split_pixels(band: Band, points: Pointer, a: int, b: int) -> None:
    """Splits the pixels that an edge crosses into samples, before any triangle is drawn."""
    edge = _edge(points, a, b)
    for y in range(floor_in(edge.top, band.top, band.bottom), ceil_in(edge.bottom, band.top, band.bottom)):
        low, high = _reach(edge, y)
        for x in range(floor_in(low, 0, band.width), ceil_in(high, 0, band.width)):
            index = (y - band.top) * band.width + x
            set_bit(band.rim, index)
            samples, color = pixels_at(band.samples + 4 * SAMPLES * index), pixels_at(band.pixels)[index]
            for sample in range(SAMPLES):
                samples[sample] = color


@routine
def merge_pixels(band: Band) -> None:
    """Gives each split pixel the mean of its samples, after every triangle is drawn."""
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
def draw_triangle(
    band: Band,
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
