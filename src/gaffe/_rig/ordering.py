"""Orders limbs by their depth."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from gaffe._base.geometry import Floats
from gaffe._rig.tracks import held, smoothed

# One limb must be this far past another, in leg lengths, before they change places.
_MARGIN = 0.06
_CALM_SECONDS = 0.06


def ranks(depths: list[Floats], step: float) -> list[Floats]:
    """Whole numbers in the order of the depths, nearest greatest, where the trunk has depth and rank 0."""
    calm = [np.zeros_like(depths[0]), *(smoothed(depth, _CALM_SECONDS / step) for depth in depths)]
    passed = np.zeros((len(calm), len(calm[0])))
    for first, second in combinations(range(len(calm)), 2):
        lead = calm[second] - calm[first]
        ahead = held(lead, np.abs(lead) > _MARGIN) >= 0
        passed[second] += ahead
        passed[first] += ~ahead
    places = np.argsort(np.argsort(passed, axis=0, kind="stable"), axis=0).astype(np.float64)
    return list(places[1:] - places[0])
