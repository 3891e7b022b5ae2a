"""The picture track of a video file: when each frame shows, and decoding from any keyframe."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias, cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.containers import opened
from gaffe._media.video.completeness import missing_bytes

MAKE_AGAIN = "copy or export it again"
_CONVERT = "convert it to H.264 in an MP4"
# FFmpeg's own decoders of these drop the alpha.
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
_THREADS = 3
_Packet: TypeAlias = "av.Packet[Any]"


@dataclass(frozen=True, eq=False)
class VideoTrack:
    """Times are in ticks. `starts` has each frame's in order, `keys` those at which decoding can begin, and
    `key_stamps` what to seek to for them. With no keys, packets do not tell which frame they hold, so frames
    are counted from the file's start.
    """

    path: Path
    stamp: tuple[int, int]
    tick: Fraction
    starts: array[int]
    end: int
    keys: array[int]
    key_stamps: array[int]
    pixel_aspect: Fraction
    has_audio: bool

    def first_of_run(self, number: int) -> int:
        """The frame at which decoding has to begin to reach this one."""
        key = bisect_right(self.keys, self.starts[number]) - 1
        return max(0, self._number_at(self.keys[key])) if key >= 0 else 0

    def frames(self, wanted: int) -> Generator[tuple[int, VideoFrame]]:
        """With their numbers, from a keyframe at or before the one wanted. The file is open meanwhile."""
        if _stamp(self.path) != self.stamp:
            raise Fault(f"`{self.path.name}` changed while gaffe was using it", "run gaffe again")
        with _opened(self.path) as container:
            if packets := self._sought(container, wanted):
                yield from self._numbered(container, packets)
                return
        with _opened(self.path) as container:
            yield from self._numbered(container, _packets(container))

    def _number_at(self, time: int) -> int:
        return bisect_right(self.starts, time) - 1

    def _sought(self, container: InputContainer, wanted: int) -> Iterator[_Packet] | None:
        """Some formats seek only roughly, so it tries ever earlier keyframes. None for the file's start."""
        time, back = self.starts[wanted], 1
        after = bisect_right(self.keys, time)
        while after - back > 0:
            with suppress(av.FFmpegError):
                container.seek(self.key_stamps[after - back], stream=_picture(container))
                packets = _packets(container)
                first = next((each for each in packets if each.is_keyframe), None)
                if first is not None and first.pts is not None and first.pts <= time:
                    return chain([first], packets)
            back *= 2
        return None

    def _numbered(
        self, container: InputContainer, packets: Iterator[_Packet]
    ) -> Iterator[tuple[int, VideoFrame]]:
        for count, frame in enumerate(_decoded(_picture(container), packets)):
            number = self._number_at(frame.pts) if self.keys and frame.pts is not None else count
            if number >= 0:
                yield number, frame


def read_track(path: Path) -> VideoTrack:
    """Reads every packet, but decodes none. Raises a Fault if the file is cut short or has no picture."""
    stamp = _stamp(path)
    if missing := missing_bytes(path):
        raise Fault(f"`{path.name}` is cut short: it lacks its last {missing:,} bytes", MAKE_AGAIN)
    with _opened(path) as container:
        stream = _picture(container)
        check_size(path, stream.codec_context.width, stream.codec_context.height)
        tick = stream.time_base or Fraction(1, 25)
        usual = max(1, round(1 / (stream.guessed_rate or stream.average_rate or Fraction(25)) / tick))
        # An AVI file has the times at which frames are decoded, which need not be those at which they show.
        is_timed = not (container.format.name == "avi" and stream.codec_context.has_b_frames)
        starts, keys, latest, end = array("q"), [], -usual, 0
        for packet in _packets(container):
            is_timed &= packet.pts is not None
            time = latest + usual if packet.pts is None else packet.pts
            if packet.is_keyframe:
                keys.append((time, time if packet.dts is None else min(time, packet.dts)))
            if not packet.is_discard:
                starts.append(time)
                if time > latest or len(starts) == 1:
                    latest, end = time, time + (packet.duration or usual)
            if len(starts) > limits.VIDEO_FRAMES or (
                starts and (latest - starts[0]) * float(tick) > limits.FILM_SECONDS
            ):
                limit = f"{limits.FILM_SECONDS // 3600} hours and {limits.VIDEO_FRAMES:,} frames"
                raise Fault(
                    f"`{path.name}` is longer than the limit of {limit}",
                    "cut out the part that the film needs",
                )
        if not starts:
            raise Fault(f"`{path.name}` has no frames", MAKE_AGAIN)
        keys = sorted(keys) if is_timed and len(set(starts)) == len(starts) else []
        return VideoTrack(
            path.absolute(),
            stamp,
            tick,
            array("q", sorted(starts)),
            end,
            array("q", (time for time, _ in keys)),
            array("q", (seek for _, seek in keys)),
            stream.sample_aspect_ratio or Fraction(1),
            bool(container.streams.audio),
        )


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > limits.VIDEO_PIXELS or max(width, height) > limits.FRAME_SIDE:
        limit = f"{limits.VIDEO_PIXELS // 1_000_000} megapixels and {limits.FRAME_SIDE:,} px a side"
        raise Fault(f"`{path.name}` is {width} × {height}, past the limit of {limit}", "export it smaller")


def _stamp(path: Path) -> tuple[int, int]:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return 0, 0


def _opened(path: Path) -> AbstractContextManager[InputContainer]:
    return opened(path, _why_not_video, _CONVERT)


def _picture(container: InputContainer) -> VideoStream:
    """The track that is marked as the default, or else the first. An album's cover is none."""
    name = Path(container.name).name
    moving = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
    if not moving:
        raise Fault(f"`{name}` has no picture", "for its sound alone, declare it as a `sound`")
    if not (known := [each for each in moving if each.codec_context]):
        raise Fault(f"the picture of `{name}` is in a codec that gaffe lacks", _CONVERT)
    return next((each for each in known if each.disposition & Disposition.default), known[0])


def _packets(container: InputContainer) -> Iterator[_Packet]:
    """Up to where the file can be read no further."""
    with suppress(av.FFmpegError):
        yield from (each for each in container.demux(_picture(container)) if each.size)


def _decoded(stream: VideoStream, packets: Iterator[_Packet]) -> Iterator[VideoFrame]:
    """Damaged packets are passed over."""
    codec = stream.codec_context
    tags = {name.lower(): value for name, value in stream.metadata.items()}
    if tags.get("alpha_mode") == "1" and codec.codec.canonical_name in _WITH_ALPHA:
        own, codec = (
            codec,
            cast(VideoCodecContext, av.CodecContext.create(_WITH_ALPHA[codec.codec.canonical_name], "r")),
        )
        codec.colorspace, codec.color_range = own.colorspace, own.color_range
        codec.color_primaries, codec.color_trc = own.color_primaries, own.color_trc
    codec.thread_type, codec.thread_count = "AUTO", _THREADS
    for packet in chain(packets, [None]):
        try:
            frames = codec.decode(packet)
        except av.FFmpegError:
            continue
        yield from frames


def _why_not_video(name: str, head: bytes) -> Fault:
    if not head:
        return Fault(f"`{name}` is empty", MAKE_AGAIN)
    if head.startswith(b"version https://git-lfs"):
        return Fault(f"`{name}` is only Git LFS's pointer to a video", "run `git lfs pull`")
    if head[4:8] == b"ftyp":
        return Fault(f"`{name}` is cut short: it lacks the index that ends an MP4 or MOV file", MAKE_AGAIN)
    return Fault(f"`{name}` is not a video file", "MP4, MOV, WebM, MKV and AVI all work")
