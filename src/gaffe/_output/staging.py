"""Files appear together and whole, or not at all."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import BinaryIO, Self

from gaffe._base.diagnostics import Fault
from gaffe._output.destinations import check_destinations, destination, writing
from gaffe._output.hidden_folder import HiddenFolder, sweep
from gaffe._output.interrupts import uninterrupted


class Staging:
    """Holds files in a hidden folder beside their place, and moves them there when its block ends well.

    After any exception the disk is as it was. A file that is replaced hands on its mode and owner.
    Several threads may create files at once.
    """

    def __init__(self) -> None:
        # Folders that hold earlier files which could not stay in their place.
        self.kept: list[Path] = []
        self._hidden: dict[Path, HiddenFolder] = {}
        self._made: list[Path] = []
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with uninterrupted():
            try:
                if failure is None:
                    self._publish()
            except Fault as fault:
                self._clean_up()
                fault.hints += tuple(f"earlier files are kept in `{folder}`" for folder in self.kept)
                raise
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
                self.kept += sweep(folder)
                self._made += [above for above in (folder, *folder.parents) if not above.exists()]
                self._hidden[folder] = HiddenFolder.inside(folder)
                self._hidden[folder].make()
        return self._hidden[folder].new / place.name

    def _publish(self, to_keep: Iterable[Path] = ()) -> None:
        """What lies in the places `to_keep` is set aside, and not deleted."""
        places = [folder / new.name for folder, each in self._hidden.items() for new in each.new.iterdir()]
        to_keep = set(to_keep)
        for count, place in enumerate(places, 1):
            new, earlier = self._beside(place)
            try:
                # A folder that has taken the name since the render began must not be swept away.
                check_destinations([place], ())
                with writing(place):
                    if place.exists():
                        _hand_on_rights(place, new)
                        # The last move needs no way back, so a lone file is replaced in one atomic step.
                        if count < len(places) or place in to_keep:
                            place.replace(earlier)
                    new.replace(place)
            except Exception:
                self._take_back(places[:count])
                raise
        for place in places:
            if place not in to_keep:
                with suppress(OSError):
                    self._beside(place)[1].unlink()
        self._made.clear()

    def _beside(self, place: Path) -> tuple[Path, Path]:
        """Where its new file waits, and where its earlier one does."""
        hidden = self._hidden[place.parent]
        return hidden.new / place.name, hidden.earlier / place.name

    def _take_back(self, places: list[Path]) -> None:
        for place in places:
            new, earlier = self._beside(place)
            with suppress(OSError):
                if not new.exists():
                    place.replace(new)
            with suppress(OSError):
                earlier.replace(place)

    def _clean_up(self) -> None:
        while self._hidden:
            self.kept += filter(None, [self._hidden.popitem()[1].remove()])
        for folder in sorted(self._made, reverse=True):
            with suppress(OSError):
                folder.rmdir()


def _hand_on_rights(old: Path, new: Path) -> None:
    """As far as this user and this disk allow."""
    status = old.stat()
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
    with suppress(OSError):
        new.chmod(stat.S_IMODE(status.st_mode) & 0o777)
