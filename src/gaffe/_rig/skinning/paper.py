"""Finds a drawing in a photograph of paper.

Ink is what is darker than the paper right beside it, so uneven light and soft shadows are not ink.
The figure is the ink and all that it encloses.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask, Pixels
from gaffe._base.geometry import Floats
from gaffe._rig.skinning.matte import Matte, resized

_LONGEST_SIDE = 1024
_PAPER_SIDE = 128
_DIMMEST_PAPER = 140
# Shares of the paper's brightness: ink is sure in places, and may be faint between them.
_SURE_INK, _FAINT_INK = 0.13, 0.06
# Shares of the figure's size: a break in a line that is bridged, and a speck that is dropped.
_BREAK, _SPECK = 0.012, 0.015
# How much of the picture's edge an inside may touch, as a share of its own size.
_OPENING, _JOINTED_OPENING = 0.15, 0.8
_AROUND = np.ones((3, 3), bool)


def paper_matte(bitmap: Bitmap, joints: Floats) -> Matte | None:
    """The matte of the drawing in a photograph. `joints` is n × 2, in the bitmap's pixels.

    With no ink, it is empty for a photograph of paper, and None for a patch of colour, which is kept.
    """
    shrink = min(1.0, _LONGEST_SIDE / max(bitmap.width, bitmap.height))
    width, height = (max(1, round(side * shrink)) for side in (bitmap.width, bitmap.height))
    photo = resized(np.ascontiguousarray(bitmap.pixels[..., :3]), width, height)
    planes = np.moveaxis(photo, 2, 0).astype(np.float32)
    ink = _ink(planes)
    spots = np.clip(joints * shrink, 0, (width - 1, height - 1)).astype(int)
    jointed = np.zeros((height, width), bool)
    jointed[spots[:, 1], spots[:, 0]] = True
    ink &= _sheet(ink, planes.mean(axis=0), jointed)
    if not ink.any():
        is_paper = planes.mean(axis=(1, 2)).min() > _DIMMEST_PAPER and np.ptp(planes, axis=(1, 2)).any()
        return Matte(np.zeros((1, 1), np.uint8)) if is_paper else None
    figure = _without_specks(_enclosed(ink, jointed))
    paper = _paper(photo, figure)
    darkness = (np.moveaxis(resized(paper, width, height), 2, 0) - planes).max(axis=0)
    return Matte(_soft_edged(figure, ink, darkness), paper)


def _ink(planes: NDArray[np.float32]) -> Mask:
    """The strokes that are somewhere surely darker than the paper beside them."""
    reach = 2 * max(3, max(planes.shape) // 150) + 1
    smooth = ndimage.gaussian_filter(planes, (0, 0.7, 0.7))
    # Closing wipes out lines but keeps steps, so a line is measured against its darker side.
    lines = (1 - smooth / (ndimage.grey_closing(smooth, (1, 2 * reach + 1, 2 * reach + 1)) + 1)).max(axis=0)
    steps = (1 - smooth / (ndimage.maximum_filter(smooth, (1, reach, reach)) + 1)).max(axis=0)
    darkness = np.maximum(lines, steps - _FAINT_INK)
    grain = float(np.quantile(darkness[::3, ::3], 0.4))
    # A stroke ends half way up its flank, not where its blur dies out.
    faint = darkness > np.maximum(
        max(_FAINT_INK, 2.5 * grain), 0.4 * ndimage.maximum_filter(darkness, reach // 2 | 1)
    )
    strokes, count = ndimage.label(faint, _AROUND)
    is_sure = np.bincount(strokes[faint & (darkness > max(_SURE_INK, 4 * grain))], minlength=count + 1) > 0
    ink: Mask = is_sure[strokes]
    return ink


def _sheet(ink: Mask, brightness: NDArray[np.float32], jointed: Mask) -> Mask:
    """All but the table: what is darker than a wide blank that surrounds the joints, and lies outside it."""
    blanks, count = ndimage.label(~ndimage.maximum_filter(ink, 5))
    areas = np.bincount(blanks.ravel(), minlength=count + 1)
    for room in 1 + np.flatnonzero(areas[1:] > ink.size / 6):
        blank = blanks == room
        sheet: Mask = ndimage.binary_fill_holes(blank)
        surrounds = (sheet & ~blank & jointed).sum() > jointed.sum() / 3
        beyond = ~ndimage.maximum_filter(sheet, 9)
        if surrounds and beyond.any() and np.median(brightness[beyond]) < 0.8 * np.median(brightness[blank]):
            return sheet
    return np.ones_like(ink)


def _enclosed(ink: Mask, jointed: Mask) -> Mask:
    """The ink with its insides, though a line has breaks, or the picture's edge clips a jointed part."""
    reach = max(1, round(_BREAK * _size(ndimage.binary_opening(ink, np.ones((2, 2)))) / 2))
    blanks, count = ndimage.label(~ndimage.maximum_filter(ink, 2 * reach + 1))
    areas = np.bincount(blanks.ravel(), minlength=count + 1)
    openings = np.bincount(
        np.concatenate([blanks[0], blanks[-1], blanks[:, 0], blanks[:, -1]]), minlength=count + 1
    )
    is_jointed = np.bincount(blanks[jointed], minlength=count + 1) > 0
    is_outside = openings > np.sqrt(areas) * np.where(is_jointed, _JOINTED_OPENING, _OPENING)
    is_outside[0] = False
    outside = is_outside[blanks]
    inside = ndimage.binary_dilation((blanks > 0) & ~outside, _AROUND, reach + 2, mask=~ink)
    figure: Mask = ~ndimage.binary_propagation(outside, mask=~ink & ~inside)
    return figure


