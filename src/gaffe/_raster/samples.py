"""The points at which a pixel is probed where its coverage cannot be had as an area.

Sample k lies (k + ½) / SAMPLES down its pixel. No two share a row or a column.
"""

from __future__ import annotations

from gaffe._raster.jit import routine

SAMPLES = 32
_LATTICE_STEP = 13


@routine
def sample_x(sample: int) -> float:
    return ((sample * _LATTICE_STEP + 6 & SAMPLES - 1) + 0.5) / SAMPLES
