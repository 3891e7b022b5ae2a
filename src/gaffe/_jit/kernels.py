"""Declares compiled code: a `kernel` is called from Python; a `routine` or `emitted` only from compiled code.

Compiled code allocates nothing and counts no references. Its callers hand it scratch arrays.
Declaring costs nothing: numba is imported only when a kernel is first called.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Concatenate, Generic, ParamSpec, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from gaffe._base.disk_cache import DiskCache, fingerprint

P = ParamSpec("P")
R = TypeVar("R")

# A kernel's annotations are its one signature. Each names its type as numba spells it.
# An input is declared read-only, which admits both kinds of array.
Canvas = Annotated[NDArray[np.uint32], "Array(uint32, 2, 'C')"]
Picture = Annotated[NDArray[np.uint32], "Array(uint32, 2, 'C', readonly=True)"]
Table = Annotated[NDArray[np.float64], "Array(float64, 2, 'C', readonly=True)"]
Numbers = Annotated[NDArray[np.float64], "Array(float64, 1, 'C', readonly=True)"]
Integers = Annotated[NDArray[np.int64], "Array(int64, 1, 'C', readonly=True)"]
Indices = Annotated[NDArray[np.int32], "Array(int32, 1, 'C', readonly=True)"]
Bytes = Annotated[NDArray[np.uint8], "Array(uint8, 1, 'C')"]
Four = Annotated[tuple[float, float, float, float], "UniTuple(float64, 4)"]
Three = Annotated[tuple[float, float, float], "UniTuple(float64, 3)"]
Pair = Annotated[complex, "complex128"]
Range = Annotated[tuple[float, float], "UniTuple(float64, 2)"]
Pairs = Annotated[NDArray[np.complex128], "Array(complex128, 1, 'C', readonly=True)"]
IndexTable = Annotated[NDArray[np.int64], "Array(int64, 2, 'C', readonly=True)"]
OutputTable = Annotated[NDArray[np.float64], "Array(float64, 2, 'C')"]

KERNELS = DiskCache("kernels", holds_code=True)
_FOLDERS = ("_jit", "_raster/kernels", "_sim/kernels", "_rig/kernels")
_COMPILE_ELSEWHERE = """import gc, importlib, os, sys
gc.disable()
for name in sys.argv[1:]:
    module, function = name.split(":")
    getattr(importlib.import_module(module), function).load()
os._exit(0)"""


class kernel(Generic[P, R]):
    """A function that is compiled, or loaded from the disk cache, when it is first called.

    It is entered with the GIL, and may give that up once it has enough to do.
    """

    def __init__(self, function: Callable[P, R]) -> None:
        self.name = f"{function.__module__}:{function.__name__}"
        self._function = function
        self._compiled: Callable[P, R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return (self._compiled or self.load())(*args, **kwargs)

    def load(self) -> Callable[P, R]:
        from gaffe._jit import compiler

        with compiler.LOCK:
            if self._compiled is None:
                self._compiled = compiler.load_kernel(self._function, KERNELS, f"{_edition()} {self.name}")
            return self._compiled


class _Callee:
    """Stands in compiled code for a function. Numba asks for `_numba_type_` when it meets one."""

    def __init__(self, function: Callable[..., Any], emits: str | None) -> None:
        self._function, self._emits = function, emits

    @cached_property
    def _numba_type_(self) -> object:
        from gaffe._jit import compiler

        if self._emits is None:
            return compiler.routine_type(self._function)
        return compiler.emitter_type(self._function, self._emits)


def routine(function: Callable[P, R]) -> Callable[P, R]:
    """Declares a function that becomes part of each kernel that calls it."""
    return cast(Callable[P, R], _Callee(function, None))


def emitted(result: str = "void") -> Callable[[Callable[Concatenate[Any, P], Any]], Callable[..., Any]]:
    """Declares a function that writes LLVM IR in place of a call to it. `result` is a numba type.

    It takes the builder, then its arguments as their annotations say. A bare `Value` is a 64-bit integer.
    """
    return lambda emit: cast(Callable[..., Any], _Callee(emit, result))


def is_first_run() -> bool:
    """Whether `compile_ahead` has yet to fill the cache for this version of the kernels."""
    return KERNELS.get(_edition()) is None


def compile_ahead(here: Sequence[kernel[..., Any]], elsewhere: Sequence[kernel[..., Any]]) -> None:
    """Compiles two sets of kernels at once. Numba uses one core, so a second process takes `elsewhere`.

    That process only fills the cache, so whatever it fails to do is done when the kernel is first called.
    """
    # The paths go along, since a host program may have added the one that gaffe was found on.
    program = f"import sys; sys.path = {list(map(str, sys.path))!r}\n{_COMPILE_ELSEWHERE}"
    words, nowhere, helper = ["-c", program, *(each.name for each in elsewhere)], subprocess.DEVNULL, None
    with suppress(OSError):
        helper = subprocess.Popen([sys.executable, *words], stdin=nowhere, stdout=nowhere, stderr=nowhere)
    try:
        for each in here:
            each.load()
        if helper:
            helper.wait()
    finally:
        if helper:
            helper.kill()
            helper.wait()
    KERNELS.put(_edition(), b"")


@cache
def _edition() -> str:
    """Numba's own cache watches only a kernel's file, and would miss a change to a routine in another."""
    package = Path(__file__).parents[1]
    sources = [path for folder in _FOLDERS for path in (package / folder).glob("*.py")]
    for library in filter(None, map(find_spec, ("numba", "llvmlite"))):
        sources.append(Path(str(library.origin)).with_name("_version.py"))
    return fingerprint(sources, sys.version)
