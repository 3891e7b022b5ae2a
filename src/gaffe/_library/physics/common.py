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
    Placed,
    corners_of,
    parent_from_node,
    placed,
)
from gaffe._score import types
from gaffe._score.declarations import TICK
from gaffe._score.node_state import Prepared, Property
from gaffe._score.types import ArgType

TICK_SECONDS = float(TICK)
# A node, the map from its art, and its tint with all that it inherits.
Relative = tuple[Placed[Any], Matrix, Floats]


def _force(usual_way: Pair) -> ArgType:
    def convert(value: Any) -> Pair:
        if isinstance(value, complex):
            return complex(arg_types.as_number(value.real), arg_types.as_number(value.imag))
        return arg_types.as_number(value) * usual_way

    return ArgType("a pair or a number", (types.PAIR, types.NUMBER), convert, inbetweens=True)


def gravity(default: Pair) -> Property[Pair]:
    return Property(_force(1j), default, "pixels a second, each second; a number pulls down", named=True)


class Springy(Placed[Prepared]):
    """A rope or a cloth."""

    stiffness = Property[float](arg_types.SHARE, 1.0, "1 hardly stretches, and 0 is elastic", named=True)
    gravity = gravity(1000j)
    wind = Property[Pair](
        _force(1 + 0j), 0j, "pixels a second, with gusts; a number blows to the right", named=True
    )


def random_generator(state: Placed[Any], *occasion: int) -> np.random.Generator:
    """Draws that depend only on the script's seed, the node's name and the occasion."""
    return np.random.default_rng([crc32(f"{state.pose.seed} {state.node!r}".encode()), *occasion])


def magnification(matrix: Matrix) -> float:
    return math.sqrt(abs(matrix.determinant))


def safe_inverse(matrix: Matrix) -> Matrix:
    """The inverse. Inside what is scaled to nothing, any place will do."""
    return matrix.inverse() if abs(matrix.determinant) > 1e-18 else Matrix()


def visible_family(
    state: Placed[Any], outer: Matrix, inherited: Color | Floats = WHITE
) -> Iterator[Relative]:
    """A node and its visible offspring in drawing order. `outer` maps from around its pivot."""
    tint = np.multiply(inherited, state.tint) * min(max(state.opacity, 0), 1)
    tint[:3] *= max(state.brightness, 0)
    from_art = outer @ Matrix.placing(-state.pivot)
    inside = from_art if state.node.kind.shifts_children else outer
    children = [
        placed(child, state.pose)
        for child in state.node.children
        if child.kind.is_placed and not child.kind.in_world
    ]
    for each in sorted([state, *children], key=lambda each: 0 if each is state else each.z):
        if each is state:
            yield state, from_art, tint
        elif each.visible:
            yield from visible_family(each, inside @ parent_from_node(each.pose, each.node), tint)


def extent(family: list[Relative]) -> float:
    """The longer side of the box around what `visible_family` gave."""
    corners: list[Pair] = []
    for state, from_art, _ in family:
        if state.node.kind.has_box:
            corners += map(from_art.apply, corners_of(state.box()))
    return float(max(np.ptp(np.real(corners)), np.ptp(np.imag(corners)))) if corners else 0.0
