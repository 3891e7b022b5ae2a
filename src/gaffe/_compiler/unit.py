"""What the parts of the compiler share while they work on one script."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, Report, ScriptError
from gaffe._base.files import Files
from gaffe._base.regions import Region
from gaffe._base.source import Span
from gaffe._compiler.seeds import Identities
from gaffe._compiler.size_estimate import SizeEstimate
from gaffe._score.declarations import NodeKind
from gaffe._score.expressions import Constant
from gaffe._score.score import NO_ROW, Body, EventHandler, Node
from gaffe._syntax import tree

if TYPE_CHECKING:
    from gaffe._compiler.scope import Lazy, Scope


@dataclass(eq=False)
class Unit:
    files: Files
    report: Report
    params: Mapping[str, Any]
    open_shot: Callable[[Path], Any]
    loaded: dict[object, Any]
    why_timed: str = ""  # empty in a counted script
    identities: Identities = field(default_factory=Identities)
    unread: set[str] = field(default_factory=set)
    settings: dict[str, Lazy] = field(default_factory=dict)
    unloaded: set[Node] = field(default_factory=set)  # a file that was to declare their children failed
    lacks_names: bool = False  # a file that gives names failed, so an unknown name is no further error
    regions: dict[str, Region | None] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    inside: dict[Node, Scope] = field(default_factory=dict)
    # None while a file is being taken in, which is how a circle shows.
    imports: dict[Path, Scope | None] = field(default_factory=dict)
    bundles: set[str] = field(default_factory=set)  # those that any of its files imports
    imported: dict[str, list[tree.Statement]] = field(default_factory=dict)
    bodies: dict[Hashable, Body] = field(default_factory=dict)
    forcing: list[Lazy] = field(default_factory=list)
    locals: dict[Hashable, Any] = field(default_factory=dict)
    param_values: dict[str, Constant] = field(default_factory=dict)
    ready_made: dict[str, Node] = field(default_factory=dict)
    instances: dict[str, list[Node]] = field(default_factory=dict)
    templates: dict[Hashable, Node] = field(default_factory=dict)
    # Of texts and spans, as written; and the parts that have been made of a text, by what names them.
    text_arguments: dict[Node, tuple[dict[str, tree.Expression], Scope]] = field(default_factory=dict)
    text_parts: dict[tuple[Node, Hashable], tuple[Node, ...]] = field(default_factory=dict)
    # Work that wants to know every instance of an actor, so it is done last.
    postponed: list[Callable[[], None]] = field(default_factory=list)
    handlers: list[EventHandler] = field(default_factory=list)
    last_checks: list[Callable[[], None]] = field(default_factory=list)
    is_compiled: bool = False  # whatever is compiled now is an expression for `probe` or a Show
    declared: int = 0
    estimate: SizeEstimate | None = None
    draws: int = 0
    statements: int = 0
    unrolled: int = 0  # the statements of loops, counted before their first round

    @property
    def timed(self) -> bool:
        return bool(self.why_timed)

    @property
    def own_nodes(self) -> int:
        """How many are declared, without those that every script has."""
        return self.declared - len(self.ready_made) - 1

    def excuses(self, unknown: str) -> bool:
        """Whether a fault that has been reported may be why this name is unknown."""
        return self.lacks_names or unknown in self.unread

    @contextmanager
    def gathering_names(self) -> Iterator[None]:
        """For reading a file that gives names. If the block fails, `lacks_names` stays set."""
        lacked, self.lacks_names = self.lacks_names, True
        yield
        self.lacks_names = lacked

    def give_up(self, span: Span, message: str, *hints: str) -> NoReturn:
        """For a fault that would only repeat, or take for ever, if compiling went on."""
        self.report.error(span, message, *hints)
        raise ScriptError(self.report.diagnostics)

    def warn_at(self, span: Span) -> Callable[[Fault], None]:
        return lambda fault: self.report.add(fault.diagnostic(span, "warning"))

    def add_node(self, name: str, kind: NodeKind, span: Span, parent: Node | None) -> Node:
        self.declared += 1
        self.expect_nodes(self.own_nodes, span)
        node = Node(NO_ROW if parent and parent.row == NO_ROW else len(self.nodes), name, kind, span, parent)
        if node.row != NO_ROW:
            self.nodes.append(node)
        if parent is not None:
            parent.children.append(node)
        return node

    def expect_nodes(self, count: int, span: Span) -> None:
        if count > limits.NODES:
            self.give_up(span, f"this makes more than the limit of {limits.NODES:,} nodes", "declare fewer")

    def expect_statements(self, count: int, span: Span) -> None:
        if count > limits.UNROLLED:
            message = f"this unrolls to more than the limit of {limits.UNROLLED:,} statements"
            self.give_up(span, message, "repeat with `times:` or `repeat`, which unroll nothing")
