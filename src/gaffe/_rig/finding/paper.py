"""The default cut-out of a puppet: all that is drawn on the paper, and all that the ink encloses."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask, Pixels
from gaffe._base.geometry import Floats
from gaffe._rig.finding.ink import AROUND, Plane, enclosed, longer_side, rim, soft_edged
from gaffe._rig.finding.page import drawn_ink
from gaffe._rig.skinning.matte import Matte, resized

_LONGEST_SIDE = 1024
_PAPER_SIDE = 128
_DIMMEST_PAPER = 140
# A speck is less than this share of the figure across, or takes less than this share of the light.
_SPECK, _SMUDGE = 0.02, 0.2


def paper_matte(bitmap: Bitmap, joints: Floats) -> Matte | None:
    """The matte of the drawing in a photograph. `joints` is n × 2, in the bitmap's pixels.

    With no ink, it is empty for a photograph of paper, and None for a patch of colour, which is kept.
    """
    shrink = min(1.0, _LONGEST_SIDE / max(bitmap.width, bitmap.height))
    width, height = (max(1, round(side * shrink)) for side in (bitmap.width, bitmap.height))
    photo = resized(np.ascontiguousarray(bitmap.pixels[..., :3]), width, height)
    planes = np.moveaxis(photo, 2, 0).astype(np.float32)
    spots = np.clip(joints * shrink, 0, (width - 1, height - 1)).astype(int)
    jointed = np.zeros((height, width), bool)
    jointed[spots[:, 1], spots[:, 0]] = True
    ink, depth, _ = drawn_ink(planes)
    if not ink.any():
        is_paper = planes.mean(axis=(1, 2)).min() > _DIMMEST_PAPER and np.ptp(planes, axis=(1, 2)).any()
        return Matte(np.zeros((1, 1), np.uint8)) if is_paper else None
    figure = _without_specks(enclosed(ink, jointed), depth * ink, jointed)
    paper = _paper(photo, figure)
    darkness = (np.moveaxis(resized(paper, width, height), 2, 0) - planes).max(axis=0)
    return Matte(soft_edged(figure, ink, darkness), paper)


def _without_specks(figure: Mask, darkness: Plane, jointed: Mask) -> Mask:
    """Drops dust and creases, and the marks that run off the picture, such as the edge of the sheet."""
    parts, count = ndimage.label(figure, AROUND)
    areas = np.bincount(parts[figure], minlength=count + 1)
    main = (areas * (1 + np.bincount(parts[jointed], minlength=count + 1))).argmax()
    kept = areas > (_SPECK * longer_side(parts == main)) ** 2
    kept &= np.bincount(parts[darkness > _SMUDGE], minlength=count + 1) > 0
    kept[rim(parts)] = False
    kept[parts[jointed & figure]] = kept[main] = True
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
