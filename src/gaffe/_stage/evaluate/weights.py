"""How much of an overlay shows at each time, and how far a state travels while it fades."""

from __future__ import annotations

import math
from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import pairwise

from gaffe._score.protocols import Copied, Curve, Pose

ALWAYS = -math.inf, math.inf
_ROUNDING = 1e-9
# Weighted travel is summed over so many pieces of each rise or fall.
_PIECES = 8


def remaining(share: float) -> float:
    """Falls smoothly from 1 to 0 as the share goes from 0 to 1."""
    return 1.0 if share <= 0 else 0.0 if share >= 1 else 1 - share * share * (3 - 2 * share)


@dataclass(eq=False, slots=True)
class Weight(Copied):
    """It rises for `rise` seconds from `start`. At `stop` it has its `level`, and then each of `falls`, a
    time and a length, takes it to 0. What it was at an earlier time never changes.

    That of a state has all that the states which it `replaces` have left, so the weights of a set add up
    to 1. On the way back of a `cycle`, it is the mirror image of its `source` about `start`.
    `outer` is that of the overlay around it, and `cycles` counts the cycles around it.
    """

    start: float
    rise: float
    serial: int
    outer: Weight | None = None
    cycles: int = 0
    replaces: tuple[Weight, ...] | None = None
    source: Weight | None = None
    stop: float = math.inf
    level: float = 1.0
    falls: tuple[tuple[float, float], ...] = ()

    def at(self, time: float) -> float:
        if time >= self.stop:
            return self.level * self.fallen(time)
        if self.source is not None:
            return self.source.at(min(2 * self.start - time, self.start - _ROUNDING))
        if time >= self.start + self.rise:
            return 1.0
        if self.replaces is None:
            return 1 - remaining((time - self.start) / self.rise) if self.rise else 1.0
        return max(0.0, 1 - sum(each.at(time) for each in self.replaces))

    def fallen(self, time: float) -> float:
        """The share of its `level` that is left."""
        share = 1.0
        for start, length in self.falls:
            if time >= start:
                share *= remaining((time - start) / length) if length else 0.0
        return share

    @property
    def end(self) -> float:
        return min((start + length for start, length in self.falls), default=math.inf)

    def fall(self, time: float, length: float) -> None:
        if not self.falls:
            self.level, self.stop = self.at(time), time
        self.falls += ((time, length),)

    @property
    def lifetime(self) -> tuple[float, float]:
        """When it and the overlays around it had all begun, and when the first of them began to fade."""
        if self.source is not None:
            return self.source.lifetime
        start, stop = self.outer.lifetime if self.outer else ALWAYS
        return max(start, self.start), min(stop, self.stop)

    def crosses(self, other: Weight) -> bool:
        """Whether one of the two began as the other was fading."""
        (start, stop), (other_start, other_stop) = self.lifetime, other.lifetime
        return stop <= other_start or other_stop <= start

    def mirrored(self, turn: float, outer: Weight | None) -> Weight:
        return Weight(turn, self.rise, self.serial, outer, self.cycles, source=replace(self))


@dataclass(frozen=True, eq=False)
class WeightedTravel(Curve):
    """A curve whose speed is scaled by a state's weight: as that falls, and with `rises` as it rises too."""

    curve: Curve
    weight: Weight
    begins: float
    length: float
    rises: bool
    # By the count of falls: when the pieces meet, and the curve and the travel at those that are past.
    travel_sums: dict[int, tuple[list[float], list[tuple[float, float]]]] = field(default_factory=dict)

    def at(self, progress: float, pose: Pose) -> float:
        weight, time = self.weight, self.begins + progress * self.length
        value: float = self.curve.at(progress, pose)
        if time <= weight.stop and not (self.rises and self.begins < weight.start + weight.rise):
            return value
        times, sums = self.travel_sums.get(len(weight.falls)) or self._cut_up(pose)
        share_at, piece = weight.at if self.rises else weight.fallen, bisect_right(times, time) - 1
        for start, end in pairwise(times[len(sums) - 1 : piece + 1]):
            (before, travelled), after = sums[-1], self.curve.at((end - self.begins) / self.length, pose)
            sums.append((after, travelled + (after - before) * share_at((start + end) / 2)))
        before, travelled = sums[piece]
        return travelled + (value - before) * share_at((times[piece] + time) / 2)

    def _cut_up(self, pose: Pose) -> tuple[list[float], list[tuple[float, float]]]:
        weight, first = self.weight, self.curve.at(0.0, pose)
        ramps = [(weight.start, weight.rise)] * self.rises + list(weight.falls)
        times = {start + length * piece / _PIECES for start, length in ramps for piece in range(_PIECES + 1)}
        later = sorted(each for each in times if each > self.begins)
        self.travel_sums[len(weight.falls)] = found = [self.begins, *later], [(first, first)]
        return found
