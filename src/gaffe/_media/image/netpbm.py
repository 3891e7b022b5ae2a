"""PPM and its kin PGM and PBM. Pillow reads all but the plainest of these a sample at a time, in Python."""

from __future__ import annotations

import re

import numpy as np
from numpy.typing import NDArray

from gaffe._base.bitmap import Pixels
from gaffe._media.image.errors import check_size, cut_short, damaged

SIGNATURE = re.compile(rb"P[1-6](?:[\s#]|\Z)")
_COMMENT = re.compile(rb"#[^\r\n]*+")
_GAP = re.compile(rb"(?:\s++|#[^\r\n]*+)*+")
_NUMBER = re.compile(rb"(\d{1,18})(?:#[^\r\n]*+)?(?:\s|\Z)")


def read_netpbm(data: bytes, name: str) -> Pixels:
    """Samples from 0 to 255: height × width × 3 for colour, height × width for grey."""
    kind = int(data[1:2])
    width, start = _number(data, 2, name)
    height, start = _number(data, start, name)
    check_size(width, height, name)
    if kind in (1, 4):
        return (1 - _ink(data[start:], width, height, name, plain=kind == 1)) * 255
    maxval, start = _number(data, start, name)
    if not 1 <= maxval <= 65535:
        raise damaged(name, f"its maxval is {maxval}, not 1 to 65535")
    count = width * height * (3 if kind in (3, 6) else 1)
    if kind in (2, 3):
        samples = _plain_samples(data[start:], name)
    else:
        depth = 1 if maxval < 256 else 2
        samples = np.frombuffer(data, f">u{depth}", min(count, (len(data) - start) // depth), start)
    if len(samples) < count:
        raise cut_short(name)
    samples = samples[:count].reshape((height, width, 3) if kind in (3, 6) else (height, width))
    if samples.max() > maxval:
        raise damaged(name, f"it has samples above its maxval of {maxval}")
    return to_8_bits(samples, maxval)


def to_8_bits(samples: NDArray[np.integer], maxval: int) -> Pixels:
    if maxval == 255:
        return samples.astype(np.uint8, copy=False)
    table: Pixels = ((np.arange(maxval + 1) * 255 + maxval // 2) // maxval).astype(np.uint8)
    return np.asarray(table[samples])


def _number(data: bytes, start: int, name: str) -> tuple[int, int]:
    """The next number of the header, and the offset after the one space that ends it."""
    start = gap.end() if (gap := _GAP.match(data, start)) else start
    if number := _NUMBER.match(data, start):
        return int(number[1]), number.end()
    raise cut_short(name) if start == len(data) else damaged(name, "its header lacks a number")


def _plain_samples(text: bytes, name: str) -> NDArray[np.integer]:
    text = _COMMENT.sub(b"", text).strip()
    if text.translate(None, b"0123456789 \t\r\n\v\f"):
        raise damaged(name, "it has samples that are not whole numbers")
    return np.fromstring(text, np.int64, sep=" ")


def _ink(body: bytes, width: int, height: int, name: str, plain: bool) -> Pixels:
    """The bits of a PBM, where 1 is black."""
    if plain:
        body = b"".join(_COMMENT.sub(b"", body).split())
        if body.translate(None, b"01"):
            raise damaged(name, "it has samples that are not 0 or 1")
    row = width if plain else (width + 7) // 8
    if len(body) < row * height:
        raise cut_short(name)
    rows = np.frombuffer(body, np.uint8, row * height).reshape(height, row)
    return rows & np.uint8(1) if plain else np.unpackbits(rows, axis=1, count=width)
