"""The state of a property: what drives it, and the relative operations that lie on top.

Its value is base ⊕ settled ⊕ each layer, where ⊕ adds, or multiplies for a scale. The base is a driver's
value while there is one, and `settled` gathers the relative operations that have ended.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

from gaffe._base.source import Span
from gaffe._model.placement import PARENT
from gaffe._score.expressions import Constant, Environment, Expr
from gaffe._score.protocols import Curve, Pose
from gaffe._score.score import NO_ROW, Node

Calls = tuple[tuple[str, Span], ...]
# A factor of 0 is kept as this, so that the way back can divide by it.
_LEAST_FACTOR = 1e-12


class PoseHold(NamedTuple):
    """Poses change only every `step` seconds from `anchor`, and at `end`."""

    anchor: Fraction
    step: Fraction
    end: Fraction | None

    def shown_at(self, time: Fraction) -> Fraction:
        due = self.anchor + math.ceil((time - self.anchor) / self.step) * self.step
        return self.end if self.end is not None and time <= self.end < due else due

    def held(self, time: float) -> float:
        anchor, step = float(self.anchor), float(self.step)
        return anchor + math.floor((time - anchor) / step + 1e-9) * step


@dataclass(frozen=True)
class Live:
    """The curve of a binding."""

    value: Expr
    env: Environment

    def at(self, progress: float, pose: Pose) -> Any:
        return self.value.evaluate(pose, self.env)


@dataclass(eq=False, slots=True)
class Track:
    """A curve at work on a channel, from `begins` to `ends`. Its progress is (time - origin) × rate.

    One that `lingers` belongs to no operation, and stays until it is displaced: a binding, or the `tail` that
    follows `then` when an operation has ended.
    """

    channel: Channel
    curve: Curve
    span: Span
    calls: Calls = ()
    absolute: bool = True
    begins: Fraction = Fraction(0)
    ends: Fraction = Fraction(0)
    origin: float = 0.0
    rate: float = 0.0
    exposure: PoseHold | None = None
    then: Curve | None = None
    surely: bool = False
    absorbed: Any = None
    settling: Fraction = Fraction(0)
    lingers: bool = False
    tail: Track | None = None
    displaced: Track | None = None

    def progress(self, time: float) -> float:
        if self.exposure is not None:
            time = self.exposure.held(time)
        progress = (time - self.origin) * self.rate
        return 0.0 if progress < 0 else 1.0 if progress > 1 else progress

    def exact_progress(self, time: Fraction) -> float:
        """For its own beginning and end, where rounding must not leave it just short."""
        progress = (float(time) - self.origin) * self.rate if self.rate else 1.0
        return 0.0 if progress < 1e-9 else 1.0 if progress > 1 - 1e-9 else progress

    def mirrored(self, turn: Fraction) -> Track:
        is_first_return = self.displaced is not None and not isinstance(self.curve, _Rejoining)
        return replace(
            self,
            curve=_Rejoining(self) if is_first_return else self.curve,
            begins=2 * turn - min(self.ends, turn),
            ends=2 * turn - self.begins,
            origin=2 * float(turn) - self.origin,
            rate=-self.rate,
            lingers=False,
            tail=None,
        )

    def start_tail(self, then: Curve, time: Fraction) -> Track:
        rate = 1 / float(self.settling) if self.settling else 0.0
        self.tail = Track(
            self.channel, then, self.span, self.calls, origin=float(time), rate=rate, lingers=True
        )
        self.tail.begins, self.tail.ends = time, time + self.settling
        return self.tail


@dataclass(frozen=True)
class _Rejoining:
    """The way back to a binding, which has moved on since the way out left it."""

    out: Track

    def at(self, progress: float, pose: Pose) -> Any:
        out, value = self.out, self.out.curve.at(progress, pose)
        if out.displaced is None or not isinstance(value, float | complex):
            return value
        bound = out.displaced.curve.at(out.displaced.progress(pose.time), pose)
        return value + (out.channel.combine(bound, out.absorbed) - out.curve.at(0, pose)) * (1 - progress)


@dataclass(eq=False, slots=True)
class Channel:
    """A `base` of None leaves the value to the node's kind, and a `settled` of None changes nothing."""

    node: Node
    name: str
    multiplies: bool
    base: Any
    driver: Track | None = None
    settled: Any = None
    layers: list[Track] = field(default_factory=list)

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


