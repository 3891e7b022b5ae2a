"""Absolute operations: each takes a property over from where it is."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library import sorts
from gaffe._library.curves import Mix, Slide, mix_for, tween
from gaffe._library.placement import needs
from gaffe._library.timing import LASTING, SPEED
from gaffe._score.declarations import Operation, Pace, Parameter
from gaffe._score.protocols import Cue, Curve, Ease, Given, Pose

TARGET = Parameter("target", sorts.NODE, meaning="a node, or a var")
VALUE = Parameter("value", sorts.ANY, None, "for a var")
_HEADING = Parameter("heading", sorts.ANGLE, None, "turns `angle` to this, the short way round", named=True)


@dataclass(frozen=True)
class _Bowed:
    """A slide with a parabola on top, `height` at its middle."""

    slide: Slide
    height: float

    def at(self, progress: float, pose: Pose) -> float:
        motion = self.slide.ease(progress)
        return float(self.slide.at(progress, pose) + 4 * self.height * motion * (1 - motion))


def _goals(cue: Cue) -> dict[str, Any]:
    goals = dict(cue.properties)
    if cue["heading"] is not None:
        angle = cue.base(cue["target"], "angle")
        goals["angle"] = angle + math.remainder(cue["heading"] - angle, math.tau)
    return goals


def _way(cue: Cue) -> tuple[Pair, Pair]:
    x, y = cue.base(cue["target"], "x"), cue.base(cue["target"], "y")
    return complex(x, y), complex(cue.properties.get("x", x), cue.properties.get("y", y))


def _distance(cue: Cue) -> float:
    start, end = _way(cue)
    chord, lift = abs(end - start), 4 * abs(cue["arc"] or 0)
    if not lift or not chord:
        return float(chord + lift / 2)
    return float(math.hypot(chord, lift) + chord**2 / lift * math.asinh(lift / chord)) / 2


def _to(cue: Cue) -> None:
    node = cue["target"]
    curves: dict[str, Curve] = {
        name: tween(cue.base(node, name), goal, cue.ease, mix_for(node, name))
        for name, goal in _goals(cue).items()
    }
    if cue["arc"]:
        start, end = _way(cue)
        direction = (end - start) / abs(end - start) if end != start else 1
        bow = direction * -1j * cue["arc"] * (-1 if direction.real < 0 else 1)
        curves["x"] = _Bowed(Slide(start.real, end.real, cue.ease), bow.real)
        curves["y"] = _Bowed(Slide(start.imag, end.imag, cue.ease), bow.imag)
    for name, curve in curves.items():
        cue.drive(node, name, curve)


def _set(cue: Cue) -> None:
    for name, value in _goals(cue).items():
        cue.set(cue["target"], name, value)


def _check_goals(given: Given) -> None:
    if "heading" in given.arguments:
        needs("angle")(given)
        if "angle" in given.properties:
            raise Fault("`heading` and `angle` both turn it", "keep one of them", span=given.where("heading"))
    elif not given.properties:
        raise Fault("this names nothing to change", "add a property, as in `x: 100`")
    for option in ("arc", "speed"):
        if option in given.arguments and not {"x", "y"} & given.properties.keys():
            raise Fault(
                f"`{option}` needs somewhere to go", "add `at:`, `x:` or `y:`", span=given.where(option)
            )


@dataclass(frozen=True)
class _Joining:
    start: Any
    live: Curve
    ease: Ease
    mix: Mix

    def at(self, progress: float, pose: Pose) -> Any:
        goal = self.live.at(progress, pose)
        return (
            goal if progress == 1 or self.start is None else self.mix(self.start, goal, self.ease(progress))
        )


def _bind(cue: Cue) -> None:
    node = cue["target"]
    for name, live in cue.properties.items():
        cue.drive(node, name, _Joining(cue.base(node, name), live, cue.ease, mix_for(node, name)), then=live)


def _visibility(name: str, summary: str, visible: bool) -> Operation:
    return Operation(
        name=name,
        summary=summary,
        example="hide(ball); nop(0.5s); show(ball); nop(0.5s);",
        parameters=(Parameter("target", sorts.NODE),),
        prepare=needs("visible"),
        pace=Pace.INSTANT,
        start=lambda cue: cue.set(cue["target"], "visible", visible),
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
                "arc", sorts.NUMBER, None, "bows the way to its upper side by so many pixels", named=True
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
        pace=Pace.INSTANT,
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
        pace=Pace.EITHER,
        start=_bind,
    ),
    _visibility("show", "Makes a node visible.", True),
    _visibility("hide", "Hides a node and its children.", False),
)
