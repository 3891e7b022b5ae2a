"""`walk` and `run`: where they go, how long they take, and how many steps. `strides.py` has their poses."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import NamedTuple

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._base.times import exact
from gaffe._library.acting.declaring import OVER, TARGET, Phases, motion
from gaffe._library.acting.figure import Figure, figure_of, height_of, in_parent_of, is_figure
from gaffe._library.acting.posing import DEG
from gaffe._library.acting.seats import getting_up, standing_figure
from gaffe._library.acting.speaking import look_ahead
from gaffe._library.acting.strides import Bearing, GaitStyle, Strides
from gaffe._library.acting.turning import side_of, turning
from gaffe._library.puppets.puppet import PUPPET, Puppet
from gaffe._library.puppets.reach import let_go_soon
from gaffe._model import arg_types, timing
from gaffe._model.placement import world_from_parent
from gaffe._rig.retargeting.anatomy import LEG
from gaffe._score import types
from gaffe._score.declarations import Operation, OperationPhase, Parameter
from gaffe._score.protocols import CompileContext, Pose, RunningOperation, Values
from gaffe._score.score import Node
from gaffe._score.types import ArgType

_USUAL_STRIDES = 4
# A figure gets to a place as soon as one would whose legs are this share of its height.
_SHORTEST_LEG = 0.36


class Gait(NamedTuple):
    """A usual step is `stride` leg lengths and takes `beat` seconds; none takes less than `quickest`."""

    stride: float
    beat: Fraction
    quickest: float
    style: GaitStyle


WALK = Gait(0.6, Fraction(9, 20), 0.22, GaitStyle(1.3, 0.13, Bearing(3.5 * DEG, 23 * DEG, 20 * DEG, 0.03)))
RUN = Gait(1.15, Fraction(3, 10), 0.16, GaitStyle(0.62, 0.42, Bearing(15 * DEG, 44 * DEG, 82 * DEG, -0.2)))


class _Manner(NamedTuple):
    """`steps` is None if they go by the distance. Unless the script gives them, a hurry makes them fewer."""

    steps: int | None = None
    halts: bool = True
    in_place: bool = False
    are_given: bool = False


def _stride(gait: Gait, figure: Figure) -> float:
    return max(gait.stride * (figure.drawn_leg or figure.leg), 1e-3)


def _usual_steps(gait: Gait, figure: Figure, way: Pair, halts: bool) -> int:
    """One that halts closes with half a step, and starts with one."""
    strides = abs(way) / _stride(gait, figure)
    return 2 + math.floor(strides + 1e-9) if halts else max(1, round(strides))


def _length(gait: Gait, steps: int, halts: bool) -> Fraction:
    """To start and to stop take as long as one step."""
    return (steps + halts) * gait.beat


def _start(op: RunningOperation, who: Node, gait: Gait, way: Pair, manner: _Manner) -> None:
    """`way` is in the parent's units."""
    figure = figure_of(op.pose, who, 0 if not way.real else 1 if way.real > 0 else -1)
    steps, halts = manner.steps, manner.halts
    if steps is None:
        steps = _usual_steps(gait, figure, way, halts)
    if not manner.are_given:
        # A figure that stands astride has to start with its rear foot, and to close with its front one.
        steps += halts and steps % 2 and any(figure.splay(leg) > 0.2 for leg in figure.legs)
        steps = max(1 + halts, min(steps, int(op.length / gait.quickest) - halts))
    if steps > limits.STEPS:
        raise Fault(f"this takes more than the limit of {limits.STEPS:,} steps", "give it a shorter way")
    free_feet(op, figure)
    look_ahead(op, figure)
    Strides(op, figure, gait.style, figure.own(figure.at + way), steps, halts, manner.in_place).play()


def free_feet(op: RunningOperation, figure: Figure) -> None:
    """Ends any `reach` that has planted a foot."""
    for leg in figure.legs:
        if leg.end < len(figure.joints):
            let_go_soon(op, figure.joints[leg.end])


def approach(
    pose: Pose,
    who: Node,
    goal: Pair,
    gait: Gait = WALK,
    manner: _Manner = _Manner(),  # noqa: B008
    speed: float | None = None,
) -> Phases:
    """Gets up, turns and goes, as far as each is needed, until the pivot is at a point of the parent."""
    figure = standing_figure(pose, who)
    if abs(way := goal - figure.at) < 1e-6:
        return []
    steps = stepping(gait, figure, way, manner, speed)
    leg = _SHORTEST_LEG * height_of(pose, figure)
    if not speed and not manner.are_given and leg > (figure.drawn_leg or figure.leg):
        # Short legs patter, so that a figure is not ten seconds in crossing a room.
        count = _usual_steps(gait, replace(figure, drawn_leg=leg), way, manner.halts)
        steps = steps._replace(length=_length(gait, count, manner.halts))
    return [*getting_up(pose, who), *turning(figure, side_of(figure, goal)), steps]


def stepping(
    gait: Gait,
    figure: Figure,
    way: Pair,
    manner: _Manner = _Manner(),  # noqa: B008
    speed: float | None = None,
) -> OperationPhase:
    length = _length(gait, manner.steps or _usual_steps(gait, figure, way, manner.halts), manner.halts)
    return OperationPhase(
        exact(abs(way) / speed) if speed else length, _start, (figure.who, gait, way, manner)
    )


