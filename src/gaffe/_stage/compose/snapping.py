"""What `cels.tolerance` does: it brings placements onto a grid, so that they recur and can be kept."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaffe._base.color import Color
from gaffe._base.geometry import Pair
from gaffe._display.items import Group, Item, Sprites
from gaffe._stage.compose.placing import Placements
from gaffe._stage.compose.table import NodeTable

Truths = NDArray[np.bool_]
_OFFSET_STEP = 0.25
# In frame pixels. A smaller picture is turned faster than it is looked up; a larger one is a backdrop.
_LEAST_AREA, _MOST_AREA = 240**2, 1200**2


@np.errstate(all="ignore")
def snapped(
    placed: Placements, table: NodeTable, has_effect: Truths, zoom: Pair, tolerance: float
) -> Placements:
    """Each node turns about its own pivot, so errors do not add up along a chain.

    A node with an effect is one cel with its children, and first takes them along. The camera's own angle
    is left alone, as is what is simulated in the world: they would swing far about a distant pivot.
    """
    # The grid divides a half turn, so that what is mirrored or upside down stays upright.
    step = math.pi / math.ceil(math.pi / max(tolerance, 1e-9) - 1e-6)
    is_free = ~table["in world"]
    across, down, origin = (placed.matrices[:, 0] / zoom.real + 1j * placed.matrices[:, 1] / zoom.imag).T

    for leaders in (_leaders(table, has_effect & is_free), np.arange(len(origin))):
        angle, pivot = np.angle(across / placed.view)[leaders], origin[leaders]
        turn = np.exp(1j * (_nearest(angle, step) - angle))
        x, y = (_nearest(part, _OFFSET_STEP) for part in (pivot.real * zoom.real, pivot.imag * zoom.imag))
        across, down = across * turn, down * turn
        origin = x / zoom.real + 1j * y / zoom.imag + turn * (origin - pivot)
    columns = np.stack([across, down, origin], axis=1)
    matrices = np.stack([columns.real * zoom.real, columns.imag * zoom.imag], axis=1)
    return replace(placed, matrices=np.where(is_free[:, None, None], matrices, placed.matrices))


def _nearest(values: Any, step: float) -> Any:
    """Half way counts as above, whatever the float noise."""
    return np.floor(values / step + 0.500001) * step


def _leaders(table: NodeTable, leads: Truths) -> Any:
    """For each row, the outermost node of `leads` that holds it; or else itself."""
    holders = leaders = np.arange(len(leads))
    while leads.any() and (holders := table.parents[holders]).any():
        leaders = np.where(leads[holders], holders, leaders)
    return leaders


def with_turned_cels(items: tuple[Item, ...]) -> tuple[Item, ...]:
    """Each turned picture that is worth keeping becomes a cel of its own, unless it is part of one."""
    return tuple(piece for item in items for piece in _split(item))


def _split(item: Item) -> Iterator[Item]:
    if isinstance(item, Group) and not (item.halos or item.sigma > 0):
        item = replace(item, items=with_turned_cels(item.items))
    if not isinstance(item, Sprites) or item.tile_x or item.tile_y:
        yield item
        return
    xx, xy, _, yx, yy, _ = item.frame_from_bitmap.T
    texels = {bitmap: bitmap.width * bitmap.height for bitmap in set(item.bitmaps)}
    areas = np.abs(xx * yy - xy * yx) * list(map(texels.__getitem__, item.bitmaps))
    start = 0
    for index in np.flatnonzero(
        (np.abs(yx) > 1e-9) & (areas >= _LEAST_AREA) & (areas <= _MOST_AREA)
    ).tolist():
        if start < index:
            yield item.only(slice(start, index))
        start = index + 1
        plain = Sprites(
            item.bitmaps[index:start],
            item.frame_from_bitmap[index:start],
            np.ones((1, 4)),
            pixelated=item.pixelated,
        )
        yield Group(
            (plain,),
            tint=Color(*item.tints[index].tolist()),
            blend=item.blend,
            is_costly=True,
            nodes=item.only(slice(index, start)).nodes,
        )
    if start < len(areas):
        yield item.only(slice(start, None))
