"""How far the sounds that duck are turned down, around the lines that are said."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gaffe._display.sounds import RATE, SoundCue

# In samples. The hold and the slow release keep music from swelling between two lines.
ATTACK = RATE // 4
_HOLD = RATE // 4
_RELEASE = RATE * 3 // 4
TAIL = _HOLD + _RELEASE


def depth(cues: Iterable[SoundCue], start: int, stop: int, looks_ahead: bool) -> NDArray[np.float64]:
    """For each sample, from 0 far from any line to 1 during one. It changes smoothly.

    If it `looks_ahead`, it is 1 as a line begins; otherwise it only starts to rise then.
    """
    places, shares = np.arange(start, stop), np.zeros(stop - start)
    for cue in cues:
        rises = cue.start + cue.skip - ATTACK * looks_ahead
        if cue.is_speech and rises < stop and cue.stop + TAIL > start:
            ramps = np.minimum((places - rises) / ATTACK, (cue.stop + TAIL - places) / _RELEASE)
            shares = np.maximum(shares, np.minimum(1, ramps))
    return shares * shares * (3 - 2 * shares)
