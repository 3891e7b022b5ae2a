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
from gaffe._library import sorts
from gaffe._library.curves import Slide, mix
from gaffe._library.easel import WORDS, Blit, Easel, Gesture, pull
from gaffe._library.journal import check_morph, start_blit, start_fade, start_gesture, start_paint
from gaffe._library.loading import load_picture
from gaffe._library.scenery import without_white
from gaffe._library.timing import LASTING
from gaffe._media.image.pictures import Picture
from gaffe._score import types
from gaffe._score.declarations import Operation, Pace, Parameter, Role
from gaffe._score.protocols import Cue, Given, Pose, Values
from gaffe._score.types import Sort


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


def _count_pan(easel: Easel, values: Values, prepared: None, slot: Slot) -> None:
    easel.camera = _rectangle(values, slot.motion)


@dataclass(frozen=True)
class _ZoomToFill:
    size: Slide

    def at(self, progress: float, pose: Pose) -> float:
        size = self.size.at(progress, pose)
        return float(
            max(pose.frame_size[0] / max(size.real, 1e-6), pose.frame_size[1] / max(size.imag, 1e-6))
        )


def _start_pan(cue: Cue) -> None:
    (first, first_size), (last, last_size) = _rectangle(cue, 0), _rectangle(cue, 1)
    start, end = first + first_size / 2, last + last_size / 2
    cue.drive(cue.pose.camera, "x", Slide(start.real, end.real, cue.ease))
    cue.drive(cue.pose.camera, "y", Slide(start.imag, end.imag, cue.ease))
    cue.drive(cue.pose.camera, "zoom", _ZoomToFill(Slide(first_size, last_size, cue.ease)))


def _prepare_blit(given: Given) -> Picture:
    def cut_out(name: str, folder: Path) -> Picture:
        picture = load_picture(given, name, folder)
        return given.once(("without white", picture), lambda: without_white(picture))

    return given.open("image", cut_out)


def _blit(values: Values, picture: Picture, motion: float, returns: bool) -> Blit:
    origin = _pair(values, "x", "y")
    return Blit(
        picture, origin, origin + _pair(values, "delta_x", "delta_y") * motion, values["z_order"], returns
    )


def _count_blit(easel: Easel, values: Values, picture: Picture, slot: Slot) -> None:
    easel.blit(slot.key, _blit(values, picture, slot.motion, slot.in_cycle))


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


def _prepare_paint(given: Given) -> None:
    if "morph" in given["specifier"]:
        check_morph(given["region"])


def _count_paint(easel: Easel, values: Values, prepared: None, slot: Slot) -> None:
    easel.paint(values["region"], values["specifier"])


def _prepare_fade(given: Given) -> Color | Picture:
    def color_or_picture(name: str, folder: Path) -> Color | Picture:
        if re.search(r"\.[a-zA-Z]\w*$", name):
            return load_picture(given, name, folder)
        return parse_color("#" + name if re.fullmatch("[0-9a-fA-F]{6}", name) else name)

    return given.open("into", color_or_picture)


def _count_fade(easel: Easel, values: Values, into: Color | Picture, slot: Slot) -> None:
    easel.paint(values["region"], (into,), slot.motion)


def count_gesture(
    gesture: Gesture,
    amount: Callable[[Values], Any],
    easel: Easel,
    values: Values,
    prepared: None,
    slot: Slot,
) -> None:
    easel.pose(slot.key, gesture, values["target"], amount(values) * slot.motion, slot.returns)


def displacement(values: Values) -> Pair:
    return _pair(values, "dx", "dy")


def _numbers(names: str) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(name, sorts.POSITIVE if name[0] in "wh" else sorts.NUMBER) for name in names.split()
    )


DISPLACEMENT = _numbers("dx dy")
_REGION = Parameter("region", sorts.REGION, constant=True)

BUILTINS = (
    Operation(
        name="pan",
        summary="Takes the camera from one rectangle to another. Each counted slot of it is a frame.",
        example="pan(0, 0, 320, 180, 80, 40, 160, 90, over: 1s);",
        parameters=(*_numbers("x1 y1 width1 height1 x2 y2 width2 height2"), *LASTING),
        role=Role.SHUTTER,
        count=_count_pan,
        start=_start_pan,
    ),
    Operation(
        name="blit",
        summary="Slides a picture over the scenery, by its top left corner. Without alpha, white is clear.",
        example='blit("star.png", 10, 10, 200, 0, over: 1s);',
        parameters=(
            Parameter("image", sorts.FILE, constant=True),
            *_numbers("x y delta_x delta_y"),
            Parameter("z_order", sorts.NUMBER, 0.0, "higher is in front"),
            *LASTING,
        ),
        prepare=_prepare_blit,
        role=Role.STEP,
        moves=lambda values: bool(_pair(values, "delta_x", "delta_y")),
        count=_count_blit,
        start=lambda cue: start_blit(cue, _blit(cue, cue.step.prepared, 1, False)),
    ),
    Operation(
        name="paint",
        summary="`background` fills a region's rest shape, `morph` maps its pixels, `border` outlines it.",
        example='paint(flap, "background morph border"); rotate(flap, 20deg, over: 1s);',
        parameters=(
            _REGION,
            Parameter("specifier", Sort("a string", (types.STRING,), _words), constant=True),
        ),
        prepare=_prepare_paint,
        pace=Pace.INSTANT,
        role=Role.STEP,
        moves=lambda values: False,
        count=_count_paint,
        start=lambda cue: start_paint(cue, cue["region"], cue["specifier"]),
    ),
    Operation(
        name="fade",
        summary="Dissolves a region into a colour or a picture.",
        example='fade(flap, "gold", over: 1s);',
        parameters=(
            _REGION,
            Parameter("into", Sort("a colour or a file name", (types.STRING,)), constant=True),
            *LASTING,
        ),
        prepare=_prepare_fade,
        role=Role.STEP,
        count=_count_fade,
        start=lambda cue: start_fade(cue, cue["region"], cue.step.prepared),
    ),
    Operation(
        name="stretch",
        summary="Displaces all the points of a region but its first and last.",
        example="stretch(flap, 0, 20, over: 1s);",
        parameters=(Parameter("target", sorts.REGION, constant=True), *DISPLACEMENT, *LASTING),
        role=Role.STEP,
        moves=lambda values: bool(displacement(values)),
        count=partial(count_gesture, pull, displacement),
        start=lambda cue: start_gesture(cue, pull, cue["target"], displacement(cue)),
    ),
)
