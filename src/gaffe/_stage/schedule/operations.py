"""Runs one operation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gaffe._base.source import Span
from gaffe._base.times import exact
from gaffe._score.declarations import DurationRule, OperationPhase
from gaffe._score.node_state import Key
from gaffe._score.protocols import Copied, Curve, Rank
from gaffe._score.score import Node, SpawnRequest, Step
from gaffe._stage.evaluate.layers import Calls, Channel, Driver, Layer, LiveExpression, Relative
from gaffe._stage.evaluate.motion_layers import Mirror, MirrorAt, Motion
from gaffe._stage.evaluate.overlays import ChannelOverlay, CurveOverlay
from gaffe._stage.evaluate.playhead import Playhead
from gaffe._stage.schedule import events, presence, states
from gaffe._stage.schedule.lengths import ZERO, Length
from gaffe._stage.schedule.mixing import is_for_good, is_place, mix_of, take_short_ways
from gaffe._stage.schedule.reparenting import reparent
from gaffe._stage.schedule.runner import Phase, Run, Runner, duration


def _name_of(key: Key[Any] | str) -> str:
    return key if isinstance(key, str) else key.name


class StartingOperation:
    """The stage's side of RunningOperation. All arguments are read before the operation changes anything.

    Inside an overlay, it tells what is mixed from what is travel and what happens for good.
    """

    def __init__(self, step: Step, run: Run, runner: Runner) -> None:
        self.step, self.pose, self.length = step, runner.pose(run), ZERO
        self._run, self._runner, self._channels = run, runner, runner.state.channels
        self._mixing, self._is_fading = run.mixing, run.mixing is not None and run.mixing.is_fading
        # The overlays that it has acted on.
        self.overlays: list[ChannelOverlay] = []
        self._arguments = {name: given.evaluate(self.pose, run.env) for name, given in step.arguments.items()}
        self.properties: Mapping[str, Any] = {
            name: LiveExpression(given, run.env)
            if step.operation.keeps_live
            else given.evaluate(self.pose, run.env)
            for name, given in step.properties.items()
        }
        self.entries = [StartingOperation(entry, run, runner) for entry in step.entries]
        self.ease = self._arguments.get("ease") or run.ease

    def __getitem__(self, name: str) -> Any:
        return self._arguments[name] if name in self._arguments else self.step[name]

    def open_length(self, phases: Sequence[OperationPhase] | None = None) -> Fraction:
        """`phases` are its own, if the caller has worked them out."""
        operation = self.step.operation
        if operation.phases is not None and operation.over not in self._arguments:
            natural = sum((each.length for each in phases or operation.phases(self)), ZERO)
            return natural if "speed" in self._arguments else natural * self._run.tempo
        if operation.distance is not None and "speed" in self._arguments:
            return exact(operation.distance(self) / self["speed"])
        return Fraction(self[operation.over] * self._run.tempo)

    def base(self, node: Node, name: Key[Any] | str) -> Any:
        channel = self._channels.of(node, _name_of(name))
        if self._mixing and self._is_mixed(channel):
            return self._mixing.start_value(channel, self.pose, self._swings)
        return self.pose.base_of_driver(channel)

    def absolute(self, node: Node, name: Key[Any] | str) -> Any:
        return self.pose.absolute(self._channels.of(node, _name_of(name)))

    def set(self, node: Node, name: Key[Any] | str, value: Any) -> None:
        if (channel := self._channel_to_take_over(self._channel(node, name))) is None:
            return
        self._runner.state.cuts += node is self.pose.camera
        self._channels.set_channel(channel, value, self._run.now)
        self.pose = self._runner.pose(self._run)

    def drive(
        self,
        node: Node,
        name: Key[Any] | str,
        curve: Curve,
        then: Curve | None = None,
        ends_even_if_stopped: bool = False,
    ) -> None:
        if (channel := self._channel_to_take_over(self._channel(node, name))) is None:
            return
        layer = Driver(*self._layer(channel, curve), then=then, ends_even_if_stopped=ends_even_if_stopped)
        if (
            self._mixing
            and channel.outer_channel is None
            and is_place(channel)
            and not self.step.operation.phases
        ):
            layer.curve = self._mixing.weighted(channel, curve, layer.playhead, must_arrive=True)
            for each in self._mixing.lineage() if then else ():
                each.bound[channel], each.channels[channel] = then or curve, None
        self._run.layers.append(layer)

    def overlay(
        self, node: Node, name: Key[Any] | str, curve: Curve, mix: Fraction, blends: bool = True
    ) -> None:
        if (channel := self._channel_to_take_over(self._channel(node, name))) is not None:
            self._run.layers.append(CurveOverlay(*self._layer(channel, curve), seconds=mix, blends=blends))

    def add(self, node: Node, name: Key[Any] | str, curve: Curve) -> None:
        channel, mixing = self._channel(node, name), self._mixing
        if mixing and is_place(channel) and self._is_progress(curve):
            if not mixing.outermost.drops_travel:
                layer = Relative(*self._layer(channel, curve))
                if not self._swings:
                    layer.curve = mixing.weighted(channel, curve, layer.playhead, must_arrive=False)
                self._run.layers.append(layer)
        elif mixing and mix_of(channel):
            self._run.layers.append(Relative(*self._layer(self._inner(channel), curve)))
        elif not self._is_fading:
            self._run.layers.append(Relative(*self._layer(channel, curve)))

    def act(self, node: Node, name: str, curve: Curve, rank: Rank = Rank.ADDED, result: str = "") -> None:
        motion = Motion(*self._layer(self._channel(node, name), curve), rank=rank, result=result)
        if self._mixing and not result:
            motion.weight = self._mixing.weight
            self._mixing.note(motion.channel)
        if not (result and self._is_fading):
            self._run.layers.append(motion)

    def mirror(self, node: Node, share: float) -> None:
        if not self._is_fading:
            self._run.layers.append(Mirror(*self._layer(self._channel(node, "scale"), MirrorAt(share))))

    def alongside(self, phase: OperationPhase, after: Fraction = ZERO) -> None:
        task = _RunAlongside(self.step.span, Length(phase.length, rigid=True), self.step)
        child = self._runner.start(self._run, task, after=after)
        child.background, child.notes = True, phase

    def reparent(self, node: Node, parent: Node) -> None:
        if not self._is_fading:
            reparent(self._runner.state, node, parent, self._run.now, self.step.span)

    def spawn(self, request: SpawnRequest, life: Fraction | None) -> Node | None:
        return None if self._is_fading else presence.spawn(request, life, self._runner, self._run)

    def remove(self, node: Node) -> None:
        if not self._is_fading:
            presence.remove(node, self._runner, self._run)

    def signal(self, name: str) -> None:
        if not self._is_fading:
            events.signal(name, self._runner, self._run)

    def go(self, state: Node) -> None:
        if not self._is_fading:
            states.go(state, self._runner, self._run.now)

    def announce(self, thing: object) -> None:
        if self._runner.on_announce and not self._is_fading:
            self._runner.on_announce(self._run, thing)

    @property
    def _swings(self) -> bool:
        return self._run.way_out is not None

    def _is_progress(self, curve: Curve) -> bool:
        """Whether an offset to a place is travel. That of a gait or a clip is, even in a `cycle`."""
        if self.step.operation.duration_rule is DurationRule.NATURAL:
            return True
        return not self._swings and curve.at(1.0, self.pose) != 0

    def _is_mixed(self, channel: Channel) -> bool:
        """For an absolute operation in an overlay. What a motion takes over, as a prop, is its result."""
        is_travel = is_place(channel) and not self._swings
        return not is_travel and not self.step.operation.phases and mix_of(channel) is not None

    def _channel_to_take_over(self, channel: Channel) -> Channel | None:
        if (mixing := self._mixing) is None:
            return channel
        if self._is_mixed(channel):
            return self._inner(channel)
        if self._is_fading:
            return None
        if is_place(channel) and not self.step.operation.phases:
            if mixing.outermost.drops_travel:
                return None
            mixing.follow_travel(channel, self._run.now)
        return channel

    def _inner(self, channel: Channel) -> Channel:
        assert self._mixing is not None
        self.overlays += self._mixing.overlays_for(channel, self.pose, self._run.now, self._swings)
        return self.overlays[-1].inner or channel

    def _channel(self, node: Node, name: Key[Any] | str) -> Channel:
        if node is self.pose.camera:
            self._runner.note_camera_user(self._run)
        return self._channels.of(node, _name_of(name))

    def _layer(self, channel: Channel, curve: Curve) -> tuple[Channel, Curve, Playhead, Span, Calls]:
        run = self._run
        return channel, curve, Playhead.forward(run.now, self.length, run.hold), self.step.span, run.calls


@dataclass(frozen=True, eq=False)
class RunStep:
    span: Span
    length: Length
    step: Step

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        length = self.start(run, runner)
        if runner.on_operation:
            runner.on_operation(run, run.now + length, False)
        if length:
            runner.sleep(run, run.now + length, Phase.END)
        else:
            runner.finish(run)

    def start(self, run: Run, runner: Runner) -> Fraction:
        """Gives its length. If it is called again at the same time, new layers replace the old ones."""
        op = StartingOperation(self.step, run, runner)
        if not run.wakings:
            run.notes = op.open_length() if self.length.open else duration(self.length, run)
        elif run.way_out is not None:
            run.way_out[:] = [layer for layer in run.way_out if layer not in run.layers]
        op.length, run.layers = run.notes, []
        if self.step.operation.start is not None:
            self.step.operation.start(op)
        runner.state.cuts += self.step.operation.cuts
        self.begin_layers(op, run, runner)
        return Fraction(op.length)

    def begin_layers(self, op: StartingOperation, run: Run, runner: Runner) -> None:
        for layer in run.layers:
            layer.begin(op.pose)
            runner.state.channels.note_change(layer.channel)
        if op.overlays:
            take_short_ways(op.overlays, runner.pose(run), run.now)
        if op.length and run.way_out is not None:
            run.way_out += run.layers


@dataclass(frozen=True, eq=False)
class _RunAlongside(RunStep):
    """A phase that runs beside its operation. The run's notes hold it."""

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        op = StartingOperation(self.step, run, runner)
        op.length, start, arguments = run.notes
        start(op, *arguments)
        self.begin_layers(op, run, runner)
        runner.sleep(run, run.now + op.length, Phase.END)


@dataclass(frozen=True, eq=False)
class ReplayLayer(Copied):
    """One layer of the way back."""

    span: Span
    length: Length
    layer: Layer

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings or (run.mixing and run.mixing.is_fading and is_for_good(self.layer)):
            runner.finish(run)
            return
        layer, playhead = self.layer, self.layer.playhead
        run.layers.append(layer)
        layer.begin(runner.pose(run))
        runner.state.channels.note_change(layer.channel)
        if runner.on_operation and not isinstance(layer, ChannelOverlay):
            runner.on_operation(run, playhead.ends, playhead.rate < 0)
        runner.sleep(run, playhead.ends, Phase.END)
