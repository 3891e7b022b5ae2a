"""Many frames: laid up on the caller's thread, drawn on others, and handed back in order."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from functools import partial
from typing import TypeVar

from gaffe._base.bitmap import Pixels
from gaffe._display.digest import Digester
from gaffe._display.items import DisplayList
from gaffe._output.interrupts import uninterrupted
from gaffe._render.frames import Exposure, expose, sub_frames
from gaffe._render.job import Job, Listener

S = TypeVar("S")
T = TypeVar("T")

_BYTES_UNDER_WAY = 512 << 20
# A frame's pixels, and about as much again for what they are turned into.
_BYTES_PER_PIXEL = 8
# A frame takes the GIL back about ten times. At Python's usual 5 ms for each, the painters and so the encoder
# would all but stop while frames are being posed.
_SWITCH_SECONDS = 0.0001


def drawn_frames(
    job: Job, times: Iterable[Fraction], finish: Callable[[int, Pixels], T]
) -> AbstractContextManager[Iterator[T]]:
    """Gives `finish(index, premultiplied pixels)` for each of `times`, in order, worked out in parallel.

    A frame equal to the one before is neither drawn nor finished: the earlier result is given again.
    Only a few frames are under way at once, and no thread outlives the block.
    """

    def draw_frame(index: int, display_lists: list[DisplayList]) -> T:
        with job.stopwatch.phase("drawing"):
            pixels = expose(display_lists)
        with job.stopwatch.phase("converting"):
            return finish(index, pixels)

    def tasks() -> Iterator[Callable[[], T] | None]:
        previous, digester = None, Digester()
        for index, time in enumerate(times):
            with job.stopwatch.phase("posing"):
                display_lists = sub_frames(job, time)
            with job.stopwatch.phase("hashing"):
                exposure = Exposure.of(display_lists, digester)
            yield None if exposure.digest == previous else partial(draw_frame, index, exposure.display_lists)
            previous = exposure.digest

    return _running(job, tasks())


def in_parallel(job: Job, work: Callable[[S], T], items: Iterable[S]) -> AbstractContextManager[Iterator[T]]:
    """Gives `work(item)` for items about as large as a frame, in order and with few under way at once."""
    return _running(job, (partial(work, item) for item in items))


@contextmanager
def _running(job: Job, tasks: Iterable[Callable[[], T] | None]) -> Iterator[Iterator[T]]:
    depth = frames_at_once(job)
    with thread_pool(min(job.jobs or usable_cores(), depth)) as pool:
        yield in_order(pool, tasks, depth)


def frames_at_once(job: Job) -> int:
    width, height = job.lens.size
    threads = job.jobs or usable_cores()
    return max(1, min(2 * threads, _BYTES_UNDER_WAY // (_BYTES_PER_PIXEL * width * height)))


@contextmanager
def thread_pool(threads: int) -> Iterator[Executor]:
    """What has not begun when the block ends is dropped."""
    pool, usual_interval = ThreadPoolExecutor(threads, "gaffe"), sys.getswitchinterval()
    sys.setswitchinterval(min(usual_interval, _SWITCH_SECONDS))
    try:
        yield pool
    finally:
        with uninterrupted():
            if usual_interval > _SWITCH_SECONDS:
                sys.setswitchinterval(usual_interval)
            pool.shutdown(cancel_futures=True)


def in_order(pool: Executor, tasks: Iterable[Callable[[], T] | None], depth: int) -> Iterator[T]:
    """The results of the tasks, with at most `depth` under way. None stands for the result before it."""
    under_way: deque[Future[T]] = deque()
    for task in tasks:
        if task is not None:
            # A thread that is interrupted as it starts would be unknown to the pool, and not waited for.
            with uninterrupted():
                latest = pool.submit(task)
        under_way.append(latest)
        if len(under_way) == depth:
            yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()


def reporting(results: Iterable[T], total: int, listener: Listener) -> Iterator[T]:
    """Passes the results on, and tells the listener as each has been dealt with."""
    listener.progress(0, total)
    for done, result in enumerate(results, 1):
        yield result
        listener.progress(done, total)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
