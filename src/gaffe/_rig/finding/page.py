"""Tells what was drawn from the rest of a photo: the table, shadows, ruled lines, the page's edge."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._rig.finding.ink import AROUND, Ink, Plane, find_ink, rim

# Shadows and ruled lines take at most this share of the light.
_DARKEST_SHADE, _DARKEST_RULE = 0.55, 0.65
_FEWEST_RULES = 6


def drawn_ink(planes: Plane) -> Ink:
    """`planes` are red, green and blue."""
    ink = find_ink(planes)
    mask = ink.mask & ~_rules(ink)
    mask &= _sheet(mask, planes) & ~_shadows(ink, planes)
    mask &= ~_creases(mask, ink.darkness)
    return ink._replace(mask=mask & ~_frames(mask))


def _rules(ink: Ink) -> Mask:
    """Long faint lines, across or down, of which most of the page has many."""
    across = _rules_across(ink)
    down = _rules_across(Ink(ink.mask.T, ink.darkness.T, ink.is_line.T)).T
    rules: Mask = across | down
    if rules.any():
        # A stroke of the drawing that crosses a rule goes on at both sides of it.
        rest = ink.mask & ~rules
        rules &= ~ndimage.minimum_filter(ndimage.maximum_filter(rest, 7), 7)
    return rules


def _rules_across(ink: Ink) -> Mask:
    (height, width), darkness = ink.mask.shape, ink.darkness
    is_crest = darkness == ndimage.maximum_filter1d(darkness, 5, 0)
    crests: Mask = ink.mask & ink.is_line & is_crest & (darkness < _DARKEST_RULE)
    if (slope := _slope_of_rules(crests)) is None:
        return np.zeros_like(crests)
    # With each column shifted, the rules lie level.
    rows = (np.arange(height)[:, None] - np.rint(slope * np.arange(width)).astype(int)) % height
    level = ndimage.maximum_filter1d(np.take_along_axis(ink.mask, rows, 0), 5, 0)
    length = width // 5 | 1
    is_long = ndimage.uniform_filter1d(level.astype(np.float32), length, 1) > 0.9
    lines = np.zeros_like(crests)
    np.put_along_axis(lines, rows, ndimage.maximum_filter1d(is_long, length, 1), 0)
    if not (crests & lines).any():
        return np.zeros_like(crests)
    rules: Mask = lines & (darkness < 1.4 * np.quantile(darkness[crests & lines], 0.7))
    return rules


def _slope_of_rules(crests: Mask) -> float | None:
    """The tilt at which most rows hold a long line, with blank rows between; None if they are few."""
    (height, width), (rows, columns) = crests.shape, np.nonzero(crests)
    best, found = 0.0, None
    for slope in np.linspace(-0.18, 0.18, 61) if len(rows) > width else ():
        counts = np.bincount((rows + slope * columns + 0.2 * width).astype(int))
        lengths = ndimage.uniform_filter1d(counts * 3.0, 3) - 3 * ndimage.median_filter(counts, 15)
        lines = np.flatnonzero(np.diff((lengths > 0.3 * width).astype(int)) > 0)
        if len(lines) >= _FEWEST_RULES and np.ptp(lines) > 0.4 * height and (lengths**2).sum() > best:
            best, found = (lengths**2).sum(), float(slope)
    return found


def _creases(ink: Mask, darkness: Plane) -> Mask:
    """Straight strokes that run off the picture, and are much fainter than the drawing."""
    if not ink.any():
        return ink
    faint = ink & (ndimage.maximum_filter(darkness, 5) < 0.65 * np.quantile(darkness[ink], 0.9))
    strokes, _ = ndimage.label(faint, AROUND)
    creases, boxes = np.zeros_like(ink), ndimage.find_objects(strokes)
    for number in np.setdiff1d(rim(strokes), 0):
        own = strokes[box := boxes[number - 1]] == number
        if own.sum() > 9:
            across, along = np.linalg.eigvalsh(np.cov(np.nonzero(own)))
            creases[box] |= own & (across < 0.01 * along)
    return creases


def _sheet(ink: Mask, planes: Plane) -> Mask:
    """All but the table. A sheet has corners and no bays, so it is the hull of its blank paper."""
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
    # The farthest place in each direction is a corner of the hull.
    reaches = (corners @ (1, 1j) * np.exp(1j * np.radians(np.arange(360)))[:, None]).real
    hull, spans = corners[reaches.argmax(axis=1)], np.ptp(reaches, axis=1)
    area = abs(np.sum(hull[:, 0] * np.roll(hull[:, 1], 1) - hull[:, 1] * np.roll(hull[:, 0], 1))) / 2
    if area < 0.84 * (spans[:90] * spans[90:180]).min():
        return np.ones_like(ink)
    # Where the paper reaches the picture's edge, so does the sheet.
    places = np.where(hull == np.array(rooms.shape[::-1]) - 1, ink.shape[::-1], hull * step)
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
