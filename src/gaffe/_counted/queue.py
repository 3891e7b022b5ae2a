"""Lays a counted script out in slots. They are rows of one array, so ten million take little time or room."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.diagnostics import Report
from gaffe._base.source import Span
from gaffe._counted.sizes import Pass, Piece, SizedBlock, Sizer, Wait, slots_of
from gaffe._score.declarations import Role
from gaffe._score.score import Score, Step

# `use` indexes Queue.uses. The motion is reached / whole. `joined` ties a slot to the chunk before it.
SLOT = np.dtype([("use", "i4"), ("reached", "i4"), ("whole", "i4"), ("joined", "?"), ("last", "?")])
Slots = NDArray[np.void]


class Use(NamedTuple):
    """One place in the unrolled script. A compound's idle slots have no step."""

    span: Span
    step: Step | None
    in_cycle: bool = False

    @property
    def role(self) -> Role:
        return (self.step and self.step.operation.role) or Role.IDLE


@dataclass(frozen=True)
class Queue:
    slots: Slots
    uses: list[Use]

    def having(self, *roles: Role) -> NDArray[np.bool_]:
        return _having(self.slots, self.uses, roles)


def _having(slots: Slots, uses: list[Use], roles: tuple[Role, ...]) -> NDArray[np.bool_]:
    found, where = (
        np.unique(slots["use"], return_inverse=True)
        if len(slots) < len(uses)
        else (range(len(uses)), slots["use"])
    )
    return np.array([uses[use].role in roles for use in found], dtype=bool)[where]


def lay_out(score: Score, report: Report) -> Queue:
    body = Sizer(report).block(score.body)
    report.raise_errors()
    layout = _Layout(report)
    slots = layout.thaw(layout.block(body, body.size, in_cycle=False, in_thread=False))
    for use in np.unique(slots["use"][_having(slots, layout.uses, (Role.REPEAT,))]):
        report.error(
            layout.uses[use].span,
            "`freeze` has no operation before it to repeat",
            "put one before it, or use `nop`",
        )
    report.raise_errors()
    return Queue(slots, layout.uses)


