"""A job's frames and its sound to MP4, WebM or MOV."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import BinaryIO

from av import VideoFrame

from gaffe._base.bitmap import Pixels
from gaffe._base.disk_cache import DiskCache
from gaffe._base.samples import Samples
from gaffe._output.encodings import Encoding, encoding_for
from gaffe._output.h264 import joined
from gaffe._output.movie import encoded, even_size, write_movie
from gaffe._output.planes import bleed, frame_420, frame_444
from gaffe._raster import to_yuv420, unpremultiply
from gaffe._render.encoding import threads_for
from gaffe._render.job import Crew, Job, Listener
from gaffe._render.pipeline import developing, reporting, usable_cores
from gaffe._render.segments import Segment, stretches

# Segments from the cache may queue up behind one that is being made, while the next to make is looked for.
_WAITING_BYTES = 32 << 20


def render_movie(
    job: Job, file: BinaryIO, ending: str, sound: Iterable[Samples] | None, listener: Listener
) -> None:
    alpha = job.lens.transparent
    size = even_size(job.lens.size) if ending == ".mp4" else job.lens.size
    if size != job.lens.size:
        message = "MP4 needs even sides, so {} × {} becomes {} × {} by repeating the edge"
        listener.notice(message.format(*job.lens.size, *size))
    # An encoder's output depends on its threads, so they follow the machine and not `jobs`.
    encoding = encoding_for(ending, alpha=alpha, crf=job.crf, preset=job.preset, cores=usable_cores())
    if ending == ".mp4":
        with nullcontext(job.crew) if job.crew else threads_for(job) as crew:
            segments = _segments(job, size, encoding, crew, DiskCache("segments", job.cache))
            write_movie(
                file,
                lambda stream: reporting(joined(segments, stream), len(job.frames), listener),
                size,
                job.fps,
                encoding,
                sound,
            )
        return

    def convert(_: int, premultiplied: Pixels) -> VideoFrame:
        pixels = bleed(unpremultiply(premultiplied)) if alpha else premultiplied
        if ending == ".mov":
            return frame_444(pixels, encoding.pixel_format)
        return frame_420(to_yuv420(pixels), size, pixels[..., 3] if alpha else None)

    with developing(job, map(job.time, job.frames), convert) as frames:
        picture = partial(encoded, reporting(frames, len(job.frames), listener))
        write_movie(file, picture, size, job.fps, encoding, sound)


def _segments(
    job: Job, size: tuple[int, int], encoding: Encoding, crew: Crew, store: DiskCache
) -> Iterator[bytes]:
    """In order, from the store or else from the crew."""
    queue: deque[bytes | Callable[[], bytes]] = deque()

    def may_go_on() -> bool:
        kept = [len(each) for each in queue if isinstance(each, bytes)]
        return len(queue) - len(kept) <= crew.width and sum(kept) < _WAITING_BYTES

    def first() -> bytes:
        head = queue.popleft()
        return head if isinstance(head, bytes) else head()

    for exposures in stretches(job):
        segment = Segment(exposures, size, job.fps, encoding)
        with job.stopwatch.phase("hashing"):
            found = store.get(segment.key)
        job.stopwatch.reused += len(exposures) if found else 0
        queue.append(found or crew.start(segment, store))
        while queue and (isinstance(queue[0], bytes) or not may_go_on()):
            yield first()
    while queue:
        yield first()
