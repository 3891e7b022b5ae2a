"""Shapes from loudness and spectrum, which need no language.

The jaw opens with the first formant, round lips pull the second down, and closed ones leave only a hum.
Each is judged against the speaker's own range, so the microphone and the voice's pitch matter little.
"""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gaffe._media.lips.timing import STEPS_A_SECOND
from gaffe._media.mouth_cues import REST
from gaffe._media.sounds import Samples

RATE = 16_000
STEP = RATE // STEPS_A_SECOND
_WINDOW = 400
_STEPS_AT_ONCE = 4096
# In Hz: the hum of the voice, an open jaw, a round mouth, a spread one, and hiss.
_BAND_EDGES = (120, 480, 1000, 1600, 3400, 7800)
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
    hum, jaw, back, front, hiss = bands.T
    loud = np.percentile(level[sounding], 90)
    hissing = _decibels(hiss + front) - _decibels(hum + jaw) > 3
    vowels = sounding & ~hissing & (level > loud - 12)
    if not vowels.any():
        return "".join(np.where(sounding, "B", REST))

    def against_vowels(measure: _Levels, percentile: float) -> _Levels:
        return measure - float(np.percentile(measure[vowels], percentile))

    opening = against_vowels(_decibels(jaw + back), 90)
    brightness = against_vowels(_decibels(front + hiss) - _decibels(hum + jaw), 50)
    escaping = against_vowels(_decibels(jaw + back + front + hiss) - _decibels(hum), 50)
    # However narrow its vowel, a syllable opens the mouth at its peak.
    peak = level > sliding_window_view(np.pad(level, _SYLLABLE // 2, "edge"), _SYLLABLE).max(axis=1) - 3
    choices = {
        REST: ~sounding,
        "A": (escaping < -12) & (brightness < -2) & (level > loud - 22),
        "F": (brightness < -6) & (opening < -9) & (level > loud - 14),
        "B": hissing | ((opening < -15) & ~(peak & (level > loud - 16))),
        "E": brightness < -6,
        "D": opening > -4,
    }
    return "".join(np.select(list(choices.values()), list(choices), "C"))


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
    threshold = max(_SILENCE_DB, loud - 38, min(room + 8, loud - 16))
    above = level > threshold
    stretch = np.cumsum(~above)
    return above & np.isin(stretch, stretch[level > threshold + 8])


def _decibels(power: _Levels) -> _Levels:
    return 10 * np.log10(power + 1e-14)
