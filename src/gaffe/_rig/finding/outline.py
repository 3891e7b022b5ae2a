"""Traces a figure closely, and measures the light on its paper."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Mask, Pixels
from gaffe._base.geometry import Floats
from gaffe._rig.finding.cutout import Cutout
from gaffe._rig.finding.ink import AROUND, Plane, enclosed, find_ink, soft_edged
from gaffe._rig.skinning.matte import resized

_LONGEST_SIDE = 900
# Shares of the figure's size.
_MARGIN, _CRUMB, _POCKET = 0.07, 0.008, 0.04
# What differs from the paper by this share of its brightness is coloured in.
_COLORED = 0.07
_PAPER_SIDE = 64
# Paper that is darker than this, or more coloured, is a ground that the artist chose.
_DIMMEST_PAPER, _MOST_TINT = 50, 1.9


class Tracing(NamedTuple):
    """A figure within a `window` of its photo, over which all the planes stretch; see `Cutout`.

    `contrast` is how far each of the `pixels` is from the paper's colour. `pockets` were left out of the
    `figure` as paper that is only nearly shut in.
    """

    window: Floats
    pixels: Pixels
    figure: Mask
    pockets: Mask
    ink: Mask
    is_blank: Mask
    contrast: Plane
    paper: Pixels
    evens: bool

    def cutout(self) -> Cutout:
        return Cutout(self.window, soft_edged(self.figure, self.ink, self.contrast), self.paper, self.evens)


def trace(photo: Image.Image, sighting: Mask) -> Tracing:
    """`sighting` is the figure roughly, and stretches over the whole photo."""
    rows, columns = ndimage.find_objects(sighting.astype(np.uint8))[0]
    cell = np.divide(photo.size, sighting.shape[::-1])
    corners = np.array([(columns.start, rows.start), (columns.stop, rows.stop)]) * cell
    side = np.ptp(corners, axis=0).max()
    corners = np.clip(np.rint(corners + np.array([[-1], [1]]) * (4 + _MARGIN * side)), 0, photo.size)
    left, top, right, bottom = map(int, corners.ravel())
    shrink = min(1.0, _LONGEST_SIDE / side)
    size = max(1, round((right - left) * shrink)), max(1, round((bottom - top) * shrink))
    pixels = np.asarray(photo.resize(size, Image.Resampling.HAMMING, (left, top, right, bottom)))
    window = tuple(np.minimum(corners / cell, sighting.shape[::-1]).ravel())
    rough = (
        np.asarray(Image.fromarray(sighting * np.uint8(255)).resize(size, Image.Resampling.BILINEAR, window))
        > 127
    )
    blur = 2 * round(cell[0] * shrink + 0.5) + 1
    planes = np.moveaxis(pixels, 2, 0).astype(np.float32)
    ink = find_ink(planes).mask
    paper = _paper(pixels, ndimage.maximum_filter(rough, blur), ink)
    ground = np.moveaxis(resized(paper, *size), 2, 0).astype(np.float32)
    contrast = abs(ground - planes).max(axis=0)
    ink &= ndimage.maximum_filter(rough, blur) & (contrast > 0.04 * ground.max(axis=0))
    figure = _without_crumbs(enclosed(ink) | ndimage.minimum_filter(rough, blur + 2))
    is_colored = contrast > _COLORED * ground.max(axis=0)
    pockets = _pockets(figure, ink, is_colored)
    figure &= ~pockets
    tone = np.median(paper, axis=(0, 1))
    is_lighter = (planes.mean(axis=0) > 1.25 * ground.mean(axis=0))[figure].sum() > 0.1 * figure.sum()
    is_paper = tone.min() > _DIMMEST_PAPER and tone.max() < _MOST_TINT * tone.min() and not is_lighter
    # Lamps are warm or cool, but never green or pink.
    is_paper &= abs(tone[1] - (tone[0] + tone[2]) / 2) < 0.1 * tone[1]
    shares = np.array([left, top, right, bottom]) / (*photo.size, *photo.size)
    return Tracing(shares, pixels, figure, pockets, ink, ~(ink | is_colored), contrast, paper, bool(is_paper))


def _pockets(figure: Mask, ink: Mask, is_colored: Mask) -> Mask:
    """Blank paper that is only nearly shut in, as between hair and a raised arm.

    In a drawing that is not coloured in, such a space is more likely a part whose outline has a break.
    """
    pockets = np.zeros_like(figure)
    if is_colored[figure].sum() <= figure.sum() / 2:
        return pockets
    paper, count = ndimage.label(~ink)
    is_open = np.bincount(paper[~figure & ~ink], minlength=count + 1) > 0
    rooms, _ = ndimage.label(is_open[paper] & figure)
    for number, box in enumerate(ndimage.find_objects(rooms), 1):
        if rooms[box].size > (_POCKET * max(figure.shape)) ** 2:
            room = rooms[box] == number
            # A blank face has eyes in it.
            if (ndimage.binary_fill_holes(room) & ~room).sum() < 0.005 * room.sum():
                pockets[box] |= room & (is_colored[box][room].mean() < 0.2)
    return pockets


def _without_crumbs(figure: Mask) -> Mask:
    parts, _ = ndimage.label(figure, AROUND)
    kept: Mask = figure & (np.bincount(parts.ravel()) > (_CRUMB * max(figure.shape)) ** 2)[parts]
    return kept


def _paper(pixels: Pixels, figure: Mask, marked: Mask) -> Pixels:
    """The paper's colour as it was lit, small: seen around the figure, and carried in smoothly under it."""
    step = max(1, max(figure.shape) // _PAPER_SIDE)
    colors = np.asarray(Image.fromarray(pixels).reduce(step), np.float32)
    covered, smudged = (
        np.asarray(Image.fromarray(each * np.uint8(255)).reduce(step)) / 255 for each in (figure, marked)
    )
    seen = ndimage.maximum_filter(covered > 0, 11) & (smudged < 0.3) & (covered == 0)
    if not seen.any():
        return np.full((1, 1, 3), np.quantile(colors, 0.95, axis=(0, 1)), np.uint8)
    # A table right beside the figure is far darker than the sheet, even in shadow.
    seen &= colors.sum(axis=2) >= 0.5 * np.median(colors[seen].sum(axis=1))
    rows, columns = ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True)
    paper = colors[rows, columns]
    for reach in (9, 9, 9, 7, 7, 5, 5, 3, 3):
        paper = np.where(seen[..., None], colors, ndimage.uniform_filter(paper, (reach, reach, 1)))
    smooth: Pixels = np.rint(ndimage.median_filter(paper, (3, 3, 1))).astype(np.uint8)
    return smooth
