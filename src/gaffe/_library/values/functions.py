"""The functions of expressions."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._model import arg_types
from gaffe._model.curves import mix
from gaffe._model.operators import tolerance, unify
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
    _function("abs(x)", "The size without the sign.", abs, _alike, "abs(-3)", on_arrays=abs),
    _function(
        "min(a, b)",
        "The least of two or more.",
        min,
        _alike,
        "min(3, 1, 2)",
        variadic=True,
        on_arrays=partial(_folded, np.minimum),
    ),
    _function(
        "max(a, b)",
        "The greatest of two or more.",
        max,
        _alike,
        "max(1s, 30f)",
        variadic=True,
        on_arrays=partial(_folded, np.maximum),
    ),
    _function(
        "floor(x)",
        "The whole number at or below.",
        _floor,
        _N,
        "floor(time / 1s)",
        _EXACT,
        on_arrays=_floor_arrays,
    ),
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
