"""Refuses loops that pass a limit only together, before the first of them is unrolled."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

from gaffe._base.diagnostics import AlreadyReported, Fault
from gaffe._compiler.expressions import expression
from gaffe._compiler.scope import Lazy, Scope
from gaffe._model.operators import Range
from gaffe._score.expressions import Constant
from gaffe._syntax import tree


def check_loop_sizes(statements: Sequence[tree.Statement], scope: Scope) -> None:
    """It counts only what is certain, so it never refuses what would fit."""
    loops = [each for each in statements if isinstance(each, tree.ForEach)]
    if len(loops) < 2:
        return
    unit, nodes, unrolled = scope.unit, scope.unit.own_nodes, scope.unit.unrolled
    for loop in loops:
        more_nodes, more_statements = _least(loop, scope, _defined(statements) - scope.names.keys())
        nodes, unrolled = nodes + more_nodes, unrolled + more_statements
        unit.expect_nodes(nodes, loop.span)
        unit.expect_statements(unrolled, loop.span)


def _least(loop: tree.ForEach, scope: Scope, hidden: set[str]) -> tuple[int, int]:
    """The nodes and statements that it makes at least. The names in `hidden` have no value yet."""
    count, body = _rounds(loop.values, scope, hidden), loop.body.statements
    hidden = hidden | {loop.name.text} | _defined(body)
    inner = [_least(each, scope, hidden) for each in body if count and isinstance(each, tree.ForEach)]
    nodes = sum(isinstance(each, tree.Command) and each.name is not None for each in body)
    return count * (nodes + sum(n for n, _ in inner)), count * (len(body) + sum(n for _, n in inner))


def _defined(statements: Sequence[tree.Statement]) -> set[str]:
    return {each.name.text for each in statements if isinstance(each, tree.Definition)}


def _rounds(form: tree.Expression, scope: Scope, hidden: set[str]) -> int:
    if not any(isinstance(part, tree.Name) and part.text in hidden for part in tree.walk(form)):
        with suppress(Fault, AlreadyReported):
            values = expression(form, scope) if _is_arithmetic(form, scope, set()) else None
            if isinstance(values, Constant) and isinstance(values.value, Range):
                return max(0, math.ceil(values.value.end - values.value.start))
    return 0


def _is_arithmetic(form: tree.Expression, scope: Scope, seen: set[Lazy]) -> bool:
    """Whether it rests on numbers alone, so that it can be worked out before any node is declared."""
    if isinstance(form, tree.Operator):
        return all(_is_arithmetic(each, scope, seen) for each in form.operands)
    if not isinstance(form, tree.Name) or not (holder := scope.holder(form.text)):
        return isinstance(form, tree.Number)
    entry = holder.names.get(form.text)
    if isinstance(entry, Lazy) and entry.written and entry not in seen:
        seen.add(entry)
        return _is_arithmetic(*entry.written, seen)
    return isinstance(entry, Constant) or entry in seen
