"""States, of which one in each set is active, and `go`. The schedule plays them."""

from __future__ import annotations

from fractions import Fraction

from gaffe._base.diagnostics import Fault
from gaffe._model import arg_types
from gaffe._model.timing import ACTIVE
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.node_state import NodeState, Property
from gaffe._score.score import Node
from gaffe._score.types import ArgType


class State(NodeState[None]):
    condition = Property[bool](
        arg_types.TRUTH, False, "it is gone to when this turns true, and left when false", "while", named=True
    )
    once = Property[bool](arg_types.TRUTH, False, "it plays its body once", named=True, constant=True)
    mix = Property[Fraction](
        arg_types.LENGTH, Fraction(1, 5), "the length of the cross-fade to it", named=True
    )
    active = Property[bool](
        arg_types.TRUTH, False, "whether it is its set's active one", ACTIVE, read_only=True
    )


def _state(node: Node) -> Node:
    if not node.kind.is_state:
        own = [f"`go({each.name})`" for each in node.children if each.kind.is_state]
        hint = f"name one of its states, as in {own[0]}" if own else "declare one: `state name() { ... }`"
        raise Fault(f"`{node}` is not a state, so it is in no set", hint)
    return node


_EXAMPLE = """circle ball(14, at: (160, 140), fill: "tomato") {
  state resting() { cycle(1s) { squash(ball, 10%); } }
  state hopping() { cycle(0.5s, ease: out) { move(ball, 0, -80); } }
}
anime("states", 320, 180) { nop(0.5s); go(hopping); nop(1s); }"""

BUILTINS = (
    State.declare(
        name="state",
        is_state=True,
        summary="An overlay that repeats its block. One is active in each script, scene, actor or node.",
        example=_EXAMPLE,
    ),
    Operation(
        name="go",
        summary="Cross-fades to a state.",
        example=_EXAMPLE,
        parameters=(
            Parameter("state", ArgType("a state", (types.NODE,), _state), meaning="the one to make active"),
        ),
        duration_rule=DurationRule.INSTANT,
        start=lambda op: op.go(op["state"]),
    ),
)
