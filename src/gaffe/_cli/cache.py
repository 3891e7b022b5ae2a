"""`gaffe cache`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import click

from gaffe._base.cache_folder import cache_folder
from gaffe._base.diagnostics import Fault, printable

_UNLIMITED = ("kernels", "rigs", "sounds")


@click.command()
@click.option("--clear", is_flag=True, help="Deletes the segments first.")
def cache(clear: bool) -> None:
    """Shows where the encoded segments of MP4s are kept, and how much room the cache takes."""
    from gaffe._render.store import MEGABYTE, users_store

    store = users_store()
    try:
        if clear:
            store.shrink_to(0)
        entries = store.entries()
    except OSError as error:
        message = f"cannot {'clear' if clear else 'read'} `{store.folder}`: {error.strerror}"
        raise Fault(message, "check its rights, or name another folder in `GAFFE_CACHE`") from None
    megabytes = sum(entry.size for entry in entries) / MEGABYTE
    click.echo(printable(str(store.folder)))
    count = f"{len(entries)} segment{'s' * (len(entries) != 1)}"
    click.echo(f"{count}, {megabytes:.1f} of {store.limit // MEGABYTE} MB")
    rest = sum(_size(cache_folder() / name) for name in _UNLIMITED) / MEGABYTE
    click.echo(f"{rest:.1f} MB of kernels, rigs and mouth cues beside that folder; they may be deleted")


def _size(folder: Path) -> int:
    size = 0
    with suppress(OSError):
        for path in folder.rglob("*"):
            size += path.stat().st_size if path.is_file() else 0
    return size
