"""The Score: a script with its names resolved, its units checked and its files loaded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from gaffe._base.source import Span
from gaffe._score.declarations import CompoundKind, EventKind, NodeKind, Operation, Parameter
from gaffe._score.expressions import EMPTY_ENV, Constant, Environment, Expr, Local

NO_ROW = -1


@dataclass(eq=False, repr=False)
class Node:
    """A node as declared. Only the compiler writes to it; what changes in time is the stage's."""

    row: int
    name: str
    kind: NodeKind
    span: Span
    parent: Node | None
    given: dict[str, Expr] = field(default_factory=dict)
    vars: dict[str, Parameter] = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)
    prepared: Any = None
    actor: str = ""  # the actor that it is an instance of
    running: list[Member] = field(default_factory=list)
    handlers: list[EventHandler] = field(default_factory=list)
    body: Compound | None = None  # of a state
    animated: set[str] = field(default_factory=set)  # the properties that some operation may set
    # Of a spawned node: what it was copied from, and the surroundings of its declarations.
    template: Node | None = None
    env: Environment = EMPTY_ENV

    def property(self, name: str) -> Parameter | None:
        return self.vars.get(name) or self.kind.parameter.get(name)

    def lineage(self) -> Iterator[Node]:
        """Itself, then its parent as declared, and so on."""
        node: Node | None = self
        while node is not None:
            yield node
            node = node.parent

    def family(self) -> Iterator[Node]:
        """Itself and all that was declared in it."""
        yield self
        for child in self.children:
            yield from child.family()

    def calls(self) -> list[tuple[str, Span]]:
        return [(node.actor, node.span) for node in self.lineage() if node.actor]

    def __repr__(self) -> str:
        return ".".join(node.name for node in reversed(list(self.lineage())) if node.name).replace(".[", "[")


def states_of(node: Node) -> list[Node]:
    """The set of states that it holds. The first is active at first."""
    return [child for child in node.children if child.kind.is_state]


class SpawnRequest(NamedTuple):
    """A template, with the values and the luck for one copy of it."""

    template: Node
    values: Mapping[Local, Any]
    seed: float


@dataclass(frozen=True, eq=False)
class Step:
    """One use of an operation. `arguments` holds those that were written; `options`, `delay` and `mix`."""

    span: Span
    operation: Operation
    arguments: Mapping[str, Expr]
    properties: Mapping[str, Expr] = field(default_factory=dict)
    entries: tuple[Step, ...] = ()
    prepared: Any = None
    options: Mapping[str, Expr] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        """An argument's value if it is known before the film runs, its default if it was left out."""
        given = self.arguments.get(name)
        if given is None:
            return self.operation.parameter[name].default
        return given.value if isinstance(given, Constant) else None


@dataclass(frozen=True, eq=False)
class Compound:
    span: Span
    kind: CompoundKind
    options: Mapping[str, Expr]
    members: tuple[Member, ...]


@dataclass(eq=False)
class Body:
    """An action's members, for one set of constant arguments. A recursion meets it before it is filled."""

    name: str
    pipe: Compound | None = None


@dataclass(frozen=True, eq=False)
class Invoke:
    span: Span
    body: Body
    arguments: Mapping[Local, Expr]


@dataclass(frozen=True, eq=False)
class Dispatch:
    """An action of a node that is picked while the film runs, compiled for each declaration."""

    span: Span
    owner: Expr
    invokes: Mapping[Node, Invoke]


@dataclass(frozen=True, eq=False)
class EventHandler:
    """`parties` are given the two nodes of an event that concerns a pair."""

    span: Span
    event: EventKind
    arguments: Mapping[str, Expr]
    body: Compound
    parties: tuple[Local, ...] = ()


@dataclass(frozen=True, eq=False)
class Let:
    span: Span
    local: Local
    value: Expr


@dataclass(frozen=True, eq=False)
class RuntimeBranch:
    """An `if` that is decided on arrival."""

    span: Span
    condition: Expr
    then: Compound
    otherwise: Compound


@dataclass(frozen=True, eq=False)
class Scene:
    span: Span
    node: Node
    body: Compound


Member = Step | Compound | Invoke | Dispatch | Let | RuntimeBranch | Scene


@dataclass(frozen=True, eq=False)
class Score:
    """`root` is the node of the film itself: it has the scenery, the background and the outermost vars."""

    span: Span
    timed: bool
    prefix: str
    size: tuple[int, int]
    fps: Fraction
    settings: Mapping[str, Constant]
    nodes: tuple[Node, ...]
    root: Node
    ready_made: Mapping[str, Node]
    templates: tuple[Node, ...]  # what `spawn` copies; they have no row
    body: Compound

    @property
    def camera(self) -> Node:
        return self.ready_made["camera"]

    @property
    def nodes_and_templates(self) -> tuple[Node, ...]:
        """Every declaration, with those inside a template."""
        return (*self.nodes, *(node for template in self.templates for node in template.family()))
