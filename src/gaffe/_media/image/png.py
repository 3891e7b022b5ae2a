"""The chunks of a PNG file."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Iterator

from gaffe._media.image.errors import cut_short, damaged

SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Its type, and its body.
Chunk = tuple[bytes, bytes]
_OF_THE_PICTURE = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"acTL", b"fcTL", b"fdAT"}
_OF_COLOUR_AND_TURN = {b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"eXIf"}


def read_chunks(data: bytes, name: str) -> Iterator[Chunk]:
    """Those that bear on the pixels. Text and the like is passed over unread, however large or damaged."""
    start = len(SIGNATURE)
    while (kind := data[start + 4 : start + 8]) != b"IEND":
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if end + 4 > len(data):
            raise cut_short(name)
        if kind in _OF_THE_PICTURE or kind in _OF_COLOUR_AND_TURN:
            body = data[start + 8 : end]
            if _checksum(kind, body) == data[end : end + 4]:
                yield kind, body
            elif kind in _OF_THE_PICTURE:
                raise damaged(name, f"its `{kind.decode()}` chunk fails its checksum")
        start = end + 4


def joined(chunks: Iterable[Chunk]) -> bytes:
    """The PNG file that has these chunks."""
    pieces = [SIGNATURE]
    for kind, body in (*chunks, (b"IEND", b"")):
        pieces += struct.pack(">I4s", len(body), kind), body, _checksum(kind, body)
    return b"".join(pieces)


def _checksum(kind: bytes, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(kind)).to_bytes(4)
