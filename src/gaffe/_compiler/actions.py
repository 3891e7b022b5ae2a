"""Compiles the use of an action. Its body is compiled once for each set of constant arguments."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import replace

from gaffe._base.diagnostics import AlreadyReported, Fault, suggest
from gaffe._compiler import arguments, members, names
from gaffe._compiler.call_arguments import CallArguments, key_of
from gaffe._compiler.expressions import expression
from gaffe._compiler.scope import BoundRoutine, Scope
from gaffe._library.nodes.scenes import FILM, SCENE
from gaffe._model import arg_types, timing
from gaffe._model.bundles import is_bundled, usage_hint
from gaffe._score import types
from gaffe._score.declarations import REQUIRED, Parameter
from gaffe._score.expressions import Constant
from gaffe._score.score import NO_ROW, Body, Compound, Dispatch, Invoke, Member, Node
from gaffe._syntax import tree


def parameters_of(routine: BoundRoutine) -> list[Parameter]:
    return [
        Parameter(each.name.text, arg_types.ANY, None if each.default else REQUIRED)
        for each in routine.form.parameters
    ]


def use(command: tree.Command, scope: Scope) -> Member | None:
    """None if the command names no action of the user's."""
    form = command.call.callee
    if isinstance(form, tree.Name):
        routine = scope.routine(form.text)
        if routine and is_bundled(routine.form.span.source):
            return _with_options(_invoke_bundled(command, routine, scope), command, [routine], scope)
        return _with_options(_invoke(command, routine, scope), command, [routine], scope) if routine else None
    owner = expression(form.owner, scope) if isinstance(form, tree.Member) else None
    if not isinstance(form, tree.Member) or owner is None or owner.type != types.NODE:
        raise Fault("this is not an action", "an actor's action is used like `nemo.swim();`", span=form.span)
    routines = {node: _action_of(node, form, scope) for node in names.possible_nodes(owner)}
    invokes = {node: _invoke(command, routine, scope) for node, routine in routines.items()}
    is_known = isinstance(owner, Constant) and owner.value.row != NO_ROW
    used = next(iter(invokes.values())) if is_known else Dispatch(form.name.span, owner, invokes)
    return _with_options(used, command, routines.values(), scope)


def _options_of(routine: BoundRoutine) -> list[Parameter]:
    """Its own parameters hide the options of the same name."""
    own = {each.name.text for each in routine.form.parameters}
    return [each for each in (timing.OVER, *timing.UNIVERSAL) if each.name not in own]


def _with_options(
    used: Member, command: tree.Command, routines: Iterable[BoundRoutine], scope: Scope
) -> Member:
    """They are those of a `pipe` around the action, whose size is `over:`."""
    known = {each.name: each for routine in routines for each in _options_of(routine)}
    forms = {each.name.text: each.value for each in command.call.arguments if each.name}
    options = arguments.check_all(forms, known.values(), scope).finish()
    if timing.OVER.name in options:
        options[timing.SIZE.name] = options.pop(timing.OVER.name)
    return Compound(command.span, timing.PIPE, options, (used,)) if options else used


def _action_of(node: Node, form: tree.Member, scope: Scope) -> BoundRoutine:
    inside = scope.unit.inside.get(node)
    entry = inside.names.get(form.name.text) if inside else None
    if not isinstance(entry, BoundRoutine):
        near = suggest(form.name.text, inside.names if inside else ())
        usual = f"a built-in operation takes its node first: `{form.name.text}({form.owner.span.text}, ...)`"
        raise Fault(f"`{node}` has no action `{form.name.text}`", *near or [usual], span=form.name.span)
    return entry


def _invoke_bundled(command: tree.Command, routine: BoundRoutine, scope: Scope) -> Invoke:
    usage = f"{routine.form.name.text}({', '.join(each.name for each in parameters_of(routine))})"
    report, hint = scope.unit.report, usage_hint(usage, routine.form.span.source)
    with report.sealed(routine.form.span.source, command.span, hint), report.catching(command.span):
        return _invoke(command, routine, scope)
    raise AlreadyReported


def _invoke(command: tree.Command, routine: BoundRoutine, scope: Scope) -> Invoke:
    name = routine.form.name.text
    if routine.form.keyword == "actor":
        hint = f"declare one, `{name} name();`, or make one while the film runs: `spawn({name}());`"
        raise Fault(f"`{name}` is an actor, not an action", hint)
    if command.body is not None:
        raise Fault(f"`{name}` takes no block", "end it with `;`", span=command.body.span)
    path = scope.deeper(command.span, seed_path=(*scope.path.seed_path, command.call), scenes_fit=False).path
    inner, passing = replace(routine.scope.inner(), path=path), CallArguments(routine, scope)
    if inner.clock.kind is FILM and scope.clock.kind is SCENE:
        inner.clock = scope.clock
    options = _options_of(routine) if scope.unit.timed else []
    forms = arguments.match(command.call, parameters_of(routine) + options, scope)[0]
    for parameter in routine.form.parameters:
        form = forms.get(parameter.name.text)
        value = expression(form, scope) if form else expression(parameter.default or parameter.name, inner)
        inner.define(parameter.name, passing.add(value, key_of(value)))
    inner.path = passing.entered(path)
    body = _body(
        command, routine, inner, (routine, inner.clock, inner.path.repeats, *passing.keys), passing.is_live
    )
    return Invoke(command.span, body, passing.on_arrival)


def _body(command: tree.Command, routine: BoundRoutine, inner: Scope, key: Hashable, is_live: bool) -> Body:
    unit, estimate, name = inner.unit, inner.unit.estimate, routine.form.name.text
    if (body := unit.bodies.get(key)) is not None:
        if body.pipe is None and not is_live:
            raise Fault(
                f"`{name}` uses itself without end",
                "put this under an `if` that ends it, or use `times: forever`",
            )
        if estimate is not None and key in estimate.sizes:
            unit.statements += estimate.sizes[key]
            unit.draws += 1
            unit.expect_statements(unit.statements, command.span)
        return body
    body = unit.bodies[key] = Body(name)
    draws, statements = unit.draws, unit.statements
    with unit.report.inside((name, command.span)):
        body.pipe = members.pipe(routine.form.body, inner, routine.form.span)
    if unit.draws > draws:
        # Each use has draws of its own, so it is compiled anew.
        is_recursion = sum(call[0] is routine for call in inner.path.calls) > 1
        if estimate is not None and estimate.takes_up(unit.statements, inner.path.depth, is_recursion):
            estimate.sizes[key] = unit.statements - statements
        else:
            del unit.bodies[key]
    return body
