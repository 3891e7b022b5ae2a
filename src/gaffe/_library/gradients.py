"""Gradients as a script gives them, where what is left out follows the box that they fill."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from gaffe._base.color import Color, LinearGradient, Paint, RadialGradient, Stops
from gaffe._base.diagnostics import Fault
from gaffe._library import sorts
from gaffe._score import types
from gaffe._score.declarations import Box, Function, Parameter
from gaffe._score.types import Sort


@dataclass(frozen=True)
class Gradient:
    """`shape` is (from, to) or (center, radius, focus), with None for what was left out."""

    stops: Stops
    shape: tuple[Any, ...]


def paint_over(paint: Color | Gradient, box: Box) -> Paint:
    if isinstance(paint, Color):
        return paint
    middle, size = (box[0] + box[1]) / 2, box[1] - box[0]

    def given(index: int, default: Any) -> Any:
        return default if paint.shape[index] is None else paint.shape[index]

    if len(paint.shape) == 2:
        return LinearGradient(
            paint.stops, given(0, middle - size.imag * 0.5j), given(1, middle + size.imag * 0.5j)
        )
    center = given(0, middle)
    return RadialGradient(paint.stops, center, given(1, max(size.real, size.imag) / 2), given(2, center))


def _stops(items: tuple[Any, ...]) -> Stops:
    """As in CSS: stops with no offset are spread evenly, and none lies before an earlier one."""
    if len(items) < 2:
        raise Fault("a gradient needs two colours or more", 'list them: ["gold", "tomato"]')
    placed = {0: 0.0, len(items) - 1: 1.0} | {
        i: float(item[1]) for i, item in enumerate(items) if type(item) is tuple
    }
    if not all(0 <= offset <= 1 for offset in placed.values()):
        raise Fault("a stop lies from 0% to 100%", 'write it like ("gold", 40%)')
    known = sorted(placed)
    offsets = np.interp(range(len(items)), known, list(accumulate((placed[i] for i in known), max)))
    colors = [item[0] if type(item) is tuple else item for item in items]
    return tuple(zip(offsets.tolist(), map(sorts.as_color, colors), strict=True))


def _gradient(stops: Stops, *shape: Any) -> Gradient:
    return Gradient(stops, shape)


_STOPS = Parameter(
    "stops", Sort("a list of colours or of (colour, offset)", (types.list_of(types.STOP),), _stops)
)

BUILTINS = (
    Function(
        name="linear",
        summary="A straight gradient, in the coordinates of `pivot`; from top to bottom by default.",
        example='linear(["skyblue", ("white", 70%), "gold"])',
        parameters=(_STOPS, Parameter("from", sorts.PAIR, None), Parameter("to", sorts.PAIR, None)),
        run=_gradient,
        result=types.GRADIENT,
    ),
    Function(
        name="radial",
        summary="A round gradient from `focus` to the circle; by default it fills the box from its centre.",
        example='radial(["white", "tomato"], focus: (12, 12))',
        parameters=(
            _STOPS,
            Parameter("center", sorts.PAIR, None),
            Parameter("radius", sorts.SIZE, None),
            Parameter("focus", sorts.PAIR, None),
        ),
        run=_gradient,
        result=types.GRADIENT,
    ),
)
