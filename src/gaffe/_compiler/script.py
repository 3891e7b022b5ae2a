"""Compiles a whole script: its settings, its declarations and its `anime`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gaffe._base import limits
from gaffe._base.diagnostics import Report, listing, suggest
from gaffe._base.files import Files
from gaffe._base.source import Source, Span
from gaffe._compiler import arguments, definitions, members
from gaffe._compiler.arrivals import hide_until_arrival
from gaffe._compiler.dialect import why_timed
from gaffe._compiler.expressions import expression
from gaffe._compiler.nodes import Declarer
from gaffe._compiler.scope import Scope
from gaffe._compiler.settings import read_settings
from gaffe._compiler.size_estimate import SizeEstimate
from gaffe._compiler.unit import Unit
from gaffe._library import catalog
from gaffe._library.directing.casts import note_entrances
from gaffe._library.nodes.scenes import FILM
from gaffe._library.settings import ANIME
from gaffe._model import timing
from gaffe._score.expressions import Constant, Expr, Read
from gaffe._score.score import Compound, Score
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_expression, parse_script


@dataclass(frozen=True)
class Compiled:
    score: Score
    params: Mapping[str, Constant]
    scripts: tuple[Path, ...]  # its own resolved path, and then those of all that it imports
    _scope: Scope

    @limits.deep_recursion()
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
    compiled = _compile(source, Unit(files, report, params, open_shot, loaded, estimate=SizeEstimate()))
    if compiled is None:
        report.clear()
        compiled = _compile(source, Unit(files, report, params, open_shot, loaded))
    assert compiled is not None
    return compiled


def _compile(source: Source, unit: Unit) -> Compiled | None:
    """None if the script was so large that parts of it were only counted."""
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
    read_settings([each for each in rest if isinstance(each, tree.Setting)], scope)
    for statement, _ in declarer.declare(
        [each for each in rest if not isinstance(each, tree.Setting)], scope
    ):
        _refuse_outside(statement, unit)
    members.finish(declarer)
    inside = scope.inner()
    body = tuple(members.members_of(anime.body if anime else None, inside))
    while unit.postponed and not (unit.estimate and unit.estimate.is_done):
        unit.postponed.pop(0)()
    if unit.estimate and unit.estimate.is_running:
        return None
    header = _header(anime, script, scope)
    report.raise_errors()
    for check in unit.last_checks:
        check()
    settings = {
        name: value for name, lazy in unit.settings.items() if isinstance(value := lazy.force(), Constant)
    }
    span, size = (anime or script).span, (header["width"], header["height"])
    pipe = Compound(span, timing.PIPE, {}, body)
    note_entrances(root, pipe)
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
    hide_until_arrival(score)
    unit.is_compiled = True
    return Compiled(score, unit.param_values, tuple(unit.imports), inside)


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
