"""What the word under the cursor means, and where it is defined."""

from __future__ import annotations

import re

from gaffe._base.regions import Region
from gaffe._base.source import Source, Span
from gaffe._library.settings import SETTINGS
from gaffe._lsp.cursor import Cursor, split_path
from gaffe._lsp.names import Names, Thing, named
from gaffe._lsp.outline import Outline, Symbol
from gaffe._lsp.project import regions_in
from gaffe._syntax.tokens import Token


def meaning(names: Names) -> tuple[Span, Thing] | None:
    outline = names.project.outline
    if (at := _token_at(outline, names.offset)) is None:
        return None
    token = outline.tokens[at]
    if token.kind == "STRING":
        thing: Thing | None = named(token.text[1:-1], names.project.regions)
    else:
        defined = (each for each in outline.symbols if each.span.start == token.start)
        thing = next(defined, None) or _use(token, outline.tokens[at + 1 : at + 4], names)
    return (Span(outline.source, token.start, token.end), thing) if thing else None


def definition(names: Names) -> Span | None:
    """Of the name of an imported file or the region file, that file."""
    outline = names.project.outline
    at = _token_at(outline, names.offset)
    if at is not None and outline.tokens[at] in (*outline.imports, outline.regions):
        source = names.project.named_file(outline.tokens[at], outline)
        if source is not None:
            return Span(source)
    found = meaning(names)
    return found[1].span if found and isinstance(found[1], Symbol | Region) else None


def point_definition(source: Source, offset: int) -> Span | None:
    """In a region file."""
    words = re.finditer(r"[^\n,={}!#;]+", source.text)
    name = next((word[0].strip() for word in words if word.start() <= offset <= word.end()), "")
    return next(
        (each.span for region in regions_in(source) for each in region.points if each.name == name), None
    )


def _token_at(outline: Outline, offset: int) -> int | None:
    for at, token in enumerate(outline.tokens):
        if token.start <= offset <= token.end and (token.is_word or token.kind == "STRING"):
            return at
    return None


def _use(token: Token, after: list[Token], names: Names) -> Thing | None:
    cursor = Cursor(names.project.outline.source.text, token.end)
    lead, path = split_path([*cursor.before, token])
    following, call = after[0].text if after else "", cursor.call
    if not path:
        return None
    if not lead and names.block.parent is None:
        written = ".".join(path) + "".join(each.text for each in after)
        if setting := SETTINGS.parameter.get(written.partition("=")[0]):
            return setting
    if following == ":" and call and not call.arguments[-1]:
        return named(token.text, names.arguments(call))
    if not lead and after and after[0].is_word:
        return names.callee([token], [following])
    if following == "(" or [each.text for each in lead] == ["on"]:
        return names.callee(lead, path)
    return names.at_path(path) or (None if lead else names.callee(lead, path))
