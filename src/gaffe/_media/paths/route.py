"""Places on a path by arc length."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Pair, angle_of
from gaffe._media.paths.curves import Contour, Cubic, Path, piece, point_at, velocity_at

# Each curve is measured in this many spans, each by Gauss's three-point rule: (place, weight).
_SPANS = 64
_GAUSS = ((0.5 - math.sqrt(0.15), 5 / 18), (0.5, 8 / 18), (0.5 + math.sqrt(0.15), 5 / 18))


class Route:
    """A path travelled at constant speed. The gap between two contours is a jump, and has no length."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._cubics: list[Cubic] = []
        self._owners: list[int] = []
        for owner, contour in enumerate(path.contours):
            moving = [cubic for cubic in contour.cubics if cubic.count(cubic[0]) < 4]
            self._cubics += moving
            self._owners += [owner] * len(moving)
        controls = np.array(self._cubics, dtype=np.complex128).reshape(-1, 4)
        velocities = np.einsum("ij,jk->ik", controls[:, 1:] - controls[:, :-1], _velocity_weights())
        self._velocities = velocities.reshape(-1, len(_GAUSS))
        spans = np.abs(self._velocities).dot([weight / _SPANS for _, weight in _GAUSS])
        self._distances: list[float] = [0.0, *spans.cumsum().tolist()]
        self.length = self._distances[-1]

    def at(self, share: float) -> tuple[Pair, float]:
        """The point at a share of the length, held within 0 to 1, and the heading there in radians.

        The heading counts whole turns, so it jumps only at a corner, and by at most half a turn.
        """
        if not self.length:
            return (self._path.contours[0].cubics[0][0] if self._path.contours else 0j), 0.0
        span, t = self._locate(share, arriving=share >= 1)
        cubic, near = self._cubics[span // _SPANS], self._headings[span]
        # A curve whose handle lies on its end stands still there, but not just inside.
        velocity = velocity_at(cubic, min(max(t, 1e-9), 1 - 1e-9))
        turn = math.remainder(angle_of(velocity) - near, math.tau) if velocity else 0
        return point_at(cubic, t), near + turn

    def between(self, start: float, end: float) -> Path:
        """The part from one share of the length to a greater one."""
        first, start_t = self._locate(start, arriving=False)
        last, end_t = self._locate(end, arriving=True)
        first, last = first // _SPANS, last // _SPANS
        kept: dict[int, list[Cubic]] = {}
        for index in range(first, last + 1):
            cubic = self._cubics[index]
            if index in (first, last):
                cubic = piece(cubic, start_t if index == first else 0, end_t if index == last else 1)
            kept.setdefault(self._owners[index], []).append(cubic)
        cut = (self._owners[first] if start > 0 else None, self._owners[last] if end < 1 else None)
        contours = [
            Contour(tuple(cubics), self._path.contours[owner].closed and owner not in cut)
            for owner, cubics in kept.items()
        ]
        return Path(tuple(contours), self._path.sharp)

    @cached_property
    def _headings(self) -> list[float]:
        return list(np.unwrap(np.angle(self._velocities[:, 1])).tolist())

    def _locate(self, share: float, arriving: bool) -> tuple[int, float]:
        """A span, and the parameter on its curve. Where two spans meet, `arriving` picks the earlier."""
        distance = min(max(share, 0.0), 1.0) * self.length
        after = (bisect_left if arriving else bisect_right)(self._distances, distance)
        span = min(max(after, 1), len(self._distances) - 1) - 1
        cubic, first = self._cubics[span // _SPANS], span % _SPANS / _SPANS
        wanted, whole = distance - self._distances[span], self._distances[span + 1] - self._distances[span]
        low, high = first, first + 1 / _SPANS
        t = first + (wanted / whole / _SPANS if whole else 0)
        # Newton's method, which halves its bracket instead where the curve nearly stops.
        for _ in range(30):
            error = _length(cubic, first, t) - wanted
            if abs(error) <= 1e-7 * whole:
                break
            low, high = (low, t) if error > 0 else (t, high)
            speed = abs(velocity_at(cubic, t))
            t = t - error / speed if speed and low < t - error / speed < high else (low + high) / 2
        return span, t


def trimmed(path: Path, start: float, end: float) -> Path:
    """The part of a path between two shares of its length. It is empty unless `start` is less than `end`."""
    start, end = max(start, 0.0), min(end, 1.0)
    if not start < end:
        return Path()
    if (start, end) == (0, 1) or not measured(path).length:
        return path
    return measured(path).between(start, end)


@lru_cache(maxsize=1024)
def measured(path: Path) -> Route:
    return Route(path)


def _length(cubic: Cubic, start: float, end: float) -> float:
    step = end - start
    return step * sum(weight * abs(velocity_at(cubic, start + step * place)) for place, weight in _GAUSS)


@cache
def _velocity_weights() -> NDArray[np.complex128]:
    t = np.add.outer(np.arange(_SPANS), [place for place, _ in _GAUSS]).ravel() / _SPANS
    return np.array([3 * (1 - t) ** 2, 6 * (1 - t) * t, 3 * t * t], dtype=np.complex128)
