"""Hides, from the start, each node that first comes in by `appear` or as what a `morph` ends with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gaffe._compiler.names import possible_nodes
from gaffe._library.effects import ARRIVE
from gaffe._model.placement import KEEPS_ROOM
from gaffe._score import types
from gaffe._score.expressions import Constant
from gaffe._score.score import (
    Body,
    Compound,
    Dispatch,
    Invoke,
    Member,
    Node,
    RuntimeBranch,
    Scene,
    Score,
    Step,
)

# The operations that show or hide nodes: for each such argument, whether that brings its node in.
_BRINGS_IN = {
    ARRIVE.name: {"what": True},
    "_depart": {"what": False},
    "morph": {"from": False, "to": True},
    "show": {"target": False},
    "hide": {"target": False},
}


def hide_until_arrival(score: Score) -> None:
    """First is in the order of the text: what actors start with, then `anime`, then states and handlers."""
    nodes = score.nodes_and_templates
    members = [
        *(member for node in nodes for member in node.running),
        score.body,
        *(body for node in nodes for body in (node.body, *(each.body for each in node.handlers))),
    ]
    seen: set[Node] = set()
    for step in _steps(members, set()):
        roles = {"target": False} if "visible" in step.properties else _BRINGS_IN.get(step.operation.name, {})
        for argument, is_arrival in roles.items():
            for node in set(possible_nodes(step.arguments[argument])) - seen:
                seen.add(node)
                if is_arrival and "visible" not in node.given:
                    node.given["visible"] = Constant(types.TRUTH, step.span, False)
                    node.given[KEEPS_ROOM] = Constant(types.TRUTH, step.span, step.operation is ARRIVE)


def _steps(members: Iterable[Member | None], seen: set[Body]) -> Iterator[Step]:
    for member in members:
        match member:
            case Step():
                yield member
            case Compound():
                yield from _steps(member.members, seen)
            case Scene():
                yield from _steps([member.body], seen)
            case RuntimeBranch():
                yield from _steps([member.then, member.otherwise], seen)
            case Dispatch():
                yield from _steps(member.invokes.values(), seen)
            case Invoke() if member.body not in seen:
                seen.add(member.body)
                yield from _steps([member.body.pipe], seen)
