"""Decoded sounds that can be read anywhere, and take little memory however long they are."""

from __future__ import annotations

import weakref
from tempfile import SpooledTemporaryFile

import numpy as np

from gaffe._base.samples import Samples, silence
from gaffe._display.sounds import RATE, in_samples
from gaffe._media.audio.sounds import Sound

_BYTES_A_SAMPLE = 8
_BYTES_IN_MEMORY = 2_000_000


class SoundBuffer:
    """Decodes from the start, as far as it is read: seeking in a compressed file is not exact."""

    def __init__(self, sound: Sound) -> None:
        self.length = max(1, in_samples(sound.duration))
        self._blocks, self._decoded = sound.blocks(RATE), 0
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def looped(self, start: int, count: int, first: int, last: int) -> Samples:
        """`count` samples of the stretch from `first` up to `last`, repeated without end."""
        length = last - first
        start %= length
        if start + count <= length:
            return self._read(first + start, count)
        if count >= length:
            return self._read(first, length)[np.arange(start, start + count) % length]
        head = length - start
        return np.concatenate([self._read(first + start, head), self._read(first, count - head)])

    def _read(self, start: int, count: int) -> Samples:
        self._file.seek(self._decoded * _BYTES_A_SAMPLE)
        while self._decoded < start + count:
            block = next(self._blocks, None)
            if block is None:  # resampling may round the length down
                block = silence(start + count - self._decoded)
            self._file.write(block.tobytes())
            self._decoded += len(block)
        self._file.seek(start * _BYTES_A_SAMPLE)
        return np.frombuffer(self._file.read(count * _BYTES_A_SAMPLE), np.float32).reshape(count, 2)
