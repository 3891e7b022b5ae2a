"""The types of expressions, and the sorts of argument that built-ins take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gaffe._base.diagnostics import Fault


@dataclass(frozen=True)
class Type:
    """A quantity has powers of seconds and of radians; a list or a range has an element.

    A row has the `table` that it is from. A `note` says why a column of one is text, for messages.
    """

    noun: str
    seconds: int = 0
    radians: int = 0
    element: Type | None = None
    table: Any = None
    note: str = field(default="", compare=False)

    @property
    def is_quantity(self) -> bool:
        return self.noun == NUMBER.noun

    @property
    def innermost(self) -> Type:
        return self.element.innermost if self.element else self

    def __str__(self) -> str:
        if self.element is not None:
            return self.noun
        if self.note:
            return f"{self.noun} ({self.note})"
        if self.seconds:
            return "a time" if self == TIME else "a rate" if self.seconds < 0 else "a product of times"
        return "an angle" if self.radians else self.noun


NUMBER = Type("a number")
TIME = Type("a number", seconds=1)
ANGLE = Type("a number", radians=1)
PAIR = Type("a pair")
STRING = Type("a string")
TRUTH = Type("true or false")
COLOR = Type("a colour")
GRADIENT = Type("a gradient")
PAINT = Type("a colour or gradient")
STOP = Type("a colour stop")
EASE = Type("an ease")
TRANSITION = Type("a transition")
NODE = Type("a node")
ACTOR = Type("a kind of actor")
HIT = Type("a hit")
REGION = Type("a region")
NOTHING = Type("nothing")


def list_of(element: Type) -> Type:
    return Type("a list", element=element)


def range_of(element: Type) -> Type:
    return Type("a range", element=element)


def common_type(first: Type, second: Type) -> Type | None:
    """The type that holds values of both. A bare number is an angle too, and a string may be a colour."""
    both = {first, second}
    if len(both) == 1:
        return first
    if NOTHING in both:
        return (both - {NOTHING}).pop()
    if first.element and second.element and first.noun == second.noun:
        element = common_type(first.element, second.element)
        return element and Type(first.noun, element=element)
    for wide, narrow in _WIDENINGS:
        if both <= narrow:
            return wide
    return None


_WIDENINGS = (
    (ANGLE, {NUMBER, ANGLE}),
    (COLOR, {STRING, COLOR}),
    (STOP, {STRING, COLOR, STOP}),
    (PAINT, {STRING, COLOR, GRADIENT, PAINT}),
)


@dataclass(frozen=True)
class ArgType:
    """What an argument takes. `convert` brings a value to the form in use, or raises a Fault.

    The first type is the one that reading it gives; with no types, anything fits. `words` may stand bare.
    A constant outside `within` is an error; a live value, which may overshoot, is clamped where it is used.
    `item` is the sort of each item of a list that is written out, so that those may differ in type.
    `doubt` gives a warning for a constant that is hardly meant.
    """

    description: str
    types: tuple[Type, ...] = ()
    convert: Callable[[Any], Any] | None = None
    words: tuple[str, ...] = ()
    inbetweens: bool = False
    within: tuple[float, float] | None = None
    item: ArgType | None = None
    doubt: Callable[[Any], Fault | None] | None = None
    convert_arrays: Callable[[Any], Any] | None = None
    words_come_first: bool = False  # a bare word is itself, even where the script has a node of that name

    def takes(self, given: Type) -> bool:
        if not self.types or given is self.types[0]:
            return True
        return any(common_type(wanted, given) == wanted for wanted in self.types)
