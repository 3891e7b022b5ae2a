"""Plays motion capture on a puppet."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from fractions import Fraction

from gaffe._library.puppets.clips import ClipCurve, FittedClip, fit_clip
from gaffe._model import arg_types
from gaffe._model.placement import UNIT
from gaffe._model.timing import OVER
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import Curve, Pose, RunningOperation
from gaffe._score.types import ArgType

_BLEND_SECONDS = Fraction(3, 10)


@dataclass(frozen=True, eq=False)
class _FromClip(Curve):
    clip: ClipCurve
    offset: float = 0.0
    factor: float = 1.0

    def at(self, progress: float, pose: Pose) -> float:
        return self.offset + self.factor * self.clip.at(progress)


def _start(op: RunningOperation) -> None:
    puppet = op["puppet"]
    fitted: FittedClip = op.step.prepared
    # In a spawned puppet, the clip was fitted to the joints of its template.
    own = {joint.template or joint: joint for joint in puppet.family()}
    for (joint, name), clip in fitted.tracks.items():
        home = op.absolute(own[joint], name)
        # A joint keeps the whole turns that it has made, and the hips sway about their place.
        offset = 0.0 if name == "z" else home
        if name == "angle":
            offset = math.tau * round((op.base(own[joint], name) - clip.at(0)) / math.tau)
        op.overlay(own[joint], name, _FromClip(clip, offset), _BLEND_SECONDS, blends=name != "z")
    if fitted.travel:
        way = cmath.rect(op.base(puppet, "scale").real * op.base(puppet, UNIT), op.base(puppet, "angle"))
        op.add(puppet, "x", _FromClip(fitted.travel, factor=way.real))
        op.add(puppet, "y", _FromClip(fitted.travel, factor=way.imag))


def _option(name: str, arg_type: ArgType, default: bool | None, meaning: str) -> Parameter:
    return Parameter(name, arg_type, default, meaning, named=True, constant=True)


PERFORM = Operation(
    name="perform",
    summary="Plays motion capture on a puppet, whose joints it finds by their names.",
    example="""puppet kid("kid.svg", skeleton: "kid.yaml", at: (160, 90));
anime waving("waving", 320, 180) {
  perform(kid, "wave.bvh");
  nop(0.5s);
}""",
    parameters=(
        Parameter("puppet", arg_types.NODE, constant=True, meaning="who performs"),
        Parameter("clip", arg_types.FILE, meaning="a BVH file", constant=True),
        _option("from", arg_types.LENGTH, None, "the time in the clip at which to start"),
        _option("to", arg_types.LENGTH, None, "the time in the clip at which to stop"),
        _option("in_place", arg_types.TRUTH, False, "leaves out the travel"),
        _option(
            "map",
            ArgType("a list of strings", (types.list_of(types.STRING),)),
            None,
            'pairs joints whose names do not match, the puppet\'s first: `["front_paw=LeftHand"]`',
        ),
        OVER,
    ),
    prepare=fit_clip,
    duration_rule=DurationRule.NATURAL,
    length=lambda routine: routine.length,
    start=_start,
)
BUILTINS = (PERFORM,)
