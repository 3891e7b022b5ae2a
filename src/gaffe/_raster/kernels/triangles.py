"""Draws one textured triangle of a mesh.

A triangle owns the pixels whose centres it holds, so neighbours neither overlap nor leave a gap.
A pixel that the mesh's rim crosses is split into samples, which triangles own by the same rule.
That stays right for folds, slivers and any opacity.
"""

from __future__ import annotations

from typing import NamedTuple

from gaffe._jit.kernels import routine
from gaffe._raster.kernels.blending import NORMAL, REPLACE, UNTINTED, blend_span
from gaffe._raster.kernels.brush import MODE, flush, paint_span
from gaffe._raster.kernels.coverage import SAMPLES, sample_x
from gaffe._raster.kernels.lanes import BLOCK
from gaffe._raster.kernels.memory import (
    FAR,
    Pointer,
    ceil_in,
    fill_pixels,
    floor_in,
    integers_at,
    lowest_bit,
    next_bit,
    pixels_at,
    set_bit,
)
from gaffe._raster.kernels.patches import add_span, grow_box, paint_patch
from gaffe._raster.kernels.sampling import is_clear_at


class _Edge(NamedTuple):
    """It always runs down, so that two triangles compute the very same crossings for the edge they share."""

    x: float
    top: float
    end_x: float
    bottom: float
    slope: float


class Band(NamedTuple):
    """Fewer than 64 rows of a canvas, which start at `pixels`.

    Each pixel has a bit in `rim` if the rim crosses it, and one in `split` once it has colours in `samples`.
    `colors` is scratch for SAMPLES pixels, and then for the band's.
    """

    pixels: int
    width: int
    top: int
    bottom: int
    rim: Pointer
    split: Pointer
    patch: Pointer
    samples: int
    colors: int
    brush: int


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
    return min(one, other), max(one, other) if (long.top <= y) & (y < long.bottom) else -FAR


@routine
def mark_rim(band: Band, points: Pointer, a: int, b: int, sampler: int) -> int:
    """Marks the pixels where an edge has colour, before any triangle is drawn. Gives their rows as bits."""
    edge, rows = _edge(points, a, b), 0
    for y in range(floor_in(edge.top, band.top, band.bottom), ceil_in(edge.bottom, band.top, band.bottom)):
        low, high = _reach(edge, y)
        for x in range(floor_in(low, 0, band.width), ceil_in(high, 0, band.width)):
            if not is_clear_at(sampler, x, y):
                set_bit(band.rim, (y - band.top) * band.width + x)
                rows |= 1 << y - band.top
    return rows


@routine
def merge_samples(band: Band) -> None:
    """Gives each split pixel the mean of its samples, after every triangle is drawn."""
    end = (band.bottom - band.top) * band.width
    index = next_bit(band.split, 0, end)
    while index < end:
        samples = pixels_at(band.samples + 4 * SAMPLES * index)
        red_blue = green_alpha = 0x10001 * SAMPLES // 2
        for sample in range(SAMPLES):
            red_blue += samples[sample] & 0xFF00FF
            green_alpha += samples[sample] >> 8 & 0xFF00FF
        pixels_at(band.pixels)[index] = (
            red_blue // SAMPLES & 0xFF00FF | (green_alpha // SAMPLES & 0xFF00FF) << 8
        )
        index = next_bit(band.split, index + 1, end)


@routine
def _rim_columns(band: Band, upper: _Edge, lower: _Edge, long: _Edge, y: int) -> tuple[int, int]:
    """A triangle's pixels in one row, from the first of them that is on the rim."""
    one, two, three = _reach(upper, y), _reach(lower, y), _reach(long, y)
    left = floor_in(min(min(one[0], two[0]), three[0]), 0, band.width)
    right = ceil_in(max(max(one[1], two[1]), three[1]), 0, band.width)
    row = (y - band.top) * band.width
    return next_bit(band.rim, row + left, row + right) - row, right


