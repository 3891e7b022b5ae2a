"""Notices WAV and Ogg files that were cut short, which FFmpeg plays without a word."""

from __future__ import annotations

import re
from pathlib import Path
from typing import BinaryIO

# A program that writes to a pipe cannot know the size, and puts a huge one.
_UNKNOWN_SIZE = 0x7FFF_0000
_OGG_HEADER = 27
_LARGEST_OGG_PAGE = _OGG_HEADER + 255 + 255 * 255
_MOST_CHUNKS = 1000


def ends_early(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        signature = file.read(12)
        if signature.startswith(b"RIFF") and signature.endswith(b"WAVE"):
            return _end_of_wave_data(file) > size
        if signature.startswith(b"OggS"):
            file.seek(max(0, size - _LARGEST_OGG_PAGE))
            return _last_page_is_broken(file.read())
    return False


def _end_of_wave_data(file: BinaryIO) -> int:
    for _ in range(_MOST_CHUNKS):
        name, size = file.read(4), int.from_bytes(file.read(4), "little")
        if name == b"data":
            return file.tell() + size if size < _UNKNOWN_SIZE else 0
        file.seek(size + size % 2, 1)
    return 0


def _last_page_is_broken(tail: bytes) -> bool:
    page = max((found.start() for found in re.finditer(b"OggS\0", tail)), default=0)
    sizes = page + _OGG_HEADER
    if sizes > len(tail):
        return True
    body = sizes + tail[sizes - 1]
    return body + sum(tail[sizes:body]) > len(tail)
