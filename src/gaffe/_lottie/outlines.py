"""The outlines that one node has had, as paths: still ones stored once, and changing ones with keyframes."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from gaffe._base.geometry import Floats, Outline, Pairs, as_points
from gaffe._lottie import curves
from gaffe._lottie.keyframes import Json, Moments, Rows, digits_for, fixed

# In frame pixels: how far curves may stray from their polygon, and keyframes from the curves.
_CURVE_SLACK, _KEY_SLACK = 0.07, 0.1
# In frame pixels: two flattenings of one shape are no further apart.
_SAME_SHAPE = 0.12
# Memory holds all frames of one changing path at once.
LONGEST_RUN = 600
_SHORTEST_ALIKE = 6
_MOST_SAMPLES = 4000
_MOST_ISLANDS = 3000


class Paths(NamedTuple):
    """Paths that are filled together, at some `rows` of the moments."""

    rows: Rows
    paths: list[Json]


class PathFitter:
    """It keeps what it has fitted, since a film has the same letters and particles many times."""

    def __init__(self) -> None:
        self._fitted: dict[tuple[bytes, float], Pairs] = {}

    def paths(self, moments: Moments, outlines: Sequence[Outline], scales: Floats) -> Iterator[Paths]:
        """`scales` are in frame pixels for a unit, at each moment."""
        outlines = _finest(outlines, scales)
        polygons = {outline: _polygons(outline) for outline in dict.fromkeys(outlines)}
        still: dict[Outline, list[int]] = {}
        for rows in _runs(outlines, polygons):
            if len({outlines[row] for row in rows}) > 2:
                frames, at = [polygons[outlines[row]] for row in rows], np.array(rows)
                versions = zip(*frames, strict=True)
                yield Paths(at, [_changing(moments.only(at), each, scales[at]) for each in versions])
            else:
                for row in rows:
                    still.setdefault(outlines[row], []).append(row)
        # Letters that are typed one by one are each stored once, with the moments at which they show.
        shown: dict[bytes, tuple[list[Pairs], set[int]]] = {}
        for outline, rows in still.items():
            for island in _islands(polygons[outline]) if len(still) > 1 else [polygons[outline]]:
                key = b"".join(polygon.round(6).tobytes() for polygon in island)
                shown.setdefault(key, (island, set()))[1].update(rows)
        together: dict[tuple[int, ...], list[Pairs]] = {}
        for island, moments_shown in _without_coarser(list(shown.values()), scales):
            together.setdefault(tuple(sorted(moments_shown)), []).extend(island)
        for same, members in together.items():
            at = np.array(same)
            yield Paths(at, [self._still(polygon, float(scales[at].max())) for polygon in members])

    def _still(self, polygon: Pairs, scale: float) -> Json:
        slack = _CURVE_SLACK / 2 ** math.ceil(math.log2(scale) - 0.3)
        own = polygon - polygon[0]
        if (key := ((own.round(7) + 0j).tobytes(), slack)) not in self._fitted:
            self._fitted[key] = curves.fitted(own[None], np.array([slack]))[0]
        return {"ty": "sh", "ks": fixed(curves.bezier(self._fitted[key] + polygon[0], digits_for(slack)))}


def _polygons(outline: Outline) -> list[Pairs]:
    """Without points that repeat, and without polygons that are then too short to hold anything."""
    pieces = np.split(outline.points @ np.array([1, 1j]), outline.ends[:-1])
    kept = (each[np.abs(each - np.roll(each, -1)) > 1e-9] for each in pieces)
    return [each for each in kept if len(each) > 2]


def _finest(outlines: Sequence[Outline], scales: Floats) -> list[Outline]:
    """The stage flattens a shape anew as it grows on screen. The finest version stands in for the others."""
    known: dict[bytes, Outline] = {}
    outlines = [known.setdefault(each.digest, each) for each in outlines]
    largest: dict[Outline, float] = {}
    for outline, scale in zip(outlines, scales.tolist(), strict=True):
        largest[outline] = max(scale, largest.get(outline, 0))
    finer: dict[Outline, Outline] = {}
    for pair in dict.fromkeys(pairwise(outlines)):
        coarse, fine = sorted(pair, key=largest.__getitem__)
        is_zoomed = largest[fine] > largest[coarse] * 1.0001 and len(fine.ends) == len(coarse.ends)
        if is_zoomed and coarse not in finer and _are_alike(coarse, fine, _SAME_SHAPE / largest[coarse]):
            finer[coarse] = fine
    for outline in sorted(finer, key=largest.__getitem__, reverse=True):
        finer[outline] = finer.get(finer[outline], finer[outline])
    return [finer.get(each, each) for each in outlines]


def _without_coarser(
    islands: list[tuple[list[Pairs], set[int]]], scales: Floats
) -> list[tuple[list[Pairs], set[int]]]:
    """As `_finest`, for a letter that is typed at one scale and shown later at another."""
    islands = sorted((each for each in islands if each[0]), key=lambda each: -scales[list(each[1])].max())
    largest = [float(scales[list(rows)].max()) for _, rows in islands]
    if len(set(largest)) < 2:
        return islands
    outlines = [Outline.of(*map(as_points, polygons)) for polygons, _ in islands]
    boxes = KDTree([[*each.points.min(axis=0), *each.points.max(axis=0)] for each in outlines])
    kept: dict[int, tuple[list[Pairs], set[int]]] = {}
    for index, (polygons, rows) in enumerate(islands):
        slack = _SAME_SHAPE / largest[index]
        near = boxes.query_ball_point(boxes.data[index], slack, p=np.inf)
        finer = (
            each
            for each in near
            if each in kept and largest[each] > largest[index] and not kept[each][1] & rows
        )
        same = next((each for each in finer if _are_alike(outlines[index], outlines[each], slack)), index)
        kept.setdefault(same, (polygons, set()))[1].update(rows)
    return list(kept.values())


def _are_alike(one: Outline, other: Outline, slack: float) -> bool:
    """Whether each one's points lie on the other's sides."""
    if any(np.abs(end(one.points, 0) - end(other.points, 0)).max() > slack for end in (np.min, np.max)):
        return False
    polygons = _polygons(one), _polygons(other)
    if not (polygons[0] and polygons[1]):
        return True
    for points, sides in (polygons, polygons[::-1]):
        dense = np.concatenate([densified(each, 8 * slack) for each in sides])
        ways = np.concatenate([np.roll(each := densified(side, 8 * slack), -1) - each for side in sides])
        asked = np.concatenate(points)
        near = KDTree(as_points(dense + ways / 2)).query(as_points(asked), [1, 2, 3, 4, 5, 6])[1] % len(dense)
        moved, way = asked[:, None] - dense[near], ways[near]
        if np.abs(moved - way * np.clip((moved / way).real, 0, 1)).min(axis=1).max() > slack:
            return False
    return True


def densified(polygon: Pairs, step: float) -> Pairs:
    """With points added, so that no side is longer than `step`, as far as memory allows."""
    sides = np.roll(polygon, -1) - polygon
    counts = np.ceil(np.abs(sides) / max(step, np.abs(sides).sum() / _MOST_SAMPLES)).astype(np.intp)
    shares = (np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)) / counts.repeat(counts)
    return np.asarray(polygon.repeat(counts) + sides.repeat(counts) * shares)


def _runs(outlines: Sequence[Outline], polygons: dict[Outline, list[Pairs]]) -> Iterator[list[int]]:
    """Stretches of rows whose outlines can turn into each other.

    The best have equally many points, which then belong together. Others have equally many corners.
    """
    counts = {outline: tuple(map(len, each)) for outline, each in polygons.items()}

    @cache
    def corner_counts(outline: Outline) -> tuple[int, ...]:
        return tuple(len(curves.corners(each)) for each in polygons[outline])

    keys: list[Hashable] = []
    for count, run in groupby(outlines, counts.__getitem__):
        alike = list(run)
        is_long = len(alike) >= _SHORTEST_ALIKE or len(polygons) <= 2
        keys += [(is_long, count if is_long else corner_counts(each)) for each in alike]
    for _, rows in groupby(range(len(keys)), lambda row: (keys[row], row // LONGEST_RUN)):
        yield list(rows)


def _changing(moments: Moments, versions: Sequence[Pairs], scales: Floats) -> Json:
    if len(set(map(len, versions))) == 1:
        samples = np.array(versions)
    else:
        samples = _resampled(versions, 1 / float(scales.max()))
    return curves.path(moments, curves.fitted(samples, _CURVE_SLACK / scales), _KEY_SLACK / scales)


def _resampled(versions: Sequence[Pairs], step: float) -> Pairs:
    """Equally many points for each, evenly spaced from corner to corner."""
    rings = [np.append(each, each[0]) for each in versions]
    ways = [np.concatenate([[0], np.abs(np.diff(ring)).cumsum()]) for ring in rings]
    at_corners = np.array([way[curves.corners(each)] for way, each in zip(ways, versions, strict=True)])
    lengths = np.diff(at_corners).max(axis=0)
    counts = np.ceil(lengths / max(step, lengths.sum() / _MOST_SAMPLES)).astype(int).tolist()
    places = np.concatenate([span + np.arange(count) / count for span, count in enumerate(counts)])
    spans = np.arange(len(counts) + 1)
    return np.array(
        [
            np.interp(np.interp(places, spans, own), way, ring)
            for own, way, ring in zip(at_corners, ways, rings, strict=True)
        ]
    )


def _islands(polygons: list[Pairs]) -> list[list[Pairs]]:
    """Sets of polygons whose boxes touch no other set's, so that each can be filled by itself."""
    if not 1 < len(polygons) <= _MOST_ISLANDS:
        return [polygons]
    low, high = (np.array([end(as_points(each), 0) for each in polygons]) for end in (np.min, np.max))
    starts_before = (low[:, None] <= high).all(axis=2)
    count, labels = connected_components(starts_before & starts_before.T, directed=False)
    return [[polygons[index] for index in np.flatnonzero(labels == label)] for label in range(count)]
