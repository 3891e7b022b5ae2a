"""A user's bytes to text, and back."""

from __future__ import annotations

import re
from codecs import BOM_UTF16_BE
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source, Span, unify_line_ends


def read_stream(stream: BinaryIO, name: str) -> Source:
    return decode_text(stream.read(limits.TEXT_BYTES + 1), name, Path(), limits.TEXT_BYTES)


def check_text_size(size: int, name: str, most: int = limits.TEXT_BYTES) -> None:
    if size > most:
        raise Fault(
            f"`{name}` is larger than the limit of {most // 1_000_000:,} MB", "shorten it, or split it"
        )


def decode_text(data: bytes, name: str, folder: Path, most: int) -> Source:
    check_text_size(len(data), name, most)
    # Code looks like noise to the detector, so it is shown none: the first of these that decodes wins.
    found = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, steps=1, chunk_size=1
    ).best()
    if found is None:
        raise Fault(f"`{name}` is not text", "save it as UTF-8")
    text, encoding = str(found), found.encoding
    if encoding == "cp1252":
        _refuse_stray_bytes(data, name)
    elif encoding == "utf_16":
        encoding += "_be" if data.startswith(BOM_UTF16_BE) else "_le"
    both = text.count("\r\n")
    line_ends = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    line_end = max(line_ends, key=line_ends.__getitem__)
    return Source(name, unify_line_ends(text), folder, encoding, found.bom, line_end)


def _refuse_stray_bytes(data: bytes, name: str) -> None:
    """Read as Windows-1252, a file that is UTF-8 but for a byte or two would have all its letters garbled."""
    text = data.decode(errors="replace")
    strays, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
    if 2 * strays < beyond_ascii:
        source = Source(name, unify_line_ends(text))
        first = source.text.index("\ufffd")
        message = "this byte is not UTF-8, though most of the file is"
        raise Fault(
            message,
            "type the character again, and save the file as UTF-8",
            span=Span(source, first, first + 1),
        )


def check_encoding(source: Source, warn: Callable[[Fault], None]) -> None:
    """Warns of a file that was read as Windows-1252, since any other legacy encoding passes for that."""
    if source.encoding == "cp1252" and (first := re.search(r"[^\0-\x7f]+", source.text)):
        message = f"this file is not UTF-8, so it is read as Windows-1252, where this is `{first[0][:20]}`"
        hint = "save it as UTF-8; if these letters are wrong, first reopen it in its own encoding"
        warn(Fault(message, hint, span=Span(source, *first.span())))


def encode_like(text: str, source: Source) -> bytes:
    """`text`, whose lines end in LF, saved as the file of `source` was: its encoding, mark and line end.

    Raises a Fault if those bytes would not read as `text` again.
    """
    data = ("\ufeff" * source.has_bom + text.replace("\n", source.line_end)).encode(
        source.encoding, "replace"
    )
    if decode_text(data, source.name, source.folder, len(data)).text != text:
        raise Fault(f"`{Path(source.name).name}` cannot hold these letters", "save it as UTF-8")
    return data
