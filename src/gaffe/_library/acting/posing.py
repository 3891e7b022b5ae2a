"""Builds a motion: all its moments at once, as arrays, which are then laid on the figure as tracks."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import numpy as np

from gaffe._base.geometry import Matrix, Pair, angle_of
from gaffe._library.acting.figure import Figure, Limb
from gaffe._model.curves import MotionTrack, Samples
from gaffe._model.placement import SQUASH, RestingPose
from gaffe._score.protocols import Pose, Rank, RunningOperation
from gaffe._score.score import Node

# One number or pair for each moment of a motion, or one for all of them.
Series = Any
DEG = math.pi / 180
_SAMPLES_A_SECOND, _MOST_SAMPLES = 120, 300_000
_NOTHING = 1e-7


class _Travel(MotionTrack):
    def at(self, progress: float, pose: Pose) -> Any:
        return super().at(progress, pose)[0]


def smooth(share: Series) -> Series:
    """Eases in and out from 0 to 1, and stays there on either side."""
    share = np.clip(share, 0.0, 1.0)
    return share * share * (3 - 2 * share)


def arc(share: Series) -> Series:
    """The height of what is thrown: 0 up to 0, 1 at a half, and 0 from 1 on."""
    return np.maximum(0.0, 4 * share * (1 - share))


def _mapped(matrix: Matrix, points: Series) -> Series:
    return complex(matrix.xx, matrix.yx) * np.real(points) + complex(matrix.xy, matrix.yy) * np.imag(points)


def _wrapped(angle: Series, about: float = 0.0) -> Series:
    return (angle - about + math.pi) % math.tau - math.pi + about


def raised(bone: Series) -> Series:
    """A bone's angle from hanging straight down; positive is ahead."""
    return np.arctan2(np.real(bone), np.imag(bone))


