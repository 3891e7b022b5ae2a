"""Lets other threads run during a kernel, once it has enough to do.

Getting the GIL back from a busy thread is slow, so a frame of many small items must not give it up for each.
A kernel starts with HELD, passes that through `release_if_long` before each job, and ends with `reacquire`.
"""

from __future__ import annotations

from llvmlite import ir

from gaffe._jit.kernels import emitted, routine
from gaffe._raster.kernels.lanes import I8, I64, Builder, Value, call, pointer

# While the GIL is held, the state is minus the pixels so far. Then it is the address of the thread's state.
HELD = 0
# Sampling this many pixels takes about a quarter of a millisecond. Plain copying counts for less.
_FEW_PIXELS, COPIES_PER_PIXEL = 80_000, 16


@emitted("int64")
def _release(builder: Builder) -> Value:
    return builder.ptrtoint(call(builder, "PyEval_SaveThread", I8.as_pointer()), I64)


@emitted()
def _acquire(builder: Builder, thread: Value) -> None:
    call(builder, "PyEval_RestoreThread", ir.VoidType(), pointer(builder, thread, I8))


@routine
def release_if_long(state: int, pixels: int) -> int:
    if state > 0:
        return state
    return state - pixels if pixels - state < _FEW_PIXELS else _release()


@routine
def reacquire(state: int) -> None:
    if state > 0:
        _acquire(state)
