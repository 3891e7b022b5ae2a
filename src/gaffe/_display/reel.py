"""The Reel: all that rendering sees of a film, counted or timed."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, Protocol

from gaffe._display.items import DisplayList
from gaffe._display.sounds import Transcript


@dataclass(frozen=True)
class Lens:
    """How a reel is shot: the size of the picture, and whether the background is left out."""

    size: tuple[int, int]
    transparent: bool = False


class Passage(NamedTuple):
    """A scene or a shot, which lasts until the next. If two have the same key, their frames are the same."""

    start: Fraction
    key: str | None


class Reel(Protocol):
    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def fps(self) -> Fraction: ...

    @property
    def duration(self) -> Fraction:
        """In seconds. Frame n, counted from 1, shows the time (n - 1) / fps."""

    @property
    def transcript(self) -> Transcript:
        """All that is heard, from its start to its end."""

    def display_list(self, time: Fraction, lens: Lens, opened: Fraction | None = None) -> DisplayList:
        """The same for the same arguments, in any order of asking; rising times are the fastest.

        For motion blur, `opened` is the time of the frame that this moment is part of. Its moments are
        asked for in order, and none shows another scene or cel than the first.

        One thread calls it at a time. Raises ScriptError for an error that only running can find.
        """
