"""The record of the files that gaffe has written, by which it tells them from the user's own.

It is no cache, and lies with the user's state. Where it cannot be read or written, no file counts as gaffe's.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from gaffe._base.disk_cache import users_folder

_MOST_FILES = 1_000_000
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (path BLOB, name BLOB, digest BLOB, output BLOB, UNIQUE (path, digest));
    CREATE INDEX IF NOT EXISTS by_content ON files (digest, name);
    CREATE INDEX IF NOT EXISTS by_output ON files (output);
"""


def digest_of(path: Path) -> bytes | None:
    """None unless it is a file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").digest()
    return None


class OutputRecord:
    """All paths are real ones. An `output` is the path that stands for all the files of one render."""

    def __init__(self) -> None:
        path = users_folder(user_state_path) / "written.sqlite"
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._database = _opened(path)
        except (OSError, sqlite3.Error):
            self._database = _opened(":memory:")

    def __enter__(self) -> OutputRecord:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def is_unchanged(self, path: Path) -> bool:
        """Whether gaffe wrote these bytes under this name. The folder may have been moved since."""
        query = "SELECT 1 FROM files WHERE digest = ? AND name = ? LIMIT 1"
        return bool(self._ask(query, digest_of(path), os.fsencode(path.name)))

    def files_of(self, output: Path) -> set[Path]:
        return {
            _path(path) for (path,) in self._ask("SELECT path FROM files WHERE output = ?", bytes(output))
        }

    def output_of(self, path: Path) -> Path | None:
        found = self._ask("SELECT output FROM files WHERE path = ? ORDER BY rowid DESC", bytes(path))
        return _path(found[0][0]) if found else None

    def add(self, output: Path, digests: Mapping[Path, bytes | None]) -> None:
        """What was known of these paths before stays true, until `keep_only`."""
        rows = ((bytes(path), os.fsencode(path.name), each, bytes(output)) for path, each in digests.items())
        self._change("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows)

    def keep_only(self, digests: Mapping[Path, bytes | None]) -> None:
        """Forgets all other contents of these paths, and the oldest files past a million."""
        rows = ((bytes(path), each) for path, each in digests.items())
        self._change("DELETE FROM files WHERE path = ? AND digest IS NOT ?", rows)
        self._change("DELETE FROM files WHERE rowid <= (SELECT max(rowid) FROM files) - ?", [(_MOST_FILES,)])

    def _ask(self, query: str, *values: object) -> list[Any]:
        with suppress(sqlite3.Error):
            return self._database.execute(query, values).fetchall()
        return []

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with suppress(sqlite3.Error), self._database:
            self._database.executemany(statement, rows)


def _opened(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=30)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        database.close()
        if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise
        Path(path).unlink()
        return _opened(path)
    return database


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
