"""Checks an expression's names and units."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

from gaffe._base.diagnostics import AlreadyReported, Fault, listing, placed_at, suggest
from gaffe._base.source import Span
from gaffe._compiler import arguments, functions, names, text_parts
from gaffe._compiler.columns import column_of, has_columns
from gaffe._compiler.context import BuiltinContext
from gaffe._compiler.folding import apply, as_float, rounds_of
from gaffe._compiler.scope import Lazy, Scope
from gaffe._library import catalog
from gaffe._model import operators
from gaffe._score import types
from gaffe._score.declarations import FirstArgument, Function
from gaffe._score.expressions import Choice, Constant, Expr, Now, RandomDraw, stable_hash, stable_random
from gaffe._syntax import tree

_UNITS: dict[str, tuple[types.Type, Fraction | float]] = {
    "": (types.NUMBER, Fraction(1)),
    "%": (types.NUMBER, Fraction(1, 100)),
    "s": (types.TIME, Fraction(1)),
    "ms": (types.TIME, Fraction(1, 1000)),
    "deg": (types.ANGLE, math.pi / 180),
}


class Parties(NamedTuple):
    """The value of `hit`."""

    a: Expr
    b: Expr


def expression(form: tree.Expression, scope: Scope) -> Expr:
    try:
        match form:
            case tree.Number():
                return _number(form, scope)
            case tree.String():
                return Constant(types.STRING, form.span, form.value)
            case tree.Name():
                return _name(form, scope)
            case tree.Member():
                return _member(expression(form.owner, scope), form, scope)
            case tree.Operator():
                return _operator(form, scope)
        return _call(form, scope)
    except Fault as fault:
        raise fault.place(form.span) from None


def condition(form: tree.Expression, scope: Scope) -> Expr:
    checked = expression(form, scope)
    if checked.type != types.TRUTH:
        raise Fault(
            f"a condition is true or false, but this is {checked.type}", "compare it: `n > 0`", span=form.span
        )
    return checked


def setting(name: str, scope: Scope) -> Any:
    found = scope.unit.settings[name].force()
    return found.value if isinstance(found, Constant) else None


def _number(form: tree.Number, scope: Scope) -> Expr:
    if form.unit == "f":
        return Constant(types.TIME, form.span, form.value / setting("fps", scope))
    if form.unit not in _UNITS:
        units = f"the units are {listing(['s', 'ms', 'f', 'deg', '%'], 'and')}; pixels and radians have none"
        raise Fault(f"`{form.unit}` is not a unit", *suggest(form.unit, _UNITS), units)
    kind, factor = _UNITS[form.unit]
    return Constant(kind, form.span, form.value * factor if form.unit else form.value)


def _name(form: tree.Name, scope: Scope) -> Expr:
    if found := names.value_named(form, scope):
        return found
    if function := catalog.BARE_FUNCTIONS.get(form.text):
        return _apply_function(function, tree.Call(form.span, form, ()), scope)
    if listed := scope.loop_list(form.text):
        return names.value_of(listed, form)
    raise names.unknown_value(form, scope)


def _member(owner: Expr, form: tree.Member, scope: Scope) -> Expr:
    name = form.name.text
    if owner.type == types.PAIR and name in ("x", "y"):
        return half(owner, name == "y", form.span)
    if has_columns(owner.type):
        return column_of(owner, Constant(types.STRING, form.name.span, name), form.span)
    if owner.type == types.HIT:
        if not isinstance(owner, Constant):
            raise Fault("it is not known before the film runs which hit this is", "use `hit.a` and `hit.b`")
        if name not in Parties._fields:
            raise Fault(
                f"a hit has no `{name}`", "`hit.a` and `hit.b` are the two that touched", span=form.name.span
            )
        party: Expr = getattr(owner.value, name)
        return party
    if owner.type == types.NODE:
        return names.member_of(owner, form, scope)
    first_item = f"pick one of its items first, as in `{form.owner.span.text[:40]}[0].{name}`"
    hint = first_item if owner.type.element else "a pair has `.x` and `.y`"
    if name in ("x", "y") and owner.type == types.NUMBER and isinstance(form.owner, tree.Name):
        # The name tells which argument is wrong, where the fault lies within a library's actor.
        cause = f"`{form.owner.text}` is a number, which has no `{name}`"
        raise Fault(cause, "make it a pair, as in `(640, 360)`", span=form.name.span)
    raise Fault(f"{owner.type} has no `{name}`", hint, span=form.name.span)


def half(pair: Expr, second: bool, span: Span) -> Expr:
    return apply(types.NUMBER, span, operators.Y_OF if second else operators.X_OF, [pair])


def _operator(form: tree.Operator, scope: Scope) -> Expr:
    if form.symbol in ("?:", "and", "or"):
        return _choice(form, scope)
    if form.symbol == "[]":
        return _indexed(form, scope)
    operands = [expression(operand, scope) for operand in form.operands]
    result, primitive = operators.meaning(form.symbol, [operand.type for operand in operands])
    return apply(result, form.span, primitive, operands)


def _indexed(form: tree.Operator, scope: Scope) -> Expr:
    first, second = form.operands
    found = _list_named(first, scope) if isinstance(first, tree.Name) else expression(first, scope)
    index = expression(second, scope)
    number = index.value if isinstance(index, Constant) and index.type == types.NUMBER else None
    # One round's `let` may rest on that of another, so the rest of the list is left alone.
    if isinstance(found, Lazy) and number is not None:
        item: Lazy = operators.item_of(found.rounds, number)
        return item.force()
    listed = names.as_list(found.force() if isinstance(found, Lazy) else found)
    if has_columns(listed.type) and index.type == types.STRING:
        return column_of(listed, index, form.span)
    if index.type == types.STRING:
        what = "an empty list" if listed.type.element == types.NOTHING else listed.type
        hint = 'a heading picks a column of a table, such as `table("sales.csv")`'
        raise Fault(f"cannot index {what} with a string", hint)
    if (rounds := rounds_of(listed)) and number is not None:
        value: Expr = operators.item_of(rounds, number)
        return value
    result, primitive = operators.meaning("[]", [listed.type, index.type])
    applied = apply(result, form.span, primitive, (listed, index))
    # An item of a list keeps the list's place, since a file name is relative to where it was written.
    return Constant(result, listed.span, applied.value) if isinstance(applied, Constant) else applied


def _list_named(name: tree.Name, scope: Scope) -> Expr | Lazy:
    """In its loop, `v` is this round's var or let while `v[i]` is that of any round, unless `v` is a list."""
    holder, listed = scope.holder(name.text), scope.loop_list(name.text)
    if isinstance(listed, Lazy):
        own = holder.entry(name.text) if holder else None
        if holder is None or (isinstance(own, Lazy) and own.span == listed.span and _is_single(own, scope)):
            return listed
    return names.list_named(name, scope) or expression(name, scope)


