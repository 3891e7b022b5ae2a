"""Compiles the reading of a table: a cell of one row, or a column of a list of rows."""

from __future__ import annotations

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.source import Span
from gaffe._compiler.folding import apply
from gaffe._score import types
from gaffe._score.expressions import Constant, Expr, Primitive


def has_columns(kind: types.Type) -> bool:
    return (kind.element or kind).table is not None


def column_of(rows: Expr, heading: Expr, span: Span) -> Expr:
    """A fault of the column is placed where its heading was written, which may be outside a library."""
    from gaffe._tables.records import cell_of, cells_of

    if not isinstance(heading, Constant):
        hint = "write a string, a `let` or a `param`"
        raise Fault("which column this is must be known before the film runs", hint, span=heading.span)
    table = rows.type.innermost.table
    with placed_at(heading.span):
        number = table.find(heading.value)
    kind, operands = table.column(number).type, (rows, Constant(types.NUMBER, span, number))
    if rows.type.element:
        return apply(types.list_of(kind), span, Primitive("column", cells_of), operands)
    return apply(kind, span, Primitive("cell", cell_of), operands)
