"""Affine maps for compiled code, as six floats in the order of Matrix."""

from __future__ import annotations

from gaffe._jit.kernels import Table, Three, routine

Affine = tuple[float, float, float, float, float, float]


@routine
def placed(matrices: Table, index: int, view: Three) -> Affine:
    """One row of `matrices`, followed by a surface's view: its scale, left and top."""
    scale, left, top = view
    return (
        matrices[index, 0] * scale,
        matrices[index, 1] * scale,
        matrices[index, 2] * scale - left,
        matrices[index, 3] * scale,
        matrices[index, 4] * scale,
        matrices[index, 5] * scale - top,
    )


@routine
def inverted(matrix: Affine) -> Affine:
    """Not finite where the map flattens the plane."""
    a, b, c, d, e, f = matrix
    k = 1 / (a * e - b * d)
    return e * k, -b * k, (b * f - c * e) * k, -d * k, a * k, (c * d - a * f) * k


@routine
def composed(outer: Affine, inner: Affine) -> Affine:
    a, b, c, d, e, f = outer
    g, h, i, j, k, m = inner
    return a * g + b * j, a * h + b * k, a * i + b * m + c, d * g + e * j, d * h + e * k, d * i + e * m + f


@routine
def magnitude(matrix: Affine) -> float:
    """NaN if any entry is."""
    a, b, c, d, e, f = matrix
    return abs(a) + abs(b) + abs(c) + abs(d) + abs(e) + abs(f)
