"""Following a path."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Matrix
from gaffe._library.nodes.shapes import PATH, path_from
from gaffe._media.paths.curves import transformed
from gaffe._media.paths.route import Route
from gaffe._model import arg_types
from gaffe._model.placement import having, inverse_of, needs, world_from_art, world_from_parent
from gaffe._model.timing import LASTING, SPEED
from gaffe._score import types
from gaffe._score.declarations import Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Ease, Pose, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType


@lru_cache(maxsize=256)
def _route_of(data: str, placed: Matrix) -> Route:
    return Route(transformed(path_from(data), placed))


def _route(op: RunningOperation) -> Route:
    """In the coordinates of the follower's parent, where the path is now."""
    path, pose = op["path"], op.pose
    if isinstance(path, str):
        return _route_of(path, Matrix())
    _check_path(path)
    parent_from_world = inverse_of(world_from_parent(pose, op["target"]))
    return _route_of(pose.read(path, "data"), parent_from_world @ world_from_art(pose, path))


@dataclass(frozen=True)
class _Along(Curve):
    """x, y or the angle on a route. An ease that passes an end carries on along the tangent."""

    route: Route
    ease: Ease
    name: str
    whole_turns: float = 0.0

    def at(self, progress: float, pose: Pose) -> float:
        motion = self.ease(progress)
        share = min(1.0, max(0.0, motion))
        point, angle = self.route.at(share)
        point += cmath.rect((motion - share) * self.route.length, angle)
        return float(
            point.real if self.name == "x" else point.imag if self.name == "y" else angle + self.whole_turns
        )


def _follow(op: RunningOperation) -> None:
    node, route = having(op["target"], "angle" if op["orient"] else "x"), _route(op)
    for name in ("x", "y"):
        op.drive(node, name, _Along(route, op.ease, name))
    if op["orient"]:
        turns = round((op.base(node, "angle") - route.at(0)[1]) / math.tau)
        op.drive(node, "angle", _Along(route, op.ease, "angle", turns * math.tau))


def _check_path(path: Node | str | None) -> None:
    if isinstance(path, str):
        path_from(path)
    elif path is not None and path.kind is not PATH:
        raise Fault(f"`{path}` is not a path", 'name a `path` node, or give path data: "M 0 0 L 100 0"')


def _prepare_follow(context: CompileContext) -> None:
    needs("x")(context)
    with placed_at(context.where("path")):
        _check_path(context["path"])


BUILTINS = (
    Operation(
        name="follow",
        summary="Takes a node along a path from its start, at constant speed; the ease shapes the speed.",
        example='follow(ball, "M 60 90 C 120 -40 200 220 260 90", orient: true, over: 1s);',
        parameters=(
            Parameter("target", arg_types.NODE, meaning="the node that travels"),
            Parameter(
                "path",
                ArgType("a path node or SVG path data", (types.NODE, types.STRING)),
                meaning="the way that it goes",
            ),
            Parameter("orient", arg_types.TRUTH, False, "points its +x along the way"),
            *LASTING,
            SPEED,
        ),
        prepare=_prepare_follow,
        start=_follow,
        distance=lambda op: _route(op).length,
    ),
)
