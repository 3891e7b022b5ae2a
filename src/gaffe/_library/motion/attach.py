"""Changing a node's parent, without a jump."""

from __future__ import annotations

from gaffe._base.diagnostics import Fault
from gaffe._library.nodes.scenes import FILM, SCENE
from gaffe._model import arg_types
from gaffe._model.placement import having, needs
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, RunningOperation
from gaffe._score.score import Node


def _reparent(op: RunningOperation, node: Node, parent: Node) -> None:
    having(node, "scale")
    ancestor = parent
    while (above := op.pose.parent(ancestor)) is not None and ancestor is not node:
        ancestor = above
    if ancestor is node:
        raise Fault(f"`{node}` cannot be attached to itself or to what it holds", f"detach `{parent}` first")
    op.reparent(node, parent)


def _detach(op: RunningOperation) -> None:
    home = next(node for node in having(op["target"], "scale").lineage() if node.kind in (SCENE, FILM))
    _reparent(op, op["target"], home)


def _prepare_attach(context: CompileContext) -> None:
    needs("scale")(context)
    needs("scale", argument="parent")(context)


_TARGET = Parameter("target", arg_types.NODE, meaning="the node that changes its parent")

BUILTINS = (
    Operation(
        name="attach",
        summary="Gives a node another parent, without a jump. What is moving it finishes its path.",
        example="attach(twinkle, ball); move(ball, 50, 40, over: 1s);",
        parameters=(
            _TARGET,
            Parameter("parent", arg_types.NODE, meaning="the node that carries it from now on"),
        ),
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
