"""A channel is one property of one node, as a stack of layers. From the bottom up, they are:

1. the absolute value: a constant, a binding, or a driver such as `to`;
2. overlays, such as a state's, which hide the absolute value for a while and then fade (`overlays.py`);
3. relative layers, such as `move`, which add to what is beneath them, or multiply a scale;
4. a figure's motions, which add too, but cover each other (`motion_layers.py`);
5. the constraint of the node's kind. For a joint's angle that is its spring, then IK, then its limits.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self

from gaffe._base.source import Span
from gaffe._score.expressions import Environment, Expr
from gaffe._score.protocols import Copied, Curve, Pose
from gaffe._score.score import Node
from gaffe._stage.evaluate.playhead import Playhead
from gaffe._stage.evaluate.weights import Weight

if TYPE_CHECKING:
    from gaffe._stage.evaluate.motion_layers import Motion
    from gaffe._stage.evaluate.overlays import Overlay
    from gaffe._stage.evaluate.pose import FilmPose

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

    An overlay has an inner channel for its own layers. The overlay lies on that one's `outer_channel`.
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
    outer_channel: Channel | None = None
    # Whether its driver gives the absolute value of its outer channel, with what has settled there.
    follows_outer: bool = False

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
        """Keeps what a relative layer leaves. That was on top of the overlays, so they keep it too."""
        self.add_to_settled(offset)
        for overlay in self.overlays:
            if overlay.inner is not None and not overlay.inner.follows_outer:
                overlay.inner.settle(offset)

    def add_to_settled(self, offset: Any) -> None:
        unchanged = (1 + 1j if isinstance(offset, complex) else 1.0) if self.multiplies else None
        self.settled = self.combine(unchanged if self.settled is None else self.settled, offset)

    def take_over(self, driver: Binding | Driver | None, time: Fraction) -> None:
        """Replaces the absolute value's driver, and the overlays that give way to a new one."""
        if isinstance(self.driver, Driver):
            self.driver.cut_off(time)
        self.driver, self.results, self.follows_outer = driver, {}, False
        if self.overlays:
            self.drop_overlays_that_give_way(time)

    def drop_overlays_that_give_way(self, time: Fraction) -> None:
        for overlay in self.overlays:
            if overlay.gives_way:
                overlay.cut_off(time)
        self.overlays = [each for each in self.overlays if not each.gives_way]

    def add_overlay(self, overlay: Overlay) -> None:
        self.overlays = sorted([*self.overlays, overlay], key=lambda each: each.rank)


@dataclass(frozen=True)
class LiveExpression(Curve):
    """An expression that stays live."""

    expression: Expr
    env: Environment

    def at(self, progress: float, pose: Pose) -> Any:
        return self.expression.evaluate(pose, self.env)


@dataclass(eq=False, slots=True)
class Binding(Copied):
    """An absolute value that belongs to no operation, and stays until another takes over."""

    curve: Curve
    span: Span
    calls: Calls

    def value(self, pose: FilmPose) -> Any:
        return self.curve.at(1.0, pose)


@dataclass(eq=False, slots=True)
class Layer(Copied):
    """What a running operation does to one channel. A replay is the mirror image in time of another layer.

    An overlay has a `weight`, and so has a motion that was made inside one.
    """

    channel: Channel
    curve: Curve
    playhead: Playhead
    span: Span
    calls: Calls
    is_replay: bool = False
    weight: Weight | None = None

    def begin(self, pose: FilmPose) -> None:
        """Puts it on its channel."""
        raise NotImplementedError

    def end(self, time: Fraction, pose: FilmPose) -> None:
        """Called when its operation ends or is stopped, even if another has taken over since."""
        raise NotImplementedError

    def cut_off(self, time: Fraction) -> None:
        self.playhead.ends = min(self.playhead.ends, time)

    def mirrored(self, turn: Fraction) -> Self:
        return replace(self, playhead=self.playhead.mirrored(turn), is_replay=True)


@dataclass(eq=False, slots=True)
class Relative(Layer):
    """An offset on top of the rest. When it ends, its last value stays in the channel's `settled`."""

    def value(self, pose: FilmPose) -> Any:
        return self.curve.at(self.playhead.progress(self.playhead.shown_time(pose.time)), pose)

    def begin(self, pose: FilmPose) -> None:
        channel, playhead = self.channel, self.playhead
        if self.is_replay:
            channel.settle(channel.opposite(self.curve.at(playhead.exact_progress(playhead.begins), pose)))
        channel.relatives.append(self)

    def end(self, time: Fraction, pose: FilmPose) -> None:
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

    def value(self, pose: FilmPose) -> Any:
        return self._at(self.playhead.progress(self.playhead.shown_time(pose.time)), pose)

    def _at(self, progress: float, pose: FilmPose) -> Any:
        value = self.curve.at(progress, pose)
        if self.is_replay and self.displaced is not None and isinstance(value, float | complex):
            return value + (pose.base(self.displaced) - self.curve.at(0, pose)) * (1 - progress)
        return value

    def begin(self, pose: FilmPose) -> None:
        channel = self.channel
        if not self.is_replay:
            if isinstance(channel.driver, Binding) or any(each.gives_way for each in channel.overlays):
                self.displaced = _at_rest(channel, pose)
            self.absorbed, channel.settled = channel.settled, None
        elif self.playhead.rate > 0 and self.absorbed is not None:
            channel.add_to_settled(channel.opposite(self.absorbed))
        channel.take_over(self, self.playhead.begins)

    def end(self, time: Fraction, pose: FilmPose) -> None:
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
            channel.add_to_settled(self.absorbed)
        if progress == 0 and (old := self.displaced) is not None:
            channel.constant, channel.driver, channel.follows_outer = (
                old.constant,
                old.driver,
                old.follows_outer,
            )
            for overlay in old.overlays:
                channel.add_overlay(overlay)


def _at_rest(channel: Channel, pose: FilmPose) -> Channel:
    """A copy with only what goes on by itself: its binding, and the overlays that give way."""
    copy = replace(channel, relatives=[], overlays=[each for each in channel.overlays if each.gives_way])
    if isinstance(channel.driver, Driver):
        copy.constant, copy.driver = channel.driver.value(pose), None
    return copy
