"""Bitmaps that are too large to make whole, such as an SVG in close-up, and the windows cut from them."""

from __future__ import annotations

import math
import os
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import accumulate, product
from threading import Lock
from typing import NamedTuple

import numpy as np

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap, DeferredBitmap, Pixels
from gaffe._base.cel_cache import CELS, with_mipmaps
from gaffe._base.geometry import Matrix, Pair

WHOLE_PIXELS = 4096 * 4096
_CORES = os.cpu_count() or 1
# A window that would hold more than this share of the tiles holds them all, and then serves a whole pan.
_MOST_SHARE = 0.6
# Filtering reads this many pixels beyond those that show.
_MARGIN = 4
_SHARE_OF_BUDGET = 1 / 16


class BitmapWindow(NamedTuple):
    """A part of a TiledBitmap. It `repeats` along an axis if the whole does and the part is all of it."""

    bitmap: Bitmap
    whole_from_window: Matrix
    repeats: tuple[bool, bool]


class TiledBitmap(Bitmap):
    """It holds no pixels. The compositor asks for a `window`, which is put together from square tiles.

    The tiles lie on a fixed grid, so no pixel depends on what was asked for earlier. `recipe` is all that
    they depend on. `tile` makes one from its left, top, width and height; `halved` gives the same picture
    with half as many pixels each way.
    """

    def __init__(
        self,
        width: int,
        height: int,
        recipe: bytes,
        tile_side: int,
        tile: Callable[[int, int, int, int], Pixels],
        halved: Callable[[], Bitmap],
    ) -> None:
        self.width, self.height, self.digest = width, height, sha256(recipe).digest()
        self.is_opaque = False  # Only all of its tiles could tell.
        self._side, self._tile, self.halved = tile_side, tile, halved
        self._counts = -(-width // tile_side), -(-height // tile_side)

    @property
    def pixels(self) -> Pixels:
        """All of them. Pass a bitmap through `small_enough` before asking."""
        return self._joined(*map(range, self._counts)).pixels

    @property
    def byte_count(self) -> int:
        return 4 * min(self.width * self.height, WHOLE_PIXELS)

    def window(
        self, low: Pair, high: Pair, repeats: tuple[bool, bool], most_pixels: int
    ) -> BitmapWindow | None:
        """What lies between two corners, or None if nothing does. One that would be too large is coarser."""
        across, down = self._counts
        columns = self._tiles_between(low.real, high.real, self.width, repeats[0])
        rows = self._tiles_between(low.imag, high.imag, self.height, repeats[1])
        if not (columns and rows):
            return None
        is_most = len(columns) * len(rows) > _MOST_SHARE * across * down
        if is_most and fits(self.width, self.height, most_pixels):
            columns, rows = range(across), range(down)
        if fits(*self._size(columns, rows), most_pixels):
            corner = complex(self._start(columns[0], self.width), self._start(rows[0], self.height))
            still_repeats = repeats[0] and len(columns) == across, repeats[1] and len(rows) == down
            return BitmapWindow(self._joined(columns, rows), Matrix.placing(corner), still_repeats)
        other = self.halved()
        pixel = complex(self.width / other.width, self.height / other.height)
        if not isinstance(other, TiledBitmap):
            return BitmapWindow(other, Matrix.placing(0j, pixel), repeats)
        low, high = (complex(each.real / pixel.real, each.imag / pixel.imag) for each in (low, high))
        part = other.window(low, high, repeats, most_pixels)
        return part and BitmapWindow(
            part.bitmap, Matrix.placing(0j, pixel) @ part.whole_from_window, part.repeats
        )

    def _tiles_between(self, low: float, high: float, length: int, repeats: bool) -> range:
        """Along one axis. On one that repeats, the numbers count on into the copies on either side."""
        count = -(-length // self._side)
        low, high = math.floor(low) - _MARGIN, math.floor(high) + _MARGIN
        first = low // length * count + low % length // self._side
        last = high // length * count + high % length // self._side
        if not repeats:
            return range(max(first, 0), min(last + 1, count))
        return range(first, last + 1) if last + 1 - first < count else range(count)

    def _start(self, number: int, length: int) -> int:
        copy, within = divmod(number, -(-length // self._side))
        return copy * length + within * self._side

    def _size(self, columns: range, rows: range) -> tuple[int, int]:
        width = self._start(columns.stop, self.width) - self._start(columns.start, self.width)
        return width, self._start(rows.stop, self.height) - self._start(rows.start, self.height)

    def _joined(self, columns: range, rows: range) -> Bitmap:
        side, (across, down), (width, height) = self._side, self._counts, self._size(columns, rows)

        def cuts(tiles: range, count: int, length: int) -> list[tuple[int, int, int]]:
            """For each tile: where it starts in the window and in the whole, and its length."""
            starts = [tile % count * side for tile in tiles]
            lengths = [min(side, length - start) for start in starts]
            return list(zip(accumulate(lengths, initial=0), starts, lengths, strict=False))

        def make() -> Bitmap:
            pixels = np.empty((height, width, 4), np.uint8)

            def fill(place: tuple[tuple[int, int, int], ...]) -> None:
                (y, top, tall), (x, left, wide) = place
                pixels[y : y + tall, x : x + wide] = self._tile(left, top, wide, tall)

            with ThreadPoolExecutor(min(_CORES, 4)) as pool:
                places = product(cuts(rows, down, self.height), cuts(columns, across, self.width))
                list(pool.map(fill, places))
            return Bitmap(pixels)

        recipe = self.digest + b"%d %d %d %d" % (columns[0] % across, rows[0] % down, width, height)
        return RECENT_WINDOWS.get(recipe, lambda: DeferredBitmap(width, height, recipe, make))


def fits(width: int, height: int, pixels: int = WHOLE_PIXELS) -> bool:
    return width * height <= pixels and max(width, height) <= limits.FRAME_SIDE


def small_enough(bitmap: Bitmap) -> Bitmap:
    """For work on all of a picture's pixels: the bitmap, or a coarser one that fits in memory."""
    while isinstance(bitmap, TiledBitmap) and not fits(bitmap.width, bitmap.height):
        bitmap = bitmap.halved()
    return bitmap


class _RecentWindows:
    """Those of the last few frames, and older ones within a small share of the cel cache's budget.

    A window is large and quickly put together again, so it would be a waste of the cel cache itself.
    """

    def __init__(self) -> None:
        self._windows: OrderedDict[bytes, tuple[Bitmap, int]] = OrderedDict()
        self._frame = self._held = 0
        self._lock = Lock()

    def get(self, key: bytes, make: Callable[[], Bitmap]) -> Bitmap:
        with self._lock:
            if key in self._windows:
                window = self._windows.pop(key)[0]
            else:
                self._held += with_mipmaps(window := make())
            self._windows[key] = window, self._frame
            return window

    def next_frame(self) -> None:
        with self._lock:
            self._frame += 1
            while self._held > CELS.budget * _SHARE_OF_BUDGET:
                window, frame = next(iter(self._windows.values()))
                if self._frame - frame <= _CORES + 1:  # Other threads may be drawing other scenes.
                    break
                self._windows.popitem(last=False)
                self._held -= with_mipmaps(window)


RECENT_WINDOWS = _RecentWindows()
