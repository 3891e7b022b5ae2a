"""One run of a timed script, forward in time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.limits import deep_recursion
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._model.location import Transition, location_of
from gaffe._score.declarations import TICK
from gaffe._score.expressions import EMPTY_ENV
from gaffe._score.score import Node, Score
from gaffe._stage.compose.composer import Composer
from gaffe._stage.evaluate.pose import BlurredPose, FilmPose, stepped_values
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.schedule.runner import UNKNOWN_END, Run, Runner, at_time, planned_end

if TYPE_CHECKING:
    from gaffe._stage.reel import TimedReel

_WAKINGS_AT_ONCE = 200_000
_WORTH_A_JUMP = Fraction(1, 4)


class _Shutter(NamedTuple):
    """A frame with motion blur: when it began, what it holds from then, and its latest picture."""

    opened: Fraction
    cuts: int
    held: Mapping[tuple[Node, str], Any]
    display_list: DisplayList


class Stage:
    """Without a lens it draws nothing. With `defers`, it steps no simulation until something reads one.

    Putting a simulation off never changes a value. When one is read after all, a second stage runs up to
    the same tick with it, and this one takes over its state.
    """

    def __init__(self, reel: TimedReel, lens: Lens | None, defers: bool = False) -> None:
        score, self._reel = reel.score, reel
        self.lens, self.time = lens, Fraction(0)
        self.runner = Runner(
            FilmState(score, reel.report), reel.behaviors, _WAKINGS_AT_ONCE + 50 * reel.tasks
        )
        self.film = Run(reel.plan, None, (), self.time, EMPTY_ENV, score.settings["ease"].value)
        self.runner.sleep(self.film, self.time)
        self.state.defers_simulations = defers
        # Whether the simulations of a scene that enters are put off, and the first time that will be drawn.
        self._defers_scene: Callable[[Run], bool] = lambda run: defers
        self._goal = Fraction(0)
        self._connect()
        self.refocus(lens)

    @property
    def state(self) -> FilmState:
        return self.runner.state

    def refocus(self, lens: Lens | None) -> None:
        """A transition that is under way becomes a cut, since its old picture has the old size."""
        self.lens, self._composer = lens, None if lens is None else Composer(self.state, lens)
        self._leaving: tuple[Transition, DisplayList] | None = None
        self._shutter: _Shutter | None = None

    def pose_at(self, time: Fraction) -> FilmPose:
        self.time = time
        self.runner.advance(time)
        return FilmPose(self.state, float(time))

    def seek(self, time: Fraction, leaves_checkpoints: bool) -> None:
        """Runs on to a later time as cheaply as it can: it puts off the scenes that are over by then."""
        self._goal = time
        self._defers_scene = lambda run: UNKNOWN_END != planned_end(run) < time
        if (checkpoints := self._reel.checkpoints) is not None:
            self._resume_before(time)
            while leaves_checkpoints and (due := _next_multiple(self.time, checkpoints.spacing)) <= time:
                self.pose_at(due)
                if self._can_be_copied() and checkpoints.wants(due, time):
                    self.runner.on_scene = self.state.catch_up = None
                    checkpoints.keep(due, (self.runner, self.film))
                    self._connect()
        self.pose_at(time)

    def display_list(self, pose: FilmPose) -> DisplayList:
        if self._composer is None:
            raise TypeError("this stage has no lens")
        if self._leaving is not None:
            transition, old = self._leaving
            progress = (self.time - self.state.entered[self.state.scene]) / transition.length
            if progress < 1:
                new, in_front = self._composer.display_list_in_two(pose)
                mixed = transition.items(old, new, float(progress), new.size[0] / pose.frame_size[0])
                return DisplayList(new.size, items=(*mixed, *in_front))
            self._leaving = None
        return self._composer.display_list(pose)

    def is_open_since(self, opened: Fraction) -> bool:
        """Whether the shutter was opened at this time. A shot's times are rounded on their way in."""
        return self._shutter is not None and abs(self._shutter.opened - opened) < 1e-6

    def open_shutter(self, pose: FilmPose) -> None:
        self._shutter = _Shutter(
            self.time, self.state.cuts, stepped_values(self.state, pose), self.display_list(pose)
        )

    def blurred_display_list(self) -> DisplayList:
        """A later picture of the frame whose shutter is open. After a cut, it is the last one before it."""
        assert self._shutter is not None
        opened, cuts, held, _ = self._shutter
        if cuts == self.state.cuts and self.time > opened:
            pose = BlurredPose(self.state, float(self.time), self.time - opened, held)
            self._shutter = self._shutter._replace(display_list=self.display_list(pose))
        return self._shutter.display_list

    def _connect(self) -> None:
        self.runner.on_scene, self.state.catch_up = self._change_scene, self._catch_up

    def _can_be_copied(self) -> bool:
        """Not during a transition, whose old picture belongs to one lens."""
        state = self.state
        entering = location_of(state.scene, FilmPose(state, float(self.time))).transition()
        is_settled = not entering or self.time >= state.entered[state.scene] + entering.length
        return is_settled and not state.defers_simulations

    def _resume_before(self, time: Fraction) -> None:
        checkpoints = self._reel.checkpoints
        if checkpoints and (latest := checkpoints.latest(time)) and latest > self.time + _WORTH_A_JUMP:
            self.time, (self.runner, self.film) = latest, checkpoints.kept[latest].unpack()
            self._connect()
            self.refocus(self.lens)

    def _change_scene(self, entering: Node, run: Run) -> None:
        """Keeps the last picture for a transition, unless that is over before anything is drawn."""
        pose = FilmPose(self.state, float(run.now))
        transition = location_of(entering, pose).transition()
        self._leaving = None
        if self._composer and transition and run.now + transition.length > self._goal:
            self._leaving = transition, self._composer.display_list_in_two(pose)[0]
        self.state.defers_simulations = self._defers_scene(run)

    def _catch_up(self) -> None:
        state, twin = self.state, Stage(self._reel, None)
        last_tick, entered = (state.ticks - 1) * TICK, state.entered.get(state.scene, 0)
        twin._defers_scene = lambda run: run.now < entered
        # A checkpoint at the tick itself would also hold what comes after it at that time.
        twin._resume_before(last_tick - TICK)
        twin.runner.advance(last_tick, until=lambda: twin.state.ticks == state.ticks)
        for node, began in state.deferred.items():
            same = twin.state.rows[node.row] if began < state.ticks else None
            state.simulations[node] = same and twin.state.simulations.get(same)
        # A film that reads one simulation is likely to read the next, and each catching up starts afresh.
        state.deferred, state.defers_simulations, self._defers_scene = {}, False, lambda run: False


def _next_multiple(time: Fraction, step: Fraction) -> Fraction:
    return (time // step + 1) * step


@contextmanager
def running(score: Score) -> Iterator[None]:
    """For all work on a stage. It turns a fault of the running film into a ScriptError."""
    try:
        with deep_recursion():
            yield
    except Fault as fault:
        raise fault.as_error(score.span) from None


@contextmanager
def posed(stage: Stage, time: Fraction) -> Iterator[FilmPose]:
    """Advances the stage. A fault in using the pose says the time too."""
    with running(stage.state.score):
        pose = stage.pose_at(time)
        try:
            yield pose
        except Fault as fault:
            raise at_time(fault, time) from None
