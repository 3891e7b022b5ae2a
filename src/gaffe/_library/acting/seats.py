"""The poses of sitting down and of getting up."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from gaffe._library.acting.declaring import Phases
from gaffe._library.acting.figure import Figure, figure_of, skeleton_of
from gaffe._library.acting.holding import is_holding
from gaffe._library.acting.posing import DEG, Posing, Series, arc, smooth
from gaffe._score.declarations import OperationPhase
from gaffe._score.protocols import Pose, Rank, RunningOperation
from gaffe._score.score import Node

_RESULT = "seat"
# The height of its seat above the ground, while a figure sits. It is kept in a tuple, which is never mixed.
_HEIGHT = "internal seat height"
SITTING, RISING = Fraction(1), Fraction(4, 5)


def standing_figure(pose: Pose, who: Node) -> Figure:
    """As it is once it has got up."""
    return figure_of(pose, who, without=_RESULT)


def is_seated(pose: Pose, who: Node) -> bool:
    return any(abs(pose.result(joint, "y", _RESULT)) > 1e-6 for joint in skeleton_of(who).joints)


def getting_up(pose: Pose, who: Node) -> Phases:
    """Nothing if it stands."""
    return [OperationPhase(RISING, _rise, (who,))] if is_seated(pose, who) else []


def set_back(figure: Figure) -> float:
    """How far behind its feet its hips come down on a seat."""
    return 0.0 if figure.is_beast or figure.is_frontal or not figure.legs else 0.42 * figure.leg


def sit_down(op: RunningOperation, who: Node, height: float) -> None:
    posing = Posing(op, standing_figure(op.pose, who), float(SITTING))
    down = posing.keys((0.08, 0), (0.7, 1))
    bump = posing.keys((0.62, 0), (0.74, 1), (0.95, 0))
    posing.breathe(-0.02 * bump)
    posing.nod(5 * DEG * posing.keys((0.65, 0), (0.8, 1), (1, 0)))
    _pose(posing, height, down, posing.keys((0, 0), (0.42, 1), (0.85, -0.12), (1, 0)))
    op.set(who, _HEIGHT, (height,))


def _rise(op: RunningOperation, who: Node) -> None:
    posing = Posing(op, standing_figure(op.pose, who), float(RISING))
    (height,) = op.pose.read(who, _HEIGHT) or (0.0,)
    posing.nod(4 * DEG * posing.keys((0.4, 0), (0.62, -1), (0.8, 0)))
    _pose(
        posing,
        height,
        posing.keys((0.14, 1), (0.68, 0)),
        posing.keys((0, 0), (0.3, 1.1), (0.68, -0.1), (0.8, 0)),
    )


def _pose(posing: Posing, height: float, down: Series, bow: Series) -> None:
    """`down` is 1 while it sits. It bows so as to keep its weight over its feet."""
    figure, leg = posing.figure, posing.figure.leg
    clear = figure.soles.imag - figure.hips.imag
    if figure.is_beast or not figure.legs:
        _squat(posing, height, down)
        return
    drop = clear - height - min(0.22 * leg, 0.8 * clear)
    is_floor = height < 0.15 * leg
    back = set_back(figure) * (0.6 if is_floor else 1.0)
    # It hops on to a seat that is higher than its hips.
    hop = (0.12 * leg + 0.3 * -drop) * arc(down) if drop < 0 else 0.0
    seat = -back * down + 1j * (drop * down - hop)
    # A seat that is just as high as its hips must still leave a result, or it would not count as seated.
    for root in figure.roots:
        posing.move(root, seat + 1e-4j * down)
    posing.lean(((6 if figure.is_frontal else 26) * bow - 3 * down) * DEG)
    posing.nod(-10 * DEG * bow * (not figure.is_frontal))
    for number, each in enumerate(figure.legs):
        home, hip, span = posing.home(each), figure.places[each.top] + seat, figure.length(each)
        side = each.out if figure.is_frontal else 1
        if is_floor:
            out = smooth((down - 0.55) / 0.45)
            rise = np.maximum(0.0, home.imag - np.imag(hip))
            ahead = np.sqrt(np.maximum((span * (0.995 - 0.06 * number)) ** 2 - rise**2, 0.0))
            foot, roll = home + (np.real(hip) + side * ahead - home.real) * out, -side * 55 * DEG * out
        else:
            dangling = hip + span * complex(
                set_back(figure) / leg + 0.07 * number, 0.52 + 0.2 * figure.is_frontal
            )
            free = smooth((home.imag - np.imag(dangling[np.argmax(down)])) / (0.1 * leg)) * down
            foot, roll = home + (dangling - home) * free, side * 14 * DEG * free
            foot = np.real(foot) + 1j * np.minimum(np.imag(foot), np.imag(hip) + span)
        knee = side * (0.45 if figure.is_frontal and not is_floor else 1.0)
        posing.step(each, foot, knee, smooth(4 * down), roll)
        posing.claim(each, posing.held(0.1, 0.1), Rank.STANCE)
    for number, arm in enumerate(figure.arms):
        if len(figure.arms) <= 2 and not is_holding(posing.op.pose, figure, arm):
            ahead = -1 if figure.is_frontal else arm.out
            upper = (14 + 6 * number) * DEG + ahead * 22 * DEG * bow * (not figure.is_frontal)
            posing.aim(arm, upper, ahead * (42 - 8 * number) * DEG, smooth(1.6 * down), Rank.STANCE)
    posing.play(keeps=True)


def _squat(posing: Posing, height: float, down: Series) -> None:
    """A beast sits on its haunches, and what has no legs just slumps. Either hops on to a seat."""
    figure = posing.figure
    lift = height * down + (0.3 * height + 0.2 * figure.leg) * arc(down) * (height > 0)
    xs = [figure.places[leg.top].real for leg in figure.legs] or [figure.hips.real]
    tilt = -math.atan2(0.8 * figure.leg, max(xs) - min(xs)) * down if figure.legs else 0.0
    shoulders = complex(max(xs), figure.hips.imag)
    for root in figure.roots:
        arm = figure.places[root] - shoulders
        posing.turn(root, tilt)
        posing.move(root, arm * (np.exp(1j * tilt) - 1) + 1j * (0.05 * figure.leg * down - lift))
    posing.nod(-tilt)
    for leg in figure.legs:
        ahead = 0.5 * figure.leg * down * (leg.out < 0)
        posing.step(leg, posing.home(leg) + ahead - 1j * lift, figure.knee_ahead, smooth(4 * down))
    posing.play(keeps=True)
