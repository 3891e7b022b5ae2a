"""Runs one operation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gaffe._base.source import Span
from gaffe._base.times import exact
from gaffe._score.node_state import Key
from gaffe._score.protocols import Copied, Curve, Rank
from gaffe._score.score import Node, SpawnRequest, Step
from gaffe._stage.evaluate.layers import Calls, Channel, Driver, Formula, Layer, Overlay, Relative
from gaffe._stage.evaluate.motion_layers import Mirror, MirrorAt, Motion
from gaffe._stage.evaluate.playhead import Playhead
from gaffe._stage.schedule import events, presence
from gaffe._stage.schedule.lengths import ZERO, Length
from gaffe._stage.schedule.reparenting import reparent
from gaffe._stage.schedule.runner import Phase, Run, Runner, duration


def _name_of(key: Key[Any] | str) -> str:
    return key if isinstance(key, str) else key.name


class StartingOperation:
    """The stage's side of RunningOperation. All arguments are read before the operation changes anything."""

    def __init__(self, step: Step, run: Run, runner: Runner) -> None:
        self.step, self.pose, self.length = step, runner.pose(run), ZERO
        self._run, self._runner, self._channels = run, runner, runner.state.channels
        self._arguments = {name: given.evaluate(self.pose, run.env) for name, given in step.arguments.items()}
        self.properties: Mapping[str, Any] = {
            name: Formula(given, run.env) if step.operation.keeps_live else given.evaluate(self.pose, run.env)
            for name, given in step.properties.items()
        }
        self.entries = [StartingOperation(entry, run, runner) for entry in step.entries]
        self.ease = self._arguments.get("ease") or run.ease

    def __getitem__(self, name: str) -> Any:
        return self._arguments[name] if name in self._arguments else self.step[name]

    def open_length(self) -> Fraction:
        operation = self.step.operation
        if operation.phases is not None and operation.over not in self._arguments:
            natural = sum((each.length for each in operation.phases(self)), ZERO)
            return natural if "speed" in self._arguments else natural * self._run.tempo
        if operation.distance is not None and "speed" in self._arguments:
            return exact(operation.distance(self) / self["speed"])
        return Fraction(self[operation.over] * self._run.tempo)

    def base(self, node: Node, name: Key[Any] | str) -> Any:
        return self.pose.base(self._channels.of(node, _name_of(name)))

    def absolute(self, node: Node, name: Key[Any] | str) -> Any:
        return self.pose.absolute(self._channels.of(node, _name_of(name)))

    def set(self, node: Node, name: Key[Any] | str, value: Any) -> None:
        if node is self.pose.camera:
            self._runner.note_camera_user(self._run)
            self._runner.state.cuts += 1
        self._channels.set(node, _name_of(name), value, self._run.now)
        self.pose = self._runner.pose(self._run)

    def drive(
        self,
        node: Node,
        name: Key[Any] | str,
        curve: Curve,
        then: Curve | None = None,
        ends_even_if_stopped: bool = False,
    ) -> None:
        layer = Driver(*self._layer(node, name, curve), then=then, ends_even_if_stopped=ends_even_if_stopped)
        self._run.layers.append(layer)

    def overlay(
        self, node: Node, name: Key[Any] | str, curve: Curve, mix: Fraction, blends: bool = True
    ) -> None:
        self._run.layers.append(Overlay(*self._layer(node, name, curve), mix=mix, blends=blends))

    def add(self, node: Node, name: Key[Any] | str, curve: Curve) -> None:
        self._run.layers.append(Relative(*self._layer(node, name, curve)))

    def act(self, node: Node, name: str, curve: Curve, rank: Rank = Rank.ADDED, result: str = "") -> None:
        self._run.layers.append(Motion(*self._layer(node, name, curve), rank=rank, result=result))

    def mirror(self, node: Node, share: float) -> None:
        self._run.layers.append(Mirror(*self._layer(node, "scale", MirrorAt(share))))

    def reparent(self, node: Node, parent: Node) -> None:
        reparent(self._runner.state, node, parent, self._run.now, self.step.span)

    def spawn(self, request: SpawnRequest, life: Fraction | None) -> Node:
        return presence.spawn(request, life, self._runner, self._run)

    def remove(self, node: Node) -> None:
        presence.remove(node, self._runner, self._run)

    def signal(self, name: str) -> None:
        events.signal(name, self._runner, self._run)

    def announce(self, thing: object) -> None:
        if self._runner.on_announce:
            self._runner.on_announce(self._run, thing)

    def _layer(
        self, node: Node, name: Key[Any] | str, curve: Curve
    ) -> tuple[Channel, Curve, Playhead, Span, Calls]:
        run = self._run
        if node is self.pose.camera:
            self._runner.note_camera_user(run)
        playhead = Playhead.forward(run.now, self.length, run.hold)
        return self._channels.of(node, _name_of(name)), curve, playhead, self.step.span, run.calls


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
        if op.length and run.way_out is not None:
            run.way_out += run.layers


@dataclass(frozen=True, eq=False)
class ReplayLayer(Copied):
    """One layer of the way back."""

    span: Span
    length: Length
    layer: Layer

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        layer, playhead = self.layer, self.layer.playhead
        run.layers.append(layer)
        layer.begin(runner.pose(run))
        runner.state.channels.note_change(layer.channel)
        if runner.on_operation:
            runner.on_operation(run, playhead.ends, playhead.rate < 0)
        runner.sleep(run, playhead.ends, Phase.END)
