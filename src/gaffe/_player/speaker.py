"""Streams samples through pygame's mixer, which holds one sound that plays and one that waits."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pygame

from gaffe._base.samples import Samples, silence
from gaffe._display.sounds import RATE

# In samples: the least that is handed over at once, and the silence ahead of it that absorbs late frames.
_BLOCK, _SLACK = RATE * 30 // 1000, RATE * 30 // 1000
_DEVICE_BUFFER = 512
_FLOAT32 = 32
_STDERR = 2


class Speaker:
    """Plays a stream of samples. It is silent where there is no audio device."""

    def __init__(self) -> None:
        self._waiting = silence()
        self._channel: pygame.mixer.Channel | None = None
        self._is_idle = True
        with suppress(pygame.error), _without_stderr():
            pygame.mixer.init(RATE, _FLOAT32, 2, _DEVICE_BUFFER, allowedchanges=0)
            self._channel = pygame.mixer.Channel(0)

    def play(self, samples: Samples) -> None:
        """Follows on from the samples before. What the device is too far behind to play is dropped."""
        if self._channel is None:
            return
        self._waiting = np.concatenate([self._waiting[-2 * _BLOCK :], samples])
        was_idle, self._is_idle = self._is_idle, not self._channel.get_busy()
        # The channel is idle for a moment between two sounds. If it stays so, pygame has missed the
        # one that waits, as it does when that is queued just as the other ends.
        if len(self._waiting) < _BLOCK or (self._channel.get_queue() and not (was_idle and self._is_idle)):
            return
        if self._is_idle:
            self._channel.play(_sound(np.pad(self._waiting, ((_SLACK, 0), (0, 0)))))
        else:
            self._channel.queue(_sound(self._waiting))
        self._waiting = self._waiting[:0]


def _sound(samples: Samples) -> pygame.mixer.Sound:
    return pygame.mixer.Sound(buffer=samples.tobytes())


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Hides standard error, to which ALSA writes directly when it finds no device."""
    kept = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(kept, _STDERR)
        os.close(kept)
