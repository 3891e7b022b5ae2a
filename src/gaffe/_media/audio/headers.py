"""What a sound file says of its own length, where FFmpeg passes over that or puts a guess in its place."""

from __future__ import annotations

import re
from fractions import Fraction
from pathlib import Path

from av.audio.stream import AudioStream
from av.container import InputContainer

# The samples that the usual encoders put before a sound, by codec.
USUAL_DELAY = {"mp3": 1105, "mp2": 481, "aac": 1024, "ac3": 256, "eac3": 256}
# A program that streams a WAV or AIFF file cannot know its size, and puts a huge one.
_STAND_IN_BYTES = 1_000_000_000
_MOST_CHUNKS = 1000
_LARGEST_MP3_FRAME = 2881
_OGG_HEADER = 27
_LARGEST_OGG_PAGE = _OGG_HEADER + 255 + 255 * 255
# Three hex fields, then the count of samples without the encoder's delay and padding.
_ITUNES_LENGTH = re.compile(r"(?:\s*[0-9a-f]{8}){3}\s+([0-9a-f]{16})", re.IGNORECASE)


def stated_seconds(path: Path, container: InputContainer, stream: AudioStream) -> Fraction:
    """The length that the file states, or 0 if it states none."""
    declared = Fraction((stream.duration or 0) * (stream.time_base or 0))
    codec = stream.codec_context
    match format_of(container):
        case "wav":
            return _wave_seconds(path)
        case "mp3" if codec.sample_rate:
            return Fraction(_mp3_samples(path, codec.frame_size), codec.sample_rate)
        case "aiff" if declared * (codec.bit_rate or 0) < 8 * _STAND_IN_BYTES:
            return declared
        case "mov":
            found = _ITUNES_LENGTH.match(container.metadata.get("iTunSMPB", ""))
            exact = Fraction(int(found[1], 16), codec.sample_rate) if found and codec.sample_rate else None
            return min(exact or declared, declared)
        case "flac" | "ogg":
            return declared
        case "matroska" if len(container.streams) == 1:
            return Fraction(container.duration or 0, 1_000_000)
    return Fraction(0)


def format_of(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def ends_within_ogg_page(path: Path) -> bool:
    """An Ogg file states no length, but each of its pages states a size."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LARGEST_OGG_PAGE))
        tail = file.read()
    page = max((found.start() for found in re.finditer(b"OggS\0", tail)), default=0)
    sizes = page + _OGG_HEADER
    if sizes > len(tail):
        return True
    body = sizes + tail[sizes - 1]
    return body + sum(tail[sizes:body]) > len(tail)


def _wave_seconds(path: Path) -> Fraction:
    bytes_a_second = 0
    with path.open("rb") as file:
        file.seek(12)
        for _ in range(_MOST_CHUNKS):
            name, size, start = file.read(4), int.from_bytes(file.read(4), "little"), file.tell()
            if name == b"fmt ":
                bytes_a_second = int.from_bytes(file.read(12)[8:], "little")
            # A compressed file's rate is only nominal, so it is used only if bytes are missing.
            elif name == b"data" and bytes_a_second and path.stat().st_size - start < size < _STAND_IN_BYTES:
                return Fraction(size, bytes_a_second)
            file.seek(start + size + size % 2)
    return Fraction(0)


def _mp3_samples(path: Path, frame_size: int) -> int:
    """By the Xing header in its first frame, which FFmpeg distrusts if a long tag ends the file."""
    with path.open("rb") as file:
        tag = file.read(10)
        tag_size = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:])))
        file.seek(10 + tag_size if tag.startswith(b"ID3") else 0)
        frame = file.read(_LARGEST_MP3_FRAME)
    xing = re.search(rb"(?:Xing|Info)\0\0\0(.)(.{4})", frame, re.DOTALL)
    if not xing or not xing[1][0] & 1:
        return 0
    # LAME's part of the header gives the delay and the padding, in 12 bits each.
    lame = re.search(rb"(?:LAME|Lav[cf]).{17}(.{3})", frame[xing.end() : xing.end() + 132], re.DOTALL)
    extra = sum(divmod(int.from_bytes(lame[1]), 1 << 12)) if lame else USUAL_DELAY["mp3"]
    return max(0, int.from_bytes(xing[2]) * frame_size - extra)
