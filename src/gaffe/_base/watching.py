"""Notices when the files of a film are saved."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from time import sleep, time_ns

from watchfiles import Change, watch

from gaffe._base.diagnostics import Fault

_MOST_FOLDERS = 500
_MOST_PAUSES = 20
# An editor first empties a file or moves it away, and a busy one may then be held up.
_REFILLING_SECONDS = 0.05


class Watcher:
    """Watches the files that one compile has read, and new ones that a name with `*` might take in.

    `since` is the `time.time_ns()` at which that compile began: an input that is newer counts as changed.
    After a failed compile the mend may be a file that is not there yet, so any file under `nearby` counts.
    Raises a Fault if the system refuses to watch.
    """

    def __init__(self, inputs: Iterable[Path], since: int, nearby: Path | None = None) -> None:
        # A link is watched both where it stands and where it leads.
        self._inputs = {each for path in inputs for each in (_real(path.parent) / path.name, _real(path))}
        self._kinds = {_kind(path) for path in self._inputs if path.suffix != ".g"}
        self._takes_any = nearby is not None
        around = islice(_folders_under(_real(nearby)), _MOST_FOLDERS) if nearby else ()
        # Many editors save by renaming, which only the folder sees.
        self._folders = set(filter(os.path.isdir, {*around, *(path.parent for path in self._inputs)}))
        self._known = {path for folder in self._folders for path in _files_in(folder)}
        self._events = watch(
            *self._folders,
            watch_filter=None,
            recursive=False,
            ignore_permission_denied=True,
            yield_on_timeout=True,
            rust_timeout=1,
            debounce=1,
            step=1,
        )
        try:
            self._early = self._poll()  # The first poll starts the watch.
        except (OSError, UnicodeError) as error:
            hint = "set WATCHFILES_FORCE_POLLING=1 if the system has run out of watches"
            raise Fault(f"cannot watch for changes: {error}", hint) from None
        # A file from a machine whose clock is ahead would otherwise be new for ever.
        self._early |= {path for path in self._inputs if since < _changed_at(path) <= time_ns()}

    def changes(self, quiet: float = 0.004) -> set[Path]:
        """The real paths that have changed since the last call. With none, it returns in a millisecond.

        Otherwise it waits until they have been left alone for `quiet` seconds, so that none is half saved.
        """
        found, self._early = self._early | self._poll(), set()
        for _ in range(_MOST_PAUSES if found else 0):
            is_whole = all(map(_has_bytes, found & self._inputs))
            sleep(quiet if is_whole else max(quiet, _REFILLING_SECONDS))
            if not (more := self._poll()):
                break
            found |= more
        return found

    def _poll(self) -> set[Path]:
        return {Path(name) for change, name in next(self._events) if self._matters(change, Path(name))}

    def _matters(self, change: Change, path: Path) -> bool:
        if path in self._folders:
            return change != Change.modified
        is_new_cel = _kind(path) in self._kinds and path not in self._known
        return path in self._inputs or (not path.name.startswith(".") and (self._takes_any or is_new_cel))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _kind(path: Path) -> tuple[Path, str]:
    return path.parent, path.suffix.lower()


def _files_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        yield from folder.iterdir()


def _folders_under(folder: Path) -> Iterator[Path]:
    """The nearest first, and no hidden ones."""
    found = [folder]
    for each in found:
        yield each
        inner = next(os.walk(each), ("", [], []))[1]
        found += [each / name for name in inner if name[0] != "." and not (each / name).is_symlink()]


def _changed_at(path: Path) -> int:
    with suppress(OSError):
        status = path.stat()
        return max(status.st_mtime_ns, status.st_ctime_ns)
    return 0


def _has_bytes(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_size > 0
    return False
