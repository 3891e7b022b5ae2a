"""What a script defines, and where. It is read from tokens, because a script being typed has no Tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from gaffe._base.source import Source, Span
from gaffe._syntax.tokens import CLOSERS, COMMENT, OPENERS, STATEMENT_ENDS, Token, tokens_of

VALUES, ROUTINES = ("let", "param", "var"), ("action", "actor")
CONTROL = ("for", "if", "else")
NOT_KINDS = (*VALUES, *ROUTINES, *CONTROL, "on", "import", "in", "and", "or", "not")
_LONGEST_HEAD = 400  # tokens


@dataclass(eq=False)
class Block:
    """`head` is the first word of its statement, and `owner` what that statement defines."""

    start: int
    end: int
    parent: Block | None = None
    head: str = ""
    owner: Symbol | None = None
    symbols: list[Symbol] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    def chain(self) -> Iterator[Block]:
        block: Block | None = self
        while block is not None:
            yield block
            block = block.parent

    @cached_property
    def actors(self) -> list[Symbol]:
        return [each for each in self.symbols if each.role == "actor"]

    @property
    def host(self) -> Block:
        """Itself, or the block around if it is that of a `for` or an `if`."""
        return next(block for block in self.chain() if block.head not in CONTROL)


@dataclass(eq=False)
class Symbol:
    """`role` is the keyword that defines it, "parameter" or "node". `word` is a node's kind or actor."""

    name: str
    role: str
    span: Span
    wording: Span
    block: Block
    word: str = ""
    value: list[Token] = field(default_factory=list)
    parameters: list[Symbol] = field(default_factory=list)
    body: Block | None = None


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.tokens = [token for token in tokens_of(source.text) if token.kind != COMMENT]
        self.top = Block(-1, len(source.text))
        self.symbols: list[Symbol] = []
        self.imports: list[Token] = []
        self.regions: Token | None = None  # the value of `scenery.regions`
        self._read()

    def block_at(self, offset: int) -> Block:
        block = self.top
        while inner := next((each for each in block.blocks if each.start < offset <= each.end), None):
            block = inner
        return block

    def _read(self) -> None:
        block, head, defined = self.top, "", None
        for at, token in enumerate(self.tokens):
            if token.text == "{":
                block.blocks.append(inner := Block(token.start, self.top.end, block, head, defined))
                block = inner
                if defined is not None:
                    defined.body = block
                    for local in [defined] if defined.role == "for" else defined.parameters:
                        local.block = block
                        block.symbols.append(local)
            elif token.text == "}" and block.parent is not None:
                block.end, block = token.start, block.parent
            if token.text in STATEMENT_ENDS:
                head, defined = "", None
            # A line may begin a statement, though the one above is unfinished.
            elif token.is_word and (not head or "\n" in token.gap):
                if symbol := self._statement(at, block):
                    head, defined = token.text, symbol
                    self.symbols += [symbol, *symbol.parameters]
                    block.symbols += [symbol] * (symbol.role != "for")
                head = head or token.text

    def _statement(self, at: int, block: Block) -> Symbol | None:
        ahead = self.tokens[at : at + _LONGEST_HEAD]
        words = list(takewhile(lambda token: token.text not in STATEMENT_ENDS, ahead))
        texts = [token.text for token in words[:4]]
        if texts[0] == "import" and len(words) > 1 and words[1].kind == "STRING":
            self.imports.append(words[1])
        if texts == ["scenery", ".", "regions", "="] and len(words) > 4:
            self.regions = words[4]
        if len(words) < 3 or not words[1].is_word:
            return None
        first, _, mark = texts[:3]
        if (first in VALUES and mark == "=") or (first, mark) == ("for", "in"):
            return self._symbol(words[1], first, words, block, value=words[3:])
        if mark == "(" and first in ROUTINES:
            routine = self._symbol(words[1], first, words, block)
            routine.parameters = [
                self._symbol(part[0], "parameter", part, block, value=part[2:])
                for part in split_arguments(words[3:])
                if part and part[0].is_word
            ]
            return routine
        if mark == "(" and first not in (*NOT_KINDS, "anime") and "\n" not in words[1].gap:
            node = self._symbol(words[1], "node", words, block)
            node.word = first
            return node
        return None

    def _symbol(
        self, name: Token, role: str, words: list[Token], block: Block, value: list[Token] | None = None
    ) -> Symbol:
        span, wording = (
            Span(self.source, name.start, name.end),
            Span(self.source, words[0].start, words[-1].end),
        )
        return Symbol(name.text, role, span, wording, block, value=value or [])


def split_arguments(tokens: list[Token]) -> list[list[Token]]:
    """Splits what follows an opening bracket at its commas, up to the closing one if there is one."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth < 0:
            break
        if token.text == "," and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
