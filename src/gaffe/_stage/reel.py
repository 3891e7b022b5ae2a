"""A timed script as a Reel, which may be asked for its times in any order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

from gaffe._base.diagnostics import Fault, Report
from gaffe._base.source import Span
from gaffe._layup.items import Layup
from gaffe._layup.reel import Lens
from gaffe._library.values.transitions import Transition
from gaffe._score.expressions import EMPTY_ENV, Constant, Expr
from gaffe._score.score import Node, Score
from gaffe._stage.checkpoints import Checkpoint, Checkpoints
from gaffe._stage.compose.composer import Composer
from gaffe._stage.evaluate.pose import Circle, Pose
from gaffe._stage.evaluate.state import State
from gaffe._stage.schedule.ending import end_of
from gaffe._stage.schedule.events import Log
from gaffe._stage.schedule.operations import duration
from gaffe._stage.schedule.plan import Planner
from gaffe._stage.schedule.runner import Run, Runner, Task, at_time
from gaffe._stage.schedule.ticks import needs_ticks
from gaffe._stage.skipping import Missed

T = TypeVar("T")
_WAKINGS_AT_ONCE = 200_000
_WORTH_A_JUMP = Fraction(1, 4)


class Stage:
    """One performance, from the start onwards. Without a lens it draws nothing.

    With `skips`, it leaves out all simulations, and may raise Missed.
    """

    def __init__(self, reel: TimedReel, lens: Lens | None, skips: bool = False) -> None:
        score = reel.score
        self.lens, self.time, self._goal = lens, Fraction(0), Fraction(0)
        self._state, self._missed = State(score, reel.report), reel.missed
        self._state.skips = self._skips_all = skips
        self.runner = Runner(self._state, reel.parts, _WAKINGS_AT_ONCE + 50 * reel.tasks)
        self.film = Run(reel.plan, None, (), self.time, EMPTY_ENV, score.settings["ease"].value)
        self.runner.sleep(self.film, self.time)
        self._composer = Composer(self._state, lens) if lens else None
        self._leaving: tuple[Transition, Layup] | None = None
        self.runner.on_scene = self._change_scene

    def refocus(self, lens: Lens) -> None:
        """A transition that is under way becomes a cut, since its old picture has the old size."""
        self.lens, self._composer, self._leaving = lens, Composer(self._state, lens), None

    def resume(self, time: Fraction, checkpoint: Checkpoint) -> None:
        self.time, (self.runner, self.film) = time, checkpoint.unpack()
        self._state, self.runner.on_scene = self.runner.state, self._change_scene
        if self.lens is not None:
            self.refocus(self.lens)

    def run_to(self, time: Fraction, checkpoints: Checkpoints) -> None:
        """Leaves checkpoints, but none during a transition, whose old picture belongs to one lens."""
        while (due := (self.time // checkpoints.spacing + 1) * checkpoints.spacing) <= time:
            entering = self.pose_at(due).read(self._state.scene, "enter")
            is_settled = not entering or due >= self._state.entered[self._state.scene] + entering.length
            if is_settled and not self._state.skips and checkpoints.wants(due, time):
                self.runner.on_scene = None
                checkpoints.keep(due, (self.runner, self.film))
                self.runner.on_scene = self._change_scene

    def seek(self, time: Fraction, checkpoints: Checkpoints) -> bool:
        """Leaves out the simulations of scenes that are over by then.

        If one of them matters after all, it is noted for the next stage, and this one is of no more use.
        """
        self._goal = time
        with suppress(Missed):
            self.run_to(time, checkpoints)
            self.pose_at(time)
            if not self._state.skips:
                return True
        self._missed.add(self._state.scene)
        return False

    def pose_at(self, time: Fraction) -> Pose:
        self.time = time
        self.runner.advance(time)
        return Pose(self._state, float(time))

    def layup(self, pose: Pose) -> Layup:
        if self._composer is None:
            raise TypeError("this stage has no lens")
        layup = self._composer.layup(pose)
        if self._leaving is not None:
            transition, old = self._leaving
            progress = (self.time - self._state.entered[self._state.scene]) / transition.length
            if progress < 1:
                return transition.layup(old, layup, float(progress), layup.size[0] / pose.frame_size[0])
        return layup

    def _change_scene(self, entering: Node, run: Run) -> None:
        """Holds the last pose for a transition, unless that is over before anything is drawn."""
        pose, length = Pose(self._state, float(run.now)), run.task.length
        transition: Transition | None = pose.read(entering, "enter")
        self._leaving = None
        if self._composer and transition and transition.length and run.now + transition.length > self._goal:
            self._leaving = transition, self._composer.layup(pose)
        is_passed = not length.open and run.now + duration(length, run) < self._goal
        self._state.skips = self._skips_all or (is_passed and entering not in self._missed)


@contextmanager
def running(score: Score) -> Iterator[None]:
    """Turns a fault of the running film into a ScriptError."""
    try:
        yield
    except Fault as fault:
        raise fault.as_error(score.span) from None


@contextmanager
def posed(stage: Stage, time: Fraction) -> Iterator[Pose]:
    """Advances the stage. A fault in using the pose says the time too."""
    with running(stage.runner.state.score):
        pose = stage.pose_at(time)
        try:
            yield pose
        except Fault as fault:
            raise at_time(fault, time) from None


def _sought(stage: Stage, time: Fraction, checkpoints: Checkpoints) -> bool:
    if (latest := checkpoints.latest(time)) is not None and latest > stage.time + _WORTH_A_JUMP:
        stage.resume(latest, checkpoints.kept[latest])
    return stage.seek(time, checkpoints)


class TimedReel:
    def __init__(self, score: Score, report: Report, log: Log = ()) -> None:
        self.score, self.report, self.size, self.fps = score, report, score.size, score.fps
        planner = Planner(report)
        self.plan: Task = planner.film(score, log)
        self.tasks, self.parts = planner.size, planner.parts
        self._stage: Stage | None = None
        self.checkpoints = Checkpoints() if needs_ticks(score) else None
        # The scenes whose simulations have turned out to matter after their end.
        self.missed: set[Node] = set()
        self._check_declarations()

    @cached_property
    def duration(self) -> Fraction:
        if not self.plan.length.open:
            return self.plan.length.fixed
        return self.rehearsed(lambda stage: end_of(stage.film, stage.runner))

    def rehearsed(self, work: Callable[[Stage], T]) -> T:
        """What `work` makes of a new stage that draws nothing, and simulates only if it has to."""
        with running(self.score):
            with suppress(Missed):
                return work(Stage(self, None, skips=True))
            return work(Stage(self, None))

    def layup(self, time: Fraction, lens: Lens) -> Layup:
        with self.posed_at(time, lens) as (stage, pose):
            return stage.layup(pose)

    def values(self, time: Fraction, expressions: list[Expr]) -> list[Any]:
        with self.posed_at(time, None) as (_, pose):
            return [expression.evaluate(pose, EMPTY_ENV) for expression in expressions]

    def operations(self, until: Fraction) -> Iterator[tuple[Fraction, Fraction, Span, bool]]:
        """The start, end and place of each operation, and whether it runs backward."""
        started: dict[tuple[Fraction, Fraction, Span, bool], None] = {}
        stage = Stage(self, None)
        stage.runner.on_operation = lambda run, end, back: started.setdefault(
            (run.now, end, run.task.span, back)
        )
        for second in range(int(until) + 1):
            with running(self.score):
                stage.runner.advance(min(Fraction(second + 1), until))
            yield from (each for each in started if each[0] < until or until in (0, each[1]))
            started.clear()

    @contextmanager
    def posed_at(self, time: Fraction, lens: Lens | None) -> Iterator[tuple[Stage, Pose]]:
        """A stage that an error has left half way is not used again."""
        stage, self._stage = self._stage, None
        if stage is None or time < stage.time or lens != stage.lens:
            stage = Stage(self, lens)
        with running(self.score):
            while self.checkpoints is not None and not _sought(stage, time, self.checkpoints):
                stage = Stage(self, lens)
        with posed(stage, time) as pose:
            yield stage, pose
        self._stage = stage

    def _check_declarations(self) -> None:
        """Finds circles, and warnings about art, in every scene. Other faults wait for their time."""
        pose = Pose(State(self.score, self.report), 0.0)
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
