"""Compiles a whole script: its settings, its declarations and its `anime`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from gaffe._base.diagnostics import Fault, Report, listing, suggest
from gaffe._base.files import Files
from gaffe._base.source import Source, Span
from gaffe._compiler import arguments, definitions, members, names
from gaffe._compiler.census import Census, WithinLimit
from gaffe._compiler.dialect import why_timed
from gaffe._compiler.expressions import expression, setting
from gaffe._compiler.nodes import Declarer
from gaffe._compiler.preparing import Preparing
from gaffe._compiler.scope import Lazy, Scope
from gaffe._compiler.unit import Unit
from gaffe._library import catalog, timing
from gaffe._library.sets import FILM
from gaffe._library.settings import ANIME, SETTINGS
from gaffe._score import types
from gaffe._score.expressions import Constant, Expr, Read
from gaffe._score.score import Compound, Score
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_expression, parse_script
from gaffe._syntax.regions import parse_regions


@dataclass(frozen=True)
class Compiled:
    score: Score
    params: Mapping[str, Constant]
    _scope: Scope

    def expression(self, source: Source) -> Expr:
        """An expression that sees the names which the end of `anime` sees. Raises ScriptError."""
        report = self._scope.unit.report = Report()
        with report.catching(Span(source)):
            checked = expression(parse_expression(source), self._scope)
        report.raise_errors()
        # Nothing is worked out from a property that stands alone, so it may give whatever it holds.
        return replace(checked, fits=None) if isinstance(checked, Read) else checked


def compile_script(
    source: Source,
    files: Files,
    report: Report,
    params: Mapping[str, Any],
    open_shot: Callable[[Path], Any],
    loaded: dict[object, Any],
) -> Compiled:
    """Raises ScriptError with all that it found; warnings alone are left in the report.

    `loaded` keeps the files that it loads, and may come from an earlier compile with the same `files`.
    """
    try:
        return _compile(source, Unit(files, report, params, open_shot, loaded, census=Census()))
    except WithinLimit:
        report.clear()
        return _compile(source, Unit(files, report, params, open_shot, loaded))


def _compile(source: Source, unit: Unit) -> Compiled:
    report = unit.report
    script = parse_script(source, report)
    unit.identities.add(script)
    unit.unread |= script.unread
    unit.imports[(source.folder / Path(source.name).name).resolve()] = None
    root = unit.add_node("", FILM, script.span, None)
    for kind in catalog.READY_MADE:
        unit.ready_made[kind.name] = unit.add_node(kind.name, kind, script.span, None)
    scope = unit.inside[root] = definitions.file_scope(unit)
    anime, declarer = _find_anime(script, unit), Declarer()
    rest = declarer.define([each for each in script.statements if not _is_anime(each)], scope)
    unit.why_timed = why_timed(script, unit.imported)
    _check_params(script, unit)
    _read_settings([each for each in rest if isinstance(each, tree.Setting)], scope)
    for statement, _ in declarer.declare(
        [each for each in rest if not isinstance(each, tree.Setting)], scope
    ):
        _refuse_outside(statement, unit)
    members.finish(declarer)
    inside = scope.inner()
    body = tuple(members.members_of(anime.body if anime else None, inside))
    while unit.postponed:
        unit.postponed.pop(0)()
    header = _header(anime, script, scope)
    report.raise_errors()
    settings = {
        name: value for name, lazy in unit.settings.items() if isinstance(value := lazy.force(), Constant)
    }
    span, size = (anime or script).span, (header["width"], header["height"])
    pipe = Compound(span, timing.PIPE, {}, body)
    score = Score(
        span,
        unit.timed,
        header["prefix"],
        size,
        settings["fps"].value,
        settings,
        tuple(unit.nodes),
        root,
        unit.ready_made,
        tuple(unit.templates.values()),
        pipe,
    )
    return Compiled(score, unit.param_values, inside)


def _is_anime(statement: tree.Statement) -> bool:
    return isinstance(statement, tree.Command) and statement.word == "anime"


def _find_anime(script: tree.Script, unit: Unit) -> tree.Command | None:
    anime = None
    for statement in script.statements:
        if anime and _is_anime(statement):
            hint = f"the first is at {anime.span.position}; give this one a script of its own"
            unit.report.error(statement.span, "there can be only one `anime`", hint)
        elif anime and isinstance(statement, tree.Setting | definitions.Defining | tree.Command):
            is_member = isinstance(statement, tree.Command) and statement.name is None
            if not is_member:
                unit.report.error(
                    statement.span, "nothing may follow `anime`", "move this up, before `anime`"
                )
        elif isinstance(statement, tree.Command) and _is_anime(statement):
            anime = statement
    return anime


def _refuse_outside(statement: tree.Statement, unit: Unit) -> None:
    if isinstance(statement, tree.Command) and (near := suggest(statement.word, ["anime"])):
        unit.report.error(statement.call.callee.span, f"`{statement.word}` is not known", *near)
    elif isinstance(statement, tree.Command) and statement.word in catalog.NODE_KINDS:
        unit.report.error(statement.span, "this node has no name", f"write `{statement.word} name(...)`")
    else:
        unit.report.error(
            statement.span, "this stands outside `anime`", "move it between the braces of `anime`"
        )


def _header(anime: tree.Command | None, script: tree.Script, scope: Scope) -> dict[str, Any]:
    report, usual = scope.unit.report, 'write `anime("name", 640, 360) { ... }`'
    if anime is None:
        if not report.errors:
            report.error(script.span, "this script has no `anime`", usual)
        return {}
    if anime.body is None:
        report.error(anime.span, "`anime` needs a block", usual)
    with report.catching(anime.span):
        forms = arguments.match(anime.call, ANIME.parameters, scope)[0]
        given = arguments.check_all(forms, ANIME.parameters, scope).finish()
        return {name: value.value for name, value in given.items() if isinstance(value, Constant)}
    return {}


def _check_params(script: tree.Script, unit: Unit) -> None:
    known = [
        each.name.text
        for each in script.statements
        if isinstance(each, tree.Definition) and each.keyword == "param"
    ]
    for name in unit.params:
        if name not in known and not unit.excuses(name):
            usual = f"it has {listing(known, 'and')}" if known else f"declare it: `param {name} = ...;`"
            unit.report.error(
                script.span, f"this script has no param `{name}`", *suggest(name, known) or [usual]
            )


def _read_settings(statements: list[tree.Setting], scope: Scope) -> None:
    unit, root = scope.unit, scope.owner
    written: dict[str, tree.Setting] = {}
    for statement in statements:
        name = "".join(statement.target.span.text.split())
        if name in written:
            unit.report.error(
                statement.target.span,
                f"`{name}` is set twice",
                f"the first is at {written[name].span.position}",
            )
        elif name in SETTINGS.parameter:
            written[name] = statement
        else:
            usual = f"the settings are {listing(SETTINGS.parameter, 'and')}; `let` defines a name of your own"
            if names.starts_with_own_name(statement.target, scope):
                usual = "give it in the declaration, or with `set(...)` inside `anime`"
            if isinstance(call := statement.value, tree.Call) and call.callee.span.text in catalog.NODE_KINDS:
                usual = f"declare a node with its kind first: `{call.callee.span.text} {name}(...);`"
            unit.lacks_names |= name.lower().startswith("scenery")
            unit.report.error(
                statement.target.span,
                f"there is no setting `{name}`",
                *suggest(name, SETTINGS.parameter) or [usual],
            )
    places = {name: statement.value.span for name, statement in written.items()}
    if "ease" in places and not unit.timed:
        hint = "give the sizes a unit, as in `pipe(2s)`, to make this a timed script"
        unit.report.warn(places["ease"], "a counted script moves in even steps, whatever the `ease`", hint)
    for name, parameter in SETTINGS.parameter.items():
        make: Callable[[], Expr] = partial(Constant, types.NOTHING, root.span, parameter.default)
        if name in written:
            make = partial(arguments.argument, written[name].value, replace(parameter, constant=True), scope)
        unit.settings[name] = Lazy(unit, name, places.get(name, root.span), make)
    for name, place in places.items():
        with unit.report.catching(place):
            value = unit.settings[name].force()
            if name in FILM.parameter:
                root.given[name] = value
    with unit.report.catching(root.span):
        root.prepared = Preparing(unit, FILM, root.span, root.given, places).run()
    if "scenery.regions" in places:
        _read_regions(places["scenery.regions"], scope)
    unit.lacks_names |= "regions" in unit.unread


def _read_regions(place: Span, scope: Scope) -> None:
    unit, root = scope.unit, scope.owner
    was_whole, unit.lacks_names = not unit.lacks_names, True
    with unit.report.catching(place):
        path = unit.files.find(setting("scenery.regions", scope), place.source.folder, unit.warn_at(place))
        unit.regions = parse_regions(unit.files.read_source(path), unit.report)
        unit.lacks_names = not was_whole
        if root.prepared is not None:
            root.prepared = replace(root.prepared, regions=tuple(filter(None, unit.regions.values())))
        elif not unit.report.errors:
            raise Fault("regions need a scenery", 'name its picture: `scenery = "a.png";`')
