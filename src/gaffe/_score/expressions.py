"""Checked expressions and their evaluator."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, Protocol

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._score.types import Type

if TYPE_CHECKING:
    from gaffe._score.score import Node


class Moment(Protocol):
    """The film at one time, as expressions see it."""

    def read(self, node: Node, name: str) -> Any: ...

    def age(self, node: Node) -> float:
        """Seconds since the film, scene or actor began."""


@dataclass(frozen=True)
class Surroundings:
    """What a running member adds: values that were read on arrival, and which pass it is in."""

    values: Mapping[Local, Any] = field(default_factory=dict)
    luck: int = 0

    def with_values(self, values: Mapping[Local, Any]) -> Surroundings:
        return Surroundings({**self.values, **values}, self.luck)

    def in_pass(self, number: int) -> Surroundings:
        return Surroundings(self.values, scramble(self.luck, number))


OUTSIDE = Surroundings()


def scramble(*parts: object) -> int:
    """64 bits that depend on the parts alone, on every machine."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest())


def chance(*parts: object) -> float:
    """A reproducible draw from 0 up to 1."""
    return (scramble(*parts) >> 11) / 2**53


@dataclass(frozen=True, eq=False)
class Expr:
    type: Type
    span: Span

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Constant(Expr):
    """Exact numbers are Fractions. The span is where it was written, which decides where a file lies."""

    value: Any

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return self.value


@dataclass(frozen=True, eq=False)
class Apply(Expr):
    function: Callable[..., Any]
    operands: tuple[Expr, ...]

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return call_at(
            self.span, self.function, [operand.evaluate(moment, around) for operand in self.operands]
        )


def call_at(span: Span, function: Callable[..., Any], values: list[Any]) -> Any:
    try:
        return function(*values)
    except Fault as fault:
        raise fault.place(span) from None
    except ZeroDivisionError:
        raise Fault(
            "this divides by zero", "keep the divisor from 0, say with max(..., 0.001)", span=span
        ) from None
    except (OverflowError, ValueError):
        raise Fault(
            "this has no finite value", "keep its arguments in range with clamp()", span=span
        ) from None


@dataclass(frozen=True, eq=False)
class Choice(Expr):
    """`condition ? yes : no`; only the one chosen is evaluated."""

    operands: tuple[Expr, Expr, Expr]

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        condition, yes, no = self.operands
        return (yes if condition.evaluate(moment, around) else no).evaluate(moment, around)


@dataclass(frozen=True, eq=False)
class Read(Expr):
    """A property or a var of the node that the one operand gives."""

    operands: tuple[Expr]
    name: str

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return moment.read(self.operands[0].evaluate(moment, around), self.name)


@dataclass(frozen=True, eq=False)
class Clock(Expr):
    owner: Node

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return moment.age(self.owner)


@dataclass(frozen=True, eq=False)
class Local(Expr):
    """A value that was read once, on arrival at a `let` or at an action."""

    # The first value that it was given, which tells the compiler what nodes it may stand for.
    operands: tuple[Expr]

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return around.values[self]


@dataclass(frozen=True, eq=False)
class Draw(Expr):
    """A chance that is drawn anew in each pass."""

    salt: int

    def evaluate(self, moment: Moment, around: Surroundings) -> Any:
        return chance(self.salt, around.luck)
