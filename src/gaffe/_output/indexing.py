"""A GIF's frames as indices. A frame with colours that the film's palette lacks gets a palette of its own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image

from gaffe._base.bitmap import Pixels
from gaffe._output.dither import Dither
from gaffe._output.palette import CLEAR_INDEX, LEAST_ALPHA, choose_palette, flat_colors, pack, tally, unpack

# Every frame is looked over, at pixels this far apart.
_SPACING = 2
# Dithering shows on a flat area that the palette misses by more than the first, and anywhere past the other.
_FLAT_MISS, _FAR_MISS = 3, 24
_MOST_FLAT, _MOST_FAR = 96, 32
# A frame with a larger share of far pixels is another picture than the palette was chosen for.
_STRANGE_SHARE = 0.02
_LEAST_FAR_PIXELS = 8


class IndexedFrame(NamedTuple):
    """Indices into `colors` (n × 3), or CLEAR_INDEX."""

    indices: Pixels
    colors: Pixels


def indexed(pixels: Pixels, dither: Dither) -> IndexedFrame:
    """For straight RGBA pixels.

    Missing colours take the places of the entries that this frame needs least. So the rest of the frame
    keeps its pattern, and does not flicker when they come and go.
    """
    sample = pack(pixels)[::_SPACING, ::_SPACING]
    flat = flat_colors(sample, _SPACING)
    flat = np.sort(flat[dither.misses(flat) > _FLAT_MISS][:_MOST_FLAT])
    far = sample[(dither.misses(sample) > _FAR_MISS) & (pixels[::_SPACING, ::_SPACING, 3] >= LEAST_ALPHA)]
    far_count = np.isin(far, flat, invert=True).sum()
    if far_count > max(_LEAST_FAR_PIXELS, _STRANGE_SHARE * sample.size):
        own = Dither(choose_palette([tally(pixels)]), pixels.shape[1])
        return IndexedFrame(own.indices(pixels), own.colors)
    indices = dither.indices(pixels)
    if not len(flat) and far_count < _LEAST_FAR_PIXELS:
        return IndexedFrame(indices, dither.colors)

    packed, shows = pack(pixels), indices != CLEAR_INDEX
    is_flat = np.isin(packed, flat) & shows
    is_far = (dither.misses(packed) > _FAR_MISS) & shows & ~is_flat
    extra, choices = unpack(flat), np.zeros(packed.shape, np.uint8)
    choices[is_flat] = np.searchsorted(flat, packed[is_flat])
    if is_far.any():
        summary = Image.fromarray(unpack(packed[is_far])[np.newaxis]).quantize(_MOST_FAR)
        choices[is_far] = np.asarray(summary)[0] + len(flat)
        extra = np.concatenate([extra, np.array(summary.getpalette(), np.uint8).reshape(-1, 3)[:_MOST_FAR]])
    return _with_colors(IndexedFrame(indices, dither.colors), extra, is_flat | is_far, choices)


def _with_colors(frame: IndexedFrame, extra: Pixels, where: np.ndarray, choices: Pixels) -> IndexedFrame:
    """The pixels `where` take their `choices` of the extra colours."""
    colors = np.resize(frame.colors, (CLEAR_INDEX, 3))
    uses = np.bincount(frame.indices[~where], minlength=CLEAR_INDEX)[:CLEAR_INDEX]
    places, kept = np.split(np.argsort(uses, kind="stable").astype(np.uint8), [len(extra)])
    # The few pixels that used those places take the nearest colour that stays.
    moved = np.arange(256, dtype=np.uint8)
    distances = np.square(colors[places, np.newaxis].astype(int) - colors[kept]).sum(axis=2)
    moved[places] = kept[distances.argmin(axis=1)]
    indices = moved[frame.indices]
    indices[where], colors[places] = places[choices[where]], extra
    return IndexedFrame(indices, colors)
