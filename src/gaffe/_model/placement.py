"""The properties that all nodes share, and the arithmetic of placing one."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from gaffe._base.color import CLEAR, WHITE, Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Floats, Matrix, Pair, as_points
from gaffe._model import arg_types
from gaffe._model.curves import mix
from gaffe._model.parts import Part
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.node_state import Internal, NodeState, Prepared, Property
from gaffe._score.protocols import CompileContext, Pose, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

BLENDS = ("normal", "add", "multiply", "screen")


def _common(arg_type: ArgType, default: Any, meaning: str, **flags: Any) -> Property[Any]:
    return Property(arg_type, default, meaning, named=True, **flags)


class Placed(NodeState[Prepared]):
    """A node that has a place in the world, with the properties that all such nodes share."""

    x: Property[float] = _common(arg_types.NUMBER, 0.0, "where its pivot is, from its parent's pivot")
    y: Property[float] = _common(arg_types.NUMBER, 0.0, "downwards")
    at: Property[Pair] = _common(arg_types.PAIR, None, "`x` and `y` together", halves=("x", "y"))
    angle: Property[float] = _common(arg_types.ANGLE, 0.0, "clockwise")
    scale: Property[Pair] = _common(
        arg_types.PAIR_OR_NUMBER, 1 + 1j, "negative mirrors; it reads as a pair", multiplies=True
    )
    pivot: Property[Pair] = _common(
        arg_types.PAIR,
        None,
        "from the top left of its box; by default the centre, or a group's or path's origin",
    )
    opacity: Property[float] = _common(arg_types.SHARE, 1.0, "of it and its children as a whole")
    visible: Property[bool] = _common(arg_types.TRUTH, True, "false hides its children too", is_stepped=True)
    z: Property[float] = _common(
        arg_types.NUMBER, 0.0, "order among its siblings; below 0 is behind its parent"
    )
    tint: Property[Color] = _common(arg_types.COLOR, WHITE, "multiplies its colours")
    brightness: Property[float] = _common(arg_types.SIZE, 1.0, "multiplies its colours; 0 is a silhouette")
    blur: Property[float] = _common(arg_types.SIZE, 0.0, "the Gaussian's standard deviation, in world units")
    shadow: Property[Pair] = _common(arg_types.PAIR_OR_NUMBER, 0j, "the offset of a soft drop shadow")
    shadow_color: Property[Color] = _common(arg_types.COLOR, Color(0.0, 0.0, 0.0, 0.4), "the shadow's colour")
    glow: Property[float] = _common(arg_types.SIZE, 0.0, "how far a halo reaches")
    glow_color: Property[Color] = _common(
        arg_types.COLOR, CLEAR, "the halo's colour; with none, its own colours"
    )
    blend: Property[str] = _common(arg_types.one_of(*BLENDS), "normal", "how it meets what is behind")
    clip: Property[Node | None] = _common(
        arg_types.NODE, None, "it shows only inside this node's shape, which may be hidden"
    )
    depth: Property[float] = _common(
        arg_types.POSITIVE, 1.0, "its distance on the multiplane stand; children inherit it"
    )
    parallax: Property[float] = _common(
        arg_types.NUMBER, 1.0, "its share of the camera's moves; 0 is in frame pixels"
    )
    world: Property[Pair] = _common(arg_types.PAIR, None, "its pivot in the world", read_only=True)
    world_angle: Property[float] = _common(arg_types.ANGLE, None, "its angle in the world", read_only=True)
    bounds: Property[tuple[float, ...]] = _common(
        ArgType("a list", (types.list_of(types.NUMBER),)),
        None,
        "[x, y, width, height] of it and its children in the world",
        read_only=True,
    )
    # The logarithm of its stretch, turned by twice its angle, so that squashes simply add.
    squash = Internal(0j, mix)
    # The point of its parent from which its `at` is measured, where that is not the pivot.
    origin = Internal(0j)
    # What it is scaled by besides `scale`, as a puppet is to reach its `height`.
    unit = Internal(1.0)

    def derive_at(self) -> Pair:
        return complex(self.x, self.y)

    def derive_pivot(self) -> Pair:
        return sum(self.box()) / 2

    def derive_world(self) -> Pair:
        return world_from_parent(self.pose, self.node).apply(place_in_parent(self.pose, self.node))

    def derive_world_angle(self) -> float:
        outer = world_from_parent(self.pose, self.node)
        return cmath.phase(outer.apply(cmath.rect(1, self.angle)) - outer.apply(0j))

    def derive_bounds(self) -> tuple[float, ...] | None:
        pose, waiting = self.pose, [self.node]
        corners: list[Pair] = []
        while waiting:
            node = waiting.pop()
            waiting.extend(pose.children(node))
            if node.kind.has_box:
                corners += placed(node, pose).world_corners()
        return box_around(as_points(corners or [self.world]))

    def world_corners(self) -> list[Pair]:
        """Points in the world that span what it draws itself."""
        return list(map(world_from_art(self.pose, self.node).apply, corners_of(self.box())))

    def pictures_to_load(
        self, viewport: Viewport
    ) -> tuple[Hashable, list[Callable[[], Iterable[Part]]]] | None:
        """For a live show to load ahead: a key that its look-alikes share, and what gives each cel."""
        return None


COMMON = tuple(each.parameter for each in vars(Placed).values() if isinstance(each, Property))
SQUASH, ORIGIN, UNIT = Placed.squash.name, Placed.origin.name, Placed.unit.name


def placed(node: Node, pose: Pose) -> Placed[Any]:
    """For a node whose kind `is_placed`."""
    return cast("Placed[Any]", node.kind.state(node, pose))


@dataclass(frozen=True)
class RestingPose:
    """Reads a pose as it would be with no motion under way, and without one of their results."""

    pose: Pose
    without: str = ""

    def read(self, node: Node, name: str) -> Any:
        value = self.pose.resting(node, name)
        if name == "scale":  # A figure may start to move while it grows from nothing.
            return complex(value.real or 1e-3, value.imag or 1e-3)
        return value - self.pose.result(node, name, self.without) if self.without else value


def place_in_parent(pose: Pose | RestingPose, node: Node) -> Pair:
    origin: Pair = pose.read(node, ORIGIN)
    return complex(pose.read(node, "x"), pose.read(node, "y")) + origin


def parent_from_node(pose: Pose | RestingPose, node: Node) -> Matrix:
    read = pose.read
    scale = read(node, "scale") * read(node, UNIT)
    return axes_at(place_in_parent(pose, node), read(node, "angle"), scale, read(node, SQUASH))


def axes(angle: Any, scale: Any, squash: Any) -> tuple[Any, Any]:
    """Where a node's x and y axes point in its parent: scaled, turned, then squashed. Numbers or arrays."""
    rotor = np.exp(1j * angle)
    across, down = rotor * scale.real, 1j * rotor * scale.imag
    if not np.any(squash):
        return across, down
    strength = np.minimum(np.abs(squash), 30)
    along, mirrored = np.cosh(strength), np.sinh(strength) * np.exp(1j * np.angle(squash))
    return along * across + mirrored * np.conj(across), along * down + mirrored * np.conj(down)


