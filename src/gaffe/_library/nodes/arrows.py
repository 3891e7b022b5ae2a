"""Arrows, between points or from the edge of one node to the edge of another."""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Outline, Pair, Pairs, angle_of, as_points
from gaffe._library.nodes.shapes import CircleShape, EllipseShape, Panel, Shape, shape_parts
from gaffe._library.nodes.text import TEXT
from gaffe._media.paths.curves import Contour, Cubic, Path, piece, point_at, quadratic, velocity_at
from gaffe._media.paths.route import Route, measured, trimmed
from gaffe._model import arg_types
from gaffe._model.anchors import binding
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.gradients import Gradient
from gaffe._model.parts import ShapePart
from gaffe._model.placement import ORIGIN, own_box, takes_room, world_from_art, world_from_parent
from gaffe._score import types
from gaffe._score.declarations import Box, LoadedChild
from gaffe._score.node_state import Internal, Property
from gaffe._score.protocols import CompileContext, Pose, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

_END = ArgType("a node or a pair", (types.NODE, types.PAIR))
# Letters reach the sides of their box, so an arrow stops this far short of it.
_CLEAR_OF_LETTERS = 6.0
# Half of a head's width, as a share of its length.
_HALF_WIDTH = 0.42
_LABEL_SIZE = 22.0


class _Area(NamedTuple):
    """A box with round corners, or the ellipse in it. `margin` widens it all round."""

    art_from_arrow: Matrix
    box: Box
    margin: float = 0.0
    corner: float = 0.0
    is_ellipse: bool = False

    def holds(self, points: Pairs) -> NDArray[np.bool_]:
        low, high = self.box
        half = np.array([(high - low).real, (high - low).imag]) / 2 + self.margin + 1e-9
        away = np.abs(self.art_from_arrow.apply_all(as_points(points)) - as_points([(low + high) / 2]))
        if self.is_ellipse:
            return np.asarray(np.hypot(*(away / half).T) <= 1)
        corner = min(self.corner + self.margin if self.corner > 0 else 0.0, *half)
        return np.asarray(np.hypot(*np.maximum(away - half + corner, 0).T) <= corner)


class _End(NamedTuple):
    """The point that an arrow aims at, and the areas around that which it stays out of."""

    middle: Pair
    areas: tuple[_Area, ...] = ()


@lru_cache(maxsize=1024)
def _curve_between(start: _End, end: _End, bend: float) -> Cubic | None:
    """None if the two overlap, so that there is no room for an arrow."""
    if not (way := end.middle - start.middle):
        return None
    control = start.middle + way / 2 - 2j * bend * way / abs(way)
    whole = quadratic(start.middle, control, end.middle)
    first, last = _leaving(whole, start.areas), 1 - _leaving(whole[::-1], end.areas)
    return piece(whole, first, last) if first < last else None


def _leaving(cubic: Cubic, areas: tuple[_Area, ...]) -> float:
    """The last parameter of the curve that lies in one of the areas. Each round narrows it down 64 times."""
    low, step = 0.0, 1.0
    for _ in range(3 if areas else 0):
        step /= 64
        samples: Any = low + step * np.arange(65)
        points = np.asarray(point_at(cubic, samples))
        inside = np.flatnonzero(np.any([area.holds(points) for area in areas], axis=0))
        low = float(samples[inside[-1]]) if len(inside) else low
    return min(low, 1.0)


def _areas(pose: Pose, node: Node, arrow_from_world: Matrix) -> Iterator[_Area]:
    """Its own box, or else those of its children, so that an arrow meets an actor's circle on the circle."""
    if not node.kind.has_box:
        for child in pose.children(node):
            if takes_room(child) and pose.read(child, "visible"):
                yield from _areas(pose, child, arrow_from_world)
        return
    state, arrow_from_art = pose.state(node), arrow_from_world @ world_from_art(pose, node)
    if abs(arrow_from_art.determinant) < 1e-18:
        return
    area = _Area(arrow_from_art.inverse(), state.box())
    if not isinstance(state, Shape):
        yield area._replace(margin=_CLEAR_OF_LETTERS if "content" in node.kind.parameter else 0.0)
        return
    yield area._replace(
        margin=0.0 if state.stroke == CLEAR else max(0.0, state.stroke_width) / 2,
        corner=state.corner if isinstance(state, Panel) else 0.0,
        is_ellipse=isinstance(state, CircleShape | EllipseShape),
    )


