"""Colours and gradients."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from gaffe._base.geometry import Pair


class Color(NamedTuple):
    """sRGB from 0 to 1, premultiplied by alpha."""

    red: float
    green: float
    blue: float
    alpha: float


CLEAR = Color(0.0, 0.0, 0.0, 0.0)
BLACK = Color(0.0, 0.0, 0.0, 1.0)
WHITE = Color(1.0, 1.0, 1.0, 1.0)

# Offsets rise from 0 to 1. Colours blend premultiplied, and the end colours carry on beyond the ends.
Stops = tuple[tuple[float, Color], ...]


@dataclass(frozen=True)
class LinearGradient:
    stops: Stops
    start: Pair
    end: Pair


@dataclass(frozen=True)
class RadialGradient:
    """Offset 0 lies at `focus` and 1 on the circle, as in SVG."""

    stops: Stops
    center: Pair
    radius: float
    focus: Pair


Paint = Color | LinearGradient | RadialGradient
