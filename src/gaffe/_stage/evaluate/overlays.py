"""Overlays hide a channel's absolute value, which runs on beneath. This is where their values are mixed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from gaffe._base.diagnostics import Fault
from gaffe._model.curves import Mix, mix
from gaffe._score.protocols import Curve, Pose
from gaffe._stage.evaluate.layers import Channel, Layer
from gaffe._stage.evaluate.weights import Weight, remaining

if TYPE_CHECKING:
    from gaffe._stage.evaluate.pose import FilmPose

_NOTHING = 1e-9


@dataclass(eq=False, slots=True)
class Overlay(Layer):
    """If it `gives_way`, a later absolute operation replaces it. `inner` is the channel that it shows."""

    gives_way: ClassVar[bool] = False
    inner: Channel | None = None
    mix: Mix = mix

    @property
    def rank(self) -> tuple[float, float]:
        """The greatest is on top."""
        raise NotImplementedError

    def share(self, pose: FilmPose) -> float:
        raise NotImplementedError

    def value(self, pose: FilmPose) -> Any:
        raise NotImplementedError

    def value_to_mix(self, pose: FilmPose) -> Any:
        return self.value(pose)


def mixed(value: Any, overlays: Sequence[Overlay], pose: FilmPose, is_exact: bool = True) -> Any:
    """The overlays over a value. Unless it `is_exact`, an angle is always in the turn in which it mixes.

    From the top down, each takes its weight out of what is left, and the value beneath gets the rest.
    So two that cross-fade leave it nothing, where one laid over the other would let it show through.
    """
    left = 1.0
    shares: list[tuple[Overlay, float]] = []
    for overlay in reversed(overlays):
        if (share := overlay.share(pose)) > left - _NOTHING:
            if not shares:
                return overlay.value(pose) if is_exact else overlay.value_to_mix(pose)
            value = overlay.value_to_mix(pose)
            break
        if share:
            shares.append((overlay, share))
            left -= share
    for overlay, share in reversed(shares):
        left += share
        value = mix_or_switch(overlay.mix, value, overlay.value_to_mix(pose), share / left)
    return value


def mix_or_switch(mixing: Mix, first: Any, second: Any, share: float) -> Any:
    """Values with no in-betweens, such as two unlike gradients, change half way."""
    if first is not None and second is not None:
        try:
            return mixing(first, second, share)
        except Fault:
            pass
    return first if share < 0.5 else second


@dataclass(frozen=True)
class Beneath(Curve):
    """The absolute value of another channel."""

    channel: Channel

    def at(self, progress: float, pose: Pose) -> Any:
        return cast("FilmPose", pose).absolute(self.channel)


@dataclass(eq=False, slots=True)
class ChannelOverlay(Overlay):
    """What `mix:` or a state does to one property. Its operations are the layers of `inner`.

    So that an angle mixes the short way round, it is shifted by the first of `turns` until the time
    `switch`, and then by the second.
    """

    turns: tuple[float, float] = (0.0, 0.0)
    switch: float = math.inf

    @property
    def rank(self) -> tuple[float, float]:
        weight = cast(Weight, self.weight)
        while weight.source is not None:
            weight = weight.source
        return weight.start, weight.serial

    def share(self, pose: FilmPose) -> float:
        if self.playhead.hold is None:
            return pose.weight(cast(Weight, self.weight))
        return cast(Weight, self.weight).at(self.playhead.shown_time(pose.time))

    def value(self, pose: FilmPose) -> Any:
        return pose.without_constraint(cast(Channel, self.inner))

    def value_to_mix(self, pose: FilmPose) -> Any:
        value = pose.without_constraint(cast(Channel, self.inner))
        return value + turns if (turns := self.turns[pose.time >= self.switch]) else value

    def take_short_way(self, pose: FilmPose, is_falling: bool) -> None:
        """For an angle. The turn is chosen once, since a choice in each frame could flip during the mix."""
        channel = self.channel
        if self not in channel.overlays:
            return
        place = channel.overlays.index(self)
        beneath = mixed(pose.absolute(channel), channel.overlays[:place], pose, is_exact=False)
        old, new = (
            self.turns[pose.time >= self.switch],
            round((beneath - self.value(pose)) / math.tau) * math.tau,
        )
        self.turns, self.switch = ((old, new), pose.time) if is_falling else ((new, new), math.inf)
        for above in channel.overlays[place + 1 :] if is_falling else ():
            if isinstance(above, ChannelOverlay):
                above.turns = above.turns[0] + new - old, above.turns[1] + new - old

    def begin(self, pose: FilmPose) -> None:
        self.channel.add_overlay(self)

    def end(self, time: Fraction, pose: FilmPose) -> None:
        """One that is stopped early stays, to fade."""
        if time >= self.playhead.ends:
            self.channel.overlays = [each for each in self.channel.overlays if each is not self]

    def mirrored(self, turn: Fraction) -> Self:
        playhead, switch = self.playhead.mirrored(turn), 2 * float(turn) - self.switch
        return replace(self, playhead=playhead, is_replay=True, turns=self.turns[::-1], switch=switch)


@dataclass(eq=False, slots=True)
class CurveOverlay(Overlay):
    """One curve of numbers, as `perform` has for each joint. It replaces those of its kind before it.

    It starts from the value that showed, and that `gap` closes in `seconds`. So a motion that starts as
    the last one ended goes on at full speed. Once it ends or is stopped, it holds its value and fades for
    `seconds`. It has its whole weight between the two times of `full`. Unless it `blends`, it shows whole
    or not at all. An angle fades the short way round: it sheds whole `turns`, before and after `full`.
    """

    gives_way: ClassVar[bool] = True
    seconds: Fraction = Fraction(0)
    blends: bool = True
    full: tuple[float, float] = (-math.inf, math.inf)
    gap: float = 0.0
    absorbed: float = 0.0
    began: float = 0.0
    turns: tuple[float, float] = (0.0, 0.0)

    @property
    def rank(self) -> tuple[float, float]:
        return self.began, math.inf

    def share(self, pose: FilmPose) -> float:
        time, (first, last) = self.playhead.shown_time(pose.time), self.full
        weight = remaining(max(first - time, time - last) / float(self.seconds))
        return weight if self.blends else float(weight > 0)

    def value(self, pose: FilmPose) -> float:
        time, (first, last) = self.playhead.shown_time(pose.time), self.full
        progress = self.playhead.progress(min(max(time, first), last))
        # A gap closes within an operation that is shorter than the mix.
        left = remaining(progress / min(1.0, float(self.seconds) * abs(self.playhead.rate) or 1.0))
        # Relative layers that have ended since it began stay on top of it.
        value: float = self.curve.at(progress, pose) + (self.channel.settled or 0.0) - self.absorbed
        value -= 0.0 if first <= time <= last else self.turns[time > last]
        return value + self.gap * (left if self.blends else progress == 0)

    def begin(self, pose: FilmPose) -> None:
        channel = self.channel
        if not self.is_replay:
            self.gap, self.absorbed = pose.base(channel) - self.curve.at(0, pose), channel.settled or 0.0
            self.began = pose.time
        channel.drop_overlays_that_give_way(self.playhead.begins)
        channel.add_overlay(self)

    def end(self, time: Fraction, pose: FilmPose) -> None:
        self.full = self.full[0], min(self.full[1], float(time))
        if self.channel.name == "angle" and not self.is_replay:
            wound = round((self.value(pose) - pose.absolute(self.channel)) / math.tau)
            self.turns = 0.0, self.turns[1] + wound * math.tau
        if self in self.channel.overlays:
            self.playhead.ends = time + self.seconds

    def mirrored(self, turn: Fraction) -> Self:
        full = 2 * float(turn) - self.full[1], 2 * float(turn) - self.full[0]
        return replace(
            self, playhead=self.playhead.mirrored(turn), is_replay=True, full=full, turns=self.turns[::-1]
        )
