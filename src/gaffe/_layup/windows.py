"""Puts in place of each TiledBitmap the window of it that the frame shows.

The window depends on the Layup alone, so a frame has the same bytes however it is reached.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Matrix, Pair
from gaffe._base.tiled_bitmap import RECENT_WINDOWS, WHOLE_PIXELS, TiledBitmap, fits
from gaffe._layup.items import Group, Inset, Item, Layup, Mesh, Sprites

# A blur takes in what lies this many standard deviations away, with room for the coarser grid of a wide one.
_REACH = 4
# Soft outlines and filtering take in this many frame pixels more.
_MARGIN = 4
# A turned picture at the low end of its power of two needs nine of its pixels for each of the frame's.
_PIXELS_PER_PIXEL, _MOST_PIXELS = 12, 8192 * 8192


class _View(NamedTuple):
    """The corners of what can reach the frame, in its pixels, and the size of the largest window."""

    low: Pair
    high: Pair
    most_pixels: int

    @staticmethod
    def of(size: tuple[int, int]) -> _View:
        most = min(_MOST_PIXELS, max(WHOLE_PIXELS, _PIXELS_PER_PIXEL * size[0] * size[1]))
        return _View(0j, complex(*size), most).grown(0)

    def grown(self, reach: float) -> _View:
        margin = (reach + _MARGIN) * (1 + 1j)
        return _View(self.low - margin, self.high + margin, self.most_pixels)


def with_windows(layup: Layup) -> Layup:
    RECENT_WINDOWS.next_frame()
    return _layup(layup)


def windows_ahead(picture: Sprites, frame_size: tuple[int, int]) -> Sprites:
    """One picture as the frame will show it. All its tiles are made if they are few, as it may yet move."""
    if isinstance(whole := picture.bitmaps[0], TiledBitmap) and fits(whole.width, whole.height):
        _ = whole.pixels
    RECENT_WINDOWS.next_frame()
    return next(_sprites(picture, _View.of(frame_size)), picture.only(slice(0)))


def _layup(layup: Layup) -> Layup:
    items = _items(layup.items, _View.of(layup.size))
    return layup if items is layup.items else replace(layup, items=items)


def _items(items: tuple[Item, ...], view: _View) -> tuple[Item, ...]:
    """The very same tuple, if nothing in it is tiled."""
    found: list[Item] = []
    for item in items:
        match item:
            case Sprites():
                found += _sprites(item, view)
            case Mesh():
                found += _mesh(item, view)
            case Group():
                found.append(_group(item, view))
            case Inset() if (inner := _layup(item.layup)) is not item.layup:
                found.append(replace(item, layup=inner))
            case _:
                found.append(item)
    return items if tuple(found) == items else tuple(found)


def _group(group: Group, view: _View) -> Group:
    if group.halos:
        view = view.grown(max(abs(halo.offset) + _REACH * halo.sigma for halo in group.halos))
    items = _items(group.items, view.grown(_REACH * group.sigma) if group.sigma > 0 else view)
    clip, light = (each and _items(each, view) for each in (group.clip, group.light))
    if items is group.items and clip is group.clip and light is group.light:
        return group
    return replace(group, items=items, clip=clip, light=light)


def _sprites(batch: Sprites, view: _View) -> Iterator[Sprites]:
    if TiledBitmap not in map(type, set(batch.bitmaps)):
        yield batch
        return
    end = 0
    for is_tiled, run in groupby(batch.bitmaps, lambda bitmap: isinstance(bitmap, TiledBitmap)):
        start, end = end, end + len(list(run))
        if is_tiled:
            yield from filter(None, (_sprite(batch.only(slice(i, i + 1)), view) for i in range(start, end)))
        else:
            yield batch.only(slice(start, end))


def _sprite(sprite: Sprites, view: _View) -> Sprites | None:
    whole, placed = sprite.bitmaps[0], Matrix(*sprite.frame_from_bitmap[0].tolist())
    assert isinstance(whole, TiledBitmap)
    if not (placed.determinant and sprite.tints[0, 3] > 0):
        return None
    back, (low, high, most) = placed.inverse(), view
    seen = list(map(back.apply, (low, high, complex(low.real, high.imag), complex(high.real, low.imag))))
    xs, ys = [corner.real for corner in seen], [corner.imag for corner in seen]
    if not math.isfinite(sum(xs) + sum(ys)):
        return None
    repeats = sprite.tile_x, sprite.tile_y
    if window := whole.window(complex(min(xs), min(ys)), complex(max(xs), max(ys)), repeats, most):
        bitmap, whole_from_window, (tile_x, tile_y) = window
        matrices = np.array([placed @ whole_from_window])
        return replace(sprite, bitmaps=(bitmap,), frame_from_bitmap=matrices, tile_x=tile_x, tile_y=tile_y)
    return None


def _mesh(mesh: Mesh, view: _View) -> Iterator[Mesh]:
    if not isinstance(mesh.bitmap, TiledBitmap):
        yield mesh
        return
    corners = mesh.frame_points[mesh.triangles.T]
    low, high = corners.min(axis=0), corners.max(axis=0)
    shows = ((high > (view.low.real, view.low.imag)) & (low < (view.high.real, view.high.imag))).all(axis=1)
    if shows.any():
        seen = mesh.bitmap_points[mesh.triangles[shows].ravel()]
        first, last = complex(*seen.min(axis=0)), complex(*seen.max(axis=0))
        if window := mesh.bitmap.window(first, last, (False, False), view.most_pixels):
            points = window.whole_from_window.inverse().apply_all(mesh.bitmap_points)
            yield replace(mesh, bitmap=window.bitmap, bitmap_points=points)
