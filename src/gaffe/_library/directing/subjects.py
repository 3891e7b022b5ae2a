"""Measures what a shot has to show of a node: all of it, its head, and its body down to the shot's edge."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.acting.figure import Figure, figure_of, other_figures, skeleton_of
from gaffe._library.puppets.face import face_of
from gaffe._library.puppets.joints import JOINT, place_of
from gaffe._library.puppets.puppet import PUPPET, Puppet
from gaffe._model.camera import plane_of
from gaffe._model.placement import world_from_parent
from gaffe._score.declarations import Box
from gaffe._score.protocols import Pose
from gaffe._score.score import Node

_STAGE = "stage"
# How far a shot reaches from the chin towards the hips.
_DOWN_TO = {"medium": 1.15, "close": 0.4}
# As shares of the span of a face's eyes and mouth.
_CHIN_BELOW_MOUTH, _CHIN_BELOW_EYES = 0.35, 1.0


@dataclass(frozen=True)
class Subject:
    """Boxes in the world. `head` is never cut or covered; `body` may run to the frame's edge.

    `gaze` is 1 if it looks to the right, -1 to the left, and otherwise 0. `skull` carries a figure's head.
    """

    head: Box
    body: Box
    whole: Box
    gaze: int = 0
    skull: Node | None = None


def box_around(points: Iterable[Pair]) -> Box:
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def _box(bounds: tuple[float, ...]) -> Box:
    x, y, width, height = bounds
    return complex(x, y), complex(x + width, y + height)


def no_size(node: Node) -> Fault:
    return Fault(
        f"`{node}` has no size, so there is nothing to view",
        "name something that is drawn; to aim at a point, write `set(camera, at: ...)`",
    )


def framed_part(node: Node) -> Node:
    """A set is endless, so its `stage` stands for it."""
    stages = (each for each in node.family() if each.name == _STAGE and each.kind.has_box)
    return next(stages, node) if node.actor else node


def _lone_figure(pose: Pose, node: Node) -> Figure | None:
    """None for a thing, and for a group of several figures."""
    if node.kind is JOINT or not any(each.kind is JOINT for each in node.family()):
        return None
    body = skeleton_of(node).body
    others = (each for each in node.family() if each.kind is PUPPET and body not in each.lineage())
    return None if any(others) else figure_of(pose, node)


def _features(pose: Pose, body: Node, skull: Node) -> list[Pair]:
    """The places of the eyes and the mouth in the world; none without a face."""
    if (face := face_of(body)) is None:
        return []
    (eyes, mouth), world_from_skull = face.prepared, pose.world_from_node(skull)
    return [world_from_skull.apply(each - place_of(skull)) for each in (*eyes, mouth) if each is not None]


def _head(pose: Pose, figure: Figure, whole: Box, waist: Pair) -> Box:
    body, skull = figure.skeleton.body, figure.joints[figure.head or 0]
    features = _features(pose, body, skull)
    if figure.head is not None and body.kind is PUPPET:
        head = _box(Puppet(body, pose).figure_bounds(skull))
        # On a figure with no real neck, such as a star, the joint of that name may not carry the face.
        if box_around([*head, *features]) == head:
            return head
    # Then the head is all that is above the chin, which without a face may be as low as the hips.
    chin = waist.imag if figure.legs else whole[1].imag
    if len(features) > 1:
        low, high = box_around(features)
        below = _CHIN_BELOW_MOUTH if len(features) > 2 else _CHIN_BELOW_EYES
        chin = min(whole[1].imag, high.imag + below * abs(high - low))
    return whole[0], complex(whole[1].real, chin)


def neighbours_of(pose: Pose, nodes: Sequence[Node]) -> list[Subject]:
    """The other figures that show on the plane of the first of these."""
    plane = plane_of(pose, nodes[0])
    others = (each for each in other_figures(pose, nodes) if plane_of(pose, each) == plane)
    return [subject_of(pose, each, "close") for each in others if any(pose.read(each, "bounds")[2:])]


def subject_of(pose: Pose, node: Node, shot: str) -> Subject:
    part = framed_part(node)
    whole = _box(pose.read(part, "bounds"))
    if abs(whole[1] - whole[0]) < 1e-6:
        raise no_size(node)
    if (figure := _lone_figure(pose, part)) is None:
        return Subject(whole, whole, whole)
    gaze = figure.facing * (1 if world_from_parent(pose, part).xx > 0 else -1)
    skull = figure.joints[figure.head or 0]
    if shot not in _DOWN_TO:
        return Subject(whole, whole, whole, gaze, skull)

    def place(joint: int) -> Pair:
        world: Pair = pose.read(figure.joints[joint], "world")
        return world

    hips = [place(leg.top) for leg in figure.legs] or [(whole[0] + whole[1]) / 2]
    waist = sum(hips) / len(hips)
    head = _head(pose, figure, whole, waist)
    if abs(head[1] - head[0]) < 1e-6:
        return Subject(whole, whole, whole, gaze, skull)
    chin = complex((head[0] + head[1]).real / 2, head[1].imag)
    arms = [arm.top if shot == "close" or arm.middle is None else arm.middle for arm in figure.arms]
    trunk = [chin + (waist - chin) * _DOWN_TO[shot], *(complex(place(each).real, chin.imag) for each in arms)]
    return Subject(head, box_around([*head, *trunk]), whole, gaze, skull)
