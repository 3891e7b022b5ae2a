"""A job's frames to the pictures that loop: GIF, WebP and APNG."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, TypeVar

from gaffe._base.bitmap import Pixels
from gaffe._output import apng, webp
from gaffe._output.dither import Dither
from gaffe._output.gif import write_gif
from gaffe._output.indexing import indexed
from gaffe._output.palette import choose_palette, tally
from gaffe._output.patches import patches
from gaffe._output.timing import HUNDREDTHS, MILLISECONDS, DelayClock
from gaffe._raster import unpremultiply
from gaffe._render.job import Job, Listener
from gaffe._render.pipeline import drawn_frames, in_parallel, reporting

T = TypeVar("T")
_PALETTE_SAMPLES = 32


def render_loop(job: Job, file: BinaryIO, ending: str, listener: Listener) -> None:
    if ending == ".gif":
        _render_gif(job, file, listener)
        return
    codec = webp if ending == ".webp" else apng
    with (
        _timed(job, MILLISECONDS, unpremultiply, listener) as frames,
        in_parallel(job, codec.pack, patches(frames)) as packed,
    ):
        codec.write(file, packed, job.lens.size)


def _render_gif(job: Job, file: BinaryIO, listener: Listener) -> None:
    spread = {step * (len(job.frames) - 1) // (_PALETTE_SAMPLES - 1) for step in range(_PALETTE_SAMPLES)}
    samples = [job.time(job.frames[index]) for index in sorted(spread)]
    with drawn_frames(job, samples, lambda _, pixels: tally(unpremultiply(pixels))) as tallies:
        colors = choose_palette(tallies)
    dither = Dither(colors, width=job.lens.size[0])
    with _timed(job, HUNDREDTHS, lambda pixels: indexed(unpremultiply(pixels), dither), listener) as frames:
        write_gif(file, frames, job.lens.size, colors)


@contextmanager
def _timed(
    job: Job, clock: DelayClock, finish: Callable[[Pixels], T], listener: Listener
) -> Iterator[Iterator[tuple[T, int]]]:
    """The frames that the clock can show, each with its delay."""
    count = len(job.frames)
    times = (job.time(job.frames[index]) for index, _ in clock.timing(count, job.fps))
    delays = (delay for _, delay in clock.timing(count, job.fps))
    shown = sum(1 for _ in clock.timing(count, job.fps))
    with drawn_frames(job, times, lambda _, pixels: finish(pixels)) as frames:
        yield zip(reporting(frames, shown, listener), delays, strict=True)