class Channels:
    """Only what was touched or bound has a channel.

    Those in `moving` may differ at any time, and those in `changed` have since it was last cleared.
    """

    def __init__(self) -> None:
        self.by_node: dict[Node, dict[str, Channel]] = {}
        self.moving: dict[Channel, None] = {}
        self.changed: dict[Channel, None] = {}
        self.attached: dict[Node, None] = {}

    def of(self, node: Node, name: str) -> Channel:
        """A node with no row has gone: what is done to it is not kept."""
        own = {} if node.row == NO_ROW else self.by_node.setdefault(node, {})
        if (channel := own.get(name)) is None:
            parameter = node.property(name)
            channel = own[name] = Channel(node, name, bool(parameter and parameter.multiplies), None)
            given = node.given.get(name)
            if isinstance(given, Constant):
                channel.base = given.value
            elif given is not None:
                channel.driver = Track(
                    channel, Live(given, node.env), given.span, tuple(node.calls()), lingers=True
                )
            if name == PARENT and node.row != NO_ROW:
                self.attached[node] = None
        return channel

    def wake(self, node: Node) -> None:
        """Puts a node in its declared state, with its bindings at work."""
        self.forget(node)
        bound = [name for name, given in node.given.items() if not isinstance(given, Constant)]
        for name in (*bound, *node.kind.adjusts):
            self._note(self.of(node, name))

    def rest(self, node: Node) -> None:
        """A node that is out of sight costs nothing, but can still be read."""
        for channel in self.by_node.get(node, {}).values():
            self.moving.pop(channel, None)
            self.changed.pop(channel, None)

    def forget(self, node: Node) -> None:
        self.rest(node)
        self.by_node.pop(node, None)
        self.attached.pop(node, None)

    def set(self, channel: Channel, value: Any, time: Fraction) -> None:
        self._take_over(channel, None, time)
        channel.base, channel.settled = value, None
        self._note(channel)

    def begin(self, track: Track, pose: Pose, again: bool = False) -> None:
        """`again` is for a track that replays an earlier one, in either direction."""
        channel = track.channel
        if not track.absolute:
            if again:
                channel.settle(channel.opposite(track.curve.at(track.exact_progress(track.begins), pose)))
            channel.layers.append(track)
        else:
            if not again and channel.driver is not None and channel.driver.lingers:
                track.displaced = channel.driver
            self._take_over(channel, track, track.begins)
            if not again:
                track.absorbed, channel.settled = channel.settled, None
            elif track.rate > 0 and track.absorbed is not None:
                channel.settle(channel.opposite(track.absorbed))
        self._note(channel)

    def end(self, track: Track, time: Fraction, pose: Pose) -> None:
        channel, progress = track.channel, track.exact_progress(time)
        if track in channel.layers:
            channel.layers.remove(track)
            channel.settle(track.curve.at(progress, pose))
        elif channel.driver is not track:
            return
        elif track.then is not None and (progress == 1 or track.surely):
            channel.driver = track.start_tail(track.then, time)
        else:
            channel.base, channel.driver = track.curve.at(progress, pose), None
            if track.rate < 0 and track.absorbed is not None:
                channel.base = channel.combine(channel.base, channel.opposite(track.absorbed))
                channel.settle(track.absorbed)
            if track.rate < 0 and progress == 0:
                channel.driver = track.displaced
        track.ends = time
        self._note(channel)

    def _take_over(self, channel: Channel, track: Track | None, time: Fraction) -> None:
        if channel.driver is not None:
            channel.driver.ends = min(channel.driver.ends, time)
        channel.driver = track

    def _note(self, channel: Channel) -> None:
        if self.by_node.get(channel.node, {}).get(channel.name) is not channel:
            return
        self.changed[channel] = None
        if channel.driver or channel.layers or channel.name in channel.node.kind.adjusts:
            self.moving[channel] = None
        else:
            self.moving.pop(channel, None)
