"""`--each`: renders a film for each row of a table, and tells how each went."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._cli import options, terminal
from gaffe._cli.terminal import Onlooker

if TYPE_CHECKING:
    from gaffe._api.rendering import Options
    from gaffe._render.cluster import Cluster


def render_each(
    script: str | None,
    output: str | None,
    table: Path,
    params: options.Params,
    log: str | None,
    root: Root | None,
    settings: Options,
    cluster: Callable[[], Cluster | None],
    read: set[Path],
) -> bool:
    """Whether every row has its film. The files that they are made from are added to `read`."""
    from gaffe._api.each import Series
    from gaffe._api.input_logs import load_log
    from gaffe._api.naming import Template
    from gaffe._api.production import read_script

    template, files = None if output is None else Template.parse(output, settings), Files(root)
    source = read_script(options.script_path(script), files)
    series = Series(
        source, files, dict(params), table, template, () if log is None else load_log(Path(log), files)
    )
    terminal.show(series.warnings)
    bad, shown = 0, set[str]()
    with closing(_OnceOnlooker()) as onlooker:
        for outcome in series.render(settings, onlooker, cluster()):
            onlooker.close()
            terminal.show(each for each in outcome.diagnostics if str(each) not in shown)
            shown.update(map(str, outcome.diagnostics))
            if outcome.written:
                terminal.print_written(outcome.written)
            bad += not outcome.written
    if bad:
        terminal.say("note", f"no film was written for {bad} of the table's {len(series)} rows")
    read |= files.inputs
    return not bad


class _OnceOnlooker(Onlooker):
    """Does not repeat a notice for each row."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            super().notice(text)
