"""Absolute operations: each takes a property over from where it is."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._model import arg_types
from gaffe._model.curves import Crossfade, Slide, mix_for, tween
from gaffe._model.placement import KEEPS_ROOM, needs
from gaffe._model.timing import LASTING, SPEED
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation
from gaffe._score.score import Node

TARGET = Parameter("target", arg_types.NODE, meaning="a node, or a var")
VALUE = Parameter("value", arg_types.ANY, None, "for a var")
_HEADING = Parameter(
    "heading", arg_types.ANGLE, None, "turns `angle` to this, the short way round", named=True
)


@dataclass(frozen=True)
class _Bowed(Curve):
    """A slide with a parabola on top, `height` at its middle."""

    slide: Slide
    height: float

    def at(self, progress: float, pose: Pose) -> float:
        motion = self.slide.ease(progress)
        return float(self.slide.at(progress, pose) + 4 * self.height * motion * (1 - motion))


def _goals(op: RunningOperation) -> dict[str, Any]:
    goals = dict(op.properties)
    if op["heading"] is not None:
        angle = op.base(op["target"], "angle")
        goals["angle"] = angle + math.remainder(op["heading"] - angle, math.tau)
    return goals


def _way(op: RunningOperation) -> tuple[Pair, Pair]:
    x, y = op.base(op["target"], "x"), op.base(op["target"], "y")
    return complex(x, y), complex(op.properties.get("x", x), op.properties.get("y", y))


def _distance(op: RunningOperation) -> float:
    start, end = _way(op)
    chord, lift = abs(end - start), 4 * abs(op["arc"] or 0)
    if not lift or not chord:
        return float(chord + lift / 2)
    return float(math.hypot(chord, lift) + chord**2 / lift * math.asinh(lift / chord)) / 2


def _to(op: RunningOperation) -> None:
    node = op["target"]
    curves: dict[str, Curve] = {
        name: tween(op.base(node, name), goal, op.ease, mix_for(node, name))
        for name, goal in _goals(op).items()
    }
    if op["arc"]:
        start, end = _way(op)
        direction = (end - start) / abs(end - start) if end != start else 1
        bow = direction * -1j * op["arc"] * (-1 if direction.real < 0 else 1)
        curves["x"] = _Bowed(Slide(start.real, end.real, op.ease), bow.real)
        curves["y"] = _Bowed(Slide(start.imag, end.imag, op.ease), bow.imag)
    for name, curve in curves.items():
        op.drive(node, name, curve)


def _set(op: RunningOperation) -> None:
    for name, value in _goals(op).items():
        op.set(op["target"], name, value)


def _declare_goals(context: CompileContext) -> None:
    if isinstance(node := context["target"], Node):
        node.given.update(context.properties)


def _check_goals(context: CompileContext) -> None:
    if "heading" in context.arguments:
        needs("angle")(context)
        if "angle" in context.properties:
            raise Fault(
                "`heading` and `angle` both turn it", "keep one of them", span=context.where("heading")
            )
    elif not context.properties:
        raise Fault("this names nothing to change", "add a property, as in `x: 100`")
    for option in ("arc", "speed"):
        if option in context.arguments and not {"x", "y"} & context.properties.keys():
            raise Fault(
                f"`{option}` needs somewhere to go", "add `at:`, `x:` or `y:`", span=context.where(option)
            )


def _bind(op: RunningOperation) -> None:
    node = op["target"]
    for name, live in op.properties.items():
        op.drive(node, name, Crossfade(op.base(node, name), live, op.ease, mix_for(node, name)), then=live)


def _visibility(name: str, summary: str, visible: bool) -> Operation:
    def start(op: RunningOperation) -> None:
        op.set(op["target"], "visible", visible)
        if op.pose.read(op["target"], KEEPS_ROOM):
            op.set(op["target"], KEEPS_ROOM, False)

    return Operation(
        name=name,
        summary=summary,
        example="hide(ball); nop(0.5s); show(ball); nop(0.5s);",
        parameters=(Parameter("target", arg_types.NODE, meaning="the node, with its children"),),
        prepare=needs("visible"),
        duration_rule=DurationRule.INSTANT,
        start=start,
    )


BUILTINS = (
    Operation(
        name="to",
        summary="In-betweens properties, or a var.",
        example='to(ball, at: (260, 90), fill: "teal", arc: 50, over: 1s);',
        parameters=(
            TARGET,
            VALUE,
            Parameter(
                "arc", arg_types.NUMBER, None, "bows the way to its upper side by so many pixels", named=True
            ),
            _HEADING,
            *LASTING,
            SPEED,
        ),
        sets_properties=True,
        prepare=_check_goals,
        start=_to,
        distance=_distance,
    ),
    Operation(
        name="set",
        summary="Changes properties, or a var, at once.",
        example='set(ball, fill: "teal"); nop(1s);',
        parameters=(TARGET, VALUE, _HEADING),
        sets_properties=True,
        prepare=_check_goals,
        duration_rule=DurationRule.INSTANT,
        start=_set,
    ),
    Operation(
        name="_start_as",
        summary="As `set` of constants, which also take the place of those that the node was declared with.",
        parameters=(TARGET, VALUE, _HEADING),
        sets_properties=True,
        prepare=_declare_goals,
        duration_rule=DurationRule.INSTANT,
        start=_set,
    ),
    Operation(
        name="bind",
        summary="Makes properties follow expressions, at once or blending in.",
        example="bind(camera, x: ball.x, over: 0.3s); move(ball, 200, 0, over: 1s);",
        parameters=(TARGET, VALUE, *LASTING),
        sets_properties=True,
        keeps_live=True,
        prepare=_check_goals,
        duration_rule=DurationRule.GIVEN_OR_INSTANT,
        start=_bind,
    ),
    _visibility("show", "Makes a node visible.", True),
    _visibility("hide", "Hides a node and its children.", False),
)
