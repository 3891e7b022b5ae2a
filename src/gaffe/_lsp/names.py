"""What the names at one place stand for, by the compiler's rules but from the tree alone.

So it also answers in an action that nothing uses yet, and it never loads a picture or unrolls a loop.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from gaffe._base.regions import Region
from gaffe._library import catalog
from gaffe._library.lettering.base import Lettering
from gaffe._library.motion.states import State
from gaffe._library.nodes.scenes import GROUP, SCENE
from gaffe._library.settings import ANIME
from gaffe._lsp.scopes import ROUTINES, BlockScope, Symbol
from gaffe._lsp.script_files import ScriptFiles
from gaffe._model import arg_types
from gaffe._model.placement import COMMON
from gaffe._model.timing import UNIVERSAL
from gaffe._score import types
from gaffe._score.declarations import Builtin, NodeKind, Operation, Parameter
from gaffe._syntax import tree

Thing = Symbol | Builtin | Parameter | Region
Argument = Symbol | Parameter
T = TypeVar("T", bound=Thing)
_MOST_ALIASES = 20


@dataclass(frozen=True)
class Names:
    files: ScriptFiles
    scope: BlockScope
    offset: int
    aliases: int = 0  # This many `let` have been followed to come here.

    def symbols(self) -> Iterator[Symbol]:
        """The user's names, the nearest first. The parts of actors come last, as they do for the compiler."""
        scopes = list(self.scope.chain())
        for statement, symbol in self.scope.defined.items():
            whole = self.scope.block.written[statement]
            yield from (
                symbol.parameters
                if symbol.role == "function" and whole.start <= self.offset < whole.end
                else ()
            )
        for scope in scopes:
            in_order = not holds_nodes(scope)
            for symbol in scope.symbols:
                if not (
                    in_order and symbol.role in ("let", "function") and symbol.wording.end >= self.offset
                ):
                    yield symbol
            yield from self._below(scope, into_actors=False)
        yield from self.files.imported(scopes[-1])
        for scope in scopes:
            yield from self._below(scope)
        for scope in scopes:
            yield from _loop_lists(scope)

    def values(self) -> Iterator[Thing]:
        symbols = list(self.symbols())
        yield from (each for each in symbols if each.role != "action")
        for symbol in symbols:
            yield from self._offspring(symbol)
        for scope in self.scope.chain():
            if scope.owner and scope.owner.role == "actor":
                yield replace(scope.owner, name="self", role="node", word=scope.owner.name, body=None)
        yield from self.files.regions
        yield from catalog.READY_MADE
        yield Parameter("time", types.ArgType("a time"), None, "how long the film, scene or actor has run")
        yield from catalog.BARE_FUNCTIONS.values()

    def routines(self, role: str) -> Iterator[Symbol]:
        return (each for each in self.symbols() if each.role == role)

    def kinds(self) -> Iterator[Symbol | Builtin]:
        yield from self.routines("actor")
        yield from catalog.NODE_KINDS.values()

    def commands(self) -> Iterator[Symbol | Builtin]:
        around = catalog.OPERATIONS.get(self.scope.host.word)
        if around and around.entry:
            yield around.entry
            return
        yield from self.routines("action")
        yield from (*catalog.COMPOUNDS.values(), *catalog.OPERATIONS.values(), SCENE)

    def value_of(self, form: tree.Expression) -> Thing | None:
        """What a path such as `kid.ear[0].tip` stands for. None for any other expression."""
        steps: list[tree.Name | None] = []
        while isinstance(form, tree.Member) or (isinstance(form, tree.Operator) and form.symbol == "[]"):
            steps.append(form.name if isinstance(form, tree.Member) else None)
            form = form.owner if isinstance(form, tree.Member) else form.operands[0]
        thing = named(form.text, self.values()) if isinstance(form, tree.Name) else None
        for name in reversed(steps):
            if name is not None:
                thing = named(name.text, self.members(thing))
            elif isinstance(thing, Symbol) and (kind := catalog.NODE_KINDS.get(thing.word)) and kind.members:
                thing = kind.members
        return thing

    def members(self, owner: Thing | None) -> Iterator[Thing]:
        """What may follow the owner's dot. For an unknown owner, that is what every node has."""
        if isinstance(owner, Symbol) and owner.role == "node":
            actor = self._actor_of(owner)
            bodies = [each.body for each in (actor, owner) if each and each.body]
            yield from (each for body in bodies for each in body.symbols)
            kind = SCENE if owner.word == SCENE.name else catalog.NODE_KINDS.get(owner.word, GROUP)
            yield from (GROUP if actor else kind).parameters
            for name in kind.state.divisions if issubclass(kind.state, Lettering) and not actor else ():
                yield Parameter(name, types.ArgType("a list of nodes"), None, f"its {name}, in reading order")
            yield from (each for body in bodies for each in self._below(body))
            yield from self._offspring(owner)
            yield from (each for body in bodies for each in _loop_lists(body))
        elif isinstance(owner, Symbol) and owner.value and self.aliases < _MOST_ALIASES:
            there = Names(self.files, owner.scope, owner.span.start, self.aliases + 1)
            is_pair = isinstance(owner.value, tree.Operator) and owner.value.symbol == "(,)"
            yield from _halves() if is_pair else there.members(there.value_of(owner.value))
        elif isinstance(owner, NodeKind):
            yield from owner.parameters
        elif isinstance(owner, Parameter):
            yield from _halves() if types.PAIR in owner.arg_type.types else ()
        elif not isinstance(owner, Region):
            yield from COMMON

    def callee(self, call: tree.Call, statement: tree.Statement) -> Thing | None:
        """What a call in this statement calls."""
        if not isinstance(call.callee, tree.Name):
            return self.value_of(call.callee)
        usual: Iterable[Thing] = [*self.routines("function"), *catalog.FUNCTIONS.values()]
        if isinstance(statement, tree.Handler) and call is statement.event:
            usual = catalog.EVENTS.values()
        elif isinstance(statement, tree.Command) and call is statement.call:
            usual = [SCENE] if statement.name else self.commands()
        return named(call.callee.text, [*usual, *self.kinds(), ANIME])

    def arguments(self, call: tree.Call, statement: tree.Statement) -> list[Argument]:
        """The parameters of a call, and then the properties that it can set."""
        callee = self.callee(call, statement)
        found = parameters_of(callee)
        if isinstance(callee, Operation) and callee.sets_properties:
            target = self.value_of(call.arguments[0].value) if len(call.arguments) > 1 else None
            for each in () if isinstance(target, Symbol) and target.role == "var" else self.members(target):
                if isinstance(each, Parameter) and not (each.constant or each.read_only):
                    found.append(replace(each, named=True))
                elif isinstance(each, Symbol) and each.role == "var":
                    found.append(each)
        if isinstance(callee, Operation) or (isinstance(callee, Symbol) and callee.role == "action"):
            found += [each for each in UNIVERSAL if not named(each.name, found)]
        return found

    def _actor_of(self, node: Symbol) -> Symbol | None:
        scopes = list(node.scope.chain())
        around = [each for scope in scopes for each in scope.actors] + self.files.imported(scopes[-1])
        return named(node.word, (each for each in around if each.role == "actor"))

    def _below(self, top: BlockScope, into_actors: bool = True) -> Iterator[Symbol]:
        """The nodes further in that have a short name here."""
        scopes, seen = [top], {top}
        for scope in scopes:
            nodes = [each for each in scope.symbols if each.role == "node"]
            if scope is not top:
                yield from nodes
            inner: list[BlockScope | None] = [
                each for each in scope.inner.values() if each.is_control or each.word == ANIME.name
            ]
            for node in nodes:
                actor = self._actor_of(node) if into_actors else None
                inner += [] if node.word == SCENE.name else [each.body for each in (node, actor) if each]
            for each in inner:
                if each is not None and each not in seen:
                    seen.add(each)
                    scopes.append(each)

    def _offspring(self, node: Symbol) -> Iterator[Symbol]:
        for name, kind in self.files.offspring.get(node.name, {}).items() if node.role == "node" else ():
            yield replace(node, name=name, word=kind, body=None)


