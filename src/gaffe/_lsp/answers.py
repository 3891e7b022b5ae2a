"""Answers in the protocol's own types."""

from __future__ import annotations

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from gaffe._base.regions import Region
from gaffe._lsp import descriptions
from gaffe._lsp.check_messages import Message, Place
from gaffe._lsp.completion import Offer, offers
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.names import Names, last_argument
from gaffe._lsp.scopes import Symbol
from gaffe._score.declarations import EventKind, NodeKind, Parameter

_Kind = lsp.CompletionItemKind
_KINDS = {
    Parameter: _Kind.Property,
    NodeKind: _Kind.Class,
    EventKind: _Kind.Event,
    Region: _Kind.Constant,
    type(None): _Kind.Keyword,
}
_KINDS_BY_ROLE = {"action": _Kind.Function, "function": _Kind.Function, "actor": _Kind.Class}
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def range_of(ends: tuple[Place, Place], codec: PositionCodec) -> lsp.Range:
    return lsp.Range(*(lsp.Position(line, codec.client_num_units(before)) for line, before in ends))


def markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


def diagnostic(message: Message, codec: PositionCodec) -> lsp.Diagnostic:
    severity = _SEVERITIES[message["severity"]]
    return lsp.Diagnostic(range_of(message["ends"], codec), message["text"], severity, source="gaffe")


def completions(cursor: Cursor, names: Names) -> list[lsp.CompletionItem]:
    return [_item(offer, rank) for rank, offer in enumerate(offers(cursor, names))]


def _item(offer: Offer, rank: int) -> lsp.CompletionItem:
    thing = offer.thing
    if isinstance(thing, Symbol):
        kind = _KINDS_BY_ROLE.get(thing.role, _Kind.Variable)
    else:
        kind = _KINDS.get(type(thing), _Kind.Function)
    return lsp.CompletionItem(
        offer.text.strip(),
        kind=kind,
        detail=descriptions.headline(thing) if thing else None,
        documentation=markdown(descriptions.summary(thing)) if thing else None,
        insert_text=offer.text,
        sort_text=f"{rank:05}",
    )


def signature(cursor: Cursor, names: Names) -> lsp.SignatureHelp | None:
    call, statement = cursor.call, cursor.statement
    if call is None or statement is None or (callee := names.callee(call, statement)) is None:
        return None
    current = last_argument(call, names.arguments(call, statement))
    shown = descriptions.own_parameters(callee)
    shown += [current] if current and current not in shown else []
    text, parameters = f"{callee.name}(", list[lsp.ParameterInformation]()
    for argument in shown:
        text += ", " * bool(parameters)
        label = descriptions.label(argument)
        ends = _length(text), _length(text + label)
        parameters.append(lsp.ParameterInformation(ends, markdown(descriptions.details(argument))))
        text += label
    information = lsp.SignatureInformation(f"{text})", markdown(descriptions.summary(callee)), parameters)
    return lsp.SignatureHelp([information], 0, shown.index(current) if current else len(shown))


def _length(text: str) -> int:
    """The labels of a signature are always counted in UTF-16."""
    return int(PositionCodec().client_num_units(text))
