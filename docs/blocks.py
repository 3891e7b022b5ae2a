"""The fenced blocks of a page, for the tests and the pictures. The contributing page lists their labels."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

FENCED = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)


class Block(NamedTuple):
    """A fence that opens with `gaffe as cat.g` has that language, verb and file."""

    page: Path
    line: int
    text: str
    language: str = ""
    verb: str = ""
    file: str = ""

    def __str__(self) -> str:
        return f"{self.page.name}:{self.line}"

    def save(self, folder: Path) -> None:
        """Does what the page asks of its reader, if it asks for a file to be written."""
        path = folder / self.file
        if self.verb == "as":
            path.write_text(self.text, encoding="utf-8")
        elif self.verb == "ends":
            declarations, _ = path.read_text(encoding="utf-8").split("anime(")
            path.write_text(declarations + self.text, encoding="utf-8")


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, found[2], *found[1].split())
        for found in FENCED.finditer(text)
    ]
