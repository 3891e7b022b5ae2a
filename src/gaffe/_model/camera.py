"""The camera, and where it puts each plane of the multiplane stand in the frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Matrix, Pair
from gaffe._model import arg_types
from gaffe._model.location import location_of
from gaffe._model.placement import placed
from gaffe._score.node_state import NodeState, Property
from gaffe._score.protocols import Pose
from gaffe._score.score import Node


class Camera(NodeState[None]):
    x = Property[float](arg_types.NUMBER, None, "the world point at the frame's centre")
    y = Property[float](arg_types.NUMBER, None, meaning="downwards")
    at = Property[Pair](arg_types.PAIR, None, "`x` and `y` together", named=True, halves=("x", "y"))
    angle = Property[float](arg_types.ANGLE, 0.0, "clockwise", named=True)
    zoom = Property[float](arg_types.POSITIVE, None, "frame pixels to a world unit", multiplies=True)
    ambient = Property[Color](arg_types.COLOR, WHITE, "the light where no `light` reaches")

    def derive_at(self) -> Pair:
        return complex(self.x, self.y)

    def derive_x(self) -> float:
        return home(self.pose)[0].real

    def derive_y(self) -> float:
        return home(self.pose)[0].imag

    def derive_zoom(self) -> float:
        return home(self.pose)[1]


def home(pose: Pose) -> tuple[Pair, float]:
    """Where the camera starts: centred, at the least zoom at which the scenery fills the frame."""
    (width, height), picture = pose.frame_size, location_of(pose.location, pose).picture()
    size = picture.size if picture else complex(width, height)
    return size / 2, max(width / size.real, height / size.imag)


def camera_view(pose: Pose, depth: Any, parallax: Any) -> tuple[Any, Any]:
    """For numbers or arrays of planes, frame = view × world + shift. The view is 0 behind the camera."""
    (start, start_zoom), camera = home(pose), Camera(pose.camera, pose)
    closeness = (max(camera.zoom, 1e-9) / start_zoom) ** parallax
    distance = depth - 1 + 1 / closeness
    scale = (distance > 1e-9) * start_zoom / np.maximum(distance, 1e-9)
    view = scale * np.exp(-1j * camera.angle * parallax)
    shift = complex(*pose.frame_size) / 2 - view * (start + (camera.at - start) * parallax)
    return np.where(parallax == 0, 1, view), np.where(parallax == 0, 0, shift)


def plane_of(pose: Pose, node: Node, parent: Node | None = None) -> tuple[float, float]:
    """The depth and parallax that a node has or inherits, from its own parent or from the one given."""
    if not node.kind.is_placed:
        return 1.0, 1.0
    own, outer = placed(node, pose), plane_of(pose, parent or pose.parent(node) or pose.root)
    return outer[0] if own.depth == 1 else own.depth, outer[1] if own.parallax == 1 else own.parallax


def frame_from_plane(pose: Pose, depth: float = 1.0, parallax: float = 1.0) -> Matrix:
    view, shift = map(complex, camera_view(pose, depth, parallax))
    return Matrix(view.real, -view.imag, shift.real, view.imag, view.real, shift.imag)
