"""Where a render's time goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Lock
from time import thread_time
from typing import TypeVar

T = TypeVar("T")


class Stopwatch:
    """CPU seconds by phase, summed over threads. `reused` counts the frames that came from the cache.

    It times nothing unless it `is_on`, since reading a thread's clock lets the system give its core away.
    """

    def __init__(self, is_on: bool = False) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.reused = 0
        self._is_on, self._lock = is_on, Lock()

    def phase(self, name: str) -> AbstractContextManager[None]:
        return self._timing(name) if self._is_on else nullcontext()

    @contextmanager
    def _timing(self, name: str) -> Iterator[None]:
        started = thread_time()
        yield
        with self._lock:
            self.seconds[name] += thread_time() - started

    def timed(self, name: str, items: Iterable[T]) -> Iterator[T]:
        """Making each item counts as the phase."""
        rest = iter(items)
        while True:
            with self.phase(name):
                item = next(rest, None)
            if item is None:
                return
            yield item
