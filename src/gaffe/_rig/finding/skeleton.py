"""Makes a skeleton of the network's guesses, and settles its joints on the ink."""

from __future__ import annotations

import math
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.geometry import Pair, Pairs
from gaffe._rig.finding.features import Features
from gaffe._rig.finding.findings import LIMBS, SIDES
from gaffe._rig.finding.views import Guess, View

# Below the first chance a part is not drawn, and below the second its place is a guess.
# A limb that is made up does more harm than one that is missed.
_DRAWN, _SURE = 0.72, 0.6
# A figure that is side on is mirrored to turn, which looks wrong on one that is not.
_SIDE_ON = 0.45
# The share of the figure's size within which a guess is good.
_REACH = 0.06
# No hand or foot is longer than this share.
_HAND = 0.2
_CELLS = 240


class FoundSkeleton(NamedTuple):
    """`doubts` name the limbs that may be wrong, such as "left arm"."""

    joints: dict[str, Pair]
    drawn: str
    doubts: list[str]


class _Silhouette:
    """It takes and gives places in the figure's pixels."""

    def __init__(self, figure: Image.Image) -> None:
        self.size = max(figure.size)
        self._cell = self.size / _CELLS
        cells = [max(1, round(side / self._cell)) for side in figure.size]
        alpha = np.asarray(figure.getchannel(3).resize((cells[0], cells[1]), Image.Resampling.BOX))
        inside = alpha >= 0.15 * alpha.max()
        rows, columns = np.nonzero(inside)
        self._places: Pairs = (columns + 1j * rows + (0.5 + 0.5j)) * self._cell
        self._depths = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1][inside] * self._cell
        self._away = ndimage.distance_transform_edt(~inside) * self._cell

    def settled(self, place: Pair, reach: float = 0.02) -> Pair:
        """On the figure, and as near the middle of its part as it gets within a share of its size."""
        depths = np.minimum(self._depths, reach * self.size)
        return complex(self._places[np.argmax(depths - 0.6 * abs(self._places - place))])

    def beyond(self, end: Pair, others: list[Pair]) -> Pair:
        """The middle of the hand or foot that starts at `end`: what is much nearer that than other joints."""
        away = abs(self._places - end)
        is_own = (away < _HAND * self.size) & (1.6 * away < abs(self._places[:, None] - others).min(axis=1))
        return complex(self._places[is_own].mean()) if is_own.any() else end

    def stray(self, start: Pair, end: Pair) -> float:
        """How far a bone gets from the figure, as a share of its size."""
        cells = np.linspace(start, end, 9) / self._cell
        return float(
            ndimage.map_coordinates(self._away, [cells.imag, cells.real], order=0, mode="nearest").max()
            / self.size
        )


def is_figure(whole: View) -> bool:
    """Whether it has a face, or two limbs."""
    ends = sorted(whole.chance(f"{side}_{parts[-1]}") for side in SIDES for parts in LIMBS.values())
    return max(ends[-2], whole.chance("right_eye")) > 0.5


def find_skeleton(figure: Image.Image, whole: View, face: Features) -> FoundSkeleton:
    body = _Silhouette(figure)
    joints, doubts = _trunk(body, whole, face), []
    for limb, parts in LIMBS.items():
        for side, guesses in zip(SIDES, _pair(body, whole, parts), strict=True):
            is_drawn = whole.chance(f"{side}_{parts[-1]}") > _DRAWN
            if not is_drawn or guesses[-1].chance < _SURE:
                doubts.append(f"{side} {limb}")
            if is_drawn:
                joints |= zip((f"{side}_{part}" for part in parts), _settled(body, guesses), strict=True)
    for name in [name for name in joints if name.endswith(("hand", "foot"))]:
        # The network gives the wrist or the ankle, but the joint is to lie within the hand or the foot.
        middle = body.beyond(joints[name], [place for other, place in joints.items() if other != name])
        joints[name] = body.settled((joints[name] + 2 * middle) / 3)
    left, _, right = whole.facing
    return FoundSkeleton(
        joints, "left" if left > _SIDE_ON else "right" if right > _SIDE_ON else "front", doubts
    )


def _pair(body: _Silhouette, whole: View, parts: tuple[str, ...]) -> list[tuple[Guess, ...]]:
    """Two limbs are chosen together, so that each lies along one stroke, and not along the same one."""

    def merit(limb: tuple[Guess, ...]) -> float:
        bones = list(pairwise(guess.place for guess in limb))
        upper, lower = (abs(end - start) / body.size + 0.05 for start, end in bones)
        likelihood = sum(math.log(guess.chance + 1e-4) for guess in limb)
        return likelihood - 2 * abs(math.log(upper / lower)) - 30 * sum(body.stray(*bone) for bone in bones)

    def together(pair: tuple[tuple[float, tuple[Guess, ...]], ...]) -> float:
        (one, right), (other, left) = pair
        return one + other - 4 * (abs(right[-1].place - left[-1].place) < 0.6 * _REACH * body.size)

    guesses = ([whole.guesses(f"{side}_{part}", _REACH * body.size) for part in parts] for side in SIDES)
    limbs = ([(merit(limb), limb) for limb in product(*each)] for each in guesses)
    return [limb for _, limb in max(product(*limbs), key=together)]


def _settled(body: _Silhouette, limb: tuple[Guess, ...]) -> list[Pair]:
    top, middle, end = (guess.place for guess in limb)
    upper, lower = abs(middle - top), abs(end - middle)
    if max(upper, lower) > 2 * min(upper, lower):
        middle = (top + end) / 2
    return [body.settled(top, 0.008), body.settled(middle), body.settled(end)]


def _trunk(body: _Silhouette, whole: View, face: Features) -> dict[str, Pair]:
    hip, torso, neck = (whole.guesses(name, _REACH * body.size)[0].place for name in ("hip", "torso", "neck"))
    step = 0.03 * body.size
    chin = max((place.imag + step for place in (*face.eyes, face.mouth) if place), default=0)
    if whole.chance("neck") < 0.5 or neck.imag < chin - step:
        # Its head is its body, so the neck lies below the face, and the whole face turns with it.
        neck = complex(torso.real, min(chin + step if chin else torso.imag - step, hip.imag - step))
    hip = complex(hip.real, max(hip.imag, neck.imag + 2 * step))
    if not neck.imag + step / 2 < torso.imag < hip.imag - step / 2:
        torso = (neck + hip) / 2
    hip = body.settled(hip)
    return {"root": hip, "hip": hip, "torso": body.settled(torso), "neck": body.settled(neck)}
