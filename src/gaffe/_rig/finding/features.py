"""Finds a drawn face: two like marks side by side within the figure, with a mouth below them.

Every pair is given a merit. The weights in it were set by eye, on photographs of amateur drawings.
"""

from __future__ import annotations

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from gaffe._base.geometry import Pair, Pairs
from gaffe._rig.finding.ink import Plane
from gaffe._rig.finding.marks import Mark, find_marks
from gaffe._rig.finding.silhouette import Silhouette

# Below the first merit there is no such feature, and below the second it is a guess.
_PLAUSIBLE_EYES, _SURE_EYES = 0.0, 1.0
_PLAUSIBLE_MOUTH, _SURE_MOUTH = 0.15, 0.45
# Only so many pairs of eyes are worth the search for a mouth.
_MOST_PAIRS = 25
_RING = np.exp(2j * np.pi * np.arange(12) / 12)


class Features(NamedTuple):
    """`offset` is how far the eyes are from the middle of the head, from -1 at its left to 1 at its right.

    `chin` is a height below all the features.
    """

    eyes: tuple[Pair, Pair]
    mouth: Pair | None
    offset: float
    chin: float
    doubts: list[str]

    @property
    def centre(self) -> Pair:
        return sum(self.eyes) / 2


class _Eyes(NamedTuple):
    """`gap` leads from the one on the picture's left to the other. `reach` is the likely size of the face."""

    merit: float
    middle: Pair
    gap: Pair
    radius: float
    reach: float
    offset: float


class _Mouth(NamedTuple):
    merit: float
    place: Pair
    bottom: float


def find_features(colors: Plane, body: Silhouette) -> Features | None:
    """`colors` are red, green and blue from 0 to 1, on white, in the silhouette's cells."""
    # Features are drawn dark, and so stand out from colouring best in the lightest of the three.
    dark = 1 - (colors.max(axis=0) + colors.mean(axis=0)) / 2
    dark /= max(0.25, float(np.quantile(dark[body.inside], 0.99)))
    marks = find_marks(dark, body)
    round_ones = [each for each in marks if each.size.real < min(2.6 * each.size.imag, 0.22 * body.size)]
    pairs = [_eyes(*pair, dark, body) for pair in permutations(round_ones, 2) if _may_pair(*pair, body)]
    lines = np.max([-(r**2) * ndimage.gaussian_filter(dark, (r, 1.6 * r), (2, 0)) for r in (1.2, 2.5)], 0)
    best, face = _PLAUSIBLE_EYES, None
    for eyes in sorted(pairs, key=lambda each: -each.merit)[:_MOST_PAIRS]:
        mouth = _mouth(eyes, marks, dark, lines, body)
        if (merit := eyes.merit + 1.5 * (mouth.merit - 0.5)) > best:
            has_mouth = mouth.merit > _PLAUSIBLE_MOUTH
            best, face = (
                merit,
                Features(
                    (eyes.middle - eyes.gap / 2, eyes.middle + eyes.gap / 2),
                    mouth.place if has_mouth else None,
                    eyes.offset,
                    (mouth.bottom if has_mouth else eyes.middle.imag + eyes.radius) + 0.15 * eyes.reach,
                    ["eyes"] * bool(merit < _SURE_EYES) + ["mouth"] * bool(mouth.merit < _SURE_MOUTH),
                ),
            )
    return face


def _may_pair(one: Mark, other: Mark, body: Silhouette) -> bool:
    gap = other.place - one.place
    return (
        max(0.025 * body.size, 0.5 * (one.size + other.size).real) < gap.real < 0.45 * body.size
        and abs(gap.imag) < 0.45 * gap.real
        and 0.45 < abs(one.size) / abs(other.size) < 2.2
        and one.is_dark == other.is_dark
    )


