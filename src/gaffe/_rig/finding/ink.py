"""Tells ink from paper, and finds what the ink encloses.

Ink is what is darker than the paper right beside it, so uneven light and soft shadows are not ink.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gaffe._base.bitmap import Mask, Pixels

Plane = NDArray[np.float32]

AROUND = np.ones((3, 3), bool)
# Shares of the paper's brightness: ink is sure in places, and may be faint between them.
_SURE_INK, _FAINT_INK = 0.13, 0.06
# The share of the figure's size that a break in a line may have, and be bridged.
_BREAK = 0.012
# How much of the picture's edge an inside may touch, as a share of its own size.
_DOOR, _JOINTED_DOOR = 0.15, 0.8


class Ink(NamedTuple):
    """Of a wide patch of colour, only the rim is in `mask`. `darkness` is a share of the paper's brightness.

    `is_line` is true where both sides are lighter, and false on the rim of a patch or a shadow.
    """

    mask: Mask
    darkness: Plane
    is_line: Mask


def find_ink(planes: Plane) -> Ink:
    """`planes` are red, green and blue."""
    reach = 2 * max(3, max(planes.shape) // 150) + 1
    smooth = ndimage.gaussian_filter(planes, (0, 0.7, 0.7), truncate=3)
    # Closing wipes out lines but keeps steps, so a line is measured against its darker side.
    lines = (1 - smooth / (ndimage.grey_closing(smooth, (1, 2 * reach + 1, 2 * reach + 1)) + 1)).max(axis=0)
    steps = (1 - smooth / (ndimage.maximum_filter(smooth, (1, reach, reach)) + 1)).max(axis=0)
    darkness = np.maximum(lines, steps - _FAINT_INK)
    grain = float(np.quantile(darkness[::3, ::3], 0.4))
    # A stroke ends half way up its flank, not where its blur dies out.
    faint = darkness > np.maximum(
        max(_FAINT_INK, 2.5 * grain), 0.4 * ndimage.maximum_filter(darkness, reach // 2 | 1)
    )
    strokes, count = ndimage.label(faint, AROUND)
    is_sure = np.bincount(strokes[faint & (darkness > max(_SURE_INK, 4 * grain))], minlength=count + 1) > 0
    return Ink(is_sure[strokes], darkness, lines > 0.6 * darkness)


def enclosed(ink: Mask, jointed: Mask | None = None) -> Mask:
    """The ink with its insides, though a line has breaks, or the picture's edge clips a jointed part."""
    reach = max(1, round(_BREAK * longer_side(ink) / 2))
    rooms, count = ndimage.label(~ndimage.maximum_filter(ink, 2 * reach + 1))
    areas, doors = (np.bincount(each, minlength=count + 1) for each in (rooms.ravel(), rim(rooms)))
    widest = np.full(count + 1, _DOOR)
    if jointed is not None:
        widest[rooms[jointed]] = _JOINTED_DOOR
    is_outside = doors > np.sqrt(areas) * widest
    is_outside[0] = False
    outside = is_outside[rooms]
    inside = ndimage.binary_dilation((rooms > 0) & ~outside, AROUND, reach + 2, mask=~ink)
    paper, count = ndimage.label(~ink & ~inside)
    figure: Mask = np.bincount(paper[outside & (paper > 0)], minlength=count + 1)[paper] == 0
    return figure


def longer_side(mask: Mask) -> int:
    """Of its largest piece."""
    boxes = ndimage.find_objects(ndimage.label(ndimage.maximum_filter(mask, 5))[0])
    return max((int(side.stop - side.start) for box in boxes for side in box), default=0)


def rim(plane: NDArray[Any]) -> NDArray[Any]:
    """Its values along the picture's edge."""
    return np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])


def soft_edged(figure: Mask, ink: Mask, darkness: Plane) -> Pixels:
    """Near the outline, a pixel is as opaque as it is dark beside the ink next to it."""
    share = np.clip(darkness / np.maximum(ndimage.maximum_filter(darkness, 5), 1) * 1.25 - 0.15, 0, 1)
    insides = ndimage.maximum_filter(figure & ~ink, 3) & ndimage.minimum_filter(figure, 3)
    core, near = ndimage.minimum_filter(figure, 5) | insides, ndimage.maximum_filter(figure, 3)
    alpha: Pixels = np.rint(255 * np.where(core, 1, share * near)).astype(np.uint8)
    return alpha
