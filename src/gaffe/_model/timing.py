"""The compounds, the waits, and the options that give an operation its length."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.times import exact
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import CompoundKind, Operation, Parameter, Role
from gaffe._score.expressions import Primitive
from gaffe._score.types import ArgType

FOREVER = "forever"
# The property of a state that the schedule sets.
ACTIVE = "active"

OVER = Parameter(
    "over", arg_types.LENGTH, None, "its length; without it, its share of its compound", named=True
)
EASE = Parameter("ease", arg_types.EASE, None, "by default, that of its compound", named=True)
SPEED = Parameter("speed", arg_types.POSITIVE, None, "pixels a second, in place of `over`", named=True)
LASTING = (OVER, EASE)
DELAY = Parameter("delay", arg_types.LENGTH, None, "a wait before it starts", named=True)
MIX = Parameter(
    "mix", arg_types.LENGTH, None, "it plays as an overlay, which fades in and out for this long", named=True
)
# Every compound, operation and action takes these, unless the name means something else to it.
UNIVERSAL = (DELAY, MIX)

# The compiler checks a size, since it is a count of slots in one sort of script and a time in the other.
SIZE = Parameter(
    "size",
    ArgType("a time, or a number of slots", (types.TIME, types.NUMBER)),
    None,
    meaning="how long it lasts",
)
SLOTS = arg_types.whole(0)


def _times(value: Any) -> Any:
    if isinstance(value, str) and value != FOREVER:
        raise Fault(f"`{value}` is not a number of times", "write a whole number or `forever`")
    return value if value == FOREVER else arg_types.whole_number(value, 0)


OPTIONS = (
    SIZE,
    Parameter(
        "times",
        ArgType("a whole number or `forever`", (types.NUMBER, types.STRING), _times, (FOREVER,)),
        None,
        "passes in succession; `forever` runs in the background until its thread, scene, actor or film ends",
        named=True,
    ),
    Parameter("while", arg_types.TRUTH, None, "a pass, again and again, while this is true", named=True),
    *UNIVERSAL,
    Parameter("stagger", arg_types.LENGTH, None, "the time between the starts of its members", named=True),
    Parameter("ease", arg_types.EASE, None, "the default for the operations inside", named=True),
    Parameter(
        "exposure", arg_types.whole(1), None, "frames for which each pose is held", named=True, constant=True
    ),
)


def _compound(name: str, summary: str, head: str, **nature: bool) -> CompoundKind:
    example = f"{name}({head}) {{ move(ball, 100, 0); scale(ball, 2); }}"
    return CompoundKind(name=name, summary=summary, example=example, parameters=OPTIONS, **nature)


PIPE = _compound("pipe", "One after another.", "1s, ease: in_out")
REPEAT = _compound("repeat", "All together, as `thread`.", "1s, exposure: 2", together=True)
COMPOUNDS = (
    PIPE,
    _compound("cycle", "One after another, each there and back.", "1s, times: 2", returns=True),
    _compound(
        "thread", "All together; it ends with the longest.", "1s, stagger: 0.2s", together=True, weaves=True
    ),
    REPEAT,
    _compound("loop", "All together, there and back.", "1s", together=True, returns=True),
    _compound("hold", "Its operations make one step that runs together.", "1s", holds=True),
    CompoundKind(
        name="race",
        summary="All together; the first to end stops the others. It takes no size.",
        example="race() { move(ball, 200, 0, speed: 100); nop(1s); }",
        parameters=OPTIONS,
        races=True,
    ),
)


def _time_to_next(moments: tuple[float, ...], began: float, now: float) -> Fraction:
    """A moment that an earlier wait has just reached is past, but one at the very start is not."""
    elapsed = now - began
    ahead = (each - elapsed for each in moments if each > elapsed + 1e-5 or elapsed == 0)
    return exact(round(next(ahead, 0.0), 6))


TIME_TO_NEXT = Primitive("time to next", _time_to_next)
WAITS = (
    Operation(
        name="nop",
        summary="Waits. In a counted script it leaves slots idle.",
        example="nop(0.5s);",
        parameters=(SIZE,),
        over="size",
        role=Role.IDLE,
    ),
    Operation(
        name="freeze",
        summary="Waits. In a counted script it repeats the slot before it.",
        example="freeze(12f);",
        parameters=(SIZE,),
        over="size",
        role=Role.REPEAT,
    ),
)
