"""Works out how large each compound is, and refuses what cannot be laid out."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base import limits
from gaffe._base.diagnostics import Report, ScriptError
from gaffe._base.source import Span
from gaffe._model.timing import PIPE
from gaffe._score.declarations import CompoundKind, Role
from gaffe._score.expressions import Constant
from gaffe._score.score import Compound, Invoke, Member, Step


@dataclass(frozen=True, eq=False)
class Pass:
    """A step: an operation, or a `hold` whose contents all run at one motion. `size` is of one pass."""

    contents: tuple[Step, ...]
    size: int
    held: bool = False


@dataclass(frozen=True, eq=False)
class Wait:
    """`nop` or `freeze`."""

    step: Step
    size: int


@dataclass(frozen=True, eq=False)
class SizedBlock:
    """A compound. With `dissolves`, it is an unsized `pipe`, which its members replace."""

    span: Span
    kind: CompoundKind
    pieces: tuple[Piece, ...]
    natural: int
    size: int
    dissolves: bool

    def members(self) -> list[Piece]:
        if self.kind.weaves:
            return list(self.pieces)
        return [
            member
            for piece in self.pieces
            for member in (piece.members() if isinstance(piece, SizedBlock) and piece.dissolves else [piece])
        ]


Piece = Pass | Wait | SizedBlock


def slots_of(step: Step) -> int:
    """How many slots it takes in one pass."""
    if step.operation.role not in (Role.IDLE, Role.REPEAT):
        return 1
    size: int | None = step["size"]
    return 1 if size is None else size


class Sizer:
    """An action's body is sized once, however often it is used, so that a vast script is refused at once."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._sized: dict[Compound, SizedBlock] = {}

    def block(self, compound: Compound) -> SizedBlock:
        if compound not in self._sized:
            self._sized[compound] = self._block(compound)
        return self._sized[compound]

    def _block(self, compound: Compound) -> SizedBlock:
        kind, given = compound.kind, compound.options.get("size")
        pieces = tuple(filter(None, (self._piece(member, kind) for member in compound.members)))
        natural = sum(piece.size for piece in pieces)
        size = given.value if isinstance(given, Constant) else natural
        self._keep_limit(max(size, natural), compound.span)
        if size < natural:
            message = f"this `{kind.name}` needs a size of at least {natural}, but has {size}"
            self._report.error(compound.span, message, f"make it {natural} or more, or leave the size out")
        return SizedBlock(
            compound.span, kind, pieces, natural, max(size, natural), kind is PIPE and given is None
        )

    def _piece(self, member: Member, around: CompoundKind) -> Piece | None:
        if isinstance(member, Step):
            if around.weaves:
                message = f"`{member.operation.name}` stands directly in a thread, which takes only compounds"
                self._report.error(member.span, message, f"wrap it: `{{ {member.span.text[:40]}; }}`")
            self._keep_limit(size := slots_of(member), member.span)
            return (
                Wait(member, size)
                if member.operation.role in (Role.IDLE, Role.REPEAT)
                else Pass((member,), 1)
            )
        if isinstance(member, Invoke) and member.body.pipe is not None:
            with self._report.inside((member.body.name, member.span)):
                block = self.block(member.body.pipe)
        elif isinstance(member, Compound):
            block = self.block(member)
        else:
            return None
        if block.dissolves and not block.size:
            return None
        return _as_step(block) or block if block.kind.holds and block.size == block.natural else block

    def _keep_limit(self, size: int, span: Span) -> None:
        if size > limits.SLOTS:
            message = f"this takes {size:,} slots, more than the limit of {limits.SLOTS:,}"
            self._report.error(span, message, "make it smaller, or split the shot over several scripts")
            raise ScriptError(self._report.diagnostics)


def _as_step(hold: SizedBlock) -> Pass | None:
    members = hold.members()
    steps = [each for each in members if isinstance(each, Pass) and not each.held]
    if not steps or len(steps) + sum(isinstance(each, Wait) for each in members) < len(members):
        return None
    contents = tuple(
        each.step if isinstance(each, Wait) else each.contents[0]
        for each in members
        if not isinstance(each, SizedBlock)
    )
    return Pass(contents, hold.natural, held=True)