@routine
def _draw_samples(band: Band, upper: _Edge, lower: _Edge, long: _Edge, x: int, y: int, color: int) -> None:
    """Lays a colour on those samples of a pixel that a triangle holds. The first colour splits the pixel."""
    index, owned = (y - band.top) * band.width + x, pixels_at(band.colors)
    samples = band.samples + 4 * SAMPLES * index
    if not band.split[index >> 6] >> (index & 63) & 1:
        set_bit(band.split, index)
        fill_pixels(samples, SAMPLES, pixels_at(band.pixels)[index])
    for sample in range(SAMPLES):
        low, high = _inside(upper, lower, long, y + (sample + 0.5) / SAMPLES)
        owned[sample] = color * ((low <= x + sample_x(sample)) & (x + sample_x(sample) < high))
    blend_span(samples, band.colors, 0, SAMPLES, UNTINTED, NORMAL)


@routine
def paint_waiting(band: Band) -> None:
    """To be called before the brush takes another sampler, and at the end of the band."""
    paint_patch(band.patch, band.brush, band.pixels, band.width, band.top)


@routine
def _draw_rim(band: Band, upper: _Edge, lower: _Edge, long: _Edge, rows: int) -> None:
    """`rows` has a bit for each row of the band in which the triangle may meet the rim."""
    colors, rest = band.colors + 4 * SAMPLES, rows
    flush(band.brush)
    integers_at(band.brush)[MODE] = REPLACE
    while rest:
        y, rest = band.top + lowest_bit(rest), rest & rest - 1
        row = (y - band.top) * band.width
        first, end = _rim_columns(band, upper, lower, long, y)
        while first < end:
            paint_span(band.brush, colors + 4 * row, first, min(first + BLOCK, end), y, (0, band.width))
            first = next_bit(band.rim, row + first + BLOCK, row + end) - row
    flush(band.brush)
    integers_at(band.brush)[MODE] = NORMAL
    while rows:
        y, rows = band.top + lowest_bit(rows), rows & rows - 1
        row = (y - band.top) * band.width
        x, end = _rim_columns(band, upper, lower, long, y)
        while x < end:
            if pixels_at(colors)[row + x]:
                _draw_samples(band, upper, lower, long, x, y, pixels_at(colors)[row + x])
            x = next_bit(band.rim, row + x + 1, row + end) - row


@routine
def draw_triangle(
    band: Band, points: Pointer, a: int, b: int, c: int, fill: int, rim_rows: int, shares: bool
) -> None:
    """`fill` is 0, or the one opaque colour that the band's brush would give. `rim_rows` is from `mark_rim`.

    If it `shares` its sampler with its neighbours, its pixels join their patch.
    """
    if points[2 * a + 1] > points[2 * b + 1]:
        a, b = b, a
    if points[2 * b + 1] > points[2 * c + 1]:
        b, c = c, b
    if points[2 * a + 1] > points[2 * b + 1]:
        a, b = b, a
    upper, lower, long = _edge(points, a, b), _edge(points, b, c), _edge(points, a, c)
    left = floor_in(min(min(upper.x, lower.x), lower.end_x), 0, band.width)
    right = ceil_in(max(max(upper.x, lower.x), lower.end_x), left, band.width)
    top, bottom = floor_in(long.top, band.top, band.bottom), ceil_in(long.bottom, band.top, band.bottom)
    # The rim goes first, since its samples start from what lay under the mesh.
    rest, met = rim_rows & (1 << bottom - band.top) - (1 << top - band.top), 0
    while rest:
        row, rest = lowest_bit(rest), rest & rest - 1
        end = row * band.width + right
        met |= (next_bit(band.rim, row * band.width + left, end) < end) << row
    if met:
        _draw_rim(band, upper, lower, long, met)
    for y in range(top, bottom):
        low, high = _inside(upper, lower, long, y + 0.5)
        first, row = ceil_in(low - 0.5, left, right), y - band.top
        end = ceil_in(high - 0.5, first, right)
        if fill:
            fill_pixels(band.pixels + 4 * (row * band.width + first), end - first, fill)
        elif not (shares and 0 < end - first <= 64 and add_span(band.patch, band.width, row, first, end)):
            paint_span(band.brush, band.pixels + 4 * row * band.width, first, end, y, (0, band.width))
    if shares and not fill and top < bottom:
        grow_box(band.patch, left, top - band.top, right, bottom - band.top)
