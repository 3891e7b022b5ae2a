"""Changing a node's parent, without a jump."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.nodes.scenes import FILM, SCENE, frame_from_plane, plane_of
from gaffe._model import arg_types
from gaffe._model.placement import ORIGIN, PARENT, SQUASH, decompose, having, needs
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Pose, RunningOperation
from gaffe._score.score import Node


def inverse_of(matrix: Matrix) -> Matrix:
    """Of a node's placement."""
    if abs(matrix.determinant) < 1e-18:
        raise Fault(
            "a node here is scaled to nothing, so it has no place", "give it a scale other than 0 first"
        )
    return matrix.inverse()


def reparenting(pose: Pose, node: Node, parent: Node, base: Callable[[Node, str], Any]) -> dict[str, Any]:
    """The properties that give a node this parent and leave it where it is. Running operations stay on top.

    Those that would not change are left out, so that whatever drives them carries on.
    """
    in_world, old, new_plane = pose.world_from_node(node), plane_of(pose, node), plane_of(pose, node, parent)
    if old != new_plane:
        in_world = inverse_of(frame_from_plane(pose, *new_plane)) @ frame_from_plane(pose, *old) @ in_world
    placed = inverse_of(pose.world_from_inside(parent)) @ in_world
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


def _reparent(op: RunningOperation, node: Node, parent: Node) -> None:
    having(node, "scale")
    ancestor = parent
    while (above := op.pose.parent(ancestor)) is not None and ancestor is not node:
        ancestor = above
    if ancestor is node:
        raise Fault(f"`{node}` cannot be attached to itself or to what it holds", f"detach `{parent}` first")
    for name, value in reparenting(op.pose, node, parent, op.base).items():
        op.set(node, name, value)


def _detach(op: RunningOperation) -> None:
    home = next(node for node in having(op["target"], "scale").lineage() if node.kind in (SCENE, FILM))
    _reparent(op, op["target"], home)


def _prepare_attach(context: CompileContext) -> None:
    needs("scale")(context)
    needs("scale", argument="parent")(context)


_TARGET = Parameter("target", arg_types.NODE)

BUILTINS = (
    Operation(
        name="attach",
        summary="Gives a node another parent, without a jump.",
        example="attach(twinkle, ball); move(ball, 50, 40, over: 1s);",
        parameters=(_TARGET, Parameter("parent", arg_types.NODE)),
        prepare=_prepare_attach,
        duration_rule=DurationRule.INSTANT,
        start=lambda op: _reparent(op, op["target"], having(op["parent"], "scale")),
    ),
    Operation(
        name="detach",
        summary="Leaves a node in the world, where it is.",
        example="attach(twinkle, ball); move(ball, 40, 0, over: 1s); detach(twinkle); nop(1s);",
        parameters=(_TARGET,),
        prepare=needs("scale"),
        duration_rule=DurationRule.INSTANT,
        start=_detach,
    ),
)
