"""`gaffe studio`."""

from __future__ import annotations

import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import click

from gaffe._base import extras
from gaffe._base.diagnostics import printable
from gaffe._base.root import Root
from gaffe._cli import options


@click.command()
@click.argument("script", type=click.Path(readable=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--no-open", is_flag=True, help="Only prints the address.")
@options.root
def studio(script: Path, port: int, no_open: bool, root: Root | None) -> None:
    """Previews and rigs SCRIPT in the browser."""
    extras.require("studio", "`studio`")
    from gaffe._studio.server import serve

    with TemporaryDirectory(prefix="gaffe-studio-") as private:

        def announce(address: str) -> None:
            click.echo(f"The studio for {printable(script.name)} is at {address}\nCtrl+C closes it.")
            if not no_open:
                Thread(target=webbrowser.open, args=[_redirect(address, Path(private))], daemon=True).start()

        serve(script, port, announce, root)


def _redirect(address: str, folder: Path) -> str:
    """The address of a file that leads to `address`, since any user can read a browser's command line."""
    page = folder / "open.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', "utf-8")
    return page.as_uri()
