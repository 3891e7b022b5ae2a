"""Joints: places in a picture that turn all that lies beyond them."""

from __future__ import annotations

from operator import neg

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library import sorts
from gaffe._library.placement import ORIGIN, placed_kind
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.expressions import Apply, Constant, Read
from gaffe._score.protocols import Given
from gaffe._score.score import Node


def place_of(joint: Node) -> Pair:
    """Where a joint was declared, in its picture's pixels. It serves before the joint is prepared."""
    place = 0j
    for name, axis in (("x", 1), ("y", 1j)):
        given = joint.given.get(name)
        if isinstance(given, Constant):
            place += given.value * axis
        elif given is not None:
            hint = "give the place where it is drawn, and move it from there with `bind`"
            raise Fault(f"the place of `{joint}` must be known before the film runs", hint, span=given.span)
    return place


def _prepare(given: Given) -> Pair:
    joint, parent, span = given.node, given.node.parent, given.span
    if parent is not None and parent.kind is JOINT:
        given.assume(ORIGIN, -place_of(parent))
    elif parent is not None and parent.kind.is_placed and not parent.kind.shifts_children:
        pivot = Read(types.PAIR, span, (Constant(types.NODE, span, parent),), "pivot")
        joint.given.setdefault(ORIGIN, Apply(types.PAIR, span, neg, (pivot,)))
    return place_of(joint)


JOINT = placed_kind(
    Parameter("x", sorts.NUMBER, 0.0, "its place in the picture's pixels"),
    Parameter("y", sorts.NUMBER, 0.0),
    name="joint",
    summary="A place in a puppet's picture. Its `angle` is 0 as drawn, and turns everything beyond it.",
    example="joint arm(160, 90, angle: time / 1s) { joint hand(220, 90) { circle palm(10); } }",
    prepare=_prepare,
)
BUILTINS = (JOINT,)
