"""`gaffe new`."""

from __future__ import annotations

from pathlib import Path

import click

from gaffe._base.shell import quoted
from gaffe._cli import terminal


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._starter.project import start_project

    script = start_project(Path(name))
    terminal.print_written([script])
    terminal.say("note", f"render it with: gaffe {quoted(str(script))}")