def axes_at(place: Pair, angle: float, scale: Pair, squash: Pair | None) -> Matrix:
    """`axes` of one node, as a matrix. Without a squash, plain arithmetic is ten times as fast as numpy's."""
    if squash:
        across, down = map(complex, axes(angle, scale, squash))
        return Matrix(across.real, down.real, place.real, across.imag, down.imag, place.imag)
    cos, sin, wide, tall = math.cos(angle), math.sin(angle), scale.real, scale.imag
    return Matrix(cos * wide, 0 - sin * tall, place.real, sin * wide, cos * tall, place.imag)


def world_from_parent(pose: Pose, node: Node) -> Matrix:
    """From the coordinates in which the node's `at` is measured."""
    return pose.world_from_inside(pose.parent(node))


def world_from_art(pose: Pose, node: Node) -> Matrix:
    """From the coordinates in which its box and its `pivot` are measured."""
    return pose.world_from_node(node) @ Matrix.placing(-pose.read(node, "pivot"))


def inverse_of(matrix: Matrix) -> Matrix:
    """Of a node's placement."""
    if abs(matrix.determinant) < 1e-18:
        raise Fault(
            "a node here is scaled to nothing, so it has no place", "give it a scale other than 0 first"
        )
    return matrix.inverse()


def decompose(matrix: Matrix, scale: Pair) -> tuple[float, Pair, Pair]:
    """The angle, scale and squash whose `axes` are those of the matrix; the scale keeps its proportions."""
    if matrix.determinant * scale.real * scale.imag < 0:
        scale = -scale.conjugate()
    across, down = complex(matrix.xx, matrix.yx) / scale.real, complex(matrix.xy, matrix.yy) / scale.imag
    turning, mirroring = (across - 1j * down) / 2, (across + 1j * down) / 2
    strength = math.atanh(min(abs(mirroring) / abs(turning), 1 - 1e-15))
    squash = cmath.rect(strength, cmath.phase(mirroring * turning)) if strength > 1e-12 else 0j
    return cmath.phase(turning), scale * abs(turning) / math.cosh(strength), squash


def corners_of(box: Box) -> list[Pair]:
    low, high = box
    return [low, complex(high.real, low.imag), high, complex(low.real, high.imag)]


def box_around(points: Floats) -> tuple[float, ...]:
    """As `bounds` gives it, for n × 2 points."""
    return (*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())


def box_of(size: Pair) -> Box:
    return 0j, complex(max(0.0, size.real), max(0.0, size.imag))


def needs(*choices: str, argument: str = "target") -> Callable[[CompileContext], None]:
    """A check that refuses a node, such as a scene, that has none of these properties."""

    def check(context: CompileContext) -> None:
        if isinstance(node := context[argument], Node):
            with placed_at(context.where(argument)):
                having(node, *choices)

    return check


def having(node: Node, *choices: str) -> Node:
    """What `needs` checks, for a node that is known only while the film runs."""
    if not any((found := node.property(name)) and not found.read_only for name in choices):
        hint = "give it a sprite, a shape or a group"
        raise Fault(f"this cannot be done to `{node}`, which is not drawn", hint)
    return node
