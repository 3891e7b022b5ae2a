"""`gaffe sheet`."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import click

from gaffe._base.diagnostics import WrongCall
from gaffe._base.root import Root
from gaffe._base.times import When
from gaffe._cli import options, terminal
from gaffe._cli.terminal import TerminalListener

_USUAL_FRAMES = 12


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="PATH",
    help="The picture to write; PREFIX-sheet.png by default.",
)
@click.option("--onion", is_flag=True, help="Lays the poses over each other.")
@click.option(
    "--rig", is_flag=True, help="Shows the puppets' joints, meshes and weights, in place of frames."
)
@click.option(
    "--frames",
    "count",
    type=click.IntRange(1, 1000),
    metavar="N",
    help=f"How many; {_USUAL_FRAMES} by default.",
)
@options.time_option("--at", "times", many=True, help="These times, in place of evenly spread ones.")
@options.start
@options.end
@options.length
@options.params
@options.size
@options.scale
@options.fps
@options.transparent
@options.input_log
@options.root
@options.jobs
def sheet(
    script: str | None,
    output: str | None,
    params: options.Params,
    size: options.Size,
    log: str | None,
    root: Root | None,
    onion: bool,
    rig: bool,
    count: int | None,
    times: list[When],
    **chosen: Any,
) -> None:
    """Writes a contact sheet: frames from first to last, with their times."""
    from gaffe._driver import rendering
    from gaffe._driver.sheets import write_sheet
    from gaffe._render.sheet import contact_sheet

    settings = rendering.Options(**chosen)
    is_spread = bool(count or settings.start or settings.end)
    if rig and (onion or times or is_spread):
        hint = "leave out `--onion`, `--at`, `--frames`, `--from` and `--to`"
        raise WrongCall("`--rig` shows the puppets at rest", hint)
    if times and is_spread:
        raise WrongCall("`--at` names every frame of the sheet", "leave out `--frames`, `--from` and `--to`")
    with (
        options.opened(script, params, root, log, size) as production,
        closing(TerminalListener()) as listener,
    ):
        if rig:
            from gaffe._driver.rig_sheet import rig_sheet

            draw = partial(rig_sheet, production, listener)
        else:
            job, shown = rendering.sheet_job(production, settings, times, count or _USUAL_FRAMES)
            if not times and len(shown) == 1 and not rendering.duration_of(production, settings):
                listener.notice("this film has no length, so the sheet has one frame; `--to 6s` shows more")
            draw = partial(contact_sheet, job, shown, onion, listener)
        path = write_sheet(production, Path(output) if output else None, draw, listener)
    terminal.print_written([path])
