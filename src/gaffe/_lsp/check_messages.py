"""What passes between the server and the checker's process."""

from __future__ import annotations

from pathlib import Path
from typing import TypedDict

from gaffe._lsp.positions import Place


class CheckRequest(TypedDict):
    path: str
    texts: dict[str, str]  # of all open files, by path
    encoding: str
    root: str | None


class Message(TypedDict):
    file: str
    ends: tuple[Place, Place]
    severity: str
    text: str


class CheckResult(TypedDict):
    messages: list[Message]
    inputs: list[str]
    offspring: dict[str, dict[str, str]] | None  # None if it did not compile


def is_region_file(path: Path) -> bool:
    return path.suffix.lower() == ".lm"
