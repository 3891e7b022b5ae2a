"""`gaffe voices`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from gaffe._base import extras
from gaffe._base.diagnostics import ScriptError, printable
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._cli import options, terminal
from gaffe._media.voices import models


@click.group(invoke_without_command=True)
@click.pass_context
def voices(context: click.Context) -> None:
    """Lists the voices that speak written lines, downloads them, and keeps a script's lines."""
    if context.invoked_subcommand:
        return
    here = models.installed()
    rows = [("voice", "downloaded", "language", "licence")] + [
        (name, "yes" if name in here else "no", *models.language_and_licence(name))
        for name in sorted({*here, *models.SUGGESTED})
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    terminal.say(
        "note",
        f"voices are downloaded to `{models.voices_folder()}`",
        f"`gaffe voices get NAME` gets one of these, or any other from {models.HUB}/{models.REPOSITORY}",
    )


@voices.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.params
@options.root
def get(names: tuple[str, ...], params: options.Params, root: Root | None) -> None:
    """Downloads voices from Hugging Face. The name of a script stands for those that it uses."""
    from gaffe._media.voices.download import Hub

    hub, wanted = Hub(), []
    for name in names:
        is_script = name.lower().endswith(".g") or Path(name).is_file()
        wanted += _voices_of(name, params, root) if is_script else [name]
    for name in wanted:
        models.check_name(name)
    for name in dict.fromkeys(wanted):
        with _progress_bar(name) as progress:
            hub.get(name, progress)
        terminal.print_written([models.voices_folder() / name])
        terminal.say("note", f"the licence of `{name}`: {models.language_and_licence(name)[1]}")
    if wanted and not extras.is_installed("voice"):
        terminal.say("note", "a voice speaks only with the `voice` extra", extras.how_to_install("voice"))


def _voices_of(script: str, params: options.Params, root: Root | None) -> list[str]:
    """A missing voice is an error in the script, so its errors count only if no voice is found."""
    from gaffe._driver.production import produce, read_script
    from gaffe._media.voices.lines import LineSource

    files, source = Files(root), LineSource(guesses=True)
    try:
        produce(read_script(Path(script), files), files, dict(params), {LineSource: source})
    except ScriptError:
        if not source.voices:
            raise
    names = sorted({voice.model for voice in source.voices if not models.is_file_name(voice.model)})
    if not names:
        terminal.say("note", f"`{script}` names no voice to download")
    return names


@contextmanager
def _progress_bar(name: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = name, BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@voices.command()
@click.argument("script", type=options.FILE)
@options.params
@options.root
def keep(script: str, params: options.Params, root: Root | None) -> None:
    """Writes the synthesised lines of SCRIPT beside it, so that it renders the same with no voice."""
    from gaffe._driver.soundtrack import new_lines
    from gaffe._output.staging import Staging

    written = []
    with options.opened(script, params, root) as production, Staging() as staging:
        for line in new_lines(production):
            for suffix, data in ((".wav", line.wav), (".json", line.json.encode())):
                written.append(path := line.place.with_suffix(suffix))
                with staging.create(path) as file:
                    file.write(data)
    terminal.print_written(written)
    if not written:
        terminal.say("note", f"`{script}` has no written line that is not kept already")
