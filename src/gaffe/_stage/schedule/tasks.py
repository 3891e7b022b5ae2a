"""The few ways of arranging things in time that all compounds and options come down to."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._score.expressions import Expr, UnboundLocal, pick
from gaffe._score.score import NO_ROW, Body, Invoke, Let, Node
from gaffe._stage.evaluate.layers import Layer
from gaffe._stage.evaluate.playhead import PoseHold
from gaffe._stage.evaluate.weights import Weight
from gaffe._stage.schedule.lengths import ZERO, Length, check_fit, deal
from gaffe._stage.schedule.mixing import Mixing, mirror_weights
from gaffe._stage.schedule.operations import ReplayLayer, RunStep, StartingOperation
from gaffe._stage.schedule.runner import (
    UNKNOWN_END,
    Phase,
    Run,
    Runner,
    Task,
    duration,
    planned_end,
    too_often,
)

_MANY_PASSES, _LEAST_PASS = 20_000, Fraction(1, 1000)


@dataclass(frozen=True, eq=False)
class Arranged:
    span: Span
    length: Length


def _size(task: InTurn | Together, run: Run, runner: Runner) -> Fraction | None:
    if task.size is not None:
        size: Fraction = runner.evaluate(run, task.size) * task.portion
        return size if task.length.rigid else size * run.tempo
    return run.share if task.length.elastic else None


@dataclass(frozen=True, eq=False)
class InTurn(Arranged):
    members: tuple[Task, ...]
    size: Expr | None = None
    portion: Fraction = Fraction(1)

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings and (size := _size(self, run, runner)) is not None:
            run.notes = (run.now + size, None)
        if run.wakings < len(self.members):
            self._start_next(run, runner)
        elif run.notes and run.now < run.notes[0]:
            runner.sleep(run, run.notes[0])
        else:
            runner.finish(run)

    def _start_next(self, run: Run, runner: Runner) -> None:
        member = self.members[run.wakings]
        if run.notes is None:
            runner.start(run, member, run.wakings)
            return
        end, dealt = run.notes
        if dealt is None:
            # A distance is only known on arrival, so while one lies ahead the rest is dealt anew each time.
            ahead = self.members[run.wakings :]
            dealt = deal([_measured(each, run, runner) for each in ahead], end - run.now, run.tempo)
            run.notes = (end, None if any(each.length.open for each in ahead) else dealt)
        child = runner.start(run, member, run.wakings)
        child.tempo = Fraction(1) if member.length.rigid else dealt[0]
        child.share = member.length.fixed * child.tempo + dealt[1]


def without_options(task: Task) -> Task:
    """An operation, without what its `delay:` and `mix:` put around it."""
    return without_options(task.member) if isinstance(task, WithOptions | Mixed) else task


def _measured(task: Task, run: Run, runner: Runner) -> Length:
    if not isinstance(bare := without_options(task), RunStep) or not task.length.open:
        return task.length
    try:
        delay = runner.evaluate(run, bare.step.options["delay"]) if "delay" in bare.step.options else ZERO
        return Length(delay + StartingOperation(bare.step, run, runner).open_length(), rigid=True)
    except UnboundLocal:  # it reads a `let` that has not been reached
        return Length(rigid=True)


@dataclass(frozen=True, eq=False)
class Together(Arranged):
    """With `keeps`, the background runs inside it end with it."""

    members: tuple[Task, ...]
    size: Expr | None = None
    portion: Fraction = Fraction(1)
    stagger: Expr | None = None
    keeps: bool = True

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings:
            self._start_all(run, runner)
        elif run.wakings == run.notes:
            runner.finish(run)

    def _start_all(self, run: Run, runner: Runner) -> None:
        """`notes` counts the wakings to come: one for each member, and one for its own end."""
        size = _size(self, run, runner)
        gap = runner.evaluate(run, self.stagger) * run.tempo if self.stagger else ZERO
        members = [member for member in self.members if not isinstance(member, Assign)]
        place = 0
        for member in self.members:
            if isinstance(member, Assign):
                member.assign(run, runner)
                continue
            child = runner.start(run, member, place, gap * place if gap else None)
            child.keeper = run if self.keeps else run.keeper
            if size is not None:
                lead = gap * (len(members) - 1 if member.length.elastic else place)
                child.share = size - lead
                own = member.length.fixed * (1 if member.length.rigid else run.tempo)
                check_fit(lead + own, size, member.span, bool(member.length.elastic) and not own)
            place += 1
        run.notes, run.deadline = len(members) + 1, planned_end(run) if size is None else run.now + size
        runner.sleep(run, run.now + (size or ZERO))


@dataclass(frozen=True, eq=False)
class Race(Arranged):
    """Ends with the first of the members that are not mere instants. `notes` holds their runs."""

    members: tuple[Task, ...]
    stagger: Expr | None

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            if any(each.over for each in run.notes) or not (run.notes or run.children):
                runner.finish(run)
            return
        gap = runner.evaluate(run, self.stagger) * run.tempo if self.stagger else ZERO
        run.notes, run.deadline, run.is_race = [], planned_end(run), True
        for member in self.members:
            if isinstance(member, Assign):
                member.assign(run, runner)
                continue
            child = runner.start(run, member, place := len(run.children), gap * place)
            child.keeper = run
            run.notes += [] if is_instant(member) else [child]
        if not run.children:
            runner.finish(run)


def is_instant(task: Task) -> bool:
    """Whether it is sure to take no time, as what runs `forever` is."""
    if isinstance(task, Choose):
        return is_instant(task.then) and is_instant(task.otherwise)
    if isinstance(task, InTurn) and task.size is None and task.length.open:
        return all(map(is_instant, task.members))
    return not (task.length.fixed or task.length.open or task.length.elastic)


@dataclass(frozen=True, eq=False)
class Mixed(Arranged):
    """Plays its member as an overlay. What that leaves running `forever` keeps the overlay from fading."""

    member: Task
    mix: Expr

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            if run.now == run.began and run.holds[-1].holders == 1 and not self.length.open:
                message = "this takes no time, so its `mix` never lets it show"
                runner.state.report.warn(self.span, message, "to hold a pose, end it with `nop(1s);`")
            runner.finish(run)
            return
        seconds, outer = runner.evaluate(run, self.mix), run.mixing
        weight = Weight(
            float(run.now), float(seconds), runner.steps, outer.weight if outer else None, _cycles_around(run)
        )
        run.mixing = Mixing(weight, seconds, self.span, outer, run.hold, run.way_out)
        run.mixing.be_held_by(run)
        runner.start(run, self.member)


def _cycles_around(run: Run) -> int:
    return sum(isinstance(each.task, ThereAndBack) for each in run.lineage() if each is not run)


@dataclass(frozen=True, eq=False)
class ThereAndBack(Arranged):
    """Plays its member, then the mirror image in time of every layer that it made."""

    member: Task

    def wake(self, run: Run, runner: Runner) -> None:
        if not run.wakings:
            child = runner.start(run, self.member)
            child.way_out, child.share = [], run.share and run.share / 2
            run.notes = (run.now, child.way_out)
        elif run.wakings == 1:
            began, way_out = run.notes
            played = [each for each in way_out if min(each.playhead.ends, run.now) > each.playhead.begins]
            way_back: list[Layer] = [layer.mirrored(run.now) for layer in reversed(played)]
            is_weighted = any(layer.weight for layer in way_back)
            mixings = mirror_weights(way_back, _cycles_around(run), run.now, runner) if is_weighted else {}
            for place, layer in enumerate(way_back):
                child = runner.start(
                    run, ReplayLayer(layer.span, Length(), layer), place, layer.playhead.begins - run.now
                )
                if layer.weight in mixings:
                    mixings[layer.weight].be_held_by(child)
            if run.way_out is not None:
                run.way_out += way_out + way_back
            run.notes = len(way_back) + 2
            runner.sleep(run, 2 * run.now - began)
        elif run.wakings == run.notes:
            runner.finish(run)


@dataclass(frozen=True, eq=False)
class Again(Arranged):
    """So many `times`, or while `condition` holds, or, with neither, for ever."""

    member: Task
    times: Expr | None = None
    condition: Expr | None = None

    def wake(self, run: Run, runner: Runner) -> None:
        env = run.env.in_pass(run.wakings)
        if run.wakings >= _MANY_PASSES and run.now - run.began < run.wakings * _LEAST_PASS:
            raise too_often()
        if self.times is not None:
            run.notes = run.notes if run.wakings else runner.evaluate(run, self.times)
            if not isinstance(run.notes, int):
                raise Fault(
                    "`forever` cannot be chosen while the film runs", "put the compound under an `if`"
                )
            goes_on = run.wakings < run.notes
        else:
            if run.wakings and run.notes == run.now:
                raise pass_takes_no_time()
            run.notes = run.now
            goes_on = self.condition is None or self.condition.evaluate(runner.pose(run), env)
        if not goes_on:
            runner.finish(run)
            return
        # No pass starts as its thread or scene ends, so one that may fall then waits to see.
        may_end = any(each == run.now or (each is UNKNOWN_END and run.wakings) for each in run.deadlines())
        child = runner.start(run, self.member, run.wakings, phase=Phase.REPEAT if may_end else Phase.BEGIN)
        child.env = env
        child.share = run.share / run.notes if self.length.elastic and run.share is not None else None


def pass_takes_no_time() -> Fault:
    return Fault(
        "a pass of this takes no time, so it would never end", "give it a size, or put a `nop(1f)` in it"
    )


@dataclass(frozen=True, eq=False)
class InBackground(Arranged):
    member: Task

    def wake(self, run: Run, runner: Runner) -> None:
        runner.start_in_background(run, self.member, run.keeper or run)
        runner.finish(run)


@dataclass(frozen=True, eq=False)
class WithOptions(Arranged):
    member: Task
    delay: Expr | None
    ease: Expr | None
    frames_held: int | None

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        delay = runner.evaluate(run, self.delay) * run.tempo if self.delay else ZERO
        child = runner.start(run, self.member, after=delay)
        child.share = run.share and run.share - delay
        if self.ease is not None:
            child.ease = runner.evaluate(run, self.ease)
        if self.frames_held is not None:
            end = None if self.length.open else run.now + duration(self.length, run)
            child.hold = PoseHold(child.now, self.frames_held / runner.state.score.fps, end)


@dataclass(frozen=True, eq=False)
class Assign(Arranged):
    let: Let

    def assign(self, owner: Run, runner: Runner) -> None:
        owner.env = owner.env.with_values({self.let.local: runner.evaluate(owner, self.let.value)})

    def wake(self, run: Run, runner: Runner) -> None:
        if run.parent is not None:
            run.parent.now = run.now
            self.assign(run.parent, runner)
        runner.finish(run)


@dataclass(frozen=True, eq=False)
class CallTask(Arranged):
    """`notes` may hold the surroundings of the spawned node whose action it is."""

    invoke: Invoke
    bodies: dict[Body, Task] = field(repr=False)

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        body = self.invoke.body
        if len(run.calls) >= limits.NESTING:
            raise Fault(
                f"`{body.name}` uses itself more than {limits.NESTING} deep",
                "repeat it with `while:` instead",
            )
        values = {local: runner.evaluate(run, value) for local, value in self.invoke.arguments.items()}
        child = runner.start(run, self.bodies[body])
        child.env = replace(run.notes or run.env, seed=run.env.seed).with_values(values).in_pass(-1)
        child.calls = ((body.name, self.span), *run.calls)


@dataclass(frozen=True, eq=False)
class Choose(Arranged):
    condition: Expr
    then: Task
    otherwise: Task

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
        else:
            runner.start(run, self.then if runner.evaluate(run, self.condition) else self.otherwise)


@dataclass(frozen=True, eq=False)
class Pick(Arranged):
    """An action of a node that is known only now."""

    owner: Expr
    calls: dict[Node, Task]

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            runner.finish(run)
            return
        node = runner.evaluate(run, self.owner)
        call = pick(self.calls, node, self.span)
        if node.row == NO_ROW:
            runner.sleep(run, run.now if self.length.open else run.now + duration(self.length, run))
            return
        runner.start(run, call).notes = node.env
