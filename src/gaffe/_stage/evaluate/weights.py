"""How much of an overlay shows at each time, and how far a state travels while it fades."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from gaffe._score.protocols import Copied, Curve, Pose

_ROUNDING = 1e-9
# Weighted travel is summed over so many pieces of each rise or fall.
_PIECES = 4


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

    def crosses(self, other: Weight) -> bool:
        """Whether one of the two, or of the overlays around them, began as the other was fading."""
        if self.stop <= other.start or other.stop <= self.start:
            return True
        return bool((self.outer and self.outer.crosses(other)) or (other.outer and self.crosses(other.outer)))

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

    def at(self, progress: float, pose: Pose) -> float:
        weight, curve, begins, length = self.weight, self.curve, self.begins, self.length
        time, value = begins + progress * length, curve.at(progress, pose)
        ramps = [(weight.start, weight.rise)] if self.rises and begins < weight.start + weight.rise else []
        if time > weight.stop:
            ramps += weight.falls
        if not ramps:
            return float(value)
        knots = {start + span * piece / _PIECES for start, span in ramps for piece in range(_PIECES + 1)}
        times = [begins, *sorted(each for each in knots if begins < each < time), time]
        share_at = weight.at if self.rises else weight.fallen
        travelled = before = curve.at(0.0, pose)
        for start, end in pairwise(times):
            after = value if end == time else curve.at((end - begins) / length, pose)
            travelled, before = travelled + (after - before) * share_at((start + end) / 2), after
        return float(travelled)
