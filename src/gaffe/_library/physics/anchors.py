"""Where ropes and cloths are tied: to a point, to a node, or on the way from one to another."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._model import arg_types
from gaffe._model.placement import world_from_parent
from gaffe._score import types
from gaffe._score.node_state import NodeState
from gaffe._score.protocols import Copied
from gaffe._score.score import Node
from gaffe._score.types import ArgType


@dataclass(frozen=True)
class Anchor(Copied):
    """A weighted sum of points and nodes, so that it in-betweens as a pair does.

    Points are measured as `at` is. `point` is their weighted sum, and they have what weight the nodes leave.
    """

    point: Pair = 0j
    nodes: tuple[tuple[Node, float], ...] = ()

    def __add__(self, other: Anchor) -> Anchor:
        weights = dict(self.nodes)
        for node, weight in other.nodes:
            weights[node] = weights.get(node, 0.0) + weight
        return Anchor(self.point + other.point, tuple(weights.items()))

    def __mul__(self, factor: float) -> Anchor:
        return Anchor(self.point * factor, tuple((node, weight * factor) for node, weight in self.nodes))

    def __sub__(self, other: Anchor) -> Anchor:
        return self + other * -1

    def in_world(self, holder: NodeState[Any]) -> Pair:
        """Where it is, for this rope or cloth."""
        parent = world_from_parent(holder.pose, holder.node)
        place, origin = parent.apply(self.point), complex(parent.dx, parent.dy)
        for node, weight in self.nodes:
            place += weight * (holder.pose.read(node, "world") - origin)
        return place


def _anchor(value: Any) -> Anchor:
    if not isinstance(value, Node):
        return Anchor(complex(arg_types.as_number(value.real), arg_types.as_number(value.imag)))
    if value.property("world") is None:
        raise Fault(f"`{value}` has no place to tie to", "name a sprite, a shape or a group, or give a point")
    return Anchor(nodes=((value, 1.0),))


ANCHOR = ArgType("a point or a node", (types.PAIR, types.NODE), _anchor, inbetweens=True)
ANCHORS = ArgType(
    "a list of points or nodes",
    (types.list_of(types.PAIR), types.list_of(types.NODE)),
    lambda values: tuple(map(_anchor, values)),
    item=ANCHOR,
)
