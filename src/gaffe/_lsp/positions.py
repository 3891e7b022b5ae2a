"""Offsets in a text, as the lines and columns that an editor counts."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.source import Source, Span

Place = tuple[int, int]
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Ruler:
    """Counts lines from 0, and columns in the units of the encoding that was agreed with the editor."""

    encoding: str

    def ends(self, span: Span) -> tuple[Place, Place]:
        return self._place(span.source, span.start), self._place(span.source, span.end)

    def offset(self, source: Source, line: int, column: int) -> int:
        """A place past the end of a line, or of the text, is that end."""
        lines = source.text.split("\n")
        if line >= len(lines):
            return len(source.text)
        offset = sum(map(len, lines[:line])) + line
        for char in lines[line]:
            column -= self._units(char)
            if column < 0:
                break
            offset += 1
        return offset

    def _place(self, source: Source, offset: int) -> Place:
        line, column = source.locate(offset)
        return line - 1, self._units(source.line(line)[: column - 1])

    def _units(self, text: str) -> int:
        codec, size = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // size
