"""Takes things out of a picture, and paints in what was likely behind them."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gaffe._base.bitmap import Mask, Pixels
from gaffe._rig.inpainting.along_lines import Colors, fill_along_lines
from gaffe._rig.inpainting.patterns import find_repeats

WIDEST_FRINGE = 10
# The known pixels that are looked at around a hole, unless a pattern is copied.
_CONTEXT = 2 * WIDEST_FRINGE + 12
# A larger hole is filled at a lower resolution, and a larger picture is not searched for a repeat.
_MOST_FILLED, _MOST_SEARCHED = 120_000, 2_200_000
_STEP_OF_COLOR, _COARSEST_GRAIN = 20, 10.0
# The share of such steps above which a ground is too busy to show an outline by them.
_BUSY = 0.1


class Inpainted(NamedTuple):
    """The part of the picture in `box`, without the things. `fringe` is what they had outside themselves."""

    box: tuple[slice, slice]
    pixels: Pixels
    fringe: Mask


def inpaint(pixels: Pixels, things: Mask, others: Mask) -> Inpainted | None:
    """Replaces the pixels of `things` by a repeat of the pattern around them, or else along lines.

    Nothing is taken from `others`, which holds the things too. Gives None if nothing is around them.
    """
    if not things.any():
        return None
    box = _around(things, _CONTEXT)
    colors = pixels[box].astype(np.float32)
    distance, nearest = ndimage.distance_transform_edt(~others[box], return_indices=True)
    unknown = distance <= _fringe_width(colors, distance, nearest) + 0.5
    if unknown.all():
        unknown = others[box]
    if unknown.all():
        return None
    source = ndimage.distance_transform_edt(unknown, return_distances=False, return_indices=True)
    known = colors[*source]
    detail = _detail(known)
    # For Gaussian grain this is its standard deviation, and edges hardly count.
    grain = min(_COARSEST_GRAIN, 3.1 * float(np.quantile(np.abs(detail[~unknown][:, 1]), 0.25)))
    own = unknown & things[box][*nearest]
    filled = _copied(pixels, box, own, unknown, others, grain)
    if filled is None:
        filled = _filled_along_lines(known, unknown, grain)
        filled[unknown] += _mirrored(detail, source, unknown, grain)
    filled = np.clip(filled, 0, np.clip(filled[..., 3:], 0, 255))
    # What goes on beyond the fringe, such as the body that a limb joins, is no part of it.
    leeway = np.minimum(np.abs(colors - filled).max(axis=2) / 2, _STEP_OF_COLOR + 3 * grain)
    goes_on = np.abs(colors - known).max(axis=2) <= leeway
    return Inpainted(box, (filled + 0.5).astype(np.uint8), own & ~others[box] & ~goes_on)


def _around(mask: Mask, margin: int) -> tuple[slice, slice]:
    rows, columns = (
        slice(max(0, used[0] - margin), min(side, used[-1] + 1 + margin))
        for used, side in zip(
            map(np.flatnonzero, (mask.any(axis=1), mask.any(axis=0))), mask.shape, strict=True
        )
    )
    return rows, columns


def _fringe_width(colors: Colors, distance: Colors, nearest: NDArray[np.int32]) -> int:
    """An outline shows as a change of colour at about one distance all round; scenery changes anywhere."""
    far = WIDEST_FRINGE + 6
    outer = np.array(np.nonzero(np.abs(distance - far) < 0.5))
    if not outer.size:
        return 2
    inner = nearest[:, *outer]
    rings = np.array(
        [colors[*np.rint(inner + (outer - inner) * step / far).astype(int)] for step in range(1, far)]
    )
    changes = (np.abs(rings[2:] - rings[:-2]).max(axis=2) > _STEP_OF_COLOR).mean(axis=1)
    usual = np.median(changes[-5:])
    marked = np.flatnonzero(changes[:WIDEST_FRINGE] > (1.3 * usual + 0.04 if usual < _BUSY else 1))
    # On a busy ground it shows rather as a colour that the scenery lacks.
    bins = (rings[..., :3] // 16).astype(int)
    seen = np.zeros((16, 16, 16), bool)
    seen[*bins[WIDEST_FRINGE:].T] = True
    foreign = np.flatnonzero((~ndimage.maximum_filter(seen, 3)[*bins[:WIDEST_FRINGE].T]).mean(axis=0) > 0.05)
    return int(max([1, *marked + 3, *foreign + 3]))


def _detail(colors: Colors) -> Colors:
    detail: Colors = colors - ndimage.uniform_filter(colors, (5, 5, 1), mode="nearest")
    return detail


def _mirrored(detail: Colors, source: NDArray[np.int32], hole: Mask, grain: float) -> Colors:
    """The grain of paper or brush from across the hole's edge. Detail that is stronger is a feature."""
    plain = ~ndimage.maximum_filter(np.abs(detail).max(axis=2) > 4 * grain, 3) & ~ndimage.maximum_filter(
        hole, 5
    )
    if not plain.any():
        return np.zeros_like(detail[hole])
    rows, columns = np.clip(2 * source[:, hole] - np.nonzero(hole), 0, np.array(hole.shape)[:, None] - 1)
    spare = detail[plain]
    spare = spare[np.random.default_rng(0).integers(len(spare), size=len(rows))]
    grains: Colors = np.where(plain[rows, columns, None], detail[rows, columns], spare)
    return grains


