"""Motions of the arms, the head and the chest, which leave the figure where and as it was."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._library.acting.declaring import HEAD, TARGET, Phases, motion, simple_motion
from gaffe._library.acting.expressions import pull_face
from gaffe._library.acting.figure import Figure, Limb, figure_of, place_for, skeleton_of
from gaffe._library.acting.holding import free_arms
from gaffe._library.acting.posing import DEG, Posing, Series, raised, smooth
from gaffe._library.acting.turning import side_of
from gaffe._library.puppets.face import face_of
from gaffe._model import arg_types
from gaffe._rig.retargeting.anatomy import ARM, LEFT
from gaffe._score.declarations import Operation, OperationPhase, Parameter
from gaffe._score.protocols import CompileContext, RunningOperation
from gaffe._score.score import Node

_TIMES = arg_types.whole(0, limits.STEPS)


def _swings(posing: Posing, start: float, times: int, each: float, late: float = 0.0) -> Series:
    """Goes from 0 to 1 and back so many times."""
    return (1 - np.cos(math.tau * np.clip((posing.time - start - late) / each, 0, times))) / 2


def _check_hand(who: Node, hand: Node) -> None:
    _, joints, anatomy = skeleton_of(who)
    arms = [[joints[each] for each in limb.present] for limb in anatomy.limbs if limb.kind == ARM]
    if not any(hand in arm for arm in arms):
        hint = f"name one, such as `{arms[0][-1]}`" if arms else "leave it out"
        raise Fault(f"`{hand}` is not a hand of `{who}`", hint)


def _waving_arm(op: RunningOperation, figure: Figure) -> Limb | None:
    if (hand := op["hand"]) is not None:
        _check_hand(figure.who, hand)
        return next(arm for arm in figure.arms if figure.joints.index(hand) in arm[:3])
    arms = free_arms(op.pose, figure) or figure.arms
    return min(arms, key=lambda arm: (arm.side != LEFT, figure.places[arm.top].imag), default=None)


def _wave(op: RunningOperation, seconds: float) -> None:
    figure, times = figure_of(op.pose, op["who"]), op["times"]
    posing = Posing(op, figure, seconds)
    arm, up = _waving_arm(op, figure), posing.held(0.4, 0.4)
    out = arm.out if arm else 1
    posing.lean(-out * DEG * (3.5 * up + 0.8 * _swings(posing, 0.4, times, 0.4)))
    wag = 1.5 if arm else 14
    posing.nod(-out * DEG * (5 * posing.held(0.5, 0.3) - wag * _swings(posing, 0.4, times, 0.4, 0.06)))
    if arm is None:
        posing.play()
        return
    # The elbow leads on the way up and down, and the hand trails behind each swing.
    lift = posing.keys((0, 0), (0.08, -0.05), (0.36, 1), (seconds - 0.38, 1), (seconds, 0))
    fold = posing.keys((0, 0), (0.24, 1), (0.42, 0), (seconds - 0.4, 0), (seconds - 0.2, 0.8), (seconds, 0))
    swing = _swings(posing, 0.4, times, 0.4)
    posing.aim(arm, DEG * (100 + 8 * swing), DEG * (12 + 42 * swing + 35 * fold), lift)
    posing.turn(arm.end, -out * 26 * DEG * (_swings(posing, 0.4, times, 0.4, 0.07) - swing) * up)
    posing.move(arm.top, -0.012j * figure.size * up)
    posing.play()


def _check_wave(context: CompileContext) -> None:
    if context["who"] is not None and context["hand"] is not None:
        with placed_at(context.where("hand")):
            _check_hand(context["who"], context["hand"])


def _nod(op: RunningOperation, seconds: float) -> None:
    figure, times = figure_of(op.pose, op["who"]), op["times"]
    posing = Posing(op, figure, seconds)
    # Each nod is smaller than the last.
    less = 1 - 0.35 * posing.time / seconds
    dip = 1.3 * _swings(posing, 0.15, times, 0.4) * less - 0.3 * posing.held(0.15, 0.15)
    posing.nod((2 if figure.is_frontal else 8) * DEG * dip, 0.03j * dip)
    follow = _swings(posing, 0.15, times, 0.4, 0.04) * less
    posing.lean((1.5 if figure.head is not None else 8) * DEG * follow)
    posing.breathe(-0.006 * follow)
    posing.play()


def _shake_head(op: RunningOperation, seconds: float) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, seconds)

    def swing(late: float) -> Series:
        return np.sin(math.tau * (posing.time - 0.15 - late) / 0.35) * posing.held(0.22, 0.35)

    posing.nod(
        DEG * (3 * posing.held(0.2, 0.3) - 5 * swing(0.03)), 0.035 * swing(0) + 0.008j * posing.held(0.2, 0.3)
    )
    if face := face_of(figure.skeleton.body):
        posing.change(face, "yaw", 0.8 * swing(0))
    posing.lean((-0.8 if figure.head is not None else 6) * DEG * swing(0.04))
    posing.play()


def _idle(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, 2.4, 30)

    def breath(late: float) -> Series:
        """In is quicker than out. What is late still starts and ends at rest, so that it joins up."""
        share = posing.time / 2.4
        return np.sin(np.pi * (share + (0.06 - late) * np.sin(np.pi * share))) ** 2

    posing.breathe(0.014 * breath(0))
    posing.lean(-1.2 * DEG * breath(0.04))
    posing.nod(DEG * (2.4 * breath(0.2) - 3.4 * breath(0.08)))
    for number, arm in enumerate(figure.arms):
        posing.turn(arm.top, -arm.out * (3.6 - number % 2) * DEG * breath(0.08 + 0.04 * (number % 2)))
        posing.turn(arm.middle, arm.out * 4 * DEG * breath(0.2))
    posing.play()


def _shrug(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, 1.3)

    def up(late: float) -> Series:
        return posing.keys(
            (0, 0), (0.12, -0.12), (0.36, 1.08), (0.5, 1), (0.82, 0.95), (1.1, -0.1), (1.3, 0), late=late
        )

    posing.breathe(0.02 * up(0))
    posing.lean(-3 * DEG * up(0.02))
    posing.nod(-9 * DEG * up(0.06), 0.035j * up(0))
    for number, arm in enumerate(figure.arms):
        late, weight = 0.025 * (number % 2), posing.held(0.32, 0.4)
        posing.move(arm.top, -1j * (0.04 - 0.008 * (number % 2)) * figure.size * up(late))
        if len(figure.arms) > 2:
            posing.turn(arm.middle, -arm.out * 40 * DEG * up(late))
        else:
            posing.aim(
                arm,
                DEG * (24 + 8 * up(late)),
                DEG * (25 + (62 - 12 * (number % 2)) * up(late + 0.03)),
                weight,
            )
            posing.turn(arm.end, arm.out * 22 * DEG * up(late + 0.05))
    posing.play()


def _laugh(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    posing = Posing(op, figure, 1.8)
    thrown = posing.keys((0, 0), (0.14, 0.3), (0.38, -1), (0.9, -0.8), (1.3, 0.7), (1.8, 0))

    def shaking(late: float) -> Series:
        return _swings(posing, 0.3, 6, 0.21, late) * (1.1 - 0.4 * posing.time)

    posing.lean(DEG * ((4 if figure.is_frontal else 10) * thrown + 2.5 * shaking(0)))
    posing.breathe(0.022 * shaking(0))
    pull_face(posing, posing.held(0.25, 0.3), smile=1, brows=0, blink=1, open=0.45 + 0.45 * shaking(0))
    posing.nod(DEG * (12 * thrown + 3 * shaking(0.04)), -0.01j * shaking(0.04))
    for number, arm in enumerate(free_arms(op.pose, figure)):
        posing.move(arm.top, -0.012j * figure.size * shaking(0.02))
        if len(figure.arms) > 2:
            posing.turn(arm.top, arm.out * DEG * (15 * posing.held(0.3, 0.4) - 12 * shaking(0.01 * number)))
        else:  # It holds its belly.
            upper, bend = 30 + 8 * (number % 2) + 6 * shaking(0.03), -88 + 14 * (number % 2)
            posing.aim(arm, upper * DEG, bend * DEG, posing.held(0.35, 0.4))
    posing.play()


def _point(op: RunningOperation) -> None:
    figure = figure_of(op.pose, op["who"])
    place = place_for(op.pose, figure.who, op["target"])
    figure = figure_of(op.pose, figure.who, side_of(figure, place))
    posing, target = Posing(op, figure, 1.5), figure.own(place)
    thrust = posing.keys((0, 0), (0.2, -0.3), (0.38, 1.12), (0.52, 1), (1.1, 0.95), (1.5, 0))
    posing.lean(5 * DEG * thrust)
    arms = free_arms(op.pose, figure) or figure.arms
    arm = min(arms, key=lambda each: abs(figure.places[each.top] - target), default=None)
    posing.nod((-2 if arm else 8) * DEG * thrust, (0.012 if arm else 0.05) * thrust)
    if arm is not None:
        held = np.searchsorted(posing.time, 0.8)
        way = (
            (target - posing.place(arm.top)) * np.exp(-1j * posing.turned(figure.parents[arm.top]))
            + 0 * thrust
        )[held]
        upper = arm.out * float(raised(way))
        # The arm comes up folded, and then shoots out.
        folded = 1 - smooth((posing.time - 0.2) / 0.17) + 0.35 * smooth((posing.time - 1.08) / 0.25)
        side = math.copysign(1, upper)
        posing.aim(arm, upper - side * 45 * DEG * folded, side * 100 * DEG * folded, posing.held(0.26, 0.4))
    posing.play()


def _repeated(
    name: str,
    summary: str,
    start: Callable[[RunningOperation, float], None],
    lengths: tuple[str, str],
    *parameters: Parameter,
    needs: str,
    check: Callable[[CompileContext], None] = lambda context: None,
) -> Operation:
    """`lengths` are the seconds that it takes to start and stop, and those of each of its `times`."""
    ends, each = map(Fraction, lengths)

    def known(context: CompileContext) -> Fraction | None:
        check(context)
        return None if context["times"] is None else ends + each * context["times"]

    def phases(op: RunningOperation) -> Phases:
        length = ends + each * op["times"]
        return [OperationPhase(length, start, (float(length),))]

    return motion(name, summary, f"{name}(kid);", *parameters, phases=phases, length=known, needs=needs)


BUILTINS = (
    _repeated(
        "wave",
        "Waves a hand.",
        _wave,
        ("0.8", "0.4"),
        Parameter("hand", arg_types.NODE, None, "by default the left one, unless that is full"),
        Parameter("times", _TIMES, 3, meaning="how often the hand goes to and fro"),
        needs=ARM,
        check=_check_wave,
    ),
    _repeated(
        "nod",
        "Nods.",
        _nod,
        ("0.3", "0.4"),
        Parameter("times", _TIMES, 2, meaning="how often the head dips"),
        needs=HEAD,
    ),
    _repeated(
        "shake_head",
        "Shakes its head.",
        _shake_head,
        ("0.3", "0.35"),
        Parameter("times", _TIMES, 2, meaning="how often the head goes to and fro"),
        needs=HEAD,
    ),
    simple_motion(
        "idle", "Takes one breath, which joins up with itself.", "idle(kid);", start=_idle, seconds=2.4
    ),
    simple_motion(
        "shrug", "Shrugs, with its palms out.", "shrug(kid);", start=_shrug, seconds=1.3, needs=ARM
    ),
    simple_motion("laugh", "Throws its head back, and shakes.", "laugh(kid);", start=_laugh, seconds=1.8),
    simple_motion(
        "point",
        "Points with the nearer hand.",
        "point(kid, (300, 40));",
        Parameter("target", TARGET, meaning="a node, or a point of the parent"),
        start=_point,
        seconds=1.5,
        needs=ARM,
    ),
)
