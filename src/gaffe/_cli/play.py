"""`gaffe play`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from gaffe._base import extras
from gaffe._base.root import Root
from gaffe._cli import options, terminal


@click.command()
@click.argument("script", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--record",
    type=click.Path(readable=False, path_type=Path),
    metavar="LOG",
    help="Writes the take as an input log, for `--input`.",
)
@options.params
@options.size
@options.input_log
@options.root
def play(
    script: Path,
    record: Path | None,
    params: options.Params,
    size: options.Size,
    log: str | None,
    root: Root | None,
) -> None:
    """Plays SCRIPT in a window, with input and sound, and reloads it when it is saved."""
    extras.require("play", "`play`")
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    from gaffe._player import player
    from gaffe._player.playback import PlayOptions

    if root and record:
        root.check_output(record)
    settings = PlayOptions(script, dict(params), None if log is None else Path(log), record, root, size)
    sys.exit(0 if player.play(settings, terminal) else 1)
