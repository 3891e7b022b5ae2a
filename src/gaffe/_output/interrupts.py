"""Steps that Ctrl-C must not split."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C and a request to terminate back until the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Python interrupts no other thread.
        return
    held: list[int] = []
    handlers = {
        kind: signal.signal(kind, lambda number, _frame: held.append(number))
        for kind in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, handler)
        if held:
            signal.raise_signal(held[0])
