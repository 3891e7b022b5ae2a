"""Circles, ellipses, rectangles and paths."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.geometry import Outline, Pair
from gaffe._media.paths.curves import Path
from gaffe._media.paths.outlines import StrokeStyle, fill_outline, stroke_outline
from gaffe._media.paths.path_data import parse_path
from gaffe._media.paths.primitives import ellipse, rectangle
from gaffe._media.paths.route import trimmed
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient, paint_over
from gaffe._model.morphable import Morphable
from gaffe._model.parts import ShapePart
from gaffe._model.placement import box_of
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.node_state import Property
from gaffe._score.protocols import Viewport
from gaffe._score.types import ArgType


@lru_cache(maxsize=256)
def path_from(data: str) -> Path:
    return parse_path(data)


def _checked_path(data: str) -> str:
    path_from(data)
    return data


PATH_DATA = ArgType("SVG path data", (types.STRING,), _checked_path)
_ellipse = lru_cache(maxsize=1024)(ellipse)
_rectangle = lru_cache(maxsize=1024)(rectangle)
_fill = lru_cache(maxsize=1024)(fill_outline)
_stroke = lru_cache(maxsize=1024)(stroke_outline)


def shape_parts(paint: Color | Gradient, box: Box, outline: Callable[[], Outline]) -> tuple[ShapePart, ...]:
    return (
        ()
        if isinstance(paint, Color) and paint.alpha <= 0
        else (ShapePart(outline(), paint_over(paint, box)),)
    )


def _of_lines(arg_type: ArgType, default: Any, meaning: str) -> Property[Any]:
    return Property(arg_type, default, meaning, named=True, gives_way=True)


class Shape(Morphable[None]):
    """A node that fills and strokes one path."""

    fill = Property[Color | Gradient](
        arg_types.PAINT, None, "black, unless it has a stroke or is a path", named=True
    )
    stroke = Property[Color | Gradient](
        arg_types.PAINT, None, "none, but black on a path with no fill", named=True
    )
    stroke_width = Property[float](arg_types.SIZE, 1.0, named=True, meaning="how thick that outline is")
    trim: Property[float] = _of_lines(arg_types.SHARE, 1.0, "the share of its length that is drawn")
    dash: Property[Pair] = _of_lines(
        arg_types.EXTENT, 0j, "the lengths of (dash, gap), or one for both; (0, 8) makes dots"
    )
    dash_offset: Property[float] = _of_lines(arg_types.NUMBER, 0.0, "moves the dashes towards its start")
    cap: Property[str] = _of_lines(
        arg_types.one_of("butt", "round", "square"), "round", "the ends of its line and of each dash"
    )
    join: Property[str | None] = _of_lines(
        arg_types.one_of("miter", "round", "bevel"), None, "its corners; round, but for a rectangle's"
    )

    def path(self) -> Path | None:
        """The whole of it, whatever its `trim`. None if there is nothing to draw."""
        raise NotImplementedError

    def derive_fill(self) -> Color | Gradient:
        return CLEAR if "stroke" in self.node.given else BLACK

    def derive_stroke(self) -> Color:
        return CLEAR

    def own_look(self, viewport: Viewport) -> tuple[ShapePart, ...]:
        if (whole := self.path()) is None or (trim := self.trim) <= 0:
            return ()
        path = whole if trim >= 1 else trimmed(whole, 0, trim)
        fill = BLACK if viewport.solid else self.fill
        filled = shape_parts(fill, self.box(), lambda: _fill(path, viewport.scale))
        return filled + self.stroke_parts(path, viewport)

    def stroke_parts(self, path: Path, viewport: Viewport) -> tuple[ShapePart, ...]:
        if (paint := self.stroke) is CLEAR or not (width := self.stroke_width) > 0:
            return ()
        style = StrokeStyle(self.cap, self.join, box_of(self.dash)[1], self.dash_offset)
        return shape_parts(paint, self.box(), lambda: _stroke(path, width, viewport.scale, style))


class CircleShape(Shape):
    radius = Property[float](arg_types.SIZE, 50.0, meaning="from its centre to its edge")

    def box(self) -> Box:
        return box_of(self.radius * (2 + 2j))

    def path(self) -> Path | None:
        return _ellipse(size) if (size := self.box()[1]) else None


class EllipseShape(Shape):
    size = Property[Pair](arg_types.EXTENT, 100 + 60j, meaning="its width and height")

    def box(self) -> Box:
        return box_of(self.size)

    def path(self) -> Path | None:
        return _ellipse(size) if (size := self.box()[1]) else None


class Panel(Shape):
    """A shape that fills its box."""

    corner = Property[float](arg_types.SIZE, 0.0, "the radius of its corners", named=True)

    def path(self) -> Path | None:
        return _rectangle(size, max(0.0, self.corner)) if (size := self.box()[1]) else None


class RectShape(Panel):
    size = Property[Pair](arg_types.EXTENT, 100 + 100j, meaning="its width and height")

    def box(self) -> Box:
        return box_of(self.size)


class PathShape(Shape):
    data = Property[str](PATH_DATA, meaning="as in the `d` of an SVG path")
    trim = Property[float](arg_types.SHARE, 1.0, "the share of its length that is drawn")

    def box(self) -> Box:
        return path_from(self.data).bounds

    def path(self) -> Path | None:
        return path_from(self.data)

    def derive_pivot(self) -> Pair:
        return 0j

    def derive_fill(self) -> Color:
        return CLEAR

    def derive_stroke(self) -> Color:
        return CLEAR if "fill" in self.node.given else BLACK


PATH = PathShape.declare(
    name="path",
    summary="Any outline. Its pivot is its origin, so it lies where its numbers say.",
    example='path hill("M 0 180 Q 160 20 320 180", stroke: "teal", stroke_width: 4, trim: time / 1s);',
)
BUILTINS = (
    CircleShape.declare(
        name="circle",
        summary="A circle.",
        example='circle sun(radius: 40, at: (160, 90), fill: "gold", stroke: "orange", stroke_width: 4);',
    ),
    EllipseShape.declare(
        name="ellipse",
        summary="An ellipse.",
        example='ellipse pond(size: (200, 60), at: (160, 140), fill: "steelblue");',
    ),
    RectShape.declare(
        name="rect",
        summary="A rectangle.",
        example='rect card(size: (200, 100), corner: 12, at: (160, 90), fill: "ivory", shadow: 4);',
    ),
    PATH,
)
