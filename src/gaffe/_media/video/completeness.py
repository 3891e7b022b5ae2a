"""Tells whether a video file is as long as its own header says. FFmpeg would just play what there is."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

_MOST_BOXES = 1_000_000
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof")
_MATROSKA, _SEGMENT = b"\x1aE\xdf\xa3", b"\x18S\x80g"


def missing_bytes(path: Path) -> int:
    """Of an MP4, MOV, Matroska, WebM or AVI file. It is 0 for any other, and for one that states no size."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(256)
        if head.startswith(b"RIFF"):
            stated = int.from_bytes(head[4:8], "little")
            stated = 0 if stated == 0xFFFFFFFF else stated
        elif head.startswith(_MATROSKA):
            stated = _end_of_segment(head)
        else:
            stated = _end_of_boxes(file, size) if head[4:8] in (*_MP4_BOXES, b"wide", b"free") else 0
    return max(0, stated - size)


def _end_of_segment(head: bytes) -> int:
    """The size is a number whose first set bit tells its length. All ones mean that it is unknown."""
    before, _, rest = head.partition(_SEGMENT)
    length = 9 - int.from_bytes(rest[:1]).bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(rest[:length]) & unknown
    return 0 if size == unknown or not rest else len(before) + len(_SEGMENT) + length + size


def _end_of_boxes(file: BinaryIO, size: int) -> int:
    """Phones add data of their own after the last box, which must not pass for one."""
    start = 0
    for _ in range(_MOST_BOXES):
        file.seek(start)
        head = file.read(16)
        length = int.from_bytes(head[8:] if head[:4] == b"\0\0\0\1" else head[:4])
        if length < 8 or start + length > size:
            return start + length if head[4:8] in _MP4_BOXES else 0
        start += length
    return 0
