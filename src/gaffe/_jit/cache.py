"""Keeps compiled kernels in the user's cache folder.

Numba's own cache watches only a kernel's file, so it serves stale code when a callee in another file changes.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from gaffe._base.disk_cache import cache_folder, fingerprint

_COMPILED = ("_jit", "_raster", "_sim/kernels")


@cache
def _fingerprint() -> str:
    package = Path(__file__).parents[1]
    sources = (path for folder in _COMPILED for path in (package / folder).glob("*.py"))
    return fingerprint(sources, numba.__version__)


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, function: object, file: str) -> _Locator:
        return cls()

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / _fingerprint())

    def get_source_stamp(self) -> str:
        return _fingerprint()

    def get_disambiguator(self) -> str:
        return "gaffe"


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that cannot fail: what it cannot read or write is compiled again, after `on_miss`."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any], on_miss: Callable[[], None]) -> None:
        super().__init__(function)
        self._on_miss = on_miss

    def load_overload(self, signature: object, context: object) -> object:
        # The public method first imports all of numba's typing rules, which finished code does not need.
        try:
            found = self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            self._on_miss()
        return found

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
