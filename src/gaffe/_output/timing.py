"""Frame delays for the formats that count time in whole ticks: GIF, WebP and APNG."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeVar

F = TypeVar("F")
_LONGEST_DELAY = 60_000


class DelayClock(NamedTuple):
    """Browsers play a delay of fewer ticks than `shortest` as a tenth of a second."""

    ticks_a_second: int
    shortest: int

    def timing(self, count: int, fps: Fraction) -> Iterator[tuple[int, int]]:
        """Which of `count` frames are shown, counted from 0, each with its delay. The total time holds."""
        ticks = self.ticks_a_second
        total = max(round(ticks * count / fps), self.shortest)
        rate = min(fps, Fraction(ticks, self.shortest))
        shown = count if rate == fps else total // self.shortest
        for step in range(shown):
            end = total if step == shown - 1 else round(ticks * (step + 1) / rate)
            yield step * fps // rate, end - round(ticks * step / rate)

    def holds(
        self, frames: Iterable[tuple[F, int]], are_equal: Callable[[F, F], bool]
    ) -> Iterator[tuple[F, int, F]]:
        """Each run of equal frames as one, with its delay and the frame that follows it in the loop."""
        rest = iter(frames)
        first, held_for = next(rest)
        held = first
        for frame, delay in rest:
            if frame is not held and not are_equal(frame, held):
                yield from self._split(held, held_for, frame)
                held, held_for = frame, 0
            held_for += delay
        yield from self._split(held, held_for, first)

    def _split(self, frame: F, delay: int, following: F) -> Iterator[tuple[F, int, F]]:
        """A hold in pieces whose delays fit in 16 bits."""
        while delay >= _LONGEST_DELAY + self.shortest:
            yield frame, _LONGEST_DELAY, frame
            delay -= _LONGEST_DELAY
        yield frame, delay, following


HUNDREDTHS = DelayClock(100, 2)
MILLISECONDS = DelayClock(1000, 11)
