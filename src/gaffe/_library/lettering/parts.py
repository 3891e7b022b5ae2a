"""The nodes that stand for some characters of a text: letters, words, lines and spans."""

from __future__ import annotations

from bisect import bisect_left
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, cast

from gaffe._base.color import CLEAR, Color
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.lettering import inks
from gaffe._library.lettering.inks import CharacterGroup, Displacement, Restyle
from gaffe._model import arg_types
from gaffe._model.anchors import binding
from gaffe._model.gradients import Gradient
from gaffe._model.morphable import Morphable
from gaffe._model.parts import Part
from gaffe._model.placement import COMMON, ORIGIN, SQUASH, axes_at
from gaffe._score.declarations import Box
from gaffe._score.node_state import Internal, Prepared, Property
from gaffe._score.protocols import Pose, Viewport
from gaffe._score.score import Node

if TYPE_CHECKING:
    from gaffe._library.lettering.base import Lettering
    from gaffe._media.text.blocks import Extent, TextBlock

PAINTS = ("fill", "stroke", "stroke_width")
_PLACING = frozenset({"x", "y", "angle", "scale", SQUASH})
_TINTING = frozenset({"opacity", "tint", "brightness"})
# These only a part's own node can do.
EFFECTS = frozenset(
    {"z", "blur", "shadow", "glow", "blend", "clip", "depth", "parallax", Morphable.morph.name}
)
_AT_REST: dict[str, Any] = {
    **{
        each.name: each.default for each in COMMON if each.name in {"visible", *_PLACING, *_TINTING, *EFFECTS}
    },
    SQUASH: 0j,
    Morphable.morph.name: None,
    "trim": 1.0,
}


class Lettered(Morphable[Prepared]):
    """A node that is drawn as glyphs: a whole text, or a part of one."""

    trim = Property[float](
        arg_types.SHARE, 1.0, "the share that has been written, letter by letter", named=True, gives_way=True
    )
    # What it draws. With parts, that depends on other nodes, so it is bound, and the look follows it.
    cells = Internal[tuple[CharacterGroup, ...] | None](None)

    @property
    def text(self) -> Lettering[Any]:
        raise NotImplementedError

    def extent(self) -> Extent:
        """Which characters of its text it stands for."""
        raise NotImplementedError

    def cells_alone(self) -> tuple[CharacterGroup, ...]:
        """All of it, with the parts inside it, as if it alone drew them and were not hidden itself."""
        raise NotImplementedError

    def own_look(self, viewport: Viewport) -> tuple[Part, ...]:
        cells = None if viewport.solid else self.cells
        return inks.drawn(self.cells_alone() if cells is None else cells, viewport)


@lru_cache(maxsize=8192)
def _box_around(block: TextBlock, extent: Extent) -> Box:
    """With no ink, it is a point at the start of its line."""
    if box := block.only((extent,)).ink_box():
        return box
    start = next((line.start for line in block.lines if line.extent[1] >= extent[0]), 0j)
    return start, start


