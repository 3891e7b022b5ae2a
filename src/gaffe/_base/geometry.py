"""Points and affine maps of the plane. x runs right, y runs down, a positive angle turns clockwise."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]

# A pair (x, y) is x + yj: it adds, scales and in-betweens as a number does.
Pair = complex
Pairs = NDArray[np.complex128]


class Matrix(NamedTuple):
    """Maps (x, y) to (xx·x + xy·y + dx, yx·x + yy·y + dy). An array row holds the six in this order."""

    xx: float = 1.0
    xy: float = 0.0
    dx: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    dy: float = 0.0

    @staticmethod
    def placing(offset: Pair, scale: Pair = 1 + 1j) -> Matrix:
        """Scales about the origin, then moves by `offset`."""
        return Matrix(scale.real, 0.0, offset.real, 0.0, scale.imag, offset.imag)

    def __matmul__(self, inner: Matrix) -> Matrix:
        a, b, c, d, e, f = self
        g, h, i, j, k, m = inner
        xx, xy, yx, yy = a * g + b * j, a * h + b * k, d * g + e * j, d * h + e * k
        # A named tuple's own constructor would take as long as the arithmetic.
        return tuple.__new__(Matrix, (xx, xy, a * i + b * m + c, yx, yy, d * i + e * m + f))

    def apply(self, point: Pair) -> Pair:
        (xx, xy, dx, yx, yy, dy), x, y = self, point.real, point.imag
        return complex(xx * x + xy * y + dx, yx * x + yy * y + dy)

    def apply_all(self, points: Floats) -> Floats:
        """Maps an n × 2 array."""
        (xx, xy, dx, yx, yy, dy), x, y = self, points[:, 0], points[:, 1]
        mapped = np.empty((len(points), 2))
        mapped[:, 0], mapped[:, 1] = xx * x + xy * y + dx, yx * x + yy * y + dy
        return mapped

    @property
    def determinant(self) -> float:
        return self.xx * self.yy - self.xy * self.yx

    def inverse(self) -> Matrix:
        """Raises ZeroDivisionError when the map flattens the plane."""
        a, b, c, d, e, f = self
        k = 1 / self.determinant
        return Matrix(e * k, -b * k, (b * f - c * e) * k, -d * k, a * k, (c * d - a * f) * k)


@dataclass(frozen=True, eq=False)
class Outline:
    """Closed polygons. Polygon i is `points[ends[i - 1] : ends[i]]`; `points` is n × 2 and contiguous."""

    points: Floats
    ends: Indices
    even_odd: bool = False

    @staticmethod
    def of(*polygons: Floats, even_odd: bool = False) -> Outline:
        points = np.concatenate([np.empty((0, 2)), *polygons])
        return Outline(points, np.cumsum([len(polygon) for polygon in polygons], dtype=np.int32), even_odd)

    @staticmethod
    def box(corner: Pair, size: Pair) -> Outline:
        return Outline.of(as_points([corner, corner + size.real, corner + size, corner + size.imag * 1j]))

    @cached_property
    def as_box(self) -> tuple[float, ...] | None:
        """Left, top, right and bottom, if it is one upright rectangle."""
        if len(self.ends) != 1 or not 4 <= len(self.points) <= 5:
            return None
        xs, ys = self.points.T.tolist()
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        doubled_area = sum(xs[n - 1] * ys[n] - ys[n - 1] * xs[n] for n in range(len(xs)))
        fills_its_box = abs(doubled_area) >= (2 - 1e-12) * (right - left) * (bottom - top)
        return (left, top, right, bottom) if fills_its_box else None

    @cached_property
    def digest(self) -> bytes:
        return sha256(
            b"%d %d " % (self.even_odd, len(self.ends)) + bytes(self.ends) + bytes(self.points)
        ).digest()


def as_points(pairs: Sequence[Pair] | Pairs) -> Floats:
    """Pairs as an n × 2 array."""
    return np.array(pairs, dtype=np.complex128).view(np.float64).reshape(-1, 2)


def angle_of(pair: Pair) -> float:
    """In radians. `cmath.phase` would raise for an angle that is too small for a float."""
    return math.atan2(pair.imag, pair.real)
