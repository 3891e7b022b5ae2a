"""A user's bytes to text, and back."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from statistics import mode
from typing import BinaryIO

from charset_normalizer import from_bytes

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source, unify_line_ends


def read_stream(stream: BinaryIO, name: str) -> Source:
    return decode_text(stream.read(limits.TEXT_BYTES + 1), name, Path(), limits.TEXT_BYTES)


def encode_like(text: str, data: bytes, source: Source) -> bytes:
    """`text` in the encoding, byte order mark and commonest line end of `data`, which reads as `source`."""
    for encoding in ("utf_8", "utf_16_le", "utf_16_be", "cp1252"):
        with suppress(UnicodeError):
            old = data.decode(encoding)
            mark = "\ufeff" * old.startswith("\ufeff")
            if unify_line_ends(old.removeprefix(mark)) == source.text:
                line_end = mode(re.findall("\r\n?|\n", old) or ["\n"])
                new = (mark + text.replace("\n", line_end)).encode(encoding)
                if decode_text(new, source.name, source.folder, limits.TEXT_BYTES).text == text:
                    return new
    raise Fault(f"`{source.name}` cannot be written back in its own encoding", "save it as UTF-8")


def check_text_size(size: int, name: str, most: int = limits.TEXT_BYTES) -> None:
    if size > most:
        raise Fault(
            f"`{name}` is larger than the limit of {most // 1_000_000:,} MB", "shorten it, or split it"
        )


def decode_text(data: bytes, name: str, folder: Path, most: int) -> Source:
    check_text_size(len(data), name, most)
    # Code looks like noise to the detector, so it is shown none: the first of these that decodes wins.
    text = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, steps=1, chunk_size=1
    ).best()
    if text is None:
        raise Fault(f"`{name}` is not text", "save it as UTF-8")
    return Source(name, unify_line_ends(str(text)), folder)
