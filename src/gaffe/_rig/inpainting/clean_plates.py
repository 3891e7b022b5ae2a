"""The scenery without its `auto` regions: the animator's clean plate."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._base.regions import Region
from gaffe._rig.inpainting.fill import WIDEST_FRINGE, Inpainted, inpaint
from gaffe._rig.regions.polygons import coverage

Box = tuple[slice, slice]
_TOUCHED = 0.002
_NEIGHBOUR_REACH = WIDEST_FRINGE + 4
_PLATES_KEPT = 4


class _Coverage(NamedTuple):
    box: Box
    share: NDArray[np.float32]


class CleanPlates:
    """Regions that touch are one hole, which is filled once, from what is around them all.

    A region that lies well inside another, as an eye in a head, is filled from that other.
    """

    def __init__(self, bitmap: Bitmap, size: Pair, regions: Iterable[Region]) -> None:
        """The bitmap covers `size` in the regions' pixels."""
        self._pixels = bitmap.pixels
        covers = {region: _coverage_of(region, bitmap, size) for region in regions}
        self._covers = {region: cover for region, cover in covers.items() if (cover.share > _TOUCHED).any()}
        depths = {
            region: sum(_holds(other, cover) for other in self._covers.values())
            for region, cover in self._covers.items()
        }
        self._levels = [
            [region for region in depths if depths[region] == depth]
            for depth in sorted(set(depths.values()), reverse=True)
        ]
        self._holes = [hole for level in self._levels for hole in self._joined_into_holes(level)]
        self._cleaned = cache(self._clean)
        self.without = lru_cache(_PLATES_KEPT)(self._without)
        self.apart = lru_cache(_PLATES_KEPT)(self._apart)

    def _without(self, erased: frozenset[Region]) -> Bitmap:
        plate = self._pixels.copy()
        for hole in self._holes:
            if erased.intersection(hole):
                self._erase(plate, hole, erased)
        return Bitmap(plate)

    def _apart(self, erased: frozenset[Region], margin: int) -> tuple[Bitmap, Bitmap]:
        """The plate near what changed, and a mask of the rest. They meet, with overlap, `margin` away."""
        plate = self.without(erased).pixels
        changed = ndimage.maximum_filter((plate != self._pixels).any(axis=2), 2 * margin + 1)
        kept: Pixels = np.repeat(~changed[..., None] * np.uint8(255), 4, axis=2)
        return Bitmap(plate * ndimage.maximum_filter(changed, 2 * margin + 1)[..., None]), Bitmap(kept)

    def _erase(self, plate: Pixels, hole: tuple[Region, ...], erased: frozenset[Region]) -> None:
        box, clean, fringe = self._cleaned(hole)
        gone = self._share([region for region in hole if region in erased], box)
        staying = self._share([region for region in hole if region not in erased], box)
        stays = staying > _TOUCHED
        if stays.any():  # The fringe goes with the region that it is nearest to.
            near_gone, near_staying = map(ndimage.distance_transform_edt, (gone <= _TOUCHED, ~stays))
            fringe = fringe & (near_gone < near_staying)
        amount = np.where(stays, np.minimum(gone, 1), (gone > _TOUCHED) | fringe)[..., None]
        plate[box] = plate[box] * (1 - amount) + clean * amount + 0.5

    def _clean(self, hole: tuple[Region, ...]) -> Inpainted:
        whole = slice(0, self._pixels.shape[0]), slice(0, self._pixels.shape[1])
        level = next(level for level in self._levels if hole[0] in level)
        things, others = (self._share(regions, whole) > _TOUCHED for regions in (hole, level))
        if (cleaned := inpaint(self._pixels, things, others)) is None:
            message = f"`{hole[0].name}` has no scenery around it to be filled from"
            raise Fault(message, "give it a colour in place of `auto`", span=hole[0].span)
        return cleaned

    def _share(self, regions: Iterable[Region], box: Box) -> NDArray[np.float32]:
        """How much of each pixel of a box the regions cover."""
        total = np.zeros([cut.stop - cut.start for cut in box], np.float32)
        for region in regions:
            own, share = self._covers[region]
            total[_within(own, box)] += share[_within(box, own)]
        return total

    def _joined_into_holes(self, regions: list[Region]) -> list[tuple[Region, ...]]:
        holes: list[tuple[Region, ...]] = []
        for region in regions:
            own = self._covers[region]
            near = [
                hole
                for hole in holes
                if any(own.share[_within(self._covers[other].box, own.box)].size for other in hole)
            ]
            holes = [hole for hole in holes if hole not in near] + [(*sum(near, ()), region)]
        return holes


def _coverage_of(region: Region, bitmap: Bitmap, size: Pair) -> _Coverage:
    rest = np.array(region.rest)
    x, y = rest.real * bitmap.width / size.real, rest.imag * bitmap.height / size.imag
    (top, bottom), (left, right) = (
        np.clip([places.min() - _NEIGHBOUR_REACH, places.max() + _NEIGHBOUR_REACH], 0, side)
        .astype(int)
        .tolist()
        for places, side in ((y, bitmap.height), (x, bitmap.width))
    )
    share = coverage(x - left + 1j * (y - top), bottom - top, right - left)
    return _Coverage((slice(top, bottom), slice(left, right)), share)


def _within(box: Box, outer: Box) -> Box:
    """The part of a box that lies in another, measured from that one's corner."""
    rows, columns = (
        slice(max(0, cut.start - whole.start), max(0, min(cut.stop, whole.stop) - whole.start))
        for cut, whole in zip(box, outer, strict=True)
    )
    return rows, columns


def _holds(outer: _Coverage, inner: _Coverage) -> bool:
    """Whether one region lies inside another, with a few pixels to spare."""
    under = outer.share[_within(inner.box, outer.box)]
    if outer is inner or under.shape != inner.share.shape:
        return False
    return bool((under[ndimage.maximum_filter(inner.share > _TOUCHED, 7)] > 0.5).all())
