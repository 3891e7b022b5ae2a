"""Which column of a table feeds which param, and which part of the output's name."""

from __future__ import annotations

from collections.abc import Mapping

from gaffe._base.diagnostics import Fault, Report, listing, placed_at, suggest
from gaffe._model.arg_types import text_of
from gaffe._score import types
from gaffe._score.expressions import Constant
from gaffe._tables.cells import decimal_mark, param_text
from gaffe._tables.reader import Cell, Table, TableRow, folded


class Columns:
    """`defaults` are the params' values where a cell is empty; `named` are the output's `{column}`s."""

    def __init__(self, table: Table, defaults: Mapping[str, Constant], named: list[str]) -> None:
        self._table, self._defaults = table, defaults
        self._column_of = {name: column for name in defaults if (column := self._column(name)) is not None}
        self._named = [self._named_column(name) for name in named]
        self._param_in: dict[int, str] = {}
        for name, column in self._column_of.items():
            if (other := self._param_in.setdefault(column, name)) != name:
                heading = table.header.cells[column]
                message = f"`{heading.text}` could be the param `{other}` or `{name}`"
                raise Fault(message, "spell it exactly as one of them", span=heading.span)
        numbers = (
            cell.text
            for row in table.rows
            for name, cell in self.cells(row).items()
            if defaults[name].type.is_quantity
        )
        self._decimal_mark = decimal_mark(numbers, table.separator)

    def warn_of_unused(self, report: Report) -> None:
        """A column that serves nothing may be meant for a param that has none."""
        unfed = [name for name in self._defaults if name not in self._column_of]
        for column, cell in enumerate(self._table.header.cells):
            if unfed and cell.text and column not in self._param_in and column not in self._named:
                hints = suggest(cell.text, unfed) or [f"no column sets {listing(unfed)}"]
                report.warn(cell.span, f"the column `{cell.text}` names no param, and is not used", *hints)

    def cells(self, row: TableRow) -> dict[str, Cell]:
        """Those that set a param."""
        cells = row.cells
        found = {name: cells[column] for name, column in self._column_of.items() if column < len(cells)}
        return {name: cell for name, cell in found.items() if cell.text}

    def params(self, row: TableRow) -> dict[str, str]:
        params = {}
        for name, cell in self.cells(row).items():
            with placed_at(cell.span):
                params[name] = param_text(cell.text, self._defaults[name].type, self._decimal_mark)
        return params

    def names(self, row: TableRow) -> list[str]:
        """The values for the output's name."""
        return [self._name(row, column) for column in self._named]

    def _name(self, row: TableRow, column: int) -> str:
        cell = row.cells[column] if column < len(row.cells) else None
        with placed_at(cell.span if cell else row.span):
            if cell and cell.text:
                return param_text(cell.text, types.STRING, None)
            if column in self._param_in and (text := text_of(self._defaults[self._param_in[column]].value)):
                return text
            heading = self._table.header.cells[column].text
            raise Fault(f"`{heading}` is empty, but the output is named after it", "fill in the cell")

    def _column(self, name: str) -> int | None:
        cells = self._table.header.cells
        others = self._defaults.keys() - {name} if name in self._defaults else set()
        fitting = [
            column
            for column, cell in enumerate(cells)
            if cell.text and folded(cell.text) == folded(name) and cell.text not in others
        ]
        if len(fitting) > 1:
            raise Fault(f"two columns stand for `{name}`", "rename one of them", span=cells[fitting[1]].span)
        return fitting[0] if fitting else None

    def _named_column(self, name: str) -> int:
        if (column := self._column_of.get(name)) is None and (column := self._column(name)) is None:
            header = self._table.header
            headings = [cell.text for cell in header.cells if cell.text]
            hints = suggest(name, headings) or [f"it has {listing(headings, 'and')}"]
            raise Fault(
                f"the output names `{{{name}}}`, but there is no such column", *hints, span=header.span
            )
        return column