class _Layout:
    def __init__(self, report: Report) -> None:
        self._report = report
        self.uses: list[Use] = []

    def block(self, block: SizedBlock, size: int, in_cycle: bool, in_thread: bool) -> Slots:
        kind, members = block.kind, block.members()
        in_cycle |= kind.returns
        if not block.natural:
            slots = np.zeros(0, SLOT)
        elif kind.weaves:
            slots = _weave(
                [self.thaw(self._lay(member, None, in_cycle, True)) for member in members], self.uses
            )
        elif kind.together:
            slots = self._in_rounds(members, size // block.natural, in_cycle, in_thread)
        else:
            slots = self._in_turn(members, size - block.natural, in_cycle, in_thread)
        if len(slots) < size:
            if block.natural and not kind.weaves:
                self._warn_idle(block, members, size, len(slots))
            slots = np.concatenate([slots, self._slots(Use(block.span, None), size - len(slots))])
        if kind.holds:
            slots["joined"][1:] = True
        return slots

    def _in_rounds(self, members: list[Piece], rounds: int, in_cycle: bool, in_thread: bool) -> Slots:
        columns = [
            self._passes(member, rounds, in_cycle, in_thread)
            if isinstance(member, Pass)
            else np.tile(self._lay(member, None, in_cycle, in_thread), (rounds, 1))
            for member in members
        ]
        return np.concatenate(columns, axis=1).ravel()

    def _in_turn(self, members: list[Piece], spare: int, in_cycle: bool, in_thread: bool) -> Slots:
        extra = _deal_passes(members, spare)[0] if _steps(members) else _share_room(members, spare)
        laid = [
            self._lay(member, more, in_cycle, in_thread) for member, more in zip(members, extra, strict=True)
        ]
        return np.concatenate(laid)

    def _lay(self, piece: Piece, extra: int | None, in_cycle: bool, in_thread: bool) -> Slots:
        """`extra` is further passes for a step, and further slots for a compound."""
        if isinstance(piece, Pass):
            return self._passes(piece, 1 + (extra or 0), in_cycle, in_thread).ravel()
        if isinstance(piece, Wait):
            return self._step(piece.step, in_cycle, in_thread)
        return self.block(piece, piece.size + (extra or 0), in_cycle, in_thread)

    def _passes(self, piece: Pass, count: int, in_cycle: bool, in_thread: bool) -> Slots:
        """One row for each pass."""
        once = [self._step(step, in_cycle, in_thread) for step in piece.contents]
        slots = np.tile(np.concatenate(once) if piece.held else once[0], (count, 1))
        number, half = np.arange(1, count + 1, dtype=np.int32)[:, None], (count + 1) // 2
        moves = slots[0]["whole"] > 0
        slots["reached"] = (half - abs(number - half) if in_cycle else number) * moves
        slots["whole"] = (half if in_cycle else count) * moves
        slots["joined"][:, 1:] = True
        slots["last"][-1] = in_cycle
        return slots

    def _step(self, step: Step, in_cycle: bool, in_thread: bool) -> Slots:
        role, slots = step.operation.role, self._slots(Use(step.span, step, in_cycle), slots_of(step))
        slots["whole"] = role not in (Role.IDLE, Role.REPEAT)
        if role is Role.IDLE and len(slots) and not in_thread:
            hint = "to hold the picture, put `freeze(n)` after a `pan`"
            self._report.warn(
                step.span, "a `nop` outside a thread makes no pause: only `pan` makes time pass", hint
            )
        return slots

    def _slots(self, use: Use, count: int) -> Slots:
        slots = np.zeros(count, SLOT)
        slots["use"] = len(self.uses)
        self.uses.append(use)
        return slots

    def thaw(self, slots: Slots) -> Slots:
        """Fills each frozen slot that has something before it in these slots.

        Until then, its `reached` says how far back to start looking: before the thread that it is in.
        """
        frozen = np.flatnonzero(_having(slots, self.uses, (Role.REPEAT,)))
        if not frozen.size:
            return slots
        source = np.arange(len(slots) + 1, dtype=np.int32)
        busy = np.where(_having(slots, self.uses, (Role.IDLE,)), -1, source[:-1])
        source[-1] = -1
        source[frozen] = np.concatenate([[-1], np.maximum.accumulate(busy)])[
            frozen - slots["reached"][frozen]
        ]
        while not np.array_equal(further := source[source], source):
            source = further
        frozen = frozen[source[frozen] >= 0]
        for column in ("use", "reached", "whole", "last"):
            slots[column][frozen] = slots[column][source[frozen]]
        return slots

    def _warn_idle(self, block: SizedBlock, members: list[Piece], size: int, filled: int) -> None:
        if block.kind.together:
            step = block.natural
        else:
            step = _deal_passes(members, size - block.natural)[1] if _steps(members) else 0
        fits = (
            f"the nearest sizes that fit are {filled} and {filled + step}"
            if step
            else f"the size that fits is {filled}"
        )
        idle = f"{size - filled} of the {size} slots of this `{block.kind.name}`"
        self._report.warn(
            block.span,
            f"{idle} {'stays' if size - filled == 1 else 'stay'} idle: {fits}",
            f"make its size {filled}",
        )


def _steps(members: list[Piece]) -> list[int]:
    return [number for number, member in enumerate(members) if isinstance(member, Pass)]


def _deal_passes(members: list[Piece], spare: int) -> tuple[list[int], int]:
    """The further passes of each member, and the size of the first pass that did not fit."""
    steps, extra = _steps(members), [0] * len(members)
    rounds, spare = divmod(spare, sum(members[step].size for step in steps))
    blocked = 0
    for step in steps:
        blocked = blocked or members[step].size * (members[step].size > spare)
        spare -= members[step].size
        extra[step] = rounds + (not blocked)
    return extra, blocked


def _share_room(members: list[Piece], spare: int) -> list[int]:
    sizes = [
        member.size if isinstance(member, SizedBlock) and not member.kind.weaves else 0 for member in members
    ]
    total = sum(sizes) or 1
    extra = [spare * size // total for size in sizes]
    for number in [number for number, size in enumerate(sizes) if size][: spare - sum(extra)]:
        extra[number] += 1
    return extra


def _weave(members: list[Slots], uses: list[Use]) -> Slots:
    slots = np.concatenate(members)
    chunks = np.concatenate([np.cumsum(~member["joined"], dtype=np.int32) for member in members])
    slots = slots[np.argsort(chunks, kind="stable")]
    frozen = np.flatnonzero(_having(slots, uses, (Role.REPEAT,)))
    slots["reached"][frozen] = frozen
    return slots
