"""Where gaffe keeps what it can make again."""

from __future__ import annotations

import os
import sys
from pathlib import Path


def cache_folder() -> Path:
    """`GAFFE_CACHE`, or a folder among the user's caches. It may not exist yet, or ever."""
    if named := os.environ.get("GAFFE_CACHE"):
        return Path(named)
    try:
        return _users_caches() / "gaffe"
    except RuntimeError:  # A container's user may have no home. Nothing can be read or written here.
        return Path(os.devnull, "gaffe")


def _users_caches() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Caches"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
