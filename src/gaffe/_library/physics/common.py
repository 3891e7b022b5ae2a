"""What the simulated nodes share: luck, forces, and the way between the world and a node."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any
from zlib import crc32

import numpy as np

from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._model import arg_types
from gaffe._model.placement import (
    corners_of,
    parent_from_node,
)
from gaffe._score import types
from gaffe._score.declarations import TICK, Parameter
from gaffe._score.protocols import View
from gaffe._score.types import ArgType

TICK_SECONDS = float(TICK)
# A node, the map from its art, and its tint with all that it inherits.
Relative = tuple[View, Matrix, Floats]


def _force(usual_way: Pair) -> ArgType:
    def convert(value: Any) -> Pair:
        if isinstance(value, complex):
            return complex(arg_types.as_number(value.real), arg_types.as_number(value.imag))
        return arg_types.as_number(value) * usual_way

    return ArgType("a pair or a number", (types.PAIR, types.NUMBER), convert, inbetweens=True)


def gravity(default: Pair) -> Parameter:
    return Parameter(
        "gravity", _force(1j), default, "pixels a second, each second; a number pulls down", named=True
    )


SPRINGY = (
    Parameter("stiffness", arg_types.SHARE, 1.0, "1 hardly stretches, and 0 is elastic", named=True),
    gravity(1000j),
    Parameter(
        "wind", _force(1 + 0j), 0j, "pixels a second, with gusts; a number blows to the right", named=True
    ),
)


def random_generator(view: View, *occasion: int) -> np.random.Generator:
    """Draws that depend only on the script's seed, the node's name and the occasion."""
    return np.random.default_rng([crc32(f"{view.pose.seed} {view.node!r}".encode()), *occasion])


def magnification(matrix: Matrix) -> float:
    return math.sqrt(abs(matrix.determinant))


def safe_inverse(matrix: Matrix) -> Matrix:
    """The inverse. Inside what is scaled to nothing, any place will do."""
    return matrix.inverse() if abs(matrix.determinant) > 1e-18 else Matrix()


def visible_family(view: View, outer: Matrix, inherited: Color | Floats = WHITE) -> Iterator[Relative]:
    """A node and its visible offspring in drawing order. `outer` maps from around its pivot."""
    tint = np.multiply(inherited, view["tint"]) * min(max(view["opacity"], 0), 1)
    tint[:3] *= max(view["brightness"], 0)
    from_art = outer @ Matrix.placing(-view["pivot"])
    inside = from_art if view.node.kind.shifts_children else outer
    children = [
        View(child, view.pose)
        for child in view.node.children
        if child.kind.is_placed and not child.kind.in_world
    ]
    for each in sorted([view, *children], key=lambda each: 0 if each is view else each["z"]):
        if each is view:
            yield view, from_art, tint
        elif each["visible"]:
            yield from visible_family(each, inside @ parent_from_node(each), tint)


def extent(family: list[Relative]) -> float:
    """The longer side of the box around what `visible_family` gave."""
    corners: list[Pair] = []
    for view, from_art, _ in family:
        if view.node.kind.box:
            corners += map(from_art.apply, corners_of(view.node.kind.box(view)))
    return float(max(np.ptp(np.real(corners)), np.ptp(np.imag(corners)))) if corners else 0.0
