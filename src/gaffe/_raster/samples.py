"""The points at which a pixel is probed where its coverage cannot be had as an area.

Sample k lies (k + ½) / SAMPLES down its pixel. No two share a row or a column.
"""

from __future__ import annotations

from gaffe._jit.kernels import routine
from gaffe._raster.lanes import Builder, Lanes

SAMPLES = 32
# Among the lattices that err least for a straight edge at any angle.
_LATTICE_START, _LATTICE_STEP = 18, 7


def sample_columns(builder: Builder) -> Lanes:
    """For each sample, the c for which it lies (c + ½) / SAMPLES across its pixel."""
    return Lanes.counting(builder, SAMPLES) * _LATTICE_STEP + _LATTICE_START & SAMPLES - 1


@routine
def sample_x(sample: int) -> float:
    return ((sample * _LATTICE_STEP + _LATTICE_START & SAMPLES - 1) + 0.5) / SAMPLES
