"""MP4: H.264 in BT.709, limited range."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from typing import BinaryIO

import av
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._output.interrupts import uninterrupted

# MP4 counts time in 32-bit ticks.
_FINEST_RATE = 100_000
# From six threads x264 splits its look-ahead too, which pays even on two cores. Each thread holds frames.
_FEWEST_THREADS, _MOST_THREADS = 6, 16


def even_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = size
    return width + width % 2, height + height % 2


def write_movie(
    file: BinaryIO,
    frames: Iterable[Pixels],
    size: tuple[int, int],
    fps: Fraction,
    *,
    crf: int,
    preset: str,
    cores: int,
) -> None:
    """Encodes yuv420p frames of an even `size`. Settings that x264 refuses fail before a frame is asked for.

    `file` has an absolute name, by which FFmpeg reads it back to move the index to the front.
    """
    rate = max(fps.limit_denominator(_FINEST_RATE), Fraction(1, _FINEST_RATE))
    options = {"movflags": "+faststart", "movie_timescale": str(rate.numerator)}
    container = av.open(file, "w", format="mp4", container_options=options)
    try:
        stream = _add_video(container, size, rate, {"crf": str(crf), "preset": preset}, cores)
        for index, planes in enumerate(frames):
            frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
            frame.pts = index
            _mux(container, stream.encode(frame))
        _mux(container, stream.encode(None))
    except BaseException:
        with uninterrupted(), suppress(OSError, av.FFmpegError):
            container.close()
        raise
    with uninterrupted():
        container.close()


def _add_video(
    container: OutputContainer, size: tuple[int, int], rate: Fraction, options: dict[str, str], cores: int
) -> av.VideoStream:
    stream = container.add_stream("libx264", rate, options)
    assert isinstance(stream, av.VideoStream)
    codec = stream.codec_context
    codec.width, codec.height = size
    codec.pix_fmt = "yuv420p"
    codec.color_range = ColorRange.MPEG
    codec.colorspace = Colorspace.ITU709
    codec.color_primaries = ColorPrimaries.BT709
    codec.color_trc = ColorTrc.BT709
    # PyAV's default, slices, makes the caller wait for each frame; whole frames encode while we draw.
    codec.thread_type = "FRAME"
    codec.thread_count = min(max(_FEWEST_THREADS, cores * 3 // 2), _MOST_THREADS)
    try:
        with uninterrupted():
            container.start_encoding()
    except av.FFmpegError:
        raise Fault(
            f"x264 cannot encode frames of {size[0]} × {size[1]} with these settings",
            "choose a smaller size or scale, or write a sequence such as `frames/f%04d.png`",
        ) from None
    return stream


def _mux(container: OutputContainer, packets: list[av.Packet[av.VideoStream]]) -> None:
    # A KeyboardInterrupt raised within FFmpeg's call to our file would be lost.
    with uninterrupted():
        container.mux(packets)
