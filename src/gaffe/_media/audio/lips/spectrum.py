"""Shapes from loudness and spectrum, which need no language.

The jaw opens with the first formant, round lips pull the second down, and closed ones leave only a hum.
Each step takes the shape whose typical sound it is most like, whatever the level of the recording.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gaffe._base.samples import Samples
from gaffe._media.audio.lips.timing import STEPS_A_SECOND
from gaffe._media.audio.mouth_cues import REST

RATE = 16_000
STEP = RATE // STEPS_A_SECOND
_WINDOW = 400
_STEPS_AT_ONCE = 4096
# In Hz: the hum of the voice, an open jaw, a round mouth, a spread one, and hiss.
_BAND_EDGES = (120, 480, 1000, 1600, 3400, 7800)
# In dB: the jaw's band, the round and the spread one against the voice at its loudest; then how much
# rises above the hum, and how bright it is. They are rounded medians over the phonemes of three voices.
_TYPICAL = {
    "A": (-26, -38, -37, -15, -26),
    "B": (-29, -39, -28, -3, -9),
    "C": (-13, -27, -18, -3, -10),
    "D": (-5, -14, -16, 7, -9),
    "E": (-4, -18, -25, 5, -20),
    "F": (-15, -29, -33, -7, -26),
}
_USUAL_TREBLE_DB = -15
_TREBLE_SHARES = np.array([0, 0, 0.5, 1, 1])
_SILENCE_DB = -66
_SYLLABLE = 21  # steps
_Levels = NDArray[np.float64]


def shapes(voice: Samples) -> str:
    """One letter for each step."""
    bands = _band_powers(voice)
    level = _decibels(bands.sum(axis=1))
    sounding = _sounding(level)
    if not sounding.any():
        return REST * len(level)
    loud = np.percentile(level[sounding], 90)
    # A dull or a thin recording is evened out first.
    dullness = _USUAL_TREBLE_DB - (np.percentile(_decibels(bands[sounding, 3]), 90) - loud)
    hum, jaw, back, front, hiss = (bands * 10 ** (np.clip(dullness, -12, 12) * _TREBLE_SHARES / 10)).T
    brightness = _decibels(front + hiss) - _decibels(hum + jaw)
    escaping = _decibels(jaw + back + front + hiss) - _decibels(hum)
    strengths = [_decibels(band) - loud for band in (jaw + back, back, front)]
    traits = np.stack([*strengths, escaping, brightness], axis=1)
    distances = [np.square(traits - typical).sum(axis=1) for typical in _TYPICAL.values()]
    nearest = np.array(list(_TYPICAL))[np.argmin(distances, axis=0)]
    # However narrow its vowel, a syllable opens the mouth at its peak.
    peak = level > sliding_window_view(np.pad(level, _SYLLABLE // 2, "edge"), _SYLLABLE).max(axis=1) - 3
    exceptions = {
        REST: ~sounding,
        "B": (brightness > 3) | (level < loud - 24),
        "C": (nearest == "B") & peak & (level > loud - 12),
    }
    return "".join(np.select(list(exceptions.values()), list(exceptions), nearest))


def _band_powers(voice: Samples) -> _Levels:
    """Mean squares, (steps, bands), smoothed over three steps."""
    steps = len(voice) // STEP + 1
    windows = sliding_window_view(np.pad(voice, ((_WINDOW - STEP) // 2, _WINDOW)), _WINDOW)[::STEP][:steps]
    taper, edges = np.hanning(_WINDOW), np.array(_BAND_EDGES) * _WINDOW // RATE
    spectra = (
        np.abs(np.fft.rfft(windows[first : first + _STEPS_AT_ONCE] * taper)) ** 2
        for first in range(0, steps, _STEPS_AT_ONCE)
    )
    bands = np.concatenate([np.add.reduceat(each, edges, axis=1)[:, :-1] for each in spectra])
    padded = np.pad(bands * 2 / (_WINDOW * (taper**2).sum()), ((1, 1), (0, 0)), "edge")
    smoothed: _Levels = (padded[:-2] + 2 * padded[1:-1] + padded[2:]) / 4
    return smoothed


def _sounding(level: _Levels) -> NDArray[np.bool_]:
    """Stretches that rise above the room's noise, if they get well above it somewhere."""
    loud = np.sort(level)[-min(8, len(level))]
    room = np.percentile(level[level > -120], 10) if loud > -120 else loud
    threshold = max(_SILENCE_DB, loud - 38, min(room + 5, loud - 16))
    above = level > threshold
    stretch = np.cumsum(~above)
    return above & np.isin(stretch, stretch[level > max(threshold + 5, loud - 26)])


def _decibels(power: _Levels) -> _Levels:
    return 10 * np.log10(power + 1e-14)
