"""The `.gaffe-*` folder in which files wait beside their place, and the sweep of those that were left."""

from __future__ import annotations

import os
import re
import shutil
import stat
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from secrets import token_hex

_NAME = re.compile(r"\.gaffe-[0-9a-f]{12}")
_DAY = 24 * 3600
# A batch would list its growing folder once for each row, so one with more names than this is swept once.
_LARGE_FOLDER = 1000
_large_folders: set[Path] = set()


class HiddenFolder:
    """`new` holds the files to come, and `earlier` those that they replace, until all have been moved.

    Its owner holds a lock on the file `owner`, which the system releases however the process ends.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.new, self.earlier, self._lock = path, path / "new", path / "earlier", path / "owner"
        self._descriptor: int | None = None

    @staticmethod
    def inside(folder: Path) -> HiddenFolder:
        """A new one. Nothing is made yet."""
        return HiddenFolder(folder / f".gaffe-{token_hex(6)}")

    def make(self) -> None:
        # On Windows, a file would take the folder's rights along to its place.
        self.path.mkdir(0o777 if sys.platform == "win32" else 0o700, parents=True)
        self._descriptor = os.open(self._lock, os.O_CREAT | os.O_RDWR, 0o600)
        # Some network disks have no locks. The file then stays empty, and the folder's age decides.
        with suppress(OSError):
            _lock(self._descriptor)
            os.write(self._descriptor, b"locked")
        self.new.mkdir()
        self.earlier.mkdir()

    def reveal(self, part: Path, name: str) -> Path:
        """Makes `new` or `earlier` a visible folder, if it can. Gives where it then is."""
        names = (self.path.with_name(name + f"-{number}" * (number > 1)) for number in count(1))
        with suppress(OSError):
            return part.rename(next(path for path in names if not os.path.lexists(path)))
        return part

    def remove(self) -> Path | None:
        """Never deletes earlier files. Those whose place is taken are left in the folder that it gives."""
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None
        kept = None
        for path in [] if os.path.islink(self.earlier) else _files_in(self.earlier):  # noqa: PTH114
            with suppress(OSError):
                if not os.path.lexists(place := self.path.with_name(path.name)):
                    path.rename(place)
        if _files_in(self.earlier) and not self.earlier.is_symlink():
            kept = self.reveal(self.earlier, "gaffe-earlier")
        if kept != self.earlier:
            shutil.rmtree(self.path, ignore_errors=True)
        return kept

    def is_abandoned(self) -> bool:
        with suppress(OSError):
            if not stat.S_ISDIR((folder := self.path.lstat()).st_mode):
                return False
            if self._lock.is_symlink() or not self._lock.is_file() or not self._lock.stat().st_size:
                return time.time() - folder.st_mtime > _DAY
            with self._lock.open("r+b") as file:
                _lock(file.fileno())
            return True
        return False


def sweep(folder: Path) -> list[Path]:
    """Removes the hidden folders of processes that were killed. Gives the folders of what it had to keep."""
    paths = [] if folder in _large_folders else _files_in(folder)
    if len(paths) > _LARGE_FOLDER:
        _large_folders.add(folder)
    found = (HiddenFolder(path) for path in paths if _NAME.fullmatch(path.name))
    return [kept for hidden in found if hidden.is_abandoned() and (kept := hidden.remove())]


def _files_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _lock(descriptor: int) -> None:
    """Raises OSError if another holds it."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
