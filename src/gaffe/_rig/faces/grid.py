"""The coordinates of a face, and the grid of cells on which its drawing is examined."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask
from gaffe._base.geometry import Floats, Pair, Pairs

# Cells to one unit of the face.
CELLS = 64
_BESIDE, _ABOVE, _BELOW = 1.7, 1.3, 1.2


class FaceGrid(NamedTuple):
    """A face's origin is between its eyes, its x runs along them, and its unit is about their distance.

    The place `p` of the face is at `origin + p * axis` in the picture. The grid starts at the place `corner`.
    """

    origin: Pair
    axis: Pair
    corner: Pair
    shape: tuple[int, int]

    @staticmethod
    def around(eyes: Sequence[Pair], mouth: Pair | None, figure_size: float) -> FaceGrid:
        origin, axis = sum(eyes) / len(eyes), eyes[-1] - eyes[0]
        if not axis:
            axis = complex(abs(mouth - origin) if mouth is not None else figure_size / 6)
        if (axis.real if mouth is None else ((mouth - origin) / axis).imag) < 0:
            axis = -axis
        lowest = 0j if mouth is None else (mouth - origin) / axis
        if (longer := 0.75 * abs(lowest)) > 1:
            axis, lowest = axis * longer, lowest / longer
        left, right = min(0, lowest.real) - _BESIDE, max(0, lowest.real) + _BESIDE
        shape = math.ceil((_ABOVE + max(0, lowest.imag) + _BELOW) * CELLS), math.ceil((right - left) * CELLS)
        return FaceGrid(origin, axis, complex(left, -_ABOVE), shape)

    def from_picture(self, places: Pairs) -> Pairs:
        return (places - self.origin) / self.axis

    def to_picture(self, places: Pairs) -> Pairs:
        return places * self.axis + self.origin

    def places(self) -> Pairs:
        """The centre of each cell."""
        rows, columns = np.indices(self.shape) + 0.5
        places: Pairs = self.corner + (columns + 1j * rows) / CELLS
        return places

    def colors(self, bitmap: Bitmap, size: Pair) -> Floats:
        """Each cell's premultiplied colour, from a bitmap that covers a picture of `size`."""
        at = scaled(
            self.to_picture(self.places()), complex(bitmap.width / size.real, bitmap.height / size.imag)
        )
        rows, columns = box_around(at, 2, bitmap)
        shrink = max(1, int(abs(at[0, 1] - at[0, 0])))
        x, y = (at.real - columns.start) / shrink - 0.5, (at.imag - rows.start) / shrink - 0.5
        planes = [
            np.asarray(Image.fromarray(plane).reduce(shrink), float)
            for plane in np.moveaxis(bitmap.pixels[rows, columns], 2, 0)
        ]
        return np.dstack(
            [ndimage.map_coordinates(each, (y, x), order=1, mode="grid-constant") for each in planes]
        )

    def sample(self, plane: Floats | Mask, places: Pairs) -> Floats:
        """A value for each cell, read at places of the face."""
        at = (places - self.corner) * CELLS
        found: Floats = ndimage.map_coordinates(plane, (at.imag - 0.5, at.real - 0.5), np.float32, order=1)
        return found


def scaled(places: Pairs, by: Pair) -> Pairs:
    return places.real * by.real + 1j * by.imag * places.imag


def box_around(pixels: Pairs, margin: int, bitmap: Bitmap) -> tuple[slice, slice]:
    """The rows and columns of the bitmap that hold these places in it. It is never empty."""

    def between(values: Floats, length: int) -> slice:
        start = min(max(0, math.floor(values.min()) - margin), length - 1)
        return slice(start, max(start + 1, min(length, math.ceil(values.max()) + margin)))

    return between(pixels.imag, bitmap.height), between(pixels.real, bitmap.width)


def grown(mask: Mask, cells: float) -> Mask:
    wider: Mask = ndimage.distance_transform_edt(~mask) <= cells if mask.any() else mask
    return wider
