"""Tells which of a face's ink is its eyes, pupils, brows, nose and mouth."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.grid import grown
from gaffe._rig.faces.ink import FAINTEST_INK, FaceMark, InkReader, filled, hull_of
from gaffe._rig.faces.strokes import MouthMarks, parted_mouth

# In units of the face.
_EYE_REACH, _BLOT_REACH = 0.78, 1.2


class EyeMarks(NamedTuple):
    eye: FaceMark
    pupil: FaceMark | None
    brow: FaceMark | None


class Marks(NamedTuple):
    """None stands for a feature that has no ink. `others` only slide, and `fixed` is all that stays put."""

    eyes: list[EyeMarks | None]
    mouth: MouthMarks | None
    others: list[FaceMark]
    fixed: Mask


def find_marks(colors: Floats, places: Pairs, eyes: Sequence[Pair], mouth: Pair | None) -> Marks:
    """`colors` and `places` are those of a FaceGrid's cells. The features need only be near their places."""
    to_eye = np.abs(places[..., None] - np.array(eyes))
    to_mouth = np.abs(places - (9 if mouth is None else mouth))
    cheeks = (np.abs(places - (mouth or 0.6j) / 2) < 0.75) & (to_eye.min(axis=2) > 0.3)
    beside_blots = _beside_blots(cheeks, colors, to_eye.min(axis=2) < 0.12)
    cheeks, reach = (cheeks, _EYE_REACH) if beside_blots is None else (beside_blots, _BLOT_REACH)
    drawing = InkReader(colors, places, cheeks)
    found: list[FaceMark | None] = []
    for number, eye in enumerate(eyes):
        zone = (to_eye.min(axis=2) < reach) & (to_mouth > 0.12)
        is_nearest = to_eye[..., number] <= np.minimum(to_eye.min(axis=2), to_mouth)
        found.append(drawing.eye(eye, zone, is_nearest))
    taken = _union(found, places)
    lips = None if mouth is None else drawing.mouth(mouth, grown(taken, 2), next(filter(None, found), None))
    taken |= _union([lips], places)
    if not (features := [each for each in (*found, lips) if each]):
        return Marks([None] * len(eyes), None, [], taken)
    fixed = drawing.all_ink(features) & ~grown(taken, 2)
    loose = drawing.loose_marks(fixed, features[0], grown(taken, 2))
    whole = [
        EyeMarks(each, _pupil(each, colors), _take_brow(each, loose, places)) if each else None
        for each in found
    ]
    middle = (mouth or 0.9j) * 0.55
    others = [each for each in loose if np.abs(places[each.area] - middle).max() < 0.95]
    others = [each for each in others if places[each.area].imag.mean() > -0.15]
    lifted = _union([*others, *(each.brow for each in whole if each)], places)
    parts = parted_mouth(lips, drawing.colors, places) if lips else None
    others += parts.cheeks if parts else ()
    return Marks(whole, parts, others, fixed & ~lifted | drawing.outside & ~taken)


def _beside_blots(cheeks: Mask, colors: Floats, in_eyes: Mask) -> Mask | None:
    """The skin of a face whose eyes are dark blots, if so thick a pen covers much of its cheeks."""
    light = colors[..., :3].max(axis=2) + 255 - colors[..., 3]
    above_ink = light - np.quantile(light[in_eyes], 0.8)
    lighter: Mask = cheeks & (colors[..., 3] > 127) & (above_ink > 80)
    return lighter if lighter[cheeks].mean() > 0.05 and (above_ink[cheeks] < 30).mean() > 0.35 else None


def _union(marks: Sequence[FaceMark | None], places: Pairs) -> Mask:
    union: Mask = np.any([np.zeros(places.shape, bool), *(mark.area for mark in marks if mark)], axis=0)
    return union


def _pupil(eye: FaceMark, colors: Floats) -> FaceMark | None:
    """A dark spot with some of the eye's white beside it. Its `skin` is that white."""
    depth = ndimage.distance_transform_edt(eye.area)
    inner, light = depth > 2, colors[..., :3].sum(axis=2) + 3 * (255 - colors[..., 3])
    if inner.sum() < 60:
        return None
    darkest, lightest = np.quantile(light[inner], (0.03, 0.85))
    white = inner & (light > darkest + 0.72 * (lightest - darkest))
    if lightest - darkest < 4 * FAINTEST_INK or white.sum() < 0.25 * inner.sum():
        return None
    # How wide its outline is: as far in as it takes to meet some white.
    rings = np.round(depth) - 1
    rim = next((n for n in range(2, 12) if white[rings == n].sum() > 0.4 * (rings == n).sum()), 0)
    labels, count = ndimage.label(~white & (depth > rim + 1))
    if not rim or not count:
        return None
    spot = labels == ndimage.sum_labels(depth**2, labels, range(1, count + 1)).argmax() + 1
    area = filled(spot)
    if not 0.02 < area.sum() / eye.area.sum() < 0.55 or area.sum() < max(8, 0.7 * hull_of(area).sum()):
        return None
    return FaceMark(spot, area, colors[spot].mean(axis=0), np.median(colors[white], axis=0))


def _take_brow(eye: FaceMark, loose: list[FaceMark], places: Pairs) -> FaceMark | None:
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
