"""What built-ins are handed: when compiling, when an operation starts, and when a node is drawn."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from pathlib import Path
from typing import Any, Protocol, TypeVar

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.geometry import Matrix
from gaffe._base.source import Span
from gaffe._score.declarations import OperationPhase
from gaffe._score.expressions import Expr, Moment
from gaffe._score.node_state import Key, NodeState
from gaffe._score.score import EventHandler, Node, SpawnRequest, Step

T = TypeVar("T")
Ease = Callable[[float], float]


class Values(Protocol):
    """A built-in's arguments by name."""

    def __getitem__(self, name: str, /) -> Any: ...


class CompileContext(Protocol):
    """A built-in's arguments at compile time, and the way to the files that they name."""

    @property
    def files(self) -> Files: ...

    span: Span
    arguments: Mapping[str, Expr]
    properties: Mapping[str, Expr]
    entries: tuple[Step, ...]

    @property
    def node(self) -> Node:
        """The node that is being prepared. All have their arguments by now; earlier ones are prepared."""

    @property
    def fps(self) -> Fraction: ...

    def assume(self, name: str, value: Any, node: Node | None = None) -> None:
        """Declares a constant property of that node or another, unless the script has."""

    def prepared(self, node: Node) -> Any:
        """What another node's kind made of its arguments."""

    def __getitem__(self, name: str) -> Any:
        """The value if it is constant, the default if it was left out, else None."""

    def possible_nodes(self, name: str) -> list[Node]:
        """The nodes that an argument may give."""

    def where(self, name: str) -> Span: ...

    def warn(self, fault: Fault) -> None: ...

    def open(self, name: str, opener: Callable[[Any, Path], T]) -> T:
        """Calls `opener` with an argument's value and its folder, and places any fault at the argument."""

    def once(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gave the first time that this key was asked for in this script."""

    def with_all_handlers(self, check: Callable[[Sequence[EventHandler]], None]) -> None:
        """Calls `check` once the whole script is compiled."""

    def open_shot(self, path: Path) -> Any:
        """The Reel of another script."""


class Pose(Moment, Protocol):
    @property
    def frame_size(self) -> tuple[int, int]: ...

    @property
    def root(self) -> Node: ...

    @property
    def camera(self) -> Node: ...

    @property
    def scene(self) -> Node:
        """The scene that shows; the film's own node until one enters."""

    @property
    def shutter(self) -> Fraction | None:
        """For motion blur, how long the frame's shutter has been open."""

    @property
    def location(self) -> Node:
        """The scene whose scenery shows; the film's own node where no scene has its own."""

    @property
    def time(self) -> float: ...

    @property
    def seed(self) -> int: ...

    def state(self, node: Node) -> NodeState[Any]:
        """The node in this pose, as an object of its kind's class."""

    def ready_made(self, name: str) -> Node: ...

    def is_present(self, node: Node) -> bool:
        """Whether it is in the scene that shows, and has not been removed."""

    def touched(self, node: Node) -> Collection[str]:
        """The properties that are bound, or that an operation has acted on. All others are as declared."""

    def instances(self, actor: str) -> list[Node]:
        """Those that are present."""

    def unconstrained(self, node: Node, name: str) -> Any:
        """A property as the operations make it, before its kind has the last word."""

    def resting(self, node: Node, name: str) -> Any:
        """As `unconstrained`, but without the motions that are under way. What motions have left counts."""

    def result(self, node: Node, name: str, result: str) -> float:
        """How much of a property motions have left under this name."""

    def simulation(self, node: Node) -> Any:
        """The node's state at the latest tick, or None before its first."""

    def is_deferred(self, node: Node) -> bool:
        """Whether its simulation is put off, since nothing has read it. To read it is slow."""

    def once(self, key: object, make: Callable[[], T]) -> T:
        """What `make` gave the first time that this pose was asked for this key."""

    def parent(self, node: Node) -> Node | None: ...

    def children(self, node: Node) -> list[Node]: ...

    def parent_from_node(self, node: Node) -> Matrix:
        """From coordinates around the node's pivot to those in which it is placed."""

    def world_from_node(self, node: Node) -> Matrix:
        """From coordinates around the node's pivot."""

    def world_from_inside(self, node: Node | None) -> Matrix:
        """From the coordinates in which its children are placed."""

    def warn(self, node: Node, fault: Fault) -> None: ...


class Copied:
    """Marks a class whose objects change as the film runs, or may hold what does, such as a spawned node.

    A checkpoint copies these, along with tuples and arrays. It shares everything else with the stage.
    """

    __slots__ = ()


class Curve(Copied):
    """What an operation does to one property. It is frozen data, so that it can be played at any time."""

    def at(self, progress: float, pose: Pose) -> Any:
        """The value when this share of the operation's time has passed."""
        raise NotImplementedError


class Rank(IntEnum):
    """The order of motions on one property, from the bottom up. Within a rank, the later is on top."""

    STANCE = 0
    GAIT = 1
    GESTURE = 2
    ADDED = 3


class RunningOperation(Protocol):
    """An operation at the moment it starts, with its arguments read."""

    step: Step
    length: Fraction
    ease: Ease

    @property
    def pose(self) -> Pose: ...

    @property
    def properties(self) -> Mapping[str, Any]: ...

    @property
    def entries(self) -> Sequence[RunningOperation]: ...

    def __getitem__(self, name: str) -> Any: ...

    def base(self, node: Node, name: Key[Any] | str) -> Any:
        """The value without the relative operations that are still running."""

    def absolute(self, node: Node, name: Key[Any] | str) -> Any:
        """The value beneath its overlays too, which is where they fade to."""

    def set(self, node: Node, name: Key[T] | str, value: T) -> None: ...

    def drive(
        self,
        node: Node,
        name: Key[Any] | str,
        curve: Curve,
        then: Curve | None = None,
        ends_even_if_stopped: bool = False,
    ) -> None:
        """Takes the property over for the operation's length; afterwards it rests, or follows `then`.

        If the operation is stopped, it rests where it is; with `ends_even_if_stopped`, at the curve's end.
        """

    def overlay(
        self, node: Node, name: Key[Any] | str, curve: Curve, mix: Fraction, blends: bool = True
    ) -> None:
        """Hides the absolute value of a number. It blends in for `mix` seconds, and later out."""

    def add(self, node: Node, name: Key[Any] | str, curve: Curve) -> None:
        """Lays the curve on top of whatever else drives the property."""

    def act(self, node: Node, name: str, curve: Curve, rank: Rank = Rank.ADDED, result: str = "") -> None:
        """Lays a motion on top of all else. The curve gives an offset, and how far it covers those beneath.

        With a `result`, its last offset stays if it gets to its end. Otherwise what is left fades away.
        On `scale`, the offset is the factor less 1.
        """

    def mirror(self, node: Node, share: float) -> None:
        """Turns the node's `scale.x` negative, or back, once this share of the operation has passed."""

    def alongside(self, phase: OperationPhase, after: Fraction = Fraction(0)) -> None:
        """Runs a shorter phase beside the operation, from so much later. It is stopped with it."""

    def reparent(self, node: Node, parent: Node) -> None:
        """The node stays where it is, and whatever moves it finishes its path."""

    def spawn(self, request: SpawnRequest, life: Fraction | None) -> Node | None:
        """A copy of a template in the current scene, at work. An overlay that is fading makes none."""

    def remove(self, node: Node) -> None: ...

    def signal(self, name: str) -> None: ...

    def go(self, state: Node) -> None: ...

    def announce(self, thing: object) -> None:
        """Tells whoever listens to the stage of something that is not in the picture, such as a sound."""


@dataclass(frozen=True)
class Viewport:
    """How a node is seen. `scale` is one of a few steps, at least the frame pixels to one of its units."""

    scale: float
    frame_from_art: Matrix
    frame_size: tuple[int, int]
    solid: bool = False  # only its shape counts, as a clip, so it is filled whatever its paint
