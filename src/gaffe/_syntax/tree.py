"""The Tree: a script as it was written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from gaffe._base.source import Span


@dataclass(frozen=True, eq=False)
class Form:
    span: Span


@dataclass(frozen=True, eq=False)
class Number(Form):
    value: Fraction
    unit: str


@dataclass(frozen=True, eq=False)
class String(Form):
    value: str


@dataclass(frozen=True, eq=False)
class Name(Form):
    text: str


@dataclass(frozen=True, eq=False)
class Member(Form):
    owner: Expression
    name: Name


@dataclass(frozen=True, eq=False)
class Operator(Form):
    """Any form that is written with marks. Besides the usual: `?:`, `(,)`, `[,]` and `[]`."""

    symbol: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True, eq=False)
class Argument(Form):
    name: Name | None
    value: Expression


@dataclass(frozen=True, eq=False)
class Call(Form):
    callee: Expression
    arguments: tuple[Argument, ...]


Expression = Number | String | Name | Member | Operator | Call


@dataclass(frozen=True, eq=False)
class Block(Form):
    statements: tuple[Statement, ...]


@dataclass(frozen=True, eq=False)
class Setting(Form):
    target: Expression
    value: Expression


@dataclass(frozen=True, eq=False)
class Definition(Form):
    """`let`, `param` or `var`."""

    keyword: str
    name: Name
    value: Expression


@dataclass(frozen=True, eq=False)
class Parameter(Form):
    name: Name
    default: Expression | None


@dataclass(frozen=True, eq=False)
class Routine(Form):
    """`action` or `actor`."""

    keyword: str
    name: Name
    parameters: tuple[Parameter, ...]
    body: Block


@dataclass(frozen=True, eq=False)
class Command(Form):
    """An operation or a compound; with a name, a node, a scene or the `anime`. The span is its head's."""

    call: Call
    name: Name | None
    body: Block | None

    @property
    def word(self) -> str:
        """What it starts with, or "" when that is more than one name."""
        return self.call.callee.text if isinstance(self.call.callee, Name) else ""


@dataclass(frozen=True, eq=False)
class ForEach(Form):
    name: Name
    values: Expression
    body: Block


@dataclass(frozen=True, eq=False)
class Branch(Form):
    condition: Expression
    then: Block
    otherwise: Block | None


@dataclass(frozen=True, eq=False)
class Import(Form):
    file: String


@dataclass(frozen=True, eq=False)
class Handler(Form):
    event: Call
    body: Block


Statement = Handler | Block | Setting | Definition | Routine | Command | ForEach | Branch | Import


@dataclass(frozen=True, eq=False)
class Script(Block):
    """`unread` holds the names in statements that had to be skipped; their absence is no further error."""

    unread: frozenset[str] = frozenset()


def parts(form: Form) -> Iterator[Form]:
    for field in vars(form).values():
        if isinstance(field, Form):
            yield field
        elif type(field) is tuple:
            yield from field


def walk(form: Form) -> Iterator[Form]:
    """The form and all that is in it, in reading order."""
    waiting = [form]
    while waiting:
        yield (form := waiting.pop())
        waiting.extend(reversed(list(parts(form))))
