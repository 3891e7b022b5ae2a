"""A fingerprint of a display list, or of one of its items: equal digests mean equal pixels."""

from __future__ import annotations

from hashlib import sha256
from operator import attrgetter
from struct import pack
from typing import Any, get_args

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Outline
from gaffe._display.items import DisplayList, Item, drawn_fields

_HASHED, _RECORDS = (Bitmap, Outline), (DisplayList, *get_args(Item))
_OWN_DIGEST = attrgetter("digest")


def digest(value: DisplayList | Item) -> bytes:
    pieces: list[bytes] = []
    _gather(value, pieces)
    return sha256(b"".join(pieces)).digest()


def _gather(value: Any, pieces: list[bytes]) -> None:
    if type(value) is tuple:
        pieces.append(b"(%d:" % len(value))
        if value and isinstance(value[0], _HASHED):  # A batch's pictures or outlines may be thousands.
            pieces += map(_OWN_DIGEST, value)
            return
        for element in value:
            _gather(element, pieces)
    elif isinstance(value, _HASHED):
        pieces.append(value.digest)
    elif type(value) is Color:  # A crowd has many, and their text is slow to make.
        pieces.append(pack("c4d", b"#", *value))
    elif isinstance(value, np.ndarray):
        pieces += b"%d:" % value.size, value.tobytes()
    elif isinstance(value, _RECORDS):
        pieces.append(type(value).__name__.encode())
        for field in drawn_fields(value).values():
            _gather(field, pieces)
    else:
        pieces.append(f"{value!r},".encode())
