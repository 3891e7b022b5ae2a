"""`enter` and `exit`: walks that begin or end just outside the frame."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from gaffe._base.geometry import Pair
from gaffe._library.acting.declaring import TARGET, Phases, motion
from gaffe._library.acting.expressions import picture_side, show_heading
from gaffe._library.acting.figure import HEADING, Figure, height_of, in_parent_of, is_figure
from gaffe._library.acting.gaits import WALK, approach, in_front_of, stepping
from gaffe._library.acting.seats import getting_up, standing_figure
from gaffe._library.directing.casts import OFFSTAGE
from gaffe._model import arg_types, timing
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.placement import box_of, corners_of, inverse_of
from gaffe._rig.retargeting.anatomy import LEG
from gaffe._score.declarations import OperationPhase, Parameter
from gaffe._score.protocols import Pose, RunningOperation
from gaffe._score.score import Node

_SIDES = {"left": -1, "right": 1}
_SIDE = replace(arg_types.one_of(*_SIDES), words_come_first=True)
# An audience waits for an entrance, so it is brisk, however short the legs. The pace is in heights a second.
_BRISK, _PACE = WALK._replace(stride=0.8), 0.75


def _speed(op: RunningOperation) -> float:
    return float(op["speed"] or _PACE * height_of(op.pose, standing_figure(op.pose, op["who"])))


def _outside(pose: Pose, figure: Figure, side: int, near: Pair) -> Pair:
    """Its place when all of it is beyond that side of the frame, level with a point of its parent."""
    who = figure.who
    world_from_frame = inverse_of(frame_from_plane(pose, *plane_of(pose, who)))
    frame = map(world_from_frame.apply, corners_of(box_of(complex(*pose.frame_size))))
    edge = max(side * in_parent_of(pose, who, corner).real for corner in frame)
    x, y, width, height = pose.read(who, "bounds")
    own = corners_of((complex(x, y), complex(x + width, y + height)))
    reach = max(abs((in_parent_of(pose, who, corner) - figure.at).real) for corner in own)
    # Its stride and its shadow reach further than it does at rest.
    clear = edge + max(reach, 0.3 * figure.size) + 0.1 * figure.size
    return complex(side * max(clear, side * near.real + figure.leg), near.imag)


def _side_in_parent(pose: Pose, who: Node, word: str) -> int:
    is_mirrored = (in_parent_of(pose, who, 1 + 0j) - in_parent_of(pose, who, 0j)).real < 0
    return -_SIDES[word] if is_mirrored else _SIDES[word]


def _appear(op: RunningOperation, who: Node, start: Pair, direction: int) -> None:
    figure = standing_figure(op.pose, who)
    op.set(who, "x", op.base(who, "x") + (start - figure.at).real)
    op.set(who, "y", op.base(who, "y") + (start - figure.at).imag)
    if figure.is_frontal:
        show_heading(op, who, direction * picture_side(op.pose, who))
        op.set(who, HEADING, str(direction))
    elif figure.facing != direction:
        op.mirror(who, 0.0)
    _show(op, who, True)


def _show(op: RunningOperation, who: Node, is_shown: bool) -> None:
    op.set(who, "visible", is_shown)
    op.set(who, OFFSTAGE, not is_shown)


def _enter(op: RunningOperation) -> Phases:
    pose, who, to = op.pose, op["who"], op["to"]
    figure, side = standing_figure(pose, who), _side_in_parent(pose, who, op["from"])
    goal = in_parent_of(pose, who, pose.read(to, "world")) if isinstance(to, Node) else to
    goal = figure.at if goal is None else goal
    if isinstance(to, Node) and to is not who and is_figure(to):
        goal = in_front_of(pose, replace(figure, at=goal + side * 1e6), to)
    start = _outside(pose, figure, side, goal)
    return [
        *(phase._replace(length=Fraction(0)) for phase in getting_up(pose, who)),
        OperationPhase(Fraction(0), _appear, (who, start, -side)),
        stepping(_BRISK, figure, goal - start, speed=_speed(op)),
    ]


def _exit(op: RunningOperation) -> Phases:
    pose, who = op.pose, op["who"]
    figure = standing_figure(pose, who)
    side = figure.direction if op["to"] is None else _side_in_parent(pose, who, op["to"])
    walking = approach(pose, who, _outside(pose, figure, side, figure.at), _BRISK, speed=_speed(op))
    return [*walking, OperationPhase(Fraction(0), _show, (who, False))]


BUILTINS = (
    motion(
        "enter",
        "Walks in from just outside the frame. As a first motion in a scene, it hides the figure till then.",
        "enter(kid, from: left, to: (160, 165));",
        Parameter("from", _SIDE, "left", "the side of the frame"),
        Parameter("to", TARGET, None, "as for `walk`; by default, where it stands"),
        timing.SPEED,
        phases=_enter,
        needs=LEG,
    ),
    motion(
        "exit",
        "Walks out of the frame, and is hidden until it enters or the next scene does.",
        "exit(kid, right);",
        Parameter("to", _SIDE, None, "the side of the frame; by default, the one that it faces"),
        timing.SPEED,
        phases=_exit,
        needs=LEG,
    ),
)
