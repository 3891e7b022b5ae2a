"""Lists the separate marks within a figure: dots, rings and strokes, of which some are its eyes and mouth."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from gaffe._base.geometry import Floats, Indices, Pair
from gaffe._rig.finding.ink import AROUND, Plane
from gaffe._rig.finding.silhouette import Silhouette

_LEVELS = (0.14, 0.24, 0.36, 0.5, 0.64, 0.8)
_MOST_MARKS = 100
_FAINTEST = 0.07


class Mark(NamedTuple):
    """A patch that is darker, or lighter, than all around it.

    `place` and `size` are those of its box, and `waist` is its own middle, which on a smile lies lower.
    """

    place: Pair
    size: Pair
    waist: Pair
    contrast: float
    is_dark: bool

    def repeats(self, other: Mark) -> bool:
        apart = abs(self.place - other.place) + abs(self.size - other.size)
        return self.is_dark == other.is_dark and apart < 0.4 * abs(self.size) + 1.5


def find_marks(dark: Plane, body: Silhouette) -> list[Mark]:
    """The plainest, with a leaning to the higher ones. `dark` runs from 0 for paper to about 1."""
    smooth = ndimage.gaussian_filter(dark, 0.5)
    # Wiping away thin lines frees a pupil from its lid.
    views = (smooth, True, 1), (ndimage.grey_opening(smooth, 3), True, 0.8), (1 - smooth, False, 0.6)
    marks = [
        mark._replace(contrast=trust * mark.contrast)
        for plane, is_dark, trust in views
        for level in _LEVELS
        for mark in _above(level, plane, is_dark, body)
    ]
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: -mark.contrast * (1.4 - body.level(mark.place))):
        if len(kept) < _MOST_MARKS and not any(map(mark.repeats, kept)):
            kept.append(mark)
    return kept


def _above(level: float, plane: Plane, is_dark: bool, body: Silhouette) -> Iterator[Mark]:
    patches, count = ndimage.label(plane > level, AROUND if is_dark else None)
    around = np.where(patches == 0, ndimage.maximum_filter(patches, 5), 0)

    def means(labels: Indices) -> Floats:
        areas = np.maximum(np.bincount(labels.ravel(), minlength=count + 1), 1)
        return np.bincount(labels.ravel(), plane.ravel(), count + 1) / areas

    contrasts = means(patches) - means(around)
    is_mark = (contrasts > _FAINTEST) & (np.bincount(patches.ravel()) >= (4 if is_dark else 9))
    is_mark[patches[body.depth < 1.5]] = False
    for number, (rows, columns) in enumerate(ndimage.find_objects(patches), 1):
        if is_mark[number]:
            low, high = complex(columns.start, rows.start), complex(columns.stop, rows.stop)
            middle = (low + high) / 2
            crossed = rows.start + np.flatnonzero(patches[rows, int(middle.real)] == number)
            waist = complex(middle.real, (crossed[0] + crossed[-1] + 1) / 2)
            yield Mark(middle, high - low, waist, float(contrasts[number]), is_dark)
