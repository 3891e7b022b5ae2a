"""The signals that stop a render, and steps that they must not split."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Ctrl-C, a request to terminate, a terminal that closes, and Windows' Ctrl-Break.
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds the STOP_SIGNALS back until the block has ended."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Python interrupts no other thread.
        return
    held: list[int] = []
    handlers = {
        kind: signal.signal(kind, lambda number, _frame: held.append(number))
        for kind in STOP_SIGNALS
        # A handler that was not set from Python could not be put back.
        if signal.getsignal(kind) not in (None, signal.SIG_IGN)
    }
    try:
        yield
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, handler)
        if held:
            signal.raise_signal(held[0])