class Arrow(Shape):
    start = Property[Node | Pair](_END, meaning="a node, or a point as a path has them", name="from")
    end = Property[Node | Pair](_END, name="to", meaning="where the head is")
    bend = Property[float](
        arg_types.NUMBER, 0.0, "how far it bows to its left, which is up if it runs right", named=True
    )
    head = Property[float](
        arg_types.SIZE,
        None,
        "the head's length, which suits `stroke_width` by default; 0 is none",
        named=True,
    )
    label = Property[str | None](
        arg_types.TEXT, None, "makes the child `label`, a text beside its middle", named=True, constant=True
    )
    stroke = Property[Color | Gradient](arg_types.PAINT, BLACK, "of its line and its head", named=True)
    stroke_width = Property[float](arg_types.SIZE, 3.0, named=True, meaning="how thick the line is")
    fill = Property[Color | Gradient](arg_types.PAINT, None, "of its head alone", named=True)
    # Its whole line, to the tip, in its parent's coordinates. It is empty while there is no room for one.
    line = Internal[tuple[Cubic, ...]](())

    @classmethod
    def takes_room(cls, node: Node) -> bool:
        """One that follows nodes cannot also have a say in where they are."""
        return not any(node.given[end].type == types.NODE for end in ("from", "to") if end in node.given)

    @classmethod
    def load_children(cls, context: CompileContext) -> Iterable[LoadedChild]:
        if context["label"] is not None:
            yield LoadedChild("label", TEXT, {}, is_guess=True)

    @classmethod
    def prepare(cls, context: CompileContext) -> None:
        node = context.node
        for end in ("from", "to"):
            if isinstance(target := context[end], Node):
                _check_end(node, target, context, end)
        node.given[Arrow.line.name] = binding(node, _line)
        # Its line is in its parent's coordinates, wherever its pivot is.
        node.given.setdefault(ORIGIN, binding(node, _pivot))
        for label in (child for child in node.children if child.name == "label" and child.kind is TEXT):
            context.assume("content", context["label"] or "", label)
            context.assume("size", _LABEL_SIZE, label)
            label.given.setdefault("fill", binding(label, _label_paint))
            label.given.setdefault("opacity", binding(label, _label_opacity))
            label.given[ORIGIN] = binding(label, _label_place)

    def derive_head(self) -> float:
        return 6 + 3 * max(0.0, self.stroke_width)

    def derive_fill(self) -> Color | Gradient:
        return self.stroke

    def derive_pivot(self) -> Pair:
        return point_at(self.line[0], 0.5) if self.line else 0j

    def path(self) -> Path | None:
        return Path((Contour(self.line, closed=False),)) if self.line else None

    def box(self) -> Box:
        if (path := self.path()) is None:
            return 0j, 0j
        corners = as_points([*path.bounds, *self._head(measured(path), 1.0)[0]])
        return complex(*corners.min(axis=0)), complex(*corners.max(axis=0))

    def own_look(self, viewport: Viewport) -> tuple[ShapePart, ...]:
        """The line ends under the head, so that it does not blunt the tip."""
        if (path := self.path()) is None or self.trim <= 0:
            return ()
        head, line_end = self._head(measured(path), min(1.0, self.trim))
        line = self.stroke_parts(trimmed(path, 0, line_end), viewport)
        return (
            line + shape_parts(self.fill, self.box(), lambda: Outline.of(as_points(head))) if head else line
        )

    def _head(self, route: Route, trim: float) -> tuple[list[Pair], float]:
        """Its corners, and the share of the line that is drawn. It grows out of the start of the line."""
        length = min(self.head, route.length * trim)
        if not length > 0:
            return [], trim
        back = trim - length / route.length
        tip, base = route.at(trim)[0], route.at(back)[0]
        side = (tip - base) * _HALF_WIDTH * 1j
        return [tip, base + side, base - side], back + (trim - back) * 0.1 * (back > 0)

    def find_line(self) -> tuple[Cubic, ...]:
        start, end = self._end(self.start), self._end(self.end)
        curve = start and end and _curve_between(start, end, self.bend)
        return (curve,) if curve else ()

    def _end(self, end: Node | Pair) -> _End | None:
        pose, arrow = self.pose, self.node
        if not isinstance(end, Node):
            return _End(arg_types.as_pair(end))
        if not end.kind.is_placed:
            raise Fault(f"an arrow cannot reach `{end}`, which is not drawn", "give it a point")
        outer, inner = world_from_parent(pose, arrow), Matrix()
        if (own_plane := plane_of(pose, arrow)) != (plane := plane_of(pose, end)):
            outer, inner = frame_from_plane(pose, *own_plane) @ outer, frame_from_plane(pose, *plane)
        if abs(outer.determinant) < 1e-18:
            return None
        arrow_from_world, box = outer.inverse() @ inner, own_box(end, pose)
        arrow_from_art = arrow_from_world @ world_from_art(pose, end)
        middle, areas = arrow_from_art.apply(sum(box) / 2), tuple(_areas(pose, end, arrow_from_world))
        # The middle of a group may lie between its children, and the arrow then stops at the group's box.
        is_hollow = not end.kind.has_box and not any(area.holds(np.array([middle])) for area in areas)
        if is_hollow and abs(arrow_from_art.determinant) >= 1e-18:
            areas = (_Area(arrow_from_art.inverse(), box),)
        return _End(middle, areas)


