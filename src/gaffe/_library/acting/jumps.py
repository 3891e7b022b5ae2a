"""`jump`, and the motions that leave the ground for a moment: `cheer` and `startle`."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from gaffe._library.acting.declaring import Phases, motion, simple_motion
from gaffe._library.acting.expressions import pull_face
from gaffe._library.acting.figure import figure_of
from gaffe._library.acting.gaits import free_feet
from gaffe._library.acting.holding import free_arms
from gaffe._library.acting.posing import DEG, Posing, arc, smooth
from gaffe._library.acting.seats import getting_up, is_seated
from gaffe._model import arg_types
from gaffe._rig.retargeting.anatomy import ARM, LEG
from gaffe._score.declarations import OperationPhase, Parameter
from gaffe._score.protocols import Rank, RunningOperation

_JUMP = Fraction(13, 10)
_TAKE_OFF, _LANDING = 0.38, 0.92


def _crouch(posing: Posing) -> float:
    """How far the hips can sink."""
    figure = posing.figure
    clear = min(((figure.places[leg.end] - figure.places[leg.top]).imag for leg in figure.legs), default=0.0)
    return max(0.0, min(0.3 * figure.leg, 0.45 * clear))


def _jump(op: RunningOperation) -> None:
    distance = op["distance"]
    figure = figure_of(op.pose, op["who"], int(np.sign(distance)))
    posing = Posing(op, figure, float(_JUMP), 200)
    time, keys, depth = posing.time, posing.keys, _crouch(posing)
    rise = 0.8 * (figure.drawn_leg or figure.leg) if op["height"] is None else op["height"]
    air = (time - _TAKE_OFF) / (_LANDING - _TAKE_OFF)
    # It leaves the crouch ever faster, and is slowed by the one that it lands in.
    push, give = np.clip((time - 0.28) / 0.1, 0, 1), np.clip((time - _LANDING) / 0.1, 0, 1)
    crouch = smooth(time / 0.26) * (1 - push**2) + 0.85 * (1 - (1 - give) ** 2) * smooth((1.3 - time) / 0.27)
    lift = rise * arc(air)
    posing.travel = abs(distance) * np.clip(air, 0, 1) + 0j
    posing.shift = 1j * (depth * crouch - lift)
    stretch = keys((0.3, 0), (0.42, 1), (0.62, 0), (0.7, 0), (0.88, 0.5), (0.95, 0))
    posing.flatten(
        keys((0, 0), (0.26, 0.06), (0.35, 0), (0.91, 0), (0.99, 0.13), (1.16, -0.02), (1.3, 0))
        - 0.11 * stretch
    )
    ahead = 1.0 if all(figure.knee_side(leg) > 0 for leg in figure.legs) else 0.25
    posing.lean(ahead * DEG * keys((0, 0), (0.26, 20), (0.45, -4), (0.7, 3), (0.9, 4), (1.03, 17), (1.3, 0)))
    posing.nod(
        DEG * keys((0, 0), (0.26, -6), (0.4, 3), (0.6, -8), (0.92, -3), (1.08, 7), (1.3, 0)),
        0.02j * keys((0.92, 0), (1.06, 1), (1.25, 0)),
    )

    for number, leg in enumerate(figure.legs):
        late, side = 0.04 * (number % 2), figure.knee_side(leg)
        tuck = keys((0.44, 0), (0.64 + late, 1 - 0.3 * (number % 2)), (0.88, 0))
        toes = keys((_TAKE_OFF, 0), (0.45, 1), (0.66, 0.5), (0.84, 0.6), (_LANDING, 0))
        foot = posing.home(leg) + posing.travel - 1j * lift - tuck * (0.06 * side * figure.leg + 1.1j * depth)
        posing.step(leg, foot, side, posing.held(0.1, 0.1), side * 35 * DEG * toes)
    _swing_arms_up(posing, is_in_profile=ahead == 1)
    posing.claim_all(posing.held(0.12, 0.12), Rank.GAIT)
    free_feet(op, figure)
    posing.play()


def _swing_arms_up(posing: Posing, is_in_profile: bool) -> None:
    """They go back in the crouch, lead the way up, and come down after the body. One is lower and later."""
    figure, keys = posing.figure, posing.keys
    for number, arm in enumerate(free_arms(posing.op.pose, figure)):
        late, high = 0.025 * (number % 2), 135 - 22 * (number % 2)
        if len(figure.arms) > 2:
            flap = keys((0, 0), (0.26, -18), (0.5, 22), (0.9, 10), (1.05, -16), (1.3, 0), late=0.01 * number)
            posing.turn(arm.top, -arm.out * DEG * flap)
            continue
        back = 12 - 38 * arm.out * is_in_profile
        upper = keys((0.27, back), (0.48, high), (0.68, high - 25), (0.88, high - 35), (1.06, 22), late=late)
        bend = keys((0, 10), (0.3, 15), (0.42, 40), (0.55, 8), (0.8, 22), (0.98, 35), (1.15, 8), late=late)
        posing.aim(arm, upper * DEG, bend * DEG, posing.held(0.24, 0.26), Rank.GAIT)


def _jump_phases(op: RunningOperation) -> Phases:
    return [*getting_up(op.pose, op["who"]), OperationPhase(_JUMP, _jump)]


def _cheer(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, 1.6)
    time, keys = posing.time, posing.keys
    dip = keys((0, 0), (0.2, 1), (0.3, 0), (0.6, 0), (0.68, 0.8), (0.78, 0), (1.02, 0), (1.1, 0.6), (1.35, 0))
    hop = figure.size * (0.13 * arc((time - 0.29) / 0.32) + 0.08 * arc((time - 0.77) / 0.26))
    if not is_seated(op.pose, figure.who):
        posing.shift = 1j * (0.6 * _crouch(posing) * dip - hop)
        posing.flatten(0.05 * dip - 0.4 * hop / figure.size)
        posing.stand_firm(posing.held(0.1, 0.2), lift=hop)
    posing.lean(DEG * keys((0, 0), (0.2, 7), (0.42, -6), (0.7, 1), (0.9, -5), (1.15, 1), (1.6, 0)))
    posing.nod(DEG * keys((0, 0), (0.22, 6), (0.48, -10), (0.74, -2), (0.95, -9), (1.6, 0)))
    pull_face(posing, posing.held(0.3, 0.4), smile=1, brows=0, open=0.7)
    for number, arm in enumerate(figure.arms):
        late = 0.03 * (number % 2)
        pump = keys((0, 0), (0.2, 0), (0.38, 1), (0.56, 1), (0.72, 0.55), (0.88, 1), (1.2, 0.9), late=late)
        if len(figure.arms) > 2:
            posing.turn(arm.top, -arm.out * DEG * (55 * pump - 18) * posing.held(0.2, 0.4))
        else:
            upper, bend = 20 + (118 - 12 * (number % 2)) * pump, 85 - 73 * pump**2
            posing.aim(arm, upper * DEG, bend * DEG, posing.held(0.2, 0.4))
    posing.play()


def _startle(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, 1.0)
    keys = posing.keys
    dip = keys((0, 0), (0.07, 0.7), (0.12, 0), (0.4, 0), (0.48, 1), (0.8, 0))
    hop = 0.15 * figure.size * arc((posing.time - 0.11) / 0.3) ** 0.7
    if not is_seated(op.pose, figure.who):
        posing.shift = 1j * (0.5 * _crouch(posing) * dip - hop)
        posing.flatten(0.08 * dip - 0.14 * keys((0.08, 0), (0.16, 1), (0.4, 0)))
        posing.stand_firm(posing.held(0.06, 0.2), lift=hop * keys((0.15, 1), (0.28, 1.25), (0.4, 1)))
    posing.lean(DEG * keys((0, 0), (0.07, 4), (0.2, -13), (0.5, -6), (0.7, -7), (1, 0)))
    pull_face(posing, posing.held(0.14, 0.3), smile=0, brows=1, open=0.9)
    posing.nod(
        DEG * keys((0, 0), (0.08, 5), (0.24, -9), (0.52, 4), (1, 0)),
        0.025j * keys((0, 0), (0.07, 1), (0.18, -1), (0.5, 0.8), (1, 0)),
    )
    for number, arm in enumerate(figure.arms):
        flung = keys((0.05, 0), (0.18, 1), (0.36, 0.85), (0.55, 0.3), late=0.015 * (number % 2))
        if len(figure.arms) > 2:
            posing.turn(arm.top, -arm.out * DEG * 32 * flung * posing.held(0.1, 0.35))
        else:
            upper, bend = 22 + (88 - 20 * (number % 2)) * flung, 105 - 70 * flung
            posing.aim(arm, upper * DEG, bend * DEG, posing.held(0.14, 0.35))
    posing.play()


BUILTINS = (
    motion(
        "jump",
        "Crouches, leaps and lands.",
        "jump(kid, 100);",
        Parameter("distance", arg_types.NUMBER, 0.0, "in the parent's units; negative is to the left"),
        Parameter("height", arg_types.NUMBER, None, "by default 0.8 leg lengths"),
        phases=_jump_phases,
        length=lambda context: _JUMP,
        needs=LEG,
    ),
    simple_motion(
        "cheer", "Throws its arms up, and hops twice.", "cheer(kid);", start=_cheer, seconds=1.6, needs=ARM
    ),
    simple_motion("startle", "Starts back in fright.", "startle(kid);", start=_startle, seconds=1),
)
