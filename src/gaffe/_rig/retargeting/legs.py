"""Places a puppet's body and bends its legs, so that its feet step where the performer's do."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.retargeting.anatomy import LEG, LimbJoints
from gaffe._rig.retargeting.drawn_skeleton import DrawnSkeleton
from gaffe._rig.retargeting.footsteps import Footsteps, footsteps
from gaffe._rig.retargeting.performer import Performer, projected, unit
from gaffe._rig.retargeting.smoothing import smoothed, smoothstep, steady_angle

# Shares of a leg's length.
_TIGHTEST_FOLD = 0.35
_DRAWN_LIFTED = 0.2  # a foot that is drawn this much above the lowest is not standing
_AIRBORNE = 0.15
_SOFTNESS = 0.012  # without it a knee snaps straight
_SLACK = 0.02  # a standing performer's knees are never quite straight, and from the front they should look so
# Knees that bend at the camera are shown bent outwards, which looks deeper. This share of it is left out.
_UNBEND = 0.5


@dataclass(frozen=True, eq=False)
class _Leg:
    """`hip` is where the trunk's turns put it, before the body is shifted."""

    limb: LimbJoints
    thigh: Pair
    shin: Pair
    hip: Pairs
    steps: Footsteps
    chain: tuple[Floats, Floats, Floats]

    @property
    def length(self) -> float:
        return abs(self.thigh) + abs(self.shin)


def pose_legs(
    figure: DrawnSkeleton, performer: Performer, turns: dict[int, Floats], scale: float, in_profile: bool
) -> Pairs:
    """Adds the turns of the legs to those of the trunk, and gives the shift of the whole body.

    `scale` is the pixels to one of the performer's units.
    """
    pelvis, legs = performer.pelvis, _legs(figure, performer, turns)
    if not legs:
        return np.asarray(scale * (pelvis[:, 0] + 1j * (pelvis[:, 1] - np.percentile(pelvis[:, 1], 50))))
    grounds = _grounds(figure, legs)
    hips = np.mean([leg.hip for leg in legs], axis=0)
    rise = scale * (
        legs[0].steps.floor - pelvis[:, 1] + (0 if in_profile else _SLACK + _UNBEND * _hidden_bend(legs))
    )
    shift = scale * pelvis[:, 0] + np.median(hips.real) + 1j * (np.mean(grounds) - rise) - hips
    feet = []
    for leg, ground in zip(legs, grounds, strict=True):
        apart = np.median((leg.hip + shift).real - scale * leg.chain[0][:, 0])
        feet.append(apart + scale * leg.steps.x + 1j * (ground - scale * leg.steps.height))
    shift += 1j * np.max(
        [_drop(leg, foot - leg.hip - shift) for leg, foot in zip(legs, feet, strict=True)], axis=0
    )
    sunk = np.zeros(len(shift))
    for leg, foot, ground in zip(legs, feet, grounds, strict=True):
        outwards = 0 if in_profile else np.sign(np.median((leg.hip - hips).real))
        reached = _bend(
            leg, foot - leg.hip - shift, _knee_side(leg, outwards, performer.step), performer.step, turns
        )
        sunk = np.maximum(sunk, (leg.hip + shift + reached).imag - ground)
    return np.asarray(shift - 1j * sunk)


def _legs(figure: DrawnSkeleton, performer: Performer, turns: dict[int, Floats]) -> list[_Leg]:
    steps, legs = footsteps(performer), []
    for limb in figure.limbs(LEG):
        thigh, shin = figure.bones(limb)
        if (thigh or shin) and (theirs := performer.anatomy.limb(LEG, limb.side)):
            hip = figure.posed(limb.present[0], turns) + np.zeros(len(performer.places), dtype=np.complex128)
            legs.append(_Leg(limb, thigh, shin, hip, steps[limb.side], performer.chain(theirs)))
    return legs


def _grounds(figure: DrawnSkeleton, legs: list[_Leg]) -> Floats:
    """The y of each ankle on the floor: near the drawn one, so that unequal legs can both be straight."""
    hips = np.array([figure.places[leg.limb.present[0]].imag for leg in legs])
    drawn, lengths = (
        hips + [(leg.thigh + leg.shin).imag for leg in legs],
        np.array([leg.length for leg in legs]),
    )
    lifted = _DRAWN_LIFTED * lengths.mean()
    straight = hips + lengths
    return np.asarray(
        drawn[drawn >= drawn.max() - lifted].mean() + np.clip(straight - straight.mean(), -lifted, lifted)
    )


def _hidden_bend(legs: list[_Leg]) -> Floats:
    """The length that the performer's straighter leg loses by being flattened."""
    bones = np.diff([leg.chain for leg in legs], axis=1)
    return np.asarray((np.linalg.norm(bones, axis=3) - np.abs(projected(bones))).sum(axis=1).min(axis=0))


def _drop(leg: _Leg, reach: Pairs) -> Floats:
    """How far the body must come down for this foot to touch the floor where it should."""
    longest = np.sqrt(np.maximum(0, leg.length**2 - reach.real**2))
    excess = reach.imag - longest
    eased = (excess + np.hypot(excess, _SOFTNESS * leg.length)) / 2
    return np.asarray(eased * (1 - smoothstep(leg.steps.height, 0, _AIRBORNE)))


def _knee_side(leg: _Leg, outwards: float, step: float) -> Floats:
    """1 where the knee bends to the right of a hanging leg and -1 to the left. It seldom changes."""
    hip, knee, ankle = leg.chain
    along, bulge = unit(ankle - hip), knee - (hip + ankle) / 2
    shown = bulge[:, 0] * along[:, 1] - bulge[:, 1] * along[:, 0]
    # A knee that points at the camera or away is shown bent outwards.
    evidence = shown + outwards * (0.7 * np.abs(bulge[:, 2]) + 0.03)
    lasting = smoothed(np.pad(evidence, 1, mode="mean"), 0.4 / step)[1:-1] + 0.2 * evidence.mean()
    return smoothed(np.where(lasting < 0, -1.0, 1.0), 0.06 / step)


def _bend(leg: _Leg, reach: Pairs, side: Floats, step: float, turns: dict[int, Floats]) -> Pairs:
    """Turns a leg's joints to put the ankle at `reach` from the hip, and gives where it gets to."""
    top, knee, ankle = leg.limb.joints
    upper, lower = abs(leg.thigh), abs(leg.shin)
    span = np.clip(np.abs(reach), _TIGHTEST_FOLD * leg.length, leg.length)
    cosine = (span**2 - upper**2 - lower**2) / (2 * upper * lower) if upper and lower else 1.0
    fold = side * np.arccos(np.clip(cosine, -1, 1))
    thigh = (
        np.pi / 2 + steady_angle(reach / leg.length / 1j, step) - np.angle(upper + lower * np.exp(1j * fold))
    )
    shin = thigh + fold
    last = leg.shin or leg.thigh
    if top is not None:
        turns[top] = thigh - np.angle(leg.thigh or last)
    if knee is not None:
        turns[knee] = shin - np.angle(last)
    if ankle is not None:
        # On the floor a foot lies as it is drawn, and in the air it hangs from the shin.
        grounded = 1 - smoothstep(leg.steps.height, 0, 2 * _AIRBORNE)
        tilt = shin - np.pi / 2
        turns[ankle] = tilt - grounded * np.arcsin(np.sin(tilt))
    return np.asarray(upper * np.exp(1j * thigh) + lower * np.exp(1j * shin))
