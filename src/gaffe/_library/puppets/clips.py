"""Fits a clip of motion capture to a puppet, when compiling."""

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
from gaffe._library.puppets.joints import declared_z, place_of
from gaffe._library.puppets.puppet import PUPPET, joints_of
from gaffe._media.mocap import bvh
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node

# In place, the body's sway over about this long stays, and what is slower counts as travel.
_SWAY_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class ClipCurve:
    """The sum of two rows of frames, one with in-betweens and one without, played from `first` to `last`."""

    smooth: Floats
    stepped: Floats
    first: float
    last: float

    def at(self, progress: float) -> float:
        place = self.first + progress * (self.last - self.first)
        index = min(int(place), len(self.smooth) - 2)
        before, after = self.smooth.item(index), self.smooth.item(index + 1)
        return before + (after - before) * (place - index) + self.stepped.item(round(place))


@dataclass(frozen=True, eq=False)
class FittedClip:
    """`tracks` are by joint and property; those of `x` and `y` count from where the joint is.

    `travel` is along the puppet's own x, and None in place.
    """

    length: Fraction
    tracks: Mapping[tuple[Node, str], ClipCurve]
    travel: ClipCurve | None


def fit_clip(context: CompileContext) -> FittedClip:
    def load(name: str, folder: Path) -> tuple[Path, bvh.Clip]:
        path = context.files.find(name, folder, context.warn)
        return path, context.once(
            ("clip", path), lambda: bvh.read_clip(context.files.read_source(path, bvh.MOST_BYTES))
        )

    path, clip = context.open("clip", load)
    choices = tuple(context[name] for name in ("puppet", "from", "to", "in_place", "map"))
    return context.once(("routine", path, choices), lambda: _routine(context, clip))


def _excerpt(context: CompileContext, clip: bvh.Clip) -> tuple[Fraction, Fraction]:
    whole = len(clip.places) * clip.frame_time
    start, end = context["from"] or Fraction(0), whole if context["to"] is None else context["to"]
    hint = f"it lasts {seconds_text(whole)}"
    # Frame times are rounded in the file, so the end may be missed by a little.
    for name, is_outside in (
        ("from", start >= whole),
        ("to", end > whole * Fraction(1001, 1000) + clip.frame_time / 2),
    ):
        if is_outside:
            raise Fault(f"`{name}` is past the end of `{context['clip']}`", hint, span=context.where(name))
    if end <= start:
        raise Fault(
            "`to` must be later than `from`",
            f"both count from the start of `{context['clip']}`; {hint}",
            span=context.where("to"),
        )
    return start, end


def _joints(context: CompileContext) -> list[Node]:
    puppet = context["puppet"]
    joints = joints_of(puppet) if puppet.kind is PUPPET else []
    if not joints:
        hint = "name a puppet, with joints in its block or a `skeleton:`"
        raise Fault(f"`{puppet}` is not a puppet with joints", hint, span=context.where("puppet"))
    return joints


def _routine(context: CompileContext, clip: bvh.Clip) -> FittedClip:
    # Loaded here, so that scripts with no motion capture start sooner.
    from gaffe._rig.retargeting.drawn_skeleton import DrawnSkeleton
    from gaffe._rig.retargeting.joint_matching import NamedSkeleton, match_joints
    from gaffe._rig.retargeting.performer import Performer, upright
    from gaffe._rig.retargeting.retarget import retarget
    from gaffe._rig.retargeting.smoothing import smoothed, whole_turns

    joints, (start, end) = _joints(context), _excerpt(context, clip)
    parents = [joints.index(joint.parent) if joint.parent in joints else -1 for joint in joints]
    ours = NamedSkeleton(str(context["puppet"]), [joint.name for joint in joints], parents)
    with placed_at(context.where("map" if context["map"] else "clip")):
        roles = match_joints(
            ours, NamedSkeleton(context["clip"], clip.names, clip.parents), context["map"] or ()
        )
    orders = list(map(declared_z, joints))
    markers = frozenset(index for index, joint in enumerate(joints) if not joint.children)
    figure = DrawnSkeleton(roles.puppet, list(map(place_of, joints)), orders, markers).with_sides()

    # The last frame is shown for a frame's time too.
    places, step = np.concatenate([clip.places, clip.places[-1:]]), float(clip.frame_time)
    first, last = start / clip.frame_time, min(end / clip.frame_time, Fraction(len(clip.places)))
    frames = slice(math.floor(first), math.ceil(last) + 1)
    performer = upright(Performer(roles.performer, places, step), clip.rest, frames)
    motion = retarget(figure, performer, roles.followers, frames)

    none, across = np.zeros(len(motion.shift)), motion.shift.real

    def recording(smooth: Floats, stepped: Floats = none) -> ClipCurve:
        return ClipCurve(smooth, stepped, float(first - frames.start), float(last - frames.start))

    tracks = {}
    for number, angle in motion.angles.items():
        # Whole turns would run into a joint's limits, so there they are all taken out.
        turns = whole_turns(angle)
        is_limited = "limits" in joints[number].given or "limits" in joints[number].animated
        tracks[joints[number], "angle"] = (
            recording(angle, -turns) if is_limited else recording(angle - turns[0])
        )
    tracks |= {(joints[j], "z"): recording(none, z) for j, z in motion.orders.items()}
    sway = across - smoothed(across, _SWAY_SECONDS / step) if context["in_place"] else none
    for root in (joint for joint, parent in zip(joints, parents, strict=True) if parent < 0):
        tracks |= {(root, "x"): recording(sway), (root, "y"): recording(motion.shift.imag)}
    travel = None if context["in_place"] else recording(across - recording(across).at(0))
    return FittedClip(end - start, tracks, travel)
