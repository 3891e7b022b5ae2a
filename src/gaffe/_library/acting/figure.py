"""A figure as a motion finds it: its limbs by name, and where they rest."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean
from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.puppets.found_skeleton import FINDING_HINT
from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.puppet import PUPPET, joints_of
from gaffe._model.placement import (
    RestingPose,
    inverse_of,
    parent_from_node,
    place_in_parent,
    world_from_parent,
)
from gaffe._rig.retargeting import anatomy
from gaffe._score.protocols import Pose
from gaffe._score.score import Node

# Of a figure that is drawn from the front: "1" or "-1" once it has turned to the right or the left.
# It is a string because facing is never mixed.
HEADING = "internal heading"
NO_JOINTS = "has no joints to move"


class Limb(NamedTuple):
    """Numbers of joints. One that the puppet lacks at its `end` is a mere place; a `middle` may be None.

    `side` is that of its name, 1 for left, and `out` is 1 if it starts ahead of the figure's middle, else -1.
    """

    top: int
    middle: int | None
    end: int
    side: int
    out: int


class Skeleton(NamedTuple):
    """`body` holds the joints; it is `who`, or the puppet inside an actor."""

    body: Node
    joints: list[Node]
    anatomy: anatomy.Anatomy


@lru_cache(maxsize=256)
def _recognised(names: tuple[str, ...], parents: tuple[int, ...]) -> anatomy.Anatomy:
    return anatomy.recognise(names, parents, {})


def skeleton_of(who: Node) -> Skeleton:
    """Of several puppets in it, such as a mouse and her scarf, the one with the most limbs."""
    found = []
    for body in who.family():
        if (body is who or body.kind is not JOINT) and any(each.kind is JOINT for each in body.children):
            joints = joints_of(body)
            number: dict[Node | None, int] = {joint: index for index, joint in enumerate(joints)}
            parents = tuple(number.get(joint.parent, -1) for joint in joints)
            found.append(Skeleton(body, joints, _recognised(tuple(each.name for each in joints), parents)))
    if not found or not who.kind.is_placed:
        hint = (
            "name a puppet, with joints in its block or a `skeleton:`; "
            "docs/reference/rig-motion.md lists their names"
        )
        is_drawing = any(each.kind is PUPPET and "picture" in each.given for each in who.family())
        raise Fault(f"`{who}` {NO_JOINTS}", *[FINDING_HINT] * is_drawing, hint)
    return max(found, key=lambda each: len(each.anatomy.limbs))


def other_figures(pose: Pose, besides: Collection[Node]) -> Iterator[Node]:
    """The figures that show, apart from these nodes and what is in them."""
    waiting = [pose.root]
    while waiting:
        node = waiting.pop()
        if node in besides or (node.kind.is_placed and not pose.read(node, "visible")):
            continue
        has_joints = node.kind is not JOINT and any(each.kind is JOINT for each in node.children)
        if has_joints and node.kind.is_placed and skeleton_of(node).body is node:
            yield node
        waiting += pose.children(node)


def is_figure(node: Node) -> bool:
    return (
        node.kind is not JOINT
        and any(each.kind is JOINT for each in node.family())
        and (node.kind is PUPPET or bool(skeleton_of(node).anatomy.limbs))
    )


@dataclass(frozen=True, eq=False)
class Figure:
    """Its joints at rest, in the figure's own space: from its pivot, in its parent's units, with x ahead.

    `direction` is 1 if ahead is the parent's right, else -1. `axes` are those of each joint's parent.
    `upright` leads to the ground's space, which differs only if the figure is tilted or stretched.
    `facing` is the direction that it faces, or 0 for one that is drawn from the front and has not turned.
    `drawn_leg` is from the left hip to the left foot as they are drawn, which usual distances go by.
    """

    who: Node
    skeleton: Skeleton
    at: Pair
    direction: int
    facing: int
    is_frontal: bool
    places: list[Pair]
    parents: list[int]
    axes: list[Matrix]
    upright: Matrix
    arms: list[Limb]
    legs: list[Limb]
    drawn_leg: float
    without: str

    @property
    def joints(self) -> list[Node]:
        return self.skeleton.joints

    @property
    def roots(self) -> list[int]:
        return [joint for joint, parent in enumerate(self.parents) if parent < 0]

    @property
    def head(self) -> int | None:
        found = self.skeleton.anatomy
        return found.head if found.neck is None else found.neck

    @cached_property
    def spine(self) -> list[int]:
        """From the waist up to the chest: the joints that carry the head or the arms, and no leg."""
        top = self.arms[0].top if self.head is None and self.arms else self.head
        pelvis = {each for leg in self.legs for each in anatomy.ancestors(self.parents, leg.top)}
        above = () if top is None else anatomy.ancestors(self.parents, top)
        return [joint for joint in above if joint not in pelvis][::-1]

    @property
    def is_beast(self) -> bool:
        """Whether it goes on all fours."""
        return len(self.legs) > 2

    def length(self, limb: Limb) -> float:
        top, end = self.places[limb.top], self.places[limb.end]
        middle = top if limb.middle is None else self.places[limb.middle]
        return max(abs(middle - top) + abs(end - middle), 1e-6)

    @cached_property
    def size(self) -> float:
        """From its lowest joint to its highest, which for most figures is from the ankles to the chin."""
        heights = [place.imag for place in self.places]
        return max(heights) - min(heights) or max(map(abs, self.places)) or 100.0

    @cached_property
    def leg(self) -> float:
        """The length of its shortest leg, or what one would be."""
        return min(map(self.length, self.legs), default=0.4 * self.size)

    @cached_property
    def hips(self) -> Pair:
        tops = [self.places[leg.top] for leg in self.legs] or [self.places[0]]
        return sum(tops) / len(tops)

    @cached_property
    def soles(self) -> Pair:
        """The middle of the ground that it stands on. A pivot just under its ankles is taken to be there."""
        low = max(place.imag for place in self.places[: len(self.joints)])
        low = max((self.places[leg.end].imag for leg in self.legs), default=low)
        return complex(self.hips.real, 0.0 if 0 <= -low < 0.7 * self.leg else low + 0.08 * self.leg)

    @cached_property
    def front(self) -> float:
        """How far its trunk and head stand out ahead of its pivot."""
        tops = [limb.top for limb in (*self.arms, *self.legs)]
        return max(self.places[joint].real for joint in (0, *self.spine, *tops))

    def splay(self, leg: Limb) -> float:
        """How far the foot stands outside its hip, in leg lengths."""
        return leg.out * (self.places[leg.end] - self.places[leg.top]).real / self.length(leg)

    @property
    def knee_ahead(self) -> float:
        """Stubby legs would crumple, so their knees point mostly at the viewer, and they just get shorter."""
        return 0.35 if self.is_beast or self.leg < 0.27 * self.size else 1.0

    def knee_side(self, leg: Limb) -> float:
        """Where the knee goes in a squat: 1 for ahead. It goes outwards on a figure that is seen head-on."""
        is_astride = not self.is_beast and all(self.splay(each) > 0.2 for each in self.legs)
        return self.knee_ahead * (leg.out if is_astride or (self.is_frontal and not self.is_beast) else 1)

    def own(self, point: Pair) -> Pair:
        """A point of its parent, in the ground's space."""
        way = point - self.at
        return complex(way.real * self.direction, way.imag)

    def turned(self, pose: Pose, direction: int) -> Figure:
        """As it will be once it has turned that way."""
        if self.is_frontal:
            return figure_of(pose, self.who, direction, self.without)
        return replace(figure_of(pose, self.who, 0, self.without), direction=direction, facing=direction)


