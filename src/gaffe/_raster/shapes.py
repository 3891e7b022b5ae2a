"""Packs batches of filled outlines for their kernel."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from gaffe._base.color import CLEAR, Color, LinearGradient, Paint, RadialGradient
from gaffe._base.geometry import Outline
from gaffe._display.items import Shapes
from gaffe._jit.kernels import Indices, Integers, Numbers
from gaffe._raster.kernels import shapes as kernels
from gaffe._raster.kernels.paints import LINEAR, RADIAL, SOLID
from gaffe._raster.surface import NOWHERE, PixelBox, Surface, as_table

# As in SVG 1.1, a focus outside the circle is pulled just inside it.
_FARTHEST_FOCUS = 0.999
# Most batches have the outlines and paints that they had a frame ago.
_KEPT_BATCHES = 48


def draw_shapes(surface: Surface, shapes: Shapes) -> None:
    count = len(shapes.outlines)
    if len(shapes.paints) != count:
        raise ValueError(f"expected {count} paints, not {len(shapes.paints)}")
    if not count:
        return
    points, sizes, ends, most_points = _packed(shapes.outlines)
    kernels.draw(
        surface.pixels,
        surface.view,
        points,
        sizes,
        ends,
        _pack_paints(shapes.paints),
        as_table(shapes.frame_from_outline, count, 6),
        as_table(shapes.tints, count, 4),
        int(shapes.blend),
        np.empty(kernels.scratch_bytes(surface.width, surface.height, most_points), np.uint8),
    )


def shapes_box(shapes: Shapes) -> PixelBox:
    """The frame pixels that the batch may touch."""
    count = len(shapes.outlines)
    if not count:
        return NOWHERE
    return PixelBox(
        *kernels.batch_box(*_packed(shapes.outlines)[:2], as_table(shapes.frame_from_outline, count, 6))
    )


@lru_cache(_KEPT_BATCHES)
def _packed(outlines: tuple[Outline, ...]) -> tuple[Numbers, Integers, Indices, int]:
    """All the points; each outline's numbers of points and polygons, and its rule; the ends; the longest."""
    # They are joined as bytes, because numpy's concatenate gives up the GIL for each long array.
    points = np.frombuffer(
        b"".join([as_table(each.points, len(each.points), 2).tobytes() for each in outlines])
    )
    sizes: list[int] = []
    for each in outlines:
        sizes += (len(each.points), len(each.ends), each.even_odd)
    ends = np.frombuffer(
        b"".join([each.ends.astype(np.int32, copy=False).tobytes() for each in outlines]), np.int32
    )
    return points, np.array(sizes, np.int64), ends, max(sizes[::3])


@lru_cache(_KEPT_BATCHES)
def _pack_paints(paints: tuple[Paint, ...]) -> Numbers:
    """One record after another, as `kernels.paints` describes them."""
    numbers: list[float] = []
    for paint in paints:
        numbers += (SOLID, *paint) if isinstance(paint, Color) else _gradient_record(paint)
    return np.array(numbers, np.float64)


def _gradient_record(gradient: LinearGradient | RadialGradient) -> list[float]:
    if isinstance(gradient, LinearGradient):
        kind, origin, axis, center = LINEAR, gradient.start, gradient.end - gradient.start, 0.0
    else:
        away, radius = gradient.center - gradient.focus, max(gradient.radius, 0.0)
        distance = math.hypot(away.real, away.imag)
        axis = radius * (away / distance if distance else 1)
        center = min(distance / radius, _FARTHEST_FOCUS) if radius else 0.0
        kind, origin = RADIAL, gradient.center - center * axis
    if not (axis and gradient.stops):
        return [SOLID, *(gradient.stops[-1][1] if gradient.stops else CLEAR)]
    turn, shift = 1 / axis, -origin / axis
    record = [kind, turn.real, -turn.imag, shift.real, turn.imag, turn.real, shift.imag, center]
    record.append(len(gradient.stops))
    for offset, color in gradient.stops:
        record += (offset, *color)
    return record
