"""Typed doors to numba: `kernel` is called from Python; `routine` and `emitted` only from compiled code.

Compiled code allocates nothing and counts no references. Its callers hand it scratch arrays.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from inspect import signature
from threading import RLock
from typing import Annotated, Any, Concatenate, Generic, ParamSpec, TypeVar, cast, get_type_hints

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gaffe._jit.cache import KernelCache

P = ParamSpec("P")
R = TypeVar("R")

# A kernel's annotations are its one signature. Inputs are declared read-only, which admits both kinds.
Canvas = Annotated[NDArray[np.uint32], types.Array(types.uint32, 2, "C")]
Picture = Annotated[NDArray[np.uint32], types.Array(types.uint32, 2, "C", readonly=True)]
Table = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C", readonly=True)]
Numbers = Annotated[NDArray[np.float64], types.Array(types.float64, 1, "C", readonly=True)]
Integers = Annotated[NDArray[np.int64], types.Array(types.int64, 1, "C", readonly=True)]
Indices = Annotated[NDArray[np.int32], types.Array(types.int32, 1, "C", readonly=True)]
Bytes = Annotated[NDArray[np.uint8], types.Array(types.uint8, 1, "C")]
Four = Annotated[tuple[float, float, float, float], types.UniTuple(types.float64, 4)]
Three = Annotated[tuple[float, float, float], types.UniTuple(types.float64, 3)]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.void}
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_loading = RLock()
_kernels: list[kernel[..., Any]] = []


def _numba_types(function: Callable[..., Any]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    return {
        name: _SCALARS.get(hint) or getattr(hint, "__metadata__", [None])[0] for name, hint in hints.items()
    }


class kernel(Generic[P, R]):
    """A function that is compiled, or loaded from the disk cache, when it is first needed.

    It is entered with the GIL, and gives that up through the `gil` module.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None
        _kernels.append(self)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return (self._compiled or self.load(lambda: None))(*args, **kwargs)

    def load(self, on_compile: Callable[[], None]) -> Callable[P, R]:
        with _loading:
            if self._compiled is None:
                dispatcher = njit(**_OPTIONS)(self._function)
                with suppress(RuntimeError):  # NUMBA_CACHE_LOCATOR_CLASSES may leave numba no folder.
                    dispatcher._cache = KernelCache(self._function, on_compile)
                parameters = _numba_types(self._function)
                del parameters["return"]
                dispatcher.compile(tuple(parameters.values()))
                dispatcher.disable_compile()
                self._compiled = dispatcher
            return self._compiled


def warm_up(on_compile: Callable[[], None]) -> None:
    """Loads every kernel. Calls `on_compile` once, beforehand, if any has to be compiled."""
    once = cache(on_compile)
    for each in _kernels:
        each.load(once)


def routine(function: Callable[P, R]) -> Callable[P, R]:
    dispatcher = njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    resolve = dispatcher.get_call_template
    # Otherwise numba compiles a routine again for each constant that it is called with.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(types.unliteral, args)), kws)
    return cast(Callable[P, R], dispatcher)


def emitted(result: Any = types.void) -> Callable[[Callable[Concatenate[Any, P], Any]], Callable[..., Any]]:
    """Declares a function that writes LLVM IR in place of a call to it.

    It takes the builder, then its arguments as 64-bit integers, or as their annotations say.
    """

    def declare(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return emit(builder, *arguments) or context.get_dummy_value()

        @wraps(emit)
        def resolve(*_: Any) -> Any:
            declared = _numba_types(emit)
            names = list(signature(emit).parameters)[1:]
            return result(*(declared[name] or types.int64 for name in names)), generate

        return cast(Callable[..., Any], intrinsic(resolve))

    return declare
