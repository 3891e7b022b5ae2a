"""Tells which of a face's ink is its eyes, pupils, brows, nose and mouth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import ConvexHull

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.grid import CELLS, grown

_EIGHT_WAYS = np.ones((3, 3), bool)
# These are differences of colour, out of 255.
_FAINTEST_INK, _SAME_COLOR, _EVEN_SKIN = 22, 30, 9
# These are in units of the face.
_FARTHEST_MISS, _EYE_REACH = 0.27, 0.78


@dataclass(frozen=True, eq=False)
class Mark:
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
        return float(self.area.sum() / _hull(self.area).sum())

    @cached_property
    def pen(self) -> float:
        """The width of its strokes."""
        depth = ndimage.distance_transform_edt(self.ink)
        ridge = self.ink & (depth >= ndimage.maximum_filter(depth, 3) - 0.3)
        edge = self.ink & (depth <= 1)
        return float(min(2 * np.median(depth[ridge]), 2.2 * self.ink.sum() / edge.sum())) / CELLS


class EyeMarks(NamedTuple):
    eye: Mark
    pupil: Mark | None
    brow: Mark | None


class Marks(NamedTuple):
    """None stands for a feature that has no ink. `others` only slide, and `fixed` is all that stays put."""

    eyes: list[EyeMarks | None]
    mouth: Mark | None
    others: list[Mark]
    fixed: Mask


def find_marks(colors: Floats, places: Pairs, eyes: Sequence[Pair], mouth: Pair | None) -> Marks:
    """`colors` and `places` are those of a FaceGrid's cells. The features need only be near their places."""
    to_eye = np.abs(places[..., None] - np.array(eyes))
    cheeks = (np.abs(places - (mouth or 0.6j) / 2) < 0.75) & (to_eye.min(axis=2) > 0.3)
    drawing = _Drawing(colors, places, cheeks)
    found: list[Mark | None] = []
    for number, eye in enumerate(eyes):
        zone = (to_eye.min(axis=2) < _EYE_REACH) & (np.abs(places - (9 if mouth is None else mouth)) > 0.12)
        found.append(drawing.eye(eye, zone, to_eye.argmin(axis=2) == number))
    taken = _union(found, places)
    lips = None if mouth is None else drawing.mouth(mouth, grown(taken, 2))
    taken |= _union([lips], places)
    if (model := next(filter(None, [*found, lips]), None)) is None:
        return Marks([None] * len(eyes), None, [], taken)
    fixed = drawing.ink_like(model) & ~grown(taken, 2)
    loose = drawing.loose_marks(fixed, model)
    whole = [each and EyeMarks(each, _pupil(each, colors), _take_brow(each, loose, places)) for each in found]
    middle = (mouth or 0.9j) * 0.55
    others = [each for each in loose if np.abs(places[each.area] - middle).max() < 0.95]
    others = [each for each in others if places[each.area].imag.mean() > -0.15]
    lifted = _union([*others, *(each.brow for each in whole if each)], places)
    return Marks(whole, lips, others, fixed & ~lifted | drawing.outside & ~taken)


