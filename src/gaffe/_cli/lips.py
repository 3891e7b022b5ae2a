"""`gaffe lips`."""

from __future__ import annotations

from pathlib import Path

import click

from gaffe._base import extras
from gaffe._base.files import Files
from gaffe._cli import terminal


@click.command()
@click.argument("sound", type=click.Path(path_type=Path))
@click.option("--words", metavar="TEXT", help="What is said, in English, so that no word is misheard.")
def lips(sound: Path, words: str | None) -> None:
    """Prints the mouth cues of SOUND as Rhubarb's TSV, to edit and give to `say`."""
    from gaffe._media.audio import sounds
    from gaffe._media.audio.lips import finding

    line = sounds.load(sound, Files())
    line.check_whole(terminal.warn)
    if words is not None:
        extras.require("lips", "`--words`")
    cues = finding.timing_of(line, words).cues
    terminal.say("note", finding.notice())
    click.echo(cues.as_tsv(), nl=False)
