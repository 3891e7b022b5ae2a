"""The Reel: all that rendering sees of a film, counted or timed."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from gaffe._layup.items import Layup


@dataclass(frozen=True)
class Lens:
    """How a reel is shot: the size of the picture, and whether the background is left out."""

    size: tuple[int, int]
    transparent: bool = False


class Reel(Protocol):
    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def fps(self) -> Fraction: ...

    @property
    def duration(self) -> Fraction:
        """In seconds. Frame n, counted from 1, shows the time (n - 1) / fps."""

    def layup(self, time: Fraction, lens: Lens) -> Layup:
        """The same for the same arguments, in any order of asking; rising times are the fastest.

        One thread calls it at a time. Raises ScriptError for an error that only running can find.
        """
