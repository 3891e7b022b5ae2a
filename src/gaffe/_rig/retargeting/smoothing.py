"""Smoothing for values that are sampled at even steps of time."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pairs

# A bone that shows less than the first share of its length has no direction; from the second it is trusted.
_UNSEEN, _SEEN = 0.25, 0.55
_SWING_SECONDS = 0.07
_CLEARLY_TURNED = math.radians(125)


def smoothstep(values: Floats, low: float, high: float) -> Floats:
    """0 up to `low`, 1 from `high`, and smooth between."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def smoothed(values: Floats, steps: float) -> Floats:
    """A Gaussian blur with this deviation. It keeps a steady drift, and the first and last values."""
    reach = min(int(3 * steps) + 1, len(values) - 1)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / steps) ** 2)
    padded = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.asarray(np.convolve(padded, kernel / kernel.sum(), mode="valid"), dtype=np.float64)


def interpolated(values: Floats, known: NDArray[np.bool_]) -> Floats:
    """The known values, with straight lines across the gaps between them; zeros if none is known."""
    if not known.any():
        return np.zeros(len(values))
    return np.asarray(np.interp(np.arange(len(values)), np.flatnonzero(known), values[known]))


def steady_angle(seen: Pairs, step: float) -> Floats:
    """The direction of a bone, from its picture as a share of its length; `step` is in seconds.

    It is exact while the bone is in plain view, and swings evenly while the bone points at the camera.
    It is continuous, so it may wind past a whole turn.
    """
    shown = np.abs(seen)
    known = shown > _UNSEEN
    angle = np.angle(seen)
    angle[known] = np.unwrap(angle[known])
    angle, steps = interpolated(angle, known), _SWING_SECONDS / step
    uncertainty = np.clip(3 * smoothed(1 - smoothstep(shown, _UNSEEN, _SEEN), steps), 0, 1)
    return np.asarray(angle + uncertainty * (smoothed(angle, steps) - angle))


def forward_filled(values: Floats, known: NDArray[np.bool_]) -> Floats:
    """The known values, each kept up until the next. The first also stands for what comes before it."""
    return np.asarray(values[np.maximum.accumulate(np.where(known, np.arange(len(values)), known.argmax()))])


def whole_turns(angle: Floats) -> Floats:
    """The whole turns in a continuous angle, in radians. Hovering around a half turn does not count."""
    turns = np.round(angle / math.tau)
    stretches = np.cumsum(np.diff(turns, prepend=turns[0]) != 0)
    settled = stretches[np.abs(angle - math.tau * turns) < _CLEARLY_TURNED]
    return math.tau * forward_filled(turns, np.isin(stretches, settled))
