"""`take`, `give` and `put`. Each goes near, reaches out, lets the thing change hands, and draws back."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Pair
from gaffe._library.acting.declaring import THING, Phases, motion
from gaffe._library.acting.figure import Figure, Limb, figure_of, in_parent_of, skeleton_of, top_of
from gaffe._library.acting.gaits import approach, front_of, in_front_of
from gaffe._library.acting.holding import free_arms, hand_of
from gaffe._library.acting.posing import DEG, Posing, Series, smooth
from gaffe._library.acting.seats import is_seated, standing_figure
from gaffe._library.acting.turning import side_of, turning
from gaffe._library.puppets.joints import JOINT
from gaffe._model.placement import inverse_of, world_from_parent
from gaffe._rig.retargeting.anatomy import ARM
from gaffe._score.declarations import OperationPhase, Parameter
from gaffe._score.protocols import CompileContext, Curve, Pose, Rank, RunningOperation
from gaffe._score.score import Node

_OUT, _BACK = Fraction(3, 5), Fraction(3, 5)
_CHANGING_HANDS = Fraction(3, 5)
_HEAD_ROOM = 1.2
_DEEPEST_BOW = 62 * DEG


class _Grasp(NamedTuple):
    """A figure's hand at a point of its parent. `arm` is its number; one with no arm uses its head."""

    who: Node
    arm: int | None
    point: Pair


@dataclass(frozen=True)
class _Slide(Curve):
    """Covers early on whatever the hand fell short by."""

    start: float
    end: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.start + (self.end - self.start) * float(smooth(progress / 0.35))


@dataclass(frozen=True)
class _Upright(Curve):
    """Undoes the turning of the joints that carry a thing."""

    joints: tuple[Node, ...]
    total: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.total - float(sum(pose.read(joint, "angle") for joint in self.joints))


def _holder(figure: Figure, arm: int | None) -> Node:
    return figure.joints[figure.head or 0] if arm is None else hand_of(figure, figure.arms[arm])


def _held_by(pose: Pose, figure: Figure, thing: Node) -> int | None:
    """The arm that holds it."""
    for arm in (*range(len(figure.arms)), None):
        if pose.parent(thing) is _holder(figure, arm):
            return arm
    raise Fault(f"`{figure.who}` does not hold `{thing}`", f"write `take({figure.who}, {thing});` first")


def _nearer_arm(pose: Pose, figure: Figure, point: Pair) -> int | None:
    arms = free_arms(pose, figure) or figure.arms
    nearest = min(arms, key=lambda arm: abs(figure.places[arm.top] - figure.own(point)), default=None)
    return None if nearest is None else figure.arms.index(nearest)


def _span(figure: Figure, arm: int | None) -> tuple[int, float]:
    """The joint that it reaches from, and how far."""
    if arm is None:
        return figure.head or 0, 0.2 * figure.size
    return figure.arms[arm].top, figure.length(figure.arms[arm])


def _stoop(posing: Posing, share: Series, is_seated: bool) -> None:
    """Bows and bends its knees; a share of 1 is as low as it gets."""
    figure = posing.figure
    posing.lean(_DEEPEST_BOW * share * (0.6 if figure.is_frontal else 1.0))
    posing.nod(-0.35 * _DEEPEST_BOW * share * (-0.5 if figure.is_beast else 1))
    if figure.legs and not is_seated:
        clear = min((figure.places[leg.end] - figure.places[leg.top]).imag for leg in figure.legs)
        posing.shift = share * (0.62j * max(0.0, clear) * share - 0.12 * figure.leg * (not figure.is_beast))


def _best_stoop(
    op: RunningOperation, figure: Figure, arm: int | None, point: Pair, any_x: bool
) -> tuple[float, Pair]:
    """The least stoop that brings the point within reach, or else nearest, and where the shoulder is then."""
    trial, (top, length) = Posing(op, figure, 1.0, 50), _span(figure, arm)
    _stoop(trial, trial.time, is_seated(op.pose, figure.who) and not any_x)
    shoulders = trial.on_ground(trial.place(top)) + 0 * trial.time
    ways = figure.own(point) - shoulders
    short = np.maximum(0.0, np.abs(ways.imag) - 0.75 * length if any_x else np.abs(ways) - 0.97 * length)
    best = int(np.argmin(short + 1e-3 * length * trial.time))
    return float(trial.time[best]), complex(shoulders[best])


def _comfortable(op: RunningOperation, figure: Figure, arm: int | None, point: Pair) -> float:
    """How far ahead of its pivot a figure likes to have a thing that is as high as this point."""
    _, shoulder = _best_stoop(op, figure, arm, point, any_x=True)
    length, rise = _span(figure, arm)[1], (figure.own(point) - shoulder).imag
    return shoulder.real + math.sqrt(max((0.9 * length) ** 2 - rise**2, (0.3 * length) ** 2))


