"""What `gaffe queue` prints for a timed script: when each operation starts and ends."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

from gaffe._base.source import Span
from gaffe._model.arg_types import text_of
from gaffe._model.bundles import is_bundled
from gaffe._stage.schedule.operations import ReplayLayer
from gaffe._stage.schedule.runner import Run
from gaffe._stage.schedule.tasks import CallTask
from gaffe._stage.stage import Stage, running


@dataclass
class _Row:
    """It may still grow while its `owner` runs. If it is in a race, it is cut short with `racer`."""

    start: Fraction
    end: Fraction
    span: Span
    is_backward: bool
    owner: Run | None = None
    racer: Run | None = None


def users_statement(run: Run) -> Span:
    """The operation as written, or the user's call of the bundled motion that it is part of."""
    calls = run.task.layer.calls if isinstance(run.task, ReplayLayer) else run.calls
    spans = (run.task.span, *(span for _, span in calls))
    return next((span for span in spans if not is_bundled(span.source)), run.task.span)


def queue_lines(stage: Stage, until: Fraction) -> Iterator[str]:
    """All that a bundled motion does is one line, at its call."""
    rows: dict[object, _Row] = {}

    def note(run: Run, end: Fraction, is_backward: bool) -> None:
        span = users_statement(run)
        if span == run.task.span:
            racer = run if any(each.is_race for each in run.lineage()) else None
            rows.setdefault(
                (run.now, end, span, is_backward), _Row(run.now, end, span, is_backward, None, racer)
            )
            return
        # A `cycle` around the call retraces the motion by itself, after the call has ended.
        call = next(
            (each for each in run.lineage() if isinstance(each.task, CallTask) and each.task.span == span),
            None,
        )
        owner = call or run.parent
        row = rows.setdefault((owner, span), _Row(run.now, end, span, call is None, owner))
        row.end = max(row.end, end)

    stage.runner.on_operation, score = note, stage.state.score
    for second in range(int(until) + 1):
        with running(score):
            stage.runner.advance(time := min(Fraction(second + 1), until))
        is_last = second == int(until)
        done = takewhile(lambda key: _is_complete(rows[key], time), rows)
        for row in [rows.pop(key) for key in list(rows if is_last else done)]:
            if row.racer and row.racer.ended is not None:
                row.end = row.racer.ended
            if row.start < until or until in (0, row.end):
                name = row.span.text.partition("(")[0].strip()
                place = row.span.position if row.span.source is score.span.source else str(row.span)
                yield "\t".join(
                    [text_of(row.start), text_of(row.end), name, place, *["back"] * row.is_backward]
                )


def _is_complete(row: _Row, time: Fraction) -> bool:
    if row.racer:
        return row.racer.over
    return row.owner is None or (row.owner.over and row.end <= time)
