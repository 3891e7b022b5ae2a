"""Runs an operation that has phases, as taking a thing has: turn, walk up, reach, draw back."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from gaffe._stage.schedule.operations import RunStep, StartingOperation
from gaffe._stage.schedule.runner import Phase, Run, Runner, duration


@dataclass(frozen=True, eq=False)
class RunPhases(RunStep):
    """The phases share its length as their own lengths do. Each starts from the pose that the last left."""

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings:
            self._plan(run, runner)
        while run.notes:
            for layer in run.layers:
                runner.end_layer(layer, run.now)
            (length, start, arguments), *run.notes = run.notes
            op = StartingOperation(self.step, run, runner)
            op.length, run.layers = length, []
            start(op, *arguments)
            self.begin_layers(op, run, runner)
            if length:
                runner.sleep(run, run.now + length, Phase.END)
                return
        runner.finish(run)

    def _plan(self, run: Run, runner: Runner) -> None:
        op, operation = StartingOperation(self.step, run, runner), self.step.operation
        assert operation.phases is not None
        phases = operation.phases(op)
        natural = sum((each.length for each in phases), Fraction(0))
        length = op.open_length(phases) if self.length.open else duration(self.length, run)
        run.notes = [each._replace(length=each.length and each.length * length / natural) for each in phases]
        if length and not natural:
            # With nothing to do, it still takes the time that it was given.
            run.notes.append((length, _wait, ()))
        if runner.on_operation:
            runner.on_operation(run, run.now + length, False)


def _wait(op: StartingOperation) -> None:
    pass
