"""Paths as cubic Bézier curves, and the curves that make up lines and arcs."""

from __future__ import annotations

import math
from cmath import rect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gaffe._base.geometry import Matrix, Pair

Cubic = tuple[Pair, Pair, Pair, Pair]

# No coordinate or width goes beyond this, so that nothing made from them overflows.
FARTHEST = 1e12


class Contour(NamedTuple):
    """At least one curve, each starting where the last ends. A closed contour ends where it starts."""

    cubics: tuple[Cubic, ...]
    closed: bool


@dataclass(frozen=True)
class Path:
    """Contours, filled by the nonzero rule. A stroke keeps the right angles of a `sharp` path."""

    contours: tuple[Contour, ...] = ()
    sharp: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.contours)

    @cached_property
    def bounds(self) -> tuple[Pair, Pair]:
        """The least and greatest corners of the box that the curves touch; zero for an empty path."""
        cubics = [cubic for contour in self.contours for cubic in contour.cubics]
        xs = [x for a, b, c, d in cubics for x in _extremes(a.real, b.real, c.real, d.real)] or [0.0]
        ys = [y for a, b, c, d in cubics for y in _extremes(a.imag, b.imag, c.imag, d.imag)] or [0.0]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def bounded(length: float) -> float:
    """A length held between 0 and FARTHEST, since an ease may overshoot to below 0."""
    return min(length, FARTHEST) if length > 0 else 0.0


def line(start: Pair, end: Pair) -> Cubic:
    third = (end - start) / 3
    return start, start + third, end - third, end


def quadratic(start: Pair, control: Pair, end: Pair) -> Cubic:
    return start, start + (control - start) * (2 / 3), end + (control - end) * (2 / 3), end


def arc(
    start: Pair, end: Pair, radii: Pair, first_rad: float, sweep_rad: float, tilt: Pair = 1
) -> list[Cubic]:
    """The part of an ellipse that sweeps on from `start` to `end`. `tilt` is the unit vector of its x axis.

    Pieces of at most 45° stray from the ellipse by five millionths of its radius.
    """
    count = max(1, math.ceil(abs(sweep_rad) / (math.pi / 4) - 1e-9))
    step = sweep_rad / count
    handle = 4 / 3 * math.tan(step / 4)
    across, down = radii.real * tilt, radii.imag * tilt * 1j
    units = [rect(1, first_rad + step * i) for i in range(count + 1)]
    center = start - across * units[0].real - down * units[0].imag
    points = [start, *(center + across * unit.real + down * unit.imag for unit in units[1:-1]), end]
    handles = [(down * unit.real - across * unit.imag) * handle for unit in units]
    return [
        (points[i], points[i] + handles[i], points[i + 1] - handles[i + 1], points[i + 1])
        for i in range(count)
    ]


def point_at(cubic: Cubic, t: float) -> Pair:
    return _blossom(cubic, t, t, t)


def velocity_at(cubic: Cubic, t: float) -> Pair:
    a, b, c, d = cubic
    s = 1 - t
    return 3 * (s * s * (b - a) + 2 * s * t * (c - b) + t * t * (d - c))


def piece(cubic: Cubic, start: float, end: float) -> Cubic:
    """The curve between two of its parameters."""
    return (
        _blossom(cubic, start, start, start),
        _blossom(cubic, start, start, end),
        _blossom(cubic, start, end, end),
        _blossom(cubic, end, end, end),
    )


def _blossom(cubic: Cubic, t: float, u: float, v: float) -> Pair:
    """De Casteljau's construction, with its own parameter at each level."""
    a, b, c, d = cubic
    a, b, c = a + (b - a) * t, b + (c - b) * t, c + (d - c) * t
    a, b = a + (b - a) * u, b + (c - b) * u
    return a + (b - a) * v


def _extremes(a: float, b: float, c: float, d: float) -> Iterator[float]:
    """The ends of one coordinate of a cubic, and the values at which it turns back."""
    yield a
    yield d
    if (a <= b <= d and a <= c <= d) or (d <= b <= a and d <= c <= a):
        return
    square, half_linear, constant = d - a + 3 * (b - c), a - 2 * b + c, b - a
    discriminant = half_linear * half_linear - square * constant
    if discriminant < 0:
        return
    # This form of the roots stays exact as the square term vanishes.
    q = -half_linear - math.copysign(math.sqrt(discriminant), half_linear)
    for t in (q / square if square else 0, constant / q if q else 0):
        if 0 < t < 1:
            yield point_at((a, b, c, d), t).real


def transformed(path: Path, matrix: Matrix) -> Path:
    place = matrix.apply
    return Path(
        tuple(
            Contour(tuple((place(a), place(b), place(c), place(d)) for a, b, c, d in cubics), closed)
            for cubics, closed in path.contours
        )
    )
