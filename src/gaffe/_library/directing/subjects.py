"""Measures what a shot has to show of a node: all of it, its head, and its body down to the shot's edge."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.acting.figure import Figure, figure_of, skeleton_of
from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.puppet import PUPPET, Puppet
from gaffe._model.placement import world_from_parent
from gaffe._score.declarations import Box
from gaffe._score.protocols import Pose
from gaffe._score.score import Node

_STAGE = "stage"
# How far a shot reaches from the chin towards the hips.
_DOWN_TO = {"medium": 1.15, "close": 0.4}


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
    waist, body = sum(hips) / len(hips), figure.skeleton.body
    if figure.head is None or body.kind is not PUPPET:
        # Its face may be anywhere above its legs.
        head = whole[0], complex(whole[1].real, waist.imag if figure.legs else whole[1].imag)
    else:
        head = _box(Puppet(body, pose).figure_bounds(figure.joints[figure.head]))
    if abs(head[1] - head[0]) < 1e-6:
        return Subject(whole, whole, whole, gaze, skull)
    chin = complex((head[0] + head[1]).real / 2, head[1].imag)
    arms = [arm.top if shot == "close" or arm.middle is None else arm.middle for arm in figure.arms]
    trunk = [chin + (waist - chin) * _DOWN_TO[shot], *(complex(place(each).real, chin.imag) for each in arms)]
    return Subject(head, box_around([*head, *trunk]), whole, gaze, skull)
