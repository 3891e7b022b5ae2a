"""Finds where a pattern around a hole repeats, so that the hole can be copied from there."""

from __future__ import annotations

import numpy as np
from scipy import fft, ndimage

from gaffe._base.bitmap import Mask
from gaffe._rig.inpainting.along_lines import Colors

_RING = 6
_TRIES = 7
# The share of the ring that must be edges. A plain ring matches anywhere, also around some other thing.
_LEAST_BUSY = 0.08
_LEAST_MATCHED = 0.8


def find_repeats(colors: Colors, hole: Mask, unknown: Mask, grain: float) -> list[tuple[int, int]]:
    """Rows and columns to places, best first, with the same surroundings and nothing unknown in them."""
    area = ndimage.maximum_filter(hole, 2 * _RING + 1)
    ring, alike = area & ~unknown, 12 + 3 * grain
    rows, columns = np.nonzero(ring)
    own, (height, width) = colors[ring], hole.shape
    steps = (-1, 0, 1)
    around = [
        colors[np.clip(rows + y, 0, height - 1), np.clip(columns + x, 0, width - 1)]
        for y in steps
        for x in steps
    ]
    least, most = np.min(around, axis=0), np.max(around, axis=0)
    busy = (most - least).max(axis=1) > 2 * alike
    if not busy.any() or busy.mean() < _LEAST_BUSY:
        return []
    box = ndimage.find_objects(area.astype(np.int8))[0]
    shape = [fft.next_fast_len(side, real=True) for side in hole.shape]

    def correlation(picture: Colors, stencil: Colors) -> Colors:
        """The sum of products, for each place at which the stencil lies wholly in the picture."""
        sums: Colors = fft.irfft2(fft.rfft2(picture, shape) * fft.rfft2(stencil, shape).conj(), shape)
        return sums[: height - stencil.shape[0] + 1, : width - stencil.shape[1] + 1]

    stencil, centred = ring[box].astype(np.float32), colors[..., :3] - own[:, :3].mean(axis=0)
    misfit = correlation(np.square(centred).sum(axis=2), stencil)
    for plane in np.moveaxis(centred, 2, 0):
        misfit -= 2 * correlation(plane, plane[box] * stencil)
    misfit[correlation(unknown.astype(np.float32), (hole | ring)[box].astype(np.float32)) > 0.5] = np.inf
    found, apart = [], max(2, min(stencil.shape) // 4)
    for _ in range(_TRIES):
        top, left = map(int, np.unravel_index(misfit.argmin(), misfit.shape))
        if misfit[top, left] == np.inf:
            break
        down, across = top - box[0].start, left - box[1].start
        # A pattern seldom repeats at whole pixels, so a colour between those of its neighbours will do.
        there = colors[rows + down, columns + across]
        matched = np.maximum(least - there, there - most).max(axis=1) < alike
        if min(matched.mean(), matched[busy].mean()) >= _LEAST_MATCHED:
            found.append((down, across))
        misfit[max(0, top - apart) : top + apart + 1, max(0, left - apart) : left + apart + 1] = np.inf
    return found
