"""A table as a script reads it: a list of records, whose columns each have one type."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.source import Source
from gaffe._score import types
from gaffe._tables.cells import FAILED_FORMULA, decimal_mark, param_text, plain_number, unit_of
from gaffe._tables.reader import folded, read_data

# With any other unit a cell is text, such as the decade `1990s`.
_UNITS = {"": Fraction(1), "%": Fraction(1, 100)}
# A code such as 007 is text, since a spreadsheet would not have kept the zeros of a number.
_CODE = re.compile("0[0-9]+")
# Most numbers are like this, which has one reading and is quick to read.
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.([0-9]{1,2}|[0-9]{4,20}))?")
_MOST_CHARACTERS, _LARGEST_EXPONENT = 60, 60


class DataColumn(NamedTuple):
    """In place of a value that cannot be had, it has the message and the hint that say why."""

    type: types.Type
    values: tuple[Any, ...]


class Records:
    """`cells` has a list of texts for each heading. `place` words where the cell of a column and a row is."""

    def __init__(
        self,
        headings: list[str],
        cells: list[list[str]],
        place: Callable[[int, int], str],
        separator: str | None,
    ) -> None:
        """With no `separator`, the cells come from no file, and their decimal mark is a point."""
        self._headings, self._cells, self._place, self._separator = headings, cells, place, separator
        self._columns: dict[int, DataColumn] = {}
        self.type = types.list_of(types.Type("a table's row", table=self))
        self.rows = tuple(Record(self, number) for number in range(len(cells[0])))

    @cached_property
    def digest(self) -> str:
        return sha256(ascii((self._headings, self._cells)).encode()).hexdigest()

    def find(self, name: str) -> int:
        """The column whose heading is this name, or else is so in any letter case and spacing."""
        numbered = [(number, heading) for number, heading in enumerate(self._headings) if heading]
        found = [number for number, heading in numbered if heading == name]
        found = found or [number for number, heading in numbered if folded(heading) == folded(name)]
        if len(found) > 1:
            raise Fault(f"two columns of this table stand for `{name}`", "rename one of them")
        if not found:
            headings = [heading for _, heading in numbered]
            hints = *suggest(name, headings), f"it has {listing(headings[:20], 'and')}"
            raise Fault(f"this table has no column `{name}`", *hints)
        return found[0]

    def column(self, number: int) -> DataColumn:
        if number not in self._columns:
            kind = self._type_of(number)
            values = (self._value(number, row, kind) for row in range(len(self.rows)))
            self._columns[number] = DataColumn(kind, tuple(values))
        return self._columns[number]

    def _type_of(self, number: int) -> types.Type:
        texts = self._cells[number]
        filled = (row for row, text in enumerate(texts) if text and not FAILED_FORMULA.fullmatch(text))
        if not any(texts):
            return types.Type(types.STRING.noun, note=f"the column `{self._headings[number]}` is empty")
        if (odd := next((row for row in filled if not _is_number(texts[row])), None)) is None:
            return types.NUMBER
        cause = f"`{texts[odd][:40]}`, {self._place(number, odd)}, is not a number"
        return types.Type(
            types.STRING.noun, note=f"{cause}, so the column `{self._headings[number]}` is text"
        )

    def _value(self, number: int, row: int, kind: types.Type) -> Any:
        text = self._cells[number][row]
        try:
            if not kind.is_quantity:
                return param_text(text, kind, None)
            if _PLAIN.fullmatch(text):
                return Fraction(text)
            if not text:
                raise Fault("it is empty", "fill it in, or take its row out")
            bare = plain_number(text)
            written = param_text(bare, kind, self._decimal_mark)
            unit = unit_of(bare) or ""
            return Fraction(written.removesuffix(unit)) * _UNITS[unit]
        except Fault as fault:
            cell = f"`{self._headings[number]}` {self._place(number, row)}"
            return f"{cell} has no value: {fault.message}", *fault.hints

    @cached_property
    def _decimal_mark(self) -> str | None:
        if self._separator is None:
            return "."
        columns = (texts for number, texts in enumerate(self._cells) if self._type_of(number).is_quantity)
        return decimal_mark((plain_number(text) for texts in columns for text in texts), self._separator)


@dataclass(frozen=True, repr=False)
class Record:
    records: Records
    number: int

    def __str__(self) -> str:
        return f"row {self.number}"

    def __repr__(self) -> str:
        return f"{self} of {self.records.digest}"


def cell_of(record: Record, column: float) -> Any:
    value = record.records.column(int(column)).values[record.number]
    if type(value) is tuple:
        raise Fault(*value)
    return value


def cells_of(records: tuple[Record, ...], column: float) -> tuple[Any, ...]:
    return tuple(cell_of(record, column) for record in records)


def _is_number(text: str) -> bool:
    if _PLAIN.fullmatch(text):
        return True
    exponent = re.search(r"[eE][-+]?(\d+)", text)
    is_sane = len(text) <= _MOST_CHARACTERS and not (exponent and int(exponent[1]) > _LARGEST_EXPONENT)
    return is_sane and not _CODE.fullmatch(text) and unit_of(plain_number(text)) in _UNITS


def records_in(source: Source, warn: Callable[[Fault], None]) -> Records:
    table = read_data(source)
    width, texts = table.width, []
    for row in table.rows:
        table.check(row)
        texts.append([cell.text for cell in row.cells[:width]] + [""] * (width - len(row.values)))
    if len(table.rows) > 1 and (last := table.rows[-1]).is_labelled_total:
        message = "this looks like a row of totals, but its numbers do not add up, so it counts as a row"
        warn(Fault(message, "take it out of the table", span=last.span))

    def place(column: int, row: int) -> str:
        cells = table.rows[row].cells
        return f"at {cells[column].span if column < len(cells) else table.rows[row].span}"

    headings = [cell.text for cell in table.header.cells[:width]]
    return Records(headings, list(map(list, zip(*texts, strict=True))), place, table.separator)


def records_of(name: str, dicts: Sequence[Mapping[str, str]]) -> Records:
    """From the value of a param. A key that a dict lacks is an empty cell."""
    if not (headings := list(dict.fromkeys(key for each in dicts for key in each))):
        raise Fault(f"the table `{name}` is empty", "give it a dict for each row")
    cells = [[each.get(heading, "") for each in dicts] for heading in headings]
    return Records(headings, cells, lambda _, row: f"in `{name}[{row}]`", None)
