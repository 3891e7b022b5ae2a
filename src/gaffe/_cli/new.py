"""`gaffe new`."""

from __future__ import annotations

from pathlib import Path

import click

from gaffe._base.shell import quoted
from gaffe._cli import terminal


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "picture",
    metavar="PICTURE",
    type=click.Path(path_type=Path),
    help="A photo of a drawn figure, which then walks in, waves and smiles.",
)
def new(name: str, picture: Path | None) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._starter.project import start_project

    script = start_project(Path(name), picture, terminal.warn)
    terminal.print_written([script])
    terminal.say("note", f"render it with: gaffe {quoted(str(script))}")
