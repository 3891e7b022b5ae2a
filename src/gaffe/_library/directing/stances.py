"""A scene's cast starts at ease, and not in the T or the star in which figures are drawn."""

from __future__ import annotations

from gaffe._library.acting.attitudes import start_relax
from gaffe._library.acting.figure import is_figure, skeleton_of
from gaffe._score.declarations import DurationRule, Operation
from gaffe._score.protocols import RunningOperation
from gaffe._score.score import Node, Step


def _relax_cast(op: RunningOperation) -> None:
    named = (each for node in op.pose.read(op.pose.scene, "cast") for each in node.family())
    for each in dict.fromkeys(named):
        if each.kind.has_bones and is_figure(each) and skeleton_of(each).anatomy.limbs:
            start_relax(op, each)


_RELAX_CAST = Operation(
    name="relax", summary="", example="", duration_rule=DurationRule.INSTANT, start=_relax_cast
)


def first_steps(scene: Node) -> tuple[Step, ...]:
    """What a scene does before its own members."""
    return (Step(scene.span, _RELAX_CAST, {}),) if "cast" in scene.given else ()
