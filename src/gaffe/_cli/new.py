"""`gaffe new`."""

from __future__ import annotations

from pathlib import Path

import click

from gaffe._base import extras
from gaffe._base.shell import quoted
from gaffe._cli import terminal

_SCREENPLAYS = (".fountain", ".spmd", ".txt", ".md")


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "given",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="A photo of a drawn figure, which then walks in, waves and smiles; or a screenplay, NAME.fountain.",
)
def new(name: str, given: Path | None) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._starter.project import start_project

    if given is not None and given.suffix.lower() in _SCREENPLAYS:
        _from_screenplay(Path(name), given)
        return
    script = start_project(Path(name), given, terminal.warn)
    terminal.print_written([script])
    terminal.say("note", f"render it with: gaffe {quoted(str(script))}")


def _from_screenplay(folder: Path, screenplay: Path) -> None:
    from gaffe._media.voices import models
    from gaffe._starter.project import check_new, write_project
    from gaffe._starter.screenplays.adaptation import adapt

    check_new(folder)
    made = adapt(screenplay, folder.name, terminal.warn)
    script = write_project(folder, {**made.pictures, f"{folder.name}.g": made.script.encode()})
    terminal.print_written([script])
    if made.unacted:
        count = "1 direction has" if made.unacted == 1 else f"{made.unacted} directions have"
        terminal.say("note", f"{count} no known mood or motion; the script keeps the words as comments")
    if made.voices and not extras.is_installed("voice"):
        terminal.say("note", "speaking its lines needs the `voice` extra", extras.how_to_install("voice"))
    if missing := [voice for voice in made.voices if voice not in models.installed()]:
        terminal.say("note", f"get its voices with: {quoted('gaffe', 'voices', 'get', *missing)}")
    terminal.say("note", f"render it with: gaffe {quoted(str(script))}")
