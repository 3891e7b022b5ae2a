"""What Pillow leaves to its caller in a PNG file: which chunks matter, and what they say of colour."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gaffe._base.files import Warn
from gaffe._media.image import color_spaces
from gaffe._media.image.errors import cut_short, damaged

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER_BYTES = 24
# Its type, and its body.
Chunk = tuple[bytes, bytes]

_OF_PIXELS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT"}
_OF_ANIMATION = {b"acTL", b"fcTL", b"fdAT"}
_OF_COLOR = {b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP"}
# GIMP and ImageMagick keep EXIF in a text chunk with this key.
_EXIF_AS_TEXT = b"Raw profile type exif\0"
_MOST_PROFILE_BYTES = 64_000_000
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


class Png:
    """`still` is the file with only what Pillow needs for one picture. `depth` is its bits to a sample."""

    def __init__(self, data: bytes, name: str) -> None:
        chunks, self._name = list(read_chunks(data, name)), name
        self._bodies = dict(chunks)
        if len(header := self._bodies.get(b"IHDR", b"")) != 13 or header[9] not in _CHANNELS:
            raise damaged(name, "its header is wrong")
        width, height, self.depth, color_type = struct.unpack_from(">IIBB", header)
        self._stream = [body for kind, body in chunks if kind == b"IDAT"]
        self._least_bytes = height * (1 + (width * self.depth * _CHANNELS[color_type] + 7) // 8)
        self.still = joined(each for each in chunks if each[0] not in _OF_ANIMATION | _OF_COLOR)

    def lacks_rows(self) -> bool:
        """Whether its compressed pixels end soundly, but too early."""
        inflater, lacking = zlib.decompressobj(), self._least_bytes
        for body in self._stream:
            if (lacking := lacking - len(inflater.decompress(body, lacking))) <= 0:
                return False
        return True

    def color_space(self, warn: Warn) -> color_spaces.ColorSpace | None:
        """By the chunk that the standard ranks highest."""
        code_points, gamma, primaries = (self._bodies.get(kind, b"") for kind in (b"cICP", b"gAMA", b"cHRM"))
        if code_points[2:] == b"\0\1":
            return color_spaces.of_code_points(*code_points[:2])
        if b"iCCP" in self._bodies:
            profile, packed = b"", self._bodies[b"iCCP"].partition(b"\0")[2][1:]
            with suppress(zlib.error):
                profile = zlib.decompressobj().decompress(packed, _MOST_PROFILE_BYTES)
            return color_spaces.Profile(profile, self._name, warn)
        if b"sRGB" in self._bodies or not 10_000 <= int.from_bytes(gamma) <= 1_000_000:
            return None
        power = 100_000 / int.from_bytes(gamma)
        if len(primaries) != 32:
            return color_spaces.of_gamma(power)
        return color_spaces.of_gamma(power, tuple(each / 100_000 for each in struct.unpack(">8I", primaries)))


def stated_pixels(header: bytes) -> int:
    """How many a PNG says that it has, in its first `HEADER_BYTES`; 0 for another file."""
    return header.startswith(SIGNATURE) * int.from_bytes(header[16:20]) * int.from_bytes(header[20:24])


def read_chunks(data: bytes, name: str) -> Iterator[Chunk]:
    """Those that bear on the picture. Text and the like is passed over unread, however large or damaged.

    A chunk of colour or EXIF that fails its checksum is given with an empty body.
    """
    start = len(SIGNATURE)
    while (kind := data[start + 4 : start + 8]) != b"IEND":
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if end + 4 > len(data):
            raise cut_short(name)
        is_vital = kind in _OF_PIXELS or kind in _OF_ANIMATION
        if is_vital or kind in _OF_COLOR or kind == b"eXIf" or data.startswith(_EXIF_AS_TEXT, start + 8):
            body = data[start + 8 : end]
            is_sound = _checksum(kind, body) == data[end : end + 4]
            if is_vital and not is_sound:
                raise damaged(name, f"its `{kind.decode()}` chunk fails its checksum")
            yield kind, body if is_sound else b""
        start = end + 4


def joined(chunks: Iterable[Chunk]) -> bytes:
    """The PNG file that has these chunks."""
    pieces = [SIGNATURE]
    for kind, body in (*chunks, (b"IEND", b"")):
        pieces += struct.pack(">I4s", len(body), kind), body, _checksum(kind, body)
    return b"".join(pieces)


def _checksum(kind: bytes, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(kind)).to_bytes(4)
