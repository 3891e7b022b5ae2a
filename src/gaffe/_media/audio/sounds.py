"""Sound files. Compiling only measures one; its samples are decoded when they are mixed."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.files import Files, Warn
from gaffe._base.samples import Samples


@dataclass(frozen=True)
class Sound:
    """Equal to another of the same content. `duration` is exact, and leaves out an encoder's padding.

    `shortfall` is as in `Measure`.
    """

    path: Path = field(compare=False)
    digest: str
    duration: Fraction
    shortfall: str = ""

    def check_whole(self, warn: Warn) -> None:
        """Warns if only a part of its file decodes."""
        if self.shortfall:
            hint = "what decodes is played; copy or export it again for the rest"
            warn(Fault(f"`{self.path.name}` {self.shortfall}", hint))

    def blocks(self, rate: int) -> Iterator[Samples]:
        """All of it, in order, as arrays of (n, 2). A mono sound is whole in both channels."""
        from gaffe._media.audio.decoding import decode

        return decode(self.path, rate)


def load(path: Path, files: Files) -> Sound:
    """Refuses a file that has no audio or is too long."""
    files.read_bytes(path, 1)  # only to pass the door: a sound may be too large to hold
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    seconds, _, shortfall = cached_text(f"{digest}.length", lambda: _measure(path)).partition(" ")
    return Sound(path.absolute(), digest, Fraction(seconds), shortfall)


def cached_text(key: str, make: Callable[[], str]) -> str:
    """Keeps what was slow to find out about a sound."""
    return DiskCache("sounds").get_or_make(_code_version() + key, lambda: make().encode()).decode()


@cache
def _code_version() -> str:
    return fingerprint(Path(__file__).parent.rglob("*.py"))


def _measure(path: Path) -> str:
    from gaffe._media.audio.decoding import measure

    return " ".join(map(str, measure(path)))
