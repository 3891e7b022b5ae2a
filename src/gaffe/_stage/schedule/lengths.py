"""How long things take, and how a sized compound deals out its time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._base.times import seconds_text

ZERO = Fraction(0)


@dataclass(frozen=True)
class Length:
    """`fixed` is all of it, unless it waits for a share, or is only known on arrival.

    `elastic` and `open` are the places that make it so. A `rigid` length is never scaled.
    """

    fixed: Fraction = ZERO
    elastic: Span | None = None
    open: Span | None = None
    rigid: bool = False
    calls: tuple[tuple[str, Span], ...] = ()  # the actions that `elastic`, or else `open`, lies in
    mend: str = ""  # how to settle that place's length, where the usual hint would not do

    def times(self, factor: int) -> Length:
        return replace(self, fixed=self.fixed * factor)


def combined(lengths: Sequence[Length], fixed: Fraction) -> Length:
    elastic = next((each for each in lengths if each.elastic), Length())
    opened = next((each for each in lengths if each.open), Length())
    cause, rigid = elastic if elastic.elastic else opened, any(each.rigid for each in lengths)
    return Length(fixed, elastic.elastic, opened.open, rigid, cause.calls, cause.mend)


def in_turn(lengths: Sequence[Length]) -> Length:
    return combined(lengths, sum((each.fixed for each in lengths), ZERO))


def deal(lengths: Sequence[Length], size: Fraction, tempo: Fraction) -> tuple[Fraction, Fraction]:
    """For members in turn: the tempo of those that can be scaled, and what each elastic one gets besides."""
    rigid = sum((each.fixed for each in lengths if each.rigid), ZERO)
    supple = sum((each.fixed for each in lengths if not each.rigid), ZERO)
    elastic = sum(each.elastic is not None for each in lengths)
    if elastic:
        taken = rigid + supple * tempo
        if taken > size or taken == size > 0:
            message = (
                f"members with a length take {seconds_text(taken)} of {seconds_text(size)}, leaving none"
            )
            raise Fault(message, "make the compound longer, or give every member an `over:`")
        return tempo, (size - taken) / elastic
    if rigid > size:
        message = f"this needs {seconds_text(rigid)}, which cannot be scaled, but has {seconds_text(size)}"
        raise Fault(message, "make it longer, or leave its size out")
    return (size - rigid) / supple if supple else tempo, ZERO


def check_fit(needed: Fraction, size: Fraction, member: Span, elastic: bool) -> None:
    """For members that run together."""
    if needed > size or (elastic and needed == size > 0):
        message = f"this needs {'more than ' * elastic}{seconds_text(needed)}, but has {seconds_text(size)}"
        raise Fault(message, "make the compound longer, or leave its size out", span=member)
