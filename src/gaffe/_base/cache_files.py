"""Files in the cache's folder. One that is damaged, or cannot be written, only costs time.

There is no lock. A file appears by one rename, and begins with a hash of its name and contents.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

SEAL_BYTES = 32


def read_sealed(path: Path) -> bytes | None:
    """None unless it is as `write_sealed` left it."""
    with suppress(OSError):
        data = path.read_bytes()
        body = data[SEAL_BYTES:]
        if data[:SEAL_BYTES] == _seal(path, body):
            return body
    return None


def write_sealed(path: Path, body: bytes) -> None:
    draft = path.with_name(f"{os.urandom(32).hex()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_seal(path, body) + body)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()


def can_write(folder: Path) -> bool:
    """Found by trying, since a disk may also be full or read-only."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as file:
            file.write(b"\0")
    except OSError:
        return False
    return True


def fingerprint(sources: Iterable[Path], *versions: object) -> str:
    """For the key of what is kept, so that it changes with the code and the libraries that make it."""
    texts = [path.read_bytes() for path in sorted(sources)]
    return sha256(b"\0".join([repr(versions).encode(), *texts])).hexdigest()[:16]


def _seal(path: Path, body: bytes) -> bytes:
    return sha256(path.name.encode() + body).digest()
