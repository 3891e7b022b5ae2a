"""Steers glibc's allocator. Other platforms have no such calls, and there these do nothing."""

from __future__ import annotations

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_the_heap() -> None:
    """Lets each encoder take over the memory of the last, which glibc would keep apart or hand back.

    A heap for each thread wastes 100 MB or more, and fresh pages cost a tenth of the encoder's time.
    """
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, 16 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def release_free_memory() -> None:
    """Hands back the holes in the heap, which a new scene's pictures seldom fit."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
