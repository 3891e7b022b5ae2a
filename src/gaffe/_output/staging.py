"""Outputs appear together and whole, or not at all."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import BinaryIO

from gaffe._output.destinations import check_destinations, destination, writing
from gaffe._output.interrupts import uninterrupted

_NEW, _EARLIER = "new", "earlier"


class Staging:
    """Holds files in a hidden folder beside their place, and moves them there when its block ends well.

    After any exception the disk is as it was. Several threads may create files at once.
    """

    def __init__(self) -> None:
        self._hidden: dict[Path, Path] = {}
        self._made: list[Path] = []
        self._lock = Lock()

    def __enter__(self) -> Staging:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with uninterrupted():
            try:
                if failure is None:
                    self._publish()
            finally:
                self._clean_up()

    @contextmanager
    def create(self, path: Path) -> Iterator[BinaryIO]:
        """The file that will become `path`. A failure of the disk within the block is a Fault."""
        with writing(path), self._staged(path).open("wb") as file:
            yield file

    def copy(self, created: Path, path: Path) -> None:
        """Gives `path` the same bytes as a file that was created here."""
        with writing(path):
            shutil.copyfile(self._staged(created), self._staged(path))

    def _staged(self, path: Path) -> Path:
        place = destination(path)
        folder = place.parent
        with self._lock:
            if folder not in self._hidden:
                self._made += [above for above in (folder, *folder.parents) if not above.exists()]
                self._hidden[folder] = folder / f".gaffe-{token_hex(6)}"
            staged = self._hidden[folder] / _NEW / place.name
            staged.parent.mkdir(parents=True, exist_ok=True)
        return staged

    def _publish(self) -> None:
        moves = [
            (folder, staged.name)
            for folder, hidden in self._hidden.items()
            for staged in (hidden / _NEW).iterdir()
        ]
        for count, (folder, name) in enumerate(moves, 1):
            hidden, place = self._hidden[folder], folder / name
            try:
                # A folder that has taken the name since the render began must not be swept away.
                check_destinations([place], ())
                with writing(place):
                    # The last move needs no way back, so a lone file is replaced in one atomic step.
                    if count < len(moves) and place.exists():
                        (hidden / _EARLIER).mkdir(exist_ok=True)
                        place.replace(hidden / _EARLIER / name)
                    (hidden / _NEW / name).replace(place)
            except Exception:
                self._take_back(moves[:count])
                raise
        self._made.clear()

    def _take_back(self, moves: list[tuple[Path, str]]) -> None:
        for folder, name in moves:
            hidden = self._hidden[folder]
            with suppress(OSError):
                if (hidden / _EARLIER / name).exists():
                    (hidden / _EARLIER / name).replace(folder / name)
                elif not (hidden / _NEW / name).exists():
                    (folder / name).unlink()

    def _clean_up(self) -> None:
        for hidden in self._hidden.values():
            shutil.rmtree(hidden, ignore_errors=True)
        for folder in sorted(self._made, reverse=True):
            with suppress(OSError):
                folder.rmdir()
