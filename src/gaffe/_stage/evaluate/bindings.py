"""Bindings that differ only in their constants, as those of a `for` do, worked out together as arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from gaffe._model import arg_types, operators
from gaffe._score.expressions import Apply, Clock, Constant, Environment, Expr
from gaffe._score.score import Node
from gaffe._stage.evaluate.channels import Channel, Live
from gaffe._stage.evaluate.pose import Pose

# A formula is a constant's place (None), a clock, or a function with the formulas of its operands.
_Formula = None | Node | tuple[Any, ...]


class _Unsound(Exception):
    """Some value is out of range; working them out one by one will tell which, and where."""


def _bounded(values: Any) -> Any:
    if not np.all(np.abs(values) <= arg_types.LARGEST):
        raise _Unsound
    return values


_ON_ARRAYS: dict[Any, Callable[..., Any]] = {
    **{
        each: each
        for each in (
            operator.add,
            operator.sub,
            operator.mul,
            operator.neg,
            operators.x_of,
            operators.y_of,
            abs,
        )
    },
    operator.truediv: lambda above, below: _bounded(np.divide(above, below)),
    math.sin: np.sin,
    math.cos: np.cos,
    complex: lambda x, y: x + 1j * y,
    arg_types.NUMBER.convert: _bounded,
    arg_types.PAIR.convert: lambda values: _bounded(values if np.iscomplexobj(values) else values * (1 + 1j)),
}


def _formula(value: Expr, env: Environment, constants: list[Any]) -> _Formula:
    """Raises KeyError for an expression that arrays cannot work out."""
    if isinstance(value, Constant) and isinstance(value.value, float | complex):
        constants.append(value.value)
        return None
    if isinstance(value, Clock) and not env.stand_ins:
        return value.owner
    if not isinstance(value, Apply):
        raise KeyError(value)
    operands = (_formula(operand, env, constants) for operand in value.operands)
    return (_ON_ARRAYS[value.function], tuple(operand.type for operand in value.operands), *operands)


class Chorus:
    """The channels of one property that follow one formula."""

    def __init__(self, name: str, formula: _Formula) -> None:
        self.name, self._formula = name, formula
        self.voices: dict[Channel, list[Any]] = {}
        self.arrays: tuple[Any, list[Any]] | None = None

    def values(self, pose: Pose) -> tuple[Any, Any]:
        """Rows, and their values."""
        if self.arrays is None:
            columns = [np.array(column) for column in zip(*self.voices.values(), strict=True)]
            self.arrays = np.array([channel.node.row for channel in self.voices]), columns
        rows, constants = self.arrays[0], iter(self.arrays[1])

        def work_out(formula: _Formula) -> Any:
            if isinstance(formula, tuple):
                return formula[0](*map(work_out, formula[2:]))
            return next(constants) if formula is None else pose.age(formula)

        try:
            with np.errstate(all="ignore"):
                return rows, work_out(self._formula)
        except _Unsound:
            return rows, [pose.value(channel) for channel in self.voices]


class Choir:
    def __init__(self) -> None:
        self.choruses: dict[tuple[str, _Formula], Chorus] = {}
        self.singing: dict[Channel, tuple[str, _Formula]] = {}

    def drop(self, channel: Channel) -> None:
        if (key := self.singing.pop(channel, None)) is not None:
            chorus = self.choruses[key]
            chorus.arrays = None
            del chorus.voices[channel]
            if not chorus.voices:
                del self.choruses[key]

    def audition(self, channel: Channel) -> None:
        """Takes the channel in if a binding of plain arithmetic is all that there is to it."""
        self.drop(channel)
        curve = channel.driver and channel.driver.curve
        is_plain = (
            not channel.layers and channel.settled is None and channel.name not in channel.node.kind.adjusts
        )
        if not isinstance(curve, Live) or not is_plain:
            return
        constants: list[Any] = []
        try:
            key = self.singing[channel] = channel.name, _formula(curve.value, curve.env, constants)
        except KeyError:
            return
        chorus = self.choruses.setdefault(key, Chorus(*key))
        chorus.voices[channel], chorus.arrays = constants, None
