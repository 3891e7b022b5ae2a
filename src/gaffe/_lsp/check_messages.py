"""What passes between the server and the checker's process."""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from gaffe._base.source import Span

# The number of a line, from 0, and its text up to the place. The server counts that in the editor's units.
Place = tuple[int, str]


class CheckRequest(TypedDict):
    path: str
    texts: dict[str, str]  # The texts of all open files, by path.
    root: str | None


class Message(TypedDict):
    file: str
    ends: tuple[Place, Place]
    severity: str
    text: str


class CheckResult(TypedDict):
    messages: list[Message]
    inputs: list[str]
    offspring: dict[str, dict[str, str]] | None  # It is None if the script did not compile.


def ends_of(span: Span) -> tuple[Place, Place]:
    def place(offset: int) -> Place:
        line, column = span.source.locate(offset)
        return line - 1, span.source.line(line)[: column - 1]

    return place(span.start), place(span.end)


def is_region_file(path: Path) -> bool:
    return path.suffix.lower() == ".lm"
