"""Looping APNG, written as the frames arrive. Pillow packs each patch as a still."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import count
from typing import BinaryIO

from PIL import Image

from gaffe._output.patches import Patch

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGBA = 6
_KEEP = 0


def pack(patch: Patch) -> tuple[bytes, bytes]:
    """One frame's place and time, and its pixels. Any thread may call it."""
    height, width, _ = patch.pixels.shape
    still = BytesIO()
    Image.fromarray(patch.pixels).save(still, "PNG", compress_level=4)
    box = width, height, patch.left, patch.top
    control = struct.pack(">4I2H2B", *box, patch.milliseconds, 1000, _KEEP, patch.blends)
    return control, b"".join(_pixel_data(still.getvalue()))


def write(file: BinaryIO, frames: Iterable[tuple[bytes, bytes]], size: tuple[int, int]) -> None:
    """Writes what `pack` gave."""
    file.write(_SIGNATURE + _chunk(b"IHDR", struct.pack(">2I5B", *size, 8, _RGBA, 0, 0, 0)))
    count_at, written = file.tell(), 0
    file.write(_loop_of(written))
    serials = (struct.pack(">I", serial) for serial in count())
    for control, data in frames:
        file.write(_chunk(b"fcTL", next(serials) + control))
        file.write(_chunk(b"fdAT", next(serials) + data) if written else _chunk(b"IDAT", data))
        written += 1
    file.write(_chunk(b"IEND", b""))
    file.seek(count_at)
    file.write(_loop_of(written))


def _loop_of(frames: int) -> bytes:
    return _chunk(b"acTL", struct.pack(">2I", frames, 0))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))


def _pixel_data(png: bytes) -> Iterator[bytes]:
    start = len(_SIGNATURE)
    while start < len(png):
        length, kind = struct.unpack_from(">I4s", png, start)
        if kind == b"IDAT":
            yield png[start + 8 : start + 8 + length]
        start += length + 12
