"""Where items are at least half opaque, sampled on a grid only where two of them might meet."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from gaffe._base.bitmap import Bitmap, Mask
from gaffe._base.color import Color, LinearGradient, Paint
from gaffe._base.geometry import Floats, Matrix, Outline, Pair
from gaffe._base.tiled_bitmap import small_enough
from gaffe._display.items import Group, Item, Mesh, Shapes, Sprites

Extent = tuple[float, float, float, float]  # left, top, right, bottom
_FEWEST_SAMPLES, _MOST_SAMPLES = 4, 1024
_ENDLESS = 1e9


class Silhouette:
    def __init__(self, items: Iterable[Item]) -> None:
        self._pieces = [(item, extents_of(item)) for item in items]
        every = np.concatenate([np.empty((0, 4)), *(extents for _, extents in self._pieces)])
        left, top = every[:, :2].min(axis=0, initial=np.inf).tolist()
        right, bottom = every[:, 2:].max(axis=0, initial=-np.inf).tolist()
        self.extent: Extent = (left, top, right, bottom)

    def covers(self, point: Pair) -> bool:
        return bool(self.mask(np.array([point.real]), np.array([point.imag])).any())

    def mask(self, xs: Floats, ys: Floats) -> Mask:
        """For each y a row, and for each x a column; both rise."""
        mask = np.zeros((len(ys), len(xs)), bool)
        for item, extents in self._pieces:
            columns, rows = np.searchsorted(xs, extents[:, ::2]), np.searchsorted(ys, extents[:, 1::2])
            for index in np.flatnonzero((columns[:, 0] < columns[:, 1]) & (rows[:, 0] < rows[:, 1])).tolist():
                across, down = slice(*columns[index]), slice(*rows[index])
                mask[down, across] |= alpha_of(item, index, xs[across], ys[down]) >= 0.5
        return mask


def overlap(first: Silhouette, second: Silhouette) -> bool:
    """Sampled at every world unit or finer, unless the boxes share more than a thousand units a side."""
    low, high = (
        np.maximum(first.extent[:2], second.extent[:2]),
        np.minimum(first.extent[2:], second.extent[2:]),
    )
    if not (low < high).all():
        return False
    counts = np.clip(np.ceil(high - low), _FEWEST_SAMPLES, _MOST_SAMPLES).astype(int)
    xs, ys = (
        low[axis] + (np.arange(counts[axis]) + 0.5) * (high - low)[axis] / counts[axis] for axis in (0, 1)
    )
    ours = first.mask(xs, ys)
    return bool(ours.any() and (ours & second.mask(xs, ys)).any())


def extents_of(item: Item) -> Floats:
    """One row for each sprite, shape or triangle."""
    if isinstance(item, Mesh):
        corners = item.frame_points[item.triangles]
        return np.concatenate([corners.min(axis=1), corners.max(axis=1)], axis=1)
    if isinstance(item, Sprites):
        half = np.array([(each.width, each.height) for each in item.bitmaps], float).reshape(-1, 2) / 2
        return _placed(item.frame_from_bitmap, half, np.where([item.tile_x, item.tile_y], _ENDLESS, half))
    if isinstance(item, Shapes):
        known = {each: _middle_and_half(each) for each in set(item.outlines)}
        boxes = np.array([known[each] for each in item.outlines]).reshape(-1, 2, 2)
        return _placed(item.frame_from_outline, boxes[:, 0], boxes[:, 1])
    return np.array([Silhouette(item.items if isinstance(item, Group) else ()).extent])


def _middle_and_half(outline: Outline) -> tuple[Floats, Floats]:
    points = outline.points if len(outline.points) else np.zeros((1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, (high - low) / 2


def _placed(matrices: Floats, middles: Floats, halves: Floats) -> Floats:
    rows = matrices.reshape(-1, 2, 3)
    middle = (rows[..., :2] * middles[:, None]).sum(axis=2) + rows[..., 2]
    half = (np.abs(rows[..., :2]) * halves[:, None]).sum(axis=2)
    return np.concatenate([middle - half, middle + half], axis=1)


def alpha_of(item: Item, index: int, xs: Floats, ys: Floats) -> Any:
    if isinstance(item, Mesh):
        corners = item.triangles[index]
        frame, own = (_spanning(points[corners]) for points in (item.frame_points, item.bitmap_points))
        u, v = _inside(frame, xs, ys)
        texels = _texels(item.bitmap, own.xx * u + own.xy * v + own.dx, own.yx * u + own.yy * v + own.dy)
        return texels * ((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9)) * item.tint.alpha
    if isinstance(item, Sprites):
        bitmap, (u, v) = item.bitmaps[index], _inside(Matrix(*item.frame_from_bitmap[index].tolist()), xs, ys)
        u, v = u % bitmap.width if item.tile_x else u, v % bitmap.height if item.tile_y else v
        return _texels(bitmap, u, v) * item.tints[index, 3]
    if isinstance(item, Shapes):
        placed = Matrix(*item.frame_from_outline[index].tolist())
        paint = _paint_alpha(item.paints[index], placed, xs, ys)
        return _filled(item.outlines[index], placed, xs, ys) * paint * item.tints[index, 3]
    if isinstance(item, Group):
        cut = True if item.clip is None else Silhouette(item.clip).mask(xs, ys) != item.inverts_clip
        return (Silhouette(item.items).mask(xs, ys) & cut) * item.tint.alpha
    return 0.0


def _spanning(corners: Floats) -> Matrix:
    """Takes (0, 0), (1, 0) and (0, 1) to a triangle's corners."""
    (ax, ay), (bx, by), (cx, cy) = corners.tolist()
    return Matrix(bx - ax, cx - ax, ax, by - ay, cy - ay, ay)


