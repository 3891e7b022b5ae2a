"""Relative operations: each lays its motion on top of whatever else runs."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from functools import partial

from gaffe._base.diagnostics import Fault
from gaffe._base.regions import Region
from gaffe._library.regions.edits import shift, turn
from gaffe._library.regions.journal import start_gesture
from gaffe._library.regions.operations import DISPLACEMENT, count_gesture, displacement
from gaffe._library.values.functions import noise
from gaffe._model import arg_types
from gaffe._model.curves import MixedSlide, Slide, mix_above_zero
from gaffe._model.placement import SQUASH, needs
from gaffe._model.timing import LASTING, OVER, SPEED
from gaffe._score import types
from gaffe._score.declarations import Operation, Parameter, Role
from gaffe._score.expressions import stable_hash
from gaffe._score.protocols import Curve, Ease, Pose, RunningOperation
from gaffe._score.types import ArgType

_SHAKES_A_SECOND = 22


def _move(op: RunningOperation) -> None:
    if isinstance(op["target"], Region):
        start_gesture(op, shift, op["target"], displacement(op))
        return
    for name, amount in (("x", op["dx"]), ("y", op["dy"])):
        if amount:
            op.add(op["target"], name, Slide(0.0, amount, op.ease))


def _rotate(op: RunningOperation) -> None:
    if isinstance(op["target"], Region):
        start_gesture(op, turn, op["target"], op["angle"])
    else:
        op.add(op["target"], "angle", Slide(0.0, op["angle"], op.ease))


def _scale(op: RunningOperation) -> None:
    if op["target"] is op.pose.camera:
        op.add(op["target"], "zoom", MixedSlide(1.0, op["factor"].real, op.ease, mix_above_zero))
    else:
        op.add(op["target"], "scale", Slide(1 + 1j, op["factor"], op.ease))


@dataclass(frozen=True)
class _Squash(Curve):
    amount: float
    angle: float
    ease: Ease

    def at(self, progress: float, pose: Pose) -> complex:
        # An ease that overshoots must not flatten it to a hairline.
        height = max(min(0.1, 1 - self.amount), 1 - self.amount * self.ease(progress))
        return cmath.rect(-math.log(height), 2 * self.angle)


def _below_one(amount: float) -> float:
    if not amount < 1:
        raise Fault("a squash of 1 or more leaves no height", "give a share below 1, such as 30%")
    return float(amount)


@dataclass(frozen=True)
class _Tremor(Curve):
    """Noise that starts from rest and dies away."""

    pixels: float
    seed: int
    shakes: float

    def at(self, progress: float, pose: Pose) -> float:
        shake = progress * self.shakes
        # Swinging from side to side, it never idles near rest as plain noise may.
        swing = math.sin(shake * math.pi / 2 + 2 * noise(self.seed, shake / 3)) * (
            0.8 + 0.2 * noise(self.seed + 1, shake)
        )
        return self.pixels * swing * min(1.0, shake) * (1 - progress)


def _shake(op: RunningOperation) -> None:
    for name, pace in (("x", 1.0), ("y", 1.27)):
        shakes = max(4.0, float(op.length) * _SHAKES_A_SECOND) * pace
        op.add(op["target"], name, _Tremor(op["pixels"], stable_hash(repr(op["target"]), name), shakes))


_NODE = Parameter("target", arg_types.NODE, meaning="what it acts on")
_NODE_OR_REGION = Parameter("target", arg_types.NODE_OR_REGION, meaning="what it acts on")

BUILTINS = (
    Operation(
        name="move",
        summary="Moves a node, or all the points of a region.",
        example="move(ball, 200, 0, speed: 150);",
        parameters=(_NODE_OR_REGION, *DISPLACEMENT, *LASTING, SPEED),
        prepare=needs("x"),
        start=_move,
        distance=lambda op: abs(displacement(op)),
        role=Role.STEP,
        moves=lambda values: bool(displacement(values)),
        count=partial(count_gesture, shift, displacement),
    ),
    Operation(
        name="rotate",
        summary="Turns a node about its pivot, or a region about its first point; its last point stays too.",
        example="rotate(twinkle, 90deg, over: 1s);",
        parameters=(
            _NODE_OR_REGION,
            Parameter("angle", arg_types.ANGLE, meaning="how far, clockwise"),
            *LASTING,
        ),
        prepare=needs("angle"),
        start=_rotate,
        role=Role.STEP,
        moves=lambda values: bool(values["angle"]),
        count=partial(count_gesture, turn, lambda values: values["angle"]),
    ),
    Operation(
        name="scale",
        summary="Multiplies a node's scale, or the camera's zoom.",
        example="scale(ball, 2, over: 1s, ease: elastic);",
        parameters=(
            _NODE,
            Parameter("factor", arg_types.PAIR_OR_NUMBER, meaning="multiplies its `scale`"),
            *LASTING,
        ),
        prepare=needs("scale", "zoom"),
        start=_scale,
    ),
    Operation(
        name="squash",
        summary="Makes the height (1 - amount) times as much about the pivot, and keeps the area.",
        example="cycle(0.5s, ease: out) { squash(ball, 40%); }",
        parameters=(
            _NODE,
            Parameter(
                "amount",
                ArgType("a number below 1", (types.NUMBER,), _below_one),
                meaning="negative stretches",
            ),
            Parameter("angle", arg_types.ANGLE, 0.0, "turns the direction from the parent's upright"),
            *LASTING,
        ),
        prepare=needs("scale"),
        start=lambda op: op.add(op["target"], SQUASH, _Squash(op["amount"], op["angle"], op.ease)),
    ),
    Operation(
        name="shake",
        summary="Trembles by up to so many pixels each way, dying down to where it was.",
        example="shake(camera, 8, over: 0.5s);",
        parameters=(
            _NODE,
            Parameter("pixels", arg_types.NUMBER, meaning="the furthest that it strays"),
            OVER,
        ),
        prepare=needs("x"),
        start=_shake,
    ),
)
