"""What may be written at the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gaffe._base.regions import Region
from gaffe._library import catalog
from gaffe._library.settings import ANIME, SETTINGS
from gaffe._lsp.cursor import Call, Cursor, label_of
from gaffe._lsp.names import Names, Thing, current_argument, holds_members, holds_nodes
from gaffe._lsp.outline import Symbol
from gaffe._score import types
from gaffe._score.declarations import Function, Parameter


class Offer(NamedTuple):
    """With no `thing` it is a keyword, or one of an argument's words."""

    text: str
    thing: Thing | None = None


def offers(cursor: Cursor, names: Names) -> list[Offer]:
    """The likeliest first. The editor picks those that fit what has been typed."""
    found: dict[str, Offer] = {}
    for offer in _offers(cursor, names) if cursor.takes_names else ():
        if not (offer.text.startswith("_") and isinstance(offer.thing, Parameter)):
            found.setdefault(offer.text, offer)
    return list(found.values())


def settings_after(words: list[str]) -> Iterator[Offer]:
    """The settings that go on from the start of a statement, such as `scenery` and a dot."""
    start = "".join(words)
    for name, setting in SETTINGS.parameter.items():
        if name.startswith(start):
            yield Offer(name.removeprefix(start), setting)


def _offers(cursor: Cursor, names: Names) -> Iterator[Offer]:
    words = [token.text for token in cursor.before]
    if not words:
        yield from _statements(names)
    elif (owner := cursor.owner) is not None:
        if names.block.parent is None and len(words) == 2:
            yield from settings_after(words)
        elif owner == ["hit"] and names.at_path(owner) is None:
            yield from _things(catalog.EVENTS["hit"].parameters)
        else:
            yield from _things(names.members(names.at_path(owner)))
    elif words == ["on"]:
        yield from _things(catalog.EVENTS.values())
    elif len(words) == 1 and words[0] != "if":
        return  # a new name
    elif words[0] == "for" and len(words) == 2:
        yield Offer("in")
    elif call := cursor.call:
        yield from _in_call(call, names)
    else:
        target = "".join(words).partition("=")[0]
        yield from _values(names, SETTINGS.parameter.get(target))


def _statements(names: Names) -> Iterator[Offer]:
    keywords = ["let", "for", "if", "else", "action"]
    if holds_members(names.block):
        yield from _things(names.commands())
        # Their actions are statements: `nemo.swim();`.
        actors = {each.name for each in names.routines("actor")}
        yield from _things(
            each for each in names.values() if isinstance(each, Symbol) and each.word in actors
        )
    if holds_nodes(names.block):
        yield from _things(names.kinds())
        keywords += ["var", "actor", "on"]
    if names.block.parent is None:
        yield from settings_after([])
        yield Offer(ANIME.name, ANIME)
        keywords += ["param", "import"]
    yield from map(Offer, keywords)


def _in_call(call: Call, names: Names) -> Iterator[Offer]:
    arguments = names.arguments(call)
    current = current_argument(call, arguments)
    given = {label_of(each) for each in call.arguments}
    if call.arguments[-1] or current is not None:
        yield from _values(names, current if isinstance(current, Parameter) else None)
    if not call.arguments[-1]:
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
