"""Compiles the use of an action. Its body is compiled once for each set of constant arguments."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from gaffe._base.diagnostics import Fault, suggest
from gaffe._compiler import arguments, members, names
from gaffe._compiler.expressions import expression
from gaffe._compiler.scope import Routine, Scope
from gaffe._library import sorts
from gaffe._score import types
from gaffe._score.declarations import REQUIRED, Parameter
from gaffe._score.expressions import Constant, Expr, Local, Read
from gaffe._score.score import Body, Invoke
from gaffe._syntax import tree


def parameters_of(routine: Routine) -> list[Parameter]:
    return [
        Parameter(each.name.text, sorts.ANY, None if each.default else REQUIRED)
        for each in routine.form.parameters
    ]


def callee(command: tree.Command, scope: Scope) -> Routine | None:
    """The user's action that a command names, if it names one."""
    form = command.call.callee
    if isinstance(form, tree.Name):
        routine = scope.routine(form.text)
    else:
        owner = expression(form.owner, scope) if isinstance(form, tree.Member) else None
        if not isinstance(form, tree.Member) or not isinstance(owner, Constant) or owner.type != types.NODE:
            raise Fault(
                "this is not an action", "an actor's action is used like `nemo.swim();`", span=form.span
            )
        inside = scope.unit.inside.get(owner.value)
        entry = inside.names.get(form.name.text) if inside else None
        if not isinstance(entry, Routine):
            near = suggest(form.name.text, inside.names if inside else ())
            usual = (
                f"a built-in operation takes its node first: `{form.name.text}({form.owner.span.text}, ...)`"
            )
            raise Fault(
                f"`{owner.value}` has no action `{form.name.text}`", *near or [usual], span=form.name.span
            )
        routine = entry
    if routine and routine.form.keyword == "actor":
        word = routine.form.name.text
        raise Fault(
            f"`{word}` is an actor, not an action",
            f"declare one before `anime` or in a scene: `{word} name();`",
        )
    return routine


def invoke(command: tree.Command, routine: Routine, scope: Scope) -> Invoke:
    unit, name = scope.unit, routine.form.name.text
    if command.body is not None:
        raise Fault(f"`{name}` takes no block", "end it with `;`", span=command.body.span)
    path = scope.deeper(command.span, luck=(*scope.path.luck, command.call), scenes_fit=False).path
    inner = replace(routine.scope.inner(), path=path)
    forms = arguments.match(command.call, parameters_of(routine), scope)[0]
    outer = next((call for call in reversed(path.calls) if call[0] is routine), None)
    # A recursion that a live condition ends cannot be unrolled, so what changes is passed while running.
    is_live = outer is not None and path.guards > outer[1]
    keys: list[Hashable] = []
    passed: dict[Local, Expr] = {}
    for number, parameter in enumerate(routine.form.parameters):
        form = forms.get(parameter.name.text)
        value = expression(form, scope) if form else expression(parameter.default or parameter.name, inner)
        key = _key(value)
        if key is None or (is_live and outer and key != outer[2][number] and value.type != types.NODE):
            key = (routine, number, value.type, tuple(names.possible_nodes(value)))
            local = unit.made.setdefault(key, Local(value.type, parameter.span, (value,)))
            passed[local], value = value, local
        keys.append(key)
        inner.define(parameter.name, value)
    inner.path = replace(
        path, calls=(*path.calls, (routine, path.guards, tuple(keys))), repeats=path.repeats or is_live
    )
    return Invoke(
        command.span, _body(command, routine, inner, (routine, inner.path.repeats, *keys), is_live), passed
    )


def _key(value: Expr) -> Hashable:
    """What tells this argument from others, or None if it is read on arrival. A var is passed itself."""
    if isinstance(value, Constant):
        return value.type, value.value, value.span.source.folder
    if (
        isinstance(value, Read)
        and isinstance(owner := value.operands[0], Constant)
        and value.name in owner.value.vars
    ):
        return owner.value, value.name
    return None


def _body(command: tree.Command, routine: Routine, inner: Scope, key: Hashable, is_live: bool) -> Body:
    unit, name = inner.unit, routine.form.name.text
    if (body := unit.bodies.get(key)) is not None:
        if body.pipe is None and not is_live:
            raise Fault(
                f"`{name}` uses itself without end",
                "put this under an `if` that ends it, or use `times: forever`",
            )
        return body
    body = unit.bodies[key] = Body(name)
    draws = unit.draws
    with unit.report.inside((name, command.span)):
        body.pipe = members.pipe(routine.form.body, inner, routine.form.span)
    if unit.draws > draws:
        del unit.bodies[key]
    return body
