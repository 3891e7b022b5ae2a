"""Answers in the protocol's own types."""

from __future__ import annotations

from lsprotocol import types as lsp

from gaffe._base.regions import Region
from gaffe._lsp import descriptions
from gaffe._lsp.check_messages import Message
from gaffe._lsp.completion import Offer, offers
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.names import Names, current_argument
from gaffe._lsp.outline import Symbol
from gaffe._lsp.positions import Place
from gaffe._score.declarations import EventKind, NodeKind, Parameter

_Kind = lsp.CompletionItemKind
_KINDS = {
    Parameter: _Kind.Property,
    NodeKind: _Kind.Class,
    EventKind: _Kind.Event,
    Region: _Kind.Constant,
    type(None): _Kind.Keyword,
}
_KINDS_BY_ROLE = {"action": _Kind.Function, "actor": _Kind.Class}
_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def range_of(ends: tuple[Place, Place]) -> lsp.Range:
    return lsp.Range(lsp.Position(*ends[0]), lsp.Position(*ends[1]))


def markdown(text: str) -> lsp.MarkupContent:
    return lsp.MarkupContent(lsp.MarkupKind.Markdown, text)


def diagnostic(message: Message) -> lsp.Diagnostic:
    severity = _SEVERITIES[message["severity"]]
    return lsp.Diagnostic(range_of(message["ends"]), message["text"], severity, source="gaffe")


def completions(names: Names) -> list[lsp.CompletionItem]:
    cursor = Cursor(names.project.outline.source.text, names.offset)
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


def signature(names: Names) -> lsp.SignatureHelp | None:
    call = Cursor(names.project.outline.source.text, names.offset).call
    if call is None or (callee := names.callee(call.lead, call.callee)) is None:
        return None
    current = current_argument(call, names.arguments(call))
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
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
