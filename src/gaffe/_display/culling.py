"""Leaves out what lies under something opaque that fills the frame. It is then neither drawn nor hashed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Floats, Matrix, Outline
from gaffe._display.items import Blend, DisplayList, Shapes, Sprites


def without_hidden(display_list: DisplayList) -> DisplayList:
    corners = Outline.box(0j, complex(*display_list.size)).points
    for place, item in reversed(list(enumerate(display_list.items))):
        if isinstance(item, Sprites | Shapes) and (cover := _last_cover(item, corners)) is not None:
            showing = item.only(slice(cover, None)) if cover else item
            return replace(display_list, items=(showing, *display_list.items[place + 1 :]))
    return display_list


def _last_cover(batch: Sprites | Shapes, corners: Floats) -> int | None:
    if batch.blend is not Blend.NORMAL:
        return None
    if isinstance(batch, Sprites):
        matrices = batch.frame_from_bitmap
        boxes: dict[object, tuple[float, ...]] = {
            each: (0, 0, each.width, each.height) for each in set(batch.bitmaps)
        }
        pieces: tuple[object, ...] = batch.bitmaps
    else:
        matrices = batch.frame_from_outline
        boxes = {each: box for each in set(batch.outlines) if (box := each.as_box)}
        pieces = batch.outlines
    if not boxes:
        return None
    largest = max((right - left) * (bottom - top) for left, top, right, bottom in boxes.values())
    with np.errstate(all="ignore"):
        areas = largest * np.abs(matrices[:, 0] * matrices[:, 4] - matrices[:, 1] * matrices[:, 3])
    # The compositor leaves out what is absurdly large, so that covers nothing.
    may_cover = (areas >= corners[2].prod()) & (areas < 1e18) & (batch.tints[:, 3] >= 1)
    for index in reversed(np.flatnonzero(may_cover).tolist()):
        if (box := boxes.get(pieces[index])) is not None:
            seen = map(
                Matrix(*matrices[index].tolist()).inverse().apply,
                (complex(x, y) for x, y in corners.tolist()),
            )
            is_inside = all(box[0] <= each.real <= box[2] and box[1] <= each.imag <= box[3] for each in seen)
            if is_inside and _is_opaque(batch, index):
                return int(index)
    return None


def _is_opaque(batch: Sprites | Shapes, index: int) -> bool:
    if isinstance(batch, Sprites):
        return batch.bitmaps[index].is_opaque
    paint = batch.paints[index]
    return paint.alpha >= 1 if isinstance(paint, Color) else all(color.alpha >= 1 for _, color in paint.stops)
