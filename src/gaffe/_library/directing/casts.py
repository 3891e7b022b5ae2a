"""Who shows as a scene enters: its `cast`, without those who have yet to `enter`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._model.location import Opening
from gaffe._model.placement import ORIGIN
from gaffe._score import types
from gaffe._score.expressions import Constant
from gaffe._score.protocols import Pose
from gaffe._score.score import Body, Compound, Invoke, Member, Node, RuntimeBranch, Step
from gaffe._score.types import ArgType

# True of a figure that is hidden only for the rest of this scene.
OFFSTAGE = "internal is offstage"
_LATECOMERS = "internal latecomers"
_CAPTION = "internal caption"
_PLACE = ("x", "y", "angle", "scale")


def _checked_cast(cast: tuple[Node, ...]) -> tuple[Node, ...]:
    for node in cast:
        if not node.kind.is_placed or not _has_puppet(node):
            raise Fault(f"`{node}` is not a puppet", "a cast lists puppets, or actors with one in them")
    return cast


CAST = ArgType("a list of puppets", (types.list_of(types.NODE),), _checked_cast)


def _has_puppet(node: Node) -> bool:
    return any(each.kind.has_bones for each in node.family())


def note_entrances(scene: Node, body: Compound) -> None:
    """Finds the figures whose first motion in it is `enter`. A pose that is taken at a cut does not count."""
    first: dict[Node, str] = {}
    for step in _steps(body, set()):
        if step.operation.bundle and step["over"] != 0 and (who := step["who"]) is not None:
            first.setdefault(who, step.operation.name)
    if late := tuple(who for who, motion in first.items() if motion == "enter"):
        scene.given[_LATECOMERS] = Constant(types.NOTHING, scene.span, late)


def _steps(member: Member | None, seen: set[Body]) -> Iterator[Step]:
    """In the order of the text, with those of the actions that it calls."""
    match member:
        case Step():
            yield member
        case Compound():
            for inner in member.members:
                yield from _steps(inner, seen)
        case RuntimeBranch():
            yield from _steps(member.then, seen)
            yield from _steps(member.otherwise, seen)
        case Invoke() if member.body not in seen:
            seen.add(member.body)
            yield from _steps(member.body.pipe, seen)


def opening(pose: Pose, scene: Node, cast: tuple[Node, ...] | None) -> Opening:
    """With no cast, all show who did before another scene hid them."""
    figures = list(_figures(pose.root))
    shows = {each: True for each in figures if pose.read(each, OFFSTAGE)}
    present = [] if cast is None else [each for each in figures if _is_named(each, cast)]
    if cast is not None:
        showing = (each for each in figures if each in shows or pose.read(each, "visible"))
        shows = dict.fromkeys(showing, False)
        for each in present:
            # One that shows already is left alone, since its `visible` may be bound.
            shows.pop(each, None)
            shows |= {} if pose.read(each, "visible") else {each: True}
    shows |= dict.fromkeys(pose.read(scene, _LATECOMERS) or (), False)

    values: dict[tuple[Node, str], Any] = {}
    for node, is_shown in shows.items():
        values |= {(node, "visible"): is_shown, (node, OFFSTAGE): not is_shown}
    resets: dict[Node, tuple[str, ...]] = {}
    parents: dict[Node, Node] = {}
    for node in (part for figure in present for part in figure.family()):
        if node.kind.is_bone or node.kind.name == "face":
            resets[node] = tuple(node.vars)
            for held in (each for each in pose.children(node) if each.parent is not node):
                parents[held] = held.parent or pose.root
                resets[held] = tuple(
                    name for name in (*held.kind.parameter, *held.vars) if name not in _PLACE
                )
        elif node.kind.is_placed and _has_puppet(node):
            resets[node] = (*node.kind.parameter, *node.vars, ORIGIN, _CAPTION)
            values |= _facing_as_declared(pose, node)
    return Opening(parents, resets, values)


def _figures(holder: Node) -> Iterator[Node]:
    """The film's own puppets. An actor with just one figure in it stands for that, with all its parts."""
    for node in holder.children:
        if node.kind.has_bones:
            yield node
        elif not node.kind.is_scene:
            inside = list(_figures(node))
            yield from [node] if node.actor and len(inside) == 1 else inside


def _is_named(figure: Node, cast: tuple[Node, ...]) -> bool:
    return any(each in cast for each in (*figure.lineage(), *figure.family()))


def _facing_as_declared(pose: Pose, node: Node) -> dict[tuple[Node, str], complex]:
    given, scale = node.given.get("scale"), pose.resting(node, "scale")
    if given is not None and not isinstance(given, Constant):
        return {}
    across = math.copysign(scale.real, given.value.real if given else 1)
    return {} if across == scale.real else {(node, "scale"): complex(across, scale.imag)}
