"""Fills a hole along straight lines, trusting those whose two ends look like one feature."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gaffe._base.bitmap import Mask

# Height × width × channels, from 0 to 255.
Colors = NDArray[np.float32]

_EVEN_DIRECTIONS = 24
_MEASURED_DIRECTIONS = 6
# Steps beyond a line's end at which its colour is taken, and at which it should still hold.
_NEAR, _FAR = (1, 2, 3), 9
_EDGE_REACH = 5.0
# Differences of colour and of slope below these say nothing, even in a picture without grain.
_LEAST_MISMATCH, _LEAST_SLOPE = 3.0, 0.7
# How much less than a perfect match a line is trusted that leaves the picture.
_ONE_ENDED = 3.0
_NEGLIGIBLE = 6.0


class _Lines(NamedTuple):
    """The runs of one direction through the hole. `run`, `share` and `aside` are for each pixel of it."""

    trust: Colors
    ends: Colors  # runs × 4 × channels: the first colour, its change along the run, and both sideways
    run: NDArray[np.int32]
    share: Colors
    aside: Colors


def fill_along_lines(colors: Colors, hole: Mask, grain: float) -> Colors:
    """The colours of the hole's pixels, row by row. In `colors` each has that of the nearest known pixel."""
    edges = _edges(colors, hole)
    angles = [*np.arange(_EVEN_DIRECTIONS) * math.pi / _EVEN_DIRECTIONS, *_edge_directions(edges, hole)]
    rows, columns = np.nonzero(hole)
    every = [_lines(colors, edges, rows, columns, angle, grain) for angle in angles]
    best = np.max([lines.trust[lines.run] for lines in every], axis=0)
    total, weights = np.zeros((len(rows), colors.shape[2]), np.float32), np.zeros(len(rows), np.float32)
    for lines in every:
        trust = lines.trust[lines.run] - best
        useful = np.flatnonzero(trust > -_NEGLIGIBLE)
        weight, share, aside = np.exp(trust[useful]), lines.share[useful], lines.aside[useful]
        mix = np.stack([weight, weight * share, weight * aside, weight * share * aside], axis=1)
        total[useful] += np.einsum("nk,nkc->nc", mix, lines.ends.take(lines.run[useful], axis=0))
        weights[useful] += weight
    return total / weights[:, None]


def _edges(colors: Colors, hole: Mask) -> Colors:
    """The structure tensor (xx, xy, yy) of the known pixels around each pixel."""
    sound = ~ndimage.maximum_filter(hole, 5)
    soft = ndimage.gaussian_filter(colors, (0.9, 0.9, 0), truncate=2.5)
    across, down = (ndimage.correlate1d(soft, [-0.5, 0, 0.5], axis) for axis in (1, 0))
    products = [np.einsum("ijc,ijc->ij", *pair) for pair in ((across, across), (across, down), (down, down))]
    spread = [
        ndimage.gaussian_filter(each * sound, _EDGE_REACH, truncate=2.5)
        for each in (*products, np.float32(1))
    ]
    edges: Colors = np.stack(spread[:3], axis=2) / np.maximum(spread[3], 1e-4)[..., None]
    return edges


def _edge_directions(edges: Colors, hole: Mask) -> list[float]:
    """The angles at which most edges meet the hole, so that a slanting one is met exactly."""
    xx, xy, yy = edges[ndimage.maximum_filter(hole, 13) & ~ndimage.maximum_filter(hole, 9)].T
    doubled = yy - xx - 2j * xy
    angles = []
    for _ in range(_MEASURED_DIRECTIONS):
        degrees = np.angle(doubled, deg=True).astype(int) % 360
        votes = ndimage.gaussian_filter1d(np.bincount(degrees, np.abs(doubled), 360) * 1.0, 2, mode="wrap")
        alike = np.abs((degrees - votes.argmax() + 180) % 360 - 180) < 6
        if np.abs(doubled[alike]).sum() < 50:
            break
        angles.append(float(np.angle(doubled[alike].sum())) / 2)
        doubled = doubled[~alike]
    return angles


