"""The operators: for the types of their operands, the type of the result and the function to run."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._score.types import (
    COLOR,
    NOTHING,
    NUMBER,
    PAIR,
    STOP,
    STRING,
    TRUTH,
    Type,
    common_type,
    list_of,
    range_of,
)

Meaning = tuple[Type, Callable[..., Any]]
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
x_of, y_of = operator.attrgetter("real"), operator.attrgetter("imag")
_VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "..": "make a range of", "(,)": "pair"}


class Range(NamedTuple):
    start: Any
    end: Any


def meaning(symbol: str, operands: list[Type]) -> Meaning:
    if symbol == "[,]":
        if _depth(element := unify(*operands)) >= limits.NESTING:
            raise Fault(f"lists are nested more than {limits.NESTING} deep", "take out some levels")
        return list_of(element), _bulky_list if _is_bulky(element) else lambda *items: items
    if found := _unary(symbol, *operands) if len(operands) == 1 else _binary(symbol, *operands):
        return found
    if len(operands) == 1:
        raise Fault(
            f"`{symbol}` cannot stand before {operands[0]}", "it takes a number; `not` takes a comparison"
        )
    if symbol == "[]":
        raise Fault(f"cannot index {operands[0]} with {operands[1]}", "index a list with a number: `dot[0]`")
    verb = _VERBS.get(symbol, "compare")
    raise Fault(f"cannot {verb} {operands[0]} and {operands[1]}", *unit_hints(*operands))


def unify(*given: Type) -> Type:
    """The one type of values that stand side by side."""

    def join(first: Type, second: Type) -> Type:
        if both := common_type(first, second):
            return both
        raise Fault(f"{first} and {second} do not go together", *unit_hints(first, second))

    return reduce(join, given, NOTHING)


def unit_hints(*given: Type) -> tuple[str, ...]:
    if any(kind.seconds for kind in given):
        return ("a time has a unit, as in `2s`; dividing one by `1s` makes a number: `time / 1s`",)
    if any(kind.radians for kind in given):
        return ("dividing an angle by `1deg` makes a number",)
    if any(range_of(kind) in given for kind in given):
        return ("beside ranges, write a single value as a range too: `0..0`",)
    if STRING in given and NUMBER in given:
        return ("str(n) makes a string of a number",)
    return ("a pair has `.x` and `.y`",) if PAIR in given else ("give both the same type",)


def _unary(symbol: str, operand: Type) -> Meaning | None:
    if symbol == "not":
        return (TRUTH, operator.not_) if operand == TRUTH else None
    if operand.is_quantity or operand == PAIR:
        return operand, operator.neg if symbol == "-" else operator.pos
    return None


def _binary(symbol: str, left: Type, right: Type) -> Meaning | None:
    both = common_type(left, right)
    if symbol in ("*", "/"):
        return _product(symbol, left, right)
    if symbol == "(,)" and left in (STRING, COLOR) and right == NUMBER:
        return STOP, lambda color, offset: (color, offset)
    if symbol == "(,)":
        return (PAIR, complex) if both == NUMBER else None
    if symbol == "[]":
        is_list = left.element is not None and left == list_of(left.element)
        return (left.element, _item) if is_list and left.element and right == NUMBER else None
    if both is None:
        return None
    if symbol in ("==", "!="):
        return TRUTH, operator.eq if symbol == "==" else operator.ne
    if symbol in _ORDERS:
        return (TRUTH, _ORDERS[symbol]) if both.is_quantity or both == STRING else None
    if symbol == "..":
        return (range_of(both), Range) if both.is_quantity else None
    if both.is_quantity or both == PAIR:
        return both, operator.add if symbol == "+" else operator.sub
    joins = both == STRING or (both.element is not None and both == list_of(both.element))
    if not joins or symbol != "+":
        return None
    return both, _bulky_join if both.element and _is_bulky(both.element) else _join


def _product(symbol: str, left: Type, right: Type) -> Meaning | None:
    sign, run = (1, operator.mul) if symbol == "*" else (-1, operator.truediv)
    if left.is_quantity and right.is_quantity:
        # A bare number may be an angle, so `angle / 1deg` is a number whichever it is.
        radians = min(1, max(0, left.radians + sign * right.radians))
        return Type(NUMBER.noun, left.seconds + sign * right.seconds, radians), run
    if (left, right) == (PAIR, NUMBER) or (symbol, left, right) == ("*", NUMBER, PAIR):
        return PAIR, run
    return None


def _join(first: Any, second: Any) -> Any:
    _check_length(len(first) + len(second))
    return first + second


def _depth(kind: Type) -> int:
    return 1 + _depth(kind.element) if kind.element else 0


def _is_bulky(element: Type) -> bool:
    """Items with a length of their own can be shared, so a short script could make a list of any size."""
    return element.element is not None or common_type(element, STRING) is not None


def _bulky_list(*items: Any) -> tuple[Any, ...]:
    _check_length(_bulk(items))
    return items


def _bulky_join(first: Any, second: Any) -> tuple[Any, ...]:
    return _bulky_list(*first, *second)


def _bulk(value: Any) -> int:
    """Its items and letters, at any depth; counting stops past the limit."""
    if type(value) is not tuple:
        return len(value) if isinstance(value, str) else 0
    total = len(value)
    for item in value:
        if (total := total + _bulk(item)) > limits.NODES:
            break
    return total


def _check_length(length: int) -> None:
    if length > limits.NODES:
        raise Fault(f"this would be longer than the limit of {limits.NODES:,}", "join less")


def _item(items: tuple[Any, ...], index: Any) -> Any:
    if not 0 <= index < len(items) or index != math.floor(index):
        reach = f"its items are 0 to {len(items) - 1}" if items else "it is empty"
        raise Fault(f"this list has no item {float(index):g}", reach, "floor() and mod() make an index fit")
    return items[int(index)]
