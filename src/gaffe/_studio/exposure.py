"""The exposure sheet: each operation as a bar, in a row for what it works on."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from time import monotonic

import numpy as np

from gaffe._base.diagnostics import ScriptError
from gaffe._base.regions import Region
from gaffe._base.source import Span
from gaffe._counted.listings import describe_slot
from gaffe._counted.reel import CountedReel
from gaffe._library.sets import SCENE
from gaffe._score.declarations import Role
from gaffe._score.expressions import Constant
from gaffe._score.score import Node, Step
from gaffe._stage.acting import Act
from gaffe._stage.reel import Stage, running
from gaffe._stage.runner import Run
from gaffe._studio.places import Json, Places, is_bundled
from gaffe._studio.views import Preview

_MOST_BARS = 3000
_MOST_SLOTS = 40
# It divides the time between checkpoints, so the stage stands exactly at each.
_STRIDE = Fraction(1, 30)
# Seconds of work at a time, so that pictures are not kept waiting.
_PATIENCE = 0.02


@dataclass
class _Bar:
    row: str
    span: Span
    start: Fraction
    planned_end: Fraction
    back: bool = False
    run: Run | None = None

    @property
    def end(self) -> Fraction:
        """Sooner than planned, if it was stopped."""
        return self.planned_end if self.run is None or self.run.ended is None else self.run.ended


class ExposureSheet:
    """A timed script has to be run for it, so it is made a little at a time."""

    def __init__(self, preview: Preview) -> None:
        self._duration, reel = preview.duration, preview.reel
        self._bars: list[_Bar] = []
        self._latest: dict[tuple[str, Span, bool], _Bar] = {}
        self._rows: dict[Span, str] = {}
        self._stage: Stage | None = None
        self._time = Fraction(0)
        if isinstance(reel, CountedReel):
            self._lay_out(reel)
        else:
            self._stage = Stage(reel, None)
            self._checkpoints = reel.checkpoints

    def described(self, places: Places) -> Json:
        """Until it is whole, only the share that is done."""
        self._work()
        if self._stage is not None:
            return {"done": float(self._time / self._duration)}
        bars = [
            {
                "row": bar.row,
                "text": " ".join(bar.span.text[:120].split()),
                "start": float(bar.start),
                "end": float(min(bar.end, self._duration)),
                "back": bar.back,
                "place": places.of(bar.span),
            }
            for bar in self._bars[:_MOST_BARS]
        ]
        return {"bars": bars, "isCut": len(self._bars) > _MOST_BARS}

    def _work(self) -> None:
        deadline = monotonic() + _PATIENCE
        while self._stage is not None and monotonic() < deadline:
            self._time = min(self._time + _STRIDE, self._duration)
            try:
                self._advance(self._stage)
            except ScriptError:  # The frame at that time tells of it.
                self._stage = None
            if self._time == self._duration or len(self._bars) > _MOST_BARS:
                self._stage = None

    def _advance(self, stage: Stage) -> None:
        """It leaves checkpoints on its way, so that the first scrub to any time is quick too."""
        with running(stage.runner.state.score):
            stage.runner.on_operation = self._note
            stage.runner.advance(self._time)
            # A checkpoint would keep the listener.
            stage.runner.on_operation = None
            if self._checkpoints is not None:
                stage.run_to(self._time, self._checkpoints)

    def _note(self, run: Run, end: Fraction, back: bool) -> None:
        """What a bundled motion does is one bar, at the user's call of it."""
        span = run.task.span
        spans = (span, *(call for _, call in run.calls))
        own = next((each for each in spans if not is_bundled(each.source)), span)
        if isinstance(run.task, Act):
            step = run.task.step
            self._rows[span] = _subject(step) or (step.operation.name if own == span else "")
        if (row := self._rows.get(span)) and (run.now < self._duration or end == run.now):
            self._add(_Bar(row, own, run.now, end, back and own == span, run), joins=own != span)

    def _add(self, bar: _Bar, joins: bool) -> None:
        """Bars of one statement that overlap become one; with `joins`, so do those that touch."""
        key = bar.row, bar.span, bar.back
        last = self._latest.get(key)
        if last and (bar.start < last.end or bar.start == last.start or (joins and bar.start == last.end)):
            if bar.end > last.end:
                last.planned_end, last.run = bar.planned_end, bar.run
        else:
            self._latest[key] = bar
            self._bars.append(bar)

    def _lay_out(self, reel: CountedReel) -> None:
        """A bar runs from the frame that shows an operation's first slot to the one that shows its last."""
        used = reel.queue.slots["use"]
        uses, firsts = np.unique(used, return_index=True)
        lasts = len(used) - 1 - np.unique(used[::-1], return_index=True)[1]
        starts, ends = np.searchsorted(reel.frame_slots, [firsts, lasts]).tolist()
        for index in np.argsort(firsts).tolist():
            use = reel.queue.uses[uses[index]]
            if len(self._bars) > _MOST_BARS:
                break
            if use.step is not None and use.role is not Role.IDLE:
                row = _subject(use.step) or use.step.operation.name
                bar = _Bar(row, use.span, starts[index] / reel.fps, (ends[index] + 1) / reel.fps)
                self._add(bar, joins=True)


def slots_of(reel: CountedReel, number: int, places: Places) -> list[Json]:
    """The slots that lead from the frame before up to this one."""
    last = int(reel.frame_slots[number - 1])
    first = int(reel.frame_slots[number - 2]) + 1 if number > 1 else 0
    found = []
    for index in range(max(first, last + 1 - _MOST_SLOTS), last + 1):
        slot = reel.queue.slots[index]
        (name, motion), use = describe_slot(reel.queue, slot), reel.queue.uses[slot["use"]]
        found.append({"number": index + 1, "name": name, "motion": str(motion), "place": places.of(use.span)})
    return found


def _subject(step: Step) -> str:
    """The outermost node that it works on, or its region; "" if it has neither."""
    for given in step.arguments.values():
        if isinstance(given, Constant) and isinstance(given.value, Region):
            return given.value.name
        if isinstance(given, Constant) and isinstance(given.value, Node):
            names = [each.name for each in given.value.lineage() if each.name and each.kind is not SCENE]
            return names[-1].partition("[")[0] if names else ""
    return ""
