"""Which of a picture is the figure: by a mask, by its alpha, or by telling ink from paper."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image

from gaffe._base.bitmap import Bitmap, Pixels

# Less alpha than this is dust that an eraser left.
FAINTEST = 3
_MASK_NOISE = 16
_LEAST_CONTRAST = 12
_DARKEST_PAPER = 200


class Matte(NamedTuple):
    """How much of each pixel is the figure. Its planes, of any size, stretch over the whole picture.

    `paper` is the RGB that soft edges are mixed with.
    """

    alpha: Pixels
    paper: Pixels | None = None


def resized(plane: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR))


def is_cut_out(bitmap: Bitmap) -> bool:
    """Whether its own alpha outlines it. A drawing's last row and column may be partly clear by rounding."""
    inner = bitmap.pixels[:-1, :-1, 3]
    return bool(inner.size == 0 or inner.min() < 250)


def is_blank(bitmap: Bitmap) -> bool:
    """Whether it is wholly clear, or plain white paper."""
    if is_cut_out(bitmap):
        return bool(bitmap.pixels[..., 3].max() < FAINTEST)
    planes = [bitmap.pixels[..., channel] for channel in range(3)]
    return all(plane.min() > _DARKEST_PAPER and np.ptp(plane) < _LEAST_CONTRAST for plane in planes)


def mask_matte(mask: Bitmap) -> Matte:
    """White on black is kept, or whatever is on a clear ground. The mask's lightest value counts as white."""
    red, green, blue, alpha = np.moveaxis(mask.pixels, 2, 0)
    plane = alpha if is_cut_out(mask) else np.maximum(np.maximum(red, green), blue)
    levels = np.minimum(np.arange(256) * 255 // max(1, int(plane.max())), 255).astype(np.uint8)
    levels[levels < _MASK_NOISE], levels[levels > 255 - _MASK_NOISE] = 0, 255
    return Matte(levels[plane])


def cut(bitmap: Bitmap, matte: Matte | None) -> Bitmap:
    """The picture, clear outside the matte, with the paper's share taken out of its soft edge."""
    if matte is None:
        return bitmap
    alpha = resized(matte.alpha, bitmap.width, bitmap.height)
    pixels = bitmap.pixels * (alpha == 255)[..., None]
    edge = np.nonzero((alpha > 0) & (alpha < 255))
    share = alpha[edge][:, None] / 255
    colors = bitmap.pixels[edge] * share
    if matte.paper is not None:
        paper = resized(matte.paper, bitmap.width, bitmap.height)[edge]
        colors[:, :3] = np.clip(bitmap.pixels[edge][:, :3] - (1 - share) * paper, 0, colors[:, 3:])
    pixels[edge] = np.rint(colors)
    return Bitmap(pixels)
