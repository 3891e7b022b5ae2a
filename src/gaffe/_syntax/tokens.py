"""A script as a flat list of tokens, comments included. Any text can be read so, however broken."""

from __future__ import annotations

import re
from typing import NamedTuple

from gaffe._syntax.parser import grammar

COMMENT = "COMMENT"
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
STATEMENT_ENDS = (";", "{", "}")
_COMMENT = re.compile(r"#(?:[^\n]*[^\s\x1a])?")


class Token(NamedTuple):
    """`kind` is a terminal of gaffe.lark, or COMMENT. `gap` is the white space before it."""

    kind: str
    text: str
    start: int
    gap: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_word(self) -> bool:
        """A name or a keyword: only the parser can tell which."""
        return self.kind == "NAME" or (self.text.isalpha() and self.kind != "STRAY")


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []

    def add(kind: str, word: str, start: int) -> None:
        tokens.append(Token(kind, word, start, text[tokens[-1].end if tokens else 0 : start]))

    def add_comments(until: int) -> None:
        for comment in _COMMENT.finditer(text, tokens[-1].end if tokens else 0, until):
            add(COMMENT, comment[0], comment.start())

    for token in grammar()[0].lex(text):
        add_comments(token.start_pos or 0)
        add(token.type, str(token), token.start_pos or 0)
    add_comments(len(text))
    return tokens