def _loop_lists(scope: BlockScope) -> Iterator[Symbol]:
    """The vars and lets of the loops in it that declare something. Around its loop, each is a list."""
    for inner in scope.inner.values():
        if inner.is_control and holds_nodes(inner):
            if isinstance(inner.statement, tree.ForEach):
                yield from (each for each in inner.symbols if each.role in ("var", "let"))
            yield from _loop_lists(inner)


def named(name: str, things: Iterable[T]) -> T | None:
    return next((each for each in things if each.name == name), None)


def parameters_of(callee: Thing | None) -> list[Argument]:
    if isinstance(callee, Symbol) and callee.role in ROUTINES:
        placing = GROUP.parameters if callee.role == "actor" else ()
        hidden = {each.name for each in callee.parameters}
        return [
            *callee.parameters,
            *(each for each in placing if not (each.read_only or each.name in hidden)),
        ]
    return [each for each in callee.parameters if not each.read_only] if isinstance(callee, Builtin) else []


def holds_nodes(scope: BlockScope) -> bool:
    host = scope.host
    if host.word == State.kind.name:
        return False
    return not host.parent or host.word == SCENE.name or bool(host.owner and host.owner.role != "action")


def holds_members(scope: BlockScope) -> bool:
    host = scope.host
    return (
        not holds_nodes(scope) or host.word == SCENE.name or bool(host.owner and host.owner.role == "actor")
    )


def last_argument(call: tree.Call, arguments: list[Argument]) -> Argument | None:
    """Which of `arguments` the last one in the call is given for."""
    if call.arguments and (label := call.arguments[-1].name):
        return named(label.text, arguments)
    placed = [
        each for each in arguments if (each.role != "var" if isinstance(each, Symbol) else not each.named)
    ]
    in_order = not any(each.name for each in call.arguments)
    return placed[len(call.arguments) - 1] if in_order and 0 < len(call.arguments) <= len(placed) else None


def _halves() -> list[Parameter]:
    return [Parameter(name, arg_types.NUMBER, None) for name in "xy"]
