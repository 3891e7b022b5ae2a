"""The exposure sheet: each operation as a bar, in a row for what it works on."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gaffe._base.diagnostics import ScriptError
from gaffe._base.regions import Region
from gaffe._base.source import Span
from gaffe._counted.reel import CountedReel
from gaffe._library.nodes.scenes import SCENE
from gaffe._score.declarations import Role
from gaffe._score.expressions import Constant
from gaffe._score.score import Node, Step
from gaffe._stage.evaluate.layers import Calls
from gaffe._stage.listing import users_statement
from gaffe._stage.reel import TimedReel
from gaffe._stage.schedule.operations import ReplayLayer, RunStep
from gaffe._stage.schedule.runner import Run
from gaffe._stage.schedule.tasks import Call
from gaffe._stage.stage import Stage, running
from gaffe._studio.lookahead import strides
from gaffe._studio.places import Json, Places
from gaffe._studio.preview import Preview

_MOST_BARS = 3000
_SCENES, _ACTIONS = "scenes", "actions"
_ROW_ORDER = {_SCENES: -2, _ACTIONS: -1, "nop": 1}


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
        self._duration, self._reel = preview.duration, preview.reel
        self._bars: list[_Bar] = []
        self._latest: dict[tuple[str, Span, bool], _Bar] = {}
        self._rows: dict[tuple[Span, Calls], str] = {}
        self._stage: Stage | None = None
        self._scene: Run | None = None
        self._time = Fraction(0)
        if isinstance(self._reel, TimedReel):
            self._stage = Stage(self._reel, None, defers=True)
            self._stage.runner.on_operation = self._note
        else:
            self._lay_out(self._reel)

    def described(self, places: Places) -> Json:
        """Until it is whole, only the share that is done."""
        if self._stage is not None:
            self._work(self._stage)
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
            for bar in sorted(self._bars[:_MOST_BARS], key=lambda bar: _ROW_ORDER.get(bar.row, 0))
        ]
        return {"bars": bars, "isCut": len(self._bars) > _MOST_BARS}

    def _work(self, stage: Stage) -> None:
        try:
            with running(stage.runner.state.score):
                for time in strides(self._time, self._duration):
                    stage.runner.advance(time)
                    self._time = time
                    if (scene := stage.runner.playing) is not None and scene is not self._scene:
                        self._scene = scene
                        self._bars.append(
                            _Bar(_SCENES, scene.task.span, scene.began, self._duration, run=scene)
                        )
        except ScriptError:  # The frame at that time tells of it.
            self._stage = None
        if self._time == self._duration or len(self._bars) > _MOST_BARS:
            self._stage = None

    def _note(self, run: Run, end: Fraction, back: bool) -> None:
        """What a bundled motion does is one bar, at the user's call of it."""
        span, calls = run.task.span, run.task.layer.calls if isinstance(run.task, ReplayLayer) else run.calls
        own = users_statement(run)
        if (call := _outermost_call(run)) is not None and call.task.span != own:
            self._add(_Bar(_ACTIONS, call.task.span, call.began, self._duration, run=call), joins=False)
        if isinstance(run.task, RunStep):
            step = run.task.step
            self._rows[span, calls] = subject_of(step) or (step.operation.name if own == span else "")
        if (row := self._rows.get((span, calls))) and (run.now < self._duration or end == run.now):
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
                row = subject_of(use.step) or use.step.operation.name
                bar = _Bar(row, use.span, starts[index] / reel.fps, (ends[index] + 1) / reel.fps)
                self._add(bar, joins=True)


def _outermost_call(run: Run) -> Run | None:
    """Of those on the film's main line."""
    if any(each.background for each in run.lineage()):
        return None
    calls = [each for each in run.lineage() if isinstance(each.task, Call)]
    return calls[-1] if calls else None


def subject_of(step: Step) -> str:
    """The outermost node that it works on, or its region; "" if it has neither."""
    for given in step.arguments.values():
        if isinstance(given, Constant) and isinstance(given.value, Region):
            return given.value.name
        if isinstance(given, Constant) and isinstance(given.value, Node):
            names = [each.name for each in given.value.lineage() if each.name and each.kind is not SCENE]
            return names[-1].partition("[")[0] if names else ""
    return ""
