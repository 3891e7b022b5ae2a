"""Opens a script's bitmap files, so that memory does not grow with their number."""

from __future__ import annotations

import math
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import numpy as np
from PIL import Image

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.reloaded_bitmap import LARGE_PIXELS, ReloadedBitmap
from gaffe._media.image.bitmaps import BitmapFile, Decoded, orientation

_MOST_KEPT_BYTES = 128_000_000
# A smaller picture is always kept: it may be drawn thousands of times in a frame.
_LEAST_RELOADED_PIXELS = 256 * 256
_JPEG_HALVINGS = 3


class Stills:
    """The first files stay in memory, and later ones are read again when a frame shows them."""

    def __init__(self, files: Files) -> None:
        self._files, self._room = files, _MOST_KEPT_BYTES

    def open(self, data: bytes, path: Path, warn: Warn) -> Decoded:
        """`data` is the file's contents. All of it is decoded now, so that its faults show at once."""
        name, file = str(path), BitmapFile(data, str(path), warn)
        with file.reading():
            image = file.open()
            is_large = image.width * image.height > LARGE_PIXELS
            if is_draft := is_large and file.kind == "JPEG":
                width, height = image.size[:: -1 if orientation(image) > 4 else 1]
                image.draft(None, (1, 1))
            bitmap, has_alpha = file.decoded(image)
        if not is_draft:
            width, height = bitmap.width, bitmap.height
        is_kept = self._takes(4 * width * height)
        if not is_large and (is_kept or width * height <= _LEAST_RELOADED_PIXELS):
            return Decoded(bitmap, has_alpha)
        digest = sha256(data).digest()
        if is_kept:
            load = _from_data(lambda: data, name) if is_draft else from_pixels(lambda: bitmap)
        else:
            load = _from_data(self._rereading(path.absolute(), digest), name)
        return Decoded(ReloadedBitmap(width, height, digest, bitmap.is_opaque, load), has_alpha)

    def _takes(self, size: int) -> bool:
        fits = size <= self._room
        self._room -= size * fits
        return fits

    def _rereading(self, path: Path, digest: bytes) -> Callable[[], bytes]:
        def read() -> bytes:
            if sha256(data := self._files.read_bytes(path)).digest() != digest:
                raise Fault(f"`{path}` has changed since the script was read", "run it again")
            return data

        return read


def from_pixels(whole: Callable[[], Bitmap]) -> Callable[[int], Bitmap]:
    """What a ReloadedBitmap loads, from all of its pixels."""
    return lambda halvings: _halved(whole(), halvings)


def _from_data(read: Callable[[], bytes], name: str) -> Callable[[int], Bitmap]:
    def load(halvings: int) -> Bitmap:
        file = BitmapFile(read(), name, lambda fault: None)
        with file.reading():
            image, drafted = file.open(), min(halvings, _JPEG_HALVINGS)
            width, height = image.size
            # A JPEG decodes faster at a half, a quarter or an eighth. Other formats ignore this.
            image.draft(None, (max(1, width >> drafted), max(1, height >> drafted)))
            done = round(math.log2(max(width, height) / max(image.size)))
            return _halved(file.decoded(image).bitmap, halvings - done)

    return load


def _halved(bitmap: Bitmap, times: int) -> Bitmap:
    if not times:
        return bitmap
    image = Image.frombuffer("RGBX", (bitmap.width, bitmap.height), bitmap.pixels, "raw", "RGBX", 0, 1)
    return Bitmap(np.asarray(image.reduce(1 << times)))
