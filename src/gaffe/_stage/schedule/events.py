"""Hands happenings to the handlers that hear them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.source import Span
from gaffe._score.declarations import TICK, Event
from gaffe._score.protocols import Copied
from gaffe._score.score import Node
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.presence import new_life
from gaffe._stage.schedule.runner import ActiveHandler, Phase, Run, Runner
from gaffe._stage.schedule.states import watch_conditions

Log = Sequence[tuple[Fraction, Event]]


@dataclass(frozen=True, eq=False)
class Fire(Copied):
    span: Span
    listener: ActiveHandler
    parties: tuple[Node, ...] = ()
    echoes: int = 0
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        listener = self.listener
        runner.finish(run)
        if not all(party in runner.state.present for party in self.parties):
            return
        if listener.run is not None:
            runner.cancel(listener.run, run.now)
        listener.firings += 1
        # What the handler leaves running in the background ends when it fires again.
        listener.run = new_life(runner, listener.life, self.span, run.now)
        body = runner.start_under(listener.run, listener.body, run.now)
        named = dict(zip(listener.handler.parties, self.parties, strict=True))
        body.env, body.echo = (
            body.env.with_values(named).in_pass(listener.firings),
            (run.now, self.echoes),
        )


@dataclass(frozen=True, eq=False)
class LogReplay:
    """Delivers an input log."""

    span: Span
    log: Log
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            deliver(self.log[run.wakings - 1][1], runner, run.now)
        if run.wakings < len(self.log):
            runner.sleep(run, self.log[run.wakings][0], Phase.INPUT)


def deliver(happening: Event, runner: Runner, time: Fraction, echoes: int = 0) -> None:
    state = runner.state
    for node in state.score.ready_made.values():
        for name, value in FilmPose(state, float(time)).state(node).changes_for(happening).items():
            state.channels.set(node, name, value, time)
    # A key may go down and up between two ticks.
    if runner.state_sets and happening.event != "signal":
        watch_conditions(runner, time)
    pose = FilmPose(state, float(time))
    for listener in _listeners(runner):
        handler = listener.handler
        if handler.event.name == happening.event:
            with placed_at(handler.span):
                if handler.event.hears(happening, _arguments(listener, pose), pose):
                    runner.start_under(
                        listener.life, Fire(handler.span, listener, (), echoes), time, Phase.FIRE
                    )


def signal(name: str, runner: Runner, run: Run) -> None:
    echoes = run.echo[1] + 1 if run.echo and run.echo[0] == run.now else 0
    if echoes >= limits.SIGNAL_CHAIN:
        message = f"signals raise each other more than {limits.SIGNAL_CHAIN:,} times with no time passing"
        raise Fault(message, "put a `nop(1f)` or an `if` before this")
    deliver(Event("signal", word=name), runner, run.now, echoes)


def find_pairs(runner: Runner, time: Fraction) -> None:
    """The handlers of pairs that are new start on the next tick."""
    pose = FilmPose(runner.state, float(time))
    for listener in _listeners(runner):
        handler = listener.handler
        if handler.event.pairs is not None:
            with placed_at(handler.span):
                pairs = handler.event.pairs(_arguments(listener, pose), pose)
            for pair in pairs:
                if pair not in listener.touching:
                    runner.start_under(
                        listener.life, Fire(handler.span, listener, pair), time + TICK, Phase.FIRE
                    )
            listener.touching = set(pairs)


def _listeners(runner: Runner) -> Iterator[ActiveHandler]:
    for node, listeners in runner.listeners.items():
        if node in runner.state.present:
            yield from (listener for listener in listeners if not listener.life.over)


def _arguments(listener: ActiveHandler, pose: FilmPose) -> dict[str, Any]:
    handler, env = listener.handler, listener.life.env
    defaults = {parameter.name: parameter.default for parameter in handler.event.parameters}
    return defaults | {name: given.evaluate(pose, env) for name, given in handler.arguments.items()}
