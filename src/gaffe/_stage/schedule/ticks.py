"""Steps the simulations and looks for hits and at the conditions of states, 120 times a second."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.diagnostics import placed_at
from gaffe._base.source import Span
from gaffe._score.declarations import TICK
from gaffe._score.score import Node, Score
from gaffe._stage.schedule.events import find_pairs
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.runner import Phase, Run, Runner
from gaffe._stage.schedule.states import has_condition, watch_conditions


def has_hits(score: Score) -> bool:
    return any(handler.event.pairs for node in score.nodes_and_templates for handler in node.handlers)


def needs_ticks(score: Score) -> bool:
    return has_hits(score) or any(
        node.kind.state.simulates(node) or has_condition(node) for node in score.nodes_and_templates
    )


@dataclass(frozen=True, eq=False)
class Ticking:
    """All simulations see the same pose, so their order does not matter."""

    span: Span
    has_hits: bool
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings:
            runner.looks_for_hits = self.has_hits
            runner.sleep(run, run.now, Phase.TICK)
            return
        pose, states = runner.pose(run), runner.state.simulations
        stepped: dict[Node, object] = {}
        # One simulation may read another that was put off, which then joins those to be stepped.
        while len(stepped) < len(states):
            for node in [each for each in states if each not in stepped]:
                with placed_at(node.span):
                    stepped[node] = pose.state(node).simulate(states[node])
        states.update(stepped)
        runner.state.ticks += 1
        if self.has_hits:
            find_pairs(runner, run.now)
        if runner.state_sets:
            watch_conditions(runner, run.now)
        runner.sleep(run, run.now + TICK, Phase.TICK)