class _Drawing:
    def __init__(self, colors: Floats, places: Pairs, cheeks: Mask) -> None:
        self.places, self.cheeks = places, cheeks
        self.skin = _commonest(colors[cheeks])
        # A head that is only an outline has clear skin, and then nothing tells where it ends.
        self.outside = (colors[..., 3] < self.skin[3] / 2) & (self.skin[3] > 127)
        self.colors = colors + (self.skin[3] > 250) * (1 - colors[..., 3:] / 255) * self.skin

    def eye(self, place: Pair, zone: Mask, own_side: Mask) -> Mark | None:
        away = np.abs(self.places - place)
        skins, rim = (self.skin, _commonest(self.colors[away < 0.4])), grown(self.outside, 1.5)
        for ink, color, skin in self._readings(away, 0.3, skins, zone, away < 0.3):
            labels, parts = _parts_within(ink, zone)
            hulls = {}
            for part in parts:
                cells = labels == part
                # Two eyes that touch are parted halfway.
                cells &= own_side if own_side[cells].mean() < 0.75 else True
                if cells.sum() > 5 and not rim[cells].any() and abs(self._middle(cells) - place) < 0.4:
                    hulls[part] = _hull(cells)
            misses = {part: away[hull].min() for part, hull in hulls.items()}
            if not misses or (least := min(misses.values())) > min(_FARTHEST_MISS, away[ink].min() + 0.1):
                continue
            first = max((part for part in hulls if misses[part] < least + 0.06), key=lambda n: hulls[n].sum())
            # A pupil, or the rest of a broken ring, lies in or against the largest part.
            around = grown(hulls[first], 2)
            area = _hull(np.any([hull for hull in hulls.values() if around[hull].mean() > 0.25], axis=0))
            # A scrap of an eye that is joined to something is not the eye.
            if (close := ink & (away < 0.22) & own_side)[area].sum() >= 0.45 * close.sum():
                return self._mark(ink & area, area, color, skin)
        return None

    def _middle(self, cells: Mask) -> Pair:
        xs, ys = self.places.real[cells], self.places.imag[cells]
        return complex(xs.min() + xs.max(), ys.min() + ys.max()) / 2

    def mouth(self, place: Pair, eyes: Mask) -> Mark | None:
        off = self.places - place
        away, oval = np.abs(off), np.hypot(off.real / 0.6, off.imag / 0.33) < 1
        zone = (np.abs(off.real) < 1.4) & (off.imag < 0.8) & (self.places.imag > min(0, place.imag - 0.5))
        skins = _commonest(self.colors[oval]), self.skin
        for whole, color, skin in self._readings(away + eyes, 0.25, skins, zone, oval):
            labels, parts = _parts_within(ink := whole & ~eyes, zone)
            areas = [_filled(labels == part) for part in parts]
            near = [each for each in areas if away[each].min() < min(_FARTHEST_MISS, away[ink].min() + 0.15)]
            if not near:
                continue
            area = max(near, key=lambda each: 0.4 * np.ptp(off.real[each]) - away[each].min())
            # A faint stroke comes in pieces.
            for _ in range(2):
                around = grown(area, 4)
                level = [each for each in areas if off.imag[each].min() > off.imag[area].min() - 0.12]
                area = np.any([area, *(each for each in level if around[each].any())], axis=0)
            # The thin lines that run into a large blot are no part of it.
            if (depth := ndimage.distance_transform_edt(ink & area)).max() > 0.17 * CELLS:
                area = _filled(area & grown(depth > 0.45 * depth.max(), 0.45 * depth.max() + 2))
            if np.ptp(off.real[area]) > 0.08:
                return self._mark(ink & area, area, color, skin)
        return None

    def ink_like(self, mark: Mark) -> Mask:
        return next(self._inks(mark.color, self.skin))

    def loose_marks(self, ink: Mask, model: Mark) -> list[Mark]:
        """Those that touch nothing. Among many, as in crayon shading, none is told from the skin."""
        inside = ~grown(self.outside, 2) & (np.abs(self.places - 0.2j) < 1.35)
        labels, parts = _parts_within(ink, inside)
        own = [each for part in parts if (each := labels == part).sum() > 14]
        marks = [self._mark(each, _filled(each), model.color, self.skin) for each in own if len(own) < 10]
        # On crayon, only the ink of the eyes is told from the shading.
        leeway = np.inf if self._is_even(self.skin) else 0.4 * np.abs(model.color - self.skin).sum()
        return [mark for mark in marks if np.abs(mark.color - model.color).sum() < leeway]

    def _is_even(self, skin: Floats) -> bool:
        return bool(np.quantile(np.abs(self.colors[self.cheeks] - skin).max(axis=1), 0.55) < _EVEN_SKIN)

    def _mark(self, ink: Mask, area: Mask, color: Floats, skin: Floats) -> Mark:
        """Its colour is that of the middle of its strokes."""
        colors = self.colors[ink]
        strength = np.abs(color - skin).sum() - np.abs(colors - color).sum(axis=1)
        middle = strength >= np.quantile(strength, 0.6)
        grain = float(strength[middle].std() / max(strength[middle].mean(), 1))
        return Mark(ink, area, colors[middle].mean(axis=0), skin, min(grain, 0.25))

    def _readings(
        self, away: Floats, reach: float, skins: Sequence[Floats], zone: Mask, core: Mask
    ) -> Iterator[tuple[Mask, Floats, Floats]]:
        """Ways to tell ink from skin, with their colours. The later ones cut more from what it touches."""
        readings, near = [], away < reach
        nearness = 1 - 0.7 * (away[near] / reach) ** 2
        for skin in skins if near.any() else ():
            if (color := _ink_color(self.colors[near], nearness, skin)) is not None:
                for ink in self._inks(color, skin):
                    if ink[near].any() and ink[zone].mean() < 0.7:
                        readings.append((ink, color, skin))
                        yield readings[-1]
        if not readings:
            return
        ink, color, skin = readings[min(1, len(readings) - 1)]
        depth = ndimage.distance_transform_edt(ink)
        cuts = [grown(depth > 0.7 * depth[near].max(), depth[near].max()) & (depth[near].max() > 4), core]
        if (ink & grown(self.outside, 6)).any():
            inward = ndimage.distance_transform_edt(~self.outside)
            rim = next((cells for cells in range(3, 16) if ink[abs(inward - cells) < 0.6].mean() < 0.3), 3)
            cuts.insert(0, inward > rim + 2)
        for kept in cuts:
            if (ink & kept)[near].any():
                yield ink & kept & (zone if kept is core else True), color, skin

    def _inks(self, color: Floats, skin: Floats) -> Iterator[Mask]:
        """From all that differs from the skin, if that is even, to only the strongest of this ink."""
        offsets, way = self.colors - skin, color - skin
        unlike = np.abs(offsets).max(axis=2)
        if self._is_even(skin):
            yield unlike > np.clip(0.3 * np.abs(way).max(), 0.7 * _FAINTEST_INK, 40)
        share = offsets @ way / (way @ way)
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
        if strength[strongest].mean() > _FAINTEST_INK:
            color: Floats = colors[strongest].mean(axis=0)
            return color
    return None


