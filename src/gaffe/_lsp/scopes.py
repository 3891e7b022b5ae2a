"""The blocks of a tree, with the names that each defines. Broken statements count as far as they go."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from gaffe._base.source import Span
from gaffe._library.settings import ANIME
from gaffe._syntax import tree

ROUTINES = ("action", "actor", "function")


@dataclass(eq=False)
class Symbol:
    """A name of the user's. `role` is the keyword that defines it, "function", "parameter" or "node".

    `wording` is its definition without the body, and `word` is a node's kind or actor.
    """

    name: str
    role: str
    span: Span
    wording: Span
    scope: BlockScope
    word: str = ""
    value: tree.Expression | None = None
    parameters: list[Symbol] = field(default_factory=list)
    body: BlockScope | None = None


@dataclass(eq=False)
class BlockScope:
    """`statement` is the one whose body this block is. The top of a file has none, and no parent."""

    block: tree.Block
    parent: BlockScope | None = None
    statement: tree.Statement | None = None

    def chain(self) -> Iterator[BlockScope]:
        scope: BlockScope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent

    @cached_property
    def inner(self) -> dict[tree.Block, BlockScope]:
        return {
            body: BlockScope(body, self, statement)
            for statement in self.block.written
            for body in ([statement] if isinstance(statement, tree.Block) else tree.parts(statement))
            if isinstance(body, tree.Block)
        }

    def innermost(self, offset: int) -> BlockScope:
        scope = self
        while around := [each for each in scope.inner if each.span.start < offset <= each.end]:
            scope = scope.inner[around[0]]
        return scope

    @cached_property
    def defined(self) -> dict[tree.Statement, Symbol]:
        """What each of its statements defines. The name of a `for` belongs to the loop's body."""
        found = {statement: self._symbol(statement, whole) for statement, whole in self.block.written.items()}
        return {statement: symbol for statement, symbol in found.items() if symbol and symbol.name}

    @property
    def owner(self) -> Symbol | None:
        """What its statement defines."""
        return self.parent.defined.get(self.statement) if self.parent and self.statement else None

    @cached_property
    def symbols(self) -> list[Symbol]:
        owner = self.owner
        given = [] if owner is None else [owner] if owner.role == "for" else owner.parameters
        return given + [each for each in self.defined.values() if each.role != "for"]

    @cached_property
    def actors(self) -> list[Symbol]:
        return [each for each in self.symbols if each.role == "actor"]

    @property
    def word(self) -> str:
        """The word that its command starts with, such as `pipe`."""
        return self.statement.word if isinstance(self.statement, tree.Command) else ""

    @property
    def is_control(self) -> bool:
        """Whether it is the block of a `for` or an `if`, whose nodes belong to the block around."""
        return isinstance(self.statement, tree.ForEach | tree.Branch)

    @property
    def host(self) -> BlockScope:
        return next(scope for scope in self.chain() if not scope.is_control)

    def _symbol(self, statement: tree.Statement, whole: Span) -> Symbol | None:
        body = getattr(statement, "body", None)
        head = whole._replace(end=body.span.start) if body else whole
        wording = head._replace(end=head.start + len(head.text.rstrip("; \t\n")))

        def symbol(name: tree.Name, role: str) -> Symbol:
            return Symbol(name.text, role, name.span, wording, self, body=self.inner[body] if body else None)

        match statement:
            case tree.Definition(name=name, parameters=tuple() as given):
                (found := symbol(name, "function")).parameters = [self._parameter(each) for each in given]
            case tree.Definition(name=name, keyword=keyword, value=value):
                (found := symbol(name, keyword)).value = value
            case tree.ForEach(name=name):
                found = symbol(name, "for")
            case tree.Routine(name=name, keyword=keyword, parameters=parameters):
                (found := symbol(name, keyword)).parameters = [self._parameter(each) for each in parameters]
            case tree.Command(name=tree.Name() as name, word=word) if word != ANIME.name:
                (found := symbol(name, "node")).word = word
            case _:
                return None
        return found

    def _parameter(self, form: tree.ParameterDef) -> Symbol:
        wording = form.span.to((form.default or form).span)
        return Symbol(form.name.text, "parameter", form.span, wording, self, value=form.default)
