"""Motion capture on a puppet."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Floats
from gaffe._base.times import seconds_text
from gaffe._library import sorts
from gaffe._library.joints import place_of
from gaffe._library.placement import axes
from gaffe._library.puppets import PUPPET, joints_of
from gaffe._library.timing import OVER
from gaffe._media import bvh
from gaffe._rig.casting import Skeleton, cast
from gaffe._rig.figure import Figure
from gaffe._rig.performer import Performer, upright
from gaffe._rig.retargeting import retarget
from gaffe._rig.tracks import smoothed, windings
from gaffe._score import types
from gaffe._score.declarations import Operation, Pace, Parameter
from gaffe._score.expressions import Constant
from gaffe._score.protocols import Cue, Given, Pose
from gaffe._score.score import Node
from gaffe._score.types import Sort

_BLEND_SECONDS = 0.3
# In place, the body's sway over about this long stays, and what is slower counts as travel.
_SWAY_SECONDS = 0.5
# On a puppet: the time when its last performance will have faded, and the pose that it fades to.
_HOME = "_home"

_Property = tuple[Node, str]


@dataclass(frozen=True, eq=False)
class _Track:
    """The sum of two rows of samples at even steps: one with in-betweens, and one without."""

    smooth: Floats
    stepped: Floats

    def at(self, progress: float) -> float:
        place = progress * (len(self.smooth) - 1)
        index = min(int(place), len(self.smooth) - 2)
        before, after = self.smooth.item(index), self.smooth.item(index + 1)
        return before + (after - before) * (place - index) + self.stepped.item(round(place))


@dataclass(frozen=True, eq=False)
class _Routine:
    """`travel` is along the puppet's own x; None in place."""

    length: Fraction
    tracks: Mapping[_Property, _Track]
    travel: _Track | None


def _remaining(share: float) -> float:
    """Falls smoothly from 1 to 0."""
    share = min(1.0, max(0.0, share))
    return 1 - share * share * (3 - 2 * share)


@dataclass(frozen=True, eq=False)
class _Playing:
    """A track on top of `level`. The gap to the pose before closes over the share `blend` of the time."""

    track: _Track
    level: float
    gap: float
    blend: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.level + self.track.at(progress) + self.gap * _remaining(progress / self.blend)


@dataclass(frozen=True, eq=False)
class _Ordering:
    """An order has no in-betweens."""

    track: _Track
    before: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.track.at(progress) if progress else self.before


@dataclass(frozen=True, eq=False)
class _Travelling:
    track: _Track
    factor: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.factor * self.track.at(progress)


@dataclass(frozen=True)
class _Fading:
    """From the last pose back to the one before. It follows the operation, so that the next can take over."""

    last: float
    home: float
    since: float
    in_betweens: bool

    def at(self, progress: float, pose: Pose) -> float:
        left = _remaining((pose.time - self.since) / _BLEND_SECONDS)
        return self.home + (self.last - self.home) * (left if self.in_betweens else math.ceil(left))


def _start(cue: Cue) -> None:
    puppet, seconds = cue["puppet"], float(cue.length)
    routine: _Routine = cue.step.prepared
    now = cue.pose.time
    faded, earlier = cue.pose.read(puppet, _HOME) or (now, {})
    current = {key: cue.base(*key) for key in routine.tracks}
    homes = current | (earlier if now < faded else {})
    blend = min(1.0, _BLEND_SECONDS / seconds) if seconds else 1.0
    for (joint, name), track in routine.tracks.items():
        before, home = current[joint, name], homes[joint, name]
        curve: _Playing | _Ordering
        if name == "z":
            curve = _Ordering(track, before)
        else:
            level = math.tau * round(home / math.tau) if name == "angle" else home
            curve = _Playing(track, level, before - level - track.at(0), blend)
        cue.drive(joint, name, curve, then=_Fading(curve.at(1, cue.pose), home, now + seconds, name != "z"))
    if routine.travel:
        way = complex(axes(cue.base(puppet, "angle"), cue.base(puppet, "scale"), 0j)[0])
        cue.layer(puppet, "x", _Travelling(routine.travel, way.real))
        cue.layer(puppet, "y", _Travelling(routine.travel, way.imag))
    cue.set(puppet, _HOME, (now + seconds + _BLEND_SECONDS, homes))


def _prepare(given: Given) -> _Routine:
    def load(name: str, folder: Path) -> tuple[Path, bvh.Clip]:
        path = given.files.find(name, folder, given.warn)
        return path, given.once(("clip", path), lambda: bvh.read_clip(given.files.read_source(path)))

    path, clip = given.open("clip", load)
    choices = tuple(given[name] for name in ("puppet", "from", "to", "in_place", "map"))
    return given.once(("routine", path, choices), lambda: _routine(given, clip))


