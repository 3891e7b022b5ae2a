"""What the declarations of all motions share: their first argument, their length, and their checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Pair
from gaffe._library.acting.figure import skeleton_of
from gaffe._model import arg_types, timing
from gaffe._rig.retargeting.anatomy import ARM, LEG
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, OperationPhase, Parameter
from gaffe._score.protocols import CompileContext, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType

BUNDLE = "gaffe:motions"
HEAD = "head"
OVER = replace(timing.OVER, meaning="its length, in place of the usual one", named=False)
_WHO = Parameter("who", arg_types.NODE, meaning="a puppet, or an actor with one in it")
_JOINTS = {
    ARM: "`left_shoulder`, `left_elbow` and `left_hand`",
    LEG: "`left_hip`, `left_knee` and `left_foot`",
    HEAD: "`neck`",
}
_EXAMPLE = """import "gaffe:motions";
puppet kid("kid.svg", skeleton: "kid.yaml", height: 130, at: (100, 165));
{nodes}anime("example", 320, 180) {{
  {members}
}}"""

Phases = Sequence[OperationPhase]


def placed_node(node: Node) -> Node:
    if not node.property("world"):
        raise Fault(f"`{node}` has no place in the world", "name a sprite, a shape, a group or a puppet")
    return node


def _target(value: Node | Pair) -> Node | Pair:
    return placed_node(value) if isinstance(value, Node) else arg_types.as_pair(value)


THING = ArgType("a node", (types.NODE,), placed_node)
TARGET = ArgType("a node or a pair", (types.NODE, types.PAIR), _target)


def _lacks(who: Node, part: str) -> Fault | None:
    """It is placed at the puppet, where the mend is, so many motions give one warning."""
    body, _, anatomy = skeleton_of(who)
    has_head = anatomy.neck is not None or anatomy.head is not None
    if not part or (has_head if part == HEAD else any(limb.kind == part for limb in anatomy.limbs)):
        return None
    message = f"`{body.template or body}` has no {part}, so motions that need one do what they can"
    return Fault(message, f"if it is drawn with one, give it joints such as {_JOINTS[part]}", span=body.span)


def _prepare(
    part: str, length: Callable[[CompileContext], Fraction | None], context: CompileContext
) -> Fraction | None:
    if (who := context["who"]) is not None:
        with placed_at(context.span):
            if lack := _lacks(who, part):
                context.warn(lack)
    return length(context)


def _phases(part: str, phases: Callable[[RunningOperation], Phases], op: RunningOperation) -> Phases:
    if lack := _lacks(op["who"], part):
        op.pose.warn(op["who"], lack)
    return phases(op)


def motion(
    name: str,
    summary: str,
    example: str,
    *parameters: Parameter,
    phases: Callable[[RunningOperation], Phases],
    length: Callable[[CompileContext], Fraction | None] = lambda context: None,
    needs: str = "",
    nodes: str = "",
) -> Operation:
    """`length` gives its usual length if that is known beforehand, and `needs` the part that it is made for.

    `example` is members for a script with the puppet `kid`, and with these further `nodes`.
    """
    return Operation(
        name=name,
        summary=summary,
        example=_EXAMPLE.format(members=example, nodes=nodes and nodes + "\n"),
        parameters=(_WHO, *parameters, *[OVER] * (OVER not in parameters)),
        bundle=BUNDLE,
        duration_rule=DurationRule.NATURAL,
        prepare=partial(_prepare, needs, length),
        length=lambda prepared: prepared,
        phases=partial(_phases, needs, phases),
    )


def simple_motion(
    name: str,
    summary: str,
    example: str,
    *parameters: Parameter,
    start: Callable[[RunningOperation], None],
    seconds: float,
    needs: str = "",
    nodes: str = "",
) -> Operation:
    """One with a single phase, which usually takes so many seconds."""
    usual = Fraction(str(seconds))
    return motion(
        name,
        summary,
        example,
        *parameters,
        phases=lambda op: [OperationPhase(usual, start)],
        length=lambda context: usual,
        needs=needs,
        nodes=nodes,
    )
