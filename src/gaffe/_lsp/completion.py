"""What may be written at the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gaffe._base.regions import Region
from gaffe._library import catalog
from gaffe._library.settings import ANIME, SETTINGS
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.names import Argument, Names, Thing, holds_members, holds_nodes, last_argument
from gaffe._lsp.scopes import Symbol
from gaffe._score import types
from gaffe._score.declarations import Function, Parameter
from gaffe._syntax import tree


class Offer(NamedTuple):
    """One completion. With no `thing` it is a keyword, or one of an argument's words."""

    text: str
    thing: Thing | None = None


def offers(cursor: Cursor, names: Names) -> list[Offer]:
    """The completions, the likeliest first. The editor picks those that fit what has been typed."""
    found: dict[str, Offer] = {}
    for offer in _offers(cursor, names):
        if not (offer.text.startswith("_") and isinstance(offer.thing, Parameter)):
            found.setdefault(offer.text, offer)
    return list(found.values())


def _settings_after(start: str) -> Iterator[Offer]:
    """The settings that go on from the start of a statement, such as `scenery.`."""
    for name, setting in SETTINGS.parameter.items():
        if name.startswith(start):
            yield Offer(name.removeprefix(start), setting)


def _offers(cursor: Cursor, names: Names) -> Iterator[Offer]:
    statement, path = cursor.statement, cursor.path
    target = statement.target if isinstance(statement, tree.Setting) else None
    if statement is None or (isinstance(path, tree.Name) and path is target):
        yield from _statements(names)
    elif isinstance(path, tree.Member):
        owner = names.value_of(path.owner)
        if path is target and names.scope.parent is None:
            yield from _settings_after(f"{path.owner.span.text}.")
        elif owner is None and path.owner.span.text == "hit":
            yield from _things(catalog.EVENTS["hit"].parameters)
        else:
            yield from _things(names.members(owner))
    elif isinstance(statement, tree.Handler) and path is statement.event.callee:
        yield from _things(catalog.EVENTS.values())
    elif path and (path is getattr(statement, "name", None) or _is_parameter(path, statement)):
        return  # This is a new name.
    elif isinstance(statement, tree.ForEach) and not statement.values.span.text:
        yield Offer("in")
    elif call := cursor.call:
        yield from _in_call(call, names.arguments(call, statement), path, names)
    else:
        yield from _values(names, SETTINGS.parameter.get(target.span.text) if target else None)


def _is_parameter(name: tree.Form, statement: tree.Statement) -> bool:
    return any(each.name is name for each in getattr(statement, "parameters", None) or ())


def _statements(names: Names) -> Iterator[Offer]:
    keywords = ["let", "for", "if", "else", "action"]
    if holds_members(names.scope):
        yield from _things(names.commands())
        # Their actions are statements: `nemo.swim();`.
        actors = {each.name for each in names.routines("actor")}
        yield from _things(
            each for each in names.values() if isinstance(each, Symbol) and each.word in actors
        )
    if holds_nodes(names.scope):
        yield from _things(names.kinds())
        keywords += ["var", "actor", "on"]
    if names.scope.parent is None:
        yield from _settings_after("")
        yield Offer(ANIME.name, ANIME)
        keywords += ["param", "import"]
    yield from map(Offer, keywords)


def _in_call(
    call: tree.Call, arguments: list[Argument], typed: tree.Name | None, names: Names
) -> Iterator[Offer]:
    current = last_argument(call, arguments)
    may_be_label = any(each.value is typed and each.name is None for each in call.arguments)
    if current is not None or not may_be_label:
        yield from _values(names, current if isinstance(current, Parameter) else None)
    if may_be_label:
        given = {each.name.text for each in call.arguments if each.name}
        yield from (Offer(f"{each.name}: ", each) for each in arguments if each.name not in given)


def _values(names: Names, wanted: Parameter | None) -> Iterator[Offer]:
    takes = wanted.arg_type.types if wanted else ()
    values = [*names.values(), *catalog.FUNCTIONS.values()]
    if wanted:
        yield from (Offer(word) for word in wanted.arg_type.words if word.isidentifier())
    if wanted and wanted.declares:
        yield from _things(names.kinds())
    if types.TRUTH in takes:
        yield from map(Offer, ("true", "false"))
    if types.REGION in takes:
        yield from _things(each for each in values if isinstance(each, Region))
    for result in (types.EASE, types.TRANSITION):
        fitting = [each for each in values if isinstance(each, Function) and each.result == result]
        if result in takes:
            yield from _things(fitting)
        elif takes:
            values = [each for each in values if each not in fitting]
    yield from _things(values)
    yield from map(Offer, ("true", "false", "and", "or", "not"))


def _things(things: Iterable[Thing]) -> Iterator[Offer]:
    return (Offer(each.name, each) for each in things)
