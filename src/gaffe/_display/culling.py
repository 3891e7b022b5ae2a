"""Leaves out what lies under something opaque that fills the frame. It is then neither drawn nor hashed."""

from __future__ import annotations

from gaffe._base.color import Color
from gaffe._base.geometry import Matrix
from gaffe._display.items import Blend, DisplayList, Shapes, Sprites, changed

# Scenery comes first in its batch, and a crowd is not searched for a cover.
_MOST_TRIED = 24


def without_hidden(display_list: DisplayList) -> DisplayList:
    for place, item in reversed(list(enumerate(display_list.items))):
        if (
            isinstance(item, Sprites | Shapes)
            and (cover := _last_cover(item, *display_list.size)) is not None
        ):
            showing = item.only(slice(cover, None)) if cover else item
            return changed(display_list, items=(showing, *display_list.items[place + 1 :]))
    return display_list


def _last_cover(batch: Sprites | Shapes, width: int, height: int) -> int | None:
    if batch.blend is not Blend.NORMAL:
        return None
    boxes: list[tuple[float, ...] | None]
    if isinstance(batch, Sprites):
        matrices = batch.frame_from_bitmap
        boxes = [(0, 0, each.width, each.height) for each in batch.bitmaps[:_MOST_TRIED]]
    else:
        matrices, boxes = batch.frame_from_outline, [each.as_box for each in batch.outlines[:_MOST_TRIED]]
    for index in reversed(range(len(boxes))):
        if (box := boxes[index]) is None:
            continue
        (left, top, right, bottom), (xx, xy, dx, yx, yy, dy) = box, matrices[index].tolist()
        # The compositor leaves out what is absurdly large, so that covers nothing.
        if not width * height <= (right - left) * (bottom - top) * abs(xx * yy - xy * yx) < 1e18:
            continue
        seen = map(
            Matrix(xx, xy, dx, yx, yy, dy).inverse().apply, (0j, width, height * 1j, width + height * 1j)
        )
        is_inside = all(left <= each.real <= right and top <= each.imag <= bottom for each in seen)
        if is_inside and batch.tints[index, 3] >= 1 and _is_opaque(batch, index):
            return index
    return None


def _is_opaque(batch: Sprites | Shapes, index: int) -> bool:
    if isinstance(batch, Sprites):
        return batch.bitmaps[index].is_opaque
    paint = batch.paints[index]
    return paint.alpha >= 1 if isinstance(paint, Color) else all(color.alpha >= 1 for _, color in paint.stops)
