"""How one scene gives way to the next."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from gaffe._base.color import BLACK, WHITE, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Outline, Pair, as_points
from gaffe._display.items import Blend, DisplayList, Group, Inset, Item
from gaffe._model import arg_types
from gaffe._model.location import Transition
from gaffe._model.parts import ShapePart
from gaffe._score import types
from gaffe._score.declarations import Function, Parameter
from gaffe._score.types import ArgType

_Mix = Callable[..., tuple[Item, ...]]
_EASE = Parameter("ease", arg_types.EASE, None, named=True)


def _dissolve(old: DisplayList, new: DisplayList, progress: float, *_: object) -> tuple[Item, ...]:
    # Added, not laid over, so that it is right on a clear ground too. Whole 255ths keep the sum opaque.
    share = round(progress * 255) / 255
    return Group((Inset(old),), tint=WHITE.times(1 - share)), Group(
        (Inset(new),), tint=WHITE.times(share), blend=Blend.ADD
    )


def _dip(old: DisplayList, new: DisplayList, progress: float, _: float, color: Color) -> tuple[Item, ...]:
    return _dissolve(old if progress < 0.5 else new, DisplayList(new.size, color), 1 - abs(2 * progress - 1))


def _through(old: DisplayList, new: DisplayList, opening: Any) -> tuple[Item, ...]:
    hole = as_points(opening)
    everything = Outline.box(0j, complex(*new.size)).points
    inside, outside = Outline.of(hole), Outline.of(everything, hole, even_odd=True)
    kept = (
        Group((Inset(old),), clip=(ShapePart(outside, WHITE).item(Matrix()),))
        if old.background.alpha < 1
        else Inset(old)
    )
    return kept, Group((Inset(new),), clip=(ShapePart(inside, WHITE).item(Matrix()),))


def _wipe(old: DisplayList, new: DisplayList, progress: float, _: float, angle: float) -> tuple[Item, ...]:
    size, way = complex(*new.size), cmath.rect(1, angle)
    reach = (abs(way.real) * size.real + abs(way.imag) * size.imag) / 2
    edge, far = size / 2 + way * reach * (2 * progress - 1), 2 * abs(size) * way
    return _through(
        old, new, [edge - far * 1j, edge + far * 1j, edge + far * 1j - far, edge - far * 1j - far]
    )


def _iris(
    old: DisplayList, new: DisplayList, progress: float, zoom: float, center: Pair | None, closing: bool
) -> tuple[Item, ...]:
    if closing:
        old, new, progress = new, old, 1 - progress
    size = complex(*new.size)
    center = size / 2 if center is None else center * zoom
    reach = max(abs(corner - center) for corner in (0, size.real, size.imag * 1j, size))
    return _through(
        old, new, center + reach * progress * np.exp(1j * np.linspace(0, 2 * np.pi, 256, endpoint=False))
    )


def _push(old: DisplayList, new: DisplayList, progress: float, _: float, angle: float) -> tuple[Item, ...]:
    across, down = round(math.cos(angle)) * new.size[0], round(math.sin(angle)) * new.size[1]
    left, top = round(across * progress), round(down * progress)
    return Inset(old, left, top), Inset(new, left - across, top - down)


def _along_a_side(angle: Any) -> float:
    if abs(math.remainder(arg_types.as_number(angle), math.pi / 2)) > 1e-3:
        raise Fault("a push runs along a side of the frame", "give 0deg, 90deg, 180deg or -90deg")
    return float(angle)


def _transition(name: str, summary: str, mix: _Mix, *options: Parameter) -> Function:
    return Function(
        name=name,
        summary=summary,
        example=f"{name}(0.5s)",
        parameters=(Parameter("length", arg_types.LENGTH, Fraction(1, 2)), *options, _EASE),
        run=lambda length, *chosen: Transition(length, mix, chosen[:-1], chosen[-1]),
        result=types.TRANSITION,
        bare=True,
    )


BUILTINS = (
    Function(
        name="cut",
        summary="The new scene shows at once.",
        example="cut",
        run=lambda: Transition(Fraction(0), _dissolve),
        result=types.TRANSITION,
        bare=True,
    ),
    _transition("dissolve", "One picture melts into the other.", _dissolve),
    _transition(
        "wipe",
        "An edge sweeps across.",
        _wipe,
        Parameter("angle", arg_types.ANGLE, 0.0, "its direction; 0 runs right"),
    ),
    _transition(
        "push",
        "The new scene slides in, and pushes the old one out.",
        _push,
        Parameter(
            "angle",
            ArgType("an angle", (types.ANGLE,), _along_a_side),
            math.pi,
            "its direction, along a side; by default it runs left",
        ),
    ),
    _transition(
        "iris",
        "A circle opens.",
        _iris,
        Parameter("center", arg_types.PAIR, None, "in frame pixels"),
        Parameter("closing", arg_types.TRUTH, False, "it closes on the old scene instead"),
    ),
    _transition("dip", "Fades to a colour, and up again.", _dip, Parameter("color", arg_types.COLOR, BLACK)),
)
