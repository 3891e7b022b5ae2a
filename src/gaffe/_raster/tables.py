"""Checks an item's arrays before a kernel, which checks no bounds, reads them."""

from __future__ import annotations

import numpy as np

from gaffe._base.geometry import Floats
from gaffe._jit.kernels import Table


def as_table(values: Floats, rows: int, columns: int) -> Table:
    if values.shape != (rows, columns):
        raise ValueError(f"expected {rows} × {columns} numbers, not the shape {values.shape}")
    return np.ascontiguousarray(values, np.float64)
