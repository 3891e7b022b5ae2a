"""A channel is one property of one node, as a stack of layers. From the bottom up, they are:

1. the absolute value: a constant, a binding, or a driver such as `to`;
2. overlays, such as `perform`, which hide the absolute value for a while and then fade;
3. relative layers, such as `move`, which add to what is beneath them, or multiply a scale;
4. a figure's motions, which add too, but cover each other (`motion_layers.py`);
5. the constraint of the node's kind. For a joint's angle that is its spring, then IK, then its limits.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from gaffe._base.source import Span
from gaffe._score.expressions import Environment, Expr
from gaffe._score.protocols import Copied, Curve
from gaffe._score.protocols import Pose as AnyPose
from gaffe._score.score import Node
from gaffe._stage.evaluate.playhead import Playhead

if TYPE_CHECKING:
    from gaffe._stage.evaluate.motion_layers import Motion
    from gaffe._stage.evaluate.pose import Pose

# The actions that led to an operation, innermost first, for messages.
Calls = tuple[tuple[str, Span], ...]
# A factor of 0 is kept as this, so that the way back can divide by it.
_LEAST_FACTOR = 1e-12


@dataclass(eq=False, slots=True)
class Channel(Copied):
    """`constant` is the absolute value while there is no `driver`; None leaves that to the node's kind.

    `settled` sums the relative layers that have ended since the last driver took over; None is no change.
    `results` tells by name how much of that each lasting motion, such as a mood, has left.
    `still` is the whole value if nothing can move it, and else None. `Channels` keeps it up to date.
    """

    node: Node
    name: str
    multiplies: bool
    is_constrained: bool
    constant: Any = None
    driver: Binding | Driver | None = None
    settled: Any = None
    overlays: list[Overlay] = field(default_factory=list)
    relatives: list[Relative] = field(default_factory=list)
    motions: list[Motion] = field(default_factory=list)
    results: dict[str, float] = field(default_factory=dict)
    still: Any = None

    @property
    def is_moving(self) -> bool:
        return bool(self.driver or self.relatives or self.overlays or self.motions or self.is_constrained)

    def combine(self, value: Any, offset: Any) -> Any:
        if value is None or offset is None:
            return offset if value is None else value
        if not self.multiplies:
            return value + offset
        if isinstance(value, complex):
            return complex(
                value.real * (offset.real or _LEAST_FACTOR), value.imag * (offset.imag or _LEAST_FACTOR)
            )
        return value * (offset or _LEAST_FACTOR)

    def opposite(self, offset: Any) -> Any:
        if offset is None or not self.multiplies:
            return offset and -offset
        if isinstance(offset, complex):
            return complex(1 / (offset.real or _LEAST_FACTOR), 1 / (offset.imag or _LEAST_FACTOR))
        return 1 / (offset or _LEAST_FACTOR)

    def settle(self, offset: Any) -> None:
        unchanged = (1 + 1j if isinstance(offset, complex) else 1.0) if self.multiplies else None
        self.settled = self.combine(unchanged if self.settled is None else self.settled, offset)

    def take_over(self, driver: Binding | Driver | None, time: Fraction) -> None:
        """Replaces the absolute value's driver, and the overlays that would hide the new one."""
        if isinstance(self.driver, Driver):
            self.driver.cut_off(time)
        self.driver, self.results = driver, {}
        self.replace_overlays([], time)

    def replace_overlays(self, overlays: list[Overlay], time: Fraction) -> None:
        for overlay in self.overlays:
            overlay.cut_off(time)
        self.overlays = overlays


@dataclass(frozen=True)
class Formula(Curve):
    """An expression that stays live."""

    expression: Expr
    env: Environment

    def at(self, progress: float, pose: AnyPose) -> Any:
        return self.expression.evaluate(pose, self.env)


@dataclass(eq=False, slots=True)
class Binding(Copied):
    """An absolute value that belongs to no operation, and stays until another takes over."""

    curve: Curve
    span: Span
    calls: Calls

    def value(self, pose: Pose) -> Any:
        return self.curve.at(1.0, pose)


@dataclass(eq=False, slots=True)
class Layer(Copied):
    """What a running operation does to one channel. A replay is the mirror image in time of another layer."""

    channel: Channel
    curve: Curve
    playhead: Playhead
    span: Span
    calls: Calls
    is_replay: bool = False

    def begin(self, pose: Pose) -> None:
        """Puts it on its channel."""
        raise NotImplementedError

    def end(self, time: Fraction, pose: Pose) -> None:
        """Called when its operation ends or is stopped, even if another has taken over since."""
        raise NotImplementedError

    def cut_off(self, time: Fraction) -> None:
        self.playhead.ends = min(self.playhead.ends, time)

    def mirrored(self, turn: Fraction) -> Self:
        return replace(self, playhead=self.playhead.mirrored(turn), is_replay=True)


