"""The manual's operations on the scenery: pan, blit, paint, fade and stretch.

A counted script works an easel slot by slot; a timed one writes in the journal.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gaffe._base.color import Color, parse_color
from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.geometry import Pair
from gaffe._library.loading import load_picture
from gaffe._library.regions.edits import WORDS, Blit, Gesture, SceneryEdits, pull
from gaffe._library.regions.journal import check_morph, start_blit, start_fade, start_gesture, start_paint
from gaffe._library.regions.scenery import without_white
from gaffe._media.image.pictures import Picture
from gaffe._model import arg_types
from gaffe._model.curves import Slide, mix
from gaffe._model.timing import LASTING
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter, Role
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation, Values
from gaffe._score.types import ArgType


class Slot(NamedTuple):
    """A slot of a counted script. `returns` marks the last one of an operation in a cycle or loop."""

    key: Hashable
    motion: float
    in_cycle: bool
    returns: bool


def _pair(values: Values, x: str, y: str) -> Pair:
    return complex(values[x], values[y])


def _rectangle(values: Values, motion: float) -> tuple[Pair, Pair]:
    corner = mix(_pair(values, "x1", "y1"), _pair(values, "x2", "y2"), motion)
    return corner, mix(_pair(values, "width1", "height1"), _pair(values, "width2", "height2"), motion)


def _count_pan(edits: SceneryEdits, values: Values, prepared: None, slot: Slot) -> None:
    edits.camera = _rectangle(values, slot.motion)


@dataclass(frozen=True)
class _ZoomToFill(Curve):
    size: Slide

    def at(self, progress: float, pose: Pose) -> float:
        size = self.size.at(progress, pose)
        return float(
            max(pose.frame_size[0] / max(size.real, 1e-6), pose.frame_size[1] / max(size.imag, 1e-6))
        )


def _start_pan(op: RunningOperation) -> None:
    (first, first_size), (last, last_size) = _rectangle(op, 0), _rectangle(op, 1)
    start, end = first + first_size / 2, last + last_size / 2
    op.drive(op.pose.camera, "x", Slide(start.real, end.real, op.ease))
    op.drive(op.pose.camera, "y", Slide(start.imag, end.imag, op.ease))
    op.drive(op.pose.camera, "zoom", _ZoomToFill(Slide(first_size, last_size, op.ease)))


def _prepare_blit(context: CompileContext) -> Picture:
    def cut_out(name: str, folder: Path) -> Picture:
        picture = load_picture(context, name, folder)
        return context.once(("without white", picture), lambda: without_white(picture))

    return context.open("image", cut_out)


def _blit(values: Values, picture: Picture, motion: float, returns: bool) -> Blit:
    origin = _pair(values, "x", "y")
    return Blit(
        picture, origin, origin + _pair(values, "delta_x", "delta_y") * motion, values["z_order"], returns
    )


def _count_blit(edits: SceneryEdits, values: Values, picture: Picture, slot: Slot) -> None:
    edits.blit(slot.key, _blit(values, picture, slot.motion, slot.in_cycle))


def _words(specifier: str) -> tuple[str, ...]:
    given = re.findall(r"[^\s,+|]+", specifier.casefold())
    for word in given:
        if word not in WORDS:
            raise Fault(
                f"`paint` has no word `{word}`", *suggest(word, WORDS), f"it knows {listing(WORDS, 'and')}"
            )
    if not given:
        raise Fault("this names nothing to paint", f"give one or more of {listing(WORDS, 'and')}")
    return tuple(word for word in WORDS if word in given)


def _prepare_paint(context: CompileContext) -> None:
    if "morph" in context["specifier"]:
        check_morph(context["region"])


def _count_paint(edits: SceneryEdits, values: Values, prepared: None, slot: Slot) -> None:
    edits.paint(values["region"], values["specifier"])


def _prepare_fade(context: CompileContext) -> Color | Picture:
    def color_or_picture(name: str, folder: Path) -> Color | Picture:
        if re.search(r"\.[a-zA-Z]\w*$", name):
            return load_picture(context, name, folder)
        return parse_color("#" + name if re.fullmatch("[0-9a-fA-F]{6}", name) else name)

    return context.open("into", color_or_picture)


def _count_fade(edits: SceneryEdits, values: Values, into: Color | Picture, slot: Slot) -> None:
    edits.paint(values["region"], (into,), slot.motion)


def count_gesture(
    gesture: Gesture,
    amount: Callable[[Values], Any],
    edits: SceneryEdits,
    values: Values,
    prepared: None,
    slot: Slot,
) -> None:
    edits.pose(slot.key, gesture, values["target"], amount(values) * slot.motion, slot.returns)


def displacement(values: Values) -> Pair:
    return _pair(values, "dx", "dy")


def _numbers(**meanings: str) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(name, arg_types.POSITIVE if name[0] in "wh" else arg_types.NUMBER, meaning=meaning)
        for name, meaning in meanings.items()
    )


DISPLACEMENT = _numbers(dx="how far to the right", dy="how far down")
_RECTANGLES = {
    f"{name}{number}": f"the {side} of the {which} rectangle"
    for number, which in ((1, "first"), (2, "second"))
    for name, side in (("x", "left"), ("y", "top"), ("width", "width"), ("height", "height"))
}
_REGION = Parameter("region", arg_types.REGION, constant=True, meaning="where it paints")

BUILTINS = (
    Operation(
        name="pan",
        summary="Takes the camera from one rectangle to another. Each counted slot of it is a frame.",
        example="pan(0, 0, 320, 180, 80, 40, 160, 90, over: 1s);",
        parameters=(*_numbers(**_RECTANGLES), *LASTING),
        role=Role.SHUTTER,
        count=_count_pan,
        start=_start_pan,
    ),
    Operation(
        name="blit",
        summary="Slides a picture over the scenery, by its top left corner. Without alpha, white is clear.",
        example='blit("star.png", 10, 10, 200, 0, over: 1s);',
        parameters=(
            Parameter("image", arg_types.FILE, constant=True, meaning="the picture"),
            *_numbers(
                x="its left at first",
                y="its top at first",
                delta_x="how far it goes right",
                delta_y="how far down",
            ),
            Parameter("z_order", arg_types.NUMBER, 0.0, "higher is in front"),
            *LASTING,
        ),
        prepare=_prepare_blit,
        role=Role.STEP,
        moves=lambda values: bool(_pair(values, "delta_x", "delta_y")),
        count=_count_blit,
        start=lambda op: start_blit(op, _blit(op, op.step.prepared, 1, False)),
    ),
    Operation(
        name="paint",
        summary="`background` fills a region's rest shape, `morph` maps its pixels, `border` outlines it.",
        example='paint(flap, "background morph border"); rotate(flap, 20deg, over: 1s);',
        parameters=(
            _REGION,
            Parameter(
                "specifier",
                ArgType("a string", (types.STRING,), _words),
                constant=True,
                meaning="any of `background`, `morph` and `border`",
            ),
        ),
        prepare=_prepare_paint,
        duration_rule=DurationRule.INSTANT,
        role=Role.STEP,
        moves=lambda values: False,
        count=_count_paint,
        start=lambda op: start_paint(op, op["region"], op["specifier"]),
    ),
    Operation(
        name="fade",
        summary="Dissolves a region into a colour or a picture.",
        example='fade(flap, "gold", over: 1s);',
        parameters=(
            _REGION,
            Parameter(
                "into",
                ArgType("a colour or a file name", (types.STRING,)),
                constant=True,
                meaning="what covers the region",
            ),
            *LASTING,
        ),
        prepare=_prepare_fade,
        role=Role.STEP,
        count=_count_fade,
        start=lambda op: start_fade(op, op["region"], op.step.prepared),
    ),
    Operation(
        name="stretch",
        summary="Displaces all the points of a region but its first and last.",
        example="stretch(flap, 0, 20, over: 1s);",
        parameters=(
            Parameter("target", arg_types.REGION, constant=True, meaning="the region"),
            *DISPLACEMENT,
            *LASTING,
        ),
        role=Role.STEP,
        moves=lambda values: bool(displacement(values)),
        count=partial(count_gesture, pull, displacement),
        start=lambda op: start_gesture(op, pull, op["target"], displacement(op)),
    ),
)
