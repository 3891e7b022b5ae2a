"""`gaffe cache`."""

from __future__ import annotations

from collections import defaultdict

import click

from gaffe._base.diagnostics import Fault, printable
from gaffe._base.disk_cache import MEGABYTE, cache_folder, entries, shrink_to, size_limit


@click.command()
@click.option("--clear", is_flag=True, help="Empties the cache first.")
def cache(clear: bool) -> None:
    """Shows where the cache is, and how much room each part of it takes."""
    limit = size_limit()
    sizes: defaultdict[str, list[int]] = defaultdict(list)
    try:
        if clear:
            shrink_to(0)
        for entry in entries():
            sizes[entry.path.parent.name].append(entry.size)
    except OSError as error:
        message = f"cannot {'clear' if clear else 'read'} `{cache_folder()}`: {error.strerror}"
        raise Fault(message, "check its rights, or name another folder in `GAFFE_CACHE`") from None
    click.echo(printable(str(cache_folder())))
    click.echo(f"{sum(map(sum, sizes.values())) / MEGABYTE:.1f} of {limit // MEGABYTE} MB")
    for kind, each in sorted(sizes.items()):
        files = f"{len(each)} file{'s' * (len(each) != 1)}"
        click.echo(f"  {printable(kind)}: {sum(each) / MEGABYTE:.1f} MB in {files}")
