"""Pairs the points of two paths, so that a straight way from each to its partner turns one into the other.

A path is taken apart into blobs, each an outer ring with its holes. Two rings run the same way round, start
where they are most alike, and are then aligned edge by edge, so that neither twists.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Matrix, Pair, Pairs
from gaffe._media.paths.curves import Path
from gaffe._media.paths.outlines import polylines

_SAMPLES = 72
# In the alignment, the costs of unlike directions and of standing still, against a squared distance in boxes.
_TURNING_COST, _WAITING_COST = 0.06, 0.02
_CORNER_RAD = 0.6


class Blob(NamedTuple):
    """A closed outer ring runs clockwise, and its holes the other way. No ring repeats its first point."""

    outer: Pairs
    holes: tuple[Pairs, ...] = ()
    closed: bool = True


class RingPair(NamedTuple):
    """As many points at the start as at the end. `grows` is 1 for a hole that opens, -1 if it closes."""

    start: Pairs
    end: Pairs
    closed: bool = True
    grows: int = 0


@lru_cache(maxsize=2048)
def blobs_of(path: Path, scale: float, is_filled: bool) -> tuple[Blob, ...]:
    """Smooth at `scale`. A path that `is_filled` has its open contours closed."""
    blobs, rings = list[Blob](), list[Pairs]()
    for points, closed in polylines(path, scale):
        ring = points[:-1] if len(points) > 1 and abs(points[0] - points[-1]) < 1e-9 else points
        if (closed or is_filled) and _area(ring):
            rings.append(ring)
        elif len(points) > 1:
            blobs.append(Blob(points, closed=False))
    rings.sort(key=lambda ring: -abs(_area(ring)))
    boxes = np.array(
        [(ring.real.min(), ring.imag.min(), -ring.real.max(), -ring.imag.max()) for ring in rings]
    )
    holes: dict[int, list[Pairs]] = {}
    for number, ring in enumerate(rings):
        near = np.flatnonzero((boxes[:number] <= boxes[number]).all(axis=1)).tolist()
        around = next((each for each in reversed(near) if _holds(rings[each], ring[0])), None)
        if around is not None and around in holes and _area(rings[around]) * _area(ring) < 0:
            holes[around].append(_turning(ring, -1))
        else:
            holes[number] = []
    return (*(Blob(_turning(rings[number], 1), tuple(own)) for number, own in holes.items()), *blobs)


def placed(blobs: Sequence[Blob], matrix: Matrix) -> list[Blob]:
    across, down = complex(matrix.xx, matrix.yx), complex(matrix.xy, matrix.yy)
    way, shift = -1 if matrix.determinant < 0 else 1, complex(matrix.dx, matrix.dy)

    def ring(points: Pairs) -> Pairs:
        return (points.real * across + points.imag * down + shift)[::way]

    return [Blob(ring(outer), tuple(map(ring, holes)), closed) for outer, holes, closed in blobs]


def alike(first: Sequence[Blob], last: Sequence[Blob]) -> Iterator[RingPair]:
    """For two placings of the same blobs."""
    for start, end in zip(first, last, strict=True):
        yield RingPair(start.outer, end.outer, start.closed)
        yield from map(RingPair, start.holes, end.holes)


def paired(first: Sequence[Blob], last: Sequence[Blob]) -> Iterator[RingPair]:
    """Each blob goes to one of like place and size. Where one side has fewer, those split, or merge."""
    if len(first) > len(last):
        yield from (RingPair(end, start, closed, -grows) for start, end, closed, grows in paired(last, first))
        return
    (ours, our_sizes), (theirs, their_sizes) = _places_and_sizes(first), _places_and_sizes(last)
    partners = dict[int, int]()
    is_taken = np.zeros(len(last), bool)
    for number in np.argsort(-our_sizes, kind="stable").tolist():
        costs = np.abs(theirs - ours[number]) + np.abs(their_sizes - our_sizes[number])
        partners[chosen := int(np.where(is_taken, np.inf, costs).argmin())], is_taken[chosen] = number, True
    for number, blob in enumerate(last):
        partner = partners.get(number, int(np.abs(ours - theirs[number]).argmin()))
        yield from _paired_blobs(first[partner], blob)


def _places_and_sizes(blobs: Sequence[Blob]) -> tuple[Pairs, Floats]:
    """As shares of the box around them all."""
    middle, size = _box(np.concatenate([blob.outer for blob in blobs]))
    boxes = np.array([_box(blob.outer) for blob in blobs])
    return _stretched(boxes[:, 0] - middle, size), np.abs(boxes[:, 1]) / abs(size)


def _paired_blobs(first: Blob, last: Blob) -> Iterator[RingPair]:
    if not (first.closed or last.closed):
        yield RingPair(*_paired_lines(first.outer, last.outer), closed=False)
        return
    # A line is a ring that comes back the way it went.
    start, end = _paired_rings(
        *(ring if closed else np.concatenate((ring, ring[-2:0:-1])) for ring, _, closed in (first, last))
    )
    yield RingPair(start, end)
    left = list(last.holes)
    for hole in first.holes:
        carried = _carried(hole, start, end)
        middle = _box(carried)[0]
        gaps = [
            abs(_box(other)[0] - middle) / (abs(_box(other)[1]) + abs(_box(carried)[1])) for other in left
        ]
        if gaps and min(gaps) < 0.2:
            yield RingPair(*_paired_rings(hole, left.pop(gaps.index(min(gaps)))))
        else:
            yield RingPair(hole, carried, grows=-1)
    yield from (RingPair(_carried(hole, end, start), hole, grows=1) for hole in left)


def _carried(points: Pairs, start: Pairs, end: Pairs) -> Pairs:
    """Where points inside a ring go as that turns into another, by their mean value coordinates."""
    step = max(1, len(start) * len(points) // 200_000)
    spokes = start[::step] - points[:, None] + 1e-9j
    halves = np.tan(np.angle(np.roll(spokes, -1, axis=1) / spokes) / 2 * (1 - 1e-9))
    weights = (halves + np.roll(halves, 1, axis=1)) / np.abs(spokes)
    sums = weights.sum(axis=1)
    return np.asarray((weights * end[::step]).sum(axis=1) / np.where(sums, sums, 1))


def _paired_lines(first: Pairs, last: Pairs) -> tuple[Pairs, Pairs]:
    if (np.conj(first[-1] - first[0]) * (last[-1] - last[0])).real < 0:
        last = last[::-1]
    ours, theirs = _shares(first), _shares(last)
    both = np.union1d(ours, theirs)
    return np.interp(both, ours, first), np.interp(both, theirs, last)


def _paired_rings(first: Pairs, last: Pairs) -> tuple[Pairs, Pairs]:
    """Both keep all their own corners, and each gains a point for every corner of the other."""
    rings = [np.append(ring, ring[0]) for ring in (first, last)]
    # Each is compared as it would fill a square, so a wide shape meets a tall one corner to corner.
    squared = [_stretched(ring - _box(ring)[0], _box(ring)[1]) for ring in rings]
    shares, steps = [_shares(ring) for ring in squared], np.arange(_SAMPLES) / _SAMPLES
    ours, theirs = (np.interp(steps, own, ring) for own, ring in zip(shares, squared, strict=True))
    likeness = np.fft.ifft(np.conj(np.fft.fft(ours)) * np.fft.fft(theirs)).real
    shift = int(likeness.round(9).argmax())
    middles, leads = _aligned(ours, np.roll(theirs, -shift))
    knots = np.stack([middles - leads, middles + leads + shift / _SAMPLES])
    knots = _with_corners(knots, _corners(rings[0], shares[0]), _corners(rings[1], shares[1]))
    along = knots.sum(axis=0)
    offsets = 0.0, float(np.interp(0.0, knots[0], knots[1]))
    own = [(each[:-1] - offset) % 1 + offset for each, offset in zip(shares, offsets, strict=True)]
    both = np.union1d(np.interp(own[0], knots[0], along), np.interp(own[1], knots[1], along))
    start, end = (np.interp(np.interp(both, along, knots[n]) % 1, shares[n], rings[n]) for n in (0, 1))
    return start, end


def _aligned(first: Pairs, last: Pairs) -> tuple[Floats, Floats]:
    """Dynamic time warping. For shares of the way round: how far the last is ahead and the first behind."""
    first, last = np.append(first, first[0]), np.append(last, last[0])
    ours, theirs = (np.exp(1j * np.angle(np.gradient(ring))) for ring in (first, last))
    costs = np.abs(first[:, None] - last) ** 2 + _TURNING_COST * np.abs(ours[:, None] - theirs) ** 2
    sums = (costs + _WAITING_COST).cumsum(axis=1)
    totals = sums.copy()
    for row in range(1, len(first)):
        entering = totals[row - 1] + costs[row] + _WAITING_COST
        entering[1:] = np.minimum(entering[1:], totals[row - 1, :-1] + 2 * costs[row, 1:])
        totals[row] = np.minimum.accumulate(entering - sums[row]) + sums[row]
    i = j = _SAMPLES
    way, table = [(i, j)], totals.tolist()
    while i and j:
        _, i, j = min(
            (table[i - 1][j - 1] + costs.item(i, j), i - 1, j - 1),
            (table[i - 1][j] + _WAITING_COST, i - 1, j),
            (table[i][j - 1] + _WAITING_COST, i, j - 1),
        )
        way.append((i, j))
    rows, columns = np.array([(0, 0), *reversed(way)]).T / _SAMPLES
    middles = np.arange(_SAMPLES) / _SAMPLES
    leads = np.interp(middles, (rows + columns) / 2, (columns - rows) / 2)
    # Smoothed, and held back a little, so that neither ring ever quite stands still.
    return middles, 0.95 * (np.roll(leads, 1) + 2 * leads + np.roll(leads, -1)) / 4


def _corners(ring: Pairs, shares: Floats) -> Floats:
    headings = np.exp(1j * np.angle(np.diff(ring)))
    return np.asarray(shares[:-1][np.abs(np.angle(headings / np.roll(headings, 1))) > _CORNER_RAD])


def _with_corners(knots: Floats, ours: Floats, theirs: Floats) -> Floats:
    """Pairs of shares, over three rounds. Corners that nearly meet are made to, so they stay sharp."""

    def in_rounds(once: Floats) -> Floats:
        return np.concatenate([once + turn for turn in (-1, 0, 1, 2)], axis=1)

    near, whole = 1.5 / _SAMPLES, in_rounds(knots)
    meetings: list[tuple[float, float]] = []
    for corner in ours.tolist() if len(theirs) else ():
        reached = float(np.interp(corner, *whole))
        gaps = (theirs - reached + 0.5) % 1 - 0.5
        met = reached + float(gaps[np.abs(gaps).argmin()])
        if abs(met - reached) < near and (
            not meetings or meetings[-1][1] + 1e-9 < met < meetings[0][1] + 1 - 1e-9
        ):
            meetings.append((corner, met))
    if not meetings:
        return whole
    fixed = in_rounds(np.array(meetings).T)
    # A knot stays only if it lies between the same two meetings on both rings.
    keeps = np.searchsorted(fixed[0], whole[0] + 1e-9) == np.searchsorted(fixed[1], whole[1] - 1e-9)
    keeps &= np.searchsorted(fixed[0], whole[0] - 1e-9) == np.searchsorted(fixed[1], whole[1] + 1e-9)
    return np.sort(np.concatenate([whole[:, keeps], fixed], axis=1), axis=1)


def _shares(points: Pairs) -> Floats:
    """Of the whole length, at each point."""
    along = np.concatenate(([0.0], (np.abs(np.diff(points)) + 1e-12).cumsum()))
    return np.asarray(along / along[-1])


def _box(points: Pairs) -> tuple[Pair, Pair]:
    """Its middle and its size. A thin one counts as somewhat thicker."""
    low, high = complex(points.real.min(), points.imag.min()), complex(points.real.max(), points.imag.max())
    least = 0.05 * abs(high - low) + 1e-9
    return (low + high) / 2, complex(max((high - low).real, least), max((high - low).imag, least))


def _stretched(points: Pairs, size: Pair) -> Pairs:
    return np.asarray(points.real / size.real + 1j * points.imag / size.imag)


def _area(ring: Pairs) -> float:
    """Positive if it runs clockwise."""
    return float((np.conj(ring - ring[0]) * (np.roll(ring, -1) - ring[0])).imag.sum()) / 2


def _turning(ring: Pairs, sense: int) -> Pairs:
    return ring if _area(ring) * sense > 0 else ring[::-1]


def _holds(ring: Pairs, point: Pair) -> bool:
    spokes = ring - point + 1e-9j
    return bool(abs(np.angle(np.roll(spokes, -1) / spokes).sum()) > np.pi)
