"""Puts in place of each TiledBitmap and ReloadedBitmap the window of it that the frame shows.

The window depends on the display list alone, so a frame has the same bytes however it is reached.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Matrix, Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._base.tiled_bitmap import RECENT_WINDOWS, WHOLE_PIXELS, BitmapWindow, TiledBitmap, fits
from gaffe._display.items import DisplayList, Group, Inset, Item, Mesh, Sprites, changed

# A blur takes in what lies this many standard deviations away, with room for the coarser grid of a wide one.
_REACH = 4
# Soft outlines and filtering take in this many frame pixels more.
_MARGIN = 4
# A turned picture needs up to five of its pixels for each of the frame's, and more at the window's edges.
_PIXELS_PER_PIXEL, _MOST_PIXELS = 8, 8192 * 8192
_WINDOWED = TiledBitmap, ReloadedBitmap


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


def with_windows(display_list: DisplayList) -> DisplayList:
    RECENT_WINDOWS.next_frame()
    return _display(display_list)


def windows_ahead(picture: Sprites, frame_size: tuple[int, int]) -> Sprites:
    """One picture as the frame will show it. All its tiles are made if they are few, as it may yet move."""
    if isinstance(whole := picture.bitmaps[0], TiledBitmap) and fits(whole.width, whole.height):
        _ = whole.pixels
    RECENT_WINDOWS.next_frame()
    return next(_sprites(picture, _View.of(frame_size)), picture.only(slice(0)))


def _display(display_list: DisplayList) -> DisplayList:
    items = _items(display_list.items, _View.of(display_list.size))
    return display_list if items is display_list.items else changed(display_list, items=items)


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
            case Inset() if (inner := _display(item.display_list)) is not item.display_list:
                found.append(changed(item, display_list=inner))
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
    return changed(group, items=items, clip=clip, light=light)


def _sprites(batch: Sprites, view: _View) -> Iterator[Sprites]:
    if not any(isinstance(bitmap, _WINDOWED) for bitmap in set(batch.bitmaps)):
        yield batch
        return
    start, matrices = 0, batch.frame_from_bitmap
    for index, bitmap in enumerate(batch.bitmaps):
        if isinstance(bitmap, _WINDOWED):
            if start < index:
                yield batch.only(slice(start, index))
            start, placed = index + 1, Matrix(*matrices[index].tolist())
            if window := _window(bitmap, placed, batch, view):
                yield changed(
                    batch.only(slice(index, start)),
                    bitmaps=(window.bitmap,),
                    frame_from_bitmap=np.array([placed @ window.whole_from_window]),
                    tile_x=window.repeats[0],
                    tile_y=window.repeats[1],
                )
    if start < len(matrices):
        yield batch.only(slice(start, None))


def _window(
    whole: TiledBitmap | ReloadedBitmap, placed: Matrix, batch: Sprites, view: _View
) -> BitmapWindow | None:
    repeats = batch.tile_x, batch.tile_y
    if not placed.determinant:
        return None
    back, half = placed.inverse(), (view.high - view.low) / 2
    middle = back.apply(view.low + half)
    across = abs(back.xx) * half.real + abs(back.xy) * half.imag
    down = abs(back.yx) * half.real + abs(back.yy) * half.imag
    low, high = middle - complex(across, down), middle + complex(across, down)
    is_beside = not repeats[0] and (high.real < 0 or low.real > whole.width)
    is_beyond = not repeats[1] and (high.imag < 0 or low.imag > whole.height)
    if is_beside or is_beyond or not cmath.isfinite(high - low):
        return None
    if isinstance(whole, ReloadedBitmap):
        scale = max(math.hypot(placed.xx, placed.yx), math.hypot(placed.xy, placed.yy))
        return whole.window(1 if batch.pixelated else scale, repeats)
    return whole.window(low, high, repeats, view.most_pixels)


def _mesh(mesh: Mesh, view: _View) -> Iterator[Mesh]:
    if isinstance(mesh.bitmap, ReloadedBitmap):
        mesh = changed(mesh, bitmap=mesh.bitmap.halved(0))
    if not isinstance(mesh.bitmap, TiledBitmap):
        yield mesh
        return
    # Which sides of the view each point lies beyond. A triangle with all its corners beyond one is unseen.
    (x, y), (low, high, _) = mesh.frame_points.T, view
    beyond = (x < low.real) | (x > high.real) << 1 | (y < low.imag) << 2 | (y > high.imag) << 3
    a, b, c = beyond[mesh.triangles.T]
    if len(seen := mesh.triangles[a & b & c == 0].ravel()):
        xs, ys = mesh.bitmap_points[seen, 0], mesh.bitmap_points[seen, 1]
        first, last = complex(xs.min(), ys.min()), complex(xs.max(), ys.max())
        if window := mesh.bitmap.window(first, last, (False, False), view.most_pixels):
            points = window.whole_from_window.inverse().apply_all(mesh.bitmap_points)
            yield changed(mesh, bitmap=window.bitmap, bitmap_points=points)