def figure_of(pose: Pose, who: Node, direction: int = 0, without: str = "") -> Figure:
    """Ahead is `direction`, or else the way that it faces. `without` names a result to leave out."""
    skeleton = body, joints, found = skeleton_of(who)
    resting = RestingPose(pose, without)
    parent_from_body, at = Matrix(), place_in_parent(resting, who)
    for node in body.lineage():
        if node.kind.shifts_children:
            parent_from_body = Matrix.placing(-pose.read(node, "pivot")) @ parent_from_body
        parent_from_body = parent_from_node(resting, node) @ parent_from_body
        if node is who:
            break
    drawn = pose.read(body, "drawn") if body.kind is PUPPET else "right"
    mirror = 1 if parent_from_body.determinant > 0 else -1
    facing = int(pose.read(who, HEADING) or 0) if drawn == "front" else -mirror if drawn == "left" else mirror
    direction = direction or facing or mirror
    unit = math.hypot(parent_from_body.xy, parent_from_body.yy)
    own_from_body = Matrix.placing(0j, complex(unit * direction * mirror, unit)) @ Matrix.placing(
        -inverse_of(parent_from_body).apply(at)
    )
    ground_from_parent = Matrix.placing(0j, complex(direction, 1)) @ Matrix.placing(-at)

    placed: list[Matrix] = []
    axes: list[Matrix] = []
    for joint, parent in zip(joints, found.parents, strict=True):
        outer = own_from_body if parent < 0 else placed[parent]
        axes.append(outer._replace(dx=0.0, dy=0.0))
        placed.append(outer @ parent_from_node(resting, joint))
    places, parents = [complex(each.dx, each.dy) for each in placed], list(found.parents)
    arms, legs = (_limbs(found, kind, places, parents) for kind in (anatomy.ARM, anatomy.LEG))
    whole = sorted((leg for leg in legs if leg.end < len(joints)), key=lambda leg: -leg.side)
    ends = [joints[each] for leg in whole[:1] for each in (leg.top, leg.end)]
    drawn_at = [complex(resting.read(joint, "x"), resting.read(joint, "y")) for joint in ends]
    return Figure(
        who,
        skeleton,
        at,
        direction,
        facing,
        drawn == "front",
        places,
        parents,
        axes,
        ground_from_parent @ parent_from_body @ own_from_body.inverse(),
        arms,
        legs,
        abs(drawn_at[0] - drawn_at[1]) * unit if ends else 0.0,
        without,
    )


