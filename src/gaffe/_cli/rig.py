"""`gaffe rig`."""

from __future__ import annotations

import json
from pathlib import Path

import click

from gaffe._cli import terminal


@click.command()
@click.argument("picture", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the box, joints, eyes and mouth as JSON.")
def rig(picture: Path, as_json: bool) -> None:
    """Finds the figure in PICTURE, and prints it as a `puppet` with its joints and face."""
    from gaffe._starter.characters import declaration, rigged

    found = rigged(picture, terminal.warn)
    if as_json:
        facts = {"box": found.box, "joints": found.joints, "eyes": found.eyes or None, "mouth": found.mouth}
        click.echo(json.dumps(facts))
    else:
        click.echo(declaration(picture, found))
