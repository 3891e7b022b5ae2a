"""Unrolls `for`, and an `if` whose condition is constant."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._compiler.expressions import condition, expression
from gaffe._compiler.names import as_list
from gaffe._compiler.scope import Scope
from gaffe._model.operators import Range
from gaffe._score import types
from gaffe._score.expressions import Constant, Expr
from gaffe._syntax import tree


def rounds(loop: tree.ForEach, scope: Scope) -> Iterator[Scope]:
    """A scope for each round. What would pass a limit is refused before any is unrolled."""
    listed = as_list(expression(loop.values, scope))
    element = listed.type.element
    if element is None:
        raise Fault(
            f"`for` takes a range or a list, not {listed.type}",
            "write `0..5` or `[a, b]`",
            span=loop.values.span,
        )
    values: Sequence[Any] = constant(listed, loop.values, "what a `for` runs over")
    count = len(values)
    if isinstance(values, Range):
        if element != types.NUMBER:
            raise Fault(
                "a `for` counts plain numbers",
                "count from 0, and multiply inside: `i * 0.1s`",
                span=loop.values.span,
            )
        count = max(0, math.ceil(values.end - values.start))
    copies = scope.path.copies * count
    nodes = sum(isinstance(each, tree.Command) and each.name is not None for each in loop.body.statements)
    unit, statements = scope.unit, max(1, len(loop.body.statements))
    unit.unrolled += count * statements
    unit.expect_nodes(max(copies * nodes, unit.own_nodes + count * nodes), loop.span)
    unit.expect_statements(max(copies * statements, unit.unrolled), loop.span)
    for number in range(count):
        inner = scope.inner(seed_path=(*scope.path.seed_path, number), copies=copies)
        value = values.start + Fraction(number) if isinstance(values, Range) else values[number]
        inner.subscript = f"{scope.subscript}[{number}]"
        inner.names[loop.name.text] = Constant(element, listed.span, value)
        yield inner


def constant(value: Expr, form: tree.Form, what: str) -> Any:
    if not isinstance(value, Constant):
        raise Fault(
            f"{what} must be known before the film runs",
            "write a value, a `let` or a `param`",
            span=form.span,
        )
    return value.value


def chosen(branch: tree.Branch, scope: Scope) -> tree.Block | None:
    holds = constant(condition(branch.condition, scope), branch.condition, "this condition")
    return branch.then if holds else branch.otherwise


def unrolled(block: tree.Block, scope: Scope) -> Iterator[tuple[tree.Statement, Scope]]:
    """The plain statements of a block that has no time of its own, such as that of `keys`."""
    for statement in block.statements:
        if isinstance(statement, tree.ForEach):
            for inner in rounds(statement, scope):
                yield from unrolled(statement.body, inner)
        elif isinstance(statement, tree.Branch):
            if side := chosen(statement, scope):
                yield from unrolled(side, scope.inner())
        elif isinstance(statement, tree.Definition) and statement.keyword == "let":
            scope.define(statement.name, expression(statement.value, scope))
        else:
            yield statement, scope
