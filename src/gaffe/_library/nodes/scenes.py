"""The nodes that hold others or look at them: the film, scenes, groups and the camera."""

from __future__ import annotations

from typing import Any

import numpy as np

from gaffe._base.color import WHITE
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.loading import open_picture
from gaffe._library.regions.scenery import Scenery
from gaffe._model import arg_types
from gaffe._model.placement import POSITION, at_of, placed_kind
from gaffe._score import types
from gaffe._score.declarations import NodeKind, Parameter
from gaffe._score.protocols import CompileContext, Pose
from gaffe._score.score import Node
from gaffe._score.types import ArgType


def _prepare_scenery(context: CompileContext) -> Scenery | None:
    return None if context["scenery"] is None else Scenery(open_picture(context, "scenery"))


def home(pose: Pose) -> tuple[Pair, float]:
    """Where the camera starts: centred, at the least zoom at which the scenery fills the frame."""
    width, height = pose.frame_size
    scenery: Scenery | None = pose.location.prepared
    size = scenery.picture.size if scenery else complex(width, height)
    return size / 2, max(width / size.real, height / size.imag)


def camera_view(pose: Pose, depth: Any, parallax: Any) -> tuple[Any, Any]:
    """For each plane, frame = view × world + shift. The view is 0 for a plane behind the camera."""
    (start, start_zoom), camera = home(pose), pose.camera
    closeness = (max(pose.read(camera, "zoom"), 1e-9) / start_zoom) ** parallax
    distance = depth - 1 + 1 / closeness
    scale = (distance > 1e-9) * start_zoom / np.maximum(distance, 1e-9)
    view = scale * np.exp(-1j * pose.read(camera, "angle") * parallax)
    shift = complex(*pose.frame_size) / 2 - view * (start + (pose.read(camera, "at") - start) * parallax)
    return np.where(parallax == 0, 1, view), np.where(parallax == 0, 0, shift)


def plane_of(pose: Pose, node: Node, parent: Node | None = None) -> tuple[float, float]:
    """The depth and parallax that a node has or inherits, from its own parent or from the one given."""
    if not node.kind.is_placed:
        return 1.0, 1.0
    depth, parallax = pose.read(node, "depth"), pose.read(node, "parallax")
    outer = plane_of(pose, parent or pose.parent(node) or pose.root)
    return outer[0] if depth == 1 else depth, outer[1] if parallax == 1 else parallax


def frame_from_plane(pose: Pose, depth: float = 1.0, parallax: float = 1.0) -> Matrix:
    view, shift = map(complex, camera_view(pose, depth, parallax))
    return Matrix(view.real, -view.imag, shift.real, view.imag, view.real, shift.imag)


SCENERY = Parameter(
    "scenery",
    arg_types.FILE,
    None,
    "the picture behind everything; its pixels are the world's units",
    constant=True,
)
BACKGROUND = Parameter("background", arg_types.PAINT, WHITE, "what shows where nothing is drawn")

FILM = NodeKind(name="film", summary="", parameters=(SCENERY, BACKGROUND), prepare=_prepare_scenery)
SCENE = NodeKind(
    name="scene",
    summary="A member of `anime` with its own nodes, camera and `time`. It stays until the next one enters.",
    example='scene night(background: "navy", enter: iris(0.5s)) { circle moon(30, fill: "ivory"); nop(1s); }',
    parameters=(
        Parameter("scenery", arg_types.FILE, None, "by default, the script's", constant=True),
        Parameter("background", arg_types.PAINT, None, "by default, the script's"),
        Parameter(
            "enter", ArgType("a transition", (types.TRANSITION,)), None, "`cut` by default", constant=True
        ),
    ),
    prepare=_prepare_scenery,
    derived={"background": lambda view: view.pose.read(view.pose.root, "background")},
)
CAMERA = NodeKind(
    name="camera",
    ready_made=True,
    summary="It starts centred, at the least zoom at which the scenery fills the frame.",
    example="to(camera, at: ball.at, zoom: 2, over: 1s);",
    parameters=(
        Parameter("x", arg_types.NUMBER, None, "the world point at the frame's centre"),
        Parameter("y", arg_types.NUMBER, None),
        *POSITION[2:],
        Parameter("zoom", arg_types.POSITIVE, None, "frame pixels to a world unit", multiplies=True),
        Parameter("ambient", arg_types.COLOR, WHITE, "the light where no `light` reaches"),
    ),
    derived={
        "at": at_of,
        "x": lambda view: home(view.pose)[0].real,
        "y": lambda view: home(view.pose)[0].imag,
        "zoom": lambda view: home(view.pose)[1],
    },
)
GROUP = placed_kind(
    name="group",
    summary="Holds other nodes. They are placed from its origin, and turn about its `pivot`.",
    example="group pair(at: (160, 90), angle: time / 1s) { circle a(10, x: -30); circle b(10, x: 30); }",
    shifts_children=True,
)
BUILTINS = (CAMERA, GROUP)
