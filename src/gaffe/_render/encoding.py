"""Draws and encodes segments on this machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from itertools import groupby, islice

from av import VideoFrame

from gaffe._base.disk_cache import DiskCache
from gaffe._display.items import DisplayList
from gaffe._output.h264 import encode_segment
from gaffe._output.interrupts import uninterrupted
from gaffe._output.planes import frame_420
from gaffe._raster import to_yuv420
from gaffe._render.backdrop import split_backdrop
from gaffe._render.frames import expose
from gaffe._render.job import Job
from gaffe._render.pipeline import frames_at_once, in_order, thread_pool, usable_cores
from gaffe._render.segments import Segment
from gaffe._render.stopwatch import Stopwatch

# One encoder keeps about this many cores busy, and holds about this many bytes for each pixel of a frame.
_CORES_AN_ENCODER, _ENCODER_BYTES_A_PIXEL = 2, 150
_ENCODERS_BYTES = 4 << 30


def encode(segment: Segment, painters: Executor, depth: int, stopwatch: Stopwatch) -> bytes:
    """`painters` draw up to `depth` frames ahead of the encoder. A held frame or backdrop is drawn once."""
    runs = [list(run) for _, run in groupby(segment.exposures, lambda each: each.digest)]
    display_lists, under = [display_list for run in runs for display_list in run[0].display_lists], None
    with stopwatch.phase("drawing"):
        if parts := split_backdrop(display_lists):
            under, display_lists = expose([parts[0]]), parts[1]

    def draw_frame(sub_frames: list[DisplayList]) -> VideoFrame:
        with stopwatch.phase("drawing"):
            pixels = expose(sub_frames, under)
        with stopwatch.phase("converting"):
            return frame_420(to_yuv420(pixels), segment.size)

    def tasks() -> Iterator[Callable[[], VideoFrame] | None]:
        rest = iter(display_lists)
        for first, *held in runs:
            yield partial(draw_frame, list(islice(rest, len(first.display_lists))))
            yield from [None] * len(held)

    return encode_segment(in_order(painters, tasks(), depth), segment.size, segment.fps, segment.encoding)


class LocalPool:
    """The SegmentPool that a render has when it has no cluster."""

    def __init__(self, job: Job, width: int, encoders: Executor, painters: Executor) -> None:
        self.width, self._encoders, self._painters = width, encoders, painters
        self._depth, self._stopwatch = max(1, frames_at_once(job) // width), job.stopwatch

    def start(self, segment: Segment, store: DiskCache) -> Callable[[], bytes]:
        def work() -> bytes:
            data = encode(segment, self._painters, self._depth, self._stopwatch)
            store.put(segment.key, data)
            return data

        with uninterrupted():
            return self._encoders.submit(work).result


@contextmanager
def local_pool(job: Job) -> Iterator[LocalPool]:
    threads, (width, height) = job.jobs or usable_cores(), job.lens.size
    # A second encoder works while the first runs dry at the end of its segment.
    wanted = min(threads, max(2, threads // _CORES_AN_ENCODER))
    count = max(1, min(wanted, _ENCODERS_BYTES // (_ENCODER_BYTES_A_PIXEL * width * height)))
    # The painters are stopped first, and that stops each encoder at its next frame.
    with thread_pool(count) as encoders, thread_pool(min(threads, frames_at_once(job))) as painters:
        yield LocalPool(job, count, encoders, painters)
