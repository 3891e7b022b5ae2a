"""Reads a table as spreadsheets save it. `csv` would not tell where a cell stands."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gaffe._base.diagnostics import Fault, listing
from gaffe._base.source import Source, Span

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_WITHIN_ROWS = 50
# Around a cell's text: spaces, also of no width, a byte-order mark, and what old exports fill up or end with.
_PADDING = " \t\n\xa0\u200b\ufeff\0\x1a"


class Cell(NamedTuple):
    """`is_broken` if it opens a quote and does not end with the one that closes it."""

    text: str
    span: Span
    is_broken: bool


class Row(NamedTuple):
    """`number` is the one that a spreadsheet shows beside it."""

    number: int
    cells: list[Cell]

    @property
    def span(self) -> Span:
        return self.cells[0].span.to(self.cells[-1].span)

    @property
    def headings(self) -> list[str]:
        return [folded(cell.text) for cell in self.cells if cell.text]


@dataclass(frozen=True)
class Table:
    header: Row
    rows: list[Row]
    separator: str

    def check(self, row: Row) -> None:
        """Raises a Fault if the row's cells may not stand under the right headings."""
        for index, cell in enumerate(row.cells):
            if cell.is_broken:
                hint = 'put the whole cell in quotes, and double each quote in it: `"a ""big"" day"`'
                raise Fault("the quotes of this cell do not match", hint, span=cell.span)
            if cell.text and index >= self.width:
                hint = f"put quotes around a cell that holds {_name_of(self.separator)}"
                raise Fault(f"`{cell.text}` stands under no heading", hint, span=cell.span)

    @property
    def width(self) -> int:
        """Up to the last heading."""
        return max(index for index, cell in enumerate(self.header.cells, 1) if cell.text)


def folded(name: str) -> str:
    """The same for `First Name`, `first_name` and `firstName`."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def read_table(source: Source, names: Collection[str]) -> Table:
    """The header is the row that holds most of `names`; that also settles what separates the cells."""
    wanted = set(map(folded, names))
    stated = _SEPARATOR_LINE.match(source.text)
    start = stated.end() if stated else 0

    def likeness(candidate: tuple[str, Row]) -> tuple[int, int, int]:
        _, row = candidate
        return len(wanted.intersection(row.headings)), len(row.headings), len(row.cells)

    candidates = [
        (separator, row)
        for separator in (stated[1] if stated else _SEPARATORS)
        for row in islice(_rows(source, start, separator), _HEADER_WITHIN_ROWS)
    ]
    if not candidates:
        raise Fault("this table is empty", "write the params' names in its first row, then one row a film")
    separator, header = max(candidates, key=likeness)
    if not wanted.intersection(header.headings):
        raise Fault(
            "no heading of this table names a param or a `{column}` of the output",
            f"name a column {listing(names)}"
            if names
            else 'declare one in the script: `param name = "Ada";`',
            span=candidates[0][1].span,
        )
    # Tables that were joined end to end repeat their header.
    headings = [cell.text for cell in header.cells]
    rows = [
        row
        for row in _rows(source, start, separator)
        if row.number > header.number and [cell.text for cell in row.cells] != headings
    ]
    if not rows:
        raise Fault("this table has no rows below its header", "add one row a film", span=header.span)
    return Table(header, rows, separator)


def _rows(source: Source, start: int, separator: str) -> Iterator[Row]:
    """Those that are not blank."""
    mark = re.escape(separator)
    pattern = re.compile(rf'(?: *=?"((?:[^"]++|"")*+)" *|([^{mark}\n]*))({mark}|\n|\Z)')
    number, cells = 1, []
    for found in pattern.finditer(source.text, start):
        quoted, bare, end = found.groups()
        text = (bare if quoted is None else quoted.replace('""', '"')).strip(_PADDING)
        span = Span(source, found.start(), found.start(3))
        cells.append(Cell(text, span, quoted is None and text.startswith('"')))
        if end != separator:
            if any(cell.text for cell in cells):
                yield Row(number, cells)
            number, cells = number + 1, []


def _name_of(separator: str) -> str:
    return "a tab" if separator == "\t" else f"`{separator}`"
