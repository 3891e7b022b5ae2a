"""Sound files. Compiling only measures one; its samples are decoded when they are mixed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from gaffe._base.files import Files
from gaffe._base.samples import Samples
from gaffe._media.audio.remembered import remembered


@dataclass(frozen=True)
class Sound:
    """Equal to another of the same content. `duration` is exact, and leaves out an encoder's padding."""

    path: Path = field(compare=False)
    digest: str
    duration: Fraction

    def blocks(self, rate: int) -> Iterator[Samples]:
        """All of it, in order, as arrays of (n, 2). A mono sound is whole in both channels."""
        from gaffe._media.audio.decoding import decode

        return decode(self.path, rate)


def load(path: Path, files: Files) -> Sound:
    """Refuses a file that has no audio, is cut short or is too long."""
    files.read_bytes(path, 1)  # only to pass the door: a sound may be too large to hold
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return Sound(path.absolute(), digest, Fraction(remembered(f"{digest}.length", lambda: _measure(path))))


def _measure(path: Path) -> str:
    from gaffe._media.audio.decoding import measure

    return str(measure(path))
