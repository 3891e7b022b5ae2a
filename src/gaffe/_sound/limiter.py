"""Turns a mix down, smoothly, around the places where it would clip.

The gain depends only on a fixed stretch around each sample, so mixing can start anywhere.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaffe._base.samples import Samples
from gaffe._display.sounds import RATE

# Peaks are looked for in cells of a millisecond, and the times below are in cells.
CELL = RATE // 1000
_ATTACK = 4
_HOLD = 30  # longer than a bass note's period, which would otherwise be distorted
_RELEASE = 150
BEFORE, AFTER = (_HOLD + _RELEASE) * CELL, (_ATTACK + 1) * CELL
# Encoders overshoot a little, so what has to come down goes well under 1.
_CEILING = 0.9


def limited(mix: Samples) -> Samples:
    """`mix` is whole cells. Its first BEFORE and last AFTER samples are only looked at, and left off."""
    wanted = mix[BEFORE:-AFTER]
    peaks = np.abs(mix).reshape(-1, 2 * CELL).max(axis=1)
    if peaks.max() <= 1:
        return wanted
    cuts = np.where(peaks > 1, 1 - _CEILING / np.maximum(peaks, 1, dtype=np.float64), 0)
    release, attack = np.arange(_RELEASE) / _RELEASE, np.arange(_ATTACK, 0, -1) / _ATTACK
    reach = np.concatenate([release, np.ones(_HOLD), attack])
    edges = 1 - (sliding_window_view(cuts, len(reach)) * reach).max(axis=1)[: len(wanted) // CELL + 1]
    slopes = edges[:-1, None] + np.diff(edges)[:, None] * (np.arange(CELL) / CELL)
    gains: Samples = slopes.reshape(-1, 1).astype(np.float32)
    return wanted * gains
