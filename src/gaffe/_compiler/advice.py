"""Hints for the slips that people make in arguments, and warnings for what is legal but hardly meant."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from fractions import Fraction

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._library import catalog
from gaffe._model import arg_types, timing
from gaffe._model.operators import unit_hints
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Parameter
from gaffe._score.expressions import Constant, Expr
from gaffe._syntax import tree

MAKE_IT_TIMED = "give the sizes a unit, as in `pipe(2s)`, to make this a timed script"
_IN_PIXELS = {"x", "y", "dx", "dy", "at", "pivot", "from", "to", "center", "radius", "width", "height"}
_COMPOUND_OPTIONS = {each.name for each in timing.OPTIONS if each.named}


def doubts(form: tree.Expression, value: Expr, parameter: Parameter) -> Iterator[Fault]:
    literals = list(_literals(form))
    # 6.2832 and the like are a full turn, rounded up.
    if parameter.arg_type.types[:1] == (types.ANGLE,) and any(
        not each.unit and each.value > Fraction(math.tau + 0.001) for each in literals
    ):
        hint = f"write `{form.span.text}deg` if you mean degrees"
        yield Fault("a bare angle is in radians, and this is more than a full turn", hint)
    if parameter.name in _IN_PIXELS and (shares := [each for each in literals if each.unit == "%"]):
        text, number = shares[0].span.text, arg_types.text_of(shares[0].value / 100)
        yield Fault(
            f"`{parameter.name}` is in pixels, and `{text}` is only the number {number}",
            f"say of how many pixels: `{text} * 640`",
        )
    if (
        parameter.arg_type.doubt
        and isinstance(value, Constant)
        and (fault := parameter.arg_type.doubt(value.value))
    ):
        yield fault


def _literals(form: tree.Expression) -> Iterator[tree.Number]:
    """The numbers that are given as they stand, but for a sign: alone, or as a half of a pair."""
    if isinstance(form, tree.Number):
        yield form
    elif isinstance(form, tree.Operator) and (
        form.symbol == "(,)" or (form.symbol in "+-" and len(form.operands) == 1)
    ):
        for operand in form.operands:
            yield from _literals(operand)


def for_wrong_type(arg_type: types.ArgType, value: Expr, form: tree.Expression) -> str:
    wanted, text = arg_type.types[0], form.span.text[:30]
    if wanted == types.TIME and value.type == types.NUMBER:
        return f"give it a unit: `{text}s` or `{text}f`" if text[-1].isdigit() else "multiply it by `1s`"
    if wanted == types.NODE and value.type == types.list_of(types.NODE):
        return f"pick one, as in `{text}[0]`, or take each in turn: `for each in {text} {{ ... }}`"
    if wanted == types.REGION and value.type == types.NODE:
        return f"a node fades with `to({text}, opacity: 0)`, and stretches with `squash` or `scale`"
    if wanted == types.NODE and isinstance(form, tree.Name) and value.type != types.REGION:
        return f"give it a node; to change `{text}` itself, declare it with `var`"
    if value.type == types.TIME and text[-1].isalpha() and text[0].isdigit():
        return "this is not measured in time; leave the unit out" if wanted == types.NUMBER else "take it out"
    if value.type.seconds or value.type.radians:
        return unit_hints(value.type)[0]
    if wanted == types.PAIR:
        return "write a pair as `(x, y)`; a node's place is its `.at`"
    if (types.STRING in arg_type.types or wanted in (types.COLOR, types.PAINT)) and value.type.is_quantity:
        return "a string stands in quotes, and str(n) makes one of a number"
    if isinstance(form, tree.String):
        return _for_quoted(form.value, arg_type)
    return f"give it {arg_type.description}"


def _for_quoted(text: str, arg_type: types.ArgType) -> str:
    if arg_type.types[0] in (types.EASE, types.TRANSITION):
        words = [name for name, each in catalog.FUNCTIONS.items() if each.result == arg_type.types[0]]
        near = suggest(text.replace("-", "_"), words) or [f"it takes {listing(words)}"]
        return f"write it without the quotes; {near[0]}"
    is_plain = re.match(r"[-+.\d(]", text) or text in ("true", "false") or arg_type.types[0] == types.NODE
    return "write it without the quotes" if is_plain and text != "none" else f"give it {arg_type.description}"


def for_unknown(word: str, name: str, value: tree.Expression, known: list[str]) -> tuple[str, ...]:
    """For a named argument that `word` lacks. Nothing, unless it is one of the options of time."""
    written = f"{name}: {value.span.text[:30]}"
    if name == "over" and "size" in known and (word in catalog.COMPOUNDS or word in catalog.OPERATIONS):
        return (f"its length comes first, with no name: `{word}({value.span.text[:30]})`",)
    if (
        name == "over"
        and word in catalog.OPERATIONS
        and catalog.OPERATIONS[word].duration_rule is DurationRule.INSTANT
    ):
        return (f"for a change that takes time, use `to`: `to(node, opacity: 0, {written})`",)
    is_node = "opacity" in known or word in catalog.NODE_KINDS
    if name in _COMPOUND_OPTIONS and not is_node and word not in catalog.FUNCTIONS:
        return (f"give it to a compound around this: `pipe({written}) {{ ... }}`",)
    return ()


def for_unnamed(given: tree.Argument, before: tree.Argument | None, known: list[str]) -> tuple[str, ...]:
    """For an argument that has no name, and no position either."""
    text = given.span.text[:30]
    if not isinstance(given.value, tree.Number):
        return ()
    if given.value.unit in ("s", "ms", "f"):
        return (f"name it: `over: {text}`",) * ("over" in known)
    if before and isinstance(before.value, tree.Number) and not before.value.unit and not given.value.unit:
        name = before.name.text if before.name else "size" if known[:1] == ["size"] else ""
        if name in ("at", "size", "pivot", "scale"):
            return (f"a pair stands in brackets: `{name}: ({before.value.span.text}, {text})`",)
    return ()
