"""Changes a user's own text file where it stands."""

from __future__ import annotations

import os
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._output.destinations import writing
from gaffe._output.interrupts import uninterrupted


def rewrite(path: Path, data: bytes) -> None:
    """Writes into the file itself, so that it keeps its links, owner, rights and other attributes.

    If the disk refuses, the old bytes are put back, and a Fault is raised.
    """
    if not os.access(path, os.W_OK):
        raise Fault(f"cannot write `{path}`: it is read-only", "allow writing to it")
    with uninterrupted(), writing(path):
        old = path.read_bytes()
        try:
            # It grows first, so that a full disk is found before any old byte is gone.
            _overwrite(path, data[len(old) :], len(old))
            _overwrite(path, data, 0)
        except OSError:
            _overwrite(path, old, 0)
            raise


def _overwrite(path: Path, data: bytes, start: int) -> None:
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)
        file.truncate()