def _limbs(found: anatomy.Anatomy, kind: str, places: list[Pair], parents: list[int]) -> list[Limb]:
    """A limb with no joint at its end gets a place there, which is added to `places` and `parents`."""
    limbs = [limb for limb in found.limbs if limb.kind == kind]
    middle_x = fmean(places[limb.present[0]].real for limb in limbs) if len(limbs) > 1 else places[0].real
    made = []
    for limb in limbs:
        chain = limb.present
        if len(chain) == 1 or limb.joints[2] is None:
            last = chain[-1]
            if beyond := found.descendants(last):
                chain.append(beyond[0])
            else:
                span = max(abs(place - places[0]) for place in places) or 100.0
                places.append(places[last] + (places[last] - places[chain[0]] or 0.5j * span))
                parents.append(last)
                chain.append(len(places) - 1)
        out = 1 if places[chain[0]].real >= middle_x else -1
        made.append(Limb(chain[0], chain[1] if len(chain) > 2 else None, chain[-1], limb.side, out))
    return made


def in_parent_of(pose: Pose, who: Node, world: Pair) -> Pair:
    """A point of the world, in the units of the figure's parent."""
    return inverse_of(world_from_parent(pose, who)).apply(world)


def height_of(pose: Pose, figure: Figure) -> float:
    """From sole to crown as it is posed, in the units of its parent."""
    who = figure.who
    height = abs(in_parent_of(pose, who, 1j * pose.read(who, "bounds")[3]) - in_parent_of(pose, who, 0j))
    return max(height, figure.size)


def place_for(pose: Pose, who: Node, target: Node | Pair) -> Pair:
    """What a figure looks or points at, in its parent's units: a node's pivot, or another figure's head."""
    if not isinstance(target, Node):
        return target
    if is_figure(target):
        _, joints, found = skeleton_of(target)
        head = found.neck if found.head is None else found.head
        target = target if head is None else joints[head]
    return in_parent_of(pose, who, pose.read(target, "world"))


def top_of(pose: Pose, who: Node, node: Node) -> tuple[float, float, float]:
    """The left, the right and the top of a node's bounds, in the units of the figure's parent."""
    x, y, width, height = pose.read(node, "bounds")
    first, second = (
        in_parent_of(pose, who, each) for each in (complex(x, y), complex(x + width, y + height))
    )
    return min(first.real, second.real), max(first.real, second.real), min(first.imag, second.imag)
