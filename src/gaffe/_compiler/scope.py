"""Names, and what they stand for at one place in a script."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from gaffe._base import limits
from gaffe._base.diagnostics import AlreadyReported, Fault
from gaffe._base.source import Span
from gaffe._compiler.unit import Unit
from gaffe._score.expressions import Constant, Expr
from gaffe._score.score import Node
from gaffe._syntax import tree


class Lazy:
    """A value that is compiled when it is first needed, so that definitions may stand in any order."""

    def __init__(self, unit: Unit, name: str, span: Span, make: Callable[[], Expr]) -> None:
        self.name, self.span = name, span
        self.unit = unit
        self._make: Callable[[], Expr] | None = make
        self._value: Expr | None = None
        self.written: tuple[tree.Expression, Scope] | None = None  # of a `let` or `param`
        self.rounds: tuple[Lazy, ...] = ()  # of a loop's list: its items, which can be had one by one

    def force(self) -> Expr:
        forcing = self.unit.forcing
        if self._value is None and self in forcing:
            circle = " → ".join(f"`{each.name}`" for each in [*forcing[forcing.index(self) :], self])
            raise Fault(f"these depend on each other in a circle: {circle}", "give one a value of its own")
        if (make := self._make) is not None:
            self._make = None
            forcing.append(self)
            with self.unit.report.catching(self.span):
                self._value = make()
            forcing.pop()
        if self._value is None:
            raise AlreadyReported
        return self._value


@dataclass(frozen=True, eq=False)
class BoundRoutine:
    """An action or an actor, with the names that its body sees."""

    form: tree.Routine
    scope: Scope


@dataclass(frozen=True, eq=False)
class BoundFunction:
    """A `let` with parameters, with the names that its expression sees."""

    form: tree.Definition
    scope: Scope


@dataclass(frozen=True)
class Ambiguous:
    choices: tuple[str, ...]


def _first_node(value: Any) -> Node:
    """Of a node, or of the lists that loops make."""
    return _first_node(value[0]) if type(value) is tuple else value


# None stands for a name whose definition had a fault.
Entry = Expr | Lazy | BoundRoutine | BoundFunction | Ambiguous | None


@dataclass(frozen=True)
class CallPath:
    """How compiling came to a place: what is inherited from callers rather than from the text around."""

    seed_path: tuple[tree.Call | int, ...] = ()
    depth: int = 0
    copies: int = 1  # how often the loops around unroll it
    repeats: bool = False  # it may run more than once
    guards: int = 0  # the live conditions on the way
    calls: tuple[tuple[object, int, tuple[Any, ...]], ...] = ()  # with their guards and arguments
    scenes_fit: bool = True
    functions: tuple[tree.Definition, ...] = ()  # those that are being written out
    function_calls: list[tree.Call] = field(default_factory=list)  # all so far, within the outermost of them


@dataclass(eq=False)
class Scope:
    """`owner` takes the nodes and vars declared here. `below` has the nodes inside those, by short name."""

    unit: Unit
    parent: Scope | None
    owner: Node
    clock: Node
    path: CallPath = CallPath()
    names: dict[str, Entry] = field(default_factory=dict)
    below: dict[str, list[Constant]] = field(default_factory=dict)
    # The lists that the vars and lets of its loops make. Any other meaning of such a name comes first.
    lists: dict[str, Lazy | Ambiguous] = field(default_factory=dict)
    # The scope in which this one's node or loop was declared; it learns the short names too.
    host: Scope | None = None
    subscript: str = ""  # in a loop, what follows the name of a node that is declared here

    def inner(self, **changes: Any) -> Scope:
        return Scope(
            self.unit, self, self.owner, self.clock, replace(self.path, **changes) if changes else self.path
        )

    def deeper(self, span: Span, **changes: Any) -> Scope:
        if self.path.depth >= limits.NESTING:
            message = f"this is nested more than {limits.NESTING} deep"
            self.unit.give_up(span, message, "an action or actor that uses itself needs an `if` that ends it")
        return self.inner(depth=self.path.depth + 1, **changes)

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    def define(self, name: tree.Name, entry: Entry) -> None:
        if name.text in self.names:
            raise Fault(
                f"`{name.text}` is already defined here", "give this one another name", span=name.span
            )
        self.names[name.text] = entry

    def has(self, name: str) -> bool:
        return name in self.names or name in self.below

    def entry(self, name: str) -> Entry:
        if name in self.names:
            return self.names[name]
        # A loop offers each round's node and then the list of them, which stands for them all.
        lists = (each.value for each in self.below[name] if each.type.element)
        listed = {id(item) for items in lists for item in items}
        found = [each for each in self.below[name] if id(each.value) not in listed]
        return (
            found[0]
            if len(found) == 1
            else Ambiguous(tuple(str(_first_node(each.value)) for each in found[:2]))
        )

    def holder(self, name: str) -> Scope | None:
        """The nearest. The parts of an actor come last, since whoever uses it need not know their names."""
        holders = [scope for scope in self.chain() if scope.has(name)]
        return next((scope for scope in holders if scope._spells_out(name)), holders[0] if holders else None)

    def _spells_out(self, name: str) -> bool:
        def is_in_actor(node: Node) -> bool:
            between = takewhile(lambda above: above is not self.owner, node.lineage())
            return any(above.actor for above in between if above is not node)

        return name in self.names or not all(
            is_in_actor(_first_node(each.value)) for each in self.below[name]
        )

    def routine(self, name: str) -> BoundRoutine | None:
        """Values do not hide routines: after `let hop = 3;` an outer action `hop` can still be used."""
        found = (scope.names.get(name) for scope in self.chain())
        return next((entry for entry in found if isinstance(entry, BoundRoutine)), None)

    def function(self, name: str) -> BoundFunction | None:
        found = (scope.names.get(name) for scope in self.chain())
        return next((entry for entry in found if isinstance(entry, BoundFunction)), None)

    def loop_list(self, name: str) -> Lazy | Ambiguous | None:
        return next((scope.lists[name] for scope in self.chain() if name in scope.lists), None)

    def known(self) -> list[str]:
        return [name for scope in self.chain() for name in (*scope.names, *scope.below, *scope.lists)]

    def routines(self, keyword: str) -> list[str]:
        return [
            name for name in self.known() if (found := self.routine(name)) and found.form.keyword == keyword
        ]
