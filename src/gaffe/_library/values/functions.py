"""The functions of expressions."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import angle_of
from gaffe._model import arg_types
from gaffe._model.curves import mix
from gaffe._model.operators import check_length, tolerance, unify
from gaffe._score import types
from gaffe._score.declarations import FirstArgument, Function, Parameter
from gaffe._score.expressions import stable_random
from gaffe._score.types import ArgType, Type

_EXACT = ArgType("a number", (types.NUMBER,))
_PLACE = ArgType("a pair", (types.PAIR,))


def _alike(*given: Type) -> Type:
    if note := next((each.note for each in given if each.note), ""):
        raise Fault(note, "mend the table, or name a column of numbers")
    if not (common := unify(*given)).is_quantity:
        raise Fault(f"this takes numbers, times or angles, not {common}", "a pair has `.x` and `.y`")
    return common


def _item_type(given: Type) -> Type:
    if given.element is None or given != types.list_of(given.element):
        raise Fault(f"this takes a list, not {given}", "write one as `[a, b]`")
    return given.element


def _extreme(*given: Type) -> Type:
    if len(given) == 1 and given[0].element is None:
        raise Fault("this takes two or more values, or one list", "give it another to compare with")
    return _alike(*given) if len(given) > 1 else _alike(_item_type(given[0]))


def _summed(given: Type) -> Type:
    item = _item_type(given)
    if item == types.NOTHING:
        return types.NUMBER
    return item if item in (types.PAIR, types.STRING) and not item.note else _alike(item)


def _sum(items: tuple[Any, ...]) -> Any:
    if items and isinstance(items[0], str):
        check_length(sum(map(len, items)))
        return "".join(items)
    return sum(items)


def _log(value: Any, base: Any) -> float:
    if value <= 0 or (base is not None and (base <= 0 or base == 1)):
        raise Fault("a logarithm needs a number above 0, and a base other than 1", "keep it there with max()")
    return math.log(value) if base is None else math.log10(value) / math.log10(base)


def _checked_format(spec: str) -> str:
    """Python would also take a width of millions, and types that depend on the machine or make no number."""
    try:
        if re.search(r"[0-9]{3}|[cn]\Z", spec):
            raise ValueError
        _format(1, spec)
    except ValueError:
        hint = 'as in Python: ",.0f" gives 1,235, ".1%" gives 12.3%, and "02d" gives 07'
        raise Fault(f"`{spec}` is not a format for a number", hint) from None
    return spec


def _format(value: Any, spec: str) -> str:
    """A whole number is written as Python writes an int, and what rounds to 0 has no minus sign."""
    if spec.endswith(("d", "b", "o", "x", "X")) or (
        value == round(value) and not re.search(r"\.[0-9]|z", spec)
    ):
        return format(_round(value), spec)
    zero = format(0.0, spec)
    return zero if format(float(abs(value)), spec) == zero else format(float(value), spec)


def _extremum(
    run: Callable[..., Any], summary: str, example: str, of_two: Callable[[Any, Any], Any]
) -> Function:
    return Function(
        name=run.__name__,
        summary=summary,
        example=example,
        parameters=(Parameter("a", arg_types.ANY), Parameter("b", arg_types.ANY, None)),
        run=run,
        result=_extreme,
        variadic=True,
        on_arrays=partial(_folded, of_two),
    )


def _blended(start: Type, end: Type, *_: Type) -> Type:
    common = unify(start, end)
    return common if common in (types.PAIR, types.STRING, types.COLOR) else _alike(common)


def _slope(rise: Type, run: Type) -> Type:
    _alike(rise, run)
    return types.ANGLE


def _counted(given: Type) -> Type:
    if given != types.STRING and (given.element is None or given != types.list_of(given.element)):
        raise Fault(f"`len` takes a list or a string, not {given}", "distance(a, b) measures between points")
    return types.NUMBER


def _written(given: Type) -> Type:
    inner = given.innermost
    if inner.table is not None:
        raise Fault("a table cannot be written as text", "name a column, as in `r.units`")
    if inner in (types.EASE, types.TRANSITION, types.GRADIENT, types.HIT, types.REGION):
        raise Fault(
            f"{inner} cannot be written as text", "`str` takes numbers, pairs, colours, nodes and lists"
        )
    return types.STRING


def _power(base: Any, exponent: Any) -> Any:
    exact = isinstance(base, Fraction) and exponent == int(exponent) and abs(exponent) <= 64
    return base ** int(exponent) if exact else math.pow(base, exponent)


def _root(value: Any) -> float:
    if value < 0:
        raise Fault("this is the root of a negative number", "keep it at 0 or more with max(0, ...)")
    return math.sqrt(value)


def _round(value: Any) -> int:
    return int(math.copysign(_floor(abs(value) + Fraction(1, 2)), value))


def _floor(value: Any) -> int:
    whole: int = math.floor(value + tolerance(value))
    return whole


def _floor_arrays(values: Any) -> Any:
    return np.floor(values + tolerance(values))


def _mod(value: Any, step: Any) -> Any:
    """Numbers or arrays. A remainder that falls just short of the step, or just past 0, is 0."""
    rest, slack = value % step, tolerance(value)
    return rest * ((abs(rest) > slack) & (abs(step - rest) > slack))


def _lerp_arrays(start: Any, end: Any, share: Any) -> Any:
    return np.where(share == 1, end, start + (end - start) * share)


def _item_by_item(run: Callable[[float], float], values: Any) -> Any:
    """NumPy's own sine may differ from Python's in the last bit."""
    return np.fromiter(map(run, values.tolist()), float, len(values))


def _folded(both: Callable[[Any, Any], Any], *arrays: Any) -> Any:
    return reduce(both, arrays)


@lru_cache(maxsize=4096)
def _knot(seed: int, index: int) -> float:
    return 2 * stable_random(seed, "noise", index) - 1


def noise(seed: int, place: Any) -> float:
    """Smooth value noise from -1 to 1, with a new value at each whole number."""
    # A batch of bindings holds the seed as a float, which would hash differently.
    seed, index = int(seed), math.floor(place)
    share = float(place - index)
    before, after = _knot(seed, index), _knot(seed, index + 1)
    return before + (after - before) * share**3 * (share * (6 * share - 15) + 10)


def _draw(share: float, low: Any, high: Any) -> Any:
    return low + (high - low) * share


def _function(
    call: str,
    summary: str,
    run: Callable[..., Any],
    result: Any,
    example: str,
    arg_type: ArgType = arg_types.ANY,
    **more: Any,
) -> Function:
    name, _, names = call.rstrip(")").partition("(")
    parameters = tuple(Parameter(each, arg_type) for each in names.split(", "))
    return Function(
        name=name, summary=summary, example=example, parameters=parameters, run=run, result=result, **more
    )


_N, _A = types.NUMBER, types.ANGLE
BUILTINS = (
    _function(
        "sin(angle)",
        "The sine.",
        math.sin,
        _N,
        "sin(time / 1s * 360deg)",
        arg_types.ANGLE,
        on_arrays=partial(_item_by_item, math.sin),
    ),
    _function(
        "cos(angle)",
        "The cosine.",
        math.cos,
        _N,
        "cos(60deg)",
        arg_types.ANGLE,
        on_arrays=partial(_item_by_item, math.cos),
    ),
    _function("tan(angle)", "The tangent.", math.tan, _N, "tan(45deg)", arg_types.ANGLE),
    _function("atan2(y, x)", "The angle of the point (x, y).", math.atan2, _slope, "atan2(1, 1)"),
    _function("sqrt(x)", "The square root.", _root, _N, "sqrt(2)", _EXACT, on_arrays=np.sqrt),
    _function("pow(base, exponent)", "A power.", _power, _N, "pow(2, 10)", _EXACT),
    _function("exp(x)", "e to the power of `x`.", math.exp, _N, "exp(-time / 1s)", _EXACT),
    Function(
        name="log",
        summary="The logarithm; the natural one by default.",
        example="log(1000, 10)",
        parameters=(Parameter("x", _EXACT), Parameter("base", _EXACT, None)),
        run=_log,
        result=_N,
    ),
    _function("abs(x)", "The size without the sign.", abs, _alike, "abs(-3)", on_arrays=abs),
    _extremum(min, "The least of two or more, or of a list.", "min(3, 1, 2)", np.minimum),
    _extremum(max, "The greatest of two or more, or of a list.", "max([1s, 30f])", np.maximum),
    _function("sum(list)", "Adds up numbers or pairs, or joins strings.", _sum, _summed, "sum([1, 2, 3])"),
    _function(
        "floor(x)",
        "The whole number at or below.",
        _floor,
        _N,
        "floor(time / 1s)",
        _EXACT,
        on_arrays=_floor_arrays,
    ),
    _function("ceil(x)", "The whole number at or above.", lambda x: -_floor(-x), _N, "ceil(2.1)", _EXACT),
    _function(
        "round(x)", "The nearest whole number; halves go away from 0.", _round, _N, "round(2.5)", _EXACT
    ),
    _function(
        "mod(a, b)", "The remainder, with the sign of `b`.", _mod, _alike, "mod(time, 2s)", on_arrays=_mod
    ),
    _function(
        "clamp(x, low, high)",
        "`x`, kept between the two.",
        lambda x, low, high: min(max(x, low), high),
        _alike,
        "clamp(ball.x, 0, 100)",
        on_arrays=lambda x, low, high: np.minimum(np.maximum(x, low), high),
    ),
    Function(
        name="lerp",
        summary="The share of the way from `a` to `b`: numbers, pairs or colours.",
        example='lerp("gold", "tomato", 25%)',
        parameters=(Parameter("a", arg_types.ANY), Parameter("b", arg_types.ANY), Parameter("share", _EXACT)),
        run=mix,
        on_arrays=_lerp_arrays,
        result=_blended,
    ),
    _function("len(x)", "The length of a list or a string.", len, _counted, "len([1, 2, 3])"),
    _function("str(x)", "A value as text.", arg_types.text_of, _written, '"Lap " + str(2)'),
    Function(
        name="format",
        summary="A number as text, by a format specification of Python's.",
        example='format(1234.5, ",.0f")',
        parameters=(
            Parameter("x", _EXACT),
            Parameter("spec", ArgType("a string", (types.STRING,), _checked_format)),
        ),
        run=_format,
        result=types.STRING,
    ),
    _function(
        "distance(a, b)",
        "How far two points are apart.",
        lambda a, b: abs(b - a),
        _N,
        "distance(ball.at, (0, 0))",
        _PLACE,
    ),
    _function(
        "heading(a, b)",
        "The direction from `a` to `b`: 0 along +x, and where they meet.",
        lambda a, b: angle_of(b - a) if a != b else 0.0,
        _A,
        "heading(ball.at, (0, 0))",
        _PLACE,
    ),
    _function(
        "noise(x)",
        "Smooth noise, from -1 to 1.",
        noise,
        _N,
        "noise(time / 1s)",
        _EXACT,
        first_argument=FirstArgument.SEED,
    ),
    _function(
        "random(a, b)",
        "A draw between the two, anew for each pass and instance, the same in every render.",
        _draw,
        _alike,
        "random(0, 100)",
        first_argument=FirstArgument.DRAW,
    ),
)