class TextPart(Lettered[Prepared]):
    """Some characters of its parent. It is measured in its text's box, and its `at` counts from its place."""

    is_span: ClassVar[bool] = False

    fill = Property[Color | Gradient](arg_types.PAINT, None, "by default, its text's", named=True)
    stroke = Property[Color | Gradient](arg_types.PAINT, None, "by default, its text's", named=True)
    stroke_width = Property[float](arg_types.SIZE, None, "by default, its text's", named=True)
    # The other parts that hold all of its characters, from the outside in.
    around = Internal[tuple[Node, ...]](())

    @classmethod
    def takes_room(cls, node: Node) -> bool:
        return False

    @property
    def text(self) -> Lettering[Any]:
        assert self.node.parent is not None
        return cast("Lettering[Any]", self.pose.state(self.node.parent))

    def box(self) -> Box:
        return _box_around(self.text.block(), self.extent())

    def cells_alone(self) -> tuple[CharacterGroup, ...]:
        return self.text.cells_alone(self)

    def derive_fill(self) -> Any:
        return self._inherited("fill")[0]

    def derive_stroke(self) -> Any:
        return self._inherited("stroke")[0]

    def derive_stroke_width(self) -> Any:
        return self._inherited("stroke_width")[0]

    def _outer_parts(self) -> list[TextPart[Any]]:
        return [cast("TextPart[Any]", self.pose.state(node)) for node in self.around]

    def _inherited(self, name: str) -> tuple[Any, bool]:
        """The paint of its characters, and whether they differ. Then it is clear, and so changes none."""
        text = self.text
        if self.is_span:
            return getattr(text, name), False
        for outer in reversed(self._outer_parts()):
            if not outer.is_span and name in (values := dict(outer._new_values()[0])):
                return values[name], False
        start, end = self.extent()
        cells = inks.arranged(text.block(), text.plain_ink(), text.declared_paints()).get(inks.TEXT, ())
        found = {
            getattr(cell.ink, name)
            for cell in cells
            if (before := bisect_left(cell.extents, (end,))) and cell.extents[before - 1][1] > start
        }
        if len(found) > 1 and name != "stroke_width":
            return CLEAR, True
        return max(found, default=getattr(text, name)), False

    def _new_values(self) -> tuple[tuple[tuple[str, Any], ...], bool]:
        values, lies_over, set_here = [], False, self._set_here()
        for name in PAINTS:
            if (
                name in set_here
                and (value := self.pose.read(self.node, name)) != (old := self._inherited(name))[0]
            ):
                values.append((name, value))
                lies_over |= old[1]
        return tuple(values), lies_over

    def new_paints(self) -> Restyle | None:
        values, lies_over = self._new_values()
        return Restyle(self.extent(), values, lies_over) if values else None

    def _set_here(self) -> set[str]:
        return {*self.node.given, *self.pose.touched(self.node)}

    def changed_properties(self) -> set[str]:
        """Those that are not at rest, and the paints that may not be."""
        pose, node, set_here = self.pose, self.node, self._set_here()
        names = {name for name in set_here & _AT_REST.keys() if pose.read(node, name) != _AT_REST[name]}
        if pose.parent(node) is not node.parent:
            names.add("z")
        if not pose.is_present(node) and node.parent and pose.is_present(node.parent):
            names.add("visible")
        return names | set_here.intersection(PAINTS)

    def nesting(self) -> tuple[int, int]:
        """It sorts a part after those that hold it."""
        start, end = self.extent()
        return start - end, len(self.around)

    def moved(self) -> Matrix:
        """What it does to its characters, in the box of its text."""
        pivot = self.pivot
        return axes_at(pivot + self.at, self.angle, self.scale, self.squash) @ Matrix.placing(-pivot)

    def _shift(self) -> Pair:
        """How far the parts around it have carried its pivot."""
        shift = 0j
        for outer in reversed(self._outer_parts()):
            if (moved := self.pose.once((TextPart.moved, outer.node), outer._moved_if_at_all)) is not None:
                place = self.pivot + self.at
                shift = moved.apply(place + shift) - place
        return shift

    def _moved_if_at_all(self) -> Matrix | None:
        is_moved = any(self.pose.read(self.node, name) != _AT_REST[name] for name in _PLACING)
        return self.moved() if is_moved else None

    def displacement(self, child: int, has_effects: bool) -> Displacement:
        moved, light = self.moved(), max(0.0, self.brightness)
        tint = self.tint.tinted(Color(light, light, light, 1.0)).times(min(1.0, self.opacity))
        actual = Matrix.placing(shift) @ moved if (shift := self._shift()) else moved
        return Displacement(self.extent(), child, moved, actual, tint, has_effects)


def _origin(pose: Pose, node: Node) -> Pair:
    part = cast("TextPart[Any]", pose.state(node))
    return part.pivot - pose.once((_origin, node.parent), lambda: part.text.pivot) + part._shift()


def _cells_of_text(pose: Pose, node: Node) -> tuple[CharacterGroup, ...]:
    return cast("Lettering[Any]", pose.state(node)).arrangement().get(inks.TEXT, ())


def _cells_of_part(pose: Pose, node: Node) -> tuple[CharacterGroup, ...]:
    def by_node() -> dict[Node, tuple[CharacterGroup, ...]]:
        text = cast("TextPart[Any]", pose.state(node)).text
        return {
            text.node.children[child]: own for child, own in text.arrangement().items() if child != inks.TEXT
        }

    return pose.once((_cells_of_part, node.parent), by_node).get(node, ())


def bind_part(part: Node) -> None:
    """Keeps a part at its characters, and has it draw those that fall to it."""
    part.given[ORIGIN] = binding(part, _origin)
    part.given[Lettered.cells.name] = binding(part, _cells_of_part)


def bind_text(text: Node) -> None:
    """For one that has parts, with which it shares the drawing."""
    text.given[Lettered.cells.name] = binding(text, _cells_of_text)


class Characters(TextPart[None]):
    """A letter, a word, a line, or what `part` has found."""

    content = Property[str](
        arg_types.STRING, None, "its characters", named=True, read_only=True, constant=True
    )
    characters = Internal[tuple[int, int]]((0, 0))

    def extent(self) -> Extent:
        return self.characters

    def derive_content(self) -> str:
        return self.text.block().text[slice(*self.characters)]


PART = Characters.declare(
    name="part", summary="A letter, a word or a line of a text, or what its `part` finds."
)
