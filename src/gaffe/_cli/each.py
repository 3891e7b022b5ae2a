"""`--each`: renders a film for each row of a table, and tells how each went."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._cli import options, terminal
from gaffe._cli.terminal import TerminalListener

if TYPE_CHECKING:
    from gaffe._cluster.client import Cluster
    from gaffe._driver.rendering import Options


def render_each(
    script: str | None,
    output: str | None,
    table: Path,
    params: options.Params,
    size: options.Size,
    log: str | None,
    root: Root | None,
    settings: Options,
    cluster: Callable[[], Cluster | None],
    read: set[Path],
) -> bool:
    """Whether every row has its film. The files that they are made from are added to `read`."""
    from gaffe._batch.output_names import OutputName
    from gaffe._batch.rows import Batch
    from gaffe._driver.input_logs import load_log
    from gaffe._driver.production import read_script

    output_name, files = None if output is None else OutputName.parse(output, settings), Files(root)
    source = read_script(options.script_path(script), files)
    batch = Batch(
        source,
        files,
        dict(params),
        table,
        output_name,
        () if log is None else load_log(Path(log), files),
        size,
    )
    terminal.show(batch.warnings)
    bad, shown = 0, set[str]()
    with closing(_OnceListener()) as listener:
        for outcome in batch.render(settings, listener, cluster()):
            listener.close()
            terminal.show(each for each in outcome.diagnostics if str(each) not in shown)
            shown.update(map(str, outcome.diagnostics))
            if outcome.written:
                terminal.print_written(outcome.written)
            bad += not outcome.written
    if bad:
        terminal.say("note", f"no film was written for {bad} of the table's {len(batch)} rows")
    read |= files.inputs
    return not bad


class _OnceListener(TerminalListener):
    """Does not repeat a notice for each row."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            super().notice(text)
