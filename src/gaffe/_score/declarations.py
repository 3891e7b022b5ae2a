"""How a built-in is declared. The checker, the runners and the reference page all read these."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from gaffe._base.geometry import Pair
from gaffe._score.expressions import Primitive
from gaffe._score.types import ArgType, Type

if TYPE_CHECKING:
    from gaffe._score.node_state import NodeState
    from gaffe._score.protocols import CompileContext, Pose, RunningOperation, Values
    from gaffe._score.score import Node, Step

REQUIRED: Final = object()
TICK: Final = Fraction(1, 120)


@dataclass(frozen=True)
class Parameter:
    """An argument; of a node, a property as well. A default of None means that it may be left out."""

    name: str
    arg_type: ArgType
    default: Any = REQUIRED
    meaning: str = ""
    named: bool = False  # it cannot be given by position
    constant: bool = False  # it must be known before the film runs
    read_only: bool = False
    multiplies: bool = False  # relative operations multiply it, where others add
    is_stepped: bool = False  # motion blur must not mix two of its values, as of two cels
    declares: bool = False  # it may be a node written in place, `circle(3)`, which becomes a hidden child
    gives_way: bool = False  # a part of that name hides it, however deep in the node the part lies
    halves: tuple[str, str] | None = None  # it is a pair that stands for these two


@dataclass(frozen=True, eq=False, kw_only=True)
class Builtin:
    """`example` is a whole script, or members for the stock script that docs/reference/builtins.md shows."""

    name: str
    summary: str
    example: str = ""
    parameters: tuple[Parameter, ...] = ()

    @cached_property
    def parameter(self) -> Mapping[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}


class FirstArgument(Enum):
    """What a function is given before its arguments."""

    NOTHING = auto()
    SEED = auto()
    DRAW = auto()  # a chance from 0 to 1
    POSE = auto()
    CONTEXT = (
        auto()
    )  # a CompileContext, and nothing more; it runs when compiling, and gives a type and a value


@dataclass(frozen=True, eq=False, kw_only=True)
class Function(Builtin):
    """`result` is its type, or works it out from those of the arguments and refuses a wrong mix.

    With `bare`, its name alone means a call with the defaults. With `variadic`, its last parameter repeats.
    """

    run: Callable[..., Any]
    result: Type | Callable[..., Type]
    first_argument: FirstArgument = FirstArgument.NOTHING
    bare: bool = False
    variadic: bool = False
    on_arrays: Callable[..., Any] | None = None

    @cached_property
    def primitive(self) -> Primitive:
        return Primitive(self.name, self.run, self.on_arrays)


class DurationRule(Enum):
    GIVEN_OR_SHARED = auto()  # its `over:`, its distance at `speed:`, or its share of its compound
    INSTANT = auto()
    GIVEN_OR_INSTANT = auto()  # an instant without `over:`
    GIVEN_SHARED_OR_INSTANT = auto()  # as EITHER, but directly in a sized compound it takes its share
    NATURAL = auto()  # as long as its `length` says, or scaled to fit
    FIXED = auto()  # as long as its `length` says, and never scaled


class Role(Enum):
    """What an operation is to the queue of a counted script."""

    STEP = auto()
    SHUTTER = auto()  # a step that makes a frame
    IDLE = auto()
    REPEAT = auto()


class OperationPhase(NamedTuple):
    """One stretch of an operation. `start` is called with the operation, as long as this, and `arguments`."""

    length: Fraction
    start: Callable[..., None]
    arguments: tuple[Any, ...] = ()


class WaitRule(NamedTuple):
    """For an operation that stands among the members of a `holder`, and waits for the next of some moments.

    `moments` gets its step and the holder's, and gives them in order, in seconds from the holder's start.
    """

    holder: str
    moments: Callable[[Step, Step], tuple[float, ...]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation(Builtin):
    """`prepare` runs once, when compiling; `start` in a timed script; `count` for each slot of a counted one.

    With `sets_properties`, further named arguments are properties of its first argument.
    `entry` declares what stands in its block, and `over` names the parameter that holds its length.
    One with `phases` runs those in turn, and has no `start`. If its `length` gives None, it is as long as
    they are, or takes its share of a sized compound. One with a `bundle` is known only after that import.
    """

    start: Callable[[RunningOperation], None] | None = None
    prepare: Callable[[CompileContext], Any] | None = None
    duration_rule: DurationRule = DurationRule.GIVEN_OR_SHARED
    over: str = "over"
    length: Callable[[Any], Fraction | None] | None = None
    phases: Callable[[RunningOperation], Sequence[OperationPhase]] | None = None
    bundle: str = ""
    distance: Callable[[RunningOperation], float] | None = None
    sets_properties: bool = False
    keeps_live: bool = False  # its properties reach it as curves that stay live
    cuts: bool = False  # it changes the whole picture at once, as a new scene does
    entry: Operation | None = None
    takes_members: bool = False  # its block is a pipe that starts with it
    waits_in: WaitRule | None = None
    role: Role | None = None
    count: Callable[..., None] | None = None
    moves: Callable[[Values], bool] = lambda values: True  # whether its motion changes anything


@dataclass(frozen=True, eq=False, kw_only=True)
class CompoundKind(Builtin):
    together: bool = False
    returns: bool = False
    weaves: bool = False
    holds: bool = False
    races: bool = False


class Event(NamedTuple):
    """Something from outside, or a signal. `place` is in frame pixels; `word` names a key or signal."""

    event: str
    place: Pair | None = None
    word: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class EventKind(Builtin):
    """A handler fires for a happening of its name that it `hears`, or for each new pair in `pairs`."""

    hears: Callable[[Event, Values, Pose], bool] = lambda happening, values, pose: True
    pairs: Callable[[Values, Pose], list[tuple[Node, Node]]] | None = None


Box = tuple[Pair, Pair]


class LoadedChild(NamedTuple):
    """A node that a file declares. `parent` names an earlier one; with None it is the declaring node.

    One that `is_guess` gives way to a node of that name and kind in the script, which takes its place in the
    tree. With no `values` it is only such a place.
    """

    name: str
    kind: NodeKind
    values: Mapping[str, Any] | None
    parent: str | None = None
    is_guess: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class NodeKind(Builtin):
    """`NodeState.declare` makes one, and fills in the fields down to `has_look` from its class."""

    state: type[NodeState[Any]]
    internals: Mapping[str, Any]
    internal_mixes: Mapping[str, Callable[[Any, Any, Any], Any]]
    derived: Mapping[str, Callable[[Any], Any]]
    constraints: Mapping[str, Callable[[Any, Any], Any]]
    prepare: Callable[[CompileContext], Any] | None
    load_children: Callable[[CompileContext], Iterable[LoadedChild]] | None
    has_box: bool
    has_look: bool
    is_scene: bool = False
    # If it names any, its constraints do nothing until one of these properties is given or changed.
    constraint_inputs: tuple[str, ...] = ()
    is_state: bool = False  # its block holds members, which play while it is the active one of its set
    is_bone: bool = False  # it bends the picture of the nearest node above it that `has_bones`
    has_bones: bool = False
    members: NodeKind | None = None  # its first argument is an actor, of which it holds `count` of this kind
    ready_made: bool = False  # every script has one, named as its kind
    restless: bool = False  # its look may change though its own properties do not
    in_world: bool = False  # its look is in world coordinates, wherever the node itself is
    shifts_children: bool = False  # children are measured from its origin, not from its pivot

    @cached_property
    def plain_defaults(self) -> Mapping[str, Any]:
        """Of the properties that are neither derived nor constrained, and of its internal values."""
        fixed = (each for each in self.parameters if each.default is not None)
        return {each.name: each.default for each in fixed if each.name not in self.constraints} | dict(
            self.internals
        )

    @cached_property
    def stepped(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.parameters if each.is_stepped)

    @cached_property
    def is_placed(self) -> bool:
        """Whether it has the common properties."""
        return "scale" in self.parameter
