"""`relax`, `look` and `feel`: ways of standing, each of which stays until the next of its kind."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Pair
from gaffe._library.acting.declaring import HEAD, TARGET, simple_motion
from gaffe._library.acting.expressions import picture_side, show_look, show_mood
from gaffe._library.acting.figure import figure_of, place_for
from gaffe._library.acting.holding import free_arms
from gaffe._library.acting.posing import DEG, Posing, Series, arc
from gaffe._library.acting.seats import is_seated
from gaffe._library.acting.strides import lowered_arms
from gaffe._library.acting.turning import side_of
from gaffe._model import arg_types
from gaffe._score.declarations import Parameter
from gaffe._score.protocols import Pose, Rank, RunningOperation
from gaffe._score.score import Node

_IS_TOLD = "internal is told where to look"


class _Stance(NamedTuple):
    """Angles are in degrees, and lengths in percent of the figure's size; `chest` and `shoulders` go up."""

    lean: float = 0
    nod: float = 0
    head: Pair = 0j
    chest: float = 0
    shoulders: float = 0
    arms: float = 0
    elbows: float = 0


_STANCES = {
    "calm": _Stance(),
    "happy": _Stance(-3, -6, -0.5j, 1.8, 0.5, 8, 14),
    "sad": _Stance(8, 13, 1 + 3j, -2.5, -2.2, -14, -6),
    "cross": _Stance(6, 3, 1.5 + 3j, 0.5, 2.6, 14, -48),
    "surprised": _Stance(-7, -5, -1 - 1.5j, 2.2, 2.2, 12, 58),
}
MOOD = arg_types.one_of(*_STANCES)


def _arriving(posing: Posing, late: float = 0.0) -> Series:
    """Goes from 0 a little past 1, and settles there."""
    end = posing.seconds
    return posing.keys((late * end, 0), ((0.6 + late) * end, 1.08), (end, 1))


def start_feel(op: RunningOperation, who: Node, mood: str, within: float = 1.0) -> None:
    """Lays a mood on any operation. It is reached after the share `within` of that, and stays."""
    figure, stance = figure_of(op.pose, who, without="mood"), _STANCES[mood]
    posing = Posing(op, figure, 0.5)
    # Seen head-on, a bow would be a lean to one side.
    ahead = 0.3 if figure.is_frontal else 1.0
    first, then = _arriving(posing), _arriving(posing, 0.15)
    posing.lean(stance.lean * ahead * DEG * then)
    posing.nod(stance.nod * (0.3 + 0.7 * ahead) * DEG * first, stance.head / 100 * first)
    posing.breathe(stance.chest / 100 * then)
    free = free_arms(op.pose, figure)
    for number, arm in enumerate(figure.arms):
        share = (1 - 0.2 * (number % 2)) * _arriving(posing, 0.15 + 0.1 * (number % 2))
        posing.move(arm.top, -1j * stance.shoulders / 100 * figure.size * then)
        if arm in free:
            room = max(0.0, posing.arm_angles(arm)[0] - 8 * DEG)
            posing.turn(arm.top, -arm.out * max(stance.arms * DEG, -room) * share)
            posing.turn(arm.middle, -arm.out * stance.elbows * DEG * share)
    posing.play(keeps=True, within=within)
    show_mood(op, who, mood, within)


