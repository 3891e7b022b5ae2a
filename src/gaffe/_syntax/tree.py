"""The tree: a script as it was written.

It survives errors. The compiler sees only the statements that were read whole, and editors see the rest too.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from gaffe._base.diagnostics import Diagnostic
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
    """In a broken statement, one with no text stands for a name or a value that is missing."""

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
    """`statements` are those that were read whole. The span is that of the `{`, and the `}` is at `end`.

    `written` has the broken ones too, in order, each with its span from its first word to its `;` or `}`.
    """

    statements: tuple[Statement, ...]
    written: dict[Statement, Span] = field(default_factory=dict)
    end: int = 0


@dataclass(frozen=True, eq=False)
class Setting(Form):
    target: Expression
    value: Expression


@dataclass(frozen=True, eq=False)
class Definition(Form):
    """`let`, `param` or `var`. A `let` with `parameters`, even none in its brackets, is a function."""

    keyword: str
    name: Name
    value: Expression
    parameters: tuple[ParameterDef, ...] | None = None


@dataclass(frozen=True, eq=False)
class ParameterDef(Form):
    name: Name
    default: Expression | None


@dataclass(frozen=True, eq=False)
class Routine(Form):
    """`action` or `actor`."""

    keyword: str
    name: Name
    parameters: tuple[ParameterDef, ...]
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
    """`unread` holds the names in statements that had to be skipped; their absence is no further error.

    It `is_cut_short` if a block is never closed, or if the parser stopped at a limit.
    """

    unread: frozenset[str] = frozenset()
    errors: list[Diagnostic] = field(default_factory=list)
    is_cut_short: bool = False


def parts(form: Form) -> Iterator[Form]:
    """The forms directly inside it. Of a block, only the whole statements."""
    for value in vars(form).values():
        if isinstance(value, Form):
            yield value
        elif type(value) is tuple:
            yield from value


def walk(form: Form) -> Iterator[Form]:
    """The form and all that is in it, in reading order."""
    waiting = [form]
    while waiting:
        yield (form := waiting.pop())
        waiting.extend(reversed(list(parts(form))))
