"""The base of texts, formulas and code."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, cast

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.diagnostics import Fault
from gaffe._library.lettering import inks
from gaffe._library.lettering.inks import CharacterGroup, LetterInk, Restyle
from gaffe._library.lettering.parts import EFFECTS, PAINTS, Lettered, TextPart
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.placement import box_of
from gaffe._score.declarations import Box
from gaffe._score.node_state import Prepared, Property
from gaffe._score.protocols import Pose
from gaffe._score.score import Node

if TYPE_CHECKING:
    from gaffe._media.text.blocks import Extent, TextBlock
    from gaffe._media.text.divisions import TextToken

Colors = tuple[tuple[int, int, Color], ...]


def warn_of_missing(block: TextBlock, pose: Pose, node: Node) -> None:
    if block.missing:
        listed = ", ".join(f"`{char}` (U+{ord(char):04X})" for char in block.missing[:5])
        can_choose = "font" in node.kind.parameter
        hint = (
            "give `font:` a font file that does"
            if can_choose
            else "put it in a `text`, which takes a `font:`"
        )
        pose.warn(node, Fault(f"no font has {listed}", hint))
    for family in block.stand_ins:
        pose.warn(node, stands_in(family))


def stands_in(family: str) -> Fault:
    return Fault(
        f"some characters are taken from the installed font `{family}`, which another machine may lack",
        "for the same film everywhere, give `font:` a font file that has them",
    )


class Lettering(Lettered[Prepared]):
    """A whole text, formula or piece of code. A subclass sets its glyphs in a box."""

    # The lists of parts that it has, and the arguments that decide them.
    divisions: ClassVar[tuple[str, ...]] = ("letters", "words", "lines")
    layout_inputs: ClassVar[tuple[str, ...]]

    reveal = Property[float](arg_types.SHARE, 1.0, "the share of its letters that show")
    fill = Property[Color | Gradient](arg_types.PAINT, BLACK, named=True, meaning="the paint of the glyphs")
    stroke = Property[Color | Gradient](arg_types.PAINT, CLEAR, "drawn under the fill", named=True)
    stroke_width = Property[float](
        arg_types.SIZE, 1.0, named=True, meaning="of the outline around the letters"
    )

    def typeset(self) -> TextBlock:
        raise NotImplementedError

    def colors(self) -> Colors:
        """Of the characters that do not take its `fill`. A later one wins."""
        return ()

    def letters(self) -> Sequence[Extent]:
        return _divided("letters", self.block())

    def tokens(self) -> Sequence[TextToken]:
        return _divided("tokens", self.block())

    def division(self, name: str) -> Sequence[Extent]:
        if name == "lines":
            return [line.extent for line in self.block().lines]
        return self.letters() if name == "letters" else _divided(name, self.block())

    def without_layout(self, source: str) -> str:
        """What counts when tokens are compared."""
        return "".join(source.split())

    def find(self, wanted: str) -> Extent | None:
        """The first run of whole tokens that spells this."""
        tokens, wanted = self.tokens(), self.without_layout(wanted)
        starts, ends, spelled = dict[int, int](), dict[int, int](), ""
        for token in tokens:
            starts[len(spelled)] = token.start
            spelled += self.without_layout(token.text)
            ends[len(spelled)] = token.end
        for at, start in starts.items() if wanted else ():
            if at + len(wanted) in ends and spelled.startswith(wanted, at):
                return start, ends[at + len(wanted)]
        return None

    @property
    def text(self) -> Lettering[Any]:
        return self

    def extent(self) -> Extent:
        return 0, len(self.block().text)

    def block(self) -> TextBlock:
        def checked() -> TextBlock:
            warn_of_missing(block := self.typeset(), self.pose, self.node)
            return block

        return self.pose.once((Lettering.block, self.node), checked)

    def box(self) -> Box:
        return box_of(self.block().size)

    def parts(self) -> Iterator[tuple[int, TextPart[Any]]]:
        """Each with its number among the children."""
        for number, child in enumerate(self.node.children):
            if issubclass(child.kind.state, TextPart):
                yield number, child.kind.state(child, self.pose)

    def plain_ink(self) -> LetterInk:
        return LetterInk(self.fill, self.stroke, self.stroke_width)

    def declared_paints(self) -> tuple[Restyle, ...]:
        """Its colours and those of its spans, over which its other parts lay theirs."""

        def gather() -> tuple[Restyle, ...]:
            spans = (part.new_paints() for _, part in self.parts() if part.is_span)
            return (*_as_restyles(self.colors()), *filter(None, spans))

        return self.pose.once((Lettering.declared_paints, self.node), gather)

    def written(self, extent: Extent, share: float) -> Iterable[Restyle]:
        if share >= 1:
            return ()
        letters = self.letters()
        inside = letters[bisect_left(letters, (extent[0],)) : bisect_left(letters, (extent[1],))]
        return inks.being_written(inside, share)

    def arrangement(self) -> dict[int, tuple[CharacterGroup, ...]]:
        """The cells that it and each of its children draw."""
        return {} if self.morph else self.pose.once((Lettering.arrangement, self.node), self.arrange)

    def arrange(self, within: TextPart[Any] | None = None) -> dict[int, tuple[CharacterGroup, ...]]:
        """With a part `within`, only its characters are drawn, and only smaller parts move or hide them."""
        block, changed = self.block(), []
        restyles = [*self.declared_paints(), *self.written(self.extent(), self.trim)]
        if self.reveal < 1:
            restyles.append(inks.hidden((block.revealed(self.reveal), len(block.text))))
        for number, part in self.parts():
            if names := part.changed_properties():
                changed.append((part.nesting(), number, part, names))
        displacements = []
        for nesting, number, part, names in sorted(changed, key=lambda each: each[:2]):
            extent = part.extent()
            if not part.is_span and not names.isdisjoint(PAINTS) and (paints := part.new_paints()):
                restyles.append(paints)
            if "trim" in names:
                restyles += self.written(extent, part.trim)
            if within is not None and nesting <= within.nesting():
                continue
            if "visible" in names or ("opacity" in names and part.opacity <= 0):
                restyles.append(inks.hidden(extent))
            elif names - {"trim", *PAINTS}:
                displacements.append(part.displacement(number, not names.isdisjoint(EFFECTS)))
        if within is not None:
            restyles += map(inks.hidden, [(0, within.extent()[0]), (within.extent()[1], len(block.text))])
        return inks.arranged(block, self.plain_ink(), tuple(restyles), tuple(displacements))

    def cells_alone(self, within: TextPart[Any] | None = None) -> tuple[CharacterGroup, ...]:
        cells: list[CharacterGroup] = []
        for drawer, own in self.arrange(within).items():
            if drawer != inks.TEXT:
                child = self.node.children[drawer]
                by = cast("TextPart[Any]", self.pose.state(child)).displacement(drawer, False)
                own = tuple(
                    each._replace(
                        ink=each.ink._replace(
                            moved=by.actual @ each.ink.moved, tint=by.tint.tinted(each.ink.tint)
                        )
                    )
                    for each in own
                )
            cells += own
        return tuple(cells)


@lru_cache(maxsize=256)
def _divided(name: str, block: TextBlock) -> Sequence[Any]:
    from gaffe._media.text import divisions

    return list(getattr(divisions, name)(block))


@lru_cache(maxsize=64)
def _as_restyles(colors: Colors) -> tuple[Restyle, ...]:
    return tuple(Restyle((start, end), (("fill", color),)) for start, end, color in colors)
