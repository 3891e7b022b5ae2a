"""Tells which blank paper is a part of a figure, and which is only shut in, as by a hand on the hip."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair
from gaffe._rig.finding.findings import LIMBS, SIDES
from gaffe._rig.finding.ink import AROUND
from gaffe._rig.finding.outline import Tracing
from gaffe._rig.finding.views import View

# The chance that the network must give a gap: anywhere, and between a limb and the body or another limb.
_SURE, _LIKELY = 0.7, 0.25
# The share of the figure's size below which a patch is a speck.
_SPECK = 0.02
# Paper is studied at every so many pixels.
_STEP = 3


def with_gaps_open(outline: Tracing, corner: Pair, view: View, joints: dict[str, Pair]) -> Tracing:
    """Places in the `view` and the `joints` count from `corner`, in the outline's pixels."""
    rooms, count = ndimage.label((outline.figure | outline.pockets) & outline.is_blank)
    coarse = rooms[::_STEP, ::_STEP]
    areas = np.bincount(coarse.ravel(), minlength=count + 1)

    def means(plane: Floats | Mask) -> Floats:
        return np.bincount(coarse.ravel(), plane.ravel(), count + 1) / np.maximum(areas, 1)

    def chain(*names: str) -> list[Pair]:
        return [(joints[name] + corner) / _STEP for name in names if name in joints]

    arms, legs = (
        [chain(*(f"{side}_{part}" for part in parts)) for side in SIDES] for parts in LIMBS.values()
    )
    spine = chain("hip", "torso", "neck")
    loops = [*(arm + spine[:2] for arm in arms if arm), legs[0] + legs[1][::-1]]
    rows, columns = np.indices(coarse.shape) * _STEP
    chances = means(view.gaps_at(columns + 1j * rows - corner))
    is_gap = chances > np.where(means(_within(loops, coarse.shape)) > 0.6, _LIKELY, _SURE)
    # A bone runs through the middle of a part, but at most grazes a gap.
    depths = ndimage.distance_transform_edt(coarse > 0)
    deepest = ndimage.maximum(depths, coarse, np.arange(count + 1))
    on_spine, on_limb = (
        ndimage.maximum(depths * _along(bones, coarse.shape), coarse, np.arange(count + 1)) > 0.6 * deepest
        for bones in ([spine], arms + legs)
    )
    speck = (_SPECK * max(rooms.shape)) ** 2
    is_gap &= ~on_spine & ~on_limb & (areas * _STEP**2 > speck)
    is_gap[0] = on_spine[0] = False
    gaps = is_gap[rooms]
    figure = (outline.figure | ndimage.maximum_filter(on_spine[rooms], 5) & outline.pockets) & ~gaps
    if gaps.any():
        parts, count = ndimage.label(figure, AROUND)
        is_beside = np.bincount(parts[ndimage.maximum_filter(gaps, 3)], minlength=count + 1) > 0
        figure &= ~(is_beside & (np.bincount(parts.ravel()) < speck))[parts]
    return outline._replace(figure=figure)


def _within(loops: Sequence[list[Pair]], shape: tuple[int, ...]) -> Mask:
    plane = Image.new("1", (shape[1], shape[0]))
    for loop in filter(None, loops):
        ImageDraw.Draw(plane).polygon([(place.real, place.imag) for place in loop], 1)
    return np.asarray(plane)


def _along(chains: Sequence[list[Pair]], shape: tuple[int, ...]) -> Mask:
    plane = Image.new("1", (shape[1], shape[0]))
    for start, end in (bone for chain in chains for bone in pairwise(chain)):
        ImageDraw.Draw(plane).line((start.real, start.imag, end.real, end.imag), 1)
    return np.asarray(plane)
