"""Builds expressions, working out at once all that is constant."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._model.operators import ROUNDS
from gaffe._score.expressions import Apply, Constant, Expr, Primitive, call_at
from gaffe._score.types import Type

_EXACT_BITS = 256


def apply(result: Type, span: Span, primitive: Primitive, operands: Sequence[Expr]) -> Expr:
    values = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(values) < len(operands):
        return Apply(result, span, primitive, tuple(map(as_float, operands)))
    return Constant(result, span, call_at(span, _tamed, call_at(span, primitive.run, *values)))


def rounds_of(value: Expr) -> tuple[Expr, ...] | None:
    """The items of a list that a `for` has made of live values."""
    return value.operands if isinstance(value, Apply) and value.primitive is ROUNDS else None


def _tamed(value: Any) -> Any:
    """Numbers stay exact while they are of a sane size."""
    if type(value) is int:
        value = Fraction(value)
    if (
        isinstance(value, Fraction)
        and max(abs(value.numerator), value.denominator).bit_length() > _EXACT_BITS
    ):
        value = float(value)
    if isinstance(value, float | complex) and not cmath.isfinite(value):
        raise Fault("this has no finite value", "use smaller numbers")
    return value


def as_float(operand: Expr) -> Expr:
    """Live expressions run in floats, which are ten times as fast."""
    if isinstance(operand, Constant) and isinstance(operand.value, Fraction):
        return Constant(operand.type, operand.span, float(operand.value))
    return operand
