"""Compiles `on event { ... }`."""

from __future__ import annotations

from functools import partial

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._compiler import arguments, members, names
from gaffe._compiler.expressions import Parties
from gaffe._compiler.scope import Scope
from gaffe._library import catalog
from gaffe._library.live.contacts import is_collection
from gaffe._library.nodes.scenes import GROUP
from gaffe._score import types
from gaffe._score.declarations import EventKind
from gaffe._score.expressions import Constant, Expr, Local
from gaffe._score.score import NO_ROW, EventHandler, Node
from gaffe._syntax import tree


def add_handler(form: tree.Handler, scope: Scope) -> None:
    """To the node that owns the scope."""
    word = form.event.callee.span.text
    if (event := catalog.EVENTS.get(word)) is None:
        hints = suggest(word, catalog.EVENTS) or [f"the events are {listing(catalog.EVENTS, 'and')}"]
        raise Fault(f"there is no event `{word}`", *hints, span=form.event.callee.span)
    if event.pairs is None:
        _compile(form, event, scope)
    else:
        scope.unit.postponed.append(partial(_compile, form, event, scope))


def _compile(form: tree.Handler, event: EventKind, scope: Scope) -> None:
    report = scope.unit.report
    with report.inside(*scope.owner.calls()), report.catching(form.span):
        forms = arguments.match(form.event, event.parameters, scope)[0]
        given = arguments.check_all(forms, event.parameters, scope).finish()
        seed_path = (*scope.path.seed_path, form.event)
        inner = scope.deeper(
            form.span, seed_path=seed_path, repeats=True, guards=scope.path.guards + 1, scenes_fit=False
        )
        parties = tuple(_party(value, scope) for value in given.values()) if event.pairs else ()
        if parties:
            inner.names[event.name] = Constant(types.HIT, form.span, Parties(*parties))
        body = members.pipe(form.body, inner.inner(), form.span)
        scope.owner.handlers.append(handler := EventHandler(form.span, event, given, body, parties))
        scope.unit.handlers.append(handler)


def _party(side: Expr, scope: Scope) -> Local:
    """Stands for whichever node of one side it turns out to be."""
    if isinstance(side, Constant) and side.type == types.ACTOR:
        possible = scope.unit.instances.get(side.value, [])
    else:
        possible = names.possible_nodes(side)
        if side.type == types.NODE:
            possible = [
                each for node in possible for each in (node.children if is_collection(node) else [node])
            ]
    samples = tuple(possible) or (Node(NO_ROW, side.span.text, GROUP, side.span, None),)
    return Local(types.NODE, side.span, (Constant(types.list_of(types.NODE), side.span, samples),))
