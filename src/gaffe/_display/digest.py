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
from gaffe._display.items import DisplayList, Item

_HASHED, _RECORDS = (Bitmap, Outline), frozenset((DisplayList, *get_args(Item)))
_OWN_DIGEST = attrgetter("digest")
# A smaller array takes longer to look up than to hash.
_LARGE_BYTES = 1024


def digest(value: DisplayList | Item) -> bytes:
    return Digester().digest(value)


class Digester:
    """Give it frames in turn: a tuple or a large array that one shares with the last is hashed once."""

    def __init__(self) -> None:
        self._before: dict[int, tuple[object, bytes]] = {}
        self._now: dict[int, tuple[object, bytes]] = {}

    def digest(self, value: DisplayList | Item) -> bytes:
        self._before, self._now = self._now, {}
        return self._of(value)

    def _of(self, value: Any) -> bytes:
        """No result is the start of another, so they can be joined."""
        kind = type(value)
        if kind in _RECORDS:
            fields = [self._of(each) for name, each in vars(value).items() if name != "nodes"]
            return b"<" + sha256(kind.__name__.encode() + b"".join(fields)).digest()
        if kind is np.ndarray and value.nbytes < _LARGE_BYTES:
            return b"[%d:%b" % (value.nbytes, value.tobytes())
        if kind is tuple or kind is np.ndarray:
            known = self._now.get(id(value)) or self._before.get(id(value)) or (value, self._of_many(value))
            self._now[id(value)] = known
            return known[1]
        if kind is Color:  # A crowd has many, and their text is slow to make.
            return pack("c4d", b"#", *value)
        if isinstance(value, int):
            return b"%d," % value
        return b"@" + value.digest if isinstance(value, _HASHED) else f"{value!r},".encode()

    def _of_many(self, values: Any) -> bytes:
        if isinstance(values, np.ndarray):
            return b"{" + sha256(values.tobytes()).digest()
        # A batch's pictures or outlines may be thousands.
        each = _OWN_DIGEST if values and isinstance(values[0], _HASHED) else self._of
        return b"(" + sha256(b"".join(map(each, values))).digest()
