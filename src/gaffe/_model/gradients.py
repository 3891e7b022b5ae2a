"""Gradients as a script gives them, where what is left out follows the box that they fill."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from gaffe._base.color import Color, LinearGradient, Paint, RadialGradient, Stops
from gaffe._score.declarations import Box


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
