"""gaffe turns drawings and a short script into a 2D cartoon. Only the names listed here are public."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gaffe._base.diagnostics import Diagnostic, ScriptError

if TYPE_CHECKING:
    from gaffe._api.film import Film, load, loads
    from gaffe._api.show import Show

__all__ = ["Diagnostic", "Film", "ScriptError", "Show", "load", "loads"]


def __getattr__(name: str) -> Any:
    # The compiler loads on first use, so that `gaffe --help` answers at once.
    if name not in __all__:
        raise AttributeError(f"module 'gaffe' has no attribute {name!r}")
    return getattr(import_module("gaffe._api.show" if name == "Show" else "gaffe._api.film"), name)


def __dir__() -> list[str]:
    return __all__
