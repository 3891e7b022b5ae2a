"""Finds what a display list shows at a point, so that a click agrees with the picture."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple, cast

import numpy as np

from gaffe._base.geometry import Floats, Pair
from gaffe._display.items import DisplayList, Group, Inset, Item, Shapes
from gaffe._model.silhouettes import Extent, Silhouette, alpha_of, extents_of
from gaffe._score.score import Node

# What is fainter than this cannot be clicked. Of two scenes that dissolve, the stronger can.
_FAINTEST, _STRONGER = 0.1, 0.5


class Hit(NamedTuple):
    """`node` is None for the backdrop of `display_list`, which may be that of another scene or of a shot."""

    node: Node | None
    display_list: DisplayList


def hit_at(display_list: DisplayList, point: Pair, is_solid: Callable[[Node], bool]) -> Hit:
    """The frontmost. A node that `is_solid`, such as a text, is hit in the gaps of its outline too."""
    return _hit(display_list.items, display_list, point, is_solid) or Hit(None, display_list)


def _hit(
    items: Sequence[Item], display_list: DisplayList, point: Pair, is_solid: Callable[[Node], bool]
) -> Hit | None:
    for item in reversed(items):
        if isinstance(item, Inset):
            inner = point - complex(item.left, item.top)
            if 0 <= inner.real < item.display_list.size[0] and 0 <= inner.imag < item.display_list.size[1]:
                return hit_at(item.display_list, inner, is_solid)
        elif isinstance(item, Group):
            least = _STRONGER if any(isinstance(each, Inset) for each in item.items) else _FAINTEST
            shows = item.tint.alpha >= least and (
                item.clip is None or Silhouette(item.clip).covers(point) != item.inverts_clip
            )
            if shows and (hit := _hit(item.items, display_list, point, is_solid)):
                return (
                    hit._replace(node=hit.node or _node_of(item, 0))
                    if hit.display_list is display_list
                    else hit
                )
        else:
            extents, x, y = extents_of(item), np.array([point.real]), np.array([point.imag])
            if isinstance(item, Shapes):
                extents = _across_gaps(item, extents, is_solid)
            is_near = (extents[:, :2] <= (x[0], y[0])) & ((x[0], y[0]) <= extents[:, 2:])
            for index in reversed(np.flatnonzero(is_near.all(axis=1)).tolist()):
                node = _node_of(item, index)
                fills_its_box = (
                    node and isinstance(item, Shapes) and is_solid(node) and item.tints[index, 3] >= _FAINTEST
                )
                if fills_its_box or np.max(alpha_of(item, index, x, y)) >= _FAINTEST:
                    return Hit(node, display_list)
    return None


def _across_gaps(item: Shapes, extents: Floats, is_solid: Callable[[Node], bool]) -> Floats:
    """Each part of a solid node, such as a letter that moves by itself, reaches to the next."""
    lineages = (node.lineage() if (node := _node_of(item, index)) else () for index in range(len(extents)))
    wholes = [[None, *takewhile(is_solid, lineage)][-1] for lineage in lineages]
    wider = extents.copy()
    for index, (whole, following) in enumerate(pairwise(wholes)):
        if whole is not None and whole is following:
            pair = extents[index : index + 2]
            wider[index] = *pair[:, :2].min(axis=0), *pair[:, 2:].max(axis=0)
    return wider


def _node_of(item: Item, index: int) -> Node | None:
    return cast(Node, item.nodes[index % len(item.nodes)]) if item.nodes else None


def extent_of(display_list: DisplayList, node: Node) -> Extent | None:
    """The box around all that a node and its children draw, in frame pixels."""
    boxes = np.array(list(_extents(display_list.items, set(node.family())))).reshape(-1, 4)
    if not len(boxes):
        return None
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return max(left, 0.0), max(top, 0.0), min(right, display_list.size[0]), min(bottom, display_list.size[1])


def _extents(items: Sequence[Item], nodes: set[Node]) -> Iterator[Floats]:
    for item in items:
        if isinstance(item, Inset):
            yield from (each + (item.left, item.top) * 2 for each in _extents(item.display_list.items, nodes))
        elif isinstance(item, Group) and not item.nodes:
            yield from _extents(item.items, nodes)
        elif not nodes.isdisjoint(item.nodes):
            yield from (box for index, box in enumerate(extents_of(item)) if _node_of(item, index) in nodes)
