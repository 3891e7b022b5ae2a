"""Circles, ellipses, rectangles and paths."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.geometry import Outline, Pair
from gaffe._media.paths.curves import Path
from gaffe._media.paths.outlines import fill_outline, stroke_outline
from gaffe._media.paths.path_data import parse_path
from gaffe._media.paths.primitives import ellipse, rectangle
from gaffe._media.paths.route import trimmed
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient, paint_over
from gaffe._model.parts import ShapePart
from gaffe._model.placement import at_origin, box_of, placed_kind
from gaffe._score import types
from gaffe._score.declarations import Box, NodeKind, Parameter
from gaffe._score.protocols import View, Viewport
from gaffe._score.types import ArgType

STROKE_WIDTH = Parameter("stroke_width", arg_types.SIZE, 1.0, named=True)
_PAINTS = (
    Parameter("fill", arg_types.PAINT, None, "black, unless it has a stroke or is a path", named=True),
    Parameter("stroke", arg_types.PAINT, None, "none, but black on a path with no fill", named=True),
    STROKE_WIDTH,
)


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


def _look(path_of: Callable[[View], Path | None], view: View, viewport: Viewport) -> tuple[ShapePart, ...]:
    path, width = path_of(view), view["stroke_width"]
    if path is None or view.node.kind.box is None:
        return ()
    box = view.node.kind.box(view)
    filled = shape_parts(BLACK if viewport.solid else view["fill"], box, lambda: _fill(path, viewport.scale))
    return filled + (
        shape_parts(view["stroke"], box, lambda: _stroke(path, width, viewport.scale)) if width > 0 else ()
    )


def _shape(
    *parameters: Parameter,
    size: Callable[[View], Pair],
    path: Callable[[Pair, View], Path],
    **more: Any,
) -> NodeKind:
    def path_of(view: View) -> Path | None:
        extent = box_of(size(view))[1]
        return path(extent, view) if extent else None

    def fill(view: View) -> Color:
        return CLEAR if "stroke" in view.node.given else BLACK

    derived = {"fill": fill, "stroke": lambda view: CLEAR}
    return placed_kind(
        *parameters,
        *_PAINTS,
        box=lambda view: box_of(size(view)),
        look=partial(_look, path_of),
        derived=derived,
        **more,
    )


def _trimmed(view: View) -> Path | None:
    path, trim = path_from(view["data"]), view["trim"]
    return None if trim <= 0 else path if trim >= 1 else trimmed(path, 0, trim)


PATH = placed_kind(
    Parameter("data", PATH_DATA),
    Parameter("trim", arg_types.SHARE, 1.0, "the share of its length that is drawn"),
    *_PAINTS,
    name="path",
    summary="Any outline. Its pivot is its origin, so it lies where its numbers say.",
    example='path hill("M 0 180 Q 160 20 320 180", stroke: "teal", stroke_width: 4, trim: time / 1s);',
    box=lambda view: path_from(view["data"]).bounds,
    look=partial(_look, _trimmed),
    derived={
        "pivot": at_origin,
        "fill": lambda view: CLEAR,
        "stroke": lambda view: CLEAR if "fill" in view.node.given else BLACK,
    },
)
BUILTINS = (
    _shape(
        Parameter("radius", arg_types.SIZE, 50.0),
        name="circle",
        summary="A circle.",
        example='circle sun(radius: 40, at: (160, 90), fill: "gold", stroke: "orange", stroke_width: 4);',
        size=lambda view: view["radius"] * (2 + 2j),
        path=lambda size, view: _ellipse(size),
    ),
    _shape(
        Parameter("size", arg_types.EXTENT, 100 + 60j),
        name="ellipse",
        summary="An ellipse.",
        example='ellipse pond(size: (200, 60), at: (160, 140), fill: "steelblue");',
        size=lambda view: view["size"],
        path=lambda size, view: _ellipse(size),
    ),
    _shape(
        Parameter("size", arg_types.EXTENT, 100 + 100j),
        Parameter("corner", arg_types.SIZE, 0.0, "the radius of its corners", named=True),
        name="rect",
        summary="A rectangle.",
        example='rect card(size: (200, 100), corner: 12, at: (160, 90), fill: "ivory", shadow: 4);',
        size=lambda view: view["size"],
        path=lambda size, view: _rectangle(size, max(0.0, view["corner"])),
    ),
    PATH,
)