def front_of(pose: Pose, figure: Figure) -> float:
    """A large head stands out further than any joint."""
    body = figure.skeleton.body
    if figure.head is None or body.kind is not PUPPET:
        return figure.front
    width = Puppet(body, pose).figure_bounds(figure.joints[figure.head])[2]
    half = abs(in_parent_of(pose, figure.who, width / 2 + 0j) - in_parent_of(pose, figure.who, 0j))
    return max(figure.front, figure.places[figure.head].real + half)


def in_front_of(pose: Pose, figure: Figure, other: Node, gap: float | None = None) -> Pair:
    """Where its pivot is when it stands on the other's ground, with their pivots this far apart.

    By default they are as far apart as people who talk. It does not back away from one that is nearer.
    """
    theirs = standing_figure(pose, other)
    ours_from_theirs = world_from_parent(pose, other)
    place = in_parent_of(pose, figure.who, ours_from_theirs.apply(theirs.at))
    ground = in_parent_of(pose, figure.who, ours_from_theirs.apply(theirs.at + 1j * theirs.soles.imag))
    side = side_of(figure, place) or figure.direction
    if gap is None:
        unit = abs(in_parent_of(pose, figure.who, ours_from_theirs.apply(theirs.at + 1)) - place)
        fronts = front_of(pose, figure.turned(pose, side)) + unit * front_of(pose, theirs.turned(pose, -side))
        gap = fronts + 0.32 * (figure.size + unit * theirs.size)
    x = figure.at.real + side * max(0.0, abs((place - figure.at).real) - gap)
    return complex(x, ground.imag - figure.soles.imag)


def _phases(gait: Gait, op: RunningOperation) -> Phases:
    pose, who, to, speed = op.pose, op["who"], op["to"], op["speed"]
    figure, manner = standing_figure(pose, who), _manner(op)
    if isinstance(to, Node) and is_figure(to):
        if to is who:
            raise Fault(f"`{who}` cannot go to itself", "name another figure, a mark or a point")
        going = approach(pose, who, in_front_of(pose, figure, to), gait, manner, speed)
        if any(phase.start is _start and phase.arguments[2].real for phase in going):
            return going
        return [*turning(figure, side_of(figure, in_parent_of(pose, who, pose.read(to, "world")))), *going]
    if to is not None:
        goal = in_parent_of(pose, who, pose.read(to, "world")) if isinstance(to, Node) else to
        return approach(pose, who, goal, gait, manner, speed)
    if (distance := op["distance"]) is None:
        strides = (manner.steps or _USUAL_STRIDES + manner.halts) - manner.halts
        distance = strides * _stride(gait, figure) * figure.direction
        if manner.in_place and speed:
            distance = math.copysign(max(abs(distance), strides * gait.quickest * speed), distance)
        manner = manner._replace(steps=strides + manner.halts)
    return [*getting_up(pose, who), stepping(gait, figure, complex(distance), manner, speed)]


def _manner(values: Values) -> _Manner:
    if values["in_place"]:
        return _Manner(2, halts=False, in_place=True, are_given=True)
    steps = values["steps"]
    return _Manner(steps and max(steps, 1 + values["halt"]), values["halt"], are_given=bool(steps))


def _known_length(gait: Gait, context: CompileContext) -> Fraction | None:
    given = context.arguments
    ways = [name for name in ("distance", "to", "in_place") if name in given and context[name] is not False]
    for first, second in combinations(ways, 2):
        raise Fault(
            f"`{first}` and `{second}` both say where it goes", "keep one", span=context.where(second)
        )
    if context["in_place"] and "steps" in given:
        raise Fault("a cycle in place has two steps", "repeat it with `times:`", span=context.where("steps"))
    steps, halts = _manner(context)[:2]
    if "to" in given or "speed" in given or (steps is None and given.keys() & {"distance", "steps"}):
        return None
    return _length(gait, steps or _USUAL_STRIDES + halts, halts)


def _steps(value: float) -> int:
    return arg_types.whole_number(max(1, round(arg_types.as_number(value))), 1, limits.STEPS)


def _declared(name: str, summary: str, gait: Gait) -> Operation:
    return motion(
        name,
        summary,
        f"{name}(kid, to: (260, 165));",
        Parameter("distance", arg_types.NUMBER, None, "in the parent's units; negative is to the left"),
        OVER,
        Parameter(
            "steps", ArgType("a whole number", (types.NUMBER,), _steps), None, "by default, as suits its legs"
        ),
        Parameter(
            "to", TARGET, None, "a point of the parent, a mark, or a figure to stop in front of", named=True
        ),
        timing.SPEED,
        Parameter("in_place", arg_types.TRUTH, False, "one cycle of two steps", named=True, constant=True),
        Parameter("halt", arg_types.TRUTH, True, "false ends it in its stride", named=True, constant=True),
        phases=partial(_phases, gait),
        length=partial(_known_length, gait),
        needs=LEG,
    )


BUILTINS = (
    _declared("walk", "Walks on planted feet.", WALK),
    _declared("run", "Runs, with both feet off the ground between its steps.", RUN),
)