def _within_reach(op: RunningOperation, figure: Figure, arm: int | None, point: Pair) -> Phases:
    """Turns and walks, as far as it has to. `figure` is as it will be once it has turned."""
    spare = figure.own(point).real - _comfortable(op, figure, arm, point)
    # It would rather lean a little further than shuffle.
    needed, _ = _best_stoop(op, figure, arm, point, any_x=True)
    depth, shoulder = _best_stoop(op, figure, arm, point, any_x=False)
    length = _span(figure, arm)[1]
    can_lean = depth < needed + 0.4 and abs(figure.own(point) - shoulder) < length
    if spare > 0.15 * length and not can_lean:
        return approach(op.pose, figure.who, figure.at + figure.direction * spare)
    return turning(figure_of(op.pose, figure.who), figure.direction)


def _facing(pose: Pose, who: Node, point: Pair) -> Figure:
    figure = standing_figure(pose, who)
    is_close = abs((point - figure.at).real) < 0.1 * figure.size
    return figure.turned(pose, (not is_close and side_of(figure, point)) or figure.direction)


def _pose_reach(op: RunningOperation, grasp: _Grasp, is_back: bool, carries: bool = False) -> None:
    """Either half of a reach. The second starts just as the first ends, and covers what is left of that."""
    figure = figure_of(op.pose, grasp.who, without=f"carrying {grasp.arm}")
    seated, seconds = is_seated(op.pose, figure.who), float(_BACK if is_back else _OUT)
    depth, shoulder = _best_stoop(op, figure, grasp.arm, grasp.point, any_x=False)
    posing, target = Posing(op, figure, seconds), figure.own(grasp.point)
    if is_back:
        body, hand = posing.keys((0.08, 1), (0.52, -0.04), (0.6, 0)), posing.keys((0.1, 1), (0.6, 0))
    else:
        body, hand = posing.keys((0, 0), (0.55, 1)), posing.keys((0.06, 0), (0.56, 1))
    _stoop(posing, depth * np.maximum(body, 0), seated)
    if not depth:
        # What is above its reach, it gets on tiptoe.
        short = abs(target - shoulder) - 0.97 * _span(figure, grasp.arm)[1]
        if short > 0 and target.imag < shoulder.imag and not seated:
            posing.shift = -1j * min(short, 0.15 * figure.leg) * np.maximum(body, 0)
    rise = math.atan2((target - shoulder).imag, abs((target - shoulder).real) + 0.3 * figure.size)
    posing.nod(0.25 * rise * body)
    cover = smooth(6 * np.maximum(body, hand))
    if not seated:
        lift = np.maximum(0.0, -np.imag(posing.shift))
        for leg in figure.legs:
            roll = np.arcsin(np.minimum(lift / (0.25 * figure.leg), 1.0))
            posing.step(leg, posing.home(leg) - 1j * lift, figure.knee_side(leg), cover, roll)
    for number, arm in enumerate(figure.arms):
        if number != grasp.arm:  # It hangs, though the body bows.
            posing.turn(arm.top, -0.6 * posing.turned(figure.parents[arm.top]))
    posing.claim_all(cover, Rank.STANCE)
    if grasp.arm is not None:
        arm = figure.arms[grasp.arm]
        if carries:
            _carry(posing, arm, 1 - hand)
        posing.reach(arm, target, hand, 0 if is_back else -1)
        posing.claim(arm, cover, Rank.GESTURE)
    posing.play(keeps=is_back, joins=not is_back)


def _carry(posing: Posing, arm: Limb, weight: Series) -> None:
    """The forearm is held out, clear of the body."""
    upper = posing.arm_angles(arm)[0]
    if len(posing.figure.arms) <= 2:
        upper = 50 * DEG if posing.figure.is_frontal else min(upper, 28 * DEG)
    posing.aim(arm, upper, max(20 * DEG, 95 * DEG - upper), weight)


def _reach_out(op: RunningOperation, *grasps: _Grasp) -> None:
    for grasp in grasps:
        _pose_reach(op, grasp, is_back=False)


def _hand_over(op: RunningOperation, thing: Node, giver: _Grasp | None, taker: _Grasp | None) -> None:
    if taker is not None:
        _grip(op, thing, taker)
        _pose_reach(op, taker, is_back=True, carries=True)
    elif giver is not None:
        _set_down(op, thing, giver)
    if giver is not None:
        _pose_reach(op, giver, is_back=True)


