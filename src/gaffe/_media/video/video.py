"""A video as a node sees it: a size, a length, a sound, and a bitmap for any time."""

from __future__ import annotations

import math
import struct
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

from av.video.frame import VideoFrame

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._base.samples import Samples, silence
from gaffe._media.audio import decoding, sounds
from gaffe._media.audio.sounds import Sound
from gaffe._media.video import decoders
from gaffe._media.video.colors import bitmap_of, has_alpha
from gaffe._media.video.track import check_size, read_track

# A sound that outlasts the picture by less than this is only an encoder's padding.
_PADDING_SECONDS = Fraction(1, 4)
_MOST_HALVINGS = 3


@dataclass(frozen=True)
class _Excerpt(Sound):
    """Of a file's sound, from `offset` seconds into it. Before and after the file's own, it is silent."""

    offset: Fraction = Fraction(0)

    def blocks(self, rate: int) -> Iterator[Samples]:
        skipped = round(self.offset * rate)
        for left in range(-skipped, 0, -rate):
            yield silence(min(left, rate))
        for block in super().blocks(rate):
            yield block[max(0, skipped) :]
            skipped -= len(block)


class Video:
    """Its times count from its first frame. `size` is as it is shown: upright, and with square pixels."""

    def __init__(self, path: Path, files: Files, warn: Warn) -> None:
        self.name, self._digest = path.name, files.digest(path)
        self._track = track = read_track(path)
        weakref.finalize(self, decoders.close, track)
        first = decoders.frame_of(track, 0)
        decoders.close(track)
        check_size(path, first.width, first.height)
        self._width, self._height, self._has_alpha = first.width, first.height, has_alpha(first)
        self._upright, self.size = _upright(first, float(track.pixel_aspect))
        self.length = (track.end - track.starts[0]) * track.tick
        self._sound, self._sound_start = None, Fraction(0)
        if track.has_audio:
            try:
                self._sound = sounds.measured(path, self._digest)
                self._sound_start = decoding.start_of(path) - track.starts[0] * track.tick
            except Fault as fault:
                warn(Fault(f"{fault.message}, so it plays in silence", *fault.hints))
        if self._sound and (end := self._sound_start + self._sound.duration) > self.length + _PADDING_SECONDS:
            self.length = end

    def sound(self, start: Fraction) -> Sound | None:
        """From this time to the video's end."""
        if self._sound is None:
            return None
        return _Excerpt(self._track.path, self._digest, self.length - start, offset=start - self._sound_start)

    def frame_at(self, seconds: float, scale: float) -> tuple[Bitmap, Matrix]:
        """The frame that shows then, fine enough for `scale`, with its map into the box of `size`.

        It is decoded only when it is drawn, and is not kept.
        """
        track, tick = self._track, float(self._track.tick)
        # A file rounds its frames' times to its ticks, which are often milliseconds.
        slack = min(tick, 1e-3) / 2 + 1e-6
        number = max(0, bisect_right(track.starts, track.starts[0] + (seconds + slack) / tick) - 1)
        halvings = min(_MOST_HALVINGS, max(0, math.floor(1e-6 - math.log2(scale or 1))))
        width, height = -(-self._width >> halvings), -(-self._height >> halvings)
        recipe = f"frame {number} of {self._digest} at {width} {height}".encode()
        load = partial(self._load, number, width, height)
        pixel = Matrix.placing(0j, complex(self._width / width, self._height / height))
        return ReloadedBitmap(width, height, recipe, not self._has_alpha, load), self._upright @ pixel

    def _load(self, number: int, width: int, height: int, halvings: int) -> Bitmap:
        frame = decoders.frame_of(self._track, number)
        return bitmap_of(frame, -(-width >> halvings), -(-height >> halvings), self._has_alpha)


def _upright(frame: VideoFrame, pixel_aspect: float) -> tuple[Matrix, Pair]:
    """The map from the frame's pixels into the box in which it is shown, and the size of that."""
    turn = Matrix()
    if (stated := frame.side_data.get("DISPLAYMATRIX")) is not None:
        a, b, _, c, d = (float((each > 0) - (each < 0)) for each in struct.unpack_from("=5i", bytes(stated)))
        if abs(a) + abs(b) == abs(c) + abs(d) == abs(a * d - b * c) == 1:
            turn = Matrix(a, c, 0.0, b, d, 0.0)
    turn @= Matrix.placing(0j, complex(pixel_aspect, 1))
    corner = turn.apply(complex(frame.width, frame.height))
    shift = complex(max(0.0, -corner.real), max(0.0, -corner.imag))
    return Matrix.placing(shift) @ turn, complex(abs(corner.real), abs(corner.imag))
