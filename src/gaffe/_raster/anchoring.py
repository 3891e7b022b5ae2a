"""Moves a cel by whole pixels to lie near the origin, so that it is the same wherever it is placed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaffe._base.geometry import Floats
from gaffe._display.items import Group, Inset, Item, Mesh, Shapes, Sprites
from gaffe._raster.blur import Spread

# To tell a cel of more pieces from another would take a good part of the time to draw it.
_MOST_PIECES = 500
_FARTHEST = 1e9
# Adding and subtracting these rounds float noise away: offsets to 2⁻²⁰ px, and the rest of a matrix to 2⁻³².
_OFFSET_ROUNDER, _AXIS_ROUNDER = 1.5 * 2**32, 1.5 * 2**20
_MATRIX_ROUNDER = np.array([_AXIS_ROUNDER, _AXIS_ROUNDER, _OFFSET_ROUNDER] * 2)


def anchored(group: Group) -> tuple[Group, int, int] | None:
    """The group without its tint and blend, and the left and top by which to move it back.

    None if it has too many pieces, or no place. The answer depends on nothing but the group.
    """
    pieces, widest, places = 0, 0.0, []
    for item in _within(group):
        match item:
            case Group():
                widest = max(widest, item.sigma, *(halo.sigma for halo in item.halos))
            case Sprites() | Shapes():
                matrices = item.frame_from_bitmap if isinstance(item, Sprites) else item.frame_from_outline
                pieces += len(matrices)
                places += matrices[:1, 2::3].tolist()
            case Mesh():
                places += item.frame_points[:1].tolist()
    if not places or pieces > _MOST_PIECES or not sum(map(abs, places[0])) < _FARTHEST:
        return None
    # A wide blur stays on the frame's coarser grid, or it would tremble as the anchor moves.
    coarser = Spread.of(widest, 0j, 0).coarser
    left, top = (math.floor(place + 1e-6) >> coarser << coarser for place in places[0])
    return Group(*_content(group, left, top), group.halos, inverts_clip=group.inverts_clip), left, top


def _within(group: Group) -> Iterator[Item]:
    yield group
    for item in (*group.items, *(group.clip or ()), *(group.light or ())):
        yield from _within(item) if isinstance(item, Group) else (item,)


def _content(
    group: Group, left: int, top: int
) -> tuple[tuple[Item, ...], float, tuple[Item, ...] | None, tuple[Item, ...] | None]:
    def moved(items: tuple[Item, ...]) -> tuple[Item, ...]:
        return tuple(_moved(item, left, top) for item in items)

    clip, light = group.clip, group.light
    return moved(group.items), group.sigma, clip and moved(clip), light and moved(light)


def _moved(item: Item, left: int, top: int) -> Item:
    def rounded(matrices: Floats) -> Floats:
        moved: Floats = matrices + (_MATRIX_ROUNDER - (0, 0, left, 0, 0, top)) - _MATRIX_ROUNDER
        return moved

    match item:
        case Sprites():
            return replace(item, frame_from_bitmap=rounded(item.frame_from_bitmap))
        case Shapes():
            return replace(item, frame_from_outline=rounded(item.frame_from_outline))
        case Mesh():
            points = item.frame_points + (_OFFSET_ROUNDER - np.array([left, top])) - _OFFSET_ROUNDER
            return replace(item, frame_points=points)
        case Inset():
            return Inset(item.display_list, item.left - left, item.top - top)
        case Group():
            return Group(
                *_content(item, left, top),
                item.halos,
                item.tint,
                item.blend,
                item.is_costly,
                item.inverts_clip,
            )
