"""Puts a name's meaning into words, from the library's declarations or the user's own lines."""

from __future__ import annotations

from itertools import takewhile

from gaffe._base.regions import Region
from gaffe._library.defaults import default_text
from gaffe._lsp.names import Argument, Thing, parameters_of
from gaffe._lsp.scopes import Symbol
from gaffe._model.placement import COMMON
from gaffe._score.declarations import REQUIRED, Builtin, NodeKind, Parameter

_LONGEST_LINE = 200


def headline(thing: Thing) -> str:
    if isinstance(thing, Symbol):
        text = " ".join(thing.wording.text.split())
        return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
    if isinstance(thing, Region):
        return f"region {thing.name}: {', '.join(point.name for point in thing.points)}"
    if isinstance(thing, Parameter):
        return f"{thing.name}: {thing.arg_type.description}"
    if isinstance(thing, NodeKind) and thing.ready_made:
        return thing.name
    return f"{thing.name}({', '.join(map(label, own_parameters(thing)))})"


def own_parameters(callee: Thing) -> list[Argument]:
    """The parameters of a callee, without the many that every node has."""
    return [each for each in parameters_of(callee) if each not in COMMON]


def label(argument: Argument) -> str:
    """An argument as a signature shows it. As in the reference, a colon marks one that may be left out."""
    if isinstance(argument, Symbol):
        return headline(argument) if argument.role == "parameter" else f"{argument.name}:"
    return argument.name + ":" * (argument.default is not REQUIRED)


def summary(thing: Thing) -> str:
    if isinstance(thing, Symbol):
        return "" if thing.role == "parameter" else _comment_above(thing)
    if isinstance(thing, Parameter):
        return "; ".join(filter(None, [thing.meaning, _default(thing)]))
    return thing.summary if isinstance(thing, Builtin) else ""


def page(thing: Thing) -> str:
    """The text of a hover, in Markdown."""
    parts = [_code(headline(thing)), summary(thing)]
    if isinstance(thing, Builtin):
        own = [each for each in thing.parameters if each not in COMMON]
        parts.append("\n".join(f"- `{each.name}`: {details(each)}" for each in own))
        parts.append(thing.example and _code(thing.example))
    return "\n\n".join(filter(None, parts))


def details(argument: Argument) -> str:
    takes = argument.arg_type.description if isinstance(argument, Parameter) else ""
    return "; ".join(filter(None, [takes, summary(argument)]))


def _code(text: str) -> str:
    return f"```gaffe\n{text}\n```"


def _default(parameter: Parameter) -> str:
    text = default_text(parameter)
    return "read-only" if parameter.read_only else text and f"`{text}` by default"


def _comment_above(symbol: Symbol) -> str:
    source = symbol.wording.source
    number, column = source.locate(symbol.wording.start)
    if source.line(number)[: column - 1].strip():
        return ""
    above = (source.line(each).strip() for each in range(number - 1, 0, -1))
    comment = list(takewhile(lambda line: line.startswith("#"), above))
    return " ".join(line.lstrip("# ") for line in reversed(comment))