class Posing:
    """Offsets from the figure's rest, for each moment of `time`. Positive angles turn an upright bone ahead.

    `time` runs to `seconds`, however long the operation really is. `travel` and `shift` move the whole
    figure in the ground's space, and only the first stays. `squash` is the logarithm of its widening.
    `weight` scales all but the travel. What no call has claimed only adds to other motions.
    """

    def __init__(self, op: RunningOperation, figure: Figure, seconds: float, rate: float = 0.0) -> None:
        self.op, self.figure, self.seconds = op, figure, seconds
        count = min(_MOST_SAMPLES, max(2, round(seconds * (rate or _SAMPLES_A_SECOND))))
        self.time = np.linspace(0.0, seconds, count + 1)
        self.travel: Series = 0j
        self.shift: Series = 0j
        self.squash: Series = 0.0
        self.width: Series = 1.0
        self.weight: Series = 1.0
        self._turns: dict[int, Series] = {}
        self._moves: dict[int, Series] = {}
        self._depths: dict[int, Series] = {}
        self._claims: dict[int | None, tuple[Series, Rank]] = {}
        self._others: dict[tuple[Node, str], Series] = {}

    def keys(self, *keys: tuple[float, Any], late: float = 0.0) -> Series:
        """Eases from each (time, value) to the next. With `late`, the middle lags by that many seconds."""
        time = self.time - late * self.held(4 * late, 4 * late) if late else self.time
        series = keys[0][1] + 0 * time
        for (start, before), (end, after) in pairwise(keys):
            series = series + (after - before) * smooth((time - start) / max(end - start, 1e-9))
        return series

    def held(self, rise: float, fall: float) -> Series:
        """Rises from 0 to 1 in the first so many seconds, and falls back in the last."""
        return smooth(self.time / rise) * smooth((self.seconds - self.time) / fall)

    def turn(self, joint: int | None, angles: Series) -> None:
        if joint is not None:
            self._turns[joint] = self._turns.get(joint, 0.0) + angles

    def move(self, joint: int | None, offsets: Series) -> None:
        if joint is not None:
            self._moves[joint] = self._moves.get(joint, 0j) + offsets

    def layer(self, arm: Limb, side: int, when: Series) -> None:
        """At those moments, draws a claimed arm in front of the trunk and the legs, or with -1 behind.

        A figure that has an arm behind it already is drawn from the side, and is left as it is.
        """
        figure, resting = self.figure, RestingPose(self.op.pose, self.figure.without)
        zs = {each: resting.read(figure.joints[each.top], "z") for each in figure.arms}
        if min(zs.values()) >= 0:
            self._depths[arm.top] = side * max(0.0, 1.5 - side * zs[arm]) * when

    def change(self, node: Node, name: str, offsets: Series) -> None:
        """For a number of some other node, such as the smile of the figure's face."""
        self._others[node, name] = offsets

    def lean(self, angles: Series) -> None:
        """Bends the spine ahead. A beast's lies along the ground, so it gives less."""
        spine = self.figure.spine
        for joint, share in zip(spine, (0.75, 0.25) if len(spine) > 1 else (1.0,), strict=False):
            self.turn(joint, angles * share * (0.25 if self.figure.is_beast else 1.0))

    def nod(self, angles: Series, offsets: Series = 0j) -> None:
        """Turns the head ahead and down, and moves it by shares of the figure's size."""
        self.turn(self.figure.head, angles)
        self.move(self.figure.head, offsets * self.figure.size)

    def breathe(self, shares: Series) -> None:
        """Lifts the chest, by shares of the figure's size."""
        if spine := self.figure.spine:
            self.move(spine[-1], -1j * shares * self.figure.size)

    def flatten(self, amounts: Series) -> None:
        """Squashes it on to its soles, or stretches it from them if the amount is negative."""
        soles = self.figure.soles
        self.squash = amounts
        self.shift = self.shift - soles.real * np.expm1(amounts) - 1j * soles.imag * np.expm1(-amounts)

    def claim(self, limb: Limb | None, cover: Series, rank: Rank) -> None:
        """Takes a limb over from the motions beneath. None stands for the figure's own place and squash."""
        for joint in (None,) if limb is None else (each for each in limb[:3] if each is not None):
            self._claims[joint] = cover, rank

    def claim_all(self, cover: Series, rank: Rank) -> None:
        """Takes over whatever it has moved so far, and is not claimed yet."""
        for joint in (None, *self._turns, *self._moves):
            self._claims.setdefault(joint, (cover, rank))

    def turned(self, joint: int) -> Series:
        """How far the joint has turned in all, with those that carry it."""
        return 0.0 if joint < 0 else self._turns.get(joint, 0.0) + self.turned(self.figure.parents[joint])

    def place(self, joint: int) -> Series:
        """Where the joint is, in the figure's own space."""
        places, parent = self.figure.places, self.figure.parents[joint]
        offset = self._moves.get(joint, 0j)
        if parent < 0:
            return places[joint] + offset
        return self.place(parent) + (places[joint] - places[parent] + offset) * np.exp(
            1j * self.turned(parent)
        )

    def on_ground(self, own: Series) -> Series:
        """A point of the figure, in the space of the ground where it started."""
        point = _mapped(self.figure.upright, own)
        squashed = np.real(point) * np.exp(self.squash) + 1j * np.imag(point) * np.exp(-self.squash)
        return squashed + self.shift + self.travel

    def _own(self, ground: Series) -> Series:
        point = ground - self.shift - self.travel
        point = np.real(point) * np.exp(-self.squash) + 1j * np.imag(point) * np.exp(self.squash)
        return _mapped(self.figure.upright.inverse(), point)

    def home(self, leg: Limb) -> Pair:
        """Where its foot stands at rest, in the ground's space."""
        return complex(_mapped(self.figure.upright, self.figure.places[leg.end]))

    def step(
        self, leg: Limb, foot: Series, knee: Series = 1.0, bent: Series = 1.0, roll: Series = 0.0
    ) -> None:
        """Puts the ankle on a point of the ground, with the sole level but for `roll`. Pose the body first.

        `knee` is 1 for a knee that points ahead and -1 for one behind, and `bent` how far that holds rather
        than the way it is drawn. Between the two it points at the viewer, so the leg looks shorter.
        """
        places = self.figure.places
        top = self.place(leg.top)
        way = self._own(foot) - top
        far = np.maximum(np.abs(way), 1e-9)
        chain, bones = [leg.top, leg.end], [way / far * np.minimum(far, 1.05 * self.figure.length(leg))]
        if leg.middle is not None:
            thigh, shin = places[leg.middle] - places[leg.top], places[leg.end] - places[leg.middle]
            drawn = 1.0 if (shin * thigh.conjugate()).imag >= 0 else -1.0
            far = np.clip(far, abs(abs(thigh) - abs(shin)) + 1e-9, abs(thigh) + abs(shin) + 1e-9)
            along = (far**2 + abs(thigh) ** 2 - abs(shin) ** 2) / (2 * far)
            aside = np.sqrt(np.maximum(abs(thigh) ** 2 - along**2, 0.0)) * (drawn + (knee - drawn) * bent)
            heading = np.exp(1j * np.angle(way))
            chain, bones = [leg.top, leg.middle, leg.end], [(along - 1j * aside) * heading]
            bones.append(far * heading - bones[0])
        for joint, below, bone in zip(chain, chain[1:], bones, strict=False):
            if rest := places[below] - places[joint]:
                above = self.turned(self.figure.parents[joint])
                angle = _wrapped(np.angle(bone) - angle_of(rest) - above)
                self._turns[joint] = angle
                self._moves[below] = rest * (np.abs(bone) / abs(rest) - 1)
        self._turns[leg.end] = roll - self.turned(self.figure.parents[leg.end])

    def stand_firm(self, bent: Series, lift: Series = 0.0) -> None:
        """Keeps the feet where they are, or `lift` above that, while the knees give. Pose the body first."""
        cover = self.held(0.12, 0.12)
        self.claim(None, cover, Rank.STANCE)
        for leg in self.figure.legs:
            self.step(leg, self.home(leg) - 1j * lift, self.figure.knee_side(leg), bent)
            self.claim(leg, cover, Rank.STANCE)

    def arm_angles(self, arm: Limb) -> tuple[float, float]:
        """At rest: how far the upper arm is raised outwards, and how much further the forearm is."""
        places = self.figure.places
        middle = places[arm.end if arm.middle is None else arm.middle]
        upper = arm.out * raised(middle - places[arm.top])
        lower = upper if arm.middle is None else arm.out * raised(places[arm.end] - middle)
        return float(_wrapped(upper, 60 * DEG)), float(_wrapped(lower - upper))

    def aim(self, arm: Limb, upper: Series, bend: Series, weight: Series, rank: Rank = Rank.GESTURE) -> None:
        """Takes an arm over, and brings it to these `arm_angles` as far as `weight` says."""
        rest, rest_bend = self.arm_angles(arm)
        if arm.middle is None:
            upper = upper + bend / 2
        self.turn(arm.top, -arm.out * (upper - rest) * weight)
        self.turn(arm.middle, -arm.out * (bend - rest_bend) * weight)
        self.claim(arm, np.clip(weight, 0.0, 1.0), rank)
        if len(self.figure.arms) <= 2:
            self.layer(arm, 1, (weight > 0.02) | (self._depths.get(arm.top, 0.0) > 0))

    def reach(self, arm: Limb, point: Pair, weight: Series, moment: int) -> None:
        """Aims so that at one moment the hand is on a point of the ground, or as near as it gets."""
        places, ones = self.figure.places, np.ones_like(self.time)
        way = (self._own(point) - self.place(arm.top)) * np.exp(
            -1j * self.turned(self.figure.parents[arm.top])
        )
        way = complex((way * ones)[moment])
        upper, bend = float(_wrapped(arm.out * raised(way), 30 * DEG)), 0.0
        if arm.middle is not None:
            first, second = (
                abs(places[arm.middle] - places[arm.top]),
                abs(places[arm.end] - places[arm.middle]),
            )
            # The elbow stays beneath the line to the hand.
            side = math.copysign(1, upper)
            upper -= side * _corner(first, abs(way), second)
            bend = side * (math.pi - _corner(first, second, abs(way)))
        self.aim(arm, upper, bend, weight)

    def play(self, keeps: bool = False, joins: bool = True, within: float = 1.0) -> None:
        """Lays the tracks on the figure.

        If the figure was found without a result, they replace that: starting from it if `joins`, and for
        good if `keeps`. They are over after the share `within` of the operation.
        """
        op, figure, ones = self.op, self.figure, np.ones_like(self.time)
        weight = self.weight * ones
        left, result = 1 - smooth(self.time / self.seconds / 0.7), figure.without
        for (node, name), (offsets, (cover, rank)) in self._tracks().items():
            values = offsets * weight
            if old := result and op.pose.result(node, name, result):
                values = values - old + (old - values[0]) * left * joins
            moves = np.abs(values).max() > _NOTHING
            if moves or (cover is not None and name in ("angle", "z")):
                if abs(values[-1]) < _NOTHING:
                    values[-1] = 0.0
                samples = Samples(values, None if cover is None else cover * weight)
                op.act(node, name, MotionTrack(samples, within), rank, result * keeps)
        for name, way in (("x", np.real(self.travel) * figure.direction), ("y", np.imag(self.travel))):
            if np.any(way):
                op.add(figure.who, name, _Travel(Samples(way * ones), within))

    def _tracks(self) -> dict[tuple[Node, str], tuple[Series, tuple[Series | None, Rank]]]:
        figure, added = self.figure, (None, Rank.ADDED)
        who, whole = figure.who, self._claims.get(None, added)
        tracks = {
            (who, "x"): (np.real(self.shift) * figure.direction, whole),
            (who, "y"): (np.imag(self.shift), whole),
            (who, SQUASH): (self.squash, whole),
            (who, "scale"): (self.width - 1, added),
        }
        for number, joint in enumerate(figure.joints):
            axes, claim = figure.axes[number], self._claims.get(number, added)
            is_touched = figure.without or number in self._claims
            if number in self._turns or is_touched:
                tracks[joint, "angle"] = (
                    self._turns.get(number, 0.0) * math.copysign(1, axes.determinant),
                    claim,
                )
            if is_touched and any(number == arm.top for arm in figure.arms):
                tracks[joint, "z"] = self._depths.get(number, 0.0), claim
            if (number in self._moves or figure.without) and axes.determinant:
                offset = _mapped(axes.inverse(), self._moves.get(number, 0j))
                tracks[joint, "x"], tracks[joint, "y"] = (np.real(offset), claim), (np.imag(offset), claim)
        return tracks | {key: (offsets, added) for key, offsets in self._others.items()}


def _corner(first: float, second: float, opposite: float) -> float:
    """The angle between two sides of a triangle, or the nearest to it if they cannot close."""
    return math.acos(max(-1.0, min(1.0, (first**2 + second**2 - opposite**2) / (2 * first * second or 1.0))))
