"""Properties that follow a node's box as it changes, such as the pivot that `anchor:` keeps on it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._model.placement import ANCHORS, own_box
from gaffe._score import types
from gaffe._score.expressions import Apply, Constant, Expr, Now, Primitive
from gaffe._score.protocols import Pose
from gaffe._score.score import Node


def binding(node: Node, work: Callable[[Pose, Node], Any]) -> Expr:
    """A live value for a built-in to put in `node.given`. Looks and placements follow it as any binding."""
    operands = Now(types.NOTHING, node.span), Constant(types.NODE, node.span, node)
    return Apply(types.NOTHING, node.span, Primitive(work.__name__, work), operands)


def bind_anchor(node: Node) -> None:
    """For a node whose arguments are all given. Does nothing to one that has no `anchor`."""
    if (anchor := node.given.get("anchor")) is None or "anchor" in node.vars:
        return
    if "pivot" in node.given:
        raise Fault("`anchor` and `pivot` both place its pivot", "keep one of them", span=anchor.span)
    node.given["pivot"] = binding(node, anchored_pivot)


def anchored_pivot(pose: Pose, node: Node) -> Pair:
    (low, high), share = own_box(node, pose), ANCHORS[pose.read(node, "anchor") or "center"]
    return low + complex((high - low).real * share.real, (high - low).imag * share.imag)
