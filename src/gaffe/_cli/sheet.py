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
    default=12,
    metavar="N",
    help="How many; 12 by default.",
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
    count: int,
    times: list[When] | None,
    **chosen: Any,
) -> None:
    """Writes a contact sheet: frames from first to last, with their times."""
    from gaffe._driver import rendering
    from gaffe._driver.sheets import write_sheet
    from gaffe._render.sheet import contact_sheet

    if rig and (onion or times):
        raise WrongCall("`--rig` shows the puppets at rest", "leave out `--onion` and `--at`")
    settings = rendering.Options(**chosen)
    with (
        options.opened(script, params, root, log, size) as production,
        closing(TerminalListener()) as listener,
    ):
        if rig:
            from gaffe._driver.rig_sheet import rig_sheet

            draw = partial(rig_sheet, production, listener)
        else:
            draw = partial(
                contact_sheet, *rendering.sheet_job(production, settings, times, count), onion, listener
            )
        path = write_sheet(production, Path(output) if output else None, draw, listener)
    terminal.print_written([path])
