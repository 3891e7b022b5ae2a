"""Keeps what was slow to find out about a sound in the cache's folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from gaffe._base.cache_folder import cache_folder


def remembered(name: str, make: Callable[[], str]) -> str:
    """What `make` gave for this name before. A cache that is damaged or cannot be written only costs time."""
    path = cache_folder() / "sounds" / f"{_edition()}.{name}"
    with suppress(OSError, UnicodeError):
        seal, _, text = path.read_text("utf-8").partition("\n")
        if seal == _seal(text):
            return text
    text = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(os.urandom(16).hex())
        draft.write_text(f"{_seal(text)}\n{text}", "utf-8")
        draft.replace(path)
    return text


def _seal(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


@cache
def _edition() -> str:
    """Changes with the code that does the finding."""
    here = Path(__file__).parent
    sources = sorted([*here.glob("sound*.py"), *here.glob("lips/*.py")])
    return _seal("".join(path.read_text("utf-8") for path in sources))
