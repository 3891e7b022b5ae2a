"""Onion skins: several poses in one picture. Pixels are premultiplied."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from gaffe._base.bitmap import Pixels

_FAINTEST, _STRONGEST_GHOST = 0.2, 0.6
_GROUND_SHARE = 0.4
_FULL_CONTRAST = 32


def clean_plate(frames: list[Pixels]) -> Pixels:
    """The scenery without what moves over it: for each pixel, the median of the frames."""
    stack = np.stack(frames).view("<u4")[..., 0]
    middle = len(frames) // 2
    stack.partition(middle, axis=0)
    plate = stack[middle].copy()
    # A figure that lingers wins the median. Over a plain ground, one glimpse of that ground settles it.
    colors, counts = np.unique(plate, return_counts=True)
    if counts.max() >= _GROUND_SHARE * plate.size:
        ground = colors[counts.argmax()]
        plate[(stack == ground).any(axis=0)] = ground
        # Where it comes to rest on something else that moves, its colours tell: no steady pixel has them.
        steady = plate[(stack == plate).all(axis=0)]
        plate[(plate != frames[0].view("<u4")[..., 0]) & ~np.isin(plate, steady)] = ground
    pixels: Pixels = plate[..., np.newaxis].view(np.uint8)
    return pixels


def overlay(plate: Pixels, poses: Iterable[Pixels], count: int) -> Pixels:
    """Lays what differs from the plate in each of `count` poses over it: ever stronger, the last in full."""
    picture = plate.copy()
    strengths = [*np.linspace(_FAINTEST, _STRONGEST_GHOST, count - 1), 1.0]
    for pose, strength in zip(poses, strengths, strict=True):
        moved = (pose.view("<u4") != plate.view("<u4"))[..., 0]
        under, figure = picture[moved].astype(np.float32), pose[moved].astype(np.float32)
        scenery = plate[moved].astype(np.float32)
        # A soft edge or a shadow is mostly scenery, and must not wipe out the poses under it.
        cover = (np.abs(figure - scenery).max(axis=1, keepdims=True) / _FULL_CONTRAST).clip(0, 1)
        blended = under + strength * (figure - scenery - cover * (under - scenery))
        picture[moved] = blended.round().clip(0, 255)
    return picture
