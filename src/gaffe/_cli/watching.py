"""`--watch`: renders again whenever a file of the film changes."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NoReturn

from gaffe._base.diagnostics import Fault, ScriptError, WrongCall
from gaffe._base.root import Root
from gaffe._cli.terminal import complain, say

_PAUSE_SECONDS = 0.2
_MOST_NEARBY = 5000

_Stamps = dict[Path, tuple[int, int]]


def watch(render: Callable[[set[Path]], bool], named: list[Path], root: Root | None) -> NoReturn:
    """`render` adds what it reads to its argument, and says if it went well. The script is `named` first."""
    inputs, has_worked = set(named), False
    while True:
        started, read, went_well = time.time_ns(), set[Path](), False
        try:
            went_well = render(read)
        except (Fault, ScriptError) as failure:
            # An edit can make `--from` lie past the end, and the next can mend that.
            if isinstance(failure, WrongCall) and not has_worked:
                raise
            complain(failure)
        has_worked |= went_well
        inputs = {*named, *read} if went_well else inputs | read
        _wait_for_change(inputs, None if went_well else named[0].parent, started, root)


def _wait_for_change(inputs: set[Path], folder: Path | None, started: int, root: Root | None) -> None:
    """After a failure, any file under `folder` may be the missing or broken one."""

    def allowed(paths: Iterable[Path]) -> set[Path]:
        return {path for path in paths if root is None or root.holds(path)}

    def look() -> _Stamps:
        nearby = () if folder is None or not allowed([folder]) else islice(_files_under(folder), _MOST_NEARBY)
        return _stamps(allowed([*inputs, *_kin(allowed(inputs)), *nearby]))

    before, ended = look(), time.time_ns()
    if any(started < changed <= ended for changed, _ in _stamps(allowed(inputs)).values()):
        return
    say("note", "watching for changes; Ctrl-C stops")
    while (now := look()) == before:
        time.sleep(_PAUSE_SECONDS)
    # A program may save in several steps.
    while now != before:
        time.sleep(_PAUSE_SECONDS)
        before, now = now, look()


def _kin(inputs: set[Path]) -> Iterator[Path]:
    """Files that a name with `*` might come to take in."""
    kinds = {(path.parent, path.suffix.lower()) for path in inputs if path.suffix != ".g"}
    for folder in {folder for folder, _ in kinds}:
        with suppress(OSError):
            for path in folder.iterdir():
                if (folder, path.suffix.lower()) in kinds and not path.name.startswith("."):
                    yield path


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = max(status.st_mtime_ns, status.st_ctime_ns), status.st_size
    return stamps