def _eyes(one: Mark, other: Mark, dark: Plane, body: Silhouette) -> _Eyes:
    middle, gap = (one.place + other.place) / 2, other.place - one.place
    radius = (abs(one.size) + abs(other.size)) / 5.6
    disc = np.outer((0.15, 0.45, 0.75, 1), _RING).ravel() * (1.6 * radius + 1)
    first, same, mirrored = _at(
        dark, np.array([one.place + disc, other.place + disc, other.place - disc.conj()])
    )
    # Eyes stand alone, where the spots of a scribble or a pattern have others all around them.
    below = _RING[1:6] * (1.5 * radius + 0.12 * abs(gap) + 1)
    cheeks = _at(
        dark, np.concatenate([one.place + below, other.place + below, [middle, middle - 0.2j * gap]])
    )
    row, column = body.inside[int(middle.imag)], int(middle.real)
    left, right = (int(np.argmin(np.append(part, False))) for part in (row[:column][::-1], row[column:]))
    head = max(left + right, 1)
    depth = max(1, body.depth[int(middle.imag), column]) if row[column] else body.size
    merit = (
        0.7
        + 0.9 * math.log(min(one.contrast, other.contrast) / 0.3)
        + 0.5 * math.log(min(radius, 6) / 3)
        + 1.5 * max(_likeness(first, same), _likeness(first, mirrored))
        - abs(one.size - other.size) / (2.8 * radius + 2)
        - 1.5 * float(np.std(cheeks) / (np.std(first) + np.std(same) + 1e-3))
        # They are level, high up and near the middle, on a part that is wide enough to be a head.
        - 3 * max(0, abs(gap.imag / gap.real) - 0.08)
        - 4 * max(0, body.level(middle) - 0.25)
        - 1.5 * min(abs(left - right) / head, 0.6)
        - 6 * max(0, abs(middle.real - body.middle.real) / body.size - 0.12)
        - 1.0 * max(0, abs(math.log(min(abs(gap) / head, 0.8) / 0.36)) - 0.4)
        - 1.5 * max(0, math.log(0.06 * body.size / depth))
    )
    reach = math.sqrt(abs(gap) * max(abs(gap), 0.36 * head)) if head > abs(gap) else abs(gap)
    return _Eyes(merit, middle, gap, radius, reach, (left - right) / head)


def _mouth(eyes: _Eyes, marks: list[Mark], dark: Plane, lines: Plane, body: Silhouette) -> _Mouth:
    """A mark below the eyes, wider than a nose; or else a line across the face that touches other strokes."""
    across = (eyes.gap / abs(eyes.gap) + 1) / 2 * eyes.reach
    lanes = np.linspace(-0.3, 0.3, 5) * across
    skin = float(np.median(_at(dark, eyes.middle + lanes + 1j * (eyes.radius + 0.15 * eyes.reach))))

    def fit(place: Pair, top: float) -> float:
        """A chin or a collar lies at the figure's rim, or is parted from the eyes by a line."""
        away = (place - eyes.middle) / across
        if away.imag * eyes.reach <= eyes.radius or abs(away.real) > 0.6:
            return 0
        way = np.linspace(eyes.middle + 1j * eyes.radius, complex(place.real, top - 3), 24)
        barrier = max(0, float(np.sort(_at(dark, way + lanes[:, None]).max(axis=1))[1]) - skin - 0.15)
        inward = min(1, float(_at(body.depth, np.array(place))) / (0.3 * eyes.reach))
        nearness = math.exp(-(math.log(away.imag / 0.75) ** 2) / 1.3)
        return nearness * inward * (1 - abs(away.real)) * max(0.25, 1 - 1.2 * barrier)

    mouths = [_Mouth(0, eyes.middle, 0)]
    for mark in marks:
        wide, half = mark.size.real / eyes.reach, mark.size.imag / 2
        if 0.2 < wide < 2.8 and mark.place.imag - half > eyes.middle.imag:
            shape = min(1, wide / 0.6) * min(1, mark.size.real / mark.size.imag + 0.2)
            merit = shape * min(1.1, math.sqrt(mark.contrast / 0.3)) * (1 if mark.is_dark else 0.6)
            top = mark.place.imag - half - 3 * (not mark.is_dark)
            mouths.append(_Mouth(merit * fit(mark.waist, top), mark.waist, mark.place.imag + half))
    centres = eyes.middle + 1j * across * np.linspace(0.35, 1.6, 30)
    curves = np.array([lanes, lanes - 0.9j * abs(lanes) ** 2 / eyes.reach])
    seen = np.sort(_at(lines, centres[:, None, None] + curves))[..., :4].mean(axis=2).max(axis=1)
    for number in np.flatnonzero((seen == ndimage.maximum_filter1d(seen, 5)) & (seen > 0.05)):
        place = complex(centres[number])
        merit = 0.55 * min(float(seen[number]) / 0.25, 1) * fit(place, place.imag - 0.1 * eyes.reach - 2)
        mouths.append(_Mouth(merit, place, place.imag))
    return max(mouths, key=lambda mouth: mouth.merit)


def _at(plane: Plane, places: Pairs) -> Plane:
    rows = np.minimum(np.maximum(places.imag.astype(int), 0), len(plane) - 1)
    values: Plane = plane[rows, np.minimum(np.maximum(places.real.astype(int), 0), plane.shape[1] - 1)]
    return values


def _likeness(one: Plane, other: Plane) -> float:
    """1 for the same pattern at the same strength."""
    one, other = one - one.mean(), other - other.mean()
    return float(2 * one @ other / (one @ one + other @ other + 1e-6))
