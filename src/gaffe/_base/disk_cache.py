"""Everything that gaffe keeps on disk only to save time, in one folder and under one limit.

There is no index and no lock. An entry appears by one rename, and begins with a hash of its name and data.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from platformdirs import user_cache_path

from gaffe._base.diagnostics import WrongCall

MEGABYTE = 1_000_000
_DEFAULT_LIMIT = 2000 * MEGABYTE
_HASH_BYTES = 32
# `GAFFE_CACHE` may name a folder that holds other things, so only such names are ever deleted.
_OWN_NAME = re.compile(r"[0-9a-f]{64}\.(cached|draft)")
# The folder is listed anew each time that this share of the limit has been written.
_SLACK = 1 / 16

# The bytes that this process may still write before it lists the folder, by folder and limit.
_room: dict[tuple[Path, int], int] = {}


@dataclass(frozen=True)
class DiskCache:
    """Bytes by key, in the subfolder `kind`. Threads and processes may share it.

    A key is any text that covers all that the data depends on, the code too: see `fingerprint`.
    An entry that is damaged, or could not be written, counts as missing; the disk never causes an error.
    `holds_code` is for parts of gaffe itself, such as kernels, which are kept even when the limit is 0.
    """

    kind: str
    is_enabled: bool = True
    holds_code: bool = False

    def get(self, key: str) -> bytes | None:
        if not self._limit():
            return None
        path = self._path(key)
        try:
            with path.open("rb", buffering=0) as file:
                checksum, data = file.read(_HASH_BYTES), file.readall()
        except OSError:
            return None
        if checksum != _checksum(path, data):
            return None
        with suppress(OSError):
            os.utime(path)
        return data

    def put(self, key: str, data: bytes) -> None:
        size, limit, path = _HASH_BYTES + len(data), self._limit(), self._path(key)
        if size > limit:
            return
        draft = path.with_name(f"{os.urandom(32).hex()}.draft")
        with suppress(OSError):
            self._make_folder()
            _make_room(size, limit)
            try:
                draft.touch(0o600)
                draft.write_bytes(_checksum(path, data) + data)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def get_or_make(self, key: str, make: Callable[[], bytes]) -> bytes:
        if (data := self.get(key)) is None:
            self.put(key, data := make())
        return data

    def is_writable(self) -> bool:
        """Found by trying, since a disk may also be full or read-only."""
        try:
            with TemporaryFile(dir=self._make_folder()) as file:
                file.write(b"\0")
        except OSError:
            return False
        return True

    def _limit(self) -> int:
        return self.is_enabled * (size_limit() or self.holds_code * _DEFAULT_LIMIT)

    def _path(self, key: str) -> Path:
        name = sha256(key.encode(errors="surrogatepass")).hexdigest()
        return cache_folder() / self.kind / f"{name}.cached"

    def _make_folder(self) -> Path:
        """Frames show what a film shows, so no other user may read them."""
        for folder in (cache_folder(), cache_folder() / self.kind):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        if not os.environ.get("GAFFE_CACHE"):  # A folder that the user names may hold other things.
            with suppress(OSError):
                cache_folder().chmod(0o700)
        return folder


class Entry(NamedTuple):
    last_used: int
    size: int
    path: Path


def cache_folder() -> Path:
    """`GAFFE_CACHE`, or a folder among the user's caches. It may not exist yet, or ever."""
    if named := os.environ.get("GAFFE_CACHE"):
        return Path(named)
    return users_folder(user_cache_path)


def users_folder(find: Callable[..., Path]) -> Path:
    """gaffe's folder by a function of platformdirs. For a user with no home, it is one that cannot exist."""
    with suppress(RuntimeError):
        if (folder := find("gaffe", appauthor=False)).is_absolute():
            return folder
    return Path(os.devnull, "gaffe")


def size_limit() -> int:
    """In bytes, from `GAFFE_CACHE_MB`."""
    if not (text := os.environ.get("GAFFE_CACHE_MB", "").strip()):
        return _DEFAULT_LIMIT
    if not re.fullmatch("[0-9]{1,12}", text):
        message = f"`GAFFE_CACHE_MB` is `{text[:40]}`, which is not a whole number"
        raise WrongCall(message, "set it to megabytes, such as `500`, or to `0` for no cache")
    return int(text) * MEGABYTE


def entries() -> list[Entry]:
    """Of all kinds, the longest unused first. Drafts count, since a killed process leaves its own behind."""
    found = []
    for folder in cache_folder().glob("*/"):
        # What a link leads to belongs to another cache.
        for path in () if folder.is_symlink() else folder.glob("*"):
            if _OWN_NAME.fullmatch(path.name):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    found.append(Entry(status.st_mtime_ns, status.st_size, path))
    return sorted(found)


def shrink_to(size: int) -> None:
    """Deletes the longest unused entries, until the rest take at most `size` bytes."""
    found = entries()
    excess = sum(entry.size for entry in found) - size
    for entry in found:
        if size and excess <= 0:
            break
        entry.path.unlink(missing_ok=True)
        excess -= entry.size


def fingerprint(sources: Iterable[Path], *versions: object) -> str:
    """A part of a key that changes with the code and the libraries that make the data."""
    # Windows would sort the paths in another order, and git may give it other line ends.
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(sources, key=Path.as_posix)]
    return sha256(b"\0".join([repr(versions).encode(), *texts])).hexdigest()[:16]


def _make_room(size: int, limit: int) -> None:
    place = cache_folder(), limit
    if size > (room := _room.get(place, 0)):
        room = max(size, int(limit * _SLACK))
        shrink_to(limit - room)
    _room[place] = room - size


def _checksum(path: Path, data: bytes) -> bytes:
    checksum = sha256(path.name.encode())
    checksum.update(data)
    return checksum.digest()
