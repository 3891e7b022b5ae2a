"""Where a performer's feet are, with the planted ones held still on the floor."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from gaffe._base.geometry import Floats
from gaffe._rig.retargeting.anatomy import LEG, LimbJoints
from gaffe._rig.retargeting.performer import Performer
from gaffe._rig.retargeting.smoothing import interpolated, smoothed

# A foot is planted while a part of it is this low and this slow, in leg lengths and seconds.
_LOW, _SLOW, _BRIEFEST = 0.08, 0.45, 0.06
# A foot that creeps farther than this while it is planted is meant to slide.
_MOST_CREEP = 0.2


@dataclass(frozen=True, eq=False)
class Footsteps:
    """One foot, in leg lengths: across, and above the floor. `floor` is the y of a standing ankle."""

    x: Floats
    height: Floats
    floor: float


def footsteps(performer: Performer) -> dict[int, Footsteps]:
    """The path of each foot, by its side. It is empty for a performer with no legs."""
    legs = [leg for leg in reversed(performer.anatomy.limbs) if leg.kind == LEG]
    feet = {leg.side: _points_of_foot(performer, leg) for leg in legs}
    if not feet:
        return {}
    count = min(foot.shape[1] for foot in feet.values())
    feet = {side: foot[:, :count] for side, foot in feet.items()}
    # Heel and toe each have a level of their own, which the lower foot shows.
    floors = np.percentile(np.max([foot[..., 1] for foot in feet.values()], axis=0), 90, axis=0)
    return {side: _pinned(foot, floors, performer.step) for side, foot in feet.items()}


def _points_of_foot(performer: Performer, leg: LimbJoints) -> Floats:
    """Frames × points × 3, the ankle first."""
    toes = performer.places[:, performer.anatomy.descendants(leg.present[-1])]
    return np.concatenate([performer.chain(leg)[2][:, None], toes], axis=1)


def _pinned(foot: Floats, floors: Floats, step: float) -> Footsteps:
    """Takes out of a foot's path what it creeps and lifts while it is planted."""
    heights = floors - foot[..., 1]
    smooth = np.apply_along_axis(smoothed, 0, foot, 0.015 / step)
    speeds = np.linalg.norm(np.gradient(smooth, step, axis=0), axis=2)
    planted = ((heights < _LOW) & (speeds < _SLOW)).any(axis=1)
    x, creep = foot[:, 0, 0], np.zeros(len(foot))
    for start, end in np.flatnonzero(np.diff(planted, prepend=False, append=False)).reshape(-1, 2):
        planted[start:end] = (end - start) * step >= _BRIEFEST
        creep[start:end] = np.clip(x[start:end] - np.median(x[start:end]), -_MOST_CREEP, _MOST_CREEP)
    # A puppet's foot stays flat while the performer's heel rises, and makes that up in the air.
    lifts = [height - interpolated(height, planted) for height in (heights[:, 0], heights.min(axis=1))]
    return Footsteps(x - interpolated(creep, planted), np.maximum(0, np.maximum(*lifts)), floors[0])
