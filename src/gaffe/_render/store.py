"""Encoded segments on disk, by their keys. There is no index, and trouble with the disk only costs time."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from gaffe._base.cache_files import SEAL_BYTES, read_sealed, write_sealed
from gaffe._base.cache_folder import cache_folder
from gaffe._base.diagnostics import WrongCall

MEGABYTE = 1_000_000
_USUAL_MEGABYTES = "2000"
_OWN_NAME = re.compile(r"[0-9a-f]{64}\.(segment|draft)")
# The folder is listed anew each time that this share of the limit has been written.
_SLACK = 1 / 16


class Entry(NamedTuple):
    last_used: int
    size: int
    path: Path


class Store:
    """`limit` is in bytes; with 0, nothing is read or kept. Threads and processes may share it."""

    def __init__(self, limit: int) -> None:
        self.folder, self.limit = cache_folder() / "segments", limit
        self._room, self._lock = 0, Lock()

    def get(self, key: str) -> bytes | None:
        if not self.limit:
            return None
        path = self.folder / f"{key}.segment"
        if (segment := read_sealed(path)) is not None:
            with suppress(OSError):
                os.utime(path)
        return segment

    def put(self, key: str, segment: bytes) -> None:
        if (size := SEAL_BYTES + len(segment)) <= self.limit:
            with self._lock, suppress(OSError):
                self._make_room(size)
                write_sealed(self.folder / f"{key}.segment", segment)

    def entries(self) -> list[Entry]:
        """The longest unused come first. Drafts count, since a killed render leaves its own behind."""
        found = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for path in self.folder.iterdir():
                if _OWN_NAME.fullmatch(path.name):
                    with suppress(FileNotFoundError):
                        status = path.stat()
                        found.append(Entry(status.st_mtime_ns, status.st_size, path))
        return sorted(found)

    def shrink_to(self, size: int) -> None:
        entries = self.entries()
        excess = sum(entry.size for entry in entries) - size
        for entry in entries:
            if size and excess <= 0:
                break
            entry.path.unlink(missing_ok=True)
            excess -= entry.size

    def _make_room(self, size: int) -> None:
        if size > self._room:
            self._room = max(size, int(self.limit * _SLACK))
            self.shrink_to(self.limit - self._room)
        self._room -= size


def users_store() -> Store:
    """With the limit that `GAFFE_CACHE_MB` gives."""
    text = os.environ.get("GAFFE_CACHE_MB", "").strip() or _USUAL_MEGABYTES
    if not re.fullmatch("[0-9]{1,12}", text):
        message = f"`GAFFE_CACHE_MB` is `{text[:40]}`, which is not a whole number"
        raise WrongCall(message, "set it to megabytes, such as `500`, or to `0` for no cache")
    return Store(int(text) * MEGABYTE)
