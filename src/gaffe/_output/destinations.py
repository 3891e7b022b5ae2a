"""What stands where the outputs will go, and the disk's refusals in a user's words."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._output.target import Sequence

_MAKE_ROOM = "free some space, or write to another disk"
_GET_RIGHTS = "check the rights of its folder, or write to another"
_MOVE_FILE = "a file stands where a folder should be; move it, or write to another folder"
_MENDS: dict[int | None, str] = {
    errno.ENOSPC: _MAKE_ROOM,
    errno.EDQUOT: _MAKE_ROOM,
    errno.EFBIG: "raise the limit on file size, or write a shorter or smaller film",
    errno.EACCES: _GET_RIGHTS,
    errno.EPERM: _GET_RIGHTS,
    errno.ENOTDIR: _MOVE_FILE,
    errno.EEXIST: _MOVE_FILE,
    errno.ENAMETOOLONG: "choose a shorter name",
}


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure of the disk into a Fault about `path`."""
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        mend = _MENDS.get(error.errno, "write to another folder")
        raise Fault(f"cannot write `{path}`: {cause}", mend) from None


def destination(path: Path) -> Path:
    """Where a write to `path` lands: links are followed, not replaced."""
    return Path(os.path.realpath(path))


def check_destinations(paths: Iterable[Path], inputs: Collection[Path]) -> None:
    """Raises a Fault if a path leads to one of `inputs`, by any link, or to anything but a file."""
    protected = {}
    for source in inputs:
        with suppress(OSError):
            protected[_identity(source, source.stat())] = source
    for path in paths:
        with writing(path), suppress(FileNotFoundError):
            found = destination(path).stat()
            if read := protected.get(_identity(path, found)):
                raise Fault(
                    f"writing `{path}` would overwrite `{read}`, which this film is made from",
                    "choose another name or folder for the output",
                )
            if not stat.S_ISREG(found.st_mode):
                obstacle = "a folder" if stat.S_ISDIR(found.st_mode) else "a device or pipe"
                raise Fault(f"cannot write `{path}`: {obstacle} has that name", "choose another name")


def older_frames(sequence: Sequence, written: range) -> list[str]:
    """The names in its folder that would pass for the sequence's frames but are not `written`, in order."""
    older = []
    # A folder may allow writing but not listing, and then there is nothing to tell.
    with suppress(OSError):
        for path in destination(sequence.folder).iterdir():
            number = sequence.number_in(path.name)
            if number is not None and (number not in written or sequence.path(number).name != path.name):
                older.append((number, path.name))
    return [name for _, name in sorted(older)]


def _identity(path: Path, status: os.stat_result) -> object:
    """Some network drives give every file the inode 0."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(destination(path))