def _is_single(own: Lazy, scope: Scope) -> bool:
    if own in scope.unit.forcing:
        return True
    kind = names.as_list(own.force()).type
    return kind.element is None and not has_columns(kind)


def _choice(form: tree.Operator, scope: Scope) -> Expr:
    """A constant condition picks its side at once, so the other may be one that could not be worked out."""
    test = condition(form.operands[0], scope)

    def side(chosen: bool) -> Expr:
        if form.symbol == "?:":
            return expression(form.operands[1 if chosen else 2], scope)
        if chosen == (form.symbol == "and"):
            return condition(form.operands[1], scope)
        return Constant(types.TRUTH, form.span, chosen)

    if isinstance(test, Constant):
        return side(test.value)
    yes, no = side(True), side(False)
    return Choice(operators.unify(yes.type, no.type), form.span, (test, as_float(yes), as_float(no)))


def _call(form: tree.Call, scope: Scope) -> Expr:
    word = form.callee.text if isinstance(form.callee, tree.Name) else form.callee.span.text
    if own := scope.function(word):
        return functions.use(form, own, scope)
    known = catalog.FUNCTIONS_OF_BUNDLES if form.span.source.is_bundled else catalog.FUNCTIONS
    if function := known.get(word):
        return _apply_function(function, form, scope)
    if isinstance(form.callee, tree.Member) and form.callee.name.text == text_parts.PART_CALL:
        return text_parts.part_of(expression(form.callee.owner, scope), form, form.callee.name, scope)
    if scope.unit.excuses(word):
        raise AlreadyReported
    if word in catalog.OPERATIONS or scope.routine(word):
        raise Fault(f"`{word}` gives no value", "use it as a statement of its own", span=form.callee.span)
    if word in catalog.NODE_KINDS:
        hint = f"declare it, with its name after its kind: `{word} name(...);`"
        raise Fault(f"`{word}` is a kind of node, not a function", hint, span=form.callee.span)
    if word in ("rgb", "rgba", "hsl", "hsla"):
        hint = f'a colour stands in quotes: "{form.span.text[:40]}"'
        raise Fault(f"there is no function `{word}`", hint, span=form.callee.span)
    hints = suggest(word, [*catalog.FUNCTIONS, *filter(scope.function, scope.known())]) or (
        "docs/reference/builtins.md lists the functions",
    )
    raise Fault(f"there is no function `{word}`", *hints, span=form.callee.span)


def _apply_function(function: Function, form: tree.Call, scope: Scope) -> Expr:
    if function.first_argument is FirstArgument.CONTEXT:
        given = arguments.check_all(
            arguments.match(form, function.parameters, scope)[0], function.parameters, scope
        )
        kind, value = function.run(
            BuiltinContext(scope.unit, function, form.span, given.finish(), given.places)
        )
        return Constant(kind, form.span, value)
    operands = arguments.for_function(function, form, scope)
    if function.run is len and (rounds := rounds_of(operands[0])):
        return Constant(types.NUMBER, form.span, Fraction(len(rounds)))
    with placed_at(form.span):
        kinds = [operand.type for operand in operands]
        result = function.result if isinstance(function.result, types.Type) else function.result(*kinds)
    if function.first_argument is FirstArgument.DRAW:
        operands.insert(0, draw(form, scope))
    elif function.first_argument is FirstArgument.SEED:
        operands.insert(0, Constant(types.NUMBER, form.span, setting("seed", scope)))
    elif function.first_argument is FirstArgument.POSE:
        operands.insert(0, Now(types.NOTHING, form.span))
    return apply(result, form.span, function.primitive, operands)


def draw(form: tree.Call, scope: Scope) -> Expr:
    scope.unit.draws += 1
    seed, identities = setting("seed", scope), scope.unit.identities
    way = [
        identities.of(step) if isinstance(step, tree.Call) else step for step in (*scope.path.seed_path, form)
    ]
    if scope.path.repeats:
        return RandomDraw(types.NUMBER, form.span, stable_hash(seed, way))
    return Constant(types.NUMBER, form.span, stable_random(seed, way))
