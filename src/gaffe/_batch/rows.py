"""One film for each row of a table."""

from __future__ import annotations

import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaffe._base.decoding import check_encoding
from gaffe._base.diagnostics import Diagnostic, Fault, Report, ScriptError, WrongCall
from gaffe._base.files import Files, named_paths
from gaffe._base.root import Root
from gaffe._base.source import Source, Span
from gaffe._batch.output_names import OutputName, safe_name
from gaffe._cluster.films import FilmSender
from gaffe._driver.production import Production, produce
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options
from gaffe._output.destinations import destination
from gaffe._render.job import ClusterLost, Listener
from gaffe._stage.schedule.events import Log
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_script
from gaffe._tables.columns import Columns
from gaffe._tables.reader import TableRow, read_table, refuse_workbook

if TYPE_CHECKING:
    from gaffe._cluster.client import Cluster

# Pictures that only some rows use are kept until this many other rows have brought their own.
_ROWS_KEPT_LOADED = 8


@dataclass(frozen=True)
class Outcome:
    """Of one row: the names of what it wrote, or none if it is bad, and what there is to say."""

    written: list[str]
    diagnostics: list[Diagnostic]


class Batch:
    """The films of a script and a table. Raises ScriptError for a fault that would spoil every row."""

    def __init__(
        self,
        script: Source,
        files: Files,
        params: Mapping[str, str],
        table: Path,
        output_name: OutputName | None,
        log: Log,
        size: tuple[int, int] | None = None,
    ) -> None:
        self._script, self._files, self._params, self._output_name = script, files, params, output_name
        self._log, self._size = log, size
        self._table_folder = Root(table.parent, is_default=True)
        self._table_folder.trust(script.folder)
        self._loaded: dict[object, Any] = {}
        self._loaded_lately: deque[list[object]] = deque()
        self._writer_of: dict[str, int] = {}
        with_defaults = produce(script, files, params, self._loaded, size=size)
        self._definitions = _params_of(script)
        defaults = with_defaults.compiled.params
        named, report = output_name.columns if output_name else [], Report()
        with report.catching(Span(Source(str(table), ""))):
            refuse_workbook(table)
            files.check_given(table)
            source = files.read_source(table)
            check_encoding(source, lambda fault: report.add(fault.diagnostic(Span(source), "warning")))
            self._table = read_table(source, list(dict.fromkeys([*defaults, *named])))
            self._columns = Columns(self._table, defaults, named)
            self._columns.warn_of_unused(report)
        report.raise_errors()
        self.warnings = report.diagnostics
        if output_name and not named and len(self) > 1:
            column = next(cell.text for cell in self._table.header.cells if cell.text)
            message = f"all {len(self)} rows would be written to the same output"
            raise WrongCall(message, f"name it after a column: `-o 'out/{{{column}}}.mp4'`")

    def __len__(self) -> int:
        return len(self._table.rows)

    def render(
        self, options: Options, listener: Listener, cluster: Cluster | None = None
    ) -> Iterator[Outcome]:
        """A bad row does not stop the others. A cluster's workers get whole rows."""
        self._find_inputs()
        sender = FilmSender(cluster, self._script, self._log, options, self._files.root) if cluster else None
        under_way: deque[tuple[TableRow, Callable[[], Outcome]]] = deque()
        for row in self._table.rows:
            try:
                under_way.append((row, self._start(row, options, listener, sender)))
            except (Fault, ScriptError) as failure:
                under_way.append((row, partial(self._failed, row, failure)))
            while len(under_way) > (2 * cluster.width if cluster else 0):
                yield self._finish(*under_way.popleft())
        while under_way:
            yield self._finish(*under_way.popleft())

    def _finish(self, row: TableRow, finish: Callable[[], Outcome]) -> Outcome:
        try:
            return finish()
        except (Fault, ScriptError) as failure:
            return self._failed(row, failure)

    def _failed(self, row: TableRow, failure: Fault | ScriptError) -> Outcome:
        if isinstance(failure, ClusterLost):
            raise failure
        if isinstance(failure, Fault):
            return Outcome([], [_of_row(row, failure.diagnostic(row.span))])
        return Outcome([], [self._placed_in_table(row, each) for each in failure.diagnostics])

    def _find_inputs(self) -> None:
        """No row may overwrite what a later one reads, even one that turns out to be bad."""
        for row in self._table.rows:
            try:
                self._produce(row)
            except (Fault, ScriptError):
                for cell in row.cells:
                    with suppress(Fault):
                        self._files.inputs.add(
                            self._files.find(cell.text, self._script.folder, lambda _: None)
                        )

    def _start(
        self, row: TableRow, options: Options, listener: Listener, sender: FilmSender | None
    ) -> Callable[[], Outcome]:
        """Gives the function that writes the row's film."""
        if sender:
            # Only by loading everything anew does a row tell which files it needs.
            for kept in (self._loaded, self._loaded_lately, self._files.paths_read):
                kept.clear()
        production = self._produce(row)
        target = self._output_name.target(self._columns.names(row)) if self._output_name else None
        # A name that comes from a cell may happen to be that of one of the user's own files.
        is_named = self._output_name is not None and not self._output_name.columns
        plan = plan_render(production, target, options, is_named)
        # Many disks take names that differ only in letter case for one.
        places = {
            unicodedata.normalize("NFC", str(destination(path))).casefold(): path for path in plan.paths
        }
        for place, path in places.items():
            if place in self._writer_of:
                message = f"`{path}` is also the output of row {self._writer_of[place]}"
                raise Fault(message, "put a `{column}` that tells them apart into `-o`")
        self._writer_of.update(dict.fromkeys(places, row.number))
        collect = sender and sender.send(plan, self._params_for(row), self._files.paths_read, listener)

        def finish() -> Outcome:
            if collect is None:
                plan.write(listener)
            from_worker = collect() if collect else []
            return Outcome(
                plan.summary, [*self._warnings_of(row), *production.report.diagnostics, *from_worker]
            )

        return finish

    def _params_for(self, row: TableRow) -> dict[str, str]:
        return {**self._params, **self._columns.params(row)}

    def _produce(self, row: TableRow) -> Production:
        self._table.check(row)
        if len(self._loaded_lately) > _ROWS_KEPT_LOADED:
            for key in self._loaded_lately.popleft():
                del self._loaded[key]
        params, known = self._params_for(row), len(self._loaded)
        # A table may be a stranger's, so its cells reach only its own folder besides the root.
        named = named_paths(self._columns.params(row).values(), self._script.folder.absolute())
        trusted = [*self._params.values(), *filter(self._table_folder.holds, named)]
        try:
            return produce(
                self._script,
                self._files,
                params,
                self._loaded,
                self._log,
                trusted=trusted,
                clean_prefix=safe_name,
                size=self._size,
            )
        finally:
            if len(self._loaded) > known:
                self._loaded_lately.append(list(islice(self._loaded, known, None)))

    def _warnings_of(self, row: TableRow) -> Iterator[Diagnostic]:
        if len(row.cells) < self._table.width:
            fault = Fault(
                f"it fills {len(row.cells)} of the {self._table.width} columns; the rest count as empty",
                "add the separators that it lacks, or take the row out if it is only a remark",
            )
            yield _of_row(row, fault.diagnostic(row.span, "warning"))
        if row is self._table.rows[-1] and row.is_labelled_total:
            fault = Fault(
                "this looks like a row of totals, but its numbers do not add up, so it has a film too",
                "take it out of the table",
            )
            yield _of_row(row, fault.diagnostic(row.span, "warning"))

    def _placed_in_table(self, row: TableRow, diagnostic: Diagnostic) -> Diagnostic:
        """Moves an error of the script to the cell that it is about, or else to the row."""
        if diagnostic.severity != "error":
            return diagnostic
        span, place = diagnostic._span, row.span
        for name, cell in self._columns.cells(row).items():
            definition = self._definitions[name]
            if span.text == name or (
                span.source.name == self._script.name and definition.start <= span.start < definition.end
            ):
                place = cell.span
        return _of_row(row, replace(diagnostic, _span=place, hints=(*diagnostic.hints, f"found at {span}")))


def _of_row(row: TableRow, diagnostic: Diagnostic) -> Diagnostic:
    return replace(diagnostic, message=f"row {row.number}: {diagnostic.message}")


def _params_of(script: Source) -> dict[str, Span]:
    return {
        each.name.text: each.span
        for each in parse_script(script, Report()).statements
        if isinstance(each, tree.Definition) and each.keyword == "param"
    }
