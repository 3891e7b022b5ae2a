"""Joints: places in a picture that turn all that lies beyond them."""

from __future__ import annotations

from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.puppets.limbs import PULLS, Pulled, posed_angle, pulled, turned
from gaffe._model import arg_types
from gaffe._model.operators import NEGATE, Range
from gaffe._model.placement import (
    ORIGIN,
    Placed,
    place_in_parent,
    world_from_parent,
)
from gaffe._rig import ik
from gaffe._score import types
from gaffe._score.declarations import TICK
from gaffe._score.expressions import Apply, Constant, Read
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node
from gaffe._score.types import ArgType
from gaffe._sim import springs


def place_of(joint: Node) -> Pair:
    """Where a joint was declared, in its picture's pixels. It serves before the joint is prepared."""
    place = 0j
    for name, axis in (("x", 1), ("y", 1j)):
        given = joint.given.get(name)
        if isinstance(given, Constant):
            place += given.value * axis
        elif given is not None:
            hint = "give the place where it is drawn, and move it from there with `bind`"
            raise Fault(f"the place of `{joint}` must be known before the film runs", hint, span=given.span)
    return place


def declared_z(joint: Node) -> float:
    """0 unless it is a constant."""
    return float(z.value) if isinstance(z := joint.given.get("z"), Constant) else 0.0


def _limits(limits: Range) -> Range:
    if not limits.start <= limits.end:
        raise Fault("these limits run backwards", "write the lesser angle first: `-150deg..0deg`")
    return Range(float(limits.start), float(limits.end))


class _Sprung(NamedTuple):
    """`bone` leads from the joint to the weight that it swings, in its own coordinates."""

    bone: Pair
    swing: springs.Swing


class Joint(Pulled, Placed[Pair]):
    x = Property[float](arg_types.NUMBER, 0.0, "its place in the picture's pixels")
    y = Property[float](arg_types.NUMBER, 0.0, meaning="downwards")
    limits = Property[Range | None](
        ArgType("a range of angles", (types.range_of(types.ANGLE),), _limits),
        None,
        "the least and greatest `angle`, whatever turns it",
        named=True,
    )
    spring = Property[float](arg_types.SHARE, 0.0, "0 is stiff and 1 floppy: it lags and settles", named=True)

    @classmethod
    def simulates(cls, node: Node) -> bool:
        return "spring" in node.given or "spring" in node.animated

    @classmethod
    def prepare(cls, context: CompileContext) -> Pair:
        joint, parent, span = context.node, context.node.parent, context.span
        if parent is not None and parent.kind is JOINT:
            context.assume(ORIGIN, -place_of(parent))
        elif parent is not None and parent.kind.is_placed and not parent.kind.shifts_children:
            pivot = Read(types.PAIR, span, (Constant(types.NODE, span, parent),), "pivot")
            joint.given.setdefault(ORIGIN, Apply(types.PAIR, span, NEGATE, (pivot,)))
        return place_of(joint)

    def constrain_angle(self, angle: float) -> float:
        """Its spring's lag is added to what operations make; a reach takes over from that, within limits."""
        pose, joint = self.pose, self.node
        if sprung := pose.simulation(joint):
            angle += sprung.swing.lag
        elif self.spring and not self.simulates(joint):
            raise Fault(
                f"`{joint}` was declared without a spring", "declare it with `spring: 0` to change that later"
            )
        limits = self.limits
        if pulls := self.pulls:
            angle = pulled(pose, joint, ik.within(angle, limits or ik.FREE), pulls)
        return ik.within(angle, limits) if limits else angle

    def _bone(self) -> Pair:
        """To the farthest joint beyond it, else to the middle of what rides on it, else straight on."""
        joint, here = self.node, place_of(self.node)
        if bone := max((place_of(each) - here for each in joint.family() if each.kind is JOINT), key=abs):
            return bone
        x, y, width, height = self.bounds
        world_from_joint = self.pose.world_from_node(joint)
        if (width or height) and world_from_joint.determinant:
            middle = world_from_joint.inverse().apply(complex(x + width / 2, y + height / 2))
            if abs(middle) > 1:
                return middle
        return here - place_of(joint.parent) if joint.parent and joint.parent.kind is JOINT else 0j

    def simulate(self, sprung: _Sprung | None) -> _Sprung:
        pose, joint = self.pose, self.node
        outer, place = world_from_parent(pose, joint), place_in_parent(pose, joint)
        if sprung is None:
            return _Sprung(self._bone(), springs.Swing(outer, place))
        if sprung.swing == (outer, place, 0.0, 0.0, 0.0):  # It is at rest, and nothing has moved it.
            return sprung
        bone = turned(pose, joint, posed_angle(pose, joint)).apply(sprung.bone)
        swing = springs.step(sprung.swing, outer, place, bone, self.spring, float(TICK))
        return _Sprung(sprung.bone, swing)


JOINT = Joint.declare(
    name="joint",
    is_bone=True,
    constraint_inputs=("limits", "spring", PULLS),
    summary="A place in a puppet's picture. Its `angle` is 0 as drawn, and turns everything beyond it.",
    example="joint arm(160, 90, angle: time / 1s) { joint hand(220, 90) { circle palm(10); } }",
)
BUILTINS = (JOINT,)