def _parts_within(ink: Mask, zone: Mask) -> tuple[Floats, list[int]]:
    """The labels of the connected parts of the ink, and those of the parts that lie wholly in the zone."""
    labels, count = ndimage.label(ink, _EIGHT_WAYS)
    sizes, beyond = (np.bincount(each, minlength=count + 1) for each in (labels[ink], labels[~zone]))
    return labels, np.flatnonzero((sizes > 5) & (beyond == 0)).tolist()


def _filled(ink: Mask) -> Mask:
    """With what it encloses, across small breaks too."""
    box = ndimage.find_objects(ndimage.maximum_filter(ink, 9).astype(np.int8))[0]
    area = ink.copy()
    area[box] |= ndimage.binary_erosion(ndimage.binary_fill_holes(grown(ink[box], 1.5)), _EIGHT_WAYS)
    return area


def _hull(mask: Mask) -> Mask:
    cells = np.argwhere(mask)[:, ::-1]
    if len(cells) < 4:
        return mask
    sheet = Image.new("1", mask.shape[::-1])
    ImageDraw.Draw(sheet).polygon(cells[ConvexHull(cells, qhull_options="QJ").vertices].ravel().tolist(), 1)
    return np.asarray(sheet) | mask


def _union(marks: Sequence[Mark | None], places: Pairs) -> Mask:
    union: Mask = np.any([np.zeros(places.shape, bool), *(mark.area for mark in marks if mark)], axis=0)
    return union


def _pupil(eye: Mark, colors: Floats) -> Mark | None:
    """A dark spot with some of the eye's white beside it. Its `skin` is that white."""
    depth = ndimage.distance_transform_edt(eye.area)
    inner, light = depth > 2, colors[..., :3].sum(axis=2) + 3 * (255 - colors[..., 3])
    if inner.sum() < 60:
        return None
    darkest, lightest = np.quantile(light[inner], (0.03, 0.85))
    white = inner & (light > darkest + 0.72 * (lightest - darkest))
    if lightest - darkest < 4 * _FAINTEST_INK or white.sum() < 0.25 * inner.sum():
        return None
    rim = next(
        (
            cells
            for cells in range(2, 12)
            if white[abs(depth - cells - 1) < 0.6].sum() > 0.4 * (abs(depth - cells - 1) < 0.6).sum()
        ),
        0,
    )
    labels, count = ndimage.label(~white & (depth > rim + 1))
    if not rim or not count:
        return None
    spot = labels == ndimage.sum_labels(depth**2, labels, range(1, count + 1)).argmax() + 1
    area = _filled(spot)
    if not 0.02 < area.sum() / eye.area.sum() < 0.55 or area.sum() < max(8, 0.7 * _hull(area).sum()):
        return None
    return Mark(spot, area, colors[spot].mean(axis=0), np.median(colors[white], axis=0))


def _take_brow(eye: Mark, loose: list[Mark], places: Pairs) -> Mark | None:
    """The nearest flat mark above the eye, which is taken out of `loose`."""
    own = places[eye.area]
    top = complex(own.real.mean(), own.imag.min())

    def is_brow(cells: Pairs) -> bool:
        off, width = cells.mean() - top, np.ptp(cells.real)
        return bool(
            abs(off.real) < 0.3 and -0.5 < off.imag < 0.03 and width > max(0.12, 0.8 * np.ptp(cells.imag))
        )

    brows = [each for each in loose if is_brow(places[each.area])]
    brow = min(brows, key=lambda each: abs(places[each.area].mean() - top), default=None)
    if brow:
        loose.remove(brow)
    return brow
