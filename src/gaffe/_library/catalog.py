"""All the built-ins, by name. A module of the library offers its own by listing them as `BUILTINS`."""

from __future__ import annotations

from importlib import import_module
from pkgutil import walk_packages
from typing import TypeVar

from gaffe import _library
from gaffe._model import timing
from gaffe._score.declarations import Builtin, CompoundKind, EventKind, Function, NodeKind, Operation

B = TypeVar("B", bound=Builtin)

_DECLARED: list[Builtin] = [
    *timing.COMPOUNDS,
    *timing.WAITS,
    *(
        builtin
        for module in walk_packages(_library.__path__, f"{_library.__name__}.")
        for builtin in getattr(import_module(module.name), "BUILTINS", ())
    ),
]
# One whose name starts with `_` serves only a bundled library.
ALL = [each for each in _DECLARED if not each.name.startswith("_")]


def _by_name(arg_type: type[B], builtins: list[Builtin]) -> dict[str, B]:
    return {builtin.name: builtin for builtin in builtins if isinstance(builtin, arg_type)}


_BARE: list[Builtin] = [each for each in ALL if isinstance(each, Function) and each.bare]

COMPOUNDS = _by_name(CompoundKind, ALL)
OPERATIONS = _by_name(Operation, ALL)
OPERATIONS_OF_BUNDLES = _by_name(Operation, _DECLARED)
EVENTS = _by_name(EventKind, ALL)
READY_MADE = [kind for kind in _by_name(NodeKind, ALL).values() if kind.ready_made]
NODE_KINDS = _by_name(NodeKind, [each for each in ALL if each not in READY_MADE])
# `linear` alone is an ease, and `linear(...)` is a gradient.
BARE_FUNCTIONS = _by_name(Function, _BARE)
FUNCTIONS = _by_name(Function, _BARE + [each for each in ALL if each not in _BARE])
FUNCTIONS_OF_BUNDLES = _by_name(Function, _DECLARED) | FUNCTIONS