def _inside(placed: Matrix, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    """The grid in a placed thing's own coordinates; far outside it, if it is flat."""
    back = placed.inverse() if abs(placed.determinant) > 1e-12 else Matrix(0, 0, -_ENDLESS, 0, 0, -_ENDLESS)
    return back.xx * xs + back.xy * ys[:, None] + back.dx, back.yx * xs + back.yy * ys[:, None] + back.dy


def _texels(bitmap: Bitmap, u: Floats, v: Floats) -> Any:
    within = (u >= 0) & (u < bitmap.width) & (v >= 0) & (v < bitmap.height)
    held = small_enough(bitmap)
    u, v = u * (held.width / bitmap.width), v * (held.height / bitmap.height)
    return held.pixels[(v * within).astype(int), (u * within).astype(int), 3] * within / 255


def _paint_alpha(paint: Paint, placed: Matrix, xs: Floats, ys: Floats) -> Any:
    if isinstance(paint, Color):
        return paint.alpha
    u, v = _inside(placed, xs, ys)
    if isinstance(paint, LinearGradient):
        offset = ((u + 1j * v - paint.start) / (paint.end - paint.start or 1e-9)).real
    else:
        offset = np.abs(u + 1j * v - paint.center) / max(paint.radius, 1e-9)
    return np.interp(offset, [at for at, _ in paint.stops], [color.alpha for _, color in paint.stops])


def _filled(outline: Outline, placed: Matrix, xs: Floats, ys: Floats) -> Any:
    """Counts, along each row, the edges that have been crossed."""
    starts = placed.apply_all(outline.points)
    following = np.arange(1, len(starts) + 1)
    following[outline.ends - 1] = np.concatenate([[0], outline.ends[:-1]])
    ends = starts[following]
    direction = (ends[:, 1] > ys[:, None]).astype(int) - (starts[:, 1] > ys[:, None])
    rows, edges = np.nonzero(direction)
    (x0, y0), (x1, y1) = starts[edges].T, ends[edges].T
    winding = np.zeros((len(ys), len(xs) + 1), int)
    np.add.at(
        winding,
        (rows, np.searchsorted(xs, x0 + (ys[rows] - y0) / (y1 - y0) * (x1 - x0))),
        direction[rows, edges],
    )
    winding = winding.cumsum(axis=1)[:, :-1]
    return winding % 2 == 1 if outline.even_odd else winding != 0
