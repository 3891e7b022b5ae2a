"""What `gaffe:effects` needs that a script cannot say. Only bundled scripts know these."""

from __future__ import annotations

from gaffe._model import arg_types
from gaffe._model.placement import KEEPS_ROOM, having
from gaffe._score import types
from gaffe._score.declarations import DurationRule, FirstArgument, Function, Operation, Parameter
from gaffe._score.protocols import CompileContext, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType


def _drawn(what: Node | tuple[Node, ...]) -> Node | tuple[Node, ...]:
    return having(what, "visible") if isinstance(what, Node) else what


_NODES = types.list_of(types.NODE)
_WHAT = Parameter(
    "what", ArgType("a node or a list of nodes", (types.NODE, _NODES, types.list_of(_NODES)), _drawn)
)
_STYLE = Parameter("style", arg_types.one_of("fade", "pop", "rise", "write"), "fade", constant=True)


def _showing(name: str, summary: str, is_shown: bool) -> Operation:
    def start(op: RunningOperation) -> None:
        op.set(op["what"], "visible", is_shown)
        op.set(op["what"], KEEPS_ROOM, not is_shown)

    parameters = (Parameter("what", arg_types.NODE),)
    return Operation(
        name=name, summary=summary, parameters=parameters, duration_rule=DurationRule.INSTANT, start=start
    )


def _has(context: CompileContext) -> tuple[types.Type, bool]:
    nodes = context.possible_nodes("value") if context.arguments["value"].type == types.NODE else []
    return types.TRUTH, bool(nodes) and all(context["name"] in node.kind.parameter for node in nodes)


ARRIVE = _showing(
    "_arrive", "Shows a node. If nothing has shown or hidden it before, it starts hidden.", True
)
BUILTINS = (
    Function(
        name="_has",
        summary="Whether a value is a node with that property. It is a constant, even for a live node.",
        parameters=(Parameter("value", arg_types.ANY), Parameter("name", arg_types.STRING, constant=True)),
        run=_has,
        result=types.TRUTH,
        first_argument=FirstArgument.CONTEXT,
    ),
    ARRIVE,
    _showing("_depart", "Hides a node, which keeps its room in a row, a column or a group's box.", False),
    Operation(
        name="_check_effect",
        summary="Only has its arguments checked.",
        parameters=(_WHAT, _STYLE, Parameter("color", arg_types.COLOR, None, named=True)),
        duration_rule=DurationRule.INSTANT,
    ),
)
