"""Tells ink from skin near a place on a face, and follows it to the ends of one mark."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.grid import CELLS, grown
from gaffe._rig.faces.rings import ring_around

_EIGHT_WAYS = np.ones((3, 3), bool)
# These are differences of colour, out of 255.
FAINTEST_INK, _SAME_COLOR, _EVEN_SKIN = 22, 30, 9
# A colour with a channel above this is taken for colouring where it runs across a dark ring.
_BRIGHT_CRAYON = 200
# In units of the face.
_FARTHEST_MISS, _WIDEST_BREAK = 0.27, 0.18
# A ring of a greater radius around a mark that stands free is taken for glasses.
_LEAST_LENS = 0.3
# A faint mark has this share of the strength of the eyes' ink, and at most this area.
_FAINT_SHARE, _LARGEST_FAINT_MARK = 0.22, 0.06
_NOSE = 0.42j


@dataclass(frozen=True, eq=False)
class FaceMark:
    """Something drawn on a face. `area` is the cells of its `ink`, and of what that encloses.

    `grain` is how much the strength of its strokes varies, as a share of it.
    """

    ink: Mask
    area: Mask
    color: Floats
    skin: Floats
    grain: float = 0.0

    @property
    def solidity(self) -> float:
        """The share of its convex hull that it covers."""
        return float(self.area.sum() / hull_of(self.area).sum())

    @cached_property
    def pen(self) -> float:
        """The width of its strokes."""
        depth = ndimage.distance_transform_edt(self.ink)
        ridge = self.ink & (depth >= ndimage.maximum_filter(depth, 3) - 0.3)
        edge = self.ink & (depth <= 1)
        return float(min(2 * np.median(depth[ridge]), 2.2 * self.ink.sum() / edge.sum())) / CELLS


class InkReader:
    """`colors` and `places` are those of a FaceGrid's cells, and `cheeks` is those that are mostly skin."""

    def __init__(self, colors: Floats, places: Pairs, cheeks: Mask) -> None:
        self.places, self.cheeks = places, cheeks
        self.skin = _commonest(colors[cheeks])
        # A head that is only an outline has clear skin, and then nothing tells where it ends.
        self.outside = (colors[..., 3] < self.skin[3] / 2) & (self.skin[3] > 127)
        self.colors = colors + (self.skin[3] > 250) * (1 - colors[..., 3:] / 255) * self.skin

    def eye(self, place: Pair, zone: Mask, own_side: Mask) -> FaceMark | None:
        """A mark that stands free there. Where lines are tangled, it is what a ring among them encloses."""
        mark, is_cut = self._eye_by_ink(place, zone, own_side)
        ring = ring_around(self.colors, self.places, self.outside, place)
        if ring is None or (ring := hull_of(ring & own_side & ~self.outside)).sum() < 20:
            return mark
        if mark and not self._gives_way(mark, is_cut, ring, place):
            return self._whole(mark, ring)
        skin = _commonest(self.colors[grown(ring, 8) & ~grown(ring, 2)])
        rim = self.colors[ring & grown(~ring, 5)]
        color = rim[np.argsort(rim[:, :3].max(axis=1) - rim[:, 3])[: len(rim) // 5 + 1]].mean(axis=0)
        ink = np.abs(self.colors - color).sum(axis=2) < 1.5 * np.abs(self.colors - skin).sum(axis=2)
        # Strokes just outside the ring that lead nowhere are more of the eye, and would be left behind.
        labels, parts = _parts_within(ink & ~ring, grown(ring, 10) & own_side & ~self.outside)
        area = hull_of(ring | np.isin(labels, parts))
        return self._mark(ink & area, area, color, skin) if (ink & area).sum() > 5 else mark

    def _whole(self, mark: FaceMark, ring: Mask) -> FaceMark:
        """A crayon outline breaks into pieces. If the mark is that ring, those that it lacks are added."""
        if self._is_even(self.skin) or (mark.area & ring).sum() < 0.85 * max(mark.area.sum(), ring.sum()):
            return mark
        return replace(mark, area=hull_of(mark.area | ring))

    def _gives_way(self, mark: FaceMark, is_cut: bool, ring: Mask, place: Pair) -> bool:
        """Whether the ring is more likely the eye than the mark is."""
        size, shared = ring.sum(), (mark.area & ring).sum()
        if mark.color[:3].max() > _BRIGHT_CRAYON:
            return True
        # The mark may be the ring with brows or hair that branch off it. Round an iris there would be white.
        enclosed = filled(mark.ink)
        is_bare = (enclosed & ~grown(mark.ink | ring, 1)).sum() < 0.1 * size
        is_bare &= enclosed.sum() < 0.85 * mark.area.sum()
        if is_bare and enclosed[ring].mean() > 0.75 and 0.25 * enclosed.sum() < size < 0.65 * mark.area.sum():
            return True
        is_sprawling = size < 0.4 * mark.area.sum() and abs(self.places[mark.area].mean() - place) > 0.2
        if is_cut or is_sprawling:
            return bool(is_sprawling or size > 0.45 * mark.area.sum())
        is_scrap = 0.6 * mark.area.sum() < shared < 0.7 * size and size < np.pi * (_LEAST_LENS * CELLS) ** 2
        is_astray = shared < 0.4 * size and np.abs(self.places[mark.area] - place).min() > 0.03
        return bool(is_scrap or (is_astray and shared < 0.8 * mark.area.sum()))

    def _eye_by_ink(self, place: Pair, zone: Mask, own_side: Mask) -> tuple[FaceMark | None, bool]:
        """With whether it was cut from other ink by guesswork."""
        away = np.abs(self.places - place)
        skins, rim = (self.skin, _commonest(self.colors[away < 0.4])), grown(self.outside, 1.5)
        for ink, color, skin, is_cut in self._readings(away, 0.3, skins, zone, away < 0.3, own_side):
            labels, parts = _parts_within(ink, zone)
            hulls = {}
            for part in parts:
                cells = labels == part
                # Two eyes that touch are parted halfway.
                cells &= own_side if own_side[cells].mean() < 0.75 else True
                if cells.sum() > 5 and not rim[cells].any() and abs(self._middle(cells) - place) < 0.4:
                    hulls[part] = hull_of(cells)
            misses = {part: away[hull].min() for part, hull in hulls.items()}
            if not misses or (least := min(misses.values())) > min(_FARTHEST_MISS, away[ink].min() + 0.1):
                continue
            first = max((part for part in hulls if misses[part] < least + 0.06), key=lambda n: hulls[n].sum())
            # A pupil, or the rest of a broken ring, lies in or against the largest part.
            around = grown(hulls[first], 2)
            area = hull_of(np.any([hull for hull in hulls.values() if around[hull].mean() > 0.25], axis=0))
            area = area if self._is_even(skin) else _closed_up(area, ink & own_side)
            # A scrap of an eye that is joined to something is not the eye.
            if (close := ink & (away < 0.22) & own_side)[area].sum() >= 0.45 * close.sum():
                return self._mark(ink & area, area, color, skin), is_cut
        return None, False

    def _middle(self, cells: Mask) -> Pair:
        xs, ys = self.places.real[cells], self.places.imag[cells]
        return complex(xs.min() + xs.max(), ys.min() + ys.max()) / 2

    def mouth(self, place: Pair, eyes: Mask, an_eye: FaceMark | None) -> FaceMark | None:
        off = self.places - place
        away, oval = np.abs(off), np.hypot(off.real / 0.6, off.imag / 0.33) < 1
        zone = (np.abs(off.real) < 1.4) & (off.imag < 0.8) & (self.places.imag > min(0, place.imag - 0.5))
        skins = [_commonest(self.colors[oval]), self.skin]
        # A mouth that is filled in with the ink of the eyes is no patch of skin.
        if an_eye and an_eye.skin[3] > 127 and np.abs(skins[0] - an_eye.color).max() < _SAME_COLOR:
            skins[0] = an_eye.skin
        for whole, color, skin, is_cut in self._readings(away + eyes, 0.25, skins, zone, oval, ~eyes):
            labels, parts = _parts_within(ink := whole & ~eyes, zone)
            areas = [filled(labels == part) for part in parts]
            near = [each for each in areas if away[each].min() < min(_FARTHEST_MISS, away[ink].min() + 0.15)]
            if not near:
                continue
            area = max(near, key=lambda each: 0.4 * np.ptp(off.real[each]) - away[each].min())
            # A faint stroke comes in pieces.
            for _ in range(2):
                around = grown(area, 4)
                level = [each for each in areas if off.imag[each].min() > off.imag[area].min() - 0.12]
                area = np.any([area, *(each for each in level if around[each].any())], axis=0)
            # The darkest scraps of a blot that touches the outline are not the mouth.
            beside = self.colors[grown(area, 4) & ~grown(area, 1)]
            if (
                not is_cut
                and ((beside - skin) @ (color - skin) > 0.45 * ((color - skin) ** 2).sum()).mean() > 0.35
            ):
                continue
            area = _without_nose(area, ink & area, off)
            # The thin lines that run into a large blot are no part of it.
            solid = ndimage.binary_closing(ink & area, iterations=2)
            if (depth := ndimage.distance_transform_edt(solid)).max() > 0.17 * CELLS:
                blot = filled(area & grown(depth > 0.45 * depth.max(), 0.45 * depth.max() + 2))
                area = blot if blot.sum() > 0.7 * hull_of(blot).sum() else area
            if (ink & area).any() and np.ptp(off.real[area]) > 0.08:
                return self._mark(ink & area, area, color, skin)
        return None

    def all_ink(self, features: Sequence[FaceMark]) -> Mask:
        """What is like the first one's ink. Each may be on a skin of its own, such as a muzzle."""
        ink = next(self._inks(features[0].color, self.skin))
        for skin in (each.skin for each in features if np.abs(each.skin - self.skin).max() > _SAME_COLOR):
            # Where two skins meet there is every colour between them.
            offsets, way = self.colors - self.skin, skin - self.skin
            mixed = (offsets @ way / (way @ way)).clip(0, 1)[..., None] * way
            ink = ink & (np.abs(offsets - mixed).max(axis=2) > _SAME_COLOR)
        return ink

    def loose_marks(self, ink: Mask, model: FaceMark, taken: Mask) -> list[FaceMark]:
        """Those that touch nothing. Among many, as in crayon shading, none is told from the skin."""
        inside = ~grown(self.outside, 2) & (np.abs(self.places - 0.2j) < 1.35)
        labels, parts = _parts_within(ink, inside)
        own = [each for part in parts if (each := labels == part).sum() > 14]
        marks = [self._mark(each, filled(each), model.color, self.skin) for each in own if len(own) < 10]
        # On crayon, only the ink of the eyes is told from the shading.
        leeway = np.inf if self._is_even(self.skin) else 0.4 * np.abs(model.color - self.skin).sum()
        marks = [mark for mark in marks if np.abs(mark.color - model.color).sum() < leeway]
        if self._is_even(self.skin):
            return marks
        faint = self._faint_marks(inside & ~taken, model.color)
        # Of a light stroke, only scraps are as dark as the eyes. A coloured nose is told by its place.
        kept = [
            each
            for each in faint
            if any(each.area[mark.ink].any() for mark in marks) or abs(self._middle(each.area) - _NOSE) < 0.2
        ]
        return kept + [mark for mark in marks if not any(each.area[mark.ink].any() for each in kept)]

    def _faint_marks(self, zone: Mask, color: Floats) -> list[FaceMark]:
        way = color - self.skin
        labels, parts = _parts_within((self.colors - self.skin) @ way > _FAINT_SHARE * (way @ way), zone)
        sizes = np.bincount(labels.ravel())
        inks = [labels == part for part in parts if 25 < sizes[part] < _LARGEST_FAINT_MARK * CELLS**2]
        return [FaceMark(ink, filled(ink), self.colors[ink].mean(axis=0), self.skin, 0.1) for ink in inks]

    def _is_even(self, skin: Floats) -> bool:
        return bool(np.quantile(np.abs(self.colors[self.cheeks] - skin).max(axis=1), 0.55) < _EVEN_SKIN)

    def _mark(self, ink: Mask, area: Mask, color: Floats, skin: Floats) -> FaceMark:
        """Its colour is that of the middle of its strokes, and its skin is what lies just around it."""
        strength = np.abs(color - skin).sum() - np.abs(self.colors - color).sum(axis=2)
        # The white of an eye is unlike the skin too, but it is not ink.
        if (ink & (strength > 0)).sum() > 5:
            ink = ink & (strength > 0)
        middle = ink & (strength >= np.quantile(strength[ink], 0.6))
        grain = float(strength[middle].std() / max(strength[middle].mean(), 1))
        if (around := grown(area, 8) & ~grown(area, 3) & (strength < 0.6 * strength[middle].mean())).any():
            skin = _commonest(self.colors[around])
        return FaceMark(ink, area, self.colors[middle].mean(axis=0), skin, min(grain, 0.25))

    def _readings(
        self, away: Floats, reach: float, skins: Sequence[Floats], zone: Mask, core: Mask, own_side: Mask
    ) -> Iterator[tuple[Mask, Floats, Floats, bool]]:
        """Ways to tell ink from skin, with their colours. The later ones cut more from what it touches.

        Those that cut by guesswork, and so may take too much or too little, come with True.
        """
        readings, near = [], away < reach
        nearness = 1 - 0.7 * (away[near] / reach) ** 2
        for skin in skins if near.any() else ():
            if (color := _ink_color(self.colors[near], nearness, skin)) is not None:
                for ink in self._inks(color, skin):
                    if ink[near].any() and ink[zone].mean() < 0.85:
                        readings.append((ink, color, skin))
                        yield ink, color, skin, False
        if not readings:
            return
        ink, color, skin = readings[min(1, len(readings) - 1)]
        depth = ndimage.distance_transform_edt(ndimage.binary_closing(ink))
        deepest = depth[near].max()
        # A large blot keeps its narrower parts too, since they are still far thicker than any line.
        neck = min(0.7 * deepest, 0.11 * CELLS)
        cuts = [grown(depth > neck, min(deepest, neck + 3)) & (deepest > 4), core]
        if (ink & grown(self.outside, 6)).any():
            inward = ndimage.distance_transform_edt(~self.outside)
            cuts[:0] = [inward > outline for outline in (5, 9, 14)]
        # Blots that have run together are parted halfway.
        cuts[:0] = [own_side] if deepest > 0.35 * CELLS else []
        for number, kept in enumerate(cuts):
            if (ink & kept)[near].any():
                yield ink & kept & (zone if kept is core else True), color, skin, number >= len(cuts) - 2

    def _inks(self, color: Floats, skin: Floats) -> Iterator[Mask]:
        """From all that differs from the skin, if that is even, to only the strongest of this ink."""
        offsets, way = self.colors - skin, color - skin
        unlike = np.abs(offsets).max(axis=2)
        if self._is_even(skin):
            yield unlike > np.clip(0.3 * np.abs(way).max(), 0.7 * FAINTEST_INK, 40)
        share = offsets @ way / max(way @ way, 1)
        for least in (0.38, 0.55, 0.75):
            yield share > least


def _commonest(colors: Floats) -> Floats:
    """A light colour counts for more, since a large mouth or large eyes can outdo the skin."""
    some = colors[:: len(colors) // 200 + 1]
    alike = np.abs(some[:, None] - some).max(axis=2) < _SAME_COLOR
    votes = alike.sum(axis=1) * (40 + some[:, :3].max(axis=1) + 255 - some[:, 3])
    common: Floats = np.median(some[alike[votes.argmax()]], axis=0)
    return common


def _ink_color(colors: Floats, nearness: Floats, skin: Floats) -> Floats | None:
    """The darkest and nearest of these, unless only something lighter stands out."""
    unlike = np.abs(colors - skin).max(axis=1)
    darker = (skin - colors)[:, :3].mean(axis=1) + colors[:, 3] - skin[3]
    for strength in (darker, unlike):
        strongest = np.argsort(strength * nearness)[-16:]
        if strength[strongest].mean() > FAINTEST_INK:
            color: Floats = colors[strongest].mean(axis=0)
            return color
    return None


def _parts_within(ink: Mask, zone: Mask) -> tuple[Floats, list[int]]:
    """The labels of the connected parts of the ink, and those of the parts that lie wholly in the zone."""
    labels, count = ndimage.label(ink, _EIGHT_WAYS)
    sizes, beyond = (np.bincount(each, minlength=count + 1) for each in (labels[ink], labels[~zone]))
    return labels, np.flatnonzero((sizes > 5) & (beyond == 0)).tolist()


def filled(ink: Mask) -> Mask:
    """With what it encloses, across small breaks too."""
    box = ndimage.find_objects(ndimage.maximum_filter(ink, 9).astype(np.int8))[0]
    area = ink.copy()
    area[box] |= ndimage.binary_erosion(ndimage.binary_fill_holes(grown(ink[box], 1.5)), _EIGHT_WAYS)
    return area


def _closed_up(area: Mask, ink: Mask) -> Mask:
    """A crayon outline breaks into arcs. Those that shut in some paper beside the eye are more of it."""
    labels, parts = _parts_within(ink & ~area, grown(area, _WIDEST_BREAK * CELLS))
    inked = area | np.isin(labels, parts)
    joined = grown(inked, 2)
    if not (shut_in := ndimage.binary_fill_holes(joined) & ~joined).any():
        return area
    return hull_of(area | np.isin(labels, labels[grown(shut_in, 4) & (labels > 0)]) & inked)


def _without_nose(area: Mask, ink: Mask, off: Pairs) -> Mask:
    """An animal's mouth hangs from its nose, which is a blot above its middle. `off` is from the mouth."""
    depth = ndimage.distance_transform_edt(ink)
    line = np.quantile(depth[ink & (depth >= ndimage.maximum_filter(depth, 3) - 0.3)], 0.4)
    blot = off[ink & grown(depth > 1.7 * line + 1, 1.7 * line + 1)]
    if not len(blot) or abs(blot.real.mean()) > 0.25 or blot.imag.mean() > -0.1:
        return area
    below: Mask = area & (off.imag > blot.imag.max() + 0.03)
    return below if below.any() and np.ptp(off.real[below]) > max(0.2, np.ptp(blot.real)) else area


def hull_of(mask: Mask) -> Mask:
    cells = np.argwhere(mask)[:, ::-1]
    if len(cells) < 4:
        return mask
    sheet = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(sheet).polygon(cells[ConvexHull(cells, qhull_options="QJ").vertices].ravel().tolist(), 1)
    hull: Mask = np.asarray(sheet) | mask
    return hull
