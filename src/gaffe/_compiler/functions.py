"""Compiles the use of a script's own function, as if its expression stood at the call."""

from __future__ import annotations

from dataclasses import replace

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, chain_of_calls
from gaffe._compiler import arguments, expressions
from gaffe._compiler.scope import BoundFunction, Scope
from gaffe._model import arg_types
from gaffe._score.declarations import REQUIRED, Parameter
from gaffe._score.expressions import Expr, has_more_parts
from gaffe._syntax import tree


def use(call: tree.Call, function: BoundFunction, scope: Scope) -> Expr:
    """Its names are those around its definition; `time` and `random` are the caller's."""
    name, written, path = function.form.name.text, function.form.parameters or (), scope.path
    if function.form in path.functions:
        hint = "repeat with a `for`, whose `let`s make lists, or use `sum`, `min` or `max`"
        raise Fault(f"the function `{name}` cannot call itself", hint, span=call.span)
    calls = path.function_calls if path.functions else []
    calls.append(call)
    if len(calls) > limits.FUNCTION_PARTS:
        scope.unit.give_up(calls[0].span, *_too_large())
    path = scope.deeper(
        call.span,
        seed_path=(*path.seed_path, call),
        functions=(*path.functions, function.form),
        function_calls=calls,
    ).path
    inner = replace(function.scope.inner(), path=path, clock=scope.clock)
    parameters = [
        Parameter(each.name.text, arg_types.ANY, None if each.default else REQUIRED) for each in written
    ]
    forms = arguments.match(call, parameters, scope)[0]
    for each in written:
        form = forms.get(each.name.text)
        inner.define(
            each.name, expressions.expression(form or each.default or each.name, scope if form else inner)
        )
    try:
        with scope.unit.report.inside((name, call.span)):
            value = expressions.expression(function.form.value, inner)
    except Fault as fault:
        fault.hints += chain_of_calls([(name, call.span)])
        raise
    if has_more_parts(value, limits.FUNCTION_PARTS):
        raise Fault(*_too_large(), span=call.span)
    return value


def _too_large() -> tuple[str, str]:
    message = f"written out, this call has more than the limit of {limits.FUNCTION_PARTS:,} parts"
    return message, "give the inner results names with `let`"
