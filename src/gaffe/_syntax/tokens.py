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
_NAME = r"[^\W\d][\w\u0300-\u036f\u0900-\u0dff]*"
_STRING = r""" "[^"]*" | '[^']*' """
_TOKEN = re.compile(
    rf"""[\s\x1a]* (?:
      (?P<NAME> {_NAME} )
    | (?P<NUMBER> (?: [0-9]+ (?: \.(?!\.) [0-9]* )? | \.[0-9]+ ) (?: [eE][+-]?[0-9]+ )? (?: % | \w* ) )
    | (?P<MARK> \.\. | [<>=!]= | [-+*/<>=.,:;?()\[\]{{}}] )
    | (?P<STRING> {_STRING} )
    | (?P<COMMENT> \# (?: [^\n]* [^\s\x1a] )? )
    | (?P<STRAY> . )
    | (?P<END> \Z )
    )""",
    re.VERBOSE,
)
_SKIMMED = re.compile(rf"{_STRING} | \#[^\n]* | \d\w* | (?P<name> {_NAME} ) | (?P<end> [;{{}}] )", re.VERBOSE)


class Token(NamedTuple):
    """A token, with the white space before it as `gap`. A keyword is a NAME: only the parser can tell."""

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


def skim_statement(text: str, start: int) -> tuple[int, set[str]]:
    """The offset of the next `;` or brace, or else of the text's end, and the names before it.

    It makes no tokens, so it gets quickly through a large file that is not a script at all.
    """
    names: set[str] = set()
    for found in _SKIMMED.finditer(text, start):
        if found.lastgroup == "end":
            return found.start(), names
        if found.lastgroup == "name":
            names.add(found[0])
    return len(text), names


def tokens_of(text: str) -> list[Token]:
    """All tokens of a text, with the comments and without the END."""
    return list(scan(text))[:-1]
