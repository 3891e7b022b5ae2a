"""Tells the stroke of a mouth from what is joined to it: cheeks, dimples, teeth, a tongue."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import KDTree

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pairs
from gaffe._rig.faces.grid import CELLS, grown
from gaffe._rig.faces.ink import FAINTEST_INK, FaceMark, filled

# A corner of the mouth is looked for within this share of each end of its longest path.
_END_SHARE = 0.36
_SHARP_TURN = np.radians(35)


class MouthMarks(NamedTuple):
    """`line` runs along the middle of `lips` from left to right, if they are drawn as a stroke.

    `riders` are joined to that stroke and go with it. `cheeks` are joined to its ends, and stay.
    """

    lips: FaceMark
    line: Pairs | None = None
    riders: tuple[FaceMark, ...] = ()
    cheeks: tuple[FaceMark, ...] = ()


def parted_mouth(mark: FaceMark, colors: Floats, places: Pairs) -> MouthMarks:
    """`colors` and `places` are those of a FaceGrid's cells."""
    tongue = _tongue(mark, colors)
    if tongue.any() and (parts := _parted(_only(mark, ~tongue), places)).line is not None:
        return parts._replace(riders=(*parts.riders, _only(mark, tongue)))
    return _parted(mark, places)


def _only(mark: FaceMark, cells: Mask) -> FaceMark:
    return replace(mark, ink=mark.ink & cells, area=mark.area & cells)


def _tongue(mark: FaceMark, colors: Floats) -> Mask:
    """A patch of a colour that is no mix of the ink and the skin, unless the ink encloses it."""
    offsets, way = colors - mark.skin, mark.color - mark.skin
    mixed = (offsets @ way / max(float(way @ way), 1)).clip(0, 1)[..., None] * way
    foreign = mark.area & (np.abs(offsets - mixed).max(axis=2) > 3 * FAINTEST_INK)
    patch = mark.area & grown(ndimage.distance_transform_edt(foreign) > 4, 6)
    rest = mark.ink & ~patch
    is_apart = patch.any() and rest.sum() > patch.sum() / 2 and filled(rest)[patch].mean() < 0.5
    return patch if is_apart else np.zeros_like(patch)


def _parted(mark: FaceMark, places: Pairs) -> MouthMarks:
    line, depths = _longest_path(mark.area, places)
    length = np.abs(np.diff(line)).sum()
    thickness = mark.area.sum() / CELLS**2 / max(length, 1e-3)
    is_hollow = mark.area.sum() > 1.3 * mark.ink.sum() and mark.solidity > 0.7
    is_thin = thickness < (0.36 * length if mark.solidity < 0.8 else min(0.3, 0.24 * length))
    if not is_thin or (line[-1] - line[0]).real <= 0.3 * length or is_hollow:
        return MouthMarks(mark)
    # Lips that are drawn as an outline are as wide as it is at its widest, and a blot is no part of a line.
    is_outline = np.median(depths) > 1.5 * mark.pen * CELLS / 2 + 1
    half = float(np.quantile(depths, 0.9 if is_outline else 0.5))
    is_blot = depths > 1.6 * half + 1.5
    branches = _branches(mark.area, places, line, half)
    joins = [int(KDTree(_points(places[each])).query(_points(line))[0].argmin()) for each in branches]
    last = len(line) - 1
    start = _corner(line, is_blot, joins, half)
    line = line[start : last + 1 - _corner(line[::-1], is_blot[::-1], [last - at for at in joins], half)]
    branches = _branches(mark.area, places, line, half)
    own = mark.area & ~np.any([np.zeros_like(mark.area), *branches], axis=0)
    if not branches or not (mark.ink & own).any():
        return MouthMarks(mark, line)
    riders, cheeks = list[FaceMark](), list[FaceMark]()
    for area in branches:
        is_round = ndimage.distance_transform_edt(area).max() > max(2 * half + 1.5, 0.09 * CELLS)
        is_at_end = np.abs(places[area][:, None] - line[[0, -1]]).min() < (2 * half + 5) / CELLS
        (cheeks if is_round and is_at_end else riders).append(_only(mark, area))
    return MouthMarks(_only(mark, own), line, tuple(riders), tuple(cheeks))


def _points(places: Pairs) -> Floats:
    return np.column_stack([places.real, places.imag])


def _branches(area: Mask, places: Pairs, line: Pairs, half: float) -> list[Mask]:
    """The parts of the area that stand well out from the line's stroke, whose half width is `half` cells."""
    reach = 1.25 * half + 1.5
    away = np.zeros(area.shape)
    away[area] = KDTree(_points(line)).query(_points(places[area]))[0] * CELLS
    beyond = away > reach
    labels, count = ndimage.label(grown(beyond, 1), np.ones((3, 3)))
    parts = (beyond & (labels == number) for number in range(1, count + 1))
    return [grown(part, 3) & (away > half) for part in parts if away[part].max() > 1.3 * reach + 2.5]


def _corner(line: Pairs, is_blot: Mask, joins: list[int], half: float) -> int:
    """Where the mouth begins: past a blot at the line's start, or where the line turns off along a branch."""
    end, span = int(_END_SHARE * len(line)), int(2 * half + 5)
    corners = [0]
    if is_blot[:end].any() and not is_blot[end]:
        corners.append(int(np.flatnonzero(is_blot[:end])[-1] + min(span, end / 2)))
    for at in joins:
        if span / 2 < at < end:
            before, after = line[at] - line[max(0, at - span)], line[min(at + span, len(line) - 1)] - line[at]
            corners += [at] if abs(np.angle(after * before.conjugate())) > _SHARP_TURN else []
    return max(corners)


def _longest_path(area: Mask, places: Pairs) -> tuple[Pairs, Floats]:
    """From end to end of a stroke along its middle, left to right, and how many cells deep it lies."""
    joined = ndimage.binary_closing(area, iterations=3) | area
    cells, depth = places[joined], ndimage.distance_transform_edt(joined)[joined]
    one, other = KDTree(np.argwhere(joined)).query_pairs(4.5, output_type="ndarray").T
    steps = np.abs(cells[one] - cells[other])
    steps *= 1 + (steps > 1.5 / CELLS)

    def search(costs: Floats, start: int) -> tuple[Floats, Floats]:
        links = sparse.csr_array((costs, (one, other)), shape=(len(cells), len(cells)))
        far, before = sparse.csgraph.dijkstra(links, False, start, True)
        return np.where(np.isfinite(far), far, -1), before

    first = int(search(steps, int(depth.argmax()))[0].argmax())
    path = [int(search(steps, first)[0].argmax())]
    # The longest way may end up a branch, and then the corners are the cells that are furthest apart across.
    if abs((cells[first] - cells[path[0]]).real) < 0.75 * np.ptp(cells.real):
        reached = np.flatnonzero(search(steps, first)[0] >= 0)
        first, path = int(reached[cells.real[reached].argmin()]), [int(reached[cells.real[reached].argmax()])]
    before = search(steps / (depth[one] + depth[other]) ** 2, first)[1]
    while path[-1] != first:
        path.append(int(before[path[-1]]))
    path = path if cells[path[0]].real < cells[first].real else path[::-1]
    # The farthest cells are at the very edge, and the middle of a round end lies further in.
    cap = min(round(float(np.median(depth[path])) * 0.7), len(path) // 4)
    path = path[cap : len(path) - cap]
    return ndimage.gaussian_filter1d(cells[path], 1.5, mode="nearest"), depth[path]
