"""The kinds of argument that only simulations need."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

Pair = Annotated[complex, "complex128"]
Range = Annotated[tuple[float, float], "UniTuple(float64, 2)"]
Pairs = Annotated[NDArray[np.complex128], "Array(complex128, 1, 'C', readonly=True)"]
IndexTable = Annotated[NDArray[np.int64], "Array(int64, 2, 'C', readonly=True)"]
# A table that the kernel writes to.
Output = Annotated[NDArray[np.float64], "Array(float64, 2, 'C')"]
