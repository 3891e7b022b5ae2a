"""The fonts of `@font-face` rules: TrueType, OpenType, WOFF and WOFF2."""

from __future__ import annotations

import struct
import zlib
from io import BytesIO

import uharfbuzz as hb

from gaffe._base import limits
from gaffe._media.text.font_catalog import FontEntry, FontStyle, entries_of


def read_web_font(data: bytes, style: FontStyle) -> list[FontEntry]:
    """Its styles; none if it is no font, or too large. A font of one style counts as `style`."""
    if data.startswith((b"wOFF", b"wOF2")):
        data = _unpacked(data)
    entries = [entry for entry in entries_of(hb.Blob(data)) if entry.face.unicodes] if data else []
    return entries if len(entries) > 1 else [entry._replace(style=style) for entry in entries]


def _unpacked(data: bytes) -> bytes:
    from fontTools.ttLib import TTFont

    try:
        if _unpacked_size(data) > limits.UNPACKED_BYTES:
            return b""
        font = TTFont(BytesIO(data), recalcBBoxes=False, recalcTimestamp=False)
        font.flavor = None
        font.save(stream := BytesIO())
    except Exception:  # fontTools raises errors of every kind for a damaged font.
        return b""
    return stream.getvalue()


def _unpacked_size(data: bytes) -> int:
    """Counted up to the limit, since fontTools unpacks a font before it compares that with the header."""
    import brotli
    from fontTools.ttLib.woff2 import WOFF2DirectoryEntry

    (count,), room = struct.unpack_from(">H", data, 12), limits.UNPACKED_BYTES + 1
    if data.startswith(b"wOF2"):
        (length,), stream = struct.unpack_from(">I", data, 20), BytesIO(data[48:])
        for _ in range(count):
            WOFF2DirectoryEntry().fromFile(stream)
        return len(brotli.Decompressor().process(stream.read(length), output_buffer_limit=room))
    size = 0
    for start, packed, whole in struct.iter_unpack(">4x3I4x", data[44 : 44 + 20 * count]):
        if size < room:
            table = data[start : start + packed]
            size += len(zlib.decompressobj().decompress(table, room - size) if packed < whole else table)
    return size
