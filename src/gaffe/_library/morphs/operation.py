"""The operation `morph`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Matrix
from gaffe._library.lettering.parts import Lettered
from gaffe._library.morphs import drawing
from gaffe._library.morphs.figures import figure_of
from gaffe._model import arg_types
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.curves import mix, tween
from gaffe._model.morphable import Morphable
from gaffe._model.parts import Part, level_of
from gaffe._model.placement import world_from_art
from gaffe._model.timing import LASTING
from gaffe._score.declarations import Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Ease, Pose, RunningOperation, Viewport
from gaffe._score.score import Node

_SHAPES = ("circle", "ellipse", "rect", "path")
# The node that draws the in-betweens has these for all of them, so it starts with those of the other.
_OF_THE_WHOLE = ("opacity", "tint", "brightness", "blur", "shadow", "shadow_color", "glow", "glow_color")
# Curves are made this much finer than the script's own frame needs, for a larger one.
_FINER = 2


@dataclass(frozen=True)
class _InBetween:
    """`from_source` maps the source's art to around the target's pivot, as they lay when the morph began."""

    source: Node
    from_source: Matrix
    scale: float
    share: float

    def look(self, target: Morphable[Any], viewport: Viewport) -> tuple[Part, ...]:
        first = figure_of(_morphable(self.source, target.pose))
        plan = drawing.planned(
            first, figure_of(target), Matrix.placing(target.pivot) @ self.from_source, self.scale
        )
        return drawing.drawn(plan, self.share, viewport)


@dataclass(frozen=True)
class _Morphing(Curve):
    source: Node
    from_source: Matrix
    scale: float
    ease: Ease

    def at(self, progress: float, pose: Pose) -> _InBetween | None:
        return (
            _InBetween(self.source, self.from_source, self.scale, self.ease(progress))
            if 0 < progress < 1
            else None
        )


@dataclass(frozen=True)
class _FromTheStart(Curve):
    """It has its old value only at the very start, which the way back of a `cycle` ends on."""

    old: bool
    new: bool

    def at(self, progress: float, pose: Pose) -> bool:
        return self.new if progress > 0 else self.old


def _check(node: Node) -> None:
    if not (node.kind.name in _SHAPES or issubclass(node.kind.state, Lettered)):
        hint = "it takes a `circle`, `ellipse`, `rect`, `path`, `text`, `math` or `code`, or a text's part"
        raise Fault(f"`morph` cannot change `{node}`, which is no shape and no text", hint)


def _morphable(node: Node, pose: Pose) -> Morphable[Any]:
    _check(node)
    state = pose.state(node)
    assert isinstance(state, Morphable)
    return state


def _prepare(context: CompileContext) -> None:
    for name in ("from", "to"):
        if context[name] is not None:
            with placed_at(context.where(name)):
                _check(context[name])
    if context["from"] and context["to"]:
        _check_apart(context["from"], context["to"])


def _check_apart(source: Node, target: Node) -> None:
    if source in target.lineage():
        what = "itself" if source is target else "a part of it"
        message = f"`morph` hides `{source}`, so it cannot turn it into {what}"
        raise Fault(message, "declare what it becomes as another node, beside it")


def _start(op: RunningOperation) -> None:
    pose, source, target = op.pose, op["from"], op["to"]
    _check_apart(source, target)
    for node in source, target:
        figure_of(_morphable(node, pose))
    frame_from_source = frame_from_plane(pose, *plane_of(pose, source)) @ world_from_art(pose, source)
    frame_from_target = frame_from_plane(pose, *plane_of(pose, target)) @ pose.world_from_node(target)
    if abs(frame_from_target.determinant) > 1e-18:
        scale = level_of(_FINER * math.sqrt(abs(frame_from_target.determinant)))
        curve = _Morphing(source, frame_from_target.inverse() @ frame_from_source, scale, op.ease)
        op.drive(target, Morphable.morph, curve)
    if pose.read(source, Morphable.morph.name) is not None:
        op.set(source, Morphable.morph, None)
    for name in _OF_THE_WHOLE:
        if (old := pose.read(source, name)) != (new := op.base(target, name)):
            op.drive(target, name, tween(old, new, op.ease, mix))
    for node in source, target:
        shows = _FromTheStart(pose.read(node, "visible"), node is target)
        op.drive(node, "visible", shows)


BUILTINS = (
    Operation(
        name="morph",
        summary="Turns a shape, a text, a formula or code into another, which it shows in its place.",
        example='math a("a + b = c", at: (160, 60));\nmath b("a = c - b", at: (160, 120));\n'
        'anime("solve", 320, 180) { morph(a, b, over: 1s, ease: in_out); }',
        parameters=(
            Parameter("from", arg_types.NODE, meaning="it is hidden"),
            Parameter(
                "to",
                arg_types.NODE,
                meaning="it does not show before, unless it is shown or given `visible:`",
            ),
            *LASTING,
        ),
        prepare=_prepare,
        start=_start,
    ),
)
