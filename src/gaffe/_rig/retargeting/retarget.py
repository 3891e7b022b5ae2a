"""Turns a performer's motion in space into the turns of a flat puppet's joints."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from gaffe._base.geometry import Floats, Pairs
from gaffe._rig.retargeting.anatomy import ARM, LEG, LimbJoints, ancestors
from gaffe._rig.retargeting.drawn_skeleton import DrawnSkeleton
from gaffe._rig.retargeting.legs import pose_legs
from gaffe._rig.retargeting.performer import Performer, facing_camera, is_best_in_profile, projected, unit
from gaffe._rig.retargeting.smoothing import forward_filled, smoothed

_UP = -1j
_LEGS_TO_ARM = 1.5
# From the front, arms that hang beside the trunk stay before it, and legs under a skirt stay behind it.
_USUAL_DEPTH = {ARM: 0.15, LEG: -0.3}
# From the front, an arm that reaches for the camera is shown reaching outwards by this share of it.
# Flattened exactly, it would fold over the chest and hide its gesture.
_SPREAD = 0.5
_WRIST_SHARE = 0.35  # a drawn hand is large, and looks broken at a real wrist's full bend
# One limb must be this far past another, in leg lengths, before they change places.
_PASSING_MARGIN = 0.06
_SMOOTHING_SECONDS = 0.06


@dataclass(frozen=True, eq=False)
class PuppetMotion:
    """What a puppet does, with a value for each frame.

    `angles` and `orders` hold the `angle` and `z` of the joints that take part. Angles are continuous, and
    may hold whole turns. `shift` moves the whole body, in the picture's pixels.
    """

    angles: Mapping[int, Floats]
    orders: Mapping[int, Floats]
    shift: Pairs


def retarget(
    figure: DrawnSkeleton, performer: Performer, followers: Mapping[int, int], frames: slice
) -> PuppetMotion:
    """The puppet's version of `frames` of an upright performer's motion, from the side that suits them.

    `followers` are joints that only sway as much as one of the performer's does.
    """
    excerpt = Performer(performer.anatomy, performer.places[frames], performer.step)
    scale = figure.length(LEG) or _LEGS_TO_ARM * figure.length(ARM) or figure.size
    in_profile = is_best_in_profile(excerpt, abs(figure.breadth) < 0.12 * scale)
    rightwards = figure.facing if in_profile else -1 if figure.breadth < 0 else 1
    performer = facing_camera(performer, in_profile, rightwards, figure.near_side)

    turns = _trunk(figure, performer)
    for joint, source in followers.items():
        bone = performer.bone(source)
        turns[joint] = performer.angle(bone, projected(unit(bone)).mean())
    pairs = [
        (limb, theirs)
        for limb in figure.anatomy.limbs
        if (theirs := performer.anatomy.limb(limb.kind, limb.side))
    ]
    for limb, theirs in pairs:
        if limb.kind == ARM and limb.present[0] not in followers:
            turns |= _arm(figure, limb, performer, theirs)
    shift = pose_legs(figure, performer, turns, scale, in_profile)[frames]
    angles = {joint: (turn - figure.inherited(joint, turns))[frames] for joint, turn in turns.items()}
    depths = [_depth(performer, theirs, in_profile) for _, theirs in pairs]
    orders = zip(pairs, _ranks(depths, performer.step), strict=True) if pairs else ()
    return PuppetMotion(angles, {limb.present[0]: z[frames] for (limb, _), z in orders}, shift)


def _trunk(figure: DrawnSkeleton, performer: Performer) -> dict[int, Floats]:
    """The trunk and head keep the posture in which they are drawn, and lean as far as the performer's do."""
    anatomy, spine = figure.anatomy, unit(performer.chest - performer.pelvis)
    carried: dict[int, set[str]] = {}
    for limb in anatomy.limbs:
        # A collar bone or the like carries only one of a pair, and just rides along.
        others = [other.present[0] for other in anatomy.limbs if other is not limb]
        shared = {
            joint
            for other in [*others, anatomy.neck, anatomy.head]
            if other
            for joint in ancestors(anatomy.parents, other)
        }
        trunk = [
            joint for joint in ancestors(anatomy.parents, limb.present[0]) if joint in shared or not shared
        ]
        for joint in trunk:
            carried.setdefault(joint, set())
        if trunk:
            carried[trunk[0]].add(limb.kind)
    turns = {}
    for joint, kinds in carried.items():
        across = performer.leftwards(*kinds) if len(kinds) == 1 else np.zeros_like(spine)
        square = spine - across * np.sum(spine * across, axis=1, keepdims=True)
        turns[joint] = performer.angle(square, _UP)
    neck, head = performer.anatomy.neck, performer.anatomy.head
    if (base := neck or head) is not None:
        crown = (
            performer.places[:, head] + performer.bone(head)
            if head
            else performer.places[:, base] + performer.bone(base)
        )
        nod = performer.angle(crown - performer.places[:, base], _UP)
        # A `neck` with nothing in it marks the middle of the face, which is no place to bend.
        bending = [anatomy.head, None if anatomy.neck in figure.markers else anatomy.neck]
        turns |= {joint: nod for joint in bending if joint is not None}
    return turns


def _arm(
    figure: DrawnSkeleton, limb: LimbJoints, performer: Performer, theirs: LimbJoints
) -> dict[int, Floats]:
    """Each bone points where the performer's does, however it is drawn."""
    (shoulder, elbow, wrist), (upper, lower) = limb.joints, figure.bones(limb)
    spread = _SPREAD * theirs.side * performer.leftwards(ARM)[:, :1] * [1, 0, 0]
    top, middle, end = (place + spread * place[:, 2:] for place in performer.chain(theirs))
    turns = {}
    if shoulder is not None:
        turns[shoulder] = performer.angle((end if elbow is None else middle) - top, upper)
    if elbow is not None:
        turns[elbow] = performer.angle(end - middle, lower)
    if wrist is not None:
        forearm, hand = projected(unit(end - middle)), projected(unit(performer.bone(theirs.present[-1])))
        # The sine of the bend, which fades away as either bone comes to point at the camera.
        turns[wrist] = figure.inherited(wrist, turns) + _WRIST_SHARE * (hand * forearm.conj()).imag
    return turns


def _depth(performer: Performer, limb: LimbJoints, in_profile: bool) -> Floats:
    """How far a limb is in front of the trunk in each frame, in leg lengths."""
    _, middle, end = performer.chain(limb)
    trunk = (performer.chest + performer.pelvis) / 2 if limb.kind == ARM else performer.pelvis
    return np.asarray(((middle + end) / 2 - trunk)[:, 2] + (0 if in_profile else _USUAL_DEPTH[limb.kind]))


def _ranks(depths: list[Floats], step: float) -> list[Floats]:
    """Whole numbers in the order of the depths, nearest greatest, where the trunk has depth and rank 0."""
    smooth = [np.zeros_like(depths[0]), *(smoothed(depth, _SMOOTHING_SECONDS / step) for depth in depths)]
    passed = np.zeros((len(smooth), len(smooth[0])))
    for first, second in combinations(range(len(smooth)), 2):
        lead = smooth[second] - smooth[first]
        ahead = forward_filled(lead, np.abs(lead) > _PASSING_MARGIN) >= 0
        passed[second] += ahead
        passed[first] += ~ahead
    places = np.argsort(np.argsort(passed, axis=0, kind="stable"), axis=0).astype(np.float64)
    return list(places[1:] - places[0])
