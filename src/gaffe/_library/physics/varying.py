"""Arguments that differ within a crowd: `a..b` is a random range, and a list is a curve over an age."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap
from typing import Any

import numpy as np

from gaffe._base.color import Color, Stops
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Floats
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.operators import Range
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.protocols import CompileContext
from gaffe._score.types import ArgType, Type
from gaffe._sim.particles import AGES


class Varying(float):
    """It reads as its mean, but adds and scales key by key, so that it in-betweens as a number does.

    The `keys` are evenly spaced over a life. Each is a range, held as least + greatest × 1j.
    """

    def __init__(self, value: float) -> None:
        self.keys: tuple[complex, ...] = _keys(value)

    def __eq__(self, other: object) -> bool:
        return self.keys == other.keys if isinstance(other, Varying) else float(self) == other

    __hash__ = float.__hash__

    def __add__(self, other: Any) -> Any:
        if isinstance(other, complex):
            return NotImplemented
        ours, theirs = self.keys, _keys(other)
        if len(ours) != len(theirs):
            ours, theirs = _resampled(ours), _resampled(theirs)
        return _varying(a + b for a, b in zip(ours, theirs, strict=True))

    def __mul__(self, factor: Any) -> Any:
        return NotImplemented if isinstance(factor, complex) else _varying(key * factor for key in self.keys)

    def __sub__(self, other: Any) -> Any:
        return self + other * -1

    def __rsub__(self, other: Any) -> Any:
        return self * -1 + other

    __radd__, __rmul__ = __add__, __mul__


def _varying(keys: Iterable[complex]) -> Varying:
    keys = tuple(keys)
    mean = sum(keys) / len(keys)
    made = Varying((mean.real + mean.imag) / 2)
    made.keys = keys
    return made


def _keys(value: float) -> tuple[complex, ...]:
    return value.keys if isinstance(value, Varying) else (complex(value, value),)


@lru_cache(maxsize=256)
def _resampled(keys: tuple[complex, ...]) -> tuple[complex, ...]:
    return tuple(np.ravel(np.interp(AGES, np.linspace(0, 1, len(keys)), keys)).tolist())


def range_in(value: float) -> tuple[float, float]:
    if not isinstance(value, Varying):
        return value, value
    mean = sum(value.keys) / len(value.keys)
    return mean.real, mean.imag


def curve_in(value: float) -> tuple[Floats, Floats]:
    """The least and the greatest at each of AGES."""
    curve = np.array(_resampled(_keys(value)))
    return curve.real, curve.imag


def check_limits(context: CompileContext, parameter: Parameter) -> None:
    """The compiler holds a constant to its sort's limits, but sees only the mean of a range or a curve."""
    value, limits = context[parameter.name], parameter.arg_type.within
    if isinstance(value, Varying) and limits:
        least, most = curve_in(value)
        if least.min() < limits[0] or most.max() > limits[1]:
            rule = "cannot be negative" if math.isinf(limits[1]) else f"lies from {limits[0]} to {limits[1]}"
            raise Fault(
                f"`{parameter.name}` {rule}",
                "that holds for every value in it",
                span=context.where(parameter.name),
            )


def _listed(value: Any) -> tuple[Any, ...]:
    keys = value if type(value) is tuple else (value,)
    if not 0 < len(keys) <= len(AGES):
        raise Fault(f"a curve has from 1 to {len(AGES)} values", "list them from birth to death: [1, 0]")
    return keys


def varied(noun: str, kind: Type, within: tuple[float, float] | None = None, curved: bool = False) -> ArgType:
    """A quantity or a range of it; if `curved`, a list of either too."""

    def key(value: Any) -> complex:
        ends = list(map(arg_types.as_number, value if isinstance(value, Range) else (value, value)))
        return complex(*sorted(ends))

    def convert(value: Any) -> float:
        if isinstance(value, tuple):
            return _varying(map(key, _listed(value)))
        return value if isinstance(value, Varying) else Varying(arg_types.as_number(value))

    kinds = (kind, types.range_of(kind))
    description = f"{noun}, a range or a list" if curved else f"{noun} or a range"
    return ArgType(description, kinds + tuple(map(types.list_of, kinds)) * curved, convert, (), True, within)


def _tint(value: Any) -> Color | Gradient:
    colors = list(map(arg_types.as_color, _listed(value)))
    if len(colors) == 1:
        only: Color | Gradient = colors[0]
        return only
    # With the same stops, any two lists in-between.
    curve = colors_at(tuple(zip(np.linspace(0, 1, len(colors)).tolist(), colors, strict=True)), AGES)
    return Gradient(tuple(zip(AGES.tolist(), starmap(Color, curve.tolist()), strict=True)), (None, None))


TINTS = ArgType(
    "a colour, a list of them or a gradient",
    (types.PAINT, types.list_of(types.COLOR)),
    _tint,
    inbetweens=True,
)


@lru_cache(maxsize=256, typed=True)
def style_of(size: float, tint: Color | Gradient) -> Floats:
    """As a nozzle has it."""
    return np.column_stack([*curve_in(size), _tints_in(tint)])


@lru_cache(maxsize=256)
def _tints_in(tint: Color | Gradient) -> Floats:
    """A row for each of AGES."""
    return colors_at(((0.0, tint),) if isinstance(tint, Color) else tint.stops, AGES)


def colors_at(stops: Stops, shares: Floats) -> Floats:
    offsets, colors = zip(*stops, strict=True)
    return np.transpose([np.interp(shares, offsets, channel) for channel in zip(*colors, strict=True)])
