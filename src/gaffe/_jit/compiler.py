"""Compiles kernels with numba, and keeps their machine code in the disk cache."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import Any, get_type_hints

from numba import njit, types
from numba.core import codegen, compiler, serialize
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import make_intrinsic_template

from gaffe._base.disk_cache import DiskCache

LOCK = global_compiler_lock
_SCALARS = {int: "int64", float: "float64", bool: "boolean"}


def load_kernel(function: Callable[..., Any], disk: DiskCache, key: str) -> Any:
    """The compiled function, which refuses arguments of other types than its annotations name."""
    dispatcher = njit(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    dispatcher._cache = _MachineCode(disk, f"{key} {dispatcher.targetctx.codegen().magic_tuple()}")
    dispatcher.compile(tuple(_parameter_types(function).values()))
    dispatcher.disable_compile()
    # Threads that meet a new type at once would each number it, and then only one number would match.
    dispatcher.typeof_pyval = LOCK(dispatcher.typeof_pyval)
    return dispatcher


class _MachineCode(NullCache):  # type: ignore[misc]
    """What a dispatcher asks before it compiles. Numba's own files have no checksum, so damage crashes."""

    def __init__(self, disk: DiskCache, key: str) -> None:
        self._disk, self._key = disk, key

    def load_overload(self, _: object, context: object) -> object:
        data = self._disk.get(self._key)
        return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, _: object, compiled: Any) -> None:
        self._disk.put(self._key, serialize.dumps(compiled._reduce()))


class _PlainIR(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A routine's IR as it was written. It is optimised and made into machine code only as part of a kernel.

    Numba would do both for each routine, and again for each caller, which more than doubles the wait.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def routine_type(function: Callable[..., Any]) -> Any:
    """The numba type of a function that is translated once for each list of argument types."""

    @cache
    def translate(*arguments: Any) -> Any:
        flags, target = compiler.Flags(), cpu_target.target_context
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
        flags.error_model = "numpy"
        library = _PlainIR(target.codegen(), function.__qualname__)
        return compiler.compile_extra(
            cpu_target.typing_context, target, function, arguments, None, flags, {}, library
        )

    def resolve(*arguments: Any) -> Any:
        translated = translate(*map(types.unliteral, arguments))

        def generate(context: Any, builder: Any, called_as: Any, values: Any) -> Any:
            context.add_linking_libs([translated.library])
            return context.call_internal_no_propagate(builder, translated.fndesc, called_as, values)[1]

        return translated.signature, generate

    return _intrinsic_type(function, resolve, takes_builder=False)


def emitter_type(emit: Callable[..., Any], result: str) -> Any:
    """The numba type of a function that writes IR. An array is handed to it as the address of its data."""

    def generate(context: Any, builder: Any, called_as: Any, values: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
            for kind, value in zip(called_as.args, values, strict=True)
        ]
        return emit(builder, *values) or context.get_dummy_value()

    def resolve(*arguments: Any) -> Any:
        declared = list(_parameter_types(emit).values())[1:]
        kinds = (
            kind or (given if isinstance(given, types.Array) else types.int64)
            for kind, given in zip(declared, arguments, strict=True)
        )
        return _named_type(result)(*kinds), generate

    return _intrinsic_type(emit, resolve, takes_builder=True)


def _intrinsic_type(function: Callable[..., Any], resolve: Callable[..., Any], takes_builder: bool) -> Any:
    @wraps(function)
    def definition(_: object, *arguments: Any) -> Any:
        return resolve(*arguments)

    # Numba reads the parameters' names, and skips the first, which is its typing context.
    named = signature(function)
    parameters = list(named.parameters.values())
    if not takes_builder:
        parameters.insert(0, parameters[0].replace(name="typing_context"))
    vars(definition)["__signature__"] = named.replace(parameters=parameters)
    return types.Function(make_intrinsic_template(definition, definition, function.__name__))


def _parameter_types(function: Callable[..., Any]) -> dict[str, Any]:
    """None for a parameter whose annotation names no numba type."""
    hints = get_type_hints(function, include_extras=True)
    return {
        name: _named_type(_SCALARS.get(hint) or getattr(hint, "__metadata__", ["None"])[0])
        for name, hint in hints.items()
        if name != "return"
    }


def _named_type(name: str) -> Any:
    return eval(name, dict(vars(types)))
