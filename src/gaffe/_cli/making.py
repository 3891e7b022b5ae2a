"""The commands that write files: render, sheet and new."""

from __future__ import annotations

import shlex
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from gaffe._base.diagnostics import WrongCall, printable
from gaffe._base.times import When
from gaffe._cli import options
from gaffe._cli.terminal import Onlooker, say
from gaffe._output.target import PICTURE_ENDINGS

_Params = tuple[tuple[str, str], ...]


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="film.mp4, film.gif, still.png, or frames/f%04d.png (or .ppm, .jpg).",
)
@options.time_option("--at", help="Writes one still, of this time.")
@options.start
@options.end
@options.length
@options.params
@options.scale
@options.fps
@options.transparent
@click.option("--motion-blur", type=int, default=1, metavar="N", help="Averages N sub-frames for each frame.")
@click.option(
    "--crf", type=int, default=20, metavar="N", help="x264's quality; lower is better. 20 by default."
)
@click.option("--preset", default="veryfast", metavar="NAME", help="x264's preset; veryfast by default.")
@options.jobs
def render(script: str | None, output: str | None, params: _Params, **chosen: Any) -> None:
    """Renders SCRIPT, or standard input.

    With no -o, a counted script writes PPM frames and a .lst, and a timed one an MP4, named by its prefix.
    """
    from gaffe._api import rendering

    settings = rendering.Options(**chosen)
    target = None if output is None else rendering.target_of(output, settings)
    with options.opened(script, params) as production, closing(Onlooker()) as onlooker:
        written = rendering.render(production, target, settings, onlooker)
    click.echo(printable(" ... ".join(map(str, written))))


@click.command()
@options.script
@click.option("-o", "--output", metavar="PATH", help="The picture to write; PREFIX-sheet.png by default.")
@click.option("--onion", is_flag=True, help="Lays the poses over each other.")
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
@options.jobs
def sheet(
    script: str | None,
    output: str | None,
    params: _Params,
    onion: bool,
    count: int,
    times: list[When] | None,
    **chosen: Any,
) -> None:
    """Writes a contact sheet: frames from first to last, with their times."""
    from gaffe._api import rendering
    from gaffe._render.sheet import contact_sheet

    settings = rendering.Options(**chosen)
    with options.opened(script, params) as production, closing(Onlooker()) as onlooker:
        job, moments = rendering.sheet_job(production, settings, times, count)
        path = Path(output or f"{production.score.prefix}-sheet.png")
        if path.suffix.lower() not in PICTURE_ENDINGS:
            raise WrongCall("a sheet is a picture", "name it like `-o sheet.png`")
        contact_sheet(
            job, path, times=moments, onion=onion, inputs=production.files.inputs, listener=onlooker
        )
    click.echo(printable(str(path)))


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._api.starter import start_project

    script = start_project(Path(name))
    click.echo(printable(str(script)))
    say("note", f"render it with: gaffe {shlex.quote(str(script))}")
