"""The commands that write files: render, sheet and new."""

from __future__ import annotations

import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaffe._base.diagnostics import WrongCall, printable
from gaffe._base.files import Files
from gaffe._base.times import When
from gaffe._cli import options
from gaffe._cli.terminal import Onlooker, say, show
from gaffe._output.target import PICTURE_ENDINGS

if TYPE_CHECKING:
    from gaffe._api.rendering import Options

_Params = tuple[tuple[str, str], ...]


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="film.mp4 (or .webm, .mov, .gif, .webp, .apng), still.png, or frames/f%04d.png (or .ppm, .jpg).",
)
@options.time_option("--at", help="Writes one still, of this time.")
@options.start
@options.end
@options.length
@options.params
@click.option("--each", "table", metavar="TABLE.csv", help="One film a row; {column} in -o names each.")
@options.scale
@options.fps
@options.transparent
@click.option("--atlas", is_flag=True, help="Packs the frames into one PNG, with JSON for Phaser or PixiJS.")
@click.option("--motion-blur", type=int, default=1, metavar="N", help="Averages N sub-frames for each frame.")
@click.option(
    "--crf", type=int, default=20, metavar="N", help="MP4 and WebM quality; lower is better. 20 by default."
)
@click.option("--preset", default="veryfast", metavar="NAME", help="x264's preset; veryfast by default.")
@options.input_log
@options.jobs
def render(
    script: str | None, output: str | None, table: str | None, params: _Params, log: str | None, **chosen: Any
) -> None:
    """Renders SCRIPT, or standard input.

    With no -o, a counted script writes PPM frames and a .lst, and a timed one an MP4, named by its prefix.
    """
    from gaffe._api import rendering
    from gaffe._api.orders import order_for

    settings = rendering.Options(**chosen)
    if table is not None:
        sys.exit(_render_each(script, output, Path(table), params, log, settings))
    target = None if output is None else rendering.target_of(output, settings)
    with options.opened(script, params, log) as production, closing(Onlooker()) as onlooker:
        written = order_for(production, target, settings).write(onlooker)
    _print_written(written)


def _render_each(
    script: str | None, output: str | None, table: Path, params: _Params, log: str | None, settings: Options
) -> int:
    """Gives the exit status."""
    from gaffe._api.each import Series
    from gaffe._api.input_logs import load_log
    from gaffe._api.naming import Template
    from gaffe._api.production import read_script

    template, files = None if output is None else Template.parse(output, settings), Files()
    source = read_script(None if script is None or script == "-" else Path(script), files)
    series = Series(
        source, files, dict(params), table, template, () if log is None else load_log(Path(log), files)
    )
    show(series.warnings)
    bad, shown = 0, set[str]()
    with closing(_OnceOnlooker()) as onlooker:
        for outcome in series.render(settings, onlooker):
            onlooker.close()
            show(each for each in outcome.diagnostics if str(each) not in shown)
            shown.update(map(str, outcome.diagnostics))
            if outcome.written:
                _print_written(outcome.written)
            bad += not outcome.written
    if bad:
        say("note", f"no film was written for {bad} of the table's {len(series)} rows")
    return int(bad > 0)


class _OnceOnlooker(Onlooker):
    """Does not repeat a notice for each row."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            super().notice(text)


def _print_written(paths: list[Path]) -> None:
    click.echo(printable(" ... ".join(map(str, paths))))


@click.command()
@options.script
@click.option("-o", "--output", metavar="PATH", help="The picture to write; PREFIX-sheet.png by default.")
@click.option("--onion", is_flag=True, help="Lays the poses over each other.")
@click.option(
    "--rig", is_flag=True, help="Shows the puppets' joints, meshes and weights, in place of frames."
)
@click.option(
    "--frames",
    "count",
    type=click.IntRange(1, 1000),
    default=12,
    metavar="N",
    help="How many; 12 by default.",
)
@options.time_option("--at", "times", many=True, help="These times, in place of evenly spread ones.")
@options.start
@options.end
@options.length
@options.params
@options.scale
@options.fps
@options.transparent
@options.input_log
@options.jobs
def sheet(
    script: str | None,
    output: str | None,
    params: _Params,
    log: str | None,
    onion: bool,
    rig: bool,
    count: int,
    times: list[When] | None,
    **chosen: Any,
) -> None:
    """Writes a contact sheet: frames from first to last, with their times."""
    from gaffe._api import rendering
    from gaffe._render.sheet import contact_sheet

    if rig and (onion or times):
        raise WrongCall("`--rig` shows the puppets at rest", "leave out `--onion` and `--at`")
    settings = rendering.Options(**chosen)
    with options.opened(script, params, log) as production, closing(Onlooker()) as onlooker:
        path = Path(output or f"{production.score.prefix}-sheet.png")
        if path.suffix.lower() not in PICTURE_ENDINGS:
            raise WrongCall("a sheet is a picture", "name it like `-o sheet.png`")
        if rig:
            from gaffe._api.rig_sheet import write_rig_sheet

            write_rig_sheet(production, path, onlooker)
        else:
            job, moments = rendering.sheet_job(production, settings, times, count)
            inputs = production.files.inputs
            contact_sheet(job, path, times=moments, onion=onion, inputs=inputs, listener=onlooker)
    click.echo(printable(str(path)))


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._api.starter import start_project

    script = start_project(Path(name))
    click.echo(printable(str(script)))
    say("note", f"render it with: gaffe {shlex.quote(str(script))}")
