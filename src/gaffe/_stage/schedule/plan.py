"""Turns a Score's members into tasks with lengths, and refuses what has no length or does not fit."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, Report
from gaffe._base.source import Span
from gaffe._model.bundles import is_bundled, usage_hint
from gaffe._model.timing import FOREVER, OVER
from gaffe._score.declarations import DurationRule
from gaffe._score.expressions import Constant, Expr
from gaffe._score.score import (
    Body,
    Compound,
    Dispatch,
    Invoke,
    Let,
    Member,
    Node,
    RuntimeBranch,
    Scene,
    Score,
    Step,
    states_of,
)
from gaffe._stage.schedule import scenes, states, tasks
from gaffe._stage.schedule.events import Log
from gaffe._stage.schedule.lengths import ZERO, Length, check_fit, combined, deal, in_turn
from gaffe._stage.schedule.operations import RunStep
from gaffe._stage.schedule.phased import RunPhases
from gaffe._stage.schedule.runner import Behavior, Task

_SIZE_AROUND = "give a compound around it a size: `pipe(1s) { ... }`"


def too_long(span: Span) -> Fault:
    return Fault(
        f"this film runs past the limit of {limits.FILM_SECONDS // 3600} hours",
        "shorten it; a `while:` whose condition stays true never ends",
        span=span,
    )


class Planner:
    """With a `solo`, that state is the whole film, and the rest of its set is left out."""

    def __init__(self, report: Report, solo: Node | None = None) -> None:
        self._report, self._solo = report, solo
        self._bodies: dict[Body, Task] = {}
        self._planning: set[Body] = set()
        self.behaviors: dict[Node, Behavior] = {}
        self.size, self.has_cuts = 0, False

    def film(self, score: Score, log: Log) -> Task:
        body = self._alone(self._solo) if self._solo else self._needs_no_share(self._task(score.body))
        if body.length.fixed > limits.FILM_SECONDS:
            self._report.add(too_long(score.span).diagnostic(score.span))
        for node in score.nodes_and_templates:
            if node.running or node.handlers or states_of(node):
                self.behaviors[node] = self._part(node)
        self._report.raise_errors()
        return scenes.RunFilm(score.span, body.length, body, log)

    def _part(self, node: Node) -> Behavior:
        with self._report.inside(*node.calls()):
            running = tuple(self._needs_no_share(self._task(member)) for member in node.running)
            handlers = tuple((each, self._needs_no_share(self._task(each.body))) for each in node.handlers)
            own = {each: self._state(each) for each in states_of(node)}
        return Behavior(running, handlers, states.States(own) if own and self._solo not in own else None)

    def _state(self, node: Node) -> Task:
        task = self._pass_of(node)
        is_once = isinstance(once := node.given.get("once"), Constant) and once.value
        return task if is_once else tasks.Again(node.span, Length(open=node.span), task)

    def _alone(self, state: Node) -> Task:
        first, whole = self._pass_of(state), self._state(state)
        task = states.Solo(
            state.span, first.length, state, first, whole if isinstance(whole, tasks.Again) else None
        )
        scene = next((each for each in state.lineage() if each.kind.is_scene), None)
        return scenes.RunScene(scene.span, task.length, scene, task) if scene else task

    def _pass_of(self, state: Node) -> Task:
        """What its body runs `forever` ends with the pass."""
        assert state.body is not None
        body = self._needs_no_share(self._task(state.body))
        if tasks.is_instant(body):
            self._report.add(states.takes_no_time().diagnostic(state.span))
        return tasks.Together(state.span, body.length, (body,))

    def _task(self, member: Member) -> Task:
        self.size += 1
        match member:
            case Step():
                self.has_cuts |= member.operation.cuts
                return _step(member, _length_of(member))
            case Compound():
                return self._compound(member)
            case Invoke():
                return self._call(member)
            case Let():
                return tasks.Assign(member.span, Length(), member)
            case RuntimeBranch():
                mend = "give it a sized compound inside the `if`: `if ... { pipe(1s) { ... } }`"
                sides = [
                    self._needs_no_share(self._task(side), mend) for side in (member.then, member.otherwise)
                ]
                return tasks.Choose(member.span, Length(open=member.span), member.condition, *sides)
            case Dispatch():
                calls = {node: self._call(invoke) for node, invoke in member.invokes.items()}
                lengths = {call.length for call in calls.values()}
                if len(lengths) != 1:
                    lengths = {Length(open=member.span)}
                    calls = {node: self._needs_no_share(call) for node, call in calls.items()}
                return tasks.Pick(member.span, lengths.pop(), member.owner, calls)
            case Scene():
                self.has_cuts = True
                inside = self._task(member.body)
                return scenes.RunScene(member.span, inside.length, member.node, inside)

    def _call(self, invoke: Invoke) -> Task:
        body = invoke.body
        if body.pipe is not None and body not in self._planning:
            self._planning.add(body)
            source = body.pipe.span.source
            sealed = self._report.sealed(source, invoke.span, usage_hint(body.name, source))
            with (
                self._report.inside((body.name, invoke.span)),
                sealed if is_bundled(source) else nullcontext(),
            ):
                self._bodies[body] = self._task(body.pipe)
        length = self._bodies[body].length if body in self._bodies else Length(open=invoke.span)
        if length.open and is_bundled(length.open.source):
            # The user cannot mend that text, so the cause is the call.
            length = replace(length, open=invoke.span, calls=(), mend=f"give `{body.name}` a fixed `over:`")
        elif length.elastic or length.open:
            length = replace(length, calls=(*length.calls, (body.name, invoke.span)))
        return tasks.CallTask(invoke.span, length, invoke, self._bodies)

    def _compound(self, compound: Compound) -> Task:
        span, options = compound.span, compound.options
        task, times, condition = self._one_pass(compound), options.get("times"), options.get("while")
        forever = isinstance(times, Constant) and times.value == FOREVER
        if isinstance(times, Constant) and not forever:
            task = tasks.Again(span, task.length.times(times.value), task, times)
        elif times or condition:
            if task.length == Length():
                self._report.add(tasks.pass_takes_no_time().diagnostic(span))
            length = Length(open=span, rigid=task.length.rigid)
            mend = f"give the `{compound.kind.name}` at {span.position} the size of one pass"
            task = self._needs_no_share(task, mend)
            task = tasks.Again(span, length, task, None if forever else times, condition)
        task = _with_options(task, options)
        return tasks.InBackground(span, Length(), task) if forever else task

    def _one_pass(self, compound: Compound) -> Task:
        span, kind = compound.span, compound.kind
        size, stagger = compound.options.get("size"), compound.options.get("stagger")
        members = [self._task(member) for member in compound.members]
        if kind.races:
            return self._race(span, members, stagger)
        together = kind.together or kind.holds
        if size is not None:
            taken = (
                ZERO
                if together or stagger
                else sum(each.length.fixed for each in members) * (1 + kind.returns)
            )
            if not isinstance(size, Constant) or taken < size.value:
                members = [_taking_a_share(member) for member in members]
        if kind.returns and not together:
            members = [
                member if isinstance(member, tasks.Assign) else _there_and_back(member) for member in members
            ]
        portion = Fraction(1, 2) if kind.returns and together else Fraction(1)
        if together or stagger:
            length = self._sized(compound, members, _together(members, stagger), portion)
            task: Task = tasks.Together(span, length, tuple(members), size, portion, stagger, kind.together)
            if (
                kind.together
                and length == Length()
                and any(isinstance(each, tasks.InBackground) for each in members)
            ):
                hint = "give it a size, or move the `forever` compounds out of it"
                self._report.warn(
                    span, f"this `{kind.name}` ends at once, and stops what runs `forever` in it", hint
                )
        else:
            length = self._sized(compound, members, in_turn([member.length for member in members]), portion)
            task = tasks.InTurn(span, length, tuple(members), size, portion)
        return _there_and_back(task) if portion < 1 else task

    def _race(self, span: Span, members: list[Task], stagger: Expr | None) -> Task:
        mend = "give it a sized compound inside the `race`: `pipe(1s) { ... }`"
        leads = _leads([self._needs_no_share(member, mend) for member in members], stagger)
        racing = [(member.length, lead) for member, lead in leads if not tasks.is_instant(member)]
        if not racing:
            hint = "add a member that takes time, such as `nop(1s);`"
            self._report.warn(
                span, "this `race` ends at once: instants and what runs `forever` do not count", hint
            )
        first = min(
            (lead + length.fixed for length, lead in racing or [(Length(), lead) for _, lead in leads[-1:]]),
            default=ZERO,
        )
        lengths = [length for length, _ in racing] + ([_given_length(stagger)] if stagger else [])
        return tasks.Race(span, replace(combined(lengths, first), elastic=None), tuple(members), stagger)

    def _sized(self, compound: Compound, members: list[Task], natural: Length, portion: Fraction) -> Length:
        """The compound's length, once its members are found to fit its size."""
        kind, size, stagger = compound.kind, compound.options.get("size"), compound.options.get("stagger")
        if size is None:
            return natural
        is_pipe = not (kind.together or kind.holds or stagger)
        for member in members:
            bare = tasks.without_options(member)
            if member.length.open and not (
                is_pipe and isinstance(bare, RunStep) and "speed" in bare.step.arguments
            ):
                hint = (not member.length.elastic and member.length.mend) or _unsizing(compound)
                message = "this length is only known on arrival, so it cannot share a fixed size"
                with self._report.inside(*member.length.calls):
                    self._report.error(member.length.open, message, hint)
        if not isinstance(size, Constant):
            return Length(open=size.span, rigid=natural.rigid)
        with self._report.catching(compound.span):
            if is_pipe:
                deal([member.length for member in members], size.value, Fraction(1))
            else:
                _check_together(members, stagger, size.value * portion)
        return Length(size.value * portion, rigid=natural.rigid)

    def _needs_no_share(self, task: Task, mend: str = _SIZE_AROUND) -> Task:
        """What has an open length hands no share on, so `mend` says where a size would help."""
        if task.length.elastic:
            hints = f"{task.length.mend or 'give it `over: 1s`'}, or {mend}"
            with self._report.inside(*task.length.calls):
                self._report.error(task.length.elastic, "this has no length", hints)
        return task


