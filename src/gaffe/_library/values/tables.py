"""The function that reads a table."""

from __future__ import annotations

from pathlib import Path

from gaffe._base.decoding import check_encoding
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import FirstArgument, Function, Parameter
from gaffe._score.protocols import CompileContext


def _table(context: CompileContext) -> tuple[types.Type, object]:
    from gaffe._tables.reader import refuse_workbook
    from gaffe._tables.records import Records, records_in

    def read(path: Path) -> Records:
        refuse_workbook(path)
        source = context.files.read_source(path)
        check_encoding(source, context.warn)
        return records_in(source, context.warn)

    def load(name: str, folder: Path) -> Records:
        path = context.files.find(name, folder, context.warn)
        return context.once(("text", "table", path.resolve()), lambda: read(path))

    records = context.open("file", load)
    return records.type, records.rows


BUILTINS = (
    Function(
        name="table",
        summary="The rows of a CSV file, as a list. `r.units` is a cell of one, and `rows.units` a column.",
        example='table("sales.csv")[0].name',
        parameters=(Parameter("file", arg_types.FILE, constant=True),),
        run=_table,
        result=types.NOTHING,
        first_argument=FirstArgument.CONTEXT,
    ),
)
