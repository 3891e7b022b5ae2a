"""The peer of whole renders: x264 alone, on frames that are ready."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

import gaffe
from benchmarks.processes import Cost
from gaffe._raster import to_yuv420
from gaffe._render.segments import usual_length


def ready_frames(film: gaffe.Film) -> list[av.VideoFrame]:
    planes = (to_yuv420(film.frame(number)) for number in range(1, len(film) + 1))
    return [av.VideoFrame.from_numpy_buffer(each, "yuv420p") for each in planes]


def encode(frames: Iterable[av.VideoFrame], size: tuple[int, int], fps: Fraction, path: Path) -> Cost:
    """In one piece, on all cores, with gaffe's quality and a keyframe where a segment would begin."""
    clock, cpu = time.perf_counter(), time.process_time()
    with av.open(path, "w") as movie:
        options = {"crf": "20", "preset": "veryfast", "g": str(usual_length(fps))}
        stream = movie.add_stream("libx264", fps, options, width=size[0], height=size[1])
        stream.thread_type, stream.thread_count = "FRAME", max(6, os.cpu_count() * 3 // 2)
        for index, frame in enumerate(frames):
            frame.pts, frame.time_base = index, 1 / fps
            movie.mux(stream.encode(frame))
        movie.mux(stream.encode(None))
    return Cost(time.perf_counter() - clock, time.process_time() - cpu)
