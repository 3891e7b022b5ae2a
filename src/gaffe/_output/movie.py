"""MP4, WebM and MOV: picture in BT.709 and limited range, and sound."""

from __future__ import annotations

import gc
import math
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from gaffe._base.diagnostics import Fault
from gaffe._base.samples import Samples
from gaffe._display.sounds import RATE
from gaffe._output.audio import AudioTrack
from gaffe._output.encodings import Encoding
from gaffe._output.outlet import Outlet

# MP4 counts time in 32-bit ticks.
_FINEST_RATE = 100_000
_FINEST_CLOCK = 2**31 - 1
_WEBM_HEADER_BYTES = 1024
_WEBM_DURATION = b"Lavf\x44\x89\x88"  # the name of the writer, then the tag of the duration

# PyAV's objects refer to each other, so an encoder and its threads live until a collection. A forked child
# that collected one would wait for ever for threads that it does not have.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=gc.collect)


def even_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = size
    return width + width % 2, height + height % 2


def stream_rate(fps: Fraction) -> Fraction:
    return max(fps.limit_denominator(_FINEST_RATE), Fraction(1, _FINEST_RATE))


def encoded(frames: Iterable[av.VideoFrame], stream: av.VideoStream) -> Iterator[list[av.Packet[Any]]]:
    """The packets that come out as each frame goes in; with the last frame, all the rest."""
    packets = None
    for index, frame in enumerate(frames):
        if packets is not None:
            yield packets
        frame.pts, frame.time_base = index, stream.codec_context.time_base
        packets = stream.encode(frame)
    yield [*(packets or ()), *stream.encode(None)]


def write_movie(
    file: BinaryIO,
    picture: Callable[[av.VideoStream], Iterable[list[av.Packet[Any]]]],
    size: tuple[int, int],
    fps: Fraction,
    encoding: Encoding,
    sound: Iterable[Samples] | None,
) -> None:
    """`picture` gives the stream's packets, in one list for each frame.

    Settings that the encoder refuses fail before it is called.
    `file` has an absolute name, by which FFmpeg reads it back to move the index to the front.
    """
    rate = stream_rate(fps)
    options = _container_options(encoding.container, rate, has_sound=sound is not None)
    outlet = Outlet(file)
    container = av.open(outlet, "w", format=encoding.container, container_options=options)
    count, audio = 0, None

    def mux(packets: Iterable[av.Packet[Any]]) -> None:
        for packet in packets:
            with outlet.in_use():
                container.mux(packet)

    try:
        video = _add_video(container, size, rate, encoding)
        if sound is not None:
            audio = AudioTrack(container, encoding.audio, encoding.audio_options, sound)
        with outlet.in_use():
            _start(container, size)
        if audio:
            mux(audio.until(0))  # This sets it to work while the first frames are posed.
        for packets in picture(video):
            count += 1
            mux(packets)
            if audio:
                mux(audio.until(count / rate))
        if audio:
            mux(audio.rest())
            audio.close()
    except BaseException:
        if audio:
            audio.close()
        with suppress(OSError, av.FFmpegError), outlet.in_use():
            container.close()
        raise
    with outlet.in_use():
        container.close()
    if encoding.container == "webm":
        _set_webm_duration(file, count / rate)


def _set_webm_duration(file: BinaryIO, seconds: Fraction) -> None:
    """FFmpeg counts in the priming of Opus, which players skip, and so a loop would stall at its end."""
    file.flush()
    with Path(file.name).open("rb") as written:
        header = written.read(_WEBM_HEADER_BYTES)
    file.seek(header.index(_WEBM_DURATION) + len(_WEBM_DURATION))
    file.write(struct.pack(">d", 1000 * seconds))


def _container_options(container: str, rate: Fraction, *, has_sound: bool) -> dict[str, str]:
    if container == "webm":
        return {"fflags": "+bitexact"}  # or each file would get a random identity
    # The tracks' lengths are rounded to this clock, so it counts both frames and samples where it can.
    clock = math.lcm(rate.numerator, RATE if has_sound else 1)
    options = {"movie_timescale": str(clock if clock <= _FINEST_CLOCK else rate.numerator)}
    return options | ({"movflags": "+faststart"} if container == "mp4" else {})


def _add_video(
    container: OutputContainer, size: tuple[int, int], rate: Fraction, encoding: Encoding
) -> av.VideoStream:
    stream = container.add_stream(encoding.video, rate, encoding.video_options)
    assert isinstance(stream, av.VideoStream)
    set_up(stream.codec_context, size, encoding)
    return stream


def set_up(codec: av.VideoCodecContext, size: tuple[int, int], encoding: Encoding) -> None:
    codec.width, codec.height = size
    codec.pix_fmt = encoding.pixel_format
    codec.color_range = ColorRange.MPEG
    codec.colorspace = Colorspace.ITU709
    codec.color_primaries = ColorPrimaries.BT709
    codec.color_trc = ColorTrc.BT709
    codec.thread_type = encoding.thread_type
    codec.thread_count = encoding.threads


def _start(container: OutputContainer, size: tuple[int, int]) -> None:
    try:
        container.start_encoding()
    except av.FFmpegError:
        raise Fault(
            f"this format cannot hold frames of {size[0]} × {size[1]} with these settings",
            "choose a smaller size or scale, or write a sequence such as `frames/f%04d.png`",
        ) from None
