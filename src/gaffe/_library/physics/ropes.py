"""Ropes."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from gaffe._base.color import BLACK
from gaffe._base.geometry import Floats, Pair
from gaffe._library.nodes.shapes import shape_parts
from gaffe._library.physics.anchors import ANCHOR, Anchor
from gaffe._library.physics.common import SPRINGY, magnification, safe_inverse
from gaffe._media.paths.curves import Contour, Path, line
from gaffe._media.paths.outlines import stroke_outline
from gaffe._model import arg_types
from gaffe._model.parts import ShapePart
from gaffe._model.placement import box_around, placed_kind, world_from_parent
from gaffe._score.declarations import Parameter
from gaffe._score.protocols import View, Viewport
from gaffe._sim import ropes, webs
from gaffe._sim.webs import Web

_HANGING_LENGTH, _SLACK, _SHORTEST = 100.0, 1.1, 1e-3
_SMOOTH_PARTS = 3


def _ends(view: View) -> list[Pair]:
    """In the world; one, if it hangs."""
    first, last = (view.pose.unadjusted(view.node, name) for name in ("from", "to"))
    return [first.in_world(view) if first else view["world"], *([last.in_world(view)] if last else [])]


def _scale(view: View) -> float:
    return magnification(view.pose.world_from_node(view.node))


def _first_length(view: View) -> float:
    if state := view.pose.simulation(view.node):
        return float(state[1])
    ends = _ends(view)
    return (_SLACK * abs(ends[-1] - ends[0]) / (_scale(view) or 1)) or _HANGING_LENGTH


def _length(view: View) -> float:
    return float(max(view["length"] * _scale(view), _SHORTEST))


def _hung(view: View) -> Web:
    return ropes.hung(view.pose.time, _ends(view), _length(view), view["gravity"], view["wind"])


def _simulate(view: View, state: tuple[Web, float] | None) -> tuple[Web, float]:
    """The state is the rope, and the length that it has if none is given."""
    if state is None:
        return _hung(view), _first_length(view)
    forces = view["stiffness"], view["gravity"], view["wind"]
    return ropes.stepped(state[0], view.pose.time, _ends(view), _length(view), *forces), state[1]


def _points(view: View) -> Floats:
    state = view.pose.simulation(view.node)
    return ropes.seen(state[0] if state else _hung(view), view.pose.time, _ends(view))


def _end(view: View) -> Pair:
    return safe_inverse(world_from_parent(view.pose, view.node)).apply(complex(*_points(view)[-1]))


def _tied_at(view: View, anchor: Anchor | None, otherwise: str) -> Pair:
    """An end reads as a pair, whatever it is tied to."""
    return (
        safe_inverse(world_from_parent(view.pose, view.node)).apply(anchor.in_world(view))
        if anchor
        else complex(view[otherwise])
    )


def _look(view: View, viewport: Viewport) -> tuple[ShapePart, ...]:
    points = _points(view)
    smooth = (webs.smoothing(len(points), _SMOOTH_PARTS) @ points @ (1, 1j)).tolist()
    path = Path((Contour(tuple(line(*ends) for ends in pairwise(smooth)), closed=False),))
    box = complex(*points.min(axis=0)), complex(*points.max(axis=0))
    return shape_parts(
        view["stroke"],
        box,
        lambda: stroke_outline(path, view["stroke_width"] * _scale(view), viewport.scale),
    )


ROPE = placed_kind(
    Parameter("from", ANCHOR, None, "a node, or a point measured as `at` is; by default its own place"),
    Parameter("to", ANCHOR, None, "without it, the rope hangs"),
    Parameter(
        "length", arg_types.SIZE, None, "by default a tenth more than the first gap between its ends, or 100"
    ),
    *SPRINGY,
    Parameter("stroke", arg_types.PAINT, BLACK, named=True),
    Parameter("stroke_width", arg_types.SIZE, 3.0, named=True),
    Parameter("end", arg_types.PAIR, None, "its last point, measured as `at` is", named=True, read_only=True),
    name="rope",
    summary="A rope of springs that sags, swings and trails. It starts at rest.",
    example='rope leash(from: (300, 20), to: ball, length: 300, stroke: "sienna", wind: 200);',
    look=_look,
    derived={"length": _first_length, "end": _end, "bounds": lambda view: box_around(_points(view))},
    adjusts={"from": partial(_tied_at, otherwise="at"), "to": partial(_tied_at, otherwise="end")},
    simulate=_simulate,
    restless=True,
    in_world=True,
)

BUILTINS = (ROPE,)
