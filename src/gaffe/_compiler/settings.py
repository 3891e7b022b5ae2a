"""Compiles the settings, and loads the scenery and its regions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.source import Span
from gaffe._compiler import advice, arguments, names
from gaffe._compiler.context import BuiltinContext
from gaffe._compiler.expressions import setting
from gaffe._compiler.scope import Lazy, Scope
from gaffe._library import catalog
from gaffe._library.nodes.scenes import FILM
from gaffe._library.settings import SETTINGS
from gaffe._score import types
from gaffe._score.expressions import Constant, Expr
from gaffe._syntax import tree
from gaffe._syntax.regions import parse_regions


def read_settings(statements: list[tree.Setting], scope: Scope) -> None:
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
        unit.report.warn(
            places["ease"], "a counted script moves in even steps, whatever the `ease`", advice.MAKE_IT_TIMED
        )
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
        root.prepared = BuiltinContext(unit, FILM, root.span, root.given, places).run()
    if "scenery.regions" in places:
        _read_regions(places["scenery.regions"], scope)
    unit.lacks_names |= "regions" in unit.unread


def _read_regions(place: Span, scope: Scope) -> None:
    unit, root = scope.unit, scope.owner
    with unit.report.catching(place):
        with unit.gathering_names():
            path = unit.files.find(
                setting("scenery.regions", scope), place.source.folder, unit.warn_at(place)
            )
            unit.regions = parse_regions(unit.files.read_source(path), unit.report)
        if root.prepared is not None:
            root.prepared = replace(root.prepared, regions=tuple(filter(None, unit.regions.values())))
        elif not unit.report.errors:
            raise Fault("regions need a scenery", 'name its picture: `scenery = "a.png";`')
