"""Keeps the sampled pixels of large pictures that are at rest, such as scenery under a still camera.

Laying them again gives the very bytes that sampling would, so what is kept changes only the speed.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock

from gaffe._jit.kernels import Bytes

# A picture that moves on every second frame is not worth keeping.
_SIGHTINGS = 3
_MOST_KEYS, _MOST_BYTES = 128, 48 << 20


class RestingPictures:
    """The most recently drawn. Any number of threads may use it at once."""

    def __init__(self) -> None:
        # For each key, its runs, or else how often it has been asked for.
        self._entries: OrderedDict[Hashable, Bytes | int] = OrderedDict()
        self._held, self._lock = 0, Lock()

    def get(self, key: Hashable, make: Callable[[], Bytes]) -> Bytes | None:
        """None until the key has come up a few times; from then on, what `make` gives."""
        with self._lock:
            entry = self._entries.get(key, 0)
            self._put(key, entry + 1 if isinstance(entry, int) else entry)
        if not isinstance(entry, int):
            return entry
        if entry + 1 != _SIGHTINGS:
            return None
        runs = make()
        with self._lock:
            self._put(key, runs)
        return runs

    def _put(self, key: Hashable, entry: Bytes | int) -> None:
        self._held += _size(entry) - _size(self._entries.pop(key, 0))
        self._entries[key] = entry
        while len(self._entries) > _MOST_KEYS or self._held > _MOST_BYTES:
            self._held -= _size(self._entries.popitem(last=False)[1])


def _size(entry: Bytes | int) -> int:
    return 0 if isinstance(entry, int) else len(entry)


RESTING = RestingPictures()
