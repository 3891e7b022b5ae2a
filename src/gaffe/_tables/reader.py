"""Reads a table as spreadsheets save it: finds its separator and header, and where each cell stands."""

from __future__ import annotations

import csv
import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from gaffe._base.diagnostics import Fault, listing
from gaffe._base.source import Source, Span
from gaffe._tables.cells import number_in, unit_of

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*\n', re.IGNORECASE)
_HEADER_WITHIN_ROWS = 50
_MOST_COLUMNS = 16_384
# Reading goes back to the rows that an open quote swallowed, but only so often, to stay linear.
_MOST_RETURNS = 10
# Around a cell's text: spaces, also of no width, a byte-order mark, and what old exports fill up or end with.
_PADDING = " \t\n\xa0\u200b\ufeff\0\x1a"
_TOTALS = ("total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale")
# Around a table that was copied from Markdown.
_FENCE = re.compile(r"```\w*\s*")
_SPACES = re.compile(" *")
# Excel's way to keep a cell as text.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


class Cell(NamedTuple):
    """`is_broken` if it opens a quote and does not end with the one that closes it."""

    text: str
    span: Span
    is_broken: bool


class TableRow(NamedTuple):
    """`number` is the one that a spreadsheet shows beside it. `values` are as `csv` read them from `span`."""

    number: int
    span: Span
    values: list[str]

    @property
    def cells(self) -> list[Cell]:
        """Up to the first that is broken. They are worked out each time, as they take far more memory."""
        source, start = self.span.source, self.span.start
        cells: list[Cell] = []
        for value in self.values:
            start += len(_SPACES.match(source.text, start)[0])  # type: ignore[index]
            end, text = start + len(value), value.strip(_PADDING)
            if source.text.startswith('"', start):
                end += 2 + value.count('"')
                written = source.text[start:end].rstrip(" ")
                is_broken = written[-1] != '"' or written[1:-1].replace('""', '"').strip(_PADDING) != text
            else:
                formula = _TEXT_FORMULA.fullmatch(text)
                text, is_broken = (
                    formula[1] if formula else text,
                    not formula and text.startswith(('"', '="')),
                )
            if is_broken:
                return [*cells, Cell(text, Span(source, start, start + 1), is_broken)]
            cells.append(Cell(text, Span(source, start, end), is_broken))
            start = end + 1
        return cells

    @property
    def is_labelled_total(self) -> bool:
        return folded(next(filter(None, _stripped(self)), "")).rstrip(":") in _TOTALS

    @property
    def headings(self) -> list[str]:
        return [folded(cell.text) for cell in self.cells if cell.text]


@dataclass(frozen=True)
class Table:
    header: TableRow
    rows: list[TableRow]
    separator: str

    def check(self, row: TableRow) -> None:
        """Raises a Fault if the row's cells may not stand under the right headings."""
        for index, cell in enumerate(row.cells):
            if cell.is_broken:
                hint = 'put the whole cell in quotes, and double each quote in it: `"a ""big"" day"`'
                raise Fault("the quotes of this cell do not match", hint, span=cell.span)
            if cell.text and index >= self.width:
                hint = f"put quotes around a cell that holds {_name_of(self.separator)}"
                raise Fault(f"`{cell.text}` stands under no heading", hint, span=cell.span)

    @cached_property
    def width(self) -> int:
        """Up to the last heading."""
        return max((index for index, cell in enumerate(self.header.cells, 1) if cell.text), default=1)


