"""Keeps the names by which motions find a puppet's limbs."""

from __future__ import annotations

from collections.abc import Iterator

from gaffe._base.diagnostics import Fault
from gaffe._library.acting.declaring import BUNDLE
from gaffe._library.acting.figure import skeleton_of
from gaffe._rig.retargeting.anatomy import recognise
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
from gaffe._studio.places import quoted


def check_rename(score: Score, puppet: Node, joint: Node, name: str) -> None:
    """Raises a Fault if a motion of the script would no longer know the joint for what it is."""
    _, joints, before = skeleton_of(puppet)
    if joint not in joints or before.role(number := joints.index(joint)) is None:
        return
    after = recognise([name if each is joint else each.name for each in joints], before.parents, {})
    if after.role(number) is not None:
        return
    for step in _steps(score):
        if step.operation.bundle == BUNDLE or step.operation.name == "perform":
            who = step.arguments[step.operation.parameters[0].name]
            # A figure that is chosen while the film runs may be this one.
            if not isinstance(who, Constant) or puppet.span in (each.span for each in who.value.family()):
                cause = f"{quoted(step.span)} knows this joint by its name, `{joint.name}`"
                raise Fault(cause, f"keep that in the new name, as in `{joint.name}_2`", span=step.span)


def _steps(score: Score) -> Iterator[Step]:
    waiting: list[Member | None] = [score.body]
    for node in score.nodes_and_templates:
        waiting += [*node.running, node.body, *(handler.body for handler in node.handlers)]
    seen: set[Body] = set()
    for member in waiting:
        match member:
            case Step():
                yield member
            case Compound():
                waiting += member.members
            case Scene():
                waiting.append(member.body)
            case RuntimeBranch():
                waiting += [member.then, member.otherwise]
            case Dispatch():
                waiting += member.invokes.values()
            case Invoke() if member.body not in seen:
                seen.add(member.body)
                waiting.append(member.body.pipe)
