"""Choosing the palette of a GIF."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gaffe._base.bitmap import Pixels

CLEAR_INDEX = 255
LEAST_ALPHA = 128
Packed = NDArray[np.uint32]

_MOST_FLAT = 160
_MOST_COUNTED = 4096
_MOST_COMPARED = 1024
_QUANTISED = 20_000
# k-means stops when no more colours than this change sides.
_SETTLED = 100
_BAND_STEP = 3
_FLAT_STEP = 8


class Tally(NamedTuple):
    """Distinct packed colours, with how many pixels have each, and how many of those lie in a flat area."""

    colors: Packed
    counts: NDArray[np.float64]
    flat_counts: NDArray[np.float64]


def pack(pixels: Pixels) -> Packed:
    """RGBA pixels as numbers, with red in the low byte and no alpha."""
    packed: Packed = pixels.view("<u4")[..., 0] & np.uint32(0xFFFFFF)
    return packed


def unpack(packed: Packed) -> Pixels:
    """As n × 3."""
    return packed.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]


def tally(pixels: Pixels) -> Tally:
    """The colours that show in a straight RGBA frame, in bounded space."""
    packed, shows = pack(pixels), pixels[..., 3] >= LEAST_ALPHA
    colors, counts = np.unique(packed[shows], return_counts=True)
    flat_colors, flat_counts = np.unique(packed[shows & _flat(packed)], return_counts=True)
    flat = np.zeros(len(colors))
    flat[np.searchsorted(colors, flat_colors)] = flat_counts
    # The commonest colours stand for themselves; each of an even sample of the rest stands for its like.
    order = np.argsort(-counts, kind="stable")
    common, rare = order[:_MOST_COUNTED], np.sort(order[_MOST_COUNTED:])
    stride = len(rare) // _MOST_COUNTED + 1
    kept = np.concatenate([common, rare[::stride]])
    weights = np.concatenate([counts[common], counts[rare[::stride]] * stride]).astype(np.float64)
    return Tally(colors[kept], weights, flat[kept])


def choose_palette(tallies: Iterable[Tally]) -> Pixels:
    """At most 255 colours (n × 3): all that were seen if they fit, else the flat ones and a summary."""
    seen, counts, flat_counts = (np.concatenate(column) for column in zip(*tallies, strict=True))
    colors, which = np.unique(seen, return_inverse=True)
    rgb = unpack(colors)
    if len(rgb) > CLEAR_INDEX:
        areas, flat_areas = (np.bincount(which, each).astype(np.float64) for each in (counts, flat_counts))
        flat = _largest_flat(rgb, flat_areas)
        areas[flat] = 0
        kept = np.concatenate([rgb[flat], _cube(2)])
        rgb = np.concatenate([kept, _summary(rgb, areas, CLEAR_INDEX - len(kept))])
    # Spare entries serve colours that only the frames between the samples have.
    levels = int((CLEAR_INDEX - len(rgb) + 0.5) ** (1 / 3))
    return np.unique(np.concatenate([rgb, _cube(levels)]), axis=0)


def flat_colors(packed: Packed, spacing: int) -> Packed:
    """The colours of a frame's flat areas, the largest first, from pixels that are `spacing` apart."""
    colors, areas = np.unique(packed[_flat(packed, _FLAT_STEP // spacing)], return_counts=True)
    return colors[_largest_flat(unpack(colors), areas.astype(np.float64))]


def _flat(packed: Packed, step: int = _FLAT_STEP) -> NDArray[np.bool_]:
    """Pixels whose colour recurs some way off both across and down, as few in a gradient or an edge do."""
    flat = np.zeros(packed.shape, np.bool_)
    near, far = slice(None, -step), slice(step, None)
    corner = packed[near, near]
    flat[near, near] = (
        (corner == packed[near, far]) & (corner == packed[far, near]) & (corner == packed[far, far])
    )
    return flat


def _largest_flat(rgb: Pixels, areas: NDArray[np.float64]) -> NDArray[np.intp]:
    """Which colours fill the largest flat areas, leaving out the bands of slow gradients."""
    largest = np.argsort(-areas, kind="stable")[: min(_MOST_COMPARED, np.count_nonzero(areas))]
    colors, areas = rgb[largest].astype(np.int16), areas[largest]
    # A band lies between others of nearly its colour and size.
    alike = (np.abs(colors[:, np.newaxis] - colors) <= _BAND_STEP).all(axis=2)
    others = alike @ areas - areas
    flat: NDArray[np.intp] = largest[others <= areas]
    return flat[:_MOST_FLAT]


def _summary(rgb: Pixels, areas: NDArray[np.float64], size: int) -> Pixels:
    """At most `size` colours that stand for `rgb`."""
    # Most serve rare colours, so that a backdrop does not crowd out a small figure. The rest go by area,
    # so that a wide gradient has fine steps.
    rare = _quantised(rgb, np.sqrt(areas), size - size // 3, Image.Quantize.MAXCOVERAGE)
    return np.concatenate([rare, _quantised(rgb, areas, size // 3, Image.Quantize.MEDIANCUT)])


def _quantised(rgb: Pixels, weights: NDArray[np.float64], size: int, method: Image.Quantize) -> Pixels:
    totals = np.cumsum(weights)
    picks = np.searchsorted(totals, np.linspace(0, totals[-1], _QUANTISED + 1)[1:])
    quantised = Image.fromarray(rgb[np.newaxis, picks]).quantize(size, method, _SETTLED)
    return np.array(quantised.getpalette(), np.uint8).reshape(-1, 3)[:size]


def _cube(levels: int) -> Pixels:
    steps = np.linspace(0, 255, levels).round()
    return np.array(list(product(steps, repeat=3)), np.uint8).reshape(-1, 3)
