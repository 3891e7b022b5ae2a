"""Looping lossless WebP, written as the frames arrive. Pillow packs each patch as a still."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from io import BytesIO
from typing import BinaryIO

from PIL import Image

from gaffe._base.diagnostics import Fault
from gaffe._output.patches import Patch

_LONGEST_SIDE = 16_383
_MOST_BYTES = 2**32 - 2
_ANIMATED_WITH_ALPHA = 0x12
_REPLACE = 0x02
_FILE_HEADER = len(b"RIFF....WEBP")


def pack(patch: Patch) -> bytes:
    """One frame of the file. Any thread may call it."""
    height, width, _ = patch.pixels.shape
    still = BytesIO()
    Image.fromarray(patch.pixels).save(still, "WEBP", lossless=True, method=1, quality=25)
    place = _triples(patch.left // 2, patch.top // 2, width - 1, height - 1, patch.milliseconds)
    return _chunk(b"ANMF", place + bytes([0 if patch.blends else _REPLACE]) + still.getvalue()[_FILE_HEADER:])


def write(file: BinaryIO, frames: Iterable[bytes], size: tuple[int, int]) -> None:
    """Writes what `pack` gave."""
    width, height = size
    if max(size) > _LONGEST_SIDE:
        raise Fault(
            f"a WebP holds at most {_LONGEST_SIDE:,} px a side", "choose a smaller scale, or write an `.apng`"
        )
    file.write(b"RIFF\0\0\0\0WEBP")
    file.write(_chunk(b"VP8X", struct.pack("<I", _ANIMATED_WITH_ALPHA) + _triples(width - 1, height - 1)))
    file.write(_chunk(b"ANIM", bytes(6)))  # a clear ground, and no end to the loop
    for frame in frames:
        if file.tell() + len(frame) > _MOST_BYTES:
            raise Fault("a WebP holds at most 4 GB", "write a `.webm`, or a shorter or smaller film")
        file.write(frame)
    length = file.tell()
    file.seek(4)
    file.write(struct.pack("<I", length - 8))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return kind + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
