"""Brings arrays into the form in which kernels, which check no bounds, read them."""

from __future__ import annotations

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._base.geometry import Floats
from gaffe._jit.kernels import Canvas, Table


def as_table(values: Floats, rows: int, columns: int) -> Table:
    if values.shape != (rows, columns):
        raise ValueError(f"expected {rows} × {columns} numbers, not the shape {values.shape}")
    return np.ascontiguousarray(values, np.float64)


def packed(pixels: Pixels) -> Canvas:
    """Each pixel as one word, with red in its lowest byte."""
    return np.ascontiguousarray(pixels).view(np.uint32)[:, :, 0]