def start_look(
    op: RunningOperation, who: Node, target: Node | Pair | None, within: float = 1.0, is_told: bool = True
) -> None:
    """As `start_feel`. With no target it looks ahead again. `is_told` is false for a glance of its own."""
    figure = figure_of(op.pose, who, without="look")
    posing, way = Posing(op, figure, 0.4), 0j
    if target is not None:
        place = place_for(op.pose, who, target)
        way = figure.own(place) - figure.places[figure.head or 0]
        side = (side_of(figure, place) * figure.direction) * min(1.0, abs(way.real) / (0.3 * figure.size))
        down = math.atan2(way.imag, abs(way.real) + 1e-9)
        # A head in profile pitches, whichever side the target is on. One seen head-on tilts towards it.
        pitch = float(np.clip(0.45 * down, -24 * DEG, 14 * DEG)) * (
            0.5 * side if figure.is_frontal or side < 0 else 1
        )
        first, then = _arriving(posing), _arriving(posing, 0.2)
        posing.nod(
            (pitch + min(side, 0.3) * 5 * DEG) * first, (0.02 * side + 0.015j * math.sin(down)) * first
        )
        posing.lean((2 * DEG * side + 0.25 * pitch) * then)
    posing.play(keeps=True, within=within)
    show_look(op, who, complex(way.real * figure.direction * picture_side(op.pose, who), way.imag), within)
    if is_told:
        op.set(who, _IS_TOLD, target is not None)


def was_told_to_look(pose: Pose, who: Node) -> bool:
    return bool(pose.read(who, _IS_TOLD))


def start_relax(op: RunningOperation, who: Node) -> None:
    figure = figure_of(op.pose, who, without="ease")
    posing = Posing(op, figure, 0.7)
    lowering = lowered_arms(posing, 15 * DEG)
    for number, arm in enumerate(free_arms(op.pose, figure)):
        upper, bend = posing.arm_angles(arm)
        late = 0.1 * (number % 2)
        if len(figure.arms) <= 2:
            bend = (-8 if figure.is_frontal else arm.out * 10) * DEG * (1 + 0.5 * (number % 2))
        posing.aim(arm, upper + lowering[arm] * (1 - 0.4 * late), bend, _arriving(posing, late), Rank.STANCE)
    posing.nod(2 * DEG * _arriving(posing, 0.2))
    wide = [leg for leg in figure.legs if 0.2 < figure.splay(leg) < 0.75]
    if wide and not figure.is_beast and not is_seated(op.pose, figure.who):
        _close_feet(posing)
    posing.play(keeps=True)


def _close_feet(posing: Posing) -> None:
    """One foot steps in and then the other, and the body rises as the legs come upright."""
    figure, feet, rise = posing.figure, [], np.inf
    for number, leg in enumerate(figure.legs):
        share = np.clip((posing.time - 0.05 - 0.28 * number) / 0.3, 0, 1)
        inwards = 0.6 * max(0.0, figure.splay(leg) - 0.1) * figure.length(leg) * leg.out
        feet.append(
            posing.home(leg) - inwards * posing.keys((0.05 + 0.28 * number, 0), (0.35 + 0.28 * number, 1))
        )
        bone, way = figure.places[leg.end] - figure.places[leg.top], feet[-1] - figure.places[leg.top]
        rise = np.minimum(rise, np.sqrt(np.maximum(abs(bone) ** 2 - way.real**2, 0.0)) - bone.imag)
        feet[-1] = feet[-1] - 0.06j * figure.leg * arc(share)
    for root in figure.roots:
        posing.move(root, -1j * rise)
    for leg, foot in zip(figure.legs, feet, strict=True):
        posing.step(leg, foot, bent=0.0)


BUILTINS = (
    simple_motion(
        "relax",
        "Goes from a drawn T or star to a natural stance, and stays so.",
        "relax(kid);",
        start=lambda op: start_relax(op, op["who"]),
        seconds=0.7,
    ),
    simple_motion(
        "look",
        "Looks at something until the next `look`.",
        "look(kid, (300, 20));",
        Parameter(
            "target", TARGET, None, "a node, or a point of the parent; with none, it looks ahead again"
        ),
        start=lambda op: start_look(op, op["who"], op["target"]),
        seconds=0.4,
        needs=HEAD,
    ),
    simple_motion(
        "feel",
        "Takes on a mood until the next `feel`.",
        'feel(kid, "sad");',
        Parameter("mood", MOOD, meaning="it stays until the next `feel`"),
        start=lambda op: start_feel(op, op["who"], op["mood"]),
        seconds=0.5,
    ),
)
