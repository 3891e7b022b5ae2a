"""`view`, which aims the camera at nodes, and `frame`."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.audio.subtitles import SUBTITLES
from gaffe._library.directing.framing import SHOTS, compose, sidestep, tilt
from gaffe._library.directing.subjects import Subject, framed_part, neighbours_of, no_size, subject_of
from gaffe._model import arg_types, timing
from gaffe._model.camera import Camera, home, plane_of
from gaffe._model.curves import Crossfade, mix, mix_above_zero
from gaffe._model.placement import RestingPose, corners_of, inverse_of, parent_from_node, world_from_parent
from gaffe._score import types
from gaffe._score.declarations import Box, DurationRule, Operation, Parameter
from gaffe._score.node_state import NodeState, Property
from gaffe._score.protocols import Copied, Curve, Pose, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType

# The camera stops this far short of the plane at depth 1, however small a subject beyond it is.
_NEAREST = 0.01


def _anchor(pose: Pose, node: Node) -> tuple[Pair, float]:
    """Its place and its scale in the world, without the bob of a motion, which would shake the camera."""
    placed = world_from_parent(pose, node) @ parent_from_node(RestingPose(pose), node)
    return placed.apply(0j), math.sqrt(abs(placed.determinant)) or 1e-9


def _top(subject: Subject) -> Pair:
    low, high = subject.head
    return complex((low + high).real / 2, low.imag)


@dataclass(frozen=True)
class _Followed(Copied):
    """A subject as the shot began, and its anchor then. `crown` is its top, in its skull's units."""

    node: Node
    subject: Subject
    anchor: tuple[Pair, float]
    crown: Pair = 0j

    @staticmethod
    def of(pose: Pose, node: Node, shot: str, follows: bool) -> _Followed:
        subject, crown = subject_of(pose, node, shot), 0j
        if follows and subject.skull:
            crown = inverse_of(pose.world_from_node(subject.skull)).apply(_top(subject))
        return _Followed(
            node, subject if follows else replace(subject, skull=None), _anchor(pose, node), crown
        )

    def now(self, pose: Pose) -> Subject:
        (was, old), (place, new) = self.anchor, _anchor(pose, self.node)

        def moved(low: Pair, high: Pair) -> tuple[Pair, Pair]:
            return place + (low - was) * new / old, place + (high - was) * new / old

        subject = self.subject
        return replace(
            subject, head=moved(*subject.head), body=moved(*subject.body), whole=moved(*subject.whole)
        )


@dataclass(frozen=True)
class _Aim(Copied):
    subjects: tuple[_Followed, ...]
    shot: str
    free: tuple[float, float]
    # In frame pixels, to the right.
    aside: float = 0.0

    def clear_of(self, pose: Pose, others: Sequence[Subject]) -> _Aim:
        """Moved aside, if that keeps part of another figure from showing at the frame's edge."""
        subjects, frame, roll = (
            [each.subject for each in self.subjects],
            complex(*pose.frame_size),
            self._roll(pose),
        )
        center, scale = compose(subjects, self.shot, frame, self.free, roll)

        def sides(*boxes: Box) -> tuple[float, float]:
            xs = [((corner - center) / roll).real for box in boxes for corner in corners_of(box)]
            return frame.real / 2 + scale * min(xs), frame.real / 2 + scale * max(xs)

        own = sides(*(each.body for each in subjects))

        def head_of(other: Subject) -> tuple[float, float]:
            """One that the frame's top cuts is cut wherever it shows."""
            left, right = sides(other.head)
            if scale * ((_top(other) - center) / roll).imag >= -frame.imag / 2:
                return left, right
            return (-math.inf, right) if left < own[0] else (left, math.inf)

        heads, wholes = [head_of(each) for each in others], [sides(each.whole) for each in others]
        return replace(self, aside=sidestep(own, heads, wholes, frame.real))

    def _roll(self, pose: Pose) -> Pair:
        return cmath.rect(1, Camera(pose.camera, pose).angle * plane_of(pose, self.subjects[0].node)[1])

    def camera(self, pose: Pose) -> dict[str, float]:
        """Undoes `camera_view` for the plane of the first subject."""
        depth, parallax = plane_of(pose, self.subjects[0].node)
        if parallax == 0:
            raise Fault(f"`{self.subjects[0].node}` does not move with the camera", "its `parallax` is 0")
        roll = self._roll(pose)
        subjects = [each.now(pose) for each in self.subjects]
        center, scale = compose(subjects, self.shot, complex(*pose.frame_size), self.free, roll)
        height, tilts = pose.frame_size[1], []
        for followed, subject in zip(self.subjects, subjects, strict=True):
            if subject.skull:
                lift = _top(subject) - pose.world_from_node(subject.skull).apply(followed.crown)
                ys = [height / 2 + scale * ((each - center) / roll).imag for each in corners_of(subject.head)]
                tilts.append(tilt(scale * (lift / roll).imag, (min(ys), max(ys)), height, self.free))
        # Of several heads, the one that is highest above its room leads.
        center += roll * complex(self.aside, -max(tilts, default=0)) / scale
        start, start_zoom = home(pose)
        distance = start_zoom / scale - (depth - 1)
        distance = max(distance, _NEAREST) if depth > 1 else distance
        at = start + (center - start) / parallax
        closeness = math.exp(max(-20.0, min(20.0, -math.log(distance) / parallax)))
        return {"x": at.real, "y": at.imag, "zoom": start_zoom * closeness}