def _grip(op: RunningOperation, thing: Node, taker: _Grasp) -> None:
    figure = figure_of(op.pose, taker.who)
    hand, place = _holder(figure, taker.arm), 0j
    op.reparent(thing, hand)
    if taker.arm is None:  # It holds the thing about where its mouth would be.
        place = complex(op.base(thing, "x"), op.base(thing, "y"))
        shown = abs(figure.axes[figure.head or 0].apply(place))
        place *= min(1.0, 0.3 * figure.size / (shown or 1.0))
    _slide(op, thing, place)
    joints = tuple(each for each in hand.lineage() if each.kind is JOINT)
    upright = _Upright(joints, op.base(thing, "angle") + sum(op.pose.read(each, "angle") for each in joints))
    op.drive(thing, "angle", upright, then=upright, ends_even_if_stopped=True)


def _set_down(op: RunningOperation, thing: Node, giver: _Grasp) -> None:
    """It goes back to the parent that it was declared in, or to the first one outside any figure."""
    above = [*thing.lineage()][1:]
    home = next(
        up for up in above if not any(each.kind is JOINT or each is giver.who for each in up.lineage())
    )
    op.reparent(thing, home)
    op.set(thing, "angle", op.base(thing, "angle"))
    world = world_from_parent(op.pose, giver.who).apply(giver.point)
    _slide(op, thing, inverse_of(op.pose.world_from_inside(home)).apply(world))


def _slide(op: RunningOperation, thing: Node, goal: Pair) -> None:
    for name, end in (("x", goal.real), ("y", goal.imag)):
        op.drive(thing, name, _Slide(op.base(thing, name), end), ends_even_if_stopped=True)


def _exchange(thing: Node, giver: _Grasp | None, taker: _Grasp | None) -> Phases:
    grasps = tuple(each for each in (giver, taker) if each is not None)
    return [
        OperationPhase(_OUT, _reach_out, grasps),
        OperationPhase(_BACK, _hand_over, (thing, giver, taker)),
    ]


def _before_chest(figure: Figure, ahead: float = 0.0) -> Pair:
    """A point of its parent, a little below its shoulders."""
    tops = [figure.places[arm.top] for arm in figure.arms] or [figure.places[figure.head or 0]]
    own = sum(tops) / len(tops) + ahead + 0.4j * min(map(figure.length, figure.arms), default=0.0)
    return figure.at + complex(own.real * figure.direction, own.imag)


def _in_leading_hand(pose: Pose, figure: Figure, thing: Node) -> tuple[Phases, int | None]:
    """One that is seen from the front cannot reach across itself, so it first changes hands."""
    arm = _held_by(pose, figure, thing)
    leading = [each for each in free_arms(pose, figure) if each.out > 0]
    if arm is None or not figure.is_frontal or figure.arms[arm].out > 0 or not leading:
        return [], arm
    new, point = figure.arms.index(leading[0]), _before_chest(figure)
    phases = _exchange(thing, _Grasp(figure.who, arm, point), _Grasp(figure.who, new, point))
    return [each._replace(length=each.length * _CHANGING_HANDS) for each in phases], new


def _check_apart(who: Node, thing: Node) -> None:
    if thing in who.lineage() or thing.kind is JOINT:
        raise Fault(f"`{who}` cannot hold `{thing}`, which is a joint or carries it", "name a prop")


def _take(op: RunningOperation) -> Phases:
    pose, who, thing = op.pose, op["who"], op["thing"]
    _check_apart(who, thing)
    point = in_parent_of(pose, who, pose.read(thing, "world"))
    figure = _facing(pose, who, point)
    if pose.parent(thing) in [_holder(figure, arm) for arm in range(len(figure.arms))]:
        return []
    if op["over"] == 0:  # It has the thing at a cut, wherever that was, and stays as it stands.
        figure = figure_of(pose, who)
        point = _before_chest(figure, figure.size)
        return _exchange(thing, None, _Grasp(who, _nearer_arm(pose, figure, point), point))
    arm = _nearer_arm(pose, figure, point)
    return [*_within_reach(op, figure, arm, point), *_exchange(thing, None, _Grasp(who, arm, point))]


