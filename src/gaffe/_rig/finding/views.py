"""Shows a cut-out figure to the network, and reads places from its answers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.finding.ink import Plane
from gaffe._rig.finding.network import GROUND, LANDMARKS, MIRRORED, SIDE, Maps, maps_of

# Light pencil is seen better when it is darkened.
_GAMMA = 1.4
_CELLS = 64
_MOST_GUESSES = 4


class Guess(NamedTuple):
    """`chance` is that of the landmark lying near `place`."""

    place: Pair
    chance: float


class View:
    """The mean of the network's answers for windows of several `sizes` around one `middle`.

    Every second window is mirrored. Places are in the pixels of `figure`, which is premultiplied.
    """

    def __init__(self, figure: Image.Image, middle: Pair, sizes: Sequence[Pair]) -> None:
        side = max(max(size.real, size.imag) for size in sizes)
        self._corner, self._cell = middle - side * (0.5 + 0.5j), side / _CELLS
        answers = [self._ask(figure, middle, size, number % 2 == 1) for number, size in enumerate(sizes)]
        self._maps = Maps._make(np.mean(each, axis=0) for each in zip(*answers, strict=True))
        rows, columns = np.indices((_CELLS, _CELLS)) + 0.5
        self._places = self._corner + (columns + 1j * rows) * self._cell
        self.facing = self._maps.facing

    @classmethod
    def whole(cls, figure: Image.Image) -> View:
        """The network was trained with a little room around a figure. A thin one is also shown widened."""
        (width, height), side = figure.size, max(figure.size)
        square, snug = side * (1 + 1j), complex(max(width, 0.8 * side), max(height, 0.9 * side))
        return cls(
            figure, complex(width, height) / 2, (1.07 * square, 1.15 * square, 1.17 * snug, 1.1 * snug)
        )

    def _ask(self, figure: Image.Image, middle: Pair, size: Pair, is_mirrored: bool) -> Maps:
        """The answer is on the view's own cells."""
        low, high = middle - size / 2, middle + size / 2 + (1 + 1j)
        left, top, right, bottom = map(math.floor, (low.real, low.imag, high.real, high.imag))
        window = figure.crop((left, top, right, bottom)).resize((SIDE, SIDE), Image.Resampling.HAMMING)
        pixels = np.asarray(window) / 255
        clear = 1 - pixels[..., 3:]
        picture = np.minimum(pixels[..., :3] + clear, 1) ** _GAMMA * (255 + clear * np.subtract(GROUND, 255))
        landmarks, gaps, facing = maps_of(picture[:, :: -1 if is_mirrored else 1].astype(np.uint8))
        if is_mirrored:
            landmarks, gaps, facing = landmarks[MIRRORED, :, ::-1], gaps[:, ::-1], facing[::-1]

        def shares(start: int, end: int, corner: float) -> Plane:
            """How much of each of the network's cells lies in each of the view's."""
            theirs, step = np.linspace(start, end, len(gaps), endpoint=False, retstep=True)
            ours = corner + self._cell * np.arange(_CELLS + 1)
            return np.diff(np.clip((ours[:, None] - theirs) / step, 0, 1), axis=0).astype(np.float32)

        down, across = shares(top, bottom, self._corner.imag), shares(left, right, self._corner.real).T
        area = (right - left) * (bottom - top) / gaps.size / self._cell**2
        return Maps(down @ landmarks @ across, down @ gaps @ across * np.float32(area), facing)

    def chance(self, landmark: str) -> float:
        """That it is drawn, wherever."""
        return float(self._map(landmark).sum())

    def chance_near(self, landmark: str, place: Pair, reach: float) -> float:
        return float(self._map(landmark)[abs(self._places - place) < max(reach, 2 * self._cell)].sum())

    def guesses(self, landmark: str, reach: float) -> list[Guess]:
        """The likeliest first. Their chances count all that is within `reach` pixels."""
        chances, places = self._map(landmark).astype(float) + 1e-12, self._places
        smooth, guesses = ndimage.gaussian_filter(chances, 1, mode="constant"), []
        for _ in range(_MOST_GUESSES):
            away = abs(places - places.flat[smooth.argmax()])
            place = np.average(places, weights=chances**2 * (away < 2.1 * self._cell))
            is_near = away < max(reach, 2.1 * self._cell)
            guesses.append(Guess(complex(place), float(chances[is_near].sum())))
            smooth[is_near], chances[is_near] = 0, 1e-12
        return sorted(guesses, key=lambda guess: -guess.chance)

    def gaps_at(self, places: Pairs) -> Floats:
        cells = (places - self._corner) / self._cell - (0.5 + 0.5j)
        chances: Floats = ndimage.map_coordinates(self._maps.gaps, [cells.imag, cells.real], float, 1)
        return chances

    def _map(self, landmark: str) -> Plane:
        chances: Plane = self._maps.landmarks[LANDMARKS.index(landmark)]
        return chances
