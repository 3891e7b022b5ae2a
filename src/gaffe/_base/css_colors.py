"""CSS colours as sRGB. tinycss2 reads them, and converts all but the wide RGB spaces."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
from tinycss2 import color4, color5, parse_one_component_value

from gaffe._base.geometry import Floats

_LONGEST = 200
_WHOLES = {"rgb": 255, "hsl": 100}
_D50, _D65 = np.array(color4.D50), np.array(color4.D65)
# The chromaticities of red, green and blue, the white, and the gamma; 0 stands for the curve of sRGB.
_SRGB = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
_SPACES = {
    "srgb-linear": (_SRGB, _D65, 1.0),
    "display-p3": ((0.68, 0.32, 0.265, 0.69, 0.15, 0.06), _D65, 0.0),
    "a98-rgb": ((0.64, 0.33, 0.21, 0.71, 0.15, 0.06), _D65, 563 / 256),
    "rec2020": ((0.708, 0.292, 0.17, 0.797, 0.131, 0.046), _D65, 2.4),
    "prophoto-rgb": ((0.734699, 0.265301, 0.159597, 0.840403, 0.036598, 0.000105), _D50, 1.8),
}
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def read_color(text: str) -> tuple[float, float, float, float] | None:
    """Red, green, blue and alpha from 0 to 1, not premultiplied; None for what is no colour.

    `light-dark()` gives its light colour. What lies outside sRGB is cut off, as browsers do.
    """
    try:
        color = color5.parse_color(_unmixed(text), ("light",)) if len(text) <= _LONGEST else None
    except (ValueError, TypeError, AttributeError):  # tinycss2 trips over some malformed ones, as `color()`.
        return None
    if not isinstance(color, color4.Color) or color.space not in color4.COLOR_SPACES:
        return None
    if len(color.coordinates) != 3 or not all(abs(each or 0) < 1e9 for each in color.coordinates):
        return None
    rgb = color.to("srgb").coordinates if color.space in ("srgb", "hsl", "hwb") else _through_xyz(color)
    red, green, blue = (min(1.0, max(0.0, channel)) for channel in rgb)
    return red, green, blue, color.alpha


def _unmixed(text: str) -> Any:
    """CSS lets `rgb()` and `hsl()` mix numbers and percentages, and tinycss2 does not."""
    token = parse_one_component_value(text, skip_comments=True)
    if token.type == "function" and (whole := _WHOLES.get(token.lower_name[:3])):
        places = [i for i, each in enumerate(token.arguments) if each.type not in ("whitespace", "literal")]
        for place in places[:3]:
            if (part := token.arguments[place]).type == "percentage":
                token.arguments[place] = parse_one_component_value(repr(part.value * whole / 100))
    return token


def _through_xyz(color: color4.Color) -> list[float]:
    if color.space in _SPACES:
        primaries, white, gamma = _SPACES[color.space]
        coded = color.to(color.space).coordinates
        linear = [math.copysign(abs(x) ** gamma if gamma else _decoded(abs(x)), x) for x in coded]
        xyz = _xyz_from_rgb(primaries, tuple(white)) @ linear
    else:
        is_d50 = color.space in ("lab", "lch", "xyz-d50")
        white, xyz = (_D50 if is_d50 else _D65), color.to("xyz-d50" if is_d50 else "xyz-d65").coordinates
    cones = _BRADFORD @ xyz * (_BRADFORD @ _D65) / (_BRADFORD @ white)
    linear = np.linalg.solve(_BRADFORD @ _xyz_from_rgb(_SRGB, tuple(_D65)), cones).tolist()
    return [12.92 * x if x <= 0.0031308 else 1.055 * x ** (1 / 2.4) - 0.055 for x in linear]


def _decoded(coded: float) -> float:
    return coded / 12.92 if coded <= 0.04045 else math.pow((coded + 0.055) / 1.055, 2.4)


@cache
def _xyz_from_rgb(primaries: tuple[float, ...], white: tuple[float, ...]) -> Floats:
    x, y = np.reshape(primaries, (3, 2)).T
    columns = np.array([x, y, 1 - x - y])
    matrix: Floats = columns * np.linalg.solve(columns, white)
    return matrix