def _excerpt(given: Given, clip: bvh.Clip) -> tuple[Fraction, Fraction]:
    whole = len(clip.places) * clip.frame_time
    start, end = given["from"] or Fraction(0), whole if given["to"] is None else given["to"]
    hint = f"it lasts {seconds_text(whole)}"
    # Frame times are rounded in the file, so the end may be missed by a little.
    for name, is_outside in (("from", start >= whole), ("to", end > whole * Fraction(1001, 1000) + clip.frame_time / 2)):
        if is_outside:
            raise Fault(f"`{name}` is past the end of `{given['clip']}`", hint, span=given.where(name))
    if end <= start:
        raise Fault("`to` must be later than `from`", f"both count from the start of `{given['clip']}`; {hint}", span=given.where("to"))
    return start, end


def _joints(given: Given) -> list[Node]:
    puppet = given["puppet"]
    joints = joints_of(puppet) if puppet.kind is PUPPET else []
    if not joints:
        hint = "name a puppet, with joints in its block or a `skeleton:`"
        raise Fault(f"`{puppet}` is not a puppet with joints", hint, span=given.where("puppet"))
    return joints


def _routine(given: Given, clip: bvh.Clip) -> _Routine:
    joints, (start, end) = _joints(given), _excerpt(given, clip)
    parents = [joints.index(joint.parent) if joint.parent in joints else -1 for joint in joints]
    ours = Skeleton(str(given["puppet"]), [joint.name for joint in joints], parents)
    with placed_at(given.where("map" if given["map"] else "clip")):
        roles = cast(ours, Skeleton(given["clip"], clip.names, clip.parents), given["map"] or ())
    orders = [z.value if isinstance(z := joint.given.get("z"), Constant) else 0.0 for joint in joints]
    markers = frozenset(index for index, joint in enumerate(joints) if not joint.children)
    figure = Figure(roles.puppet, list(map(place_of, joints)), orders, markers).with_sides()

    # The last frame is shown for a frame's time too.
    places, step = np.concatenate([clip.places, clip.places[-1:]]), float(clip.frame_time)
    first, last = start / clip.frame_time, min(end / clip.frame_time, len(clip.places))
    frames = slice(math.floor(first), math.ceil(last) + 1)
    performer = upright(Performer(roles.performer, places, step), clip.rest, frames)
    performance = retarget(figure, performer, roles.echoes, frames)

    numbers = np.arange(frames.start, frames.stop)
    wanted = np.linspace(float(first), float(last), len(numbers))
    shift = np.interp(wanted, numbers, performance.shift)
    none, travel = np.zeros(len(shift)), shift.real - shift[0].real
    sway = travel - smoothed(travel, _SWAY_SECONDS / step) if given["in_place"] else none
    tracks = {(joints[j], "z"): _Track(none, z) for j, z in performance.orders.items()}
    for index, angles in performance.angles.items():
        # Whole turns are taken out, since they would wring the picture at the joint.
        angle = np.interp(wanted, numbers, angles)
        tracks[joints[index], "angle"] = _Track(angle, -windings(angle))
    for root in (joint for joint, parent in zip(joints, parents, strict=True) if parent < 0):
        tracks |= {(root, "x"): _Track(sway, none), (root, "y"): _Track(shift.imag, none)}
    return _Routine(end - start, tracks, None if given["in_place"] else _Track(travel, none))


def _option(name: str, sort: Sort, default: bool | None, meaning: str) -> Parameter:
    return Parameter(name, sort, default, meaning, named=True, constant=True)


PERFORM = Operation(
    name="perform",
    summary="Plays motion capture on a puppet, whose joints it finds by their names.",
    example="""puppet kid("kid.svg", skeleton: "kid.yaml", at: (160, 90));
anime waving("waving", 320, 180) {
  perform(kid, "wave.bvh");
  nop(0.5s);
}""",
    parameters=(
        Parameter("puppet", sorts.NODE, constant=True),
        Parameter("clip", sorts.FILE, meaning="a BVH file", constant=True),
        _option("from", sorts.LENGTH, None, "the time in the clip at which to start"),
        _option("to", sorts.LENGTH, None, "the time in the clip at which to stop"),
        _option("in_place", sorts.TRUTH, False, "leaves out the travel"),
        _option(
            "map",
            Sort("a list of strings", (types.list_of(types.STRING),)),
            None,
            'pairs joints whose names do not match, the puppet\'s first: `["front_paw=LeftHand"]`',
        ),
        OVER,
    ),
    prepare=_prepare,
    pace=Pace.OWN,
    length=lambda routine: routine.length,
    start=_start,
)
BUILTINS = (PERFORM,)
