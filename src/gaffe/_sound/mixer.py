"""Mixes cues to 48 kHz stereo. A sample is the same whatever stretch it is mixed in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from gaffe._base.samples import Samples, silence
from gaffe._display.sounds import RATE, SoundCue
from gaffe._sound import ducking, limiter
from gaffe._sound.buffers import SoundBuffer

# A sound that is cut off fades over this many samples, so as not to click.
DECLICK = RATE // 200
# How far before and after a stretch the cues matter to it.
LOOK_BEHIND = limiter.BEFORE + limiter.CELL + ducking.TAIL
LOOK_AHEAD = limiter.AFTER + limiter.CELL + ducking.ATTACK
_BLOCK = 2 * RATE
_OPEN_BUFFERS = 64


class Mixer:
    """Keeps the sounds that it decoded last. One that `is_live` cannot duck before a line begins."""

    def __init__(self, is_live: bool = False) -> None:
        self._is_live = is_live
        self._buffer = lru_cache(_OPEN_BUFFERS)(SoundBuffer)

    def mix(self, cues: Iterable[SoundCue], start: int, stop: int) -> Samples:
        """The samples from `start` up to `stop`, as (n, 2), all within ±1."""
        first, last = start - start % limiter.CELL, stop + -stop % limiter.CELL
        origin, end = first - limiter.BEFORE, last + limiter.AFTER
        total = silence(end - origin)
        cues = sorted(cues, key=_first_heard)
        for cue in cues:
            since, until = max(origin, _first_heard(cue)), min(end, cue.stop)
            if since < until:
                played = self._played(cue, since - cue.start, until - cue.start)
                if cue.duck < 1:
                    depth = ducking.depth(cues, since, until, looks_ahead=not self._is_live)
                    played *= (1 - (1 - cue.duck) * depth).astype(np.float32)[:, None]
                total[since - origin : until - origin] += played
        return limiter.limited(total)[start - first : stop - first]

    def stream(self, cues: Iterable[SoundCue], start: int, stop: int) -> Iterator[Samples]:
        """The same as `mix`, a block at a time."""
        waiting = sorted(cues, key=_first_heard)[::-1]
        near: list[SoundCue] = []
        for first in range(start, stop, _BLOCK):
            last = min(stop, first + _BLOCK)
            while waiting and _first_heard(waiting[-1]) < last + LOOK_AHEAD:
                near.append(waiting.pop())
            near = [cue for cue in near if cue.stop > first - LOOK_BEHIND]
            yield self.mix(near, first, last)

    def _played(self, cue: SoundCue, start: int, stop: int) -> Samples:
        """A stretch of one cue, counted from its own start."""
        gain = np.full(1, cue.volume) if cue.levels is None else cue.volume * cue.levels.between(start, stop)
        length, buffer = cue.stop - cue.start, self._buffer(cue.sound)
        first, last = cue.part or (0, buffer.length)
        for silent_at, fade in (
            (0, max(cue.fade_in, DECLICK if first else 0)),
            (cue.skip, DECLICK if cue.skip else 0),
            (length, max(cue.fade_out, DECLICK if cue.is_cut or last < buffer.length else 0)),
        ):
            if fade and start - fade < silent_at < stop + fade:
                gain = gain * np.minimum(1, np.abs(np.arange(start, stop) - silent_at) / fade)
        return buffer.looped(start, stop - start, first, last) * gain.astype(np.float32)[:, None]


def _first_heard(cue: SoundCue) -> int:
    return cue.start + cue.skip
