"""A part of a reel, at any speed, as a reel."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens, Reel
from gaffe._display.sounds import Transcript


@dataclass(frozen=True)
class Excerpt:
    """Its time 0 is the whole reel's `start`, and it runs `speed` times as fast."""

    whole: Reel
    duration: Fraction
    start: Fraction = Fraction(0)
    speed: Fraction = Fraction(1)

    @property
    def size(self) -> tuple[int, int]:
        return self.whole.size

    @property
    def fps(self) -> Fraction:
        return self.whole.fps * self.speed

    @cached_property
    def transcript(self) -> Transcript:
        """Only a film with no sound is ever played at another speed."""
        return self.whole.transcript.shifted(-self.start, Fraction(0), self.duration)

    def display_list(self, time: Fraction, lens: Lens, opened: Fraction | None = None) -> DisplayList:
        opened = None if opened is None else self.start + opened * self.speed
        return self.whole.display_list(self.start + time * self.speed, lens, opened)
