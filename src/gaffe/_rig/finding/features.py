"""Finds a figure's eyes and mouth: roughly in the whole figure, and then in a close-up of its head."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.geometry import Pair
from gaffe._rig.finding.ink import AROUND
from gaffe._rig.finding.views import Guess, View

# Below the first chance a feature is not drawn, and below the second its place is a guess.
_DRAWN, _SURE = 0.3, 0.6
# Shares of the figure's height: how near a feature a good answer lies, and how near one eye is to itself.
_EYE_REACH, _MOUTH_REACH, _ONE_EYE = 0.03, 0.045, 0.015
_ZOOMS = (1, 1.15, 1.6, 1.35)
# The cells between the eyes when their ink is studied, and the least contrast that a mark has, of 255.
_UNIT, _FAINTEST = 32, 30


class Features(NamedTuple):
    """`eyes` run from the picture's left. `doubts` may name the "eyes" and the "mouth"."""

    eyes: list[Pair]
    mouth: Pair | None
    doubts: list[str]


def find_features(figure: Image.Image, whole: View) -> Features:
    rough = [guess.place for guess in _likeliest(whole, whole, figure.height)]
    middle = sum(rough) / 3
    side = max(0.36 * max(figure.size), 3.6 * max(abs(place - middle) for place in rough))
    view = View(figure, middle, [zoom * side * (1 + 1j) for zoom in _ZOOMS])
    right, left, mouth = _likeliest(view, whole, figure.height)
    is_one = abs(right.place - left.place) < _ONE_EYE * figure.height
    unit = 0.4 * side / 3.6 + 0.6 * abs(right.place - left.place)
    places = [(right.place + left.place) / 2] if is_one else [right.place, left.place]
    eyes = [eye for place in places if (eye := _on_ink(figure, place, unit, 0.8 + 1j)) is not None]
    if not eyes or max(right.chance, left.chance) < _DRAWN or whole.chance("right_eye") < _DRAWN:
        return Features([], None, ["eyes"])
    lips = _on_ink(figure, mouth.place, unit, 2.6 + 1.1j) if mouth.chance > _DRAWN else None
    doubts = ["eyes"] * (len(eyes) < 2 or min(right.chance, left.chance) < _SURE)
    return Features(eyes, lips, doubts + ["mouth"] * (lips is None or mouth.chance < _SURE))


def _on_ink(figure: Image.Image, place: Pair, unit: float, largest: Pair) -> Pair | None:
    """`place`, drawn towards the middle of the mark there, unless that is joined to others; None if blank.

    `unit` is about the distance between the eyes. `largest` is the most that the mark may measure, in those.
    """
    reach = math.ceil(2 * unit)
    left, top = round(place.real) - reach, round(place.imag) - reach
    patch = figure.crop((left, top, left + 2 * reach, top + 2 * reach))
    pixels = np.asarray(patch.resize((4 * _UNIT,) * 2, Image.Resampling.HAMMING), float)
    # Features are drawn dark, and so stand out from colouring best in the lightest of the three channels.
    light = (pixels[..., :3].max(axis=2) + pixels[..., :3].mean(axis=2)) / 2 + 255 - pixels[..., 3]
    away = np.hypot(*(np.indices(light.shape) + 0.5 - 2 * _UNIT)) / _UNIT
    darkest, lightest = light[away < 0.25].min(), np.quantile(light[away < 0.5], 0.9)
    if np.ptp(light[away < 0.4]) < _FAINTEST:
        return None
    marks, _ = ndimage.label(ndimage.binary_fill_holes(light <= (darkest + lightest) / 2), AROUND)
    if not (marks[away < 0.25]).any():
        return place
    rows, columns = np.nonzero(marks == marks.flat[np.where(marks > 0, away, 9).argmin()])
    if np.ptp(columns) > largest.real * _UNIT or np.ptp(rows) > largest.imag * _UNIT:
        return place
    # The middle of a smile lies lower than that of its box.
    x = (columns.min() + columns.max()) // 2
    middle = complex(x + 0.5, (rows[columns == x].min() + rows[columns == x].max() + 1) / 2)
    # The mark may be only a piece of the feature, so the network keeps a say.
    return (place + complex(left, top) + middle * reach / (2 * _UNIT)) / 2


def _likeliest(view: View, whole: View, height: float) -> tuple[Guess, ...]:
    """The right eye, the left eye and the mouth, chosen together so that they are those of one face."""

    def merit(face: tuple[Guess, ...]) -> float:
        right, left, mouth = face
        gap, drop = left.place - right.place, mouth.place - (right.place + left.place) / 2
        are_level = gap.real > abs(gap.imag) or abs(gap) < _ONE_EYE * height
        is_below = 0.5 * abs(drop.real) < drop.imag < 0.25 * height + 2 * abs(gap)
        return right.chance * left.chance * (1 if are_level else 0.1) * (0.1 + mouth.chance * is_below)

    def guesses(name: str, reach: float) -> Iterator[Guess]:
        """A close-up sees more sharply, but the whole figure tells better which marks are the face."""
        for place, _ in [*view.guesses(name, reach), whole.guesses(name, reach)[0]]:
            near, far = (each.chance_near(name, place, reach) for each in (view, whole))
            yield Guess(place, 0.6 * near + 0.4 * far)

    eyes = (guesses(name, _EYE_REACH * height) for name in ("right_eye", "left_eye"))
    return max(product(*eyes, guesses("mouth", _MOUTH_REACH * height)), key=merit)
