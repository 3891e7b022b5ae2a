"""Gives any frame of any video to any thread, with a few decoders and a bounded number of spare frames.

A render asks for frames nearly in order, but at several places at once, one for each encoder. Each request
goes to the decoder that is nearest behind it, so every such place soon has one of its own. The frames that a
decoder passes just before the one that is wanted are kept: another thread is about to ask for them, or the
video is running backwards.
"""

from __future__ import annotations

import os
from collections import OrderedDict
from collections.abc import Generator
from threading import Lock, RLock

from av.video.frame import VideoFrame

from gaffe._base.diagnostics import Fault
from gaffe._media.video.track import MAKE_AGAIN, VideoTrack

_MOST_DECODERS = 3 + (os.cpu_count() or 1) // 2
_SPARE_BYTES = 150_000_000
# Seeking costs about as much as decoding this many frames.
_WORTH_A_SEEK = 8


class _Decoder:
    """`goal` is the latest frame that it has been given to find. Its file closes when it is dropped.

    A video's first decoder keeps few of the frames before the one where it starts, as the film skips them.
    """

    def __init__(self, track: VideoTrack, keeps_from: int) -> None:
        self.track, self.goal, self.busy, self._keeps_from = track, -1, Lock(), keeps_from
        self._frames: Generator[tuple[int, VideoFrame]] | None = None
        self._last: tuple[int, VideoFrame] | None = None
        self._ahead: tuple[int, VideoFrame] | None = None

    def rewind(self) -> None:
        self._frames = None

    def find(self, wanted: int, pool: _Pool) -> VideoFrame:
        """Where a frame is missing or damaged, the one before it stays up."""
        reached = self._last[0] if self._last else wanted + 1
        if (
            self._frames is None
            or reached > wanted
            or self.track.first_of_run(wanted) > reached + _WORTH_A_SEEK
        ):
            self._frames, self._last, self._ahead = self.track.frames(wanted), None, None
        while self._last is None or self._last[0] < wanted:
            found, self._ahead = self._ahead or next(self._frames, None), None
            if found is None or (self._last and found[0] > wanted):
                self._ahead = found
                break
            self._last = number, frame = found
            if number >= self._keeps_from and 0 < (wanted - number) * _size(frame) <= _SPARE_BYTES // 2:
                pool.keep(self.track, number, frame)
        if self._last is None:
            raise Fault(
                f"the picture of `{self.track.path.name}` is damaged, and cannot be decoded", MAKE_AGAIN
            )
        return self._last[1]


class _Pool:
    def __init__(self) -> None:
        # A video that is collected while this is held calls `forget` on the same thread.
        self._lock = RLock()
        self._decoders: list[_Decoder] = []
        self._spare: OrderedDict[tuple[VideoTrack, int], VideoFrame] = OrderedDict()
        self._spare_bytes = 0

    def frame(self, track: VideoTrack, number: int) -> VideoFrame:
        if (frame := self._take(track, number)) is not None:
            return frame
        decoder = self._decoder_for(track, number)
        with decoder.busy:
            frame = self._take(track, number)
            try:
                return decoder.find(number, self) if frame is None else frame
            except BaseException:
                # After an interruption it would take its file to have ended.
                decoder.rewind()
                raise

    def keep(self, track: VideoTrack, number: int, frame: VideoFrame) -> None:
        with self._lock:
            self._take(track, number)
            self._spare[track, number] = frame
            self._spare_bytes += _size(frame)
            while self._spare_bytes > _SPARE_BYTES:
                self._take(*next(iter(self._spare)))

    def forget(self, track: VideoTrack) -> None:
        with self._lock:
            self._decoders = [each for each in self._decoders if each.track is not track]
            for key in [key for key in self._spare if key[0] is track]:
                self._take(*key)

    def _take(self, track: VideoTrack, number: int) -> VideoFrame | None:
        with self._lock:
            if (frame := self._spare.pop((track, number), None)) is not None:
                self._spare_bytes -= _size(frame)
            return frame

    def _decoder_for(self, track: VideoTrack, number: int) -> _Decoder:
        """One that is at work just ahead will pass this frame on its way. The longest unused gives way."""
        with self._lock:
            own = [each for each in self._decoders if each.track is track]
            near = [each for each in own if each.goal <= number + _WORTH_A_SEEK * each.busy.locked()]
            fresh = _Decoder(track, 0 if own else number - _WORTH_A_SEEK)
            chosen = min(near, key=lambda each: abs(number - each.goal), default=fresh)
            chosen.goal = max(chosen.goal, number)
            self._decoders = [*(each for each in self._decoders if each is not chosen), chosen][
                -_MOST_DECODERS:
            ]
            return chosen


def _size(frame: VideoFrame) -> int:
    return frame.width * frame.height * frame.format.padded_bits_per_pixel // 8 + 4096


# A forked process has none of the decoders' threads. It starts a new pool, and must not close the old one.
_pools = [_Pool()]
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _pools.append(_Pool()))


def frame_of(track: VideoTrack, number: int) -> VideoFrame:
    return _pools[-1].frame(track, number)


def close(track: VideoTrack) -> None:
    _pools[-1].forget(track)
