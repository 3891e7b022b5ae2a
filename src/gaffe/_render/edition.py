"""Which gaffe this is, to the byte."""

from __future__ import annotations

import platform
from functools import cache
from pathlib import Path

import av
import llvmlite
import numba
import numpy as np
import resvg_py

from gaffe._base.disk_cache import fingerprint


@cache
def edition() -> str:
    """Changes with gaffe's source, and with the libraries that turn a Layup into H.264."""
    package = Path(__file__).parents[1]
    sources = (path for path in package.rglob("*.*") if path.suffix in (".py", ".g", ".lark"))
    versions = [each.__version__ for each in (av, llvmlite, numba, np, resvg_py)]
    return fingerprint(sources, versions, av.library_versions, platform.machine())
