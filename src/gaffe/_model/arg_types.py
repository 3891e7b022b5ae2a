"""The sorts of argument that built-ins share."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from gaffe._base import times
from gaffe._base.color import parse_color
from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.numerals import decimal_text
from gaffe._model.operators import Range, tolerance
from gaffe._score import types
from gaffe._score.types import ArgType, Type

LARGEST = 1e12


def _bounded(value: Any) -> Any:
    if not abs(value) <= LARGEST:
        raise Fault("this value is too large, or not a number", f"keep it within ±{LARGEST:.0e}")
    return value


def as_number(value: Any) -> float:
    return float(_bounded(value))


def as_pair(value: Any) -> complex:
    return complex(_bounded(value)) if isinstance(value, complex) else as_number(value) * (1 + 1j)


def _bounded_arrays(values: Any) -> Any:
    _bounded(np.abs(values).max())
    return values


def _as_pairs(values: Any) -> Any:
    return _bounded_arrays(values) if np.iscomplexobj(values) else _bounded_arrays(values) * (1 + 1j)


def _length(value: Fraction | float) -> Fraction:
    if _bounded(value) < 0:
        raise Fault("a time cannot be negative", "give 0s or more")
    return times.exact(value)


def as_color(value: Any) -> Any:
    return parse_color(value) if isinstance(value, str) else value


def _above_zero(value: Any) -> Any:
    if not _bounded(value) >= 1e-9:
        raise Fault("this must be more than 0", "give a positive number")
    return value


def whole_number(value: Fraction | float, least: int, most: float = LARGEST) -> int:
    if value > most:
        raise Fault(f"this is more than the limit of {most:,.0f}", "give a smaller number")
    if not value + tolerance(value) >= least or abs(value - round(value)) > tolerance(value):
        hint = "round() makes a number whole" if value >= least else f"give {least} or more"
        raise Fault(f"this must be a whole number, {least} or more", hint)
    return round(value)


def whole(least: int, most: float = LARGEST) -> ArgType:
    return ArgType("a whole number", (types.NUMBER,), lambda value: whole_number(value, least, most))


def one_of(*words: str) -> ArgType:
    def convert(word: str) -> str:
        if word not in words:
            raise Fault(f"`{word}` is not one of {listing(words)}", *suggest(word, words))
        return word

    return ArgType(listing(words), (types.STRING,), convert, words)


def text_of(value: Any) -> str:
    """A value as `str` writes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Fraction):
        return decimal_text(value, 6)
    if isinstance(value, complex):
        return f"({text_of(value.real)}, {text_of(value.imag)})"
    if isinstance(value, Range):
        return f"{text_of(value.start)}..{text_of(value.end)}"
    if type(value) is tuple:
        return f"[{', '.join(map(text_of, value))}]"
    return str(getattr(value, "css", value))


def _moving(description: str, *kinds: Type, convert: Callable[[Any], Any], **more: Any) -> ArgType:
    on_arrays = _bounded_arrays if convert is as_number else _as_pairs if convert is as_pair else None
    return ArgType(description, kinds, convert, inbetweens=True, convert_arrays=on_arrays, **more)


ANY = ArgType("any value")
NUMBER = _moving("a number", types.NUMBER, convert=as_number)
SIZE = _moving("a number", types.NUMBER, convert=as_number, within=(0, math.inf))
SHARE = _moving("a number from 0 to 1", types.NUMBER, convert=as_number, within=(0, 1))
SIGNED_SHARE = _moving("a number from -1 to 1", types.NUMBER, convert=as_number, within=(-1, 1))
POSITIVE = _moving("a number above 0", types.NUMBER, convert=lambda value: float(_above_zero(value)))
RATE = ArgType("a number above 0", (types.NUMBER,), lambda value: times.exact(_above_zero(value)))
ANGLE = _moving("an angle", types.ANGLE, convert=as_number)
LENGTH = ArgType("a time", (types.TIME,), _length)
PAIR = _moving("a pair", types.PAIR, convert=as_pair)
SIGNED_PAIR = _moving("a pair, each from -1 to 1", types.PAIR, convert=as_pair, within=(-1, 1))
PAIR_OR_NUMBER = _moving("a pair or a number", types.PAIR, types.NUMBER, convert=as_pair)
EXTENT = _moving("a pair or a number", types.PAIR, types.NUMBER, convert=as_pair, within=(0, math.inf))
COLOR = _moving("a colour", types.COLOR, convert=as_color)
PAINT = _moving("a colour or a gradient", types.PAINT, convert=as_color)
STRING = ArgType("a string", (types.STRING,))
TEXT = ArgType("a string", (types.STRING, types.NUMBER), text_of)
FILE = ArgType("a file name", (types.STRING,))
TRUTH = ArgType("true or false", (types.TRUTH,))
EASE = ArgType("an ease", (types.EASE,))
NODE = ArgType("a node", (types.NODE,))
REGION = ArgType("a region", (types.REGION,))
NODE_OR_REGION = ArgType("a node or a region", (types.NODE, types.REGION))


def of_var(first: Type) -> ArgType:
    """What a var takes once its first value has fixed its type. A bare number may turn out to be an angle."""
    if first.is_quantity:
        return _moving(str(first), first, *[types.ANGLE] * (first == types.NUMBER), convert=as_number)
    known = {types.PAIR: PAIR, types.COLOR: COLOR, types.GRADIENT: PAINT, types.PAINT: PAINT}
    return known.get(first) or ArgType(str(first), (first,), inbetweens=first == types.STRING)
