"""Keeps what was slow to find out about a sound in the cache's folder."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path

from gaffe._base.cache_files import fingerprint, read_sealed, write_sealed
from gaffe._base.cache_folder import cache_folder


def remembered(name: str, make: Callable[[], str]) -> str:
    """What `make` gave for this name before."""
    path = cache_folder() / "sounds" / f"{_edition()}.{name}"
    if (kept := read_sealed(path)) is not None:
        return kept.decode()
    text = make()
    write_sealed(path, text.encode())
    return text


@cache
def _edition() -> str:
    """Changes with the code that does the finding."""
    here = Path(__file__).parent
    return fingerprint(list(here.rglob("*.py")))
