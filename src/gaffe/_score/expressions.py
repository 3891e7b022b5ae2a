"""Checked expressions and their evaluator."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._score.types import NODE, Type

if TYPE_CHECKING:
    from gaffe._score.score import Node

T = TypeVar("T")


class Moment(Protocol):
    """The film at one time, as expressions see it."""

    def read(self, node: Node, name: str) -> Any: ...

    def age(self, node: Node) -> float:
        """Seconds since the film, scene or actor began."""


@dataclass(frozen=True)
class Environment:
    """What a running member adds: values that were read on arrival, and which pass it is in.

    All that is spawned from one template shares its code; `stand_ins` says which nodes that code means here.
    """

    values: Mapping[Local, Any] = field(default_factory=dict)
    seed: int = 0
    stand_ins: Mapping[Node, Node] = field(default_factory=dict)

    def resolve(self, value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(self.resolve, value))
        return self.stand_ins.get(value, value)

    def with_values(self, values: Mapping[Local, Any]) -> Environment:
        return Environment({**self.values, **values}, self.seed, self.stand_ins)

    def in_pass(self, number: int) -> Environment:
        return Environment(self.values, stable_hash(self.seed, number), self.stand_ins)


EMPTY_ENV = Environment()


def stable_hash(*parts: object) -> int:
    """64 bits that depend on the parts alone, on every machine."""
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=8).digest())


def stable_random(*parts: object) -> float:
    """A reproducible draw from 0 up to 1."""
    return (stable_hash(*parts) >> 11) / 2**53


@dataclass(eq=False, slots=True)
class Expr:
    """None is ever changed. They are not frozen, since that makes each three times as slow to build."""

    type: Type
    span: Span

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        raise NotImplementedError


@dataclass(eq=False, slots=True)
class Constant(Expr):
    """Exact numbers are Fractions. The span is where it was written, which decides where a file lies."""

    value: Any

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        if env.stand_ins and self.type.innermost is NODE:
            return env.resolve(self.value)
        return self.value


@dataclass(frozen=True, slots=True)
class Primitive:
    """An operator, a function or a conversion, as expressions call it.

    `on_arrays` takes arrays of floats, pairs or truths, and gives exactly what `run` gives for each item. It
    raises an error if `run` would for any. Without it, a batch of bindings calls `run` item by item.
    """

    name: str
    run: Callable[..., Any]
    on_arrays: Callable[..., Any] | None = None


@dataclass(eq=False, slots=True)
class Apply(Expr):
    primitive: Primitive
    operands: tuple[Expr, ...]

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        operands = self.operands
        try:
            # Spelled out for the usual counts, since this is the hottest line of a live show.
            if len(operands) == 2:
                return self.primitive.run(
                    operands[0].evaluate(moment, env), operands[1].evaluate(moment, env)
                )
            if len(operands) == 1:
                return self.primitive.run(operands[0].evaluate(moment, env))
            return self.primitive.run(*[operand.evaluate(moment, env) for operand in operands])
        except (Fault, ArithmeticError, ValueError) as error:
            raise _as_fault(error, self.span) from None


def call_at(span: Span, function: Callable[..., Any], *values: Any) -> Any:
    try:
        return function(*values)
    except (Fault, ArithmeticError, ValueError) as error:
        raise _as_fault(error, span) from None


def _as_fault(error: Exception, span: Span) -> Fault:
    if isinstance(error, Fault):
        return error.place(span)
    if isinstance(error, ZeroDivisionError):
        return Fault("this divides by zero", "keep the divisor from 0, say with max(..., 0.001)", span=span)
    return Fault("this has no finite value", "keep its arguments in range with clamp()", span=span)


@dataclass(eq=False, slots=True)
class Choice(Expr):
    """`condition ? yes : no`; only the one chosen is evaluated."""

    operands: tuple[Expr, Expr, Expr]

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        condition, yes, no = self.operands
        return (yes if condition.evaluate(moment, env) else no).evaluate(moment, env)


@dataclass(eq=False, slots=True)
class Read(Expr):
    """A property or a var of the node that the one operand gives.

    A property that may be left out, or given in several ways, can hold what is not of its type; `fits` tells.
    """

    operands: tuple[Expr]
    name: str
    fits: Callable[[Any], bool] | None = None

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        return self.of(self.operands[0].evaluate(moment, env), moment)

    def of(self, node: Node, moment: Moment) -> Any:
        value = moment.read(node, self.name)
        if self.fits is None or self.fits(value):
            return value
        cause = "has no value" if value is None else f"cannot be read as {self.type}"
        hint = "give the value a name with `let`, and use that in both places"
        raise Fault(f"`{self.name}` of `{node}` {cause}", hint, span=self.span)


@dataclass(eq=False, slots=True)
class Clock(Expr):
    owner: Node

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        return moment.age(env.resolve(self.owner))


class Circle(Fault):
    """Bindings that wait for each other, or in too long a chain."""


class UnboundLocal(Fault):
    """A Local was read where, or before, it has a value."""


@dataclass(eq=False, slots=True)
class Local(Expr):
    """A value that was read once, on arrival at a `let` or at an action."""

    # The first value that it was given, which tells the compiler what nodes it may stand for.
    operands: tuple[Expr]

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        if self not in env.values:
            raise self.out_of_reach()
        return env.values[self]

    def out_of_reach(self) -> Fault:
        return UnboundLocal(
            f"`{self.span.text[:40]}` at {self.span.position} is read on arrival, and has no value here",
            "only the operations below it can use it; for anything else, `set` a `var`",
        )


@dataclass(eq=False, slots=True)
class RandomDraw(Expr):
    """A chance that is drawn anew in each pass."""

    salt: int

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        return stable_random(self.salt, env.seed)


@dataclass(eq=False, slots=True)
class Now(Expr):
    """The moment itself, for a function that looks at the film."""

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        return moment


@dataclass(eq=False, slots=True)
class Within(Expr):
    """A name inside a node that is picked while the film runs. `meanings` has it for each declaration."""

    operands: tuple[Expr]
    meanings: Mapping[Node, Expr]

    def evaluate(self, moment: Moment, env: Environment) -> Any:
        node = self.operands[0].evaluate(moment, env)
        return pick(self.meanings, node, self.span).evaluate(moment, node.env)


def pick(choices: Mapping[Node, T], node: Node, span: Span) -> T:
    if (node.template or node) not in choices:
        raise Fault(f"`{node}` has no `{span.text[:40]}`", "do this in a handler inside its actor", span=span)
    return choices[node.template or node]


def has_more_parts(value: Expr, most: int) -> bool:
    """Whether it is longer than that once written out. A part that is used twice is evaluated twice."""
    parts = [value]
    for part in parts:
        parts += () if isinstance(part, Local) else getattr(part, "operands", ())
        if len(parts) > most:
            return True
    return False


_LIVE = Read, Clock, Now, Within


def is_timeless(value: Expr) -> bool:
    """Whether it is the same at any time, in given surroundings."""
    if isinstance(value, _LIVE):
        return False
    return isinstance(value, Local) or all(map(is_timeless, getattr(value, "operands", ())))
