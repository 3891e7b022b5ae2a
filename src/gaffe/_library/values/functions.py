"""The functions of expressions."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._model import arg_types
from gaffe._model.curves import mix
from gaffe._model.operators import unify
from gaffe._score import types
from gaffe._score.declarations import FirstArgument, Function, Parameter
from gaffe._score.expressions import stable_random
from gaffe._score.types import ArgType, Type

_EXACT = ArgType("a number", (types.NUMBER,))
_PLACE = ArgType("a pair", (types.PAIR,))


def _alike(*given: Type) -> Type:
    if not (common := unify(*given)).is_quantity:
        raise Fault(f"this takes numbers, times or angles, not {common}", "a pair has `.x` and `.y`")
    return common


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
    return int(math.copysign(math.floor(abs(value) + Fraction(1, 2)), value))


@lru_cache(maxsize=4096)
def _knot(seed: int, index: int) -> float:
    return 2 * stable_random(seed, "noise", index) - 1


def noise(seed: int, place: Any) -> float:
    """Smooth value noise from -1 to 1, with a new value at each whole number."""
    index = math.floor(place)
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
    _function("sin(angle)", "The sine.", math.sin, _N, "sin(time / 1s * 360deg)", arg_types.ANGLE),
    _function("cos(angle)", "The cosine.", math.cos, _N, "cos(60deg)", arg_types.ANGLE),
    _function("tan(angle)", "The tangent.", math.tan, _N, "tan(45deg)", arg_types.ANGLE),
    _function("atan2(y, x)", "The angle of the point (x, y).", math.atan2, _slope, "atan2(1, 1)"),
    _function("sqrt(x)", "The square root.", _root, _N, "sqrt(2)", _EXACT),
    _function("pow(base, exponent)", "A power.", _power, _N, "pow(2, 10)", _EXACT),
    _function("abs(x)", "The size without the sign.", abs, _alike, "abs(-3)"),
    _function("min(a, b)", "The least of two or more.", min, _alike, "min(3, 1, 2)", variadic=True),
    _function("max(a, b)", "The greatest of two or more.", max, _alike, "max(1s, 30f)", variadic=True),
    _function("floor(x)", "The whole number at or below.", math.floor, _N, "floor(time / 1s)", _EXACT),
    _function(
        "round(x)", "The nearest whole number; halves go away from 0.", _round, _N, "round(2.5)", _EXACT
    ),
    _function(
        "mod(a, b)", "The remainder, with the sign of `b`.", lambda a, b: a % b, _alike, "mod(time, 2s)"
    ),
    _function(
        "clamp(x, low, high)",
        "`x`, kept between the two.",
        lambda x, low, high: min(max(x, low), high),
        _alike,
        "clamp(ball.x, 0, 100)",
    ),
    Function(
        name="lerp",
        summary="The share of the way from `a` to `b`: numbers, pairs or colours.",
        example='lerp("gold", "tomato", 25%)',
        parameters=(Parameter("a", arg_types.ANY), Parameter("b", arg_types.ANY), Parameter("share", _EXACT)),
        run=mix,
        result=_blended,
    ),
    _function("len(x)", "The length of a list or a string.", len, _counted, "len([1, 2, 3])"),
    _function("str(x)", "A value as text.", arg_types.text_of, _written, '"Lap " + str(2)'),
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
        lambda a, b: cmath.phase(b - a) if a != b else 0.0,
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
