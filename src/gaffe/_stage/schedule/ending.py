"""Finds where a film of open length ends, by running it, and gives up on a repetition that seems endless."""

from __future__ import annotations

from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._score.expressions import Constant
from gaffe._stage.schedule.plan import too_long
from gaffe._stage.schedule.runner import Run, Runner, Task
from gaffe._stage.schedule.tasks import Again


def end_of(film: Run, runner: Runner) -> Fraction:
    """For a film that has not begun. Raises a Fault if it passes a limit first."""
    runner.advance(Fraction(limits.FILM_SECONDS), until=lambda: film.over, on_wake=_Patience().spend)
    if film.ended is None:
        raise too_long(film.task.length.open or film.task.span)
    return film.ended


class _Patience:
    """Counts steps, not seconds of work, so that a script is refused on every machine or on none.

    A busy background does not count against a loop of ordinary length. Past that it does: else an endless
    loop of long passes would have the simulations run for hours of film.
    """

    def __init__(self) -> None:
        self._own = self._others = 0

    def spend(self, run: Run) -> None:
        if run.wakings and not (run.background or isinstance(run.task, Again)):
            return
        if (loop := _loop_around(run)) is None:
            self._others += 1
            return
        # Its first pass may have a better message, and a `race` may stop it.
        if run.wakings > 1 and _is_endless(run.task) and not any(each.is_race for each in run.lineage()):
            raise too_long(run.task.span)
        self._own += 1
        is_long = run.now - loop.began > limits.OPEN_SECONDS
        if self._own + is_long * self._others > limits.OPEN_STEPS:
            raise Fault(
                f"this has not ended within the limit of {limits.OPEN_STEPS:,} steps",
                "a `while:` whose condition stays true never ends",
                "if it does end, or is meant not to, use `times:`, or render with `--length`",
                span=loop.task.span,
            )


def _is_endless(task: Task) -> bool:
    return (
        isinstance(task, Again)
        and isinstance(task.condition, Constant)
        and task.condition.value
        and not task.times
    )


def _loop_around(run: Run | None) -> Run | None:
    """The outermost repetition of open length that the run is part of, if the film's end waits for it."""
    loop = None
    while run is not None:
        if run.background:
            return None
        if isinstance(run.task, Again) and run.task.length.open:
            loop = run
        run = run.parent
    return loop
