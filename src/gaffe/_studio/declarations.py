"""Finds how a node was written, and rewrites its place or adds to its block."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._base.geometry import Pair
from gaffe._base.source import Source, Span
from gaffe._model.bundles import is_bundled
from gaffe._score.expressions import Constant
from gaffe._score.score import Node
from gaffe._studio.edits import Edit, insertion, number_text
from gaffe._syntax import tree
from gaffe._syntax.parser import parse, parse_expression

_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)")
_INDENT = "  "


@lru_cache(8)
def _statements(source: Source) -> dict[int, tuple[tree.Statement, Span]]:
    """Each statement, with its span up to its `;` or `}`, by where it starts."""
    blocks = (form for form in tree.walk(parse(source)) if isinstance(form, tree.Block))
    return {each.span.start: (each, whole) for block in blocks for each, whole in block.written.items()}


def whole_span(statement: tree.Statement) -> Span:
    """The span of a statement with its body, or with its `;`."""
    return _statements(statement.span.source)[statement.span.start][1]


def declaration_of(node: Node) -> tree.Command | None:
    """The user's statement that declares a node. A joint that was found, for one, has none."""
    if is_bundled(node.span.source) or (node.parent is not None and node.parent.span == node.span):
        return None
    statement, _ = _statements(node.span.source).get(node.span.start, (None, None))
    # What a puppet loads has the puppet's span, also where it lies in a joint that is declared.
    is_own = isinstance(statement, tree.Command) and statement.word == (node.actor or node.kind.name)
    return statement if is_own and isinstance(statement, tree.Command) else None


def users_declaration(node: Node) -> tree.Command:
    if (command := declaration_of(node)) is None:
        raise Fault(f"`{node.name}` is not declared in the script", "change it where it comes from")
    return command


def constant_of(node: Node, name: str) -> Any:
    """The value that a property was given, if that is known before the film runs, and else None."""
    return given.value if isinstance(given := node.given.get(name), Constant) else None


def arguments_of(node: Node) -> dict[str, tree.Expression]:
    """What its declaration gives to its properties, as written."""
    if (command := declaration_of(node)) is None:
        return {}
    in_order = iter(parameter.name for parameter in node.kind.parameters if not parameter.named)
    return {
        argument.name.text if argument.name else next(in_order, ""): argument.value
        for argument in command.call.arguments
        if argument.name or not node.actor
    }


def literal_place(node: Node) -> tuple[Span, Span] | None:
    """The two plain numbers that give its `at`, or its `x` and `y`."""
    written = arguments_of(node)
    return literal_pair(written.get("at")) or plain_pair(
        written[name].span for name in "xy" if name in written
    )


def literal_pair(form: tree.Expression | None) -> tuple[Span, Span] | None:
    if isinstance(form, tree.Operator) and form.symbol == "(,)":
        return plain_pair(half.span for half in form.operands)
    return None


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


def put_inside(parent: tree.Command, statement: str) -> Edit:
    """Adds a statement at the end of the parent's block, laid out like the text around it."""
    source, end = parent.span.source, whole_span(parent).end - 1
    line, column = source.locate(parent.span.start)
    before = source.line(line)[: column - 1]
    margin = before[: len(before) - len(before.lstrip())]
    inner = margin + ("\t" if "\t" in margin else _INDENT)
    if parent.body is None:
        block = f" {{ {statement} }}" if before.strip() else f" {{\n{inner}{statement}\n{margin}}}"
        return Edit(Span(source, end, end + 1), block)
    line, column = source.locate(end)
    if source.line(line)[: column - 1].strip():
        return insertion(source, end, f"{'' if source.text[end - 1] == ' ' else ' '}{statement} ")
    return insertion(source, end - column + 1, f"{inner}{statement}\n")


def check_name(name: str) -> None:
    """Refuses what a script could not use as a name."""
    if not is_name(name):
        raise Fault(f"`{name}` cannot be a name", "use letters, digits and `_`, and start with a letter")


def is_name(name: str) -> bool:
    try:
        return name.isidentifier() and isinstance(parse_expression(Source("<name>", name)), tree.Name)
    except ScriptError:
        return False