def folded(name: str) -> str:
    """The same for `First Name`, `first_name` and `firstName`."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name).casefold())


def read_table(source: Source, names: Collection[str]) -> Table:
    """The header is the row that holds most of `names`; that also settles what separates the cells."""
    wanted = set(map(folded, names))
    stated = _SEPARATOR_LINE.match(source.text)
    start = stated.end() if stated else 0

    def likeness(candidate: tuple[str, TableRow]) -> tuple[int, int, int]:
        _, row = candidate
        headings = row.headings
        return len(wanted.intersection(headings)), len(headings), len(row.values)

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
    return _without_total(
        Table(header, _rows_below(header, start, separator), separator), "add one row a film"
    )


def read_data(source: Source) -> Table:
    """For a table whose headings are not known. Its header is the first row with the most filled cells.

    Notes under it are left out: rows of one cell, after a blank row.
    """
    stated = _SEPARATOR_LINE.match(source.text)
    start = stated.end() if stated else 0
    # In a tie the comma comes last, since it is also a decimal mark, and part of names and titles.
    samples = [
        Table(_header_of(rows), rows, separator)
        for separator in (stated[1] if stated else _SEPARATORS[::-1])
        if (rows := list(islice(_rows(source, start, separator), _HEADER_WITHIN_ROWS)))
    ]
    if not samples:
        raise Fault("this table is empty", "write its headings in the first row", span=Span(source))
    best = max(samples, key=_regularity)
    rows = _rows_below(best.header, start, best.separator)
    notes = list(takewhile(lambda row: best.width > 1 and _filled(row) == 1, reversed(rows)))
    for first in range(max(1, len(rows) - len(notes)), len(rows)):
        if rows[first].number > rows[first - 1].number + 1:
            del rows[first:]
            break
    return _without_total(Table(best.header, rows, best.separator), "add a row for each record")


def refuse_workbook(path: Path) -> None:
    if path.suffix.lower() in _WORKBOOKS:
        raise Fault("this is a workbook, not a table in plain text", "save its sheet as CSV")


def _filled(row: TableRow) -> int:
    return sum(map(bool, _stripped(row)))


def _header_of(rows: list[TableRow]) -> TableRow:
    """A blank corner counts as a heading. A row amid narrower ones is no header, but has a slip."""
    widths = [len(row.values) for row in rows]
    usual = max(widths, key=lambda width: (widths.count(width), width))

    def fullness(number: int) -> int:
        if number and widths[number] > usual == widths[number - 1] > 1:
            return 0
        filled = _filled(rows[number])
        return filled + (filled > 1 and not _stripped(rows[number])[0])

    return rows[max(range(len(rows)), key=fullness)]


def _regularity(sample: Table) -> tuple[bool, bool, int]:
    """How well a separator suits a table: it gives headings that are words, and rows that fit them."""
    header = sample.header
    has_words = any(text and unit_of(text) is None for text in _stripped(header))
    fitting = sum(
        row.number >= header.number and len(row.values) == len(header.values) for row in sample.rows
    )
    return has_words, _filled(header) > 1, fitting


def _rows_below(header: TableRow, start: int, separator: str) -> list[TableRow]:
    """Tables that were joined end to end repeat their header."""
    headings, rows = _stripped(header), _rows(header.span.source, start, separator)
    return [row for row in rows if row.number > header.number and _stripped(row) != headings]


def _without_total(table: Table, hint_if_empty: str) -> Table:
    if table.rows and table.rows[-1].is_labelled_total and _adds_up(table.rows):
        table.rows.pop()
    if not table.rows:
        raise Fault("this table has no rows below its header", hint_if_empty, span=table.header.span)
    return table


def _rows(source: Source, start: int, separator: str) -> Iterator[TableRow]:
    """Those that are not blank."""
    text, mark = source.text, re.escape(separator)
    blanks = re.compile(rf'(?:[{_PADDING}{mark}]++|""(?={mark}|\n))*+')
    number, returns = 0, 0

    def lines() -> Iterator[str]:
        nonlocal start
        while start < len(text):
            line_start, start = start, text.find("\n", start) + 1 or len(text)
            yield text[line_start:start]

    while (inked := blanks.match(text, start).end()) < len(text):  # type: ignore[union-attr]
        number += 1 + text.count("\n", start, inked)
        first = start = max(start, text.rfind("\n", start, inked) + 1)
        try:
            values = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True))
        except csv.Error:
            message = f"a cell of this row is longer than the limit of {csv.field_size_limit():,} characters"
            raise Fault(
                message, "close its quotes, or shorten it", span=Span(source, first, first + 1)
            ) from None
        row = TableRow(number, Span(source, first, start - text.endswith("\n", first, start)), values)
        if len(values) > _MOST_COLUMNS:
            raise Fault(
                f"this row has more than the limit of {_MOST_COLUMNS:,} cells",
                "put each row on a line of its own",
                span=row.span,
            )
        if (
            any("\n" in value for value in values)
            and returns < _MOST_RETURNS
            and (last := row.cells[-1]).is_broken
        ):
            start, returns = text.find("\n", last.span.start) + 1 or len(text), returns + 1
        if (any(_stripped(row)) or row.cells[-1].is_broken) and not _FENCE.fullmatch(row.span.text):
            yield row


def _adds_up(rows: list[TableRow]) -> bool:
    """Whether a cell of the last row is the sum of the numbers above it."""
    totals = [number_in(text) for text in _stripped(rows[-1])]
    sums = [0.0] * len(totals)
    for row in rows[:-1]:
        for column, text in enumerate(_stripped(row)[: len(totals)]):
            sums[column] += number_in(text)
    return any(total and math.isclose(total, above) for total, above in zip(totals, sums, strict=True))


def _stripped(row: TableRow) -> list[str]:
    return [value.strip(_PADDING) for value in row.values]


def _name_of(separator: str) -> str:
    return "a tab" if separator == "\t" else f"`{separator}`"
