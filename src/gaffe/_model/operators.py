"""The operators: for the types of their operands, the type of the result and the function to run."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._score.expressions import Primitive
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

Meaning = tuple[Type, Primitive]
_VERBS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "..": "make a range of", "(,)": "pair"}


class Range(NamedTuple):
    start: Any
    end: Any


def tolerance(value: Any) -> Any:
    """How far a float may lie from the exact value that it stands for. It is 0 for an exact number.

    A live time is a float, so 29f / 1f may be just under 29. Comparing, rounding and `mod` allow for that.
    """
    return 0 if type(value) in (Fraction, int) else 1e-9 + abs(value) * 1e-14


def _less(a: Any, b: Any) -> Any:
    return b - a > tolerance(a + b)


def _at_most(a: Any, b: Any) -> Any:
    return a - b <= tolerance(a + b)


def _equal(a: Any, b: Any) -> Any:
    return abs(a - b) <= tolerance(a + b)


def _unequal(a: Any, b: Any) -> Any:
    return abs(a - b) > tolerance(a + b)


def _swapped(compare: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    return compare(b, a)


def _pairs(x: Any, y: Any) -> Any:
    pairs = np.empty(len(x), complex)
    pairs.real, pairs.imag = x, y
    return pairs


def _divide_arrays(above: Any, below: Any) -> Any:
    """NumPy divides a complex number by way of a reciprocal, which rounds differently."""
    return _pairs(above.real / below, above.imag / below) if np.iscomplexobj(above) else above / below


def _alike_on_arrays(name: str, run: Callable[..., Any]) -> Primitive:
    return Primitive(name, run, run)


def _listed(*items: Any) -> tuple[Any, ...]:
    return items


ADD, SUBTRACT = _alike_on_arrays("+", operator.add), _alike_on_arrays("-", operator.sub)
MULTIPLY, DIVIDE = _alike_on_arrays("*", operator.mul), Primitive("/", operator.truediv, _divide_arrays)
NEGATE, _KEEP = _alike_on_arrays("-", operator.neg), _alike_on_arrays("+", operator.pos)
X_OF, Y_OF = (_alike_on_arrays(part, operator.attrgetter(part)) for part in ("real", "imag"))
LIST = Primitive("[,]", _listed)
# The list that a `var` or a `let` in a `for` makes. It is taken apart again, so an item is the var itself.
ROUNDS = Primitive("for", _listed)
_FOR_NUMBERS: dict[str, Callable[..., Any]] = {
    "<": _less,
    "<=": _at_most,
    ">": partial(_swapped, _less),
    ">=": partial(_swapped, _at_most),
    "==": _equal,
    "!=": _unequal,
}
_FOR_OTHERS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def meaning(symbol: str, operands: list[Type]) -> Meaning:
    if symbol == "[,]":
        if _depth(element := unify(*operands)) >= limits.NESTING:
            raise Fault(f"lists are nested more than {limits.NESTING} deep", "take out some levels")
        return list_of(element), Primitive(symbol, _bulky_list) if _is_bulky(element) else LIST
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
    if any(kind.note for kind in given):
        return ("if the column is meant to be numbers, mend the table; str(n) makes a string of a number",)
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
        return (TRUTH, Primitive(symbol, operator.not_, np.logical_not)) if operand == TRUTH else None
    if operand.is_quantity or operand == PAIR:
        return operand, NEGATE if symbol == "-" else _KEEP
    return None


def _binary(symbol: str, left: Type, right: Type) -> Meaning | None:
    both = common_type(left, right)
    if symbol in ("*", "/"):
        return _product(symbol, left, right)
    if symbol == "(,)" and left in (STRING, COLOR) and right == NUMBER:
        return STOP, LIST
    if symbol == "(,)":
        return (PAIR, Primitive(symbol, complex, _pairs)) if both == NUMBER else None
    if symbol == "[]":
        is_list = left.element is not None and left == list_of(left.element)
        return (
            (left.element, Primitive(symbol, item_of))
            if is_list and left.element and right == NUMBER
            else None
        )
    if both is None:
        return None
    if symbol in _FOR_NUMBERS:
        is_equality = symbol in ("==", "!=")
        if both.is_quantity:
            return TRUTH, _alike_on_arrays(symbol, _FOR_NUMBERS[symbol])
        return (TRUTH, Primitive(symbol, _FOR_OTHERS[symbol])) if is_equality or both == STRING else None
    if symbol == "..":
        return (range_of(both), Primitive(symbol, Range)) if both.is_quantity else None
    if both.is_quantity or both == PAIR:
        return both, ADD if symbol == "+" else SUBTRACT
    joins = both == STRING or (both.element is not None and both == list_of(both.element))
    if not joins or symbol != "+":
        return None
    return both, Primitive(symbol, _bulky_join if both.element and _is_bulky(both.element) else _join)


def _product(symbol: str, left: Type, right: Type) -> Meaning | None:
    sign, run = (1, MULTIPLY) if symbol == "*" else (-1, DIVIDE)
    if left.is_quantity and right.is_quantity:
        # A bare number may be an angle, so `angle / 1deg` is a number whichever it is.
        radians = min(1, max(0, left.radians + sign * right.radians))
        return Type(NUMBER.noun, left.seconds + sign * right.seconds, radians), run
    if (left, right) == (PAIR, NUMBER) or (symbol, left, right) == ("*", NUMBER, PAIR):
        return PAIR, run
    return None


def _join(first: Any, second: Any) -> Any:
    check_length(len(first) + len(second))
    return first + second


def _depth(kind: Type) -> int:
    return 1 + _depth(kind.element) if kind.element else 0


def _is_bulky(element: Type) -> bool:
    """Items with a length of their own can be shared, so a short script could make a list of any size."""
    return element.element is not None or common_type(element, STRING) is not None


def _bulky_list(*items: Any) -> tuple[Any, ...]:
    check_length(_bulk(items))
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


def check_length(length: int) -> None:
    if length > limits.NODES:
        raise Fault(f"this would be longer than the limit of {limits.NODES:,}", "join less")


def item_of(items: tuple[Any, ...], index: Any) -> Any:
    if not 0 <= round(index) < len(items) or _unequal(index, round(index)):
        reach = f"its items are 0 to {len(items) - 1}" if items else "it is empty"
        raise Fault(f"this list has no item {float(index):g}", reach, "floor() and mod() make an index fit")
    return items[round(index)]
