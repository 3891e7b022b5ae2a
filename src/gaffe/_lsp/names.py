"""What the names at one place stand for, by the compiler's rules but from the text alone.

So it also answers in an action that nothing uses yet, and it never loads a picture or unrolls a loop.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from gaffe._base.regions import Region
from gaffe._library import catalog
from gaffe._library.nodes.scenes import GROUP, SCENE
from gaffe._library.settings import ANIME
from gaffe._lsp.cursor import INDEX, Call, label_of, split_path
from gaffe._lsp.outline import CONTROL, NOT_KINDS, ROUTINES, Block, Symbol
from gaffe._lsp.project import Project
from gaffe._model import arg_types
from gaffe._model.placement import COMMON
from gaffe._score import types
from gaffe._score.declarations import Builtin, NodeKind, Operation, Parameter
from gaffe._syntax.tokens import Token

Thing = Symbol | Builtin | Parameter | Region
Argument = Symbol | Parameter
T = TypeVar("T", bound=Thing)
_MOST_ALIASES = 20


@dataclass(frozen=True)
class Names:
    project: Project
    block: Block
    offset: int
    aliases: int = 0  # how many `let` have been followed to come here

    def symbols(self) -> Iterator[Symbol]:
        """The user's names, the nearest first."""
        for block in self.block.chain():
            in_order = not holds_nodes(block)
            for symbol in block.symbols:
                if not (in_order and symbol.role == "let" and symbol.wording.end >= self.offset):
                    yield symbol
            yield from self._below(block)
        yield from self.project.imported(block)

    def values(self) -> Iterator[Thing]:
        symbols = list(self.symbols())
        yield from (each for each in symbols if each.role != "action")
        for symbol in symbols:
            yield from self._offspring(symbol)
        for block in self.block.chain():
            if block.owner and block.owner.role == "actor":
                yield replace(block.owner, name="self", role="node", word=block.owner.name, body=None)
        yield from self.project.regions
        yield from catalog.READY_MADE
        yield Parameter("time", types.ArgType("a time"), None, "how long the film, scene or actor has run")
        yield from catalog.BARE_FUNCTIONS.values()

    def routines(self, role: str) -> Iterator[Symbol]:
        return (each for each in self.symbols() if each.role == role)

    def kinds(self) -> Iterator[Symbol | Builtin]:
        yield from self.routines("actor")
        yield from catalog.NODE_KINDS.values()

    def commands(self) -> Iterator[Symbol | Builtin]:
        around = catalog.OPERATIONS.get(self.block.host.head)
        if around and around.entry:
            yield around.entry
            return
        yield from self.routines("action")
        yield from (*catalog.COMPOUNDS.values(), *catalog.OPERATIONS.values(), SCENE)

    def at_path(self, path: list[str]) -> Thing | None:
        thing = named(path[0], self.values()) if path else None
        for word in path[1:]:
            if word != INDEX:
                thing = named(word, self.members(thing))
            elif isinstance(thing, Symbol) and (kind := catalog.NODE_KINDS.get(thing.word)) and kind.members:
                thing = kind.members
        return thing

    def members(self, owner: Thing | None) -> Iterator[Thing]:
        """What may follow its dot. Of something unknown, such as a parameter, what every node has."""
        if isinstance(owner, Symbol) and owner.role == "node":
            actor = self._actor_of(owner)
            bodies = [each.body for each in (actor, owner) if each and each.body]
            yield from (each for body in bodies for each in body.symbols)
            kind = SCENE if owner.word == SCENE.name else catalog.NODE_KINDS.get(owner.word, GROUP)
            yield from (GROUP if actor else kind).parameters
            yield from (each for body in bodies for each in self._below(body))
            yield from self._offspring(owner)
        elif isinstance(owner, Symbol) and owner.value and self.aliases < _MOST_ALIASES:
            there = Names(self.project, owner.block, owner.span.start, self.aliases + 1)
            lead, path = split_path(owner.value)
            is_pair = owner.value[0].text == "(" and owner.value[-1].text == ")"
            yield from _halves() if is_pair else there.members(None if lead else there.at_path(path))
        elif isinstance(owner, NodeKind):
            yield from owner.parameters
        elif isinstance(owner, Parameter):
            yield from _halves() if types.PAIR in owner.arg_type.types else ()
        elif not isinstance(owner, Region):
            yield from COMMON

    def callee(self, lead: list[Token], path: list[str]) -> Thing | None:
        """What a call calls, given the part of its statement that comes before."""
        words = [token.text for token in lead]
        if len(path) > 1:
            return self.at_path(path)
        if words == ["on"]:
            return catalog.EVENTS.get(path[0])
        if len(lead) == 1 and lead[0].is_word and words[0] not in NOT_KINDS:
            return named(words[0], [*self.kinds(), SCENE, ANIME])
        usual = catalog.FUNCTIONS.values() if lead else self.commands()
        return named(path[0], [*usual, *self.kinds(), ANIME])

    def arguments(self, call: Call) -> list[Argument]:
        """Its parameters, then the properties that it can set."""
        callee = self.callee(call.lead, call.callee)
        found = parameters_of(callee)
        if isinstance(callee, Operation) and callee.sets_properties:
            lead, path = split_path(call.arguments[0])
            target = None if lead or len(call.arguments) == 1 else self.at_path(path)
            for each in () if isinstance(target, Symbol) and target.role == "var" else self.members(target):
                if isinstance(each, Parameter) and not (each.constant or each.read_only):
                    found.append(replace(each, named=True))
                elif isinstance(each, Symbol) and each.role == "var":
                    found.append(each)
        return found

    def _actor_of(self, node: Symbol) -> Symbol | None:
        blocks = list(node.block.chain())
        around = [each for block in blocks for each in block.actors] + self.project.imported(blocks[-1])
        return named(node.word, (each for each in around if each.role == "actor"))

    def _below(self, top: Block) -> Iterator[Symbol]:
        """The nodes further in that have a short name here."""
        blocks, seen = [top], {top}
        for block in blocks:
            nodes = [each for each in block.symbols if each.role == "node"]
            if block is not top:
                yield from nodes
            inner: list[Block | None] = [each for each in block.blocks if each.head in (*CONTROL, ANIME.name)]
            for node in nodes:
                actor = self._actor_of(node)
                inner += [] if node.word == SCENE.name else [each.body for each in (node, actor) if each]
            for each in inner:
                if each is not None and each not in seen:
                    seen.add(each)
                    blocks.append(each)

    def _offspring(self, node: Symbol) -> Iterator[Symbol]:
        for name, kind in self.project.offspring.get(node.name, {}).items() if node.role == "node" else ():
            yield replace(node, name=name, word=kind, body=None)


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


def holds_nodes(block: Block) -> bool:
    host = block.host
    return not host.parent or host.head == SCENE.name or bool(host.owner and host.owner.role != "action")


def holds_members(block: Block) -> bool:
    return not holds_nodes(block) or block.host.head in (SCENE.name, "actor")


def current_argument(call: Call, arguments: list[Argument]) -> Argument | None:
    if call.label:
        return named(call.label, arguments)
    placed = [
        each for each in arguments if (each.role != "var" if isinstance(each, Symbol) else not each.named)
    ]
    in_order = not any(map(label_of, call.arguments))
    return placed[len(call.arguments) - 1] if in_order and len(call.arguments) <= len(placed) else None


def _halves() -> list[Parameter]:
    return [Parameter(name, arg_types.NUMBER, None) for name in "xy"]
