"""Rows and columns: groups that lay their children's boxes side by side."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

from gaffe._base.color import CLEAR, Color
from gaffe._base.geometry import Pair
from gaffe._library.nodes.shapes import Panel
from gaffe._model import arg_types
from gaffe._model.anchors import anchored_pivot, binding
from gaffe._model.gradients import Gradient
from gaffe._model.placement import ORIGIN, box_of, fills_room, measuring, own_box, placed, takes_room
from gaffe._score.declarations import Box
from gaffe._score.node_state import Internal, Property
from gaffe._score.protocols import CompileContext, Pose
from gaffe._score.score import Node

_SHARES = {"top": 0.0, "left": 0.0, "center": 0.5, "bottom": 1.0, "right": 1.0}


class _Arrangement(NamedTuple):
    """`origins` has, for each child, where its pivot lies if its `at` is (0, 0)."""

    size: Pair
    origins: dict[Node, Pair]


class _Layout(Panel):
    is_column: ClassVar[bool]
    align: Property[str]

    gap = Property[float](arg_types.NUMBER, 0.0, "between neighbours", named=True)
    pad = Property[Pair](arg_types.EXTENT, 0j, "around them all, as (across, down)", named=True)
    fill = Property[Color | Gradient](arg_types.PAINT, CLEAR, "of its box, behind the children", named=True)
    stroke = Property[Color | Gradient](arg_types.PAINT, CLEAR, named=True, meaning="outlines its box")
    size = Internal(0j)

    @classmethod
    def prepare(cls, context: CompileContext) -> None:
        node = context.node
        node.given[_Layout.size.name] = binding(node, _size)
        node.given.setdefault("pivot", binding(node, anchored_pivot))
        for child in filter(takes_room, node.children):
            child.given[ORIGIN] = binding(child, _origin)

    def box(self) -> Box:
        return box_of(self.size)

    def arrangement(self) -> _Arrangement:
        with measuring(self.node):
            return self.pose.once((_Arrangement, self.node), self._arrange)

    def _arrange(self) -> _Arrangement:
        """It is worked out as a row. A column is its mirror image about the diagonal."""
        pose, gap, share = self.pose, self.gap, _SHARES[self.align]
        pad = self._as_row(box_of(self.pad)[1])
        spots, along, thickness, count = [], 0.0, 0.0, 0
        for child in pose.children(self.node):
            if child.parent is self.node and takes_room(child):
                state, (low, high) = placed(child, pose), own_box(child, pose)
                size = self._as_row(high - low) * state.unit
                spots.append((child, along + gap * count, size.imag, (state.pivot - low) * state.unit))
                if fills_room(child, pose):
                    along, thickness, count = along + size.real, max(thickness, size.imag), count + 1
        origins = {
            child: self._as_row(pad + complex(start, (thickness - own) * share)) + pivot
            for child, start, own, pivot in spots
        }
        length = along + gap * max(0, count - 1)
        return _Arrangement(self._as_row(complex(length, thickness) + 2 * pad), origins)

    def _as_row(self, pair: Pair) -> Pair:
        return complex(pair.imag, pair.real) if self.is_column else pair


def _arrangement(pose: Pose, node: Any) -> _Arrangement:
    layout: _Layout = node.kind.state(node, pose)
    return layout.arrangement()


def _size(pose: Pose, node: Node) -> Pair:
    return _arrangement(pose, node).size


def _origin(pose: Pose, child: Node) -> Pair:
    return _arrangement(pose, child.parent).origins.get(child, 0j)


class Row(_Layout):
    is_column = False
    align = Property[str](
        arg_types.one_of("top", "center", "bottom"),
        "center",
        named=True,
        meaning="where a child lies in the height of the row",
    )


class Column(_Layout):
    is_column = True
    align = Property[str](
        arg_types.one_of("left", "center", "right"),
        "center",
        named=True,
        meaning="where a child lies in the width of the column",
    )


BUILTINS = (
    Row.declare(
        name="row",
        summary="Lays its children's boxes from left to right. As one grows, the others make way.",
        example='row tag(gap: 8, pad: 10, fill: "ivory", at: (160, 90)) { circle dot(8); text t("Live"); }',
        shifts_children=True,
    ),
    Column.declare(
        name="column",
        summary="Lays its children's boxes from top to bottom, as a `row` does across.",
        example='column list(align: left, at: (160, 90)) { text a("One"); text b("Three"); }',
        shifts_children=True,
    ),
)
