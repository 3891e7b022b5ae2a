"""Unrolls `for`, and an `if` whose condition is constant."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from gaffe._base.diagnostics import AlreadyReported, Fault
from gaffe._compiler.expressions import condition, expression
from gaffe._compiler.folding import apply, rounds_of
from gaffe._compiler.names import as_list
from gaffe._compiler.scope import Ambiguous, BoundFunction, Lazy, Scope
from gaffe._model.operators import ROUNDS, Range, meaning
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
    values: Sequence[Any] = rounds_of(listed) or constant(listed, loop.values, "what a `for` runs over")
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
        inner.names[loop.name.text] = (
            value if isinstance(value, Expr) else Constant(element, listed.span, value)
        )
        yield inner


def declaring_rounds(loop: tree.ForEach, scope: Scope) -> Iterator[Scope]:
    """As `rounds`. If it cannot be unrolled, the lack of the lists that it would make is no further error."""
    try:
        yield from rounds(loop, scope)
    except (Fault, AlreadyReported):
        named = (each for each in tree.walk(loop) if isinstance(each, tree.Definition | tree.Command))
        scope.unit.unread.update(each.name.text for each in named if each.name)
        raise


def only_makes_lists(statement: tree.Statement) -> bool:
    """Whether it is a `for` with nothing in it but `let`s and more such loops."""
    return (
        isinstance(statement, tree.ForEach)
        and bool(body := statement.body.statements)
        and all(isinstance(each, tree.Definition) or only_makes_lists(each) for each in body)
    )


def offer_lists(rounds: list[Scope], scope: Scope) -> None:
    """Lets the name of each `var` and `let` of a loop's rounds mean the list of them, around the loop."""
    found: dict[str, list[Lazy]] = {}
    for inner in rounds:
        for name, entry in (inner.lists | inner.names).items():
            if isinstance(entry, Lazy):
                found.setdefault(name, []).append(entry)
    for name, items in found.items():
        listed = Lazy(scope.unit, name, items[0].span, partial(_list_of, items))
        listed.rounds = tuple(items)
        scope.lists[name] = Ambiguous((name, name)) if name in scope.lists else listed


def _list_of(rounds: list[Lazy]) -> Expr:
    items = [each.force() for each in rounds]
    kind, primitive = meaning("[,]", [each.type for each in items])
    is_constant = all(isinstance(each, Constant) for each in items)
    return apply(kind, items[0].span, primitive if is_constant else ROUNDS, items)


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
            is_function = statement.parameters is not None
            entry = BoundFunction(statement, scope) if is_function else expression(statement.value, scope)
            scope.define(statement.name, entry)
        else:
            yield statement, scope
