"""Sets of states: which one is active, and the cross-fade to the next."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.source import Span
from gaffe._model.timing import ACTIVE
from gaffe._score.protocols import Copied
from gaffe._score.score import Node
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.weights import Weight
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.mixing import Mixing, too_many_overlays
from gaffe._stage.schedule.runner import Run, Runner, Task


def has_condition(node: Node) -> bool:
    return node.kind.is_state and ("while" in node.given or "while" in node.animated)


@dataclass(frozen=True, eq=False)
class States:
    """The plan of one set: each state as declared, with the task that plays it."""

    tasks: Mapping[Node, Task]

    def begin(self, life: Run, runner: Runner, time: Fraction) -> None:
        tasks = {life.env.resolve(node): task for node, task in self.tasks.items()}
        first = next(iter(tasks))
        states = StateSet(tasks, life, first, {node: False for node in tasks if has_condition(node)})
        runner.state_sets[first.parent or first] = states
        states.play(first, runner, time)


@dataclass(eq=False)
class StateSet(Copied):
    """`conditions` has what each `while:` was when last read. `fading` holds the states on their way out."""

    tasks: dict[Node, Task]
    life: Run
    active: Node
    conditions: dict[Node, bool]
    playing: tuple[Mixing, Run] | None = None
    fading: list[tuple[Mixing, Run]] = field(default_factory=list)
    # Whether the active state is a `once` that has ended, and holds its last pose.
    is_done: bool = False
    # How often a state has been started: in all, and at the time of the latest.
    plays: int = 0
    at_once: int = 0

    def go(self, node: Node, runner: Runner, time: Fraction) -> None:
        if node is not self.active or self.is_done:
            self.play(node, runner, time)

    def play(self, node: Node, runner: Runner, time: Fraction) -> None:
        pose, channels = FilmPose(runner.state, float(time)), runner.state.channels
        with placed_at(node.span):
            seconds: Fraction = pose.read(node, "mix")
        fading = [*self.fading, self.playing] if self.playing else []
        self.fading = [each for each in fading if each[0].weight.end > pose.time]
        self.at_once = self.at_once + 1 if self.playing and self.playing[1].began == time else 0
        if self.at_once >= limits.OVERLAYS:
            message = f"states go to each other more than {limits.OVERLAYS} times with no time passing"
            raise Fault(message, "put a `nop(1f)` or an `if` before this")
        if len(self.fading) >= limits.OVERLAYS:
            raise too_many_overlays().place(node.span)
        for mixing, run in self.fading:
            if mixing.weight.end > pose.time + float(seconds):
                mixing.fade(time, seconds, runner, run)
        replaced = tuple(replace(mixing.weight, replaces=()) for mixing, _ in self.fading)
        weight = Weight(pose.time, float(seconds) * bool(replaced), runner.steps, replaces=replaced)
        mixing = Mixing(weight, seconds, node.span, travel_rises=not pose.read(node, "once"))
        self.plays += 1
        run = runner.start_under(self.life, _Playing(node.span, self, self.tasks[node]), time, place=-1)
        run.mixing, run.env = mixing, run.env.in_pass(self.plays)
        mixing.be_held_by(run)
        channels.set(self.active, ACTIVE, False, time)
        channels.set(node, ACTIVE, True, time)
        self.active, self.playing, self.is_done = node, (mixing, run), False

    def watch(self, pose: FilmPose, runner: Runner, time: Fraction) -> bool:
        """Acts on each `while:` that has changed. Tells whether that has changed the pose."""
        before, plays = self.conditions, self.plays
        self.conditions = {node: pose.read(node, "while") for node in before}
        if self.conditions == before:
            return False
        risen = [node for node, holds in self.conditions.items() if holds and not before[node]]
        has_fallen = before.get(self.active, False) and not self.conditions[self.active]
        if risen and (self.is_done or not pose.read(self.active, "once")):
            self.go(risen[-1], runner, time)
        elif has_fallen and (following := self._following()) is not self.active:
            self.play(following, runner, time)
        return self.plays > plays

    def end_once(self, runner: Runner, time: Fraction) -> None:
        pose, self.is_done = FilmPose(runner.state, float(time)), True
        self.conditions = {node: pose.read(node, "while") for node in self.conditions}
        if (following := self._following()) is not self.active or self.conditions.get(following):
            self.play(following, runner, time)

    def _following(self) -> Node:
        holding = (node for node in reversed(self.conditions) if self.conditions[node])
        return next(holding, next(iter(self.tasks)))


@dataclass(frozen=True, eq=False)
class _Playing(Copied):
    """Lasts until its state has faded. Only the member of a `once` ends before that."""

    span: Span
    states: StateSet
    member: Task
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings:
            runner.start(run, self.member)
        elif self.states.playing and self.states.playing[1] is run:
            if run.now == run.began:
                raise takes_no_time()
            self.states.end_once(runner, run.now)


@dataclass(frozen=True, eq=False)
class Solo:
    """Plays a state by itself, on the spot. It ends with the `first` pass, and leaves the `rest` running."""

    span: Span
    length: Length
    state: Node
    first: Task
    rest: Task | None

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            if self.rest and run.keeper:
                runner.start_in_background(run, self.rest, run.keeper)
            runner.finish(run)
            return
        weight = Weight(float(run.now), 0.0, runner.steps, replaces=())
        # It counts as a holder that never lets go, so the last pose stays.
        run.mixing = Mixing(weight, Fraction(0), self.span, drops_travel=True, holders=1)
        runner.state.channels.set(self.state, ACTIVE, True, run.now)
        runner.start(run, self.first)


def takes_no_time() -> Fault:
    return Fault(
        "this state's body takes no time",
        "to hold a pose, end it with `nop(1s);`",
        "a state repeats by itself, so its members need no `times: forever`",
    )


def go(node: Node, runner: Runner, time: Fraction) -> None:
    """A set whose node has been removed is left alone, as such a node is by any operation."""
    states = runner.state_sets.get(node.parent or node)
    if states is not None and not states.life.over:
        states.go(node, runner, time)
        return
    scene = next((each for each in node.lineage() if each.kind.is_scene), None)
    if scene and not node.template and (scene is not runner.state.scene or states):
        raise Fault(
            f"`{node}` is in no set now, since its scene is not playing",
            "`go` to it in that scene, or declare it before `anime`",
        )


def watch_conditions(runner: Runner, time: Fraction) -> None:
    pose = FilmPose(runner.state, float(time))
    for states in runner.state_sets.values():
        if states.conditions and not states.life.over and states.watch(pose, runner, time):
            pose = FilmPose(runner.state, float(time))
