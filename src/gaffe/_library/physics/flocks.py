"""Flocks. They are simulated in the flock's own coordinates, so moving one carries its members along."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pairs
from gaffe._library.physics.common import TICK_SECONDS, extent, random_generator, safe_inverse, visible_family
from gaffe._library.physics.varying import check_limits, range_in, varied
from gaffe._model import arg_types
from gaffe._model.camera import home
from gaffe._model.placement import Placed
from gaffe._score import types
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import NO_ROW, Node
from gaffe._score.types import ArgType
from gaffe._sim import flocks
from gaffe._sim.flocks import Enclosure, School, Urges

MOST_MEMBERS = 20_000
_STEERING_SECONDS = 4 * TICK_SECONDS - 1e-9
# So many members are measured to find the length of a body, which is this if they have none.
_MEASURED, _USUAL_BODY = 8, 20.0


def _members(flock: Node) -> list[Node]:
    return [child for child in flock.children if child.kind is _MEMBER]


def _fits(other: Node, name: str) -> bool:
    return other.kind.is_placed and other.kind is not FLOCK if name == "bounds" else bool(other.property("x"))


class _Member(Placed[None]):
    """What operations do to a member lies on top of where its flock takes it."""

    def constrain_x(self, x: float) -> float:
        return x + self._steered(0)

    def constrain_y(self, y: float) -> float:
        return y + self._steered(1)

    def constrain_angle(self, angle: float) -> float:
        return angle + self._steered(2)

    def _steered(self, column: int) -> float:
        pose, node, flock = self.pose, self.node, self.node.parent
        if flock is None or flock.row == NO_ROW or pose.parent(node) is not flock:
            return 0.0
        state = Flock(flock, pose)
        return pose.once(flock, state.columns)[column][state.prepared[node.template or node]]


_MEMBER = _Member.declare(name="group", summary="", shifts_children=True)


class Flock(Placed[dict[Node, int]]):
    member = Property[Any](
        ArgType("an actor or a node"), meaning="written in place, facing +x: `fish(20)`", constant=True
    )
    count = Property[int](
        arg_types.whole(0, MOST_MEMBERS), 10, "they are `school[0]` and so on", constant=True
    )
    speed = Property[float](
        varied("a number", types.NUMBER, (0, math.inf)), 80.0, "pixels a second, when cruising", named=True
    )
    wander = Property[float](
        arg_types.SHARE, 0.3, "at 0 they keep together, and at 1 each goes its own way", named=True
    )
    chase = Property[Node | None](arg_types.NODE, None, "a node, or a flock's nearest member", named=True)
    flee = Property[Node | None](
        arg_types.NODE, None, "the same; they dart away when it comes near", named=True
    )
    fence = Property[Node | None](
        arg_types.NODE,
        None,
        "a node to stay inside; by default the scenery or the frame",
        named=True,
        name="bounds",
    )

    def derive_bounds(self) -> None:
        return None

    def school(self) -> School:
        """At the time of the pose, which may lie between two ticks."""
        pose = self.pose
        return pose.once(
            (School, self.node),
            lambda: flocks.swum(pose.simulation(self.node) or self._released(), pose.time),
        )

    def columns(self) -> list[list[float]]:
        """The x, the y and the angle of each member."""
        school = self.school()
        return [column.tolist() for column in (school.places.real, school.places.imag, school.headings)]

    @classmethod
    def prepare(cls, context: CompileContext) -> dict[Node, int]:
        """The number of each member as declared."""
        check_limits(context, FLOCK.parameter["speed"])
        for name in ("chase", "flee", "bounds"):
            other = context[name]
            if other is context.node or (other is not None and not _fits(other, name)):
                hint = "name another node: a sprite, a shape, a group or a flock"
                raise Fault(f"`{name}` cannot be `{other}`", hint, span=context.where(name))
        return {member: number for number, member in enumerate(_members(context.node))}

    def _flock_from_world(self) -> Matrix:
        return safe_inverse(self.pose.world_from_inside(self.node))

    def _pen(self) -> Enclosure:
        """Its `bounds`, or else the scenery or the frame."""
        pose, fence, placed = self.pose, self.fence, self._flock_from_world()
        if fence is None or not _fits(fence, "bounds"):
            low, high = 0j, 2 * home(pose)[0]
        elif fence.kind.has_box:
            low, high = pose.state(fence).box()
            placed = placed @ pose.world_from_node(fence) @ Matrix.placing(-pose.read(fence, "pivot"))
        else:
            x, y, width, height = pose.read(fence, "bounds")
            low, high = complex(x, y), complex(x + width, y + height)
        across, down, half = complex(placed.xx, placed.yx), complex(placed.xy, placed.yy), (high - low) / 2
        return Enclosure(
            placed.apply(low + half),
            complex(half.real * abs(across), half.imag * abs(down)),
            across / abs(across) if across else 1,
            is_round=fence is not None and fence.kind.name in ("circle", "ellipse"),
        )

    def _places(self, other: Node | None) -> Pairs:
        """Of a node, or of a flock's visible members."""
        pose = self.pose
        if other is None or not other.property("x") or (other.kind.is_placed and not pose.is_present(other)):
            return np.empty(0, complex)
        placed = self._flock_from_world()
        if other.kind is not FLOCK:
            return np.array([placed.apply(pose.read(other, "world" if other.kind.is_placed else "at"))])
        places = (
            Flock(other, pose)
            .school()
            .places[[pose.is_present(each) and pose.read(each, "visible") for each in _members(other)]]
        )
        xx, xy, dx, yx, yy, dy = placed @ pose.world_from_inside(other)
        return complex(xx, yx) * places.real + complex(xy, yy) * places.imag + complex(dx, dy)

    def _released(self) -> School:
        """They start around the flock's `at` if it has one, and else all over its pen."""
        count, pen = len(self.prepared), self._pen()
        if "x" in self.node.given or "y" in self.node.given:
            pen = Enclosure(
                0j, min(_USUAL_BODY * math.sqrt(count), pen.half.real, pen.half.imag) * (1 + 1j) * (count > 1)
            )
        return flocks.released(
            self.pose.time, count, _USUAL_BODY, range_in(self.speed), pen, random_generator(self)
        )

    def _body(self) -> float:
        members = [_Member(member, self.pose) for member in _members(self.node)[:_MEASURED]]
        sizes = [extent(list(visible_family(member, Matrix.placing(0j, member.scale)))) for member in members]
        return float(np.mean(sizes or 0)) or _USUAL_BODY

    def simulate(self, school: School | None) -> School:
        if school is None:
            return self._released()._replace(body=self._body())
        if self.pose.time - school.time < _STEERING_SECONDS or not self.prepared:
            return school
        prey, threats = self._places(self.chase), self._places(self.flee)
        urges = Urges(range_in(self.speed), min(max(self.wander, 0), 1), prey, threats, self._pen())
        return flocks.steered(school, self.pose.time, urges)


FLOCK = Flock.declare(
    name="flock",
    summary="Many of one actor, which swim together, keep apart and face their way.",
    example='flock school(ellipse((16, 6), fill: "teal"), count: 20, speed: 60, flee: ball);',
    members=_MEMBER,
    shifts_children=True,
)

BUILTINS = (FLOCK,)