def _filled_along_lines(known: Colors, hole: Mask, grain: float) -> Colors:
    filled, step = known.copy(), math.ceil(math.sqrt(hole.sum() / _MOST_FILLED))
    small, small_hole = known[::step, ::step].copy(), hole[::step, ::step]
    if small_hole.any():
        small[small_hole] = fill_along_lines(small, small_hole, grain)
    if step == 1:
        return small
    places = np.array(np.nonzero(hole)) / step
    planes = [
        ndimage.map_coordinates(plane, places, order=1, mode="nearest") for plane in np.moveaxis(small, 2, 0)
    ]
    filled[hole] = np.stack(planes, axis=1)
    return filled


def _copied(
    pixels: Pixels, box: tuple[slice, slice], own: Mask, unknown: Mask, others: Mask, grain: float
) -> Colors | None:
    """The box with its hole copied from a repeat of the pattern around it, and evened out to fit."""
    hole, avoided = np.zeros_like(others), others.copy()
    hole[box], avoided[box] = own, unknown
    wide = _around(hole, min(own.shape) + _CONTEXT)
    if hole[wide].size > _MOST_SEARCHED:
        return None
    shifts = find_repeats(pixels[wide].astype(np.float32), hole[wide], avoided[wide], grain)
    if not shifts:
        return None
    copies = [_shifted(pixels, box, shift) for shift in shifts]
    copy = copies[0].astype(np.float32)
    if len(copies) > 2:  # What only one of them has is some other thing.
        usual = np.median([each[own] for each in copies], axis=0)
        odd = np.zeros_like(own)
        odd[own] = np.abs(copy[own] - usual).max(axis=1) > _STEP_OF_COLOR + 3 * grain
        odd = ndimage.maximum_filter(ndimage.minimum_filter(odd, 2), 7) & own
        copy[odd] = usual[odd[own]]
    misfit = pixels[box] - copy
    edge = ndimage.maximum_filter(own, 9) & ~unknown & (np.abs(misfit).max(axis=2) < 2 * _STEP_OF_COLOR)
    copy += spread(misfit * edge[..., None], edge.astype(np.float32))
    return copy


def _shifted(pixels: Pixels, box: tuple[slice, slice], shift: tuple[int, int]) -> Pixels:
    for axis, (cut, by) in enumerate(zip(box, shift, strict=True)):
        pixels = pixels.take(np.arange(cut.start, cut.stop) + by, axis, mode="clip")
    return pixels


def spread(sums: Colors, weights: Colors) -> Colors:
    """Weighted values carried smoothly to where there are none, by a pyramid."""
    if max(weights.shape) == 1:
        mean: Colors = sums / max(float(weights[0, 0]), 1e-6)
        return mean
    height, width = weights.shape
    both = np.pad(np.dstack([sums, weights]), ((0, height % 2), (0, width % 2), (0, 0)))
    both = both[::2, ::2] + both[1::2, ::2] + both[::2, 1::2] + both[1::2, 1::2]
    coarse = spread(both[..., :-1], both[..., -1]).repeat(2, 0).repeat(2, 1)[:height, :width]
    smooth: Colors = (sums + ndimage.uniform_filter(coarse, (3, 3, 1))) / (weights + 1)[..., None]
    return smooth
