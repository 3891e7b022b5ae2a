"""Following a path, and changing a node's parent."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Matrix, Pair
from gaffe._library import sorts
from gaffe._library.placement import ORIGIN, PARENT, SQUASH, decompose, having, needs
from gaffe._library.sets import FILM, SCENE, frame_from_plane, plane_of
from gaffe._library.shapes import PATH, path_from
from gaffe._library.timing import LASTING, SPEED
from gaffe._media import paths
from gaffe._score import types
from gaffe._score.declarations import Operation, Pace, Parameter
from gaffe._score.protocols import Cue, Ease, Given, Pose
from gaffe._score.score import Node
from gaffe._score.types import Sort


@lru_cache(maxsize=256)
def _route_of(data: str, placed: Matrix) -> paths.Route:
    return paths.Route(paths.transformed(path_from(data), placed))


def _route(cue: Cue) -> paths.Route:
    """In the coordinates of the follower's parent, where the path is now."""
    path, pose = cue["path"], cue.pose
    if isinstance(path, str):
        return _route_of(path, Matrix())
    _check_path(path)
    parent_from_world = _inverse(pose.world_from_inside(pose.parent(cue["target"])))
    world_from_path = pose.world_from_node(path) @ Matrix.placing(-pose.read(path, "pivot"))
    return _route_of(pose.read(path, "data"), parent_from_world @ world_from_path)


def _inverse(matrix: Matrix) -> Matrix:
    if abs(matrix.determinant) < 1e-18:
        raise Fault(
            "a node here is scaled to nothing, so it has no place", "give it a scale other than 0 first"
        )
    return matrix.inverse()


@dataclass(frozen=True)
class _Along:
    """x, y or the angle on a route. An ease that passes an end carries on along the tangent."""

    route: paths.Route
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


def _follow(cue: Cue) -> None:
    node, route = having(cue["target"], "angle" if cue["orient"] else "x"), _route(cue)
    for name in ("x", "y"):
        cue.drive(node, name, _Along(route, cue.ease, name))
    if cue["orient"]:
        turns = round((cue.base(node, "angle") - route.at(0)[1]) / math.tau)
        cue.drive(node, "angle", _Along(route, cue.ease, "angle", turns * math.tau))


def _check_path(path: Node | str | None) -> None:
    if isinstance(path, str):
        path_from(path)
    elif path is not None and path.kind is not PATH:
        raise Fault(f"`{path}` is not a path", 'name a `path` node, or give path data: "M 0 0 L 100 0"')


def _prepare_follow(given: Given) -> None:
    needs("x")(given)
    with placed_at(given.where("path")):
        _check_path(given["path"])


def reparenting(pose: Pose, node: Node, parent: Node, base: Callable[[Node, str], Any]) -> dict[str, Any]:
    """The properties that give a node this parent and leave it where it is. Running operations stay on top.

    Those that would not change are left out, so that whatever drives them carries on.
    """
    in_world, old, new_plane = pose.world_from_node(node), plane_of(pose, node), plane_of(pose, node, parent)
    if old != new_plane:
        in_world = _inverse(frame_from_plane(pose, *new_plane)) @ frame_from_plane(pose, *old) @ in_world
    placed = _inverse(pose.world_from_inside(parent)) @ in_world
    wanted: dict[str, float | Pair] = {"x": placed.dx, "y": placed.dy}
    changes: dict[str, Any] = {}
    if abs(placed.determinant) > 1e-18:
        scale, own = pose.read(node, "scale"), base(node, "scale")
        angle, new, wanted[SQUASH] = decompose(placed, scale)
        wanted["angle"] = pose.read(node, "angle") + math.remainder(
            angle - pose.read(node, "angle"), math.tau
        )
        changes["scale"] = complex(own.real * new.real / scale.real, own.imag * new.imag / scale.imag)
    for name, value in wanted.items():
        changes[name] = value - (pose.unadjusted(node, name) or 0) + (base(node, name) or 0)
    differing = {
        name: value for name, value in changes.items() if abs(value - (base(node, name) or 0)) > 1e-9
    }
    return differing | {ORIGIN: 0j, PARENT: parent}


def _reparent(cue: Cue, node: Node, parent: Node) -> None:
    having(node, "scale")
    ancestor = parent
    while (above := cue.pose.parent(ancestor)) is not None and ancestor is not node:
        ancestor = above
    if ancestor is node:
        raise Fault(f"`{node}` cannot be attached to itself or to what it holds", f"detach `{parent}` first")
    for name, value in reparenting(cue.pose, node, parent, cue.base).items():
        cue.set(node, name, value)


def _detach(cue: Cue) -> None:
    home = next(node for node in having(cue["target"], "scale").lineage() if node.kind in (SCENE, FILM))
    _reparent(cue, cue["target"], home)


def _prepare_attach(given: Given) -> None:
    needs("scale")(given)
    needs("scale", argument="parent")(given)


_TARGET = Parameter("target", sorts.NODE)

BUILTINS = (
    Operation(
        name="follow",
        summary="Takes a node along a path from its start, at constant speed; the ease shapes the speed.",
        example='follow(ball, "M 60 90 C 120 -40 200 220 260 90", orient: true, over: 1s);',
        parameters=(
            _TARGET,
            Parameter("path", Sort("a path node or SVG path data", (types.NODE, types.STRING))),
            Parameter("orient", sorts.TRUTH, False, "points its +x along the way"),
            *LASTING,
            SPEED,
        ),
        prepare=_prepare_follow,
        start=_follow,
        distance=lambda cue: _route(cue).length,
    ),
    Operation(
        name="attach",
        summary="Gives a node another parent, without a jump.",
        example="attach(twinkle, ball); move(ball, 50, 40, over: 1s);",
        parameters=(_TARGET, Parameter("parent", sorts.NODE)),
        prepare=_prepare_attach,
        pace=Pace.INSTANT,
        start=lambda cue: _reparent(cue, cue["target"], having(cue["parent"], "scale")),
    ),
    Operation(
        name="detach",
        summary="Leaves a node in the world, where it is.",
        example="attach(twinkle, ball); move(ball, 40, 0, over: 1s); detach(twinkle); nop(1s);",
        parameters=(_TARGET,),
        prepare=needs("scale"),
        pace=Pace.INSTANT,
        start=_detach,
    ),
)
