"""Keeps pixels that are costly to make again. What it holds changes the speed, and never the picture."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from threading import Lock, local
from typing import Any, TypeVar

from gaffe._base.bitmap import Bitmap

T = TypeVar("T")

DEFAULT_MEGABYTES = 512
_MEGABYTE = 1_000_000
# What an entry costs besides its pixels.
_OVERHEAD = 1000
# Counts of accesses stop here, and are halved once in each period, so a favourite soon loses its lead.
_MOST_COUNT = 15
_LEAST_PERIOD, _PERIOD_PER_ENTRY = 256, 8
_MISSES_REMEMBERED = 8192
_LEAST_ENTRIES = 8


def with_mipmaps(bitmap: Bitmap) -> int:
    """The bytes that a kept bitmap is charged."""
    return bitmap.byte_count * 4 // 3


@dataclass(slots=True)
class _Entry:
    value: Any
    size: int
    count: int


class CelCache:
    """Any number of threads may use it at once. `held` and `budget` are in bytes."""

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        self.budget = int(megabytes * _MEGABYTE)
        self.held = self.hits = self.misses = 0
        self._lock, self._thread = Lock(), local()
        self._entries: dict[Hashable, _Entry] = {}
        # The keys of each count, the longest unused first.
        self._ranks: list[OrderedDict[Hashable, None]] = [OrderedDict() for _ in range(_MOST_COUNT + 1)]
        # The count of each key that was not kept, and the period in which it was last asked for.
        self._missed: OrderedDict[Hashable, tuple[int, int]] = OrderedDict()
        self._period = self._accesses = 0

    @contextmanager
    def with_budget(self, megabytes: float) -> Iterator[None]:
        """Takes a film's budget from now on. The shots that it plays within the block cannot change that."""
        is_shot = getattr(self._thread, "has_budget", False)
        if not is_shot:
            with self._lock:
                self.budget = int(megabytes * _MEGABYTE)
                self._make_room(0, _MOST_COUNT + 1)
        self._thread.has_budget = True
        try:
            yield
        finally:
            self._thread.has_budget = is_shot

    def get(self, key: Hashable, make: Callable[[], tuple[T, int]], at_once: bool = False) -> T:
        """The kept value, or else the one that `make` gives with its size.

        That is kept from its second miss on, if it is small beside the budget and only entries that were
        accessed less need give way. With `at_once` it is kept whenever it fits the budget.
        """
        value: T
        with self._lock:
            self._age()
            if entry := self._entries.get(key):
                self.hits += 1
                del self._ranks[entry.count][key]
                entry.count = min(entry.count + 1, _MOST_COUNT)
                self._ranks[entry.count][key] = None
                value = entry.value
                return value
            self.misses += 1
        value, size = make()
        with self._lock:
            if key not in self._entries:
                self._offer(key, value, size + _OVERHEAD, at_once)
        return value

    def _offer(self, key: Hashable, value: object, size: int, at_once: bool) -> None:
        is_known = key in self._missed
        earlier, period = self._missed.pop(key, (0, self._period))
        earlier >>= self._period - period
        count = min(earlier + 1, _MOST_COUNT)
        # A tie goes to the entry that is there: else a cycle longer than the budget would never hit.
        if (
            self._make_room(size, _MOST_COUNT + 1)
            if at_once
            else is_known and size * _LEAST_ENTRIES <= self.budget and self._make_room(size, max(earlier, 1))
        ):
            self._entries[key], self._ranks[count][key] = _Entry(value, size, count), None
            self.held += size
        elif self.budget and not at_once:
            self._missed[key] = count, self._period
            if len(self._missed) > _MISSES_REMEMBERED:
                self._missed.popitem(last=False)

    def _make_room(self, size: int, below: int) -> bool:
        """Gives up the least accessed entries, of counts `below` this, or none if that would not do."""
        lacking, leaving = self.held + size - self.budget, []
        for key in chain.from_iterable(self._ranks[:below]):
            if lacking <= 0:
                break
            leaving.append(key)
            lacking -= self._entries[key].size
        if lacking > 0:
            return False
        for key in leaving:
            entry = self._entries.pop(key)
            del self._ranks[entry.count][key]
            self.held -= entry.size
        return True

    def _age(self) -> None:
        self._accesses += 1
        if self._accesses < max(_LEAST_PERIOD, _PERIOD_PER_ENTRY * len(self._entries)):
            return
        self._period, self._accesses = self._period + 1, 0
        keys, self._ranks = chain(*self._ranks), [OrderedDict() for _ in self._ranks]
        for key in keys:
            entry = self._entries[key]
            entry.count //= 2
            self._ranks[entry.count][key] = None


# One for the process, since pictures are shared by shots, by the rows of `--each` and across reloads.
CELS = CelCache()
