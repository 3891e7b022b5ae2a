"""Where a render's time goes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from time import thread_time
from typing import TypeVar

T = TypeVar("T")


class Stopwatch:
    """CPU seconds by phase, summed over threads. `reused` counts the frames that came from the cache."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.reused = 0
        self._lock = Lock()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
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
