"""The kinds of argument that only simulations need."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from numba import types
from numpy.typing import NDArray

Pair = Annotated[complex, types.complex128]
Range = Annotated[tuple[float, float], types.UniTuple(types.float64, 2)]
Pairs = Annotated[NDArray[np.complex128], types.Array(types.complex128, 1, "C", readonly=True)]
IndexTable = Annotated[NDArray[np.int64], types.Array(types.int64, 2, "C", readonly=True)]
# A table that the kernel writes to.
Slate = Annotated[NDArray[np.float64], types.Array(types.float64, 2, "C")]