@dataclass(eq=False, slots=True)
class Relative(Layer):
    """An offset on top of the rest. When it ends, its last value stays in the channel's `settled`."""

    def value(self, pose: Pose) -> Any:
        return self.curve.at(self.playhead.progress(self.playhead.shown_time(pose.time)), pose)

    def begin(self, pose: Pose) -> None:
        channel, playhead = self.channel, self.playhead
        if self.is_replay:
            channel.settle(channel.opposite(self.curve.at(playhead.exact_progress(playhead.begins), pose)))
        channel.relatives.append(self)

    def end(self, time: Fraction, pose: Pose) -> None:
        self.channel.relatives.remove(self)
        self.channel.settle(self.curve.at(self.playhead.exact_progress(time), pose))
        self.cut_off(time)


@dataclass(eq=False, slots=True)
class Driver(Layer):
    """The absolute value, for the length of an operation. Afterwards the value rests, or follows `then`.

    `absorbed` is the `settled` that it took over. `displaced` is the channel as it found it, if that was
    still moving by itself: a replay drifts back onto that, and hands the property back at its end.
    """

    then: Curve | None = None
    ends_even_if_stopped: bool = False
    absorbed: Any = None
    displaced: Channel | None = None

    def value(self, pose: Pose) -> Any:
        return self._at(self.playhead.progress(self.playhead.shown_time(pose.time)), pose)

    def _at(self, progress: float, pose: Pose) -> Any:
        value = self.curve.at(progress, pose)
        if self.is_replay and self.displaced is not None and isinstance(value, float | complex):
            return value + (pose.base(self.displaced) - self.curve.at(0, pose)) * (1 - progress)
        return value

    def begin(self, pose: Pose) -> None:
        channel = self.channel
        if not self.is_replay:
            if isinstance(channel.driver, Binding) or channel.overlays:
                self.displaced = _at_rest(channel, pose)
            self.absorbed, channel.settled = channel.settled, None
        elif self.playhead.rate > 0 and self.absorbed is not None:
            channel.settle(channel.opposite(self.absorbed))
        channel.take_over(self, self.playhead.begins)

    def end(self, time: Fraction, pose: Pose) -> None:
        channel = self.channel
        if channel.driver is not self:
            return
        progress = 1.0 if self.ends_even_if_stopped else self.playhead.exact_progress(time)
        self.cut_off(time)
        if self.then is not None and progress == 1:
            channel.driver = Binding(self.then, self.span, self.calls)
            return
        channel.constant, channel.driver = self._at(progress, pose), None
        if self.playhead.rate >= 0:
            return
        # The layers before this one will be retraced next, and expect to find their offsets in `settled`.
        if self.absorbed is not None:
            channel.constant = channel.combine(channel.constant, channel.opposite(self.absorbed))
            channel.settle(self.absorbed)
        if progress == 0 and (old := self.displaced) is not None:
            channel.constant, channel.driver, channel.overlays = old.constant, old.driver, list(old.overlays)


def _at_rest(channel: Channel, pose: Pose) -> Channel:
    """A copy with only what goes on by itself: its binding and its overlays."""
    copy = replace(channel, relatives=[], overlays=list(channel.overlays))
    if isinstance(channel.driver, Driver):
        copy.constant, copy.driver = channel.driver.value(pose), None
    return copy


@dataclass(eq=False, slots=True)
class Overlay(Layer):
    """A curve that hides the absolute value, which runs on beneath. It replaces the overlays before it.

    It starts from the value that showed, and that `gap` closes in `mix` seconds. So a motion that starts
    as the last one ended goes on at full speed. Once it ends or is stopped, it holds its value and fades
    for `mix` seconds. It has its whole weight between the two times of `full`. Unless it `blends`, it
    shows whole or not at all.
    """

    mix: Fraction = Fraction(0)
    blends: bool = True
    full: tuple[float, float] = (-math.inf, math.inf)
    gap: float = 0.0
    absorbed: float = 0.0

    def over(self, beneath: float, pose: Pose) -> float:
        time, (first, last) = self.playhead.shown_time(pose.time), self.full
        weight = _remaining(max(first - time, time - last) / float(self.mix))
        if not weight:
            return beneath
        progress = self.playhead.progress(min(max(time, first), last))
        # A gap closes within an operation that is shorter than the mix.
        left = _remaining(progress / min(1.0, float(self.mix) * abs(self.playhead.rate) or 1.0))
        # Relative layers that have ended since it began stay on top of it.
        value: float = self.curve.at(progress, pose) + (self.channel.settled or 0.0) - self.absorbed
        if not self.blends:
            return value + self.gap * (progress == 0)
        return beneath + (value + self.gap * left - beneath) * weight

    def begin(self, pose: Pose) -> None:
        channel = self.channel
        if not self.is_replay:
            self.gap, self.absorbed = pose.base(channel) - self.curve.at(0, pose), channel.settled or 0.0
        channel.replace_overlays([self], self.playhead.begins)

    def end(self, time: Fraction, pose: Pose) -> None:
        self.full = self.full[0], min(self.full[1], float(time))
        if self in self.channel.overlays:
            self.playhead.ends = time + self.mix

    def mirrored(self, turn: Fraction) -> Self:
        full = 2 * float(turn) - self.full[1], 2 * float(turn) - self.full[0]
        return replace(self, playhead=self.playhead.mirrored(turn), is_replay=True, full=full)


def _remaining(share: float) -> float:
    """Falls smoothly from 1 to 0 as the share goes from 0 to 1."""
    share = min(1.0, max(0.0, share))
    return 1 - share * share * (3 - 2 * share)
