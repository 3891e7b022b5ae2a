"""The scheduler. It wakes each run at its exact time, and at one time in the order of the script."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._base.times import seconds_text
from gaffe._score.expressions import EMPTY_ENV, Environment, Expr
from gaffe._score.protocols import Copied, Ease
from gaffe._score.score import EventHandler, Node
from gaffe._stage.evaluate.layers import Calls, Layer
from gaffe._stage.evaluate.playhead import PoseHold
from gaffe._stage.evaluate.pose import FilmPose, traced
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.schedule.lengths import Length

if TYPE_CHECKING:
    from gaffe._stage.schedule.mixing import Mixing
    from gaffe._stage.schedule.states import States, StateSet

_AFTER_ITS_CHILDREN = (math.inf,)
# The planned end of a run whose length is open.
UNKNOWN_END = Fraction(-1)


class Phase(IntEnum):
    """The order of what is due at one time."""

    END = 0
    BEGIN = 1
    TICK = 2
    FIRE = 3
    LEAVE = 4
    REPEAT = 5  # the next pass of a loop whose thread or scene may be ending
    INPUT = 6


class Task(Protocol):
    @property
    def span(self) -> Span: ...

    @property
    def length(self) -> Length: ...

    def wake(self, run: Run, runner: Runner) -> None:
        """Called when the run begins, and each time that a child or a sleep of it ends."""


@dataclass(eq=False, slots=True)
class Run(Copied):
    """A task under way. `share` is the time dealt to one without a length; `tempo` scales those with one."""

    task: Task
    parent: Run | None
    order: tuple[float, ...]
    now: Fraction
    env: Environment
    ease: Ease
    share: Fraction | None = None
    tempo: Fraction = Fraction(1)
    hold: PoseHold | None = None
    calls: Calls = ()
    way_out: list[Layer] | None = None  # what the cycle around it will have to retrace
    keeper: Run | None = None  # whose end stops the background runs that it starts
    background: bool = False
    wakings: int = 0  # how many are behind it
    notes: Any = None  # what its task keeps from one waking to the next
    children: dict[Run, None] = field(default_factory=dict)
    layers: list[Layer] = field(default_factory=list)
    scene: Run | None = None  # lasts as long as the scene that it belongs to
    echo: tuple[Fraction, int] | None = None  # when its handler fired, after how many signals at that time
    deadline: Fraction | None = None  # of a keeper, its planned end
    mixing: Mixing | None = None  # the innermost overlay that it is in
    holds: tuple[Mixing, ...] = ()  # the overlays that do not fade before it ends
    is_race: bool = False
    began: Fraction = Fraction(0)
    ended: Fraction | None = None

    @property
    def over(self) -> bool:
        return self.ended is not None

    def lineage(self) -> Iterator[Run]:
        """Itself, then its parent, and so on."""
        run: Run | None = self
        while run is not None:
            yield run
            run = run.parent

    def deadlines(self) -> Iterator[Fraction]:
        """The planned ends of the threads, races, scenes and spawned nodes that will stop it."""
        for run in self.lineage():
            if run.parent and (run.background or run.parent.is_race) and run.parent.deadline is not None:
                yield run.parent.deadline


def duration(length: Length, run: Run) -> Fraction:
    """Of a run whose length is not open."""
    if length.elastic and run.share is not None:
        return run.share
    return length.fixed if length.rigid else length.fixed * run.tempo


def planned_end(run: Run) -> Fraction:
    return UNKNOWN_END if run.task.length.open else run.began + duration(run.task.length, run)


@dataclass(frozen=True)
class Behavior:
    """What a declared node does by itself."""

    running: tuple[Task, ...]
    handlers: tuple[tuple[EventHandler, Task], ...]
    states: States | None


@dataclass(eq=False)
class ActiveHandler(Copied):
    """A handler of a node that is present. `life` is the run that its own runs end with."""

    handler: EventHandler
    body: Task
    life: Run
    run: Run | None = None
    firings: int = 0
    touching: set[tuple[Node, Node]] = field(default_factory=set)


class Runner(Copied):
    """`on_scene` hears that a scene is about to enter, `on_operation` of each that starts, and `on_announce`
    of what an operation has to tell.
    """

    def __init__(self, state: FilmState, behaviors: Mapping[Node, Behavior], most_at_once: int) -> None:
        self.state, self.behaviors = state, behaviors
        self.playing: Run | None = None  # the latest scene
        self.showings: dict[Node, Run] = {}  # of the film and the scene: a run that lasts while it shows
        self.lives: dict[Node, Run] = {}  # of each node with a Behavior: a run that lasts while it is present
        self.listeners: dict[Node, list[ActiveHandler]] = {}
        self.state_sets: dict[Node, StateSet] = {}  # by the node that holds them
        self.looks_for_hits = False
        # The operations on the camera that are running, or that began at the latest time when any did.
        self.camera_users: dict[Run, None] = {}
        self.steps = 0
        self.on_scene: Callable[[Node, Run], None] | None = None
        self.on_operation: Callable[[Run, Fraction, bool], None] | None = None
        self.on_announce: Callable[[Run, object], None] | None = None
        self._agenda: list[tuple[float, float, Phase, tuple[float, ...], int, Fraction, Run]] = []
        self._woken = self._planned = 0
        self._most_at_once, self._instant = most_at_once, -1

    def advance(
        self,
        time: Fraction,
        until: Callable[[], bool] | None = None,
        on_wake: Callable[[Run], None] | None = None,
    ) -> None:
        """Does all that is due by `time`, or stops sooner once `until` says so."""
        limit, agenda = float(time), self._agenda
        while agenda and agenda[0][0] <= limit and not (until and until()):
            due, _, _, _, _, now, run = heapq.heappop(agenda)
            if run.ended is not None:
                continue
            run.now = now
            try:
                self._keep_pace(due)
                if on_wake:
                    on_wake(run)
                run.task.wake(run, self)
            except Fault as fault:
                raise at_time(traced(fault.place(run.task.span), run.calls), now) from None
            run.wakings += 1
            self.steps += 1

    def pose(self, run: Run) -> FilmPose:
        return FilmPose(self.state, float(run.now))

    def evaluate(self, run: Run, value: Expr) -> Any:
        return value.evaluate(self.pose(run), run.env)

    def start(
        self,
        parent: Run,
        task: Task,
        place: int = 0,
        after: Fraction | None = None,
        phase: Phase = Phase.BEGIN,
    ) -> Run:
        """The child inherits from its parent; the caller may change it before it first wakes."""
        now = parent.now + after if after else parent.now
        child = Run(
            task,
            parent,
            (*parent.order, place),
            now,
            parent.env,
            parent.ease,
            parent.share,
            parent.tempo,
            parent.hold,
            parent.calls,
            parent.way_out,
            parent.keeper,
        )
        child.began, child.scene, child.echo = now, parent.scene, parent.echo
        child.mixing = parent.mixing
        parent.children[child] = None
        self.sleep(child, now, phase)
        return child

    def start_in_background(self, run: Run, task: Task, keeper: Run) -> Run:
        child = self.start(run, task)
        del run.children[child]
        child.parent, child.background, child.share = keeper, True, None
        child.way_out = keeper.way_out
        keeper.children[child] = None
        for mixing in run.mixing.lineage() if run.mixing else ():
            mixing.be_held_by(child)
        return child

    def start_under(
        self, life: Run, task: Task, time: Fraction, phase: Phase = Phase.BEGIN, place: int = 0
    ) -> Run:
        """A background run that takes all it inherits from `life`, and ends with it at the latest."""
        life.now = time
        # One signal may plan a firing for each of many listeners, long before any of them wakes.
        self._woken += phase is Phase.FIRE
        child = self.start(life, task, place, phase=phase)
        child.background = True
        return child

    def start_alone(self, task: Task, time: Fraction, phase: Phase) -> None:
        """For a task that wakes once, before all else in its phase, and that nothing can stop."""
        self.sleep(Run(task, None, (-math.inf,), time, EMPTY_ENV, float), time, phase)

    def cancel(self, run: Run, time: Fraction) -> None:
        """Stops a background run where it is."""
        if not run.over:
            run.now = time
            self.finish(run)

    def sleep(
        self, run: Run, until: Fraction, phase: Phase = Phase.BEGIN, order: tuple[float, ...] = ()
    ) -> None:
        due = float(until)
        shown = float(run.hold.shown_at(until)) if run.hold else due
        self._planned += 1
        heapq.heappush(self._agenda, (shown, due, phase, order or run.order, self._planned, until, run))

    def finish(self, run: Run) -> None:
        self._stop(run, run.now)
        if run.parent is not None:
            del run.parent.children[run]
            if not run.background:
                self.sleep(run.parent, run.now, order=run.order + _AFTER_ITS_CHILDREN)

    def end_layer(self, layer: Layer, time: Fraction) -> None:
        layer.end(time, FilmPose(self.state, float(time)))
        self.state.channels.note_change(layer.channel)

    def note_camera_user(self, run: Run) -> None:
        kept = (each for each in self.camera_users if not each.over or each.began == run.now)
        self.camera_users = dict.fromkeys([*kept, run])

    def _stop(self, run: Run, time: Fraction) -> None:
        run.ended = time
        for layer in run.layers:
            self.end_layer(layer, time)
        for child in run.children:
            self._stop(child, time)
        for mixing in run.holds:
            mixing.release(time, self)

    def _keep_pace(self, due: float) -> None:
        instant = int(due * 10)
        self._instant, self._woken = instant, self._woken + 1 if instant == self._instant else 0
        if self._woken > self._most_at_once + 50 * len(self.state.rows):
            raise too_often()


def too_often() -> Fault:
    return Fault("this repeats too often in too little time", "make each pass 1ms or longer, or run fewer")


def at_time(fault: Fault, time: Fraction) -> Fault:
    fault.message = f"{fault.message} (at {seconds_text(time)})"
    return fault
