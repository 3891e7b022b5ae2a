"""Many frames: laid up on the caller's thread, drawn on others, and handed back in order."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeVar

from gaffe._base.bitmap import Pixels
from gaffe._layup.digest import digest
from gaffe._layup.items import Layup
from gaffe._output.interrupts import uninterrupted
from gaffe._render.frames import expose, sub_frames
from gaffe._render.job import Job, Listener

T = TypeVar("T")

_BYTES_UNDER_WAY = 512 << 20
# A frame's pixels, and about as much again for what they are turned into.
_BYTES_PER_PIXEL = 8


@contextmanager
def developing(
    job: Job, times: Iterable[Fraction], finish: Callable[[int, Pixels], T]
) -> Iterator[Iterator[T]]:
    """Gives `finish(index, premultiplied pixels)` for each of `times`, in order, worked out in parallel.

    A frame equal to the one before is neither drawn nor finished: the earlier result is given again.
    Only a few frames are under way at once, and no thread outlives the block.
    """
    width, height = job.lens.size
    threads = job.jobs or usable_cores()
    depth = max(1, min(2 * threads, _BYTES_UNDER_WAY // (_BYTES_PER_PIXEL * width * height)))
    pool = ThreadPoolExecutor(min(threads, depth), "gaffe")

    def develop(index: int, layups: list[Layup]) -> T:
        return finish(index, expose(layups))

    def results() -> Iterator[T]:
        under_way: deque[Future[T]] = deque()
        previous = None
        for index, time in enumerate(times):
            layups = sub_frames(job, time)
            digests = [digest(layup) for layup in layups]
            if digests != previous:
                # A thread that is interrupted as it starts would be unknown to the pool, and not waited for.
                with uninterrupted():
                    latest = pool.submit(develop, index, layups if len(set(digests)) > 1 else layups[:1])
            previous = digests
            under_way.append(latest)
            if len(under_way) == depth:
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()

    try:
        yield results()
    finally:
        with uninterrupted():
            pool.shutdown(cancel_futures=True)


def reporting(results: Iterable[T], total: int, listener: Listener) -> Iterator[T]:
    """Passes the results on, and tells the listener as each has been dealt with."""
    listener.progress(0, total)
    for done, result in enumerate(results, 1):
        yield result
        listener.progress(done, total)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