def _check_end(arrow: Node, target: Node, context: CompileContext, end: str) -> None:
    if arrow in target.lineage():
        hint = "declare that node outside the arrow"
        raise Fault("an arrow cannot reach itself, or what it holds", hint, span=context.where(end))
    if not target.kind.is_placed:
        hint = "give it a point, or a shape, a text or a group"
        raise Fault(f"an arrow cannot reach `{target}`, which is not drawn", hint, span=context.where(end))


def _line(pose: Pose, node: Node) -> tuple[Cubic, ...]:
    return Arrow(node, pose).find_line()


def _pivot(pose: Pose, node: Node) -> Pair:
    return Arrow(node, pose).pivot


def _arrow_of(pose: Pose, label: Node) -> Arrow:
    return Arrow(label.parent or label, pose)


def _label_paint(pose: Pose, label: Node) -> Color | Gradient:
    return _arrow_of(pose, label).stroke


def _label_opacity(pose: Pose, label: Node) -> float:
    """It fades in once the head has passed it."""
    arrow = _arrow_of(pose, label)
    return min(1.0, max(0.0, 2.5 * arrow.trim - 1.25)) if arrow.line else 0.0


def _label_place(pose: Pose, label: Node) -> Pair:
    """Clear of the line: outside its bend, or else above it, or to its right if it is upright."""
    arrow = _arrow_of(pose, label)
    if not arrow.line:
        return 0j
    (line,), (low, high) = arrow.line, own_box(label, pose)
    left = cmath.rect(1, angle_of(velocity_at(line, 0.5))) * -1j
    is_left = arrow.bend > 0 if arrow.bend else left.imag - 1e-6 * left.real < 0
    reach = (abs(left.real) * (high - low).real + abs(left.imag) * (high - low).imag) / 2
    away = (left if is_left else -left) * (reach + arrow.stroke_width / 2 + 3 + 4 * abs(left.real))
    off_center: Pair = pose.read(label, "pivot") - (low + high) / 2
    return point_at(line, 0.5) + away + off_center - arrow.pivot


BUILTINS = (
    Arrow.declare(
        name="arrow",
        summary="Joins two points, or the edges of two nodes as they move. Its head rides on `trim`.",
        example='arrow flow(ball, twinkle, bend: 20, label: "sees", trim: time / 1s);',
    ),
)
