"""Sends segments to a cluster. The display lists travel with each, and the pictures once, apart."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.disk_cache import DiskCache
from gaffe._display.items import DisplayList
from gaffe._display.windows import with_windows
from gaffe._render.encoding import encode
from gaffe._render.pipeline import thread_pool
from gaffe._render.segments import Segment
from gaffe._render.stopwatch import Stopwatch

if TYPE_CHECKING:
    from gaffe._cluster.client import Cluster


class SegmentSender:
    """A cluster as the SegmentPool of a render."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster

    @property
    def width(self) -> int:
        """Segments come back in order, so twice the workers are sent, lest a slow one idle the others."""
        return 2 * self._cluster.width

    def start(self, segment: Segment, store: DiskCache) -> Callable[[], bytes]:
        packer, key = _Packer(packed := BytesIO()), segment.key
        packer.dump(segment)
        pictures = [
            self._cluster.share(each.digest, partial(_bytes_of, each), _bitmap, each.width, each.height)
            for each in packer.pictures
        ]
        wait = self._cluster.run(_encode_packed, packed.getvalue(), *pictures)

        def collect() -> bytes:
            store.put(key, data := wait())
            return data

        return collect


class _Packer(pickle.Pickler):
    def __init__(self, file: BytesIO) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self.pictures: list[Bitmap] = []

    def reducer_override(self, value: object) -> Any:
        # A worker gets the same part of a large picture that this machine would draw from.
        if isinstance(value, DisplayList):
            return with_windows(value).__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        if not isinstance(value, Bitmap):
            return NotImplemented
        self.pictures.append(value)
        return Bitmap, (len(self.pictures) - 1,)


class _Unpacker(pickle.Unpickler):
    """Where a picture would be made from its number, it is looked up."""

    def __init__(self, packed: bytes, pictures: tuple[Bitmap, ...]) -> None:
        super().__init__(BytesIO(packed))
        self._pictures = pictures

    def find_class(self, module: str, name: str) -> object:
        found = super().find_class(module, name)
        return self._pictures.__getitem__ if found is Bitmap else found


def _bytes_of(bitmap: Bitmap) -> bytes:
    return bitmap.pixels.tobytes()


def _bitmap(data: bytes, width: int, height: int) -> Bitmap:
    return Bitmap(np.frombuffer(data, np.uint8).reshape(height, width, 4))


def _encode_packed(packed: bytes, *pictures: Bitmap) -> bytes:
    with thread_pool(1) as painter:
        return encode(_Unpacker(packed, pictures).load(), painter, 2, Stopwatch())
