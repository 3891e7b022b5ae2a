"""A job's frames and its sound to MP4, WebM or MOV."""

from __future__ import annotations

from collections.abc import Iterable
from typing import BinaryIO

from av import VideoFrame

from gaffe._base.bitmap import Pixels
from gaffe._output.audio import Samples
from gaffe._output.encodings import encoding_for
from gaffe._output.movie import even_size, write_movie
from gaffe._output.planes import bleed, frame_420, frame_444
from gaffe._raster import to_yuv420, unpremultiply
from gaffe._render.job import Job, Listener
from gaffe._render.pipeline import developing, reporting, usable_cores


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

    def convert(_: int, premultiplied: Pixels) -> VideoFrame:
        pixels = bleed(unpremultiply(premultiplied)) if alpha else premultiplied
        if ending == ".mov":
            return frame_444(pixels, encoding.pixel_format)
        return frame_420(to_yuv420(pixels), size, pixels[..., 3] if alpha else None)

    with developing(job, map(job.time, job.frames), convert) as frames:
        write_movie(file, reporting(frames, len(job.frames), listener), size, job.fps, encoding, sound)
