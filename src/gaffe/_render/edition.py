"""Which gaffe this is, to the byte."""

from __future__ import annotations

import platform
from functools import cache
from importlib import metadata
from pathlib import Path

import av
import numpy as np
import resvg

from gaffe._base.disk_cache import fingerprint


@cache
def edition() -> str:
    """Changes with gaffe's source, and with the libraries that turn a display list into H.264."""
    versions = [each.__version__ for each in (av, np, resvg)]
    # Importing numba is slow, and a film that is all in the cache does not need it.
    versions += map(metadata.version, ("llvmlite", "numba", "pillow", "pi-heif"))
    return fingerprint((), source_version(), versions, av.library_versions, platform.machine())


@cache
def source_version() -> str:
    """Changes with gaffe's source alone, and so is the same on every platform."""
    package = Path(__file__).parents[1]
    return fingerprint(path for path in package.rglob("*.*") if path.suffix in (".py", ".g", ".lark"))
