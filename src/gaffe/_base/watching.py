"""Notices when files are saved."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

_Stamp = tuple[int, int, int] | None


class Watch:
    def __init__(self) -> None:
        self._known: dict[Path, _Stamp] = {}
        self._latest: dict[Path, _Stamp] = {}

    def has_changed(self, paths: Iterable[Path]) -> bool:
        """True once for each change, when two looks in a row agree, so that no half-saved file is read.

        A path counts from the first look at it.
        """
        stamps = {path: stamp_of(path) for path in paths}
        known = {path: self._known.get(path, stamp) for path, stamp in stamps.items()}
        has_changed = stamps != known and stamps == self._latest
        self._known, self._latest = stamps if has_changed else known, stamps
        return has_changed


def stamp_of(path: Path) -> _Stamp:
    """Differs after a save; None for a file that is not there."""
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
