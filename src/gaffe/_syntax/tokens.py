"""Splits a script into tokens. Any text can be split, however broken."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
STATEMENT_ENDS = (";", "{", "}")
NAME, NUMBER, STRING, MARK, COMMENT, STRAY, END = (
    "NAME",
    "NUMBER",
    "STRING",
    "MARK",
    "COMMENT",
    "STRAY",
    "END",
)
_TOKEN = re.compile(
    r"""[\s\x1a]* (?:
      (?P<NAME> [^\W\d] [\w\u0300-\u036f\u0900-\u0dff]* )
    | (?P<NUMBER> (?: [0-9]+ (?: \.(?!\.) [0-9]* )? | \.[0-9]+ ) (?: [eE][+-]?[0-9]+ )? (?: % | \w* ) )
    | (?P<MARK> \.\. | [<>=!]= | [-+*/<>=.,:;?()\[\]{}] )
    | (?P<STRING> "[^"]*" | '[^']*' )
    | (?P<COMMENT> \# (?: [^\n]* [^\s\x1a] )? )
    | (?P<STRAY> . )
    | (?P<END> \Z )
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    """A keyword is a NAME, since only the parser can tell them apart. `gap` is the white space before it."""

    kind: str
    text: str
    start: int
    gap: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan(text: str, start: int = 0) -> Iterator[Token]:
    """The tokens from `start` on, with the comments, and then one END."""
    for found in _TOKEN.finditer(text, start):
        kind = found.lastgroup or END
        first = found.start(kind)
        yield Token(kind, found[kind], first, text[found.start() : first])
        if kind == END:
            return


def tokens_of(text: str) -> list[Token]:
    """With the comments, and without the END."""
    return list(scan(text))[:-1]
