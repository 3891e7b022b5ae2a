"""Runs one operation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gaffe._base.source import Span
from gaffe._base.times import exact
from gaffe._score.protocols import Curve
from gaffe._score.score import Node, SpawnRequest, Step
from gaffe._stage.evaluate.channels import Live, Track
from gaffe._stage.schedule import events, presence
from gaffe._stage.schedule.lengths import ZERO, Length
from gaffe._stage.schedule.runner import Phase, Run, Runner


class RunningOperation:
    """Everything is read here, before the operation changes anything."""

    def __init__(self, step: Step, run: Run, runner: Runner) -> None:
        self.step, self.pose, self.length = step, runner.pose(run), ZERO
        self._run, self._runner = run, runner
        self._arguments = {name: given.evaluate(self.pose, run.env) for name, given in step.arguments.items()}
        self.properties: Mapping[str, Any] = {
            name: Live(given, run.env) if step.operation.keeps_live else given.evaluate(self.pose, run.env)
            for name, given in step.properties.items()
        }
        self.entries = [RunningOperation(entry, run, runner) for entry in step.entries]
        self.ease = self._arguments.get("ease") or run.ease

    def __getitem__(self, name: str) -> Any:
        return self._arguments[name] if name in self._arguments else self.step[name]

    def open_length(self) -> Fraction:
        operation = self.step.operation
        if operation.distance is not None and "speed" in self._arguments:
            return exact(operation.distance(self) / self["speed"])
        return Fraction(self[operation.over] * self._run.tempo)

    def base(self, node: Node, name: str) -> Any:
        return self.pose.base(self._runner.state.channels.of(node, name))

    def set(self, node: Node, name: str, value: Any) -> None:
        channels = self._runner.state.channels
        channels.set(channels.of(node, name), value, self._run.now)
        self.pose = self._runner.pose(self._run)

    def drive(
        self,
        node: Node,
        name: str,
        curve: Curve,
        then: Curve | None = None,
        surely: bool = False,
        settling: Fraction = Fraction(0),
    ) -> None:
        track = self._add_track(node, name, curve, True)
        track.then, track.surely, track.settling = then, surely, settling

    def layer(self, node: Node, name: str, curve: Curve) -> None:
        self._add_track(node, name, curve, False)

    def spawn(self, request: SpawnRequest, life: Fraction | None) -> Node:
        return presence.spawn(request, life, self._runner, self._run)

    def remove(self, node: Node) -> None:
        presence.remove(node, self._runner, self._run)

    def signal(self, name: str) -> None:
        events.signal(name, self._runner, self._run)

    def announce(self, thing: object) -> None:
        if self._runner.on_announce:
            self._runner.on_announce(self._run, thing)

    def _add_track(self, node: Node, name: str, curve: Curve, absolute: bool) -> Track:
        run, channel = self._run, self._runner.state.channels.of(node, name)
        rate = 1 / float(self.length) if self.length else 0.0
        ends = run.now + self.length
        run.tracks.append(
            Track(
                channel,
                curve,
                self.step.span,
                run.calls,
                absolute,
                run.now,
                ends,
                float(run.now),
                rate,
                run.exposure,
            )
        )
        return run.tracks[-1]


@dataclass(frozen=True, eq=False)
class Act:
    span: Span
    length: Length
    step: Step

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        op = RunningOperation(self.step, run, runner)
        op.length = op.open_length() if self.length.open else duration(self.length, run)
        if self.step.operation.start is not None:
            self.step.operation.start(op)
        for track in run.tracks:
            runner.state.channels.begin(track, op.pose)
        if runner.on_operation:
            runner.on_operation(run, run.now + op.length, False)
        if not op.length:
            runner.finish(run)
            return
        if run.way_out is not None:
            run.way_out += run.tracks
        runner.sleep(run, run.now + op.length, Phase.END)


@dataclass(frozen=True, eq=False)
class TrackReplay:
    """One track of the way back."""

    span: Span
    length: Length
    track: Track

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        run.tracks.append(self.track)
        runner.state.channels.begin(self.track, runner.pose(run), again=True)
        if runner.on_operation:
            runner.on_operation(run, self.track.ends, self.track.rate < 0)
        runner.sleep(run, self.track.ends, Phase.END)


def duration(length: Length, run: Run) -> Fraction:
    """Of a run whose length is not open."""
    if length.elastic and run.share is not None:
        return run.share
    return length.fixed if length.rigid else length.fixed * run.tempo