def _size(mask: Mask) -> int:
    """The longer side of its largest piece."""
    boxes = ndimage.find_objects(ndimage.label(ndimage.maximum_filter(mask, 5))[0])
    return max((int(side.stop - side.start) for box in boxes for side in box), default=0)


def _without_specks(figure: Mask) -> Mask:
    """Drops dust, and the thin marks that run off the picture: the edge of the sheet or of a hard shadow."""
    parts, count = ndimage.label(figure, _AROUND)
    areas = np.bincount(parts[figure], minlength=count + 1)
    main = areas.argmax()
    kept = areas > (_SPECK * _size(parts == main)) ** 2
    kept[np.concatenate([parts[0], parts[-1], parts[:, 0], parts[:, -1]])] = False
    kept[main] = True
    cleaned: Mask = kept[parts]
    return cleaned


def _paper(photo: Pixels, figure: Mask) -> Pixels:
    """The paper's colour, small, carried in under the figure."""
    step = max(1, max(figure.shape) // _PAPER_SIDE)
    height, width = (max(1, side // step) for side in figure.shape)
    covered = resized(ndimage.maximum_filter(figure, 5) * np.uint8(255), width, height) > 0
    rows, columns = ndimage.distance_transform_edt(covered, return_distances=False, return_indices=True)
    paper: Pixels = resized(photo, width, height)[rows, columns]
    return paper


def _soft_edged(figure: Mask, ink: Mask, darkness: NDArray[np.float32]) -> Pixels:
    """Near the outline, a pixel is as opaque as it is dark beside the ink next to it."""
    share = np.clip(darkness / np.maximum(ndimage.maximum_filter(darkness, 5), 1) * 1.25 - 0.15, 0, 1)
    insides = ndimage.maximum_filter(figure & ~ink, 3) & ndimage.minimum_filter(figure, 3)
    core, near = ndimage.minimum_filter(figure, 5) | insides, ndimage.maximum_filter(figure, 3)
    alpha: Pixels = np.rint(255 * np.where(core, 1, share * near)).astype(np.uint8)
    return alpha
