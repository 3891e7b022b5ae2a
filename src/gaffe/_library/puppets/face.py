"""`face`: the eyes and the mouth that are drawn in a puppet's picture, brought to life."""

from __future__ import annotations

from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.rigged_picture import MeshPart, RiggedPicture
from gaffe._model import arg_types
from gaffe._rig.faces.expression import Expression, Lips, chance_blink
from gaffe._score import types
from gaffe._score.node_state import Internal, NodeState, Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node
from gaffe._score.types import ArgType

# In the picture's pixels.
_LEAST_APART = 1.0
_FIND_PLACES = "give a place in the picture's pixels; `gaffe sheet --rig` draws the picture on a grid of them"


class FacePlaces(NamedTuple):
    eyes: tuple[Pair, ...]
    mouth: Pair | None


def _eyes(places: tuple[Pair, ...]) -> tuple[Pair, ...]:
    if not 1 <= len(places) <= 2:
        raise Fault(f"a face has one eye or two, not {len(places)}", "write `eyes: [(x, y), (x, y)]`")
    return tuple(map(arg_types.as_pair, places))


def _within(value: float, least: float = -1.0) -> float:
    return min(1.0, max(least, value))


class Face(NodeState[FacePlaces]):
    eyes = Property[tuple[Pair, ...]](
        ArgType("a list of one or two pairs", (types.list_of(types.PAIR),), _eyes),
        meaning="where they are drawn, in the picture's pixels",
        constant=True,
    )
    mouth = Property[Pair | None](arg_types.PAIR, None, "a place on it, if there is one", constant=True)
    blink = Property[float](arg_types.SHARE, 0.0, "0 is as drawn, and 1 shut", named=True)
    auto_blink = Property[bool](arg_types.TRUTH, True, "it blinks now and then, by the `seed`", named=True)
    gaze = Property[Pair](arg_types.SIGNED_PAIR, 0j, "towards the picture's right, and down", named=True)
    smile = Property[float](arg_types.SIGNED_SHARE, 0.0, "-1 is a frown, and 0 as drawn", named=True)
    brows = Property[float](arg_types.SIGNED_SHARE, 0.0, "-1 is a scowl, and 1 raises them", named=True)
    yaw = Property[float](
        arg_types.SIGNED_SHARE, 0.0, "slides the features round the head, to the picture's right", named=True
    )
    open = Property[float](arg_types.SHARE, 0.0, "how far its mouth is opened", named=True)
    lips = Internal(Lips())

    @staticmethod
    def has_mouth(face: Node) -> bool:
        return "mouth" in face.given

    @classmethod
    def prepare(cls, context: CompileContext) -> FacePlaces:
        node, places = context.node, FacePlaces(context["eyes"], context["mouth"])
        puppet = _wearer(node)
        if puppet is None or not puppet.kind.has_bones:
            raise Fault("a face stands in a puppet", "declare it between the braces of a `puppet`")
        figure: RiggedPicture | None = context.prepared(puppet).figure
        if figure is None:
            raise Fault(f"`{puppet}` has no picture for a face to be drawn in", "name the puppet's picture")
        if (first := face_of(puppet)) is not node:
            hint = f"keep one; a face that is named `{first and first.name}` replaces a found one"
            raise Fault(f"`{puppet}` has a face already, `{first}`", hint)
        size, before = figure.picture.size, list[Pair]()
        for name, place in [*(("eyes", eye) for eye in places.eyes), ("mouth", places.mouth)]:
            if place is None:
                continue
            written, span = arg_types.text_of(place), context.where(name)
            if not (0 <= place.real <= size.real and 0 <= place.imag <= size.imag):
                cause = f"{written} is outside the picture, which is {size.real:g} × {size.imag:g} px"
                raise Fault(cause, _FIND_PLACES, span=span)
            if any(abs(place - other) < _LEAST_APART for other in before):
                raise Fault(f"there is an eye at {written} already", _FIND_PLACES, span=span)
            before.append(place)
        return places

    def expression(self) -> Expression:
        blink, gaze, lips, opened = _within(self.blink, 0), self.gaze, self.lips, _within(self.open, 0)
        if self.auto_blink:
            blink += (1 - blink) * chance_blink(self.pose.time, f"{self.pose.seed} {self.node}")
        # Under raised brows an open mouth is round, or surprise would look like a laugh.
        gasp = 0.7 * _within(self.brows, 0) * min(1.0, 2 * opened) * (1 - _within(self.smile, 0))
        return Expression(
            blink,
            complex(_within(gaze.real), _within(gaze.imag)),
            _within(self.smile),
            _within(self.brows),
            _within(self.yaw),
            lips._replace(
                open=lips.open + (1 - lips.open) * opened * (1 - lips.press), wide=_within(lips.wide - gasp)
            ),
        )

    def acted(self, figure: RiggedPicture, mesh: MeshPart) -> MeshPart:
        """The posed figure, with this face's expression."""
        if (expression := self.expression()) == Expression():
            return mesh
        rig = figure.face(*self.prepared)
        for place in rig.missing:
            feature = "mouth" if place == self.prepared.mouth else "eye"
            cause = f"no {feature} is drawn near {arg_types.text_of(place)}, so nothing there moves"
            self.pose.warn(self.node, Fault(cause, _FIND_PLACES))
        acted = rig.mesh(expression, mesh.bitmap, mesh.art_points, mesh.stack)
        return MeshPart(*acted) if acted else mesh


def _wearer(face: Node) -> Node | None:
    return next((node for node in face.lineage() if node is not face and node.kind is not JOINT), None)


def face_of(puppet: Node) -> Node | None:
    """The face that is declared in it, or in one of its joints."""
    for child in puppet.children:
        if child.kind is FACE:
            return child
    return next(filter(None, (face_of(child) for child in puppet.children if child.kind is JOINT)), None)


FACE = Face.declare(
    name="face",
    summary="The eyes and mouth that are drawn in a puppet's picture. It makes their own strokes act.",
    example="""puppet kid("kid.svg", at: (160, 310), scale: 4) {
  face face(eyes: [(53.5, 27), (66.5, 27)], mouth: (60, 36), smile: 1, open: 0.6, gaze: (1, 0));
}""",
)
BUILTINS = (FACE,)
