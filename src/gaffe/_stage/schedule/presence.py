"""Nodes coming and going: with their scene, or by `spawn` and `remove`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._score import types
from gaffe._score.expressions import Constant, Environment, Expr, is_timeless, stable_hash
from gaffe._score.protocols import Copied
from gaffe._score.score import NO_ROW, Node, SpawnRequest
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.runner import ActiveHandler, Phase, Run, Runner


@dataclass(frozen=True, eq=False)
class Living:
    """Does nothing, and lasts until it is cancelled: what runs under it lasts no longer."""

    span: Span
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        pass


@dataclass(frozen=True, eq=False)
class Leaving(Copied):
    """Ends nodes once all else at that time is done, so that a handler that removes its own node finishes."""

    span: Span
    node: Node
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        runner.finish(run)
        dismiss(_with_dependants(self.node, runner.pose(run), runner.state), runner, run.now)


def new_life(runner: Runner, parent: Run, span: Span, time: Fraction) -> Run:
    life = runner.start_under(parent, Living(span), time)
    life.keeper = life
    return life


def admit(nodes: list[Node], runner: Runner, scene: Run, time: Fraction) -> None:
    """Puts nodes on stage as they were declared, and starts what they do by themselves."""
    state, with_states = runner.state, []
    for node in nodes:
        state.channels.reset(node)
        state.parents.pop(node, None)
        state.present[node] = None
        state.changed_rows.add(node.row)
        if node.actor:
            state.instances.setdefault(node.actor, {})[node] = None
        if node.kind.state.simulates(node):
            if state.defers_simulations:
                state.deferred[node] = state.ticks
            else:
                state.simulations[node] = None
        if behavior := runner.behaviors.get(node.template or node):
            life = runner.lives[node] = new_life(runner, scene, node.span, time)
            life.env, life.calls, life.order = (
                node.env,
                tuple(node.calls()),
                (-1, state.ranks[node.row]),
            )
            if behavior.states:
                with_states.append((behavior.states, life))
            for place, task in enumerate(behavior.running):
                runner.start_under(life, task, time, place=place)
            if behavior.handlers:
                runner.listeners[node] = [
                    ActiveHandler(handler, body, life) for handler, body in behavior.handlers
                ]
    for states, life in with_states:
        states.begin(life, runner, time)


def dismiss(nodes: list[Node], runner: Runner, time: Fraction) -> None:
    """Afterwards their last values can still be read."""
    state, nodes = runner.state, [node for node in nodes if node.row != NO_ROW]
    for node in nodes:
        _vanish(node, state)
        runner.listeners.pop(node, None)
        runner.state_sets.pop(node, None)
        if life := runner.lives.pop(node, None):
            runner.cancel(life, time)
    pose = FilmPose(state, float(time))
    copies = [(node, _last_values(node, pose, state)) for node in nodes if node.template]
    for node, values in copies:
        state.channels.forget(node)
        state.parents.pop(node, None)
        state.entered.pop(node, None)
        state.spawned.pop(node, None)
        state.rows[node.row] = None
        state.free_rows.append(node.row)
        node.row, node.given, node.env = NO_ROW, values, replace(node.env, values={}, stand_ins={})
    for node in nodes:
        state.simulations.pop(node, None)
        state.deferred.pop(node, None)


def remove(node: Node, runner: Runner, run: Run) -> None:
    for each in _with_dependants(node, runner.pose(run), runner.state):
        _vanish(each, runner.state)
    runner.start_under(
        runner.showings[runner.state.score.root], Leaving(run.task.span, node), run.now, Phase.LEAVE
    )


def spawn(request: SpawnRequest, life: Fraction | None, runner: Runner, run: Run) -> Node:
    state, family = runner.state, list(request.template.family())
    if len(state.rows) - len(state.free_rows) + len(family) > len(state.score.nodes) + limits.SPAWNED_NODES:
        message = f"this would pass the limit of {limits.SPAWNED_NODES:,} spawned nodes at once"
        raise Fault(message, "give them a `life:`, or `remove` them; an `emitter` holds far more")
    copies = {node: replace(node, template=node) for node in family}
    seed = stable_hash(request.seed, run.env.seed)
    # The template's parent is only its clock, which starts now.
    clock = {request.template.parent or request.template: copies[request.template]}
    env = Environment({**run.env.values, **request.values}, seed, {**run.env.stand_ins, **copies, **clock})
    pose = runner.pose(run)
    for node, copy in copies.items():
        copy.parent, copy.children = (
            copies.get(node.parent or node, state.scene),
            [copies[each] for each in node.children],
        )
        copy.given = {name: _for_copy(value, pose, env) for name, value in node.given.items()}
        copy.env, copy.row = env, _take_row(copy, state)
    born, scene = copies[request.template], runner.showings[state.scene]
    born.name = f"{born.name}[{state.arrivals - len(state.score.nodes)}]"
    state.spawned[born], state.entered[born] = None, run.now
    admit(list(copies.values()), runner, scene, run.now)
    if life is not None:
        runner.start_under(scene, Leaving(run.task.span, born), run.now + life, Phase.LEAVE)
        for copy in copies.values():
            if copy in runner.lives:
                runner.lives[copy].deadline = run.now + life
    return born


def _for_copy(value: Expr, pose: FilmPose, env: Environment) -> Expr:
    if isinstance(value, Constant):
        return replace(value, value=env.resolve(value.value)) if value.type.innermost is types.NODE else value
    return Constant(value.type, value.span, value.evaluate(pose, env)) if is_timeless(value) else value


def _take_row(node: Node, state: FilmState) -> int:
    row = state.free_rows.pop() if state.free_rows else len(state.rows)
    state.rows[row : row + 1], state.ranks[row : row + 1] = [node], [state.arrivals]
    state.arrivals += 1
    return row


def _with_dependants(node: Node, pose: FilmPose, state: FilmState) -> list[Node]:
    """Itself and all that it holds now, whether or not they are still present."""
    found = [node]
    for holder in found:
        found += [
            each for each in dict.fromkeys([*holder.children, *state.parents]) if pose.parent(each) is holder
        ]
    return found


def _vanish(node: Node, state: FilmState) -> None:
    if state.present.pop(node, False) is None:
        state.instances.get(node.actor, {}).pop(node, None)
        state.changed_rows.add(node.row)


def _last_values(node: Node, pose: FilmPose, state: FilmState) -> dict[str, Expr]:
    values: dict[str, Expr] = {
        name: given for name, given in node.given.items() if isinstance(given, Constant)
    }
    for name in list(state.channels.by_node.get(node, ())):
        with suppress(Fault):
            values[name] = Constant(types.NOTHING, node.span, pose.read(node, name))
    return values