def _put(op: RunningOperation) -> Phases:
    pose, who, thing = op.pose, op["who"], op["thing"]
    figure = standing_figure(pose, who)
    arm = _held_by(pose, figure, thing)
    x, y, width, height = pose.read(thing, "bounds")
    below = (
        in_parent_of(pose, who, complex(x, y + height)) - in_parent_of(pose, who, pose.read(thing, "world"))
    ).imag
    if op["on"] is None:
        changing, arm = _in_leading_hand(pose, figure, thing)
        point = figure.at + 1j * (figure.soles.imag - below)
        toes = max((figure.places[leg.end].real for leg in figure.legs), default=0.0) + 0.5 * figure.leg
        point += figure.direction * max(_comfortable(op, figure, arm, point), toes + width / 2)
        return [*changing, *_exchange(thing, _Grasp(who, arm, point), None)]
    left, right, top = top_of(pose, who, op["on"])
    margin = min((right - left) / 2, max(width, 0.15 * figure.size))
    wanted = figure.at.real + figure.direction * _comfortable(op, figure, arm, complex(0, top - below))
    point = complex(min(max(wanted, left + margin), right - margin), top - below)
    figure = _facing(pose, who, point)
    changing, arm = _in_leading_hand(pose, figure, thing)
    return [
        *changing,
        *_within_reach(op, figure, arm, point),
        *_exchange(thing, _Grasp(who, arm, point), None),
    ]


def _give(op: RunningOperation) -> Phases:
    pose, who, thing, other = op.pose, op["who"], op["thing"], op["other"]
    if other is who:
        raise Fault(f"`{who}` cannot give a thing to itself", "name another figure")
    _check_apart(other, thing)
    # All is measured in the units of the giver's parent.
    ours_from_theirs = inverse_of(world_from_parent(pose, who)) @ world_from_parent(pose, other)
    to_theirs, unit = ours_from_theirs.inverse().apply, math.sqrt(abs(ours_from_theirs.determinant))
    ours, waiting = standing_figure(pose, who), figure_of(pose, other)
    place = ours_from_theirs.apply(waiting.at)
    ours = ours.turned(pose, side_of(ours, place) or ours.direction)
    theirs = waiting.turned(pose, side_of(waiting, to_theirs(ours.at)) or -ours.direction)
    changing, our_arm = _in_leading_hand(pose, ours, thing)
    their_arm = _nearer_arm(pose, theirs, to_theirs(ours.at))

    # The hands meet a little below the shoulders, and nearer to the height that suits the shorter arm.
    (our_top, our_length), (their_top, their_length) = _span(ours, our_arm), _span(theirs, their_arm)
    ground = in_front_of(pose, ours, other).imag
    heights = ground + ours.places[our_top].imag, place.imag + unit * theirs.places[their_top].imag
    lengths = unit * their_length, our_length
    y = float(np.average(heights, weights=lengths)) + 0.25 * min(lengths)
    our_reach = _comfortable(op, ours, our_arm, complex(0, y - ground + ours.at.imag))
    their_reach = unit * _comfortable(op, theirs, their_arm, to_theirs(complex(place.real, y)))

    # Large heads must not knock. The thing crosses what short arms then leave between the hands.
    spare = max(
        0.0, _HEAD_ROOM * (front_of(pose, ours) + unit * front_of(pose, theirs)) - our_reach - their_reach
    )
    goal = in_front_of(pose, ours, other, our_reach + spare + their_reach)
    if abs(goal - ours.at) < 0.15 * our_length:
        goal = ours.at
    going = approach(pose, who, goal)
    if goal.real == ours.at.real:
        going = [*turning(figure_of(pose, who), ours.direction), *going]
    share = (place - goal).real / max(our_reach + spare + their_reach, 1e-6)
    point = complex(goal.real + share * our_reach, y)
    giver, taker = _Grasp(who, our_arm, point), _Grasp(other, their_arm, to_theirs(point + share * spare))
    return [*changing, *turning(waiting, theirs.direction), *going, *_exchange(thing, giver, taker)]


def _check_other(context: CompileContext) -> None:
    if context["other"] is not None:
        with placed_at(context.where("other")):
            skeleton_of(context["other"])


_THING = Parameter("thing", THING, meaning="it is held by its pivot")
_BALL = 'circle ball(8, at: (200, 157), fill: "tomato");'

BUILTINS = (
    motion(
        "take",
        "Picks a thing up with the nearer hand, and carries it upright. It steps closer if it has to.",
        "take(kid, ball);",
        _THING,
        phases=_take,
        needs=ARM,
        nodes=_BALL,
    ),
    motion(
        "give",
        "Hands what it holds to another figure.",
        "take(kid, ball, over: 0s); give(kid, ball, pal);",
        _THING,
        Parameter("other", THING, meaning="a puppet, or an actor with one in it"),
        phases=_give,
        length=_check_other,
        needs=ARM,
        nodes=_BALL + '\npuppet pal("kid.svg", skeleton: "kid.yaml", height: 110, at: (290, 165));',
    ),
    motion(
        "put",
        "Sets what it holds down on a node's top, or on the floor.",
        "take(kid, ball); put(kid, ball, on: box);",
        _THING,
        Parameter("on", THING, None, "it walks there if need be"),
        phases=_put,
        needs=ARM,
        nodes=_BALL + '\nrect box((50, 60), at: (280, 135), fill: "peru");',
    ),
)
