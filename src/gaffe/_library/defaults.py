"""A parameter's default as a script would write it, for the reference page and for editors."""

from __future__ import annotations

import math
from numbers import Real

from gaffe._base.color import Color
from gaffe._model.arg_types import text_of
from gaffe._score import types
from gaffe._score.declarations import REQUIRED, Parameter


def default_text(parameter: Parameter) -> str:
    """Empty where there is no fixed default."""
    value = parameter.default
    if value is REQUIRED or value is None:
        return ""
    if isinstance(value, Color):
        return f'"{value.css if value.alpha else "none"}"'
    if callable(value):
        return str(value.__name__)
    if isinstance(value, Real) and parameter.arg_type.types[:1] == (types.ANGLE,):
        return text_of(math.degrees(value)) + "deg"
    return text_of(value) + "s" * (isinstance(value, Real) and parameter.arg_type.types[:1] == (types.TIME,))
