"""The text node."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.nodes.shapes import shape_parts
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.parts import BitmapPart, Part
from gaffe._model.placement import Placed, box_of
from gaffe._score.declarations import Box
from gaffe._score.expressions import Constant
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext, Viewport

if TYPE_CHECKING:
    from gaffe._media.text.fonts import Font
    from gaffe._media.text.layout import TextBlock


@lru_cache(maxsize=512)
def _typeset(*arguments: Any) -> TextBlock:
    from gaffe._media.text.layout import typeset

    return typeset(*arguments)


def open_font(context: CompileContext) -> Font:
    """The one that the argument `font` names, or the default."""
    from gaffe._media.text import fonts

    def find(name: str, folder: Path) -> Font:
        return context.once(
            ("font", name, folder), lambda: fonts.find_font(name, folder, context.files, context.warn)
        )

    if context["font"] is None:
        return fonts.default_font(is_confined=context.files.is_confined)
    return context.open("font", find)


def warn_of_missing(block: TextBlock, state: Placed[Any]) -> None:
    if block.missing:
        listed = ", ".join(f"`{char}` (U+{ord(char):04X})" for char in block.missing[:5])
        state.pose.warn(state.node, Fault(f"no font has {listed}", "give `font:` a font file that does"))
    for family in block.stand_ins:
        state.pose.warn(state.node, _stands_in(family))


def _stands_in(family: str) -> Fault:
    return Fault(
        f"some characters are taken from the installed font `{family}`, which another machine may lack",
        "for the same film everywhere, give `font:` a font file that has them",
    )


class Text(Placed["Font"]):
    content = Property[str](arg_types.TEXT, is_stepped=True)
    font = Property[str | None](
        arg_types.STRING, None, "a font file, or the name of an installed family", constant=True
    )
    size = Property[float](arg_types.SIZE, 48.0, "the height of an em")
    width = Property[float | None](arg_types.SIZE, None, "lines wrap here")
    height = Property[float | None](arg_types.SIZE, None, "the letters shrink to fit this")
    align = Property[str](
        arg_types.one_of("left", "center", "right"), "center", "within `width`, or else against `at`"
    )
    reveal = Property[float](arg_types.SHARE, 1.0, "the share of its letters that show")
    fill = Property[Color | Gradient](arg_types.PAINT, BLACK, named=True)
    stroke = Property[Color | Gradient](arg_types.PAINT, CLEAR, "drawn under the fill", named=True)
    stroke_width = Property[float](arg_types.SIZE, 1.0, named=True)

    def box(self) -> Box:
        return box_of(self.block().size)

    @classmethod
    def prepare(cls, context: CompileContext) -> Font:
        content = context.node.given.get("content")
        if isinstance(content, Constant) and "\\n" in str(content.value):
            hint = "a string has no escapes: end the line inside the quotes, or give `width:`"
            context.warn(Fault("`\\n` is drawn as it is written", hint, span=content.span))
        font = open_font(context)
        if isinstance(content, Constant) and not font.has("".join(str(content.value).split())):
            # A warning that first came while drawing would keep the film out of the cache.
            for family in _typeset(str(content.value), font, 1.0, None, None, "left").stand_ins:
                context.warn(_stands_in(family).place(context.node.span))
        return font

    def block(self) -> TextBlock:
        size, width, height = (
            None if side is None else max(1e-3, side) for side in (self.size, self.width, self.height)
        )
        block = _typeset(self.content, self.prepared, size, width, height, self.align)
        warn_of_missing(block, self)
        return block

    def derive_pivot(self) -> Pair:
        """Without a `width`, the box has no room to align in, so the side that is aligned lies at `at`."""
        from gaffe._media.text.layout import SHARE_OF_SLACK

        size = self.block().size
        return complex(
            size.real * SHARE_OF_SLACK[self.align if self.width is None else "center"], size.imag / 2
        )

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        """The stroke lies under the fill, so that an outline does not eat into the letters."""
        block, reveal, width = self.block(), min(1.0, max(0.0, self.reveal)), self.stroke_width
        box = box_of(block.size)
        outlined = (
            shape_parts(self.stroke, box, lambda: block.stroke(width, viewport.scale, reveal))
            if width > 0
            else ()
        )
        fill = BLACK if viewport.solid else self.fill
        colored = block.bitmaps(viewport.scale, reveal, fill if isinstance(fill, Color) else fill.stops[0][1])
        return (
            *outlined,
            *shape_parts(fill, box, lambda: block.outline(viewport.scale, reveal)),
            *(BitmapPart(bitmap, art_from_own, is_vector=True) for bitmap, art_from_own in colored),
        )


TEXT = Text.declare(
    name="text",
    summary="Shaped text, in any script and direction.",
    example='text title("Hello!", at: (160, 90), fill: "gold", stroke: "black", stroke_width: 6);',
)
BUILTINS = (TEXT,)
