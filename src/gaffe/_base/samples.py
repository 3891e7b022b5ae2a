"""Sound in memory."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

# n × 2 where it is stereo. Full scale is ±1.
Samples = NDArray[np.float32]


def silence(count: int = 0) -> Samples:
    return np.zeros((count, 2), np.float32)
