"""Eases: each maps the share of time that has passed to the motion, with 0 to 0 and 1 to 1."""

from __future__ import annotations

import math
from dataclasses import dataclass

from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import Function, Parameter
from gaffe._score.protocols import Ease

# The pull that takes a cubic a tenth of the way past its end.
_PULL = 1.70158


def linear(t: float) -> float:
    return t


def _in(t: float) -> float:
    return 1 - math.sin((1 - t) * math.pi / 2)


def _out(t: float) -> float:
    return math.sin(t * math.pi / 2)


def in_out(t: float) -> float:
    return (1 - math.cos(t * math.pi)) / 2


def _glide(t: float) -> float:
    if t > 0.8:
        return 1 - _glide(1 - t)
    return 3.125 * t * t if t < 0.2 else 1.25 * t - 0.125


def _anticipate(t: float) -> float:
    return t * t * (t + _PULL * (t - 1))


def _overshoot(t: float) -> float:
    return 1 - _anticipate(1 - t)


def _bounce(t: float) -> float:
    """A fall and three rebounds, each half as long as the one before."""
    clock = t * 2.75
    for landing, half in ((1.0, 1.0), (2.0, 0.5), (2.5, 0.25), (2.75, 0.125)):
        if clock <= landing:
            return 1 - half**2 + (clock - landing + half) ** 2
    return 1.0


def _elastic(t: float) -> float:
    return 1.0 if t >= 1 else 1 - 2 ** (-10 * t) * math.cos(t * math.tau / 0.3)


@dataclass(frozen=True)
class _Steps:
    count: int

    def __call__(self, t: float) -> float:
        return math.floor(t * self.count + 1e-9) / self.count


@dataclass(frozen=True)
class _Bezier:
    x1: float
    y1: float
    x2: float
    y2: float

    def __call__(self, t: float) -> float:
        if not 0 < t < 1:
            return t
        low, high = 0.0, 1.0
        for _ in range(36):
            middle = (low + high) / 2
            low, high = (middle, high) if _cubic(self.x1, self.x2, middle) < t else (low, middle)
        return _cubic(self.y1, self.y2, low)


def _cubic(first: float, second: float, s: float) -> float:
    return 3 * (1 - s) * s * ((1 - s) * first + s * second) + s**3


def _ease(name: str, summary: str, ease: Ease) -> Function:
    return Function(name=name, summary=summary, example=name, run=lambda: ease, result=types.EASE, bare=True)


BUILTINS = (
    _ease("linear", "Even speed.", linear),
    _ease("in", "Starts slowly: a quarter of a sine wave.", _in),
    _ease("out", "Ends slowly: a quarter of a sine wave.", _out),
    _ease("in_out", "Starts and ends slowly: half a sine wave.", in_out),
    _ease("glide", "Speeds up for the first fifth, holds its speed, and slows for the last fifth.", _glide),
    _ease("anticipate", "Draws back a tenth of the way before it goes.", _anticipate),
    _ease("overshoot", "Goes a tenth too far and settles back.", _overshoot),
    _ease("bounce", "Falls to its end and rebounds three times.", _bounce),
    _ease("elastic", "Springs past its end and rings out.", _elastic),
    Function(
        name="steps",
        summary="Moves in `count` equal jumps, each at the end of its share of the time.",
        example="steps(4)",
        parameters=(Parameter("count", arg_types.whole(1)),),
        run=_Steps,
        result=types.EASE,
    ),
    Function(
        name="bezier",
        summary="The cubic curve of CSS.",
        example="bezier(0.25, 0.1, 0.25, 1)",
        parameters=tuple(
            Parameter(name, arg_types.SHARE if "x" in name else arg_types.NUMBER)
            for name in ("x1", "y1", "x2", "y2")
        ),
        run=_Bezier,
        result=types.EASE,
    ),
)
