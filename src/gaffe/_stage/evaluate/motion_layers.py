"""The layers of a figure's motions, such as a walk. They lie on top of all that the script itself does."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import takewhile
from operator import add
from typing import TYPE_CHECKING, Any, Self

from gaffe._score.protocols import Curve, Pose, Rank
from gaffe._stage.evaluate.layers import Layer, Relative
from gaffe._stage.evaluate.weights import remaining

if TYPE_CHECKING:
    from gaffe._stage.evaluate.pose import FilmPose

_SETTLING = Fraction(3, 10)
SETTLING_SECONDS = float(_SETTLING)
# A motion that is stopped runs on for about this many seconds' worth, ever slower, so that nothing jolts.
COASTING = 0.04


@dataclass(eq=False, slots=True)
class Motion(Layer):
    """Its curve gives an offset, and the share of the motions beneath it that it covers.

    If it gets to its end and has a `result`, its last offset stays under that name. Whatever else is left
    when it ends or is stopped fades away. It has its whole weight between the two times of `full`.
    `settled` is what motions beneath it have left since it began, which it goes on covering.
    """

    rank: Rank = Rank.ADDED
    result: str = ""
    full: tuple[float, float] = (-math.inf, math.inf)
    settled: float = 0.0

    def offset_and_cover(self, pose: FilmPose) -> tuple[Any, float]:
        playhead, (first, last) = self.playhead, self.full
        time = playhead.shown_time(pose.time)
        if first <= time <= last:
            offset, cover = self.curve.at(playhead.progress(time), pose)
            return offset - cover * self.settled, cover
        edge = first if time < first else last
        if (share := abs(time - edge) / SETTLING_SECONDS) >= 1:
            return 0.0, 0.0
        coasted = (time - edge) * COASTING / (abs(time - edge) + COASTING)
        offset, cover = self.curve.at(playhead.progress(edge + coasted), pose)
        return (offset - cover * self.settled) * remaining(share), cover * remaining(share)

    def begin(self, pose: FilmPose) -> None:
        channel, playhead = self.channel, self.playhead
        showing = [each for each in channel.motions if each.full[1] + SETTLING_SECONDS > pose.time]
        channel.motions = sorted([*showing, self], key=lambda each: each.rank)
        if self.is_replay and self.result and playhead.exact_progress(playhead.begins) == 1:
            self._keep(-self.curve.at(1.0, pose)[0])

    def end(self, time: Fraction, pose: FilmPose) -> None:
        channel, progress = self.channel, self.playhead.exact_progress(time)
        offset, cover = self.curve.at(progress, pose)
        self.cut_off(time)
        full, after = (self.full[0], min(self.full[1], float(time))), []
        if self.result and progress == 1:
            self._keep(offset)
            if cover and self.playhead.rate and (self.settled or channel.motions[0] is not self):
                after = [replace(self, curve=_Cover(cover), result="", full=full)]
        elif (offset or cover) and self.playhead.rate:
            self.full, self.playhead.ends = full, time + _SETTLING
            return
        channel.motions = [kept for each in channel.motions for kept in (after if each is self else [each])]

    def _keep(self, offset: float) -> None:
        channel = self.channel
        channel.settle(offset)
        channel.results = {**channel.results, self.result: channel.results.get(self.result, 0.0) + offset}
        for above in takewhile(lambda each: each is not self, reversed(channel.motions)):
            above.settled += offset

    def mirrored(self, turn: Fraction) -> Self:
        full = 2 * float(turn) - self.full[1], 2 * float(turn) - self.full[0]
        return replace(self, playhead=self.playhead.mirrored(turn), is_replay=True, full=full)


@dataclass(frozen=True)
class _Cover(Curve):
    """What is left of a motion whose result has settled: it uncovers those beneath it only by and by."""

    share: float

    def at(self, progress: float, pose: Pose) -> tuple[float, float]:
        return 0.0, self.share


def offset_of(motions: list[Motion], pose: FilmPose) -> Any:
    """What they add up to. Those of overlays that cross-fade do not cover each other, lest they dip."""
    parts: list[Any] = []
    for motion in motions:
        (offset, cover), weight = motion.offset_and_cover(pose), motion.weight
        share = 1.0 if weight is None else pose.whole_weight(weight)
        for place in range(len(parts)) if cover else ():
            if (other := motions[place].weight) is weight:
                parts[place] *= 1 - cover
            elif not (weight and other and weight.crosses(other)):
                parts[place] *= 1 - cover * share
        parts.append(offset * share)
    return reduce(add, parts, 0.0)


@dataclass(eq=False, slots=True)
class Mirror(Relative):
    """Turns a node's scale the other way, in one jump. Facing is never mixed, so it happens for good."""


@dataclass(frozen=True)
class MirrorAt(Curve):
    share: float

    def at(self, progress: float, pose: Pose) -> complex:
        return 1 + 1j if progress < self.share else -1 + 1j
