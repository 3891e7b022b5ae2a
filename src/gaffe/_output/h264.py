"""Segments of H.264 that are encoded apart, and join into one stream without being encoded again."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import av
from av.codec.context import Flags

from gaffe._output.encodings import Encoding
from gaffe._output.movie import set_up, stream_rate

# Before each packet: its length, its frame's place in the segment, and whether it is a keyframe.
_HEAD = struct.Struct("<II?")
_START_CODE = b"\0\0\1"
_ENCODER_NOTE = _START_CODE + b"\6\5"


def encode_segment(
    frames: Iterable[av.VideoFrame], size: tuple[int, int], fps: Fraction, encoding: Encoding
) -> bytes:
    """The bytes depend on the arguments alone. Any thread may call it."""
    codec = av.CodecContext.create(encoding.video, "w")
    assert isinstance(codec, av.VideoCodecContext)
    rate = stream_rate(fps)
    codec.options, codec.framerate, codec.time_base = dict(encoding.video_options), rate, 1 / rate
    codec.flags |= Flags.global_header
    set_up(codec, size, encoding)
    packets = []
    for index, frame in enumerate(frames):
        frame.pts, frame.time_base = index, 1 / rate
        packets += codec.encode(frame)
    packets += codec.encode(None)
    return b"".join(_HEAD.pack(each.size, each.pts, each.is_keyframe) + bytes(each) for each in packets)


def joined(segments: Iterable[bytes], stream: av.VideoStream) -> Iterator[list[av.Packet[Any]]]:
    """Each frame's packet, for a stream that was opened with the segments' settings."""
    codec, count = stream.codec_context, 0
    for segment in segments:
        first = count
        for data, place, is_keyframe in _packets(segment):
            if count and data.startswith(_ENCODER_NOTE):
                data = data[data.index(_START_CODE, len(_START_CODE)) :]
            packet: av.Packet[Any] = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, codec.time_base, is_keyframe
            # A segment's own decoding times will not do: one of a frame or two has a shorter delay.
            packet.pts, packet.dts, packet.duration = first + place, count - codec.reorder_depth, 1
            count += 1
            yield [packet]


def _packets(segment: bytes) -> Iterator[tuple[bytes, int, bool]]:
    end = 0
    while end < len(segment):
        length, place, is_keyframe = _HEAD.unpack_from(segment, end)
        end += _HEAD.size + length
        yield segment[end - length : end], place, is_keyframe