@dataclass(frozen=True)
class _Following(Curve):
    aim: _Aim
    name: str

    def at(self, progress: float, pose: Pose) -> float:
        return pose.once(("view", id(self.aim)), lambda: self.aim.camera(pose))[self.name]


@dataclass(frozen=True)
class _Fixed(Curve):
    value: float

    def at(self, progress: float, pose: Pose) -> float:
        return self.value


def _dolly(start: float, end: float, motion: float) -> float:
    """The frame's width changes evenly, so what is in both the first and the last frame stays in."""
    return 1 / mix_above_zero(1 / start, 1 / end, motion)


def _free_of_subtitles(pose: Pose) -> tuple[float, float]:
    top, bottom = 0.0, float(pose.frame_size[1])
    for node in (*pose.root.children, *pose.scene.children):
        if node.kind is SUBTITLES and pose.read(node, "visible") and not pose.read(node, "parallax"):
            _, y, _, height = pose.read(node, "bounds")
            if 2 * y + height > pose.frame_size[1]:
                bottom = min(bottom, y)
            else:
                top = max(top, y + height)
    return top, bottom


def _view(op: RunningOperation) -> None:
    pose, shot = op.pose, op["shot"]
    subjects = (_Followed.of(pose, each, shot, op["follow"]) for each in op["subject"])
    aim = _Aim(tuple(subjects), shot, _free_of_subtitles(pose))
    if shot in ("medium", "close"):
        aim = aim.clear_of(pose, neighbours_of(pose, op["subject"]))
    for name, value in aim.camera(pose).items():
        if not op.length:
            op.set(pose.camera, name, value)
        if op.length or op["follow"]:
            goal = _Following(aim, name) if op["follow"] else _Fixed(value)
            move = Crossfade(op.base(pose.camera, name), goal, op.ease, _dolly if name == "zoom" else mix)
            op.drive(pose.camera, name, move, then=goal if op["follow"] else None)


def _subjects(given: Node | tuple[Node, ...]) -> tuple[Node, ...]:
    nodes = (given,) if isinstance(given, Node) else given
    if not nodes:
        raise Fault("this list is empty, so there is nothing to view", "list the nodes: `[al, bo]`")
    for node in nodes:
        # A group may yet get a size, from what is attached to it.
        if not framed_part(node).kind.is_placed:
            raise no_size(node)
    return nodes


class Frame(NodeState[None]):
    size = Property[Pair](arg_types.PAIR, None, "its width and height in pixels", read_only=True)
    center = Property[Pair](arg_types.PAIR, None, "half of that", read_only=True)

    def derive_size(self) -> Pair:
        return complex(*self.pose.frame_size)

    def derive_center(self) -> Pair:
        return self.size / 2


BUILTINS = (
    Frame.declare(
        name="frame",
        ready_made=True,
        summary="The frame, whose size `--size` may change.",
        example="to(ball, at: frame.center, over: 1s);",
    ),
    Operation(
        name="view",
        summary="Aims the camera at nodes, in a frame of any shape. With no length it is a cut.",
        example='view(ball, "wide"); view(ball, "close", over: 1s);',
        parameters=(
            Parameter(
                "subject",
                ArgType("a node or a list of them", (types.NODE, types.list_of(types.NODE)), _subjects),
                meaning="what to frame",
            ),
            Parameter(
                "shot",
                arg_types.one_of(*SHOTS),
                "full",
                "`medium` is from the waist up, and `close` is head and shoulders",
            ),
            *timing.LASTING,
            Parameter("follow", arg_types.TRUTH, False, "keeps the framing as the subject moves", named=True),
        ),
        duration_rule=DurationRule.GIVEN_OR_INSTANT,
        start=_view,
    ),
)