def _lines(
    colors: Colors,
    edges: Colors,
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    angle: float,
    grain: float,
) -> _Lines:
    """The runs through the hole at one angle, each trusted by how well its two ends agree."""
    cos, sin = math.cos(angle), math.sin(angle)
    along, side, slope = columns, rows, sin / cos
    if abs(sin) > abs(cos):
        along, side, slope = rows, columns, cos / sin
        colors, edges = colors.swapaxes(0, 1), edges.swapaxes(0, 1)
    height, width = colors.shape[:2]
    offset = side - along * slope
    line = np.rint(offset).astype(np.intp)
    order = np.argsort(key := line * (width + 1) + along, kind="stable")
    opens = np.diff(key[order], prepend=key[order[0]] - 2) != 1
    run = np.empty(len(order), np.int32)
    run[order] = np.cumsum(opens) - 1
    firsts, lasts = order[opens], order[np.roll(opens, -1)]

    def beyond(picture: Colors, pixels: NDArray[np.intp], steps: int, aside: float = 0) -> Colors:
        x = along[pixels] + steps
        y = np.clip(line[pixels] + x * slope + aside, 0, height - 1)
        x, low = np.clip(x, 0, width - 1), y.astype(np.intp)
        lower, upper = picture[low, x], picture[np.minimum(low + 1, height - 1), x]
        sampled: Colors = lower + (upper - lower) * (y - low).astype(np.float32)[:, None]
        return sampled

    near, sideways, drift, following, busy, inside = [], [], [], [], [], []
    for pixels, way in ((firsts, -1), (lasts, 1)):
        near.append(np.mean([beyond(colors, pixels, way * step) for step in _NEAR], axis=0))
        sideways.append(beyond(colors, pixels, way * 2, 0.5) - beyond(colors, pixels, way * 2, -0.5))
        drift.append(np.square(beyond(colors, pixels, way * _FAR) - near[-1]).sum(axis=1))
        tensors = beyond(edges, pixels, way * 3)
        following.append(_following(tensors, cos, sin, grain))
        busy.append(0.1 * (tensors[:, 0] + tensors[:, 2]))
        x = along[pixels] + way
        y = np.rint(line[pixels] + x * slope)
        inside.append((x >= 0) & (x < width) & (y >= 0) & (y < height))
    for ends in (near, sideways, drift, following, busy):  # An end beyond the picture is as the other.
        ends[0][~inside[0]] = ends[1][~inside[0]]
        ends[1][~inside[1]] = ends[0][~inside[1]]
    steps = along[lasts] - along[firsts] + 4
    # Beside an edge, a miss by part of a pixel makes a large difference of colour.
    steepness = np.minimum(*(np.square(each).sum(axis=1) for each in sideways))
    floor = _LEAST_MISMATCH**2 + 3 * grain**2 + 0.3 * steepness + np.minimum(*busy)
    mismatch = np.square(near[1] - near[0]).sum(axis=1) + 0.25 * (drift[0] + drift[1])
    two_ended = inside[0] & inside[1]
    trust = (
        np.minimum(np.minimum(*following), np.where(two_ended, np.inf, 0))
        - 1.5 * np.log1p(mismatch / floor)
        - 2 * np.log(steps * math.hypot(1, slope))
        - _ONE_ENDED * ~two_ended
        - 100 * ~(inside[0] | inside[1])
    )
    return _Lines(
        trust.astype(np.float32),
        np.stack([near[0], near[1] - near[0], sideways[0], sideways[1] - sideways[0]], axis=1),
        run,
        ((along - along[firsts][run] + 2) / steps[run]).astype(np.float32),
        (offset - line).astype(np.float32),
    )


def _following(edges: Colors, cos: float, sin: float, grain: float) -> Colors:
    """Above 0 where a direction runs along the edges that are near, and below where it crosses them."""
    xx, xy, yy = edges.T
    crossing = np.maximum(0, xx * cos**2 + 2 * xy * cos * sin + yy * sin**2)
    floor = _LEAST_SLOPE**2 + (0.3 * grain) ** 2
    ratio: Colors = 1.5 * np.log((np.maximum(0, xx + yy - crossing) + floor) / (crossing + floor))
    ratio[ratio < 0] *= 0.3  # Clutter lies across every direction, so crossing counts for less.
    return ratio
