"""Finds how a node was written, and rewrites its place."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._base.geometry import Pair
from gaffe._base.source import Source, Span
from gaffe._model.bundles import is_bundled
from gaffe._score.score import Node
from gaffe._studio.edits import Edit, number_text
from gaffe._syntax import tree
from gaffe._syntax.parser import parse, parse_expression

_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)")


@lru_cache(8)
def _statements(source: Source) -> dict[int, tuple[tree.Statement, Span]]:
    """Each statement, with its span up to its `;` or `}`, by where it starts."""
    blocks = (form for form in tree.walk(parse(source)) if isinstance(form, tree.Block))
    return {each.span.start: (each, whole) for block in blocks for each, whole in block.written.items()}


def whole_span(statement: tree.Statement) -> Span:
    """The span of a statement with its body, or with its `;`."""
    return _statements(statement.span.source)[statement.span.start][1]


def declaration_of(node: Node) -> tree.Command | None:
    """The user's statement that declares a node. A joint of a skeleton file, for one, has none."""
    if is_bundled(node.span.source) or (node.parent is not None and node.parent.span == node.span):
        return None
    statement, _ = _statements(node.span.source).get(node.span.start, (None, None))
    return statement if isinstance(statement, tree.Command) else None


def literal_place(node: Node) -> tuple[Span, Span] | None:
    """The two plain numbers that give its `at`, or its `x` and `y`."""
    if (command := declaration_of(node)) is None:
        return None
    in_order = iter(parameter.name for parameter in node.kind.parameters if not parameter.named)
    written = {
        argument.name.text if argument.name else next(in_order, ""): argument.value
        for argument in ([] if node.actor else command.call.arguments)
    } | {argument.name.text: argument.value for argument in command.call.arguments if argument.name}
    at = written.get("at")
    halves = (
        at.operands
        if isinstance(at, tree.Operator) and at.symbol == "(,)"
        else [written[name] for name in "xy" if name in written]
    )
    return plain_pair(half.span for half in halves)


def plain_pair(halves: Iterable[Span]) -> tuple[Span, Span] | None:
    spans = [half for half in halves if _NUMBER.fullmatch(half.text)]
    return (spans[0], spans[1]) if len(spans) == 2 else None


def value_of(place: tuple[Span, Span]) -> Pair:
    return complex(*(float("".join(span.text.split())) for span in place))


def moved(place: tuple[Span, Span], to: Pair) -> list[Edit]:
    """The edits that give two numbers new values. One that keeps its value keeps its spelling."""
    old = value_of(place)
    halves = zip(place, (old.real, old.imag), (to.real, to.imag), strict=True)
    return [Edit(span, number_text(new)) for span, was, new in halves if new != was]


def check_name(name: str) -> None:
    """Refuses what a script could not use as a name."""
    if not (name.isidentifier() and _reads_as_name(name)):
        raise Fault(f"`{name}` cannot be a name", "use letters, digits and `_`, and start with a letter")


def _reads_as_name(name: str) -> bool:
    try:
        return isinstance(parse_expression(Source("<name>", name)), tree.Name)
    except ScriptError:
        return False
