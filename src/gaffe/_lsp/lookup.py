"""What a name in a script means, and where it is defined."""

from __future__ import annotations

import re
from dataclasses import replace

from gaffe._base.regions import Region
from gaffe._base.source import Source, Span
from gaffe._library.settings import SETTINGS
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.names import Names, Thing, last_argument, named
from gaffe._lsp.scopes import Symbol
from gaffe._lsp.script_files import ScriptFiles, regions_in
from gaffe._score.declarations import Parameter
from gaffe._syntax import tree


def word_at(files: ScriptFiles, offset: int) -> Cursor:
    """The cursor on the name or string at this offset, or just before it."""
    cursor = Cursor(files.top, offset)
    return cursor if cursor.word else Cursor(files.top, offset - 1)


def meaning(files: ScriptFiles, cursor: Cursor) -> Thing | None:
    word, path, statement = cursor.word, cursor.path, cursor.statement
    if isinstance(word, tree.String):
        return named(word.value, files.regions)
    if word is None or path is None or statement is None:
        return None
    if defined := cursor.scope.defined.get(statement):
        for symbol in (defined, *defined.parameters):
            if symbol.span == word.span:
                return symbol
    names = Names(files, cursor.scope, cursor.offset)
    if (call := cursor.call) and (parameter := _parameter_meant(word, call, statement, names)):
        return parameter
    if call and any(argument.name is word for argument in call.arguments):
        return None
    for form in cursor.forms:
        if isinstance(form, tree.Call) and form.callee is path:
            return names.callee(form, statement)
    if isinstance(statement, tree.Setting) and statement.target in cursor.forms:
        setting = None if cursor.scope.parent else SETTINGS.parameter.get(statement.target.span.text)
        # A command whose brackets are not yet typed reads as the start of a setting.
        return setting or names.value_of(path) or named(word.text, [*names.commands(), *names.kinds()])
    return names.value_of(path)


def _parameter_meant(
    word: tree.Name, call: tree.Call, statement: tree.Statement, names: Names
) -> Thing | None:
    """The parameter that the word labels, or that offers the word, as `align` does `left`."""
    for count, argument in enumerate(call.arguments, 1):
        if word in (argument.name, argument.value):
            so_far = replace(call, arguments=call.arguments[:count])
            parameter = last_argument(so_far, names.arguments(call, statement))
            if word is argument.name:
                return parameter
            if isinstance(parameter, Parameter) and word.text in parameter.arg_type.words:
                own = names.value_of(word)
                return None if isinstance(own, Symbol) and own.role != "node" else parameter
    return None


def definition(files: ScriptFiles, cursor: Cursor) -> Span | None:
    """Where the word is defined. The name of an import or of the region file leads to that file."""
    word = cursor.word
    if isinstance(word, tree.String) and (
        isinstance(cursor.statement, tree.Import) or word is files.region_file
    ):
        source = files.named_file(word)
        return Span(source) if source else None
    found = meaning(files, cursor)
    return found.span if isinstance(found, Symbol | Region) else None


def point_definition(source: Source, offset: int) -> Span | None:
    """Where the point at this offset of a region file is defined."""
    words = re.finditer(r"[^\n,={}!#;]+", source.text)
    name = next((word[0].strip() for word in words if word.start() <= offset <= word.end()), "")
    return next(
        (each.span for region in regions_in(source) for each in region.points if each.name == name), None
    )
