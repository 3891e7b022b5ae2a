"""How much of each pixel a polygon covers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Pairs

_ROWS_PER_PIXEL = 4


def coverage(corners: Pairs, height: int, width: int) -> NDArray[np.float32]:
    """From 0 to 1, even-odd, for the pixels from (0, 0) to (width, height)."""
    ends = np.roll(corners, -1)
    levels = (np.arange(height * _ROWS_PER_PIXEL) + 0.5) / _ROWS_PER_PIXEL
    first, after = np.sort(np.searchsorted(levels, [corners.imag, ends.imag]), axis=0)
    edge = np.repeat(np.arange(len(corners)), after - first)
    level = np.arange(len(edge)) + (after - np.cumsum(after - first))[edge]
    way = (ends - corners)[edge]
    x = np.clip(corners.real[edge] + (levels[level] - corners.imag[edge]) / way.imag * way.real, 0, width)
    order = np.lexsort((x, level))
    rows, x = level[order] // _ROWS_PER_PIXEL, x[order]
    # A level is crossed an even number of times, so the crossings go in and out in turn.
    sign, columns = (1 - 2 * (np.arange(len(x)) % 2)) / _ROWS_PER_PIXEL, x.astype(np.intp)
    changes = np.zeros((height, width + 2), np.float32)
    np.add.at(changes, (rows, columns), sign * (1 - x + columns))
    np.add.at(changes, (rows, columns + 1), sign * (x - columns))
    return changes.cumsum(axis=1, dtype=np.float32)[:, :width].clip(0, 1)
