"""Sound files. Compiling only measures one; its samples are decoded when they are mixed."""

from __future__ import annotations

import hashlib
import re
import wave
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from io import BytesIO
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.files import Files, Warn
from gaffe._base.samples import Samples

_SOUND_ENDING = re.compile(
    r"\.(wave?|w64|aif[fc]?|au|caf|flac|wv|mp[234]"
    r"|og[agv]|opus|m4[abv]|aac|ac3|amr|wma|3gp|avi|mk[av]|mov|web[am])\s*$",
    re.IGNORECASE,
)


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


@dataclass(frozen=True, kw_only=True)
class MemorySound(Sound):
    """A mono 16-bit WAV file that is not on disk. Its `path` only names it."""

    wav: bytes = field(compare=False, repr=False)

    @staticmethod
    def of(name: str, wav: bytes) -> MemorySound:
        with wave.open(BytesIO(wav)) as file:
            duration = Fraction(file.getnframes(), file.getframerate())
        return MemorySound(Path(name), hashlib.sha256(wav).hexdigest(), duration, wav=wav)

    def blocks(self, rate: int) -> Iterator[Samples]:
        from gaffe._media.audio.decoding import decode_mono

        with wave.open(BytesIO(self.wav)) as file:
            return decode_mono(file.readframes(file.getnframes()), file.getframerate(), rate)


def as_wav(voice: Samples, rate: int) -> bytes:
    """Of mono samples within ±1."""
    written = BytesIO()
    with wave.open(written, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((voice * 32767).round().astype("int16").tobytes())
    return written.getvalue()


def is_sound_name(text: str) -> bool:
    return bool(_SOUND_ENDING.search(text))


def load(path: Path, files: Files) -> Sound:
    """Refuses a file that has no audio or is too long."""
    files.read_bytes(path, 1)  # only to pass the door: a sound may be too large to hold
    with path.open("rb") as stream:
        return measured(path, hashlib.file_digest(stream, "sha256").hexdigest())


def measured(path: Path, digest: str) -> Sound:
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
