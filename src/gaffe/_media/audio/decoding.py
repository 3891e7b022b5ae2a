"""Reads sound through PyAV: without an encoder's delay, and with each packet at its time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.samples import Samples, silence
from gaffe._base.times import seconds_text
from gaffe._media.audio import headers
from gaffe._media.containers import opened

_WHAT_WORKS = "WAV, FLAC, MP3, Ogg, M4A and the sound of a video all work"
_MAKE_AGAIN = "copy or export it again"
# An encoder pads a sound with fewer samples than this.
_MOST_PADDING = 2400
_PADDING_SECONDS = 0.3
# Some formats round the length that they state, or count the encoder's delay in it.
_SLACK_SECONDS = 0.1
# The packets of these formats carry no times, so they hold no gaps.
_UNTIMED_FORMATS = ("mp3", "ogg")
# A packet that is late by fewer seconds than this shows only the jitter of a recorder's clock.
_LEAST_GAP = 0.05
_LOUDEST = 1000.0


class Measure(NamedTuple):
    """`shortfall` says how the sound falls short of what its file states, and is empty if it does not."""

    seconds: Fraction
    shortfall: str


def measure(path: Path) -> Measure:
    """Decodes all of it. Raises a Fault if it is too long, or if none of it decodes."""
    _skim(path)
    with _opened(path) as track:
        counts: Counter[int] = Counter()
        for gap, frame in track.frames():
            if frame.rate not in counts:
                _check_channels(path, frame)
            counts[frame.rate] += gap + frame.samples
            _check_length(path, counts[frame.rate] / frame.rate)
        seconds = sum((Fraction(count, rate) for rate, count in counts.items()), -track.delay)
        if seconds <= 0:
            raise Fault(f"`{path.name}` holds no samples that can be decoded", _MAKE_AGAIN)
        # These formats state their length to the sample, so the padding of the last packets can go.
        if (
            track.format in ("mov", "mp3")
            and track.stated
            and 0 < seconds - track.stated < _MOST_PADDING / min(counts)
        ):
            seconds = track.stated
        whole, playable = max(track.stated, seconds), seconds - track.lost
    if playable < whole - _SLACK_SECONDS:
        return Measure(
            seconds, f"states {seconds_text(whole)}, but only {seconds_text(playable)} of it decodes"
        )
    if track.format == "ogg" and headers.ends_within_ogg_page(path):
        return Measure(seconds, f"is cut short: it breaks off after {seconds_text(seconds)}")
    return Measure(seconds, "")


def decode(path: Path, rate: int) -> Iterator[Samples]:
    """Blocks of stereo at `rate`. Padding may follow the length that `measure` gives."""
    with _opened(path) as track:
        passed = 0
        for block in _resampled(track.frames(), rate):
            yield block[max(0, round(track.delay * rate) - passed) :]
            passed += len(block)


def start_of(path: Path) -> Fraction:
    """The time of the first sample that `decode` gives, on the clock that the file's picture has too."""
    with _opened(path) as track:
        _, first = next(track.frames())
        return (first.pts or 0) * (track.stream.time_base or Fraction(0)) + track.delay


def decode_mono(pcm: bytes, pcm_rate: int, rate: int) -> Iterator[Samples]:
    """As `decode` would give a WAV file of these 16-bit samples."""
    frame = AudioFrame.from_ndarray(np.frombuffer(pcm, np.int16)[None], "s16", "mono")
    frame.sample_rate = pcm_rate
    return _resampled(iter([(0, frame)]), rate)


class _Track:
    """The sound in an open file. `delay` and `lost` are in seconds, and are found as `frames` is read.

    `delay` is the encoder's, where FFmpeg has left it in. `lost` is the time of the packets that are damaged.
    """

    def __init__(self, path: Path, container: InputContainer) -> None:
        self._container, self.stream = container, _default_stream(path, container)
        self.format = headers.format_of(container)
        self.stated = headers.stated_seconds(path, container, self.stream)
        self.delay = self.lost = Fraction(0)

    def packets(self) -> Iterator[av.Packet[AudioStream]]:
        """Up to where the file can be read no further."""
        with suppress(av.FFmpegError):
            yield from self._container.demux(self.stream)

    def frames(self) -> Iterator[tuple[int, AudioFrame]]:
        """Each frame, with the count of silent samples before it. Damaged packets are passed over."""
        codec, tick = self.stream.codec_context, self.stream.time_base or Fraction(0)
        is_timed, is_after_damage = self.format not in _UNTIMED_FORMATS, False
        due: float | None = None
        early = 0.0
        for number, packet in enumerate(self.packets()):
            if number == 0 and codec.sample_rate and not packet.has_sidedata("skip_samples"):
                self.delay = Fraction(
                    headers.USUAL_DELAY.get(codec.codec.canonical_name, 0), codec.sample_rate
                )
            try:
                frames = packet.decode()
            except av.FFmpegError:
                is_after_damage = True
                continue
            for frame in frames:
                gap = 0
                if is_timed and frame.pts is not None:
                    time = frame.pts * float(tick)
                    late = 0.0 if due is None else time - due
                    # Packets that came early make up for a late one.
                    late, early = max(0.0, late - early), max(0.0, early - late)
                    gap = round(late * frame.rate) if is_after_damage or late > _LEAST_GAP else 0
                    due = time + frame.samples / frame.rate
                if is_after_damage:
                    self.lost, is_after_damage = self.lost + Fraction(gap, frame.rate), False
                yield gap, frame


