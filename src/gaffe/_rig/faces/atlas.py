"""Lifts a face's marks off its picture, fills in behind them, and lays them out below the picture.

So a figure and its face are one bitmap and one mesh, which fades, blends and overlaps itself as a whole.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask, Pixels
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.grid import CELLS, FaceGrid, box_around, grown, scaled
from gaffe._rig.faces.ink import FaceMark
from gaffe._rig.faces.pieces import FRINGE, PEN_LENGTH, Paint, Pen
from gaffe._rig.inpainting.fill import spread

# What is behind the marks is painted with at most this many pixels to a unit of the face.
_FINEST_FILL = 160
_SWATCH = 8


class FaceAtlas:
    """`bitmap` starts with the picture. `marks` are lifted in order, so a pupil comes before its eye.

    Behind one of `pupils` goes the flat colour of its skin, and behind the others the skin around them,
    which is what is not `fixed`. No mesh of the picture may reach further down than `bottom`, in its pixels.
    """

    def __init__(
        self,
        whole: Bitmap,
        size: Pair,
        bottom: float,
        grid: FaceGrid,
        pupils: Sequence[FaceMark],
        marks: Sequence[FaceMark],
        pens: Sequence[Pen],
        fixed: Mask,
    ) -> None:
        self._grid, self._fineness = grid, complex(whole.width / size.real, whole.height / size.imag)
        self._unit = abs(grid.axis) * self._fineness.real
        self._whole, self._cells = whole, grid.places()
        gap = 4 + math.ceil(0.3 * self._unit)
        top = max(whole.height, math.ceil(bottom * self._fineness.imag)) + gap
        boxes = {mark: self._box(mark.area, FRINGE + 1) for mark in (*pupils, *marks)}
        patches: dict[FaceMark | Pen | Paint, tuple[Pixels, Pair]] = {
            pen: self._pen_stroke(pen) for pen in pens
        }
        for paint in Paint:
            middle = self._texels(np.array(0j)) - _SWATCH * (0.5 + 0.5j)
            patches[paint] = np.full((_SWATCH, _SWATCH, 4), paint.value, np.uint8), complex(middle)
        shapes = {source: patch.shape[:2] for source, (patch, _) in patches.items()}
        shapes |= {
            mark: (rows.stop - rows.start, cols.stop - cols.start) for mark, (rows, cols) in boxes.items()
        }
        corners, width, height = _shelved(list(shapes.values()), whole.width, gap)
        pixels = np.zeros((top + height, width, 4), np.uint8)
        pixels[: whole.height, : whole.width] = whole.pixels
        lifted = grown(np.any([mark.area for mark in marks], axis=0), FRINGE - 1)
        for mark, box in boxes.items():
            behind = mark.skin if mark in pupils else self._behind(mark, lifted | grown(fixed, 2), box)
            # Flat art has no halo around its ink, and may have another colour close by.
            crisp = 2.5 if mark in pupils else min(FRINGE, 1.5 + CELLS / self._unit)
            fringe = crisp if mark in pupils or mark.grain < 0.01 else FRINGE
            # Marks that touch part halfway, so that none carries off a shred of the next.
            later = [each.area for each in marks[marks.index(mark) + 1 :]] if mark in marks else []
            patch = self._lift(mark, pixels[box], box, behind, fringe, np.any([fixed, *later], axis=0))
            patches[mark] = patch, complex(box[1].start, box[0].start)
        self.shifts: dict[FaceMark | Pen | Paint, Pair] = {}
        for (source, (patch, origin)), (x, y) in zip(patches.items(), corners, strict=True):
            pixels[top + y : top + y + patch.shape[0], x : x + patch.shape[1]] = patch
            self.shifts[source] = complex(x, top + y) - origin
        self.bitmap = Bitmap(pixels)

    def texels(self, sources: Sequence[FaceMark | Pen | Paint], drawn: Sequence[Pairs]) -> Pairs:
        """Where in the bitmap these places of each source are."""
        shifts = np.repeat([self.shifts[source] for source in sources], [len(each) for each in drawn])
        texels: Pairs = self._texels(np.concatenate(drawn)) + shifts
        return texels

    def _texels(self, places: Pairs) -> Pairs:
        return scaled(self._grid.to_picture(places), self._fineness)

    def _box(self, area: Mask, cells: float) -> tuple[slice, slice]:
        margin = 1 + math.ceil(cells / CELLS * self._unit)
        return box_around(self._texels(self._cells[area]), margin, self._whole)

    def _places(self, box: tuple[slice, slice], step: int = 1) -> Pairs:
        """Of the pixels in a box, or of squares of them."""
        ys, xs = (np.arange(each.start, each.stop, step) + step / 2 for each in box)
        return self._grid.from_picture(
            np.add(xs / self._fineness.real, 1j * ys[:, None] / self._fineness.imag)
        )

    def _behind(self, mark: FaceMark, unknown: Mask, box: tuple[slice, slice]) -> Floats:
        """The skin's colours carried in from around the mark, with its grain mirrored in."""
        around, step = self._box(mark.area, 0.35 * CELLS), math.ceil(self._unit / _FINEST_FILL)
        colors = self._whole.pixels[around][::step, ::step].astype(np.float32)
        known = self._grid.sample(unknown, self._places(around, step)) < 0.05
        known &= np.abs(colors[..., 3] - mark.skin[3]) < 32
        known &= np.abs(colors - mark.skin).sum(axis=2) < np.abs(colors - mark.color).sum(axis=2)
        # Another colour nearby, such as a muzzle's, must not bleed in. Crayon has no one colour to keep to.
        unlike = np.abs(colors - mark.skin).max(axis=2)
        if (unlike[known] < 3).sum() > 0.3 * known.sum():
            known &= unlike < 25
        if known.sum() < 8:
            return mark.skin
        blur = (0.03 * self._unit / step,) * 2
        smooth = spread(colors * known[..., None], known.astype(np.float32))
        smooth = ndimage.gaussian_filter(np.where(known[..., None], colors, smooth), (*blur, 0))
        nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
        rows, columns = (
            (2 * near - own).clip(0, length - 1)
            for near, own, length in zip(nearest, np.indices(known.shape), known.shape, strict=True)
        )
        filled = (smooth + ((colors - smooth) * known[..., None])[rows, columns]).clip(0, 255)
        if step > 1:
            wide = filled.shape[1] * step, filled.shape[0] * step
            planes = np.moveaxis(filled, 2, 0)
            filled = np.dstack(
                [np.asarray(Image.fromarray(each).resize(wide, Image.Resampling.BILINEAR)) for each in planes]
            )
        behind: Floats = filled[
            tuple(
                slice(own.start - all.start, own.stop - all.start)
                for own, all in zip(box, around, strict=True)
            )
        ]
        return behind

    def _lift(
        self,
        mark: FaceMark,
        pixels: Pixels,
        box: tuple[slice, slice],
        behind: Floats,
        fringe: float,
        fixed: Mask,
    ) -> Pixels:
        """Paints the mark out of `pixels`, and gives what makes them as they were when laid over them."""
        places, outward = self._places(box), ndimage.distance_transform_edt(~mark.area)
        own = (fringe + 0.5 - outward).clip(0, 1) * (outward <= ndimage.distance_transform_edt(~fixed))
        share = self._grid.sample(own, places)[..., None]
        solid = self._grid.sample(ndimage.binary_erosion(mark.area, iterations=2), places)[..., None]
        drawn = pixels.astype(np.float32)
        plate = np.rint(drawn + (behind - drawn) * share)
        plate[..., :3] = np.minimum(plate[..., :3], plate[..., 3:])
        darkened = ((plate - drawn) / np.maximum(plate, 1))[..., :3].max(axis=2, keepdims=True)
        unlike = np.abs(drawn - plate).max(axis=2, keepdims=True) / max(
            np.abs(mark.color - mark.skin).max(), 1
        )
        cover = np.maximum(np.maximum(unlike, darkened), solid).clip(0, 1)
        patch = drawn - (1 - cover) * plate
        pixels[:] = plate
        lifted: Pixels = np.rint(patch.clip(0, patch[..., 3:].clip(0, 255))).astype(np.uint8)
        return lifted

    def _pen_stroke(self, pen: Pen) -> tuple[Pixels, Pair]:
        """With the place of its corner. It is as grainy and as soft as the mark's own strokes."""
        ends, margin = self._texels(np.array([0j, PEN_LENGTH])), (pen.width + FRINGE / CELLS) * self._unit + 2
        rows, columns = (
            slice(math.floor(each.min() - margin), math.ceil(each.max() + margin))
            for each in (ends.imag, ends.real)
        )
        places, mark = self._places((rows, columns)), pen.mark
        away = np.abs(places - places.real.clip(0, PEN_LENGTH))
        grain = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=self._grid.shape), 0.9) * 3
        roughness = self._grid.sample(grain, places + self._grid.corner + 0.5 + 0.5j) * mark.grain
        softness = 1 / self._unit + min(0.03, 0.25 * mark.grain)
        cover = ((pen.width / 2 * (1 + roughness) - away) / softness + 0.5).clip(0, 1)
        cover *= (1 + roughness).clip(0.4, 1)
        return np.rint(cover[..., None] * mark.color).astype(np.uint8), complex(columns.start, rows.start)


def _shelved(
    shapes: Sequence[tuple[int, ...]], width: int, gap: int
) -> tuple[list[tuple[int, int]], int, int]:
    """Corners for boxes of these heights and widths, in rows, and the width and height of them all."""
    width = max(width, 2 * gap + max(wide for _, wide in shapes))
    corners, x, y, bottom = [], gap, 0, 0
    for tall, wide in shapes:
        if x + wide + gap > width:
            x, y = gap, bottom
        corners.append((x, y))
        x, bottom = x + wide + gap, max(bottom, y + tall + gap)
    return corners, width, bottom
