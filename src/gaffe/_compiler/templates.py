"""Compiles what `spawn` makes: one template for each set of constant arguments, shared by all its copies."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._compiler import members, names, nodes
from gaffe._compiler.call_arguments import CallArguments, key_of
from gaffe._compiler.expressions import draw, expression
from gaffe._compiler.scope import Scope
from gaffe._library.nodes.scenes import GROUP
from gaffe._score import types
from gaffe._score.expressions import Apply, Constant, Expr, Local, Primitive
from gaffe._score.score import NO_ROW, Node, SpawnRequest
from gaffe._syntax import tree


def template(form: tree.Expression, scope: Scope) -> Expr:
    """An expression that gives a SpawnRequest. The actor's arguments are read once, when it is spawned."""
    if not isinstance(form, tree.Call) or not isinstance(form.callee, tree.Name):
        raise Fault(
            "this makes no node", "write an actor with its arguments, as in `ripple()`", span=form.span
        )
    unit, passing, word = scope.unit, CallArguments(form, scope), form.callee.text
    inner, given = scope.deeper(form.span, seed_path=(), repeats=True, scenes_fit=False), []
    for number, argument in enumerate(form.arguments):
        if isinstance(argument.value, tree.Name) and names.value_named(argument.value, scope) is None:
            given.append(argument)
            continue
        value = expression(argument.value, scope)
        is_fixed = isinstance(value, Constant) and all(
            node.row != NO_ROW for node in names.possible_nodes(value)
        )
        stand_in = tree.Name(argument.value.span, f"#{number}")
        inner.define(stand_in, passing.add(value, key_of(value) if is_fixed else None))
        given.append(replace(argument, value=stand_in))
    key = (form, scope.routine(word), *passing.keys)
    if key not in unit.templates:
        holder = Node(NO_ROW, "", GROUP, form.span, None)
        inner.path, inner.owner, inner.clock = passing.entered(inner.path), holder, holder
        declarer = nodes.Declarer()
        declarer.node(
            tree.Command(form.span, replace(form, arguments=tuple(given)), form.callee, None), inner, False
        )
        unit.templates[key] = holder.children[0]
        members.finish(declarer)
    operands = (draw(form, scope), *passing.on_arrival.values())
    return Apply(
        types.NOTHING,
        form.span,
        Primitive("spawn", partial(_request, unit.templates[key], tuple(passing.on_arrival))),
        operands,
    )


def _request(node: Node, locals: tuple[Local, ...], seed: float, *values: Any) -> SpawnRequest:
    return SpawnRequest(node, dict(zip(locals, values, strict=True)), seed)