def _resampled(frames: Iterator[tuple[int, AudioFrame]], rate: int) -> Iterator[Samples]:
    gaps = 0

    def stretch(item: tuple[int, AudioFrame]) -> tuple[int, int, str, str]:
        """Changes at each gap, and where files of different forms were joined."""
        nonlocal gaps
        gap, frame = item
        gaps += gap
        return gaps, frame.rate, frame.format.name, frame.layout.name

    for _, items in groupby(frames, stretch):
        gap, first = next(items)
        for left in range(round(gap * rate / first.rate), 0, -rate):
            yield silence(min(left, rate))
        # FFmpeg would make mono 3 dB softer in spreading it, and would add up surround channels in full.
        channels = min(2, first.layout.nb_channels)
        layout = "mono" if channels == 1 else "stereo"
        resampler = av.AudioResampler("flt", layout, rate, options={"rematrix_maxval": "1"})
        for frame in chain([first], (frame for _, frame in items), [None]):
            for piece in resampler.resample(frame):
                samples = np.asarray(piece.to_ndarray(), np.float32).reshape(-1, channels)
                if not np.abs(samples).max(initial=0) <= _LOUDEST:
                    samples = np.nan_to_num(samples).clip(-_LOUDEST, _LOUDEST)
                yield np.repeat(samples, 2 // channels, axis=1)


def _skim(path: Path) -> None:
    """Refuses too long a sound by what it and its packets say, in a fraction of the time to decode it."""
    with _opened(path) as track:
        _check_length(path, track.stated - _PADDING_SECONDS)
        tick, ticks = float(track.stream.time_base or 0), 0
        for packet in track.packets():
            ticks += packet.duration or 0
            _check_length(path, ticks * tick - _PADDING_SECONDS)


@contextmanager
def _opened(path: Path) -> Iterator[_Track]:
    with opened(path, _why_not_sound, "convert it to a stereo WAV") as container:
        yield _Track(path, container)


def _default_stream(path: Path, container: InputContainer) -> AudioStream:
    """The track that is marked as the default, or else the first, among those that can be decoded."""
    if not container.streams.audio:
        raise Fault(f"`{path.name}` has no audio", _WHAT_WORKS)
    known = [stream for stream in container.streams.audio if stream.codec_context]
    if not known:
        raise Fault(f"the audio of `{path.name}` is in a codec that gaffe lacks", "convert it to WAV or FLAC")
    stream = next((each for each in known if each.disposition & Disposition.default), known[0])
    if not stream.codec_context.sample_rate:
        with path.open("rb") as file:
            raise _why_not_sound(path.name, file.read(512))
    return stream


def _why_not_sound(name: str, head: bytes) -> Fault:
    if not head:
        return Fault(f"`{name}` is empty", _MAKE_AGAIN)
    if head.startswith(b"version https://git-lfs"):
        return Fault(f"`{name}` is only Git LFS's pointer to a sound", "run `git lfs pull`")
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return Fault(f"`{name}` is a web page, not a sound file", "download the sound itself")
    if head.startswith(b"MThd"):
        return Fault(f"`{name}` is MIDI, which holds notes but no sound", "export it as WAV from a sequencer")
    if head[4:8] == b"ftyp":
        return Fault(f"`{name}` is cut short: it lacks the index that ends an MP4 or M4A file", _MAKE_AGAIN)
    if head.startswith((b"RIFF", b"RF64", b"FORM", b"fLaC", b"OggS", b"ID3", b"\x1aE\xdf\xa3")):
        return Fault(f"the header of `{name}` is damaged, or no sound follows it", _MAKE_AGAIN)
    return Fault(f"`{name}` is not a sound file", _WHAT_WORKS)


def _check_channels(path: Path, frame: AudioFrame) -> None:
    try:
        list(_resampled(iter([(0, frame)]), frame.rate))
    except av.FFmpegError:
        message = (
            f"`{path.name}` has {frame.layout.nb_channels} channels, in no layout that mixes down to stereo"
        )
        raise Fault(message, "export it as stereo") from None


def _check_length(path: Path, seconds: Fraction | float) -> None:
    if seconds > limits.FILM_SECONDS:
        raise Fault(
            f"`{path.name}` is longer than the limit of {limits.FILM_SECONDS // 3600} hours",
            "cut out the part that the film needs",
        )
