"""When a layer plays, and how far it has got at a given time."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from gaffe._score.protocols import Copied

_ROUNDING = 1e-9


class PoseHold(NamedTuple):
    """What `exposure:` asks for: poses change only every `step` seconds from `anchor`, and at `end`."""

    anchor: Fraction
    step: Fraction
    end: Fraction | None

    def shown_at(self, time: Fraction) -> Fraction:
        """The first change of pose at or after this time."""
        due = self.anchor + math.ceil((time - self.anchor) / self.step) * self.step
        return self.end if self.end is not None and time <= self.end < due else due

    def held(self, time: float) -> float:
        """The time whose pose still shows at this one."""
        anchor, step = float(self.anchor), float(self.step)
        return anchor + math.floor((time - anchor) / step + _ROUNDING) * step


@dataclass(eq=False, slots=True)
class Playhead(Copied):
    """Progress is (time - origin) × rate, from 0 to 1. The rate is negative on the way back of a `cycle`.

    Start and end times are exact fractions, so lengths add up without drift. Values between them are
    computed in floats. `ends` is brought forward if the layer is stopped or taken over.
    """

    begins: Fraction
    ends: Fraction
    origin: float
    rate: float
    hold: PoseHold | None

    @staticmethod
    def forward(begins: Fraction, length: Fraction, hold: PoseHold | None) -> Playhead:
        return Playhead(begins, begins + length, float(begins), 1 / float(length) if length else 0.0, hold)

    def shown_time(self, time: float) -> float:
        return time if self.hold is None else self.hold.held(time)

    def progress(self, time: float) -> float:
        progress = (time - self.origin) * self.rate
        return 0.0 if progress < 0 else 1.0 if progress > 1 else progress

    def exact_progress(self, time: Fraction) -> float:
        """For its own start and end, where rounding must not leave it just short of 0 or 1."""
        progress = (float(time) - self.origin) * self.rate if self.rate else 1.0
        return 0.0 if progress < _ROUNDING else 1.0 if progress > 1 - _ROUNDING else progress

    def mirrored(self, turn: Fraction) -> Playhead:
        """Plays backward from `turn` what it played before then."""
        begins, ends = 2 * turn - min(self.ends, turn), 2 * turn - self.begins
        return Playhead(begins, ends, 2 * float(turn) - self.origin, -self.rate, self.hold)
