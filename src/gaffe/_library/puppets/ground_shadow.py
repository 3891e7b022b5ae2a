"""A puppet's `ground_shadow`: a soft patch that stays where the figure would stand if no motion lifted it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gaffe._base.color import CLEAR, WHITE, Color, RadialGradient
from gaffe._base.geometry import Floats, Matrix, Outline
from gaffe._display.items import Item
from gaffe._model.parts import ShapePart
from gaffe._model.placement import RestingPose, parent_from_node, world_from_art
from gaffe._rig.skinning.skin import Skin
from gaffe._score.protocols import Pose
from gaffe._score.score import Node

_SQUARE = Outline.box(-1 - 1j, 2 + 2j)
_SHADE = RadialGradient(((0.0, Color(0, 0, 0, 0.3)), (0.55, Color(0, 0, 0, 0.22)), (1.0, CLEAR)), 0j, 1.0, 0j)


@dataclass(frozen=True, eq=False)
class ShadowPart:
    art_from_patch: Matrix
    strength: float

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        fainter = Color(*(channel * self.strength for channel in tint))
        return ShapePart(_SQUARE, _SHADE).item(frame_from_art @ self.art_from_patch, fainter)


@lru_cache(maxsize=64)
def _stance(skin: Skin) -> tuple[float, float, NDArray[np.intp]]:
    """As the figure is drawn: the level of its soles, its height, and the points of its lower part."""
    (left, top), (right, sole) = skin.points.min(axis=0).tolist(), skin.points.max(axis=0).tolist()
    height = sole - top or right - left or 1.0
    return sole, height, np.flatnonzero(skin.points[:, 1] >= sole - 0.15 * height)


def ground_shadow(pose: Pose, puppet: Node, skin: Skin, posed: Floats) -> tuple[ShadowPart, ...]:
    """`posed` are the skin's points in this pose."""
    shown = world_from_art(pose, puppet)
    if not len(posed) or abs(shown.determinant) < 1e-18:
        return ()
    sole, height, lower_part = _stance(skin)
    # It lies under the lower part of the figure, wherever a pose has taken that.
    low = posed[lower_part, 0].tolist()
    left, right = min(low), max(low)
    middle, half = (left + right) / 2, max(0.66 * (right - left), 0.22 * height)

    # A motion may lift the puppet itself, or an actor around it.
    resting, world_from_rest, node = RestingPose(pose), Matrix(), puppet
    while (parent := pose.parent(node)) is not None:
        if node.kind.is_placed:
            if node is puppet or node.kind.shifts_children:
                world_from_rest = Matrix.placing(-pose.read(node, "pivot")) @ world_from_rest
            world_from_rest = parent_from_node(resting, node) @ world_from_rest
        node = parent
    art_from_rest = shown.inverse() @ world_from_rest
    lift = max(0.0, art_from_rest.apply(complex(middle, sole)).imag - sole) / height
    size = 1 / (1 + 1.6 * lift)
    patch = Matrix.placing(complex(middle, sole - 0.012 * height), size * complex(half, 0.045 * height))
    return (ShadowPart(art_from_rest @ patch, 0.4 + 0.6 * size),)
