"""Ropes."""

from __future__ import annotations

from itertools import pairwise

from gaffe._base.color import BLACK, Color
from gaffe._base.geometry import Floats, Pair
from gaffe._library.nodes.shapes import shape_parts
from gaffe._library.physics.anchors import ANCHOR, Anchor
from gaffe._library.physics.common import Springy, magnification, safe_inverse
from gaffe._media.paths.curves import Contour, Path, line
from gaffe._media.paths.outlines import stroke_outline
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.parts import ShapePart
from gaffe._model.placement import box_around, world_from_parent
from gaffe._score.node_state import Property
from gaffe._score.protocols import Viewport
from gaffe._sim import ropes, webs
from gaffe._sim.webs import Web

_HANGING_LENGTH, _SLACK, _SHORTEST = 100.0, 1.1, 1e-3
_SMOOTH_PARTS = 3


class Rope(Springy[None]):
    start = Property[Pair](
        ANCHOR, None, "a node, or a point measured as `at` is; by default its own place", name="from"
    )
    to = Property[Pair](ANCHOR, None, "without it, the rope hangs")
    length = Property[float](
        arg_types.SIZE, None, "by default a tenth more than the first gap between its ends, or 100"
    )
    stroke = Property[Color | Gradient](arg_types.PAINT, BLACK, named=True, meaning="its colour")
    stroke_width = Property[float](arg_types.SIZE, 3.0, named=True, meaning="how thick it is")
    end = Property[Pair](
        arg_types.PAIR, None, "its last point, measured as `at` is", named=True, read_only=True
    )

    def derive_bounds(self) -> tuple[float, ...]:
        return box_around(self._points())

    def constrain_from(self, anchor: Anchor | None) -> Pair:
        return self._tied_at(anchor) if anchor else self.at

    def constrain_to(self, anchor: Anchor | None) -> Pair:
        return self._tied_at(anchor) if anchor else self.end

    def _ends(self) -> list[Pair]:
        """In the world; one, if it hangs."""
        first, last = (self.pose.unconstrained(self.node, name) for name in ("from", "to"))
        return [first.in_world(self) if first else self.world, *([last.in_world(self)] if last else [])]

    def _magnification(self) -> float:
        return magnification(self.pose.world_from_node(self.node))

    def derive_length(self) -> float:
        if state := self.pose.simulation(self.node):
            return float(state[1])
        ends = self._ends()
        return (_SLACK * abs(ends[-1] - ends[0]) / (self._magnification() or 1)) or _HANGING_LENGTH

    def _length(self) -> float:
        return float(max(self.length * self._magnification(), _SHORTEST))

    def _hung(self) -> Web:
        return ropes.hung(self.pose.time, self._ends(), self._length(), self.gravity, self.wind)

    def simulate(self, state: tuple[Web, float] | None) -> tuple[Web, float]:
        """The state is the rope, and the length that it has if none is given."""
        if state is None:
            return self._hung(), self.derive_length()
        forces = self.stiffness, self.gravity, self.wind
        return ropes.stepped(state[0], self.pose.time, self._ends(), self._length(), *forces), state[1]

    def _points(self) -> Floats:
        state = self.pose.simulation(self.node)
        return ropes.seen(state[0] if state else self._hung(), self.pose.time, self._ends())

    def derive_end(self) -> Pair:
        return safe_inverse(world_from_parent(self.pose, self.node)).apply(complex(*self._points()[-1]))

    def _tied_at(self, anchor: Anchor) -> Pair:
        """An end reads as a pair, whatever it is tied to."""
        return safe_inverse(world_from_parent(self.pose, self.node)).apply(anchor.in_world(self))

    def look(self, viewport: Viewport) -> tuple[ShapePart, ...]:
        points = self._points()
        smooth = (webs.smoothing(len(points), _SMOOTH_PARTS) @ points @ (1, 1j)).tolist()
        path = Path((Contour(tuple(line(*ends) for ends in pairwise(smooth)), closed=False),))
        box = complex(*points.min(axis=0)), complex(*points.max(axis=0))
        return shape_parts(
            self.stroke,
            box,
            lambda: stroke_outline(path, self.stroke_width * self._magnification(), viewport.scale),
        )


ROPE = Rope.declare(
    name="rope",
    summary="A rope of springs that sags, swings and trails. It starts at rest.",
    example='rope leash(from: (300, 20), to: ball, length: 300, stroke: "sienna", wind: 200);',
    restless=True,
    in_world=True,
)

BUILTINS = (ROPE,)
