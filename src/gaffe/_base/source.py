"""A user's text, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

LIBRARY = Path(__file__).parents[1] / "_library"


@dataclass(frozen=True, eq=False)
class Source:
    """A text whose lines end in LF. The files that it names are looked up in `folder`.

    `encoding`, `has_bom` and `line_end` say how its file was saved. `encoding` is a codec that neither adds
    nor drops a byte order mark, and `line_end` is the file's commonest.
    """

    name: str
    text: str = field(repr=False)
    folder: Path = Path()
    encoding: str = "utf_8"
    has_bom: bool = False
    line_end: str = "\n"

    @property
    def is_bundled(self) -> bool:
        """Whether it is a library that comes with gaffe, which a user cannot mend."""
        return self.folder == LIBRARY

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]


class Span(NamedTuple):
    """The characters of a source from `start` up to `end`."""

    source: Source
    start: int = 0
    end: int = 0

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def position(self) -> str:
        return "{}:{}".format(*self.source.locate(self.start))

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.position}"


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
