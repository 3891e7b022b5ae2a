"""Groups what is drawn on a page into things, and tells which of them is the main one."""

from __future__ import annotations

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._rig.finding.ink import AROUND, Plane, enclosed, longer_side, rim
from gaffe._rig.finding.page import drawn_ink

_LONGEST_SIDE = 800
_MOST_THINGS = 6
# Shares of a thing's size: the gap across which a loose stroke belongs to it, and the size of a speck.
_GAP, _SPECK = 0.02, 0.02
# What has ink along more of the picture's edge than this is a table, or a view, and no drawing.
_MOST_RIM = 0.15


def locate(photo: Image.Image) -> list[Mask]:
    """The things that are drawn, each filled in, the main one first. They stretch over the whole photo."""
    shrink = min(1.0, _LONGEST_SIDE / max(photo.size))
    size = max(1, round(photo.width * shrink)), max(1, round(photo.height * shrink))
    small = np.asarray(photo.resize(size, Image.Resampling.HAMMING))
    ink = drawn_ink(np.moveaxis(small, 2, 0).astype(np.float32))
    return things_in(enclosed(ink.mask), ink.darkness * ink.mask)


def things_in(filled: Mask, darkness: Plane) -> list[Mask]:
    """A thing counts by its height above all, so that a stick figure beats a line of writing or a sun."""
    parts, count = ndimage.label(filled, AROUND)
    if not count:
        return []
    areas, edges = (np.bincount(each, minlength=count + 1)[1:] for each in (parts.ravel(), rim(parts)))
    amounts = np.bincount(parts[filled], darkness[filled] ** 2, count + 1)[1:]
    boxes = ndimage.find_objects(parts)
    heights, widths = np.array([[side.stop - side.start for side in box] for box in boxes]).T
    depths = np.sqrt(amounts / np.maximum(np.bincount(parts[darkness > 0], minlength=count + 1)[1:], 1))
    scores = heights * np.minimum(widths, heights) ** 0.7 * amounts**0.3 * depths * np.where(edges, 0.3, 1)
    scores[(edges > _MOST_RIM * len(rim(parts))) | (np.minimum(widths, heights) < 6)] = 0
    scores[(edges > 0) & (depths < 0.2)] = 0
    things: list[Mask] = []
    is_free = np.ones(count, bool)
    while len(things) < _MOST_THINGS and (scores * is_free).max() > 0.03 * scores.max():
        first = int(np.argmax(scores * is_free))
        is_own = np.arange(count) == first
        for _ in range(4):
            thing = np.append(False, is_own)[parts]
            size = longer_side(thing)
            near = ndimage.maximum_filter(thing, 2 * round(_GAP * size) + 3)
            joins = is_free & ~is_own & (np.bincount(parts[near], minlength=count + 1)[1:] > 0)
            joins &= (edges == 0) & (areas > (_SPECK * size) ** 2 / 3) & (depths > 0.4 * depths[first])
            if not joins.any():
                break
            is_own |= joins
        is_free &= ~is_own
        things.append(np.append(False, is_own)[parts])
    if len(things) > 1 and _is_drawn_around(things[0], things[1]):
        del things[0]
    return things


def _is_drawn_around(outer: Mask, inner: Mask) -> bool:
    """Whether it is an open frame or a doorway: mere lines, which hold something more solid in their box."""
    box = ndimage.find_objects(outer.astype(np.uint8))[0]
    return bool(outer[box].mean() < 0.07 and inner[box].sum() == inner.sum() > 0.5 * outer.sum())
