"""Reads sound through PyAV, which trims what an encoder put before and after it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.files import unreadable
from gaffe._base.samples import Samples
from gaffe._base.times import seconds_text
from gaffe._media.audio.endings import ends_early

_WHAT_WORKS = "WAV, FLAC, MP3, Ogg, M4A and the sound of a video all work"
_MAKE_AGAIN = "copy or export it again"
# A playlist must not lead to other files or to the network.
_ONLY_THIS_FILE = {"protocol_whitelist": "none"}
# Tags are often not UTF-8. PyAV 18 must be told to bear that; 19 does so unasked, and has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
# These state their length. Others have it guessed, which proves nothing.
_STATING_FORMATS = {"aiff", "flac", "mov"}
_PADDING_SECONDS = 0.15
_LOUDEST = 1000.0


def measure(path: Path) -> Fraction:
    """The length in seconds, by decoding all of it."""
    _skim(path)
    with _opened(path) as (container, stream):
        stated = _stated_seconds(container, stream)
        counts: dict[int, int] = {}
        for frame in container.decode(stream):
            counts[frame.rate] = counts.get(frame.rate, 0) + frame.samples
            _check_length(path, counts[frame.rate] / frame.rate)
    seconds = sum((Fraction(count, rate) for rate, count in counts.items()), Fraction(0))
    if seconds < stated - _PADDING_SECONDS or ends_early(path):
        raise Fault(f"`{path.name}` is cut short: it breaks off after {seconds_text(seconds)}", _MAKE_AGAIN)
    if not seconds:
        raise Fault(f"`{path.name}` holds no samples", _MAKE_AGAIN)
    return seconds


def _skim(path: Path) -> None:
    """Refuses too long a sound by what it and its packets say, in a fraction of the time to decode it."""
    with _opened(path) as (container, stream):
        _check_length(path, _stated_seconds(container, stream))
        tick, ticks = float(stream.time_base or 0), 0
        for packet in container.demux(stream):
            ticks += packet.duration or 0
            _check_length(path, ticks * tick - _PADDING_SECONDS)


def decode(path: Path, rate: int) -> Iterator[Samples]:
    with _opened(path) as (container, stream):
        # Files that were joined end to end may change their form on the way.
        for (_, _, layout), frames in groupby(
            container.decode(stream), lambda frame: (frame.rate, frame.format.name, frame.layout.name)
        ):
            # FFmpeg would make mono 3 dB softer in spreading it.
            channels = min(2, av.AudioLayout(layout).nb_channels)
            resampler = av.AudioResampler("flt", "mono" if channels == 1 else "stereo", rate)
            for frame in chain(frames, [None]):
                for piece in resampler.resample(frame):
                    samples = np.asarray(piece.to_ndarray(), np.float32).reshape(-1, channels)
                    if not np.abs(samples).max(initial=0) <= _LOUDEST:
                        samples = np.nan_to_num(samples).clip(-_LOUDEST, _LOUDEST)
                    yield np.repeat(samples, 2 // channels, axis=1)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, AudioStream]]:
    fault = Fault(f"`{path.name}` is not a sound file, or is damaged or cut short", _WHAT_WORKS)
    try:
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_ONLY_THIS_FILE, **_ANY_TAGS) as container,
        ):
            if not container.streams.audio:
                raise Fault(f"`{path.name}` has no audio", _WHAT_WORKS)
            fault = Fault(f"`{path.name}` is damaged or cut short", _MAKE_AGAIN)
            yield container, container.streams.audio[0]
    except (FileNotFoundError, PermissionError) as error:
        raise unreadable(path, error) from None
    except (av.FFmpegError, OSError):
        raise fault from None


def _stated_seconds(container: InputContainer, stream: AudioStream) -> float:
    """0 if the file does not say. An MP3 does in the header that also gives its encoder's delay."""
    name = container.format.name.split(",")[0]
    states = name in _STATING_FORMATS or (name == "mp3" and stream.start_time)
    return float(stream.duration * stream.time_base) if states and stream.duration and stream.time_base else 0


def _check_length(path: Path, seconds: float) -> None:
    if seconds > limits.FILM_SECONDS:
        raise Fault(
            f"`{path.name}` is longer than the limit of {limits.FILM_SECONDS // 3600} hours",
            "cut out the part that the film needs",
        )
