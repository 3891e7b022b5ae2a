"""The properties that all nodes share, and the arithmetic of placing one."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from gaffe._base.color import CLEAR, WHITE, Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Floats, Matrix, Pair, angle_of, as_points
from gaffe._model import arg_types
from gaffe._model.curves import mix
from gaffe._model.parts import Part
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.expressions import Circle
from gaffe._score.node_state import Internal, NodeState, Prepared, Property
from gaffe._score.protocols import CompileContext, Pose, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

BLENDS = ("normal", "add", "multiply", "screen")


# The points of a box, as shares of its width and height.
ANCHORS = {
    "top_left": 0j,
    "top": 0.5 + 0j,
    "top_right": 1 + 0j,
    "left": 0.5j,
    "center": 0.5 + 0.5j,
    "right": 1 + 0.5j,
    "bottom_left": 1j,
    "bottom": 0.5 + 1j,
    "bottom_right": 1 + 1j,
}

# A stronger one would overflow.
MOST_SQUASH = 30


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
    anchor: Property[str | None] = _common(
        arg_types.one_of(*ANCHORS),
        None,
        "in place of `pivot`: keeps the pivot at this point of its box, as that changes",
        constant=True,
        gives_way=True,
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
    clip_mode: Property[str] = _common(
        arg_types.one_of("shape", "alpha", "outside"),
        "shape",
        "`alpha` honours the clip's paint, opacity and blur; `outside` keeps what its shape leaves",
        gives_way=True,
    )
    depth: Property[float] = _common(
        arg_types.POSITIVE, 1.0, "its distance on the multiplane stand; children inherit it"
    )
    parallax: Property[float] = _common(
        arg_types.NUMBER, 1.0, "its share of the camera's moves; 0 is in frame pixels"
    )
    world: Property[Pair] = _common(arg_types.PAIR, None, "its pivot in the world", read_only=True)
    world_angle: Property[float] = _common(arg_types.ANGLE, None, "its angle in the world", read_only=True)
    box_size: Property[Pair] = _common(
        arg_types.PAIR,
        None,
        "its own width and height, before its transform; a group's holds its visible children",
        name="box",
        read_only=True,
        gives_way=True,
    )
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
    # While an effect hides it, it still counts in a row, a column or a group's box.
    keeps_room = Internal(False)

    def derive_at(self) -> Pair:
        return complex(self.x, self.y)

    def derive_pivot(self) -> Pair:
        return sum(self.box()) / 2

    def derive_box(self) -> Pair:
        low, high = own_box(self.node, self.pose)
        return high - low

    def derive_world(self) -> Pair:
        return world_from_parent(self.pose, self.node).apply(place_in_parent(self.pose, self.node))

    def derive_world_angle(self) -> float:
        outer = world_from_parent(self.pose, self.node)
        return angle_of(outer.apply(cmath.rect(1, self.angle)) - outer.apply(0j))

    def derive_bounds(self) -> tuple[float, ...] | None:
        pose, waiting = self.pose, [self.node]
        corners: list[Pair] = []
        while waiting:
            node = waiting.pop()
            waiting.extend(pose.children(node))
            if node.kind.has_box:
                corners += placed(node, pose).world_corners()
        return box_around(as_points(corners or [self.world]))

    @classmethod
    def takes_room(cls, node: Node) -> bool:
        """Whether it counts in the box of a group, and has a place in a row or a column."""
        return not node.kind.in_world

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
KEEPS_ROOM = Placed.keeps_room.name


def placed(node: Node, pose: Pose) -> Placed[Any]:
    """For a node whose kind `is_placed`."""
    return cast("Placed[Any]", node.kind.state(node, pose))


def takes_room(node: Node) -> bool:
    return issubclass(state := node.kind.state, Placed) and state.takes_room(node)


def fills_room(node: Node, pose: Pose) -> bool:
    """Of one that `takes_room`: whether it does so now."""
    return bool(pose.read(node, "visible") or pose.read(node, KEEPS_ROOM))


def own_box(node: Node, pose: Pose) -> Box:
    """Measured as its `pivot` is. A node with no box of its own has the one around its visible children."""
    return _box_if_any(node, pose) or (0j, 0j)


def _box_if_any(node: Node, pose: Pose) -> Box | None:
    if node.kind.has_box:
        return pose.state(node).box()
    with measuring(node):
        return pose.once((own_box, node), lambda: _box_of_children(node, pose))


def _box_of_children(node: Node, pose: Pose) -> Box | None:
    corners: list[Pair] = []
    for child in pose.children(node):
        if takes_room(child) and fills_room(child, pose) and (box := _box_if_any(child, pose)):
            node_from_art = parent_from_node(pose, child) @ Matrix.placing(-pose.read(child, "pivot"))
            corners += map(node_from_art.apply, corners_of(box))
    if not corners:
        return None
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


@contextmanager
def measuring(holder: Node) -> Iterator[None]:
    """For reading a node's children to find its box. If they wait for that box, the message says so."""
    try:
        yield
    except Circle as circle:
        if not circle.message.startswith("the layout"):
            circle.message = f"the layout of `{holder}` depends on itself; {circle.message}"
            circle.hints = (f"the children of `{holder}` cannot take their size or place from its box",)
        raise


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
    place = complex(read(node, "x"), read(node, "y")) + read(node, ORIGIN)
    return axes_at(place, read(node, "angle"), read(node, "scale") * read(node, UNIT), read(node, SQUASH))


def axes_at(place: Pair, angle: float, scale: Pair, squash: Pair | None) -> Matrix:
    """A node's axes in its parent: scaled, turned, squashed, and then moved to `place`."""
    cos, sin, wide, tall = math.cos(angle), math.sin(angle), scale.real, scale.imag
    if not squash:
        # A named tuple's own constructor would take as long as the arithmetic.
        return tuple.__new__(
            Matrix, (cos * wide, 0 - sin * tall, place.real, sin * wide, cos * tall, place.imag)
        )
    strength = min(abs(squash), MOST_SQUASH)
    along, mirrored = math.cosh(strength), cmath.rect(math.sinh(strength), angle_of(squash))
    across, down = (
        along * axis + mirrored * axis.conjugate()
        for axis in (complex(cos, sin) * wide, complex(-sin, cos) * tall)
    )
    return Matrix(across.real, down.real, place.real, across.imag, down.imag, place.imag)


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
    """The angle, scale and squash whose axes are those of the matrix; the scale keeps its proportions."""
    if matrix.determinant * scale.real * scale.imag < 0:
        scale = -scale.conjugate()
    across, down = complex(matrix.xx, matrix.yx) / scale.real, complex(matrix.xy, matrix.yy) / scale.imag
    turning, mirroring = (across - 1j * down) / 2, (across + 1j * down) / 2
    strength = math.atanh(min(abs(mirroring) / abs(turning), 1 - 1e-15))
    squash = cmath.rect(strength, angle_of(mirroring * turning)) if strength > 1e-12 else 0j
    return angle_of(turning), scale * abs(turning) / math.cosh(strength), squash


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
