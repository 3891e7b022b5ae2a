"""A fingerprint of a Layup: equal digests mean equal pixels."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.geometry import Outline
from gaffe._layup.items import Item, Layup


def digest(layup: Layup) -> bytes:
    return sha256(b"".join(_pieces(layup))).digest()


def _pieces(value: object) -> Iterator[bytes]:
    if isinstance(value, Bitmap | Outline):
        yield value.digest
    elif isinstance(value, np.ndarray):
        yield b"%d:" % value.size + value.tobytes()
    elif isinstance(value, Layup | Item):
        yield type(value).__name__.encode()
        for field in vars(value).values():
            yield from _pieces(field)
    elif type(value) is tuple:
        yield b"(%d:" % len(value)
        for element in value:
            yield from _pieces(element)
    else:
        yield f"{value!r},".encode()
