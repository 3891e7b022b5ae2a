"""What is heard, as plain data. Places and lengths are counted in samples, from the film's start."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from gaffe._media.audio.sounds import Sound

RATE = 48_000
NEVER = 2**62


def in_samples(seconds: Fraction) -> int:
    return round(seconds * RATE)


class Levels:
    """A volume in time: straight lines between readings, and level before the first and after the last."""

    def __init__(self) -> None:
        self._places, self._volumes = array("d"), array("d")

    def add(self, place: int, volume: float) -> None:
        """Readings come in order of time."""
        if len(self._volumes) > 1 and self._volumes[-2] == self._volumes[-1] == volume:
            self._places[-1] = place
        else:
            self._places.append(place)
            self._volumes.append(volume)

    def forget(self, before: int) -> None:
        old = max(0, bisect_right(self._places, before) - 1)
        del self._places[:old], self._volumes[:old]

    def between(self, start: int, stop: int) -> NDArray[np.float64]:
        if not self._places:
            return np.zeros(stop - start)
        near = slice(max(0, bisect_right(self._places, start) - 1), bisect_left(self._places, stop) + 1)
        return np.interp(np.arange(start, stop), self._places[near], self._volumes[near])


@dataclass(frozen=True)
class SoundCue:
    """A sound, repeated without a gap from `start` to `stop`. `levels` count from `start`.

    Its first `skip` samples are not heard. `is_cut` says that it stops before its own end.
    `part` is the start and end of the stretch of the sound that is played, if not all. While a cue that
    `is_speech` plays, the volume falls to the share `duck`.
    """

    sound: Sound
    start: int
    stop: int
    volume: float = 1.0
    levels: Levels | None = None
    fade_in: int = 0
    fade_out: int = 0
    skip: int = 0
    is_cut: bool = False
    part: tuple[int, int] | None = None
    duck: float = 1.0
    is_speech: bool = False

    def cut(self, end: int) -> SoundCue:
        # Rounding may put the end of a line's operation one sample before that of its sound.
        return (
            self if end >= self.stop else replace(self, stop=end, is_cut=self.is_cut or end < self.stop - 1)
        )


class Caption(NamedTuple):
    """`word_starts` has the time of each word of the text."""

    start: Fraction
    end: Fraction
    text: str
    word_starts: tuple[float, ...] = ()

    def later(self, seconds: Fraction) -> Caption:
        shift = float(seconds)
        starts = tuple(each + shift for each in self.word_starts)
        return Caption(self.start + seconds, self.end + seconds, self.text, starts)


@dataclass(frozen=True)
class Transcript:
    """The sounds and captions of a film. `notices` tell how the timings of its recordings were found."""

    cues: list[SoundCue] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    notices: frozenset[str] = frozenset()

    def shifted(self, seconds: Fraction, begins: Fraction, ends: Fraction) -> Transcript:
        """So much later, with only what then lies between the two times."""
        shift, first, last = map(in_samples, (seconds, begins, ends))
        cues = [
            replace(
                cue,
                start=cue.start + shift,
                stop=cue.stop + shift,
                skip=max(cue.skip, first - cue.start - shift),
            )
            for cue in self.cues
        ]
        moved = (caption.later(seconds) for caption in self.captions)
        captions = [each._replace(start=max(begins, each.start), end=min(ends, each.end)) for each in moved]
        return Transcript([cue.cut(last) for cue in cues], captions, self.notices)
