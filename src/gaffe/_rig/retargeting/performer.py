"""Stands a captured performer upright, and picks the side from which to see them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from gaffe._base.geometry import Floats, Pairs
from gaffe._rig.retargeting.anatomy import ARM, LEFT, LEG, RIGHT, Anatomy, LimbJoints
from gaffe._rig.retargeting.smoothing import steady_angle

_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Performer:
    """A captured motion. `places` is frames × joints × 3, and `step` the seconds between frames.

    After `upright`, x is their usual left, y is down, z is their usual front, and a leg is about 1 long.
    After `facing_camera`, x is the picture's right and z points at the camera.
    """

    anatomy: Anatomy
    places: Floats
    step: float

    def tops(self, kind: str) -> list[Floats]:
        """Where the left and the right limb start; empty unless there are both."""
        limbs = [self.anatomy.limb(kind, side) for side in (LEFT, RIGHT)]
        tops = [self.places[:, limb.present[0]] for limb in limbs if limb]
        return tops if len(tops) == 2 else []

    @property
    def pelvis(self) -> Floats:
        return np.asarray(np.mean(self.tops(LEG) or [self.places[:, 0]], axis=0))

    @property
    def chest(self) -> Floats:
        """With no arms, it is the neck, the head, or else the pelvis."""
        other = self.anatomy.neck or self.anatomy.head
        return np.asarray(
            np.mean(self.tops(ARM) or [self.places[:, other] if other else self.pelvis], axis=0)
        )

    def leftwards(self, kind: str) -> Floats:
        """Along the line of the shoulders or the hips; zeros where there is none."""
        tops = self.tops(kind)
        return unit(tops[0] - tops[1]) if tops else np.zeros_like(self.pelvis)

    def bone(self, joint: int) -> Floats:
        """From a joint to the middle of the nearest ones beyond it that lie elsewhere."""
        near = [joint]
        while near := [child for child, parent in enumerate(self.anatomy.parents) if parent in near]:
            bone = self.places[:, near].mean(axis=1) - self.places[:, joint]
            if np.abs(bone).max() > 1e-6:
                return np.asarray(bone)
        return np.zeros_like(self.pelvis)

    def chain(self, limb: LimbJoints) -> tuple[Floats, Floats, Floats]:
        """The places of a limb's top, middle and end, with stand-ins for those that it lacks."""
        first, last = limb.present[0], limb.present[-1]
        top, end = self.places[:, first], self.places[:, last]
        if limb.joints[2] is None:
            end = end + self.bone(last)
        return top, (top + end) / 2 if limb.joints[1] is None else self.places[:, limb.joints[1]], end

    def length(self, kind: str) -> float:
        """Of its arms or legs; 0 if it has none."""
        chains = [np.array(self.chain(limb)) for limb in self.anatomy.limbs if limb.kind == kind]
        lengths = [np.linalg.norm(np.diff(chain, axis=0), axis=2).sum(axis=0).mean() for chain in chains]
        return float(np.mean(lengths or [0]))

    def angle(self, bone: Floats, drawn: complex) -> Floats:
        """How far something that is drawn in one direction must turn to lie along a bone."""
        return steady_angle(projected(unit(bone)) * np.exp(-1j * np.angle(drawn)), self.step)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), _TINY))


def projected(vectors: Floats) -> Pairs:
    """Vectors in space as the camera sees them, without their depth."""
    return np.asarray(vectors[..., 0] + 1j * vectors[..., 1])


def upright(captured: Performer, rest: Floats, frames: slice) -> Performer:
    """The motion in standard axes and units, whatever the file's were.

    `rest` is the skeleton with no joint turned. Their usual front is the one in `frames`.
    """
    size = captured.length(LEG) or float(np.ptp(rest, axis=0).max()) / 2 or 1.0
    performer = replace(captured, places=_without_calibration(captured.places / size, captured.step))
    up = _up(performer, replace(captured, places=rest[None]))
    level = np.roll(np.abs(up), 1)
    other = np.cross(level, up)
    across = (performer.leftwards(LEG) + performer.leftwards(ARM))[frames]
    headings = across @ level + 1j * (across @ other)
    # Squared, the headings of a walk there and back agree instead of cancelling.
    heading = np.exp(0.5j * np.angle(np.sum(headings**2)))
    if np.real(headings[: len(headings) // 2 + 1].sum() / heading) < 0:
        heading = -heading
    left = heading.real * level + heading.imag * other if headings.any() else np.eye(3)[int(abs(up[0]))]
    return replace(performer, places=performer.places @ np.array([left, -up, np.cross(left, up)]).T)


def _without_calibration(places: Floats, step: float) -> Floats:
    """Some libraries put a T-pose before the first real frame."""
    if len(places) < 3 or step > 0.05:
        return places
    first, second = np.abs(np.diff(places[:3], axis=0)).max(axis=(1, 2))
    return np.concatenate([places[1:2], places[1:]]) if first > 0.3 + 5 * second else places


def _up(performer: Performer, resting: Performer) -> Floats:
    """The axis along which the body mostly stands, unless the skeleton's own has the floor under it."""
    usual, own = _standing_axis(performer), _standing_axis(resting)
    floors = [abs(np.median((performer.places @ axis).min(axis=1))) for axis in (own, usual)]
    return own if floors[0] < min(floors[1], 0.1) and np.median(performer.pelvis @ own) > 0.1 else usual


def _standing_axis(performer: Performer) -> Floats:
    feet = [performer.chain(limb)[2] for limb in performer.anatomy.limbs if limb.kind == LEG]
    rise = np.mean(performer.chest - np.mean(feet or [performer.pelvis], axis=0), axis=0)
    axis = int(np.abs(rise).argmax())
    return np.asarray(np.eye(3)[axis] * np.sign(rise[axis]) if rise.any() else np.eye(3)[1])


def is_best_in_profile(performer: Performer, drawn_in_profile: bool) -> bool:
    """Whether an upright performer moves more to and fro than from side to side. The drawing has a say."""
    reaches = [chain[2] - chain[0] for chain in map(performer.chain, performer.anatomy.limbs)]
    swings = reaches or list((performer.places - performer.places[:, :1]).transpose(1, 0, 2))
    spread = sum(swing.var(axis=0) + 0.1 * swing.mean(axis=0) ** 2 for swing in swings)
    sideways, _, forwards = spread + np.minimum(performer.pelvis.var(axis=0), 1)
    return bool(forwards * (3 if drawn_in_profile else 0.5) > sideways)


def facing_camera(performer: Performer, in_profile: bool, rightwards: int, near_side: int) -> Performer:
    """An upright performer, turned to be seen from the front or in profile.

    `rightwards` is 1 to have their left, or in profile their front, on the picture's right; else -1.
    `near_side` is the side that is nearer to the camera in profile.
    """
    axes = [[0, 0, rightwards], [0, 1, 0], [near_side, 0, 0]] if in_profile else np.diag([rightwards, 1, 1])
    return replace(performer, places=performer.places @ np.array(axes, dtype=np.float64).T)
