"""Plays motion capture on a puppet."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from gaffe._library.puppets.clips import ClipCurve, FittedClip, fit_clip
from gaffe._model import arg_types
from gaffe._model.placement import axes
from gaffe._model.timing import OVER
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import Pose, RunningOperation
from gaffe._score.types import ArgType

_BLEND_SECONDS = Fraction(3, 10)
# On a puppet: the time when its last performance will have faded, and the pose that it fades to.
_HOME = "_home"


def _remaining(share: float) -> float:
    """Falls smoothly from 1 to 0."""
    share = min(1.0, max(0.0, share))
    return 1 - share * share * (3 - 2 * share)


@dataclass(frozen=True, eq=False)
class _Playing:
    """A track on top of `level`. The gap to the pose before closes over the share `blend` of the time."""

    track: ClipCurve
    level: float
    gap: float
    blend: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.level + self.track.at(progress) + self.gap * _remaining(progress / self.blend)


@dataclass(frozen=True, eq=False)
class _Ordering:
    """An order has no in-betweens."""

    track: ClipCurve
    before: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.track.at(progress) if progress else self.before


@dataclass(frozen=True, eq=False)
class _Travelling:
    track: ClipCurve
    factor: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.factor * self.track.at(progress)


@dataclass(frozen=True)
class _Fading:
    """From the last pose back to the one before. It follows the operation, so that the next can take over."""

    last: float
    home: float
    in_betweens: bool

    def at(self, progress: float, pose: Pose) -> float:
        left = _remaining(progress)
        return self.home + (self.last - self.home) * (left if self.in_betweens else math.ceil(left))


def _start(op: RunningOperation) -> None:
    puppet, seconds = op["puppet"], float(op.length)
    routine: FittedClip = op.step.prepared
    now = op.pose.time
    faded, earlier = op.pose.read(puppet, _HOME) or (now, {})
    # In a spawned puppet, the routine was made for the joints of its template.
    own = {joint.template or joint: joint for joint in puppet.family()}
    tracks = {(own[joint], name): track for (joint, name), track in routine.tracks.items()}
    current = {key: op.base(*key) for key in tracks}
    homes = current | (earlier if now < faded else {})
    blend = min(1.0, _BLEND_SECONDS / seconds) if seconds else 1.0
    for (joint, name), track in tracks.items():
        before, home = current[joint, name], homes[joint, name]
        curve: _Playing | _Ordering
        if name == "z":
            curve = _Ordering(track, before)
        else:
            level = math.tau * round(home / math.tau) if name == "angle" else home
            curve = _Playing(track, level, before - level - track.at(0), blend)
        fading = _Fading(curve.at(1, op.pose), home, name != "z")
        op.drive(joint, name, curve, then=fading, settling=_BLEND_SECONDS)
    if routine.travel:
        way = complex(axes(op.base(puppet, "angle"), op.base(puppet, "scale"), 0j)[0])
        op.layer(puppet, "x", _Travelling(routine.travel, way.real))
        op.layer(puppet, "y", _Travelling(routine.travel, way.imag))
    op.set(puppet, _HOME, (now + seconds + _BLEND_SECONDS, homes))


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
        Parameter("puppet", arg_types.NODE, constant=True),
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
