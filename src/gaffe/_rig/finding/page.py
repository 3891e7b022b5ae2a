"""Tells what was drawn from the rest of a photo: the table, shadows, ruled lines, the page's edge."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._rig.finding.ink import AROUND, Ink, Plane, find_ink, rim

# Shadows and ruled lines take at most this share of the light.
_DARKEST_SHADE = 0.55
_FEWEST_RULES = 6


def drawn_ink(planes: Plane) -> Ink:
    """`planes` are red, green and blue."""
    ink = find_ink(planes)
    mask = ink.mask & ~_rules(ink)
    mask &= _sheet(mask, planes) & ~_shadows(ink, planes)
    return ink._replace(mask=mask & ~_frames(mask))


def _rules(ink: Ink) -> Mask:
    """Faint straight lines, across or down, of which most of the page has many."""
    strongest = ndimage.maximum_filter(ink.darkness, 3)
    thin = ink.mask & ink.is_line & (strongest < _DARKEST_SHADE)
    length = max(9, max(thin.shape) // 50) | 1
    rules, crossing = np.zeros_like(thin), np.zeros_like(thin)
    for axis in (0, 1):
        wide = ndimage.maximum_filter1d(ink.mask, 3, axis)
        runs = ndimage.maximum_filter1d(ndimage.minimum_filter1d(wide, length, 1 - axis), length, 1 - axis)
        long = ndimage.minimum_filter1d(wide, 3 * length, 1 - axis) & thin
        long &= ndimage.uniform_filter1d(ink.mask.astype(np.float32), length, axis) < 0.3
        starts = np.diff(long.astype(np.int8), axis=axis) > 0
        is_spread = (
            np.quantile(starts.any(axis=1 - axis).nonzero()[0], (0.1, 0.9)) if starts.any() else [0, 0]
        )
        if np.median(starts.sum(axis=axis)) >= _FEWEST_RULES and np.ptp(is_spread) > 0.4 * thin.shape[axis]:
            rules |= runs & (ink.darkness < 1.35 * np.quantile(strongest[long], 0.8))
        else:
            crossing |= runs
    found: Mask = rules & ~crossing
    return found


def _sheet(ink: Mask, planes: Plane) -> Mask:
    """All but the table. A sheet has corners and no bays, so it is the hull of its blank paper."""
    from scipy.spatial import ConvexHull

    step = max(1, max(ink.shape) // 256)
    rooms, count = ndimage.label(~ndimage.maximum_filter(ink, 2 * step + 1)[::step, ::step])
    areas = np.bincount(rooms.ravel(), minlength=count + 1)
    tones = np.array(
        [np.bincount(rooms.ravel(), plane[::step, ::step].ravel(), count + 1) for plane in planes]
    )
    tones, areas[0] = tones / np.maximum(areas, 1) + 1, 0
    main = np.argmax(areas * tones.min(axis=0) ** 3)
    shares = tones / tones[:, [main]]
    is_paper = (
        (areas > rooms.size / 200) & (shares.min(axis=0) > _DARKEST_SHADE) & (np.ptp(shares, axis=0) < 0.15)
    )
    paper = is_paper[rooms]
    corners = np.argwhere(paper & ~ndimage.binary_erosion(paper))[:, ::-1]
    if paper.sum() < rooms.size / 10 or min(rooms.shape) < 8:
        return np.ones_like(ink)
    hull = ConvexHull(corners, qhull_options="QJ")
    outline = corners[hull.vertices] @ (1, 1j)
    turned = outline * np.exp(1j * np.radians(np.arange(0, 90, 2)))[:, None]
    if hull.volume < 0.84 * (np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1)).min():
        return np.ones_like(ink)
    # Where the paper reaches the picture's edge, so does the sheet.
    places = np.where(corners == np.array(rooms.shape[::-1]) - 1, ink.shape[::-1], corners * step)[
        hull.vertices
    ]
    sheet = Image.new("1", ink.shape[::-1])
    ImageDraw.Draw(sheet).polygon(places.ravel().tolist(), 1)
    return np.asarray(sheet)


def _shadows(ink: Ink, planes: Plane) -> Mask:
    """The edges of grey patches that run off the picture."""
    edges = ink.mask & ~ndimage.maximum_filter(ink.is_line & ink.mask, 3) & (ink.darkness < _DARKEST_SHADE)
    grey = planes.mean(axis=0)
    edges &= grey > 0.9 * ndimage.grey_closing(grey, max(grey.shape) // 6 | 1)
    parts, count = ndimage.label(ndimage.maximum_filter(edges, 5))
    runs_off = np.bincount(rim(parts), minlength=count + 1) > 0
    runs_off[0] = False
    tint = np.ptp(planes, axis=0) / (planes.max(axis=0) + 1)
    shadows: Mask = runs_off[parts] & (tint < np.median(tint[::4, ::4]) + 0.2) & ~(ink.is_line & ink.mask)
    return shadows


def _frames(ink: Mask) -> Mask:
    """Strokes that keep to the rim of a box which holds much of the picture, and other ink: a page's edge."""
    strokes, _ = ndimage.label(ndimage.maximum_filter(ink, 3), AROUND)
    frames = np.zeros_like(ink)
    for number, box in enumerate(ndimage.find_objects(strokes), 1):
        if strokes[box].size > ink.size / 3:
            own = strokes[box] == number
            inner = tuple(slice(side // 12, side - side // 12) for side in own.shape)
            if own[inner].sum() < 0.05 * own.sum() and (ink[box] & ~own)[inner].sum() > max(own.shape):
                frames[box] |= own
    return frames
