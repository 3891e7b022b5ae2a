"""Steps the simulations, 120 times a second."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.diagnostics import placed_at
from gaffe._base.source import Span
from gaffe._score.declarations import TICK
from gaffe._score.protocols import View
from gaffe._score.score import Node
from gaffe._stage.lengths import Length
from gaffe._stage.runner import Phase, Run, Runner


def simulated(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.kind.simulate and node.kind.simulates(node)]


@dataclass(frozen=True, eq=False)
class Ticking:
    """All simulations see the same pose, so their order does not matter."""

    span: Span
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.stage:
            runner.sleep(run, run.now, Phase.TICK)
            return
        pose, states, stepped = runner.pose(run), runner.state.simulations, {}
        for node, state in states.items():
            with placed_at(node.span):
                stepped[node] = node.kind.simulate and node.kind.simulate(View(node, pose), state)
        states.update(stepped)
        runner.sleep(run, run.now + TICK, Phase.TICK)