def _unsizing(compound: Compound) -> str:
    if not compound.span.text.startswith(compound.kind.name):
        return f"take the `over:` out of the call at {compound.span.position}"
    return f"move the size of the `{compound.kind.name}` at {compound.span.position} to its members"


def _with_options(task: Task, options: Mapping[str, Expr]) -> Task:
    span, delay, exposure = task.span, options.get("delay"), options.get("exposure")
    if "mix" in options:
        task = tasks.Mixed(span, task.length, task, options["mix"])
    if not (delay or exposure or "ease" in options):
        return task
    length = in_turn([_given_length(delay), task.length]) if delay else task.length
    held = exposure.value if isinstance(exposure, Constant) else None
    return tasks.WithOptions(span, length, task, delay, options.get("ease"), held)


def _step(step: Step, length: Length) -> Task:
    return _with_options(
        (RunPhases if step.operation.phases else RunStep)(step.span, length, step), step.options
    )


def _length_of(step: Step) -> Length:
    operation = step.operation
    if "speed" in step.arguments:
        return Length(open=step.span, rigid=True)
    if (given := step.arguments.get(operation.over)) is not None:
        return _given_length(given)
    if operation.length is not None:
        if (natural := operation.length(step.prepared)) is None:
            return Length(open=step.span, mend=f"give `{operation.name}` a fixed `over:`")
        return Length(natural, rigid=operation.duration_rule is DurationRule.FIXED)
    if operation.duration_rule is not DurationRule.GIVEN_OR_SHARED:
        return Length()
    return Length(
        elastic=step.span, mend="" if operation.over == OVER.name else f"write `{operation.name}(1s)`"
    )


