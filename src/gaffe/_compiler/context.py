"""Hands a built-in its constant arguments, so that it can load its files and check what only it knows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

from gaffe._base.diagnostics import AlreadyReported, Fault, placed_at
from gaffe._base.files import Files
from gaffe._base.source import Span
from gaffe._compiler import names
from gaffe._compiler.unit import Unit
from gaffe._score.declarations import REQUIRED, Builtin
from gaffe._score.expressions import Constant, Expr
from gaffe._score.score import EventHandler, Node, Step
from gaffe._score.types import NOTHING

T = TypeVar("T")


@dataclass
class BuiltinContext:
    unit: Unit
    builtin: Builtin
    span: Span
    arguments: Mapping[str, Expr]
    places: Mapping[str, Span]
    properties: Mapping[str, Expr] = field(default_factory=dict)
    entries: tuple[Step, ...] = ()
    declared: Node | None = None

    def run(self) -> Any:
        prepare = getattr(self.builtin, "prepare", None)
        if self.unit.unloaded and self._names_unloaded_node():
            raise AlreadyReported
        with placed_at(self.span):
            return prepare(self) if prepare else None

    def _names_unloaded_node(self) -> bool:
        named = (node for given in self.arguments.values() for node in names.possible_nodes(given))
        return any(each in self.unit.unloaded for node in named for each in node.family())

    @property
    def files(self) -> Files:
        return self.unit.files

    def __getitem__(self, name: str) -> Any:
        given = self.arguments.get(name)
        if given is None:
            default = self.builtin.parameter[name].default
            return None if default is REQUIRED else default
        return given.value if isinstance(given, Constant) else None

    @property
    def node(self) -> Node:
        return self.declared or self.unit.nodes[0]

    @property
    def fps(self) -> Fraction:
        return Fraction(getattr(self.unit.settings["fps"].force(), "value", 0))

    def assume(self, name: str, value: Any, node: Node | None = None) -> None:
        (node or self.node).given.setdefault(name, Constant(NOTHING, self.span, value))

    def prepared(self, node: Node) -> Any:
        if node.prepared is None:
            raise AlreadyReported
        return node.prepared

    def possible_nodes(self, name: str) -> list[Node]:
        return names.possible_nodes(self.arguments[name])

    def where(self, name: str) -> Span:
        return self.places.get(name, self.span)

    def warn(self, fault: Fault) -> None:
        self.unit.warn_at(self.span)(fault)

    def open(self, name: str, opener: Callable[[Any, Path], T]) -> T:
        whole, self.span = self.span, self.where(name)
        with placed_at(self.span):
            opened = opener(self[name], self.arguments[name].span.source.folder)
        self.span = whole
        return opened

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self.unit.loaded:
            self.unit.loaded[key] = make()
        made: T = self.unit.loaded[key]
        return made

    def with_all_handlers(self, check: Callable[[Sequence[EventHandler]], None]) -> None:
        self.unit.last_checks.append(lambda: check(self.unit.handlers))

    def open_shot(self, path: Path) -> Any:
        return self.once(("shot", path.resolve()), lambda: self.unit.open_shot(path))
