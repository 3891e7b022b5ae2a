"""A job's frames and its sound to MP4, WebM or MOV."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from av import VideoFrame

from gaffe._base.bitmap import Pixels
from gaffe._base.disk_cache import DiskCache, size_limit
from gaffe._base.heap import release_free_memory
from gaffe._base.samples import Samples
from gaffe._output.encodings import Encoding, encoding_for
from gaffe._output.h264 import joined
from gaffe._output.movie import encoded, even_size, write_movie
from gaffe._output.planes import bleed, frame_420, frame_444
from gaffe._raster import to_yuv420, unpremultiply
from gaffe._render.edition import edition
from gaffe._render.encoding import local_pool
from gaffe._render.job import Job, Keys, Listener, SegmentPool
from gaffe._render.pipeline import drawn_frames, reporting, usable_cores
from gaffe._render.segments import Segment, scenes, stretches

# Segments from the cache may queue up behind one that is being made, while the next to make is looked for.
_WAITING_BYTES = 32 << 20
# A larger film is not kept whole, but joined again from its segments.
_LARGEST_FILM = 100 << 20
_Pending = bytes | Callable[[], bytes]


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
        _render_mp4(job, file, size, encoding, sound, listener)
        return

    def convert(_: int, premultiplied: Pixels) -> VideoFrame:
        pixels = bleed(unpremultiply(premultiplied)) if alpha else premultiplied
        if ending == ".mov":
            return frame_444(pixels, encoding.pixel_format)
        return frame_420(to_yuv420(pixels), size, pixels[..., 3] if alpha else None)

    with drawn_frames(job, map(job.time, job.frames), convert) as frames:
        picture = partial(encoded, reporting(frames, len(job.frames), listener))
        write_movie(file, picture, size, job.fps, encoding, sound)


def _render_mp4(
    job: Job,
    file: BinaryIO,
    size: tuple[int, int],
    encoding: Encoding,
    sound: Iterable[Samples] | None,
    listener: Listener,
) -> None:
    films, total = DiskCache("films", job.cache), len(job.frames)
    with job.stopwatch.phase("hashing"):
        keys = job.keys() if job.keys and size_limit() else None
        settings = repr((edition(), job.lens, job.fps, job.start, job.motion_blur, encoding))
        key = keys and f"{settings} {keys.film} {job.frames}"
        found = key and films.get(key)
    if found:
        file.write(found)
        job.stopwatch.reused = total
        listener.progress(total, total)
        return
    with nullcontext(job.pool) if job.pool else local_pool(job) as pool:
        segments = _in_order(_SegmentSource(job, size, encoding, pool, keys, settings).all(), pool.width)
        write_movie(
            file,
            lambda stream: reporting(joined(segments, stream), total, listener),
            size,
            job.fps,
            encoding,
            sound,
        )
    file.flush()
    if key and keys and keys.can_keep() and (path := Path(file.name)).stat().st_size <= _LARGEST_FILM:
        films.put(key, path.read_bytes())


@dataclass(frozen=True)
class _SegmentSource:
    """Gives each segment from the cache, or else a function that waits for the pool to make it."""

    job: Job
    size: tuple[int, int]
    encoding: Encoding
    pool: SegmentPool
    keys: Keys | None
    settings: str

    def all(self) -> Iterator[_Pending]:
        for frames, key in self.job.stopwatch.timed("hashing", scenes(self.job)):
            # Under motion blur, the film's last frame sees no further than its end.
            end = min(self.job.reel.duration, self.job.time(frames.stop))
            whole_key = key and self.keys and f"{self.settings} {self.keys.scenes} {key} {frames} {end}"
            yield from self._scene(frames, whole_key or None)

    def _scene(self, frames: range, key: str | None) -> Iterator[_Pending]:
        """A scene's entry lists its segments. If they are all still there, it is not posed."""
        job, done = self.job, 0
        store, index = DiskCache("segments", job.cache), DiskCache("scenes", job.cache)
        listed = json.loads((key and index.get(key)) or "[]")
        for segment_key, length in listed:
            if (found := store.get(segment_key)) is None:
                break
            done, job.stopwatch.reused = done + 1, job.stopwatch.reused + length
            yield found
        if listed and done == len(listed):
            return
        listed = []
        release_free_memory()
        for exposures in stretches(job, frames):
            segment = Segment(exposures, self.size, job.fps, self.encoding)
            listed.append((segment.key, len(exposures)))
            if len(listed) > done:
                with job.stopwatch.phase("hashing"):
                    found = store.get(segment.key)
                job.stopwatch.reused += len(exposures) if found else 0
                yield found or self.pool.start(segment, store)
        if key and self.keys and self.keys.can_keep():
            index.put(key, json.dumps(listed).encode())


def _in_order(segments: Iterator[_Pending], width: int) -> Iterator[bytes]:
    """It asks for more while the pool has room, and while what waits takes little memory."""
    queue: deque[_Pending] = deque()

    def may_go_on() -> bool:
        kept = [len(each) for each in queue if isinstance(each, bytes)]
        return len(queue) - len(kept) <= width and sum(kept) < _WAITING_BYTES

    def first() -> bytes:
        head = queue.popleft()
        return head if isinstance(head, bytes) else head()

    for segment in segments:
        queue.append(segment)
        while queue and (isinstance(queue[0], bytes) or not may_go_on()):
            yield first()
    while queue:
        yield first()
