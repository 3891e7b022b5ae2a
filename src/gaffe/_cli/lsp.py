"""`gaffe lsp`."""

from __future__ import annotations

import signal

import click

from gaffe._base import extras
from gaffe._base.root import Root
from gaffe._cli import options


@click.command()
@options.root
def lsp(root: Root | None) -> None:
    """Serves an editor, by the Language Server Protocol on standard input and output."""
    extras.require("lsp", "`lsp`")
    from gaffe._lsp.server import Server

    # An orderly end would wait for the thread that reads standard input, and there is nothing to save.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    Server(root).start_io()