def _taking_a_share(task: Task) -> Task:
    if (bare := tasks.without_options(task)) is not task and isinstance(bare, RunStep):
        return _step(bare.step, _taking_a_share(bare).length)
    if isinstance(task, RunPhases) and task.length.open == task.span and not task.length.rigid:
        return replace(task, length=Length(elastic=task.span))
    if (
        isinstance(task, RunStep)
        and task.step.operation.duration_rule is DurationRule.GIVEN_SHARED_OR_INSTANT
    ):
        return (
            task
            if task.step.operation.over in task.step.arguments
            else replace(task, length=Length(elastic=task.span))
        )
    return task


def _given_length(given: Expr) -> Length:
    return Length(given.value) if isinstance(given, Constant) else Length(open=given.span)


def _there_and_back(task: Task) -> Task:
    return tasks.ThereAndBack(task.span, task.length.times(2), task)


def _leads(members: list[Task], stagger: Expr | None) -> list[tuple[Task, Fraction]]:
    """How much of the compound's time each member does without. Elastic ones are all equally long."""
    timed = [member for member in members if not isinstance(member, tasks.Assign)]
    gap = stagger.value if isinstance(stagger, Constant) else ZERO
    return [
        (member, gap * (len(timed) - 1 if member.length.elastic else place))
        for place, member in enumerate(timed)
    ]


def _together(members: list[Task], stagger: Expr | None) -> Length:
    longest = max((lead + member.length.fixed for member, lead in _leads(members, stagger)), default=ZERO)
    return combined(
        [member.length for member in members] + ([_given_length(stagger)] if stagger else []), longest
    )


def _check_together(members: list[Task], stagger: Expr | None, size: Fraction) -> None:
    for member, lead in _leads(members, stagger):
        check_fit(
            lead + member.length.fixed,
            size,
            member.span,
            bool(member.length.elastic) and not member.length.fixed,
        )
