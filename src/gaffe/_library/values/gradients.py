"""The functions that make gradients."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

import numpy as np

from gaffe._base.color import Stops
from gaffe._base.diagnostics import Fault
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._score import types
from gaffe._score.declarations import Function, Parameter
from gaffe._score.types import ArgType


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
    return tuple(zip(offsets.tolist(), map(arg_types.as_color, colors), strict=True))


def _gradient(stops: Stops, *shape: Any) -> Gradient:
    return Gradient(stops, shape)


_STOPS = Parameter(
    "stops", ArgType("a list of colours or of (colour, offset)", (types.list_of(types.STOP),), _stops)
)


BUILTINS = (
    Function(
        name="linear",
        summary="A straight gradient, in the coordinates of `pivot`; from top to bottom by default.",
        example='linear(["skyblue", ("white", 70%), "gold"])',
        parameters=(_STOPS, Parameter("from", arg_types.PAIR, None), Parameter("to", arg_types.PAIR, None)),
        run=_gradient,
        result=types.GRADIENT,
    ),
    Function(
        name="radial",
        summary="A round gradient from `focus` to the circle; by default it fills the box from its centre.",
        example='radial(["white", "tomato"], focus: (12, 12))',
        parameters=(
            _STOPS,
            Parameter("center", arg_types.PAIR, None),
            Parameter("radius", arg_types.SIZE, None),
            Parameter("focus", arg_types.PAIR, None),
        ),
        run=_gradient,
        result=types.GRADIENT,
    ),
)
