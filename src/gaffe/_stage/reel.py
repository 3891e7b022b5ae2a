"""A timed script as a Reel, which may be asked for its times in any order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, Report
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens, Passage
from gaffe._display.sounds import Transcript
from gaffe._score.expressions import EMPTY_ENV, Circle, Constant, Expr
from gaffe._score.score import Node, Score
from gaffe._stage.checkpoints import Checkpoints
from gaffe._stage.compose.costs import DrawingCost, Itemizer
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.listing import queue_lines
from gaffe._stage.scene_keys import passages
from gaffe._stage.schedule.ending import end_of
from gaffe._stage.schedule.events import Log
from gaffe._stage.schedule.plan import Planner
from gaffe._stage.schedule.runner import Task
from gaffe._stage.schedule.ticks import needs_ticks
from gaffe._stage.soundtrack import SoundRecorder, transcribe
from gaffe._stage.stage import Stage, posed, running

# Only a leap further than this leaves checkpoints. Playing in order would never use them.
_LEAP = Fraction(1, 2)
# What a step of the simulations counts for, against the steps that `check` may take.
_STEPS_OF_A_TICK = 100


class TimedReel:
    # It runs on past its end for as long as it is asked to, and it has no `.lst`.
    longest, shot_list = Fraction(limits.FILM_SECONDS), None

    def __init__(self, score: Score, report: Report, log: Log = (), solo: Node | None = None) -> None:
        self.score, self.report, self.size, self.fps = score, report, score.size, score.fps
        planner = Planner(report, solo)
        self.plan: Task = planner.film(score, log)
        self.tasks, self.behaviors, self._has_cuts = planner.size, planner.behaviors, planner.has_cuts
        self.checkpoints = Checkpoints() if needs_ticks(score) else None
        self._stage: Stage | None = None
        self._check_declarations()

    def of_state(self, state: Node) -> TimedReel:
        """A film of one declared state in place of the script's members, at full weight and with no travel.

        It lasts for one pass. Unless the state plays `once`, later times show its later passes.
        """
        return TimedReel(self.score, self.report, solo=state)

    @cached_property
    def duration(self) -> Fraction:
        if not self.plan.length.open:
            return self.plan.length.fixed
        stage = Stage(self, None, defers=True)
        with running(self.score):
            return end_of(stage.film, stage.runner)

    def display_list(self, time: Fraction, lens: Lens, opened: Fraction | None = None) -> DisplayList:
        if opened is not None:
            stage = self._stage
            if not (stage and stage.lens == lens and stage.time <= time and stage.is_open_since(opened)):
                with self.posed_at(opened, lens) as (stage, pose):
                    stage.open_shutter(pose)
        with self.posed_at(time, lens) as (stage, pose):
            is_blurred = opened is not None and stage.is_open_since(opened)
            return stage.blurred_display_list() if is_blurred else stage.display_list(pose)

    def sampling_rate(self, fps: Fraction) -> Fraction:
        """It has a picture for any time."""
        return fps

    def node_costs(self, times: Iterable[Fraction], lens: Lens) -> Iterator[DrawingCost]:
        """The frames at these rising times, taken apart by declaration."""
        stage = Stage(self, None)
        itemizer = Itemizer(stage.state, lens)
        for time in times:
            with posed(stage, time) as pose:
                yield from list(itemizer.shares(pose))

    def values(self, time: Fraction, expressions: list[Expr]) -> list[Any]:
        with self.posed_at(time, None) as (_, pose):
            return [expression.evaluate(pose, EMPTY_ENV) for expression in expressions]

    def queue_lines(self, until: Fraction) -> Iterator[str]:
        return queue_lines(Stage(self, None, defers=True), until)

    @cached_property
    def transcript(self) -> Transcript:
        return self.transcribe(self.duration, self.duration)

    def transcribe(self, until: Fraction, close: Fraction) -> Transcript:
        """All that decides the sound up to `until`, in a film that ends at `close`."""
        return transcribe(Stage(self, None, defers=True), until, close)

    def passages(self, until: Fraction, loaded: Mapping[object, Any] | None) -> Iterator[Passage]:
        """Its scenes and shots in order. With `loaded`, which is what the compiler loaded, they have keys."""
        if not self._has_cuts:
            return iter([Passage(Fraction(0), None)])
        return passages(Stage(self, None, defers=True), until, loaded)

    def check(self) -> None:
        """Runs the schedule for its errors and warnings, as far as it gets in a limited number of steps."""
        stage, end = Stage(self, None, defers=True), self.duration
        recorder, state, runner = SoundRecorder(stage), stage.state, stage.runner

        def is_tired() -> bool:
            is_simulating = bool(state.simulations) or runner.looks_for_hits
            return runner.steps + is_simulating * state.ticks * _STEPS_OF_A_TICK > limits.OPEN_STEPS

        with running(self.score):
            runner.advance(end, until=is_tired)
        if end and not is_tired():
            recorder.transcript(end)

    @contextmanager
    def posed_at(self, time: Fraction, lens: Lens | None) -> Iterator[tuple[Stage, FilmPose]]:
        """A stage that an error has left half way is not used again."""
        stage, self._stage = self._stage, None
        if stage is None or time < stage.time or lens != stage.lens:
            stage = Stage(self, lens)
        with running(self.score):
            stage.seek(time, leaves_checkpoints=time > stage.time + _LEAP)
        with posed(stage, time) as pose:
            yield stage, pose
        self._stage = stage

    def _check_declarations(self) -> None:
        """Finds circles, and warnings about art, in every scene. Other faults wait for their time."""
        pose = FilmPose(FilmState(self.score, self.report), 0.0)
        for node in self.score.nodes:
            bound = [name for name, given in node.given.items() if not isinstance(given, Constant)]
            with suppress(Fault):
                try:
                    for name in bound + ["pivot"] * (node.prepared is not None):
                        pose.read(node, name)
                except Circle as circle:
                    self.report.add(circle.diagnostic(node.span))
                    break
        self.report.raise_errors()
