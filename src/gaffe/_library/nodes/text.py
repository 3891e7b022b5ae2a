"""The text node, and the spans in it."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Pair
from gaffe._library.lettering.base import Lettering, stands_in
from gaffe._library.lettering.parts import TextPart, bind_part, bind_text
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.node_state import Prepared, Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._media.text.blocks import Extent, TextBlock
    from gaffe._media.text.fonts import Font
    from gaffe._media.text.layout import Align
    from gaffe._media.text.shaping import FontRun

# A span may be this many times as large as its text.
_LARGEST_SPAN = 1000.0


def _number(description: str, least: float, most: float) -> ArgType:
    return ArgType(description, (types.NUMBER,), arg_types.as_number, inbetweens=True, within=(least, most))


_WEIGHT = _number("a number such as 400 or, for bold, 700", 1, 1000)
# The bounds catch a number of pixels.
_SPACING, _LINE_HEIGHT = _number("a number of ems", -1, 4), _number("a number of ems", 0.1, 10)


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


def _check_content(context: CompileContext, font: Font | None) -> None:
    from gaffe._media.text.layout import check_length, without_tabs

    if (content := context["content"]) is None:
        return
    with placed_at(context.where("content")):
        check_length(len(without_tabs(content)))
    if "\\n" in content:
        hint = "a string has no escapes: end the line inside the quotes, or give `width:`"
        context.warn(Fault("`\\n` is drawn as it is written", hint, span=context.arguments["content"].span))
    if font and not font.has("".join(content.split())):
        # A warning that first came while drawing would keep the film out of the cache.
        for family in _typeset(content, font, 1.0, None, None, "left").stand_ins:
            context.warn(stands_in(family).place(context.node.span))


class Typed(Lettering[Prepared]):
    """Lines of text in a font."""

    content: Property[str]
    size: Property[float]

    weight = Property[float](_WEIGHT, None, "by default, its font's", named=True, gives_way=True)
    spacing = Property[float](_SPACING, 0.0, "added between letters", named=True, gives_way=True)
    line_height = Property[float](
        _LINE_HEIGHT, None, "from one line to the next; by default, its font's", named=True, gives_way=True
    )

    def base_font(self) -> Font:
        raise NotImplementedError

    def wrapping(self) -> tuple[float | None, float | None, Align]:
        """The width and height of its box, where those are given, and how its lines lie in that."""
        raise NotImplementedError

    def runs(self) -> tuple[str, tuple[FontRun, ...]]:
        """All its characters and, if it has spans, the font of each stretch."""
        return self.content, ()

    def derive_weight(self) -> float:
        return self.base_font().style.weight

    def derive_line_height(self) -> float:
        return self.base_font().line_height

    def typeset(self) -> TextBlock:
        font, (content, runs) = _weighted(self.base_font(), self.weight), self.runs()
        with placed_at(self.node.span):
            return _typeset(
                content, font, max(1e-3, self.size), *self.wrapping(), self.spacing, self.line_height, runs
            )


def _weighted(font: Font, weight: float) -> Font:
    return font.with_weight(min(max(weight, 1), 1000))


class Text(Typed["Font"]):
    layout_inputs = ("content", "font", "size", "width", "height", "weight", "spacing", "line_height")

    content = Property[str](arg_types.TEXT, "", "its spans follow this", is_stepped=True)
    font = Property[str | None](
        arg_types.STRING, None, 'a font file, an installed family, or "monospace"', constant=True
    )
    size = Property[float](arg_types.SIZE, 48.0, "the height of an em")
    width = Property[float | None](arg_types.SIZE, None, "lines wrap here")
    height = Property[float | None](arg_types.SIZE, None, "the letters shrink to fit this")
    align = Property["Align"](
        arg_types.one_of("left", "center", "right"), "center", "within `width`, or else against `at`"
    )

    @classmethod
    def prepare(cls, context: CompileContext) -> Font:
        _check_content(context, font := open_font(context))
        return font

    def base_font(self) -> Font:
        return self.prepared

    def wrapping(self) -> tuple[float | None, float | None, Align]:
        width, height = (None if side is None else max(1e-3, side) for side in (self.width, self.height))
        return width, height, self.align

    def runs(self) -> tuple[str, tuple[FontRun, ...]]:
        from gaffe._media.text.shaping import FontRun

        if not (extents := self.span_extents()):
            return self.content, ()
        runs = [FontRun(0, next(iter(extents.values()))[0], _weighted(self.prepared, self.weight))]
        spans = [TextSpan(node, self.pose) for node in extents]
        for span, extent in zip(spans, extents.values(), strict=True):
            scale = min(max(1e-3, span.size) / max(1e-3, self.size), _LARGEST_SPAN)
            runs.append(FontRun(*extent, _weighted(span.prepared or self.prepared, span.weight), scale))
        return "".join([self.content, *(span.content for span in spans)]), tuple(runs)

    def span_extents(self) -> dict[Node, Extent]:
        from gaffe._media.text.layout import without_tabs

        def measure() -> dict[Node, Extent]:
            extents, end = {}, len(without_tabs(self.content))
            for node in (child for child in self.node.children if child.kind is SPAN):
                extents[node] = end, (end := end + len(without_tabs(TextSpan(node, self.pose).content)))
            return extents

        return self.pose.once((TextSpan, self.node), measure)

    def derive_pivot(self) -> Pair:
        """Without a `width`, the box has no room to align in, so the side that is aligned lies at `at`."""
        from gaffe._media.text.layout import SHARE_OF_SLACK

        size = self.block().size
        return complex(
            size.real * SHARE_OF_SLACK[self.align if self.width is None else "center"], size.imag / 2
        )


class TextSpan(TextPart["Font | None"]):
    is_span, layout_inputs = True, ("content", "font", "size", "weight")

    content = Property[str](arg_types.TEXT, is_stepped=True, meaning="its characters")
    font = Property[str | None](arg_types.STRING, None, "by default, its text's", constant=True)
    size = Property[float](arg_types.SIZE, None, "by default, its text's")
    weight = Property[float](_WEIGHT, None, "by default, that of its `font`, or else its text's", named=True)

    @classmethod
    def prepare(cls, context: CompileContext) -> Font | None:
        if context.node.parent is None or context.node.parent.kind is not TEXT:
            raise Fault("a `span` stands directly in a `text`", 'write `text t() { span a("..."); }`')
        bind_part(context.node)
        bind_text(context.node.parent)
        _check_content(context, font := open_font(context) if context["font"] else None)
        return font

    def _text(self) -> Text:
        return Text(self.text.node, self.pose)

    def extent(self) -> Extent:
        return self._text().span_extents()[self.node]

    def derive_size(self) -> float:
        return self._text().size

    def derive_weight(self) -> float:
        return self.prepared.style.weight if self.prepared else self._text().weight


TEXT = Text.declare(
    name="text",
    summary="Shaped text, in any script and direction. Its `.letters`, `.words` and `.lines` are nodes.",
    example='text title("Hello!", at: (160, 90), fill: "gold", stroke: "black", stroke_width: 6);',
)
SPAN = TextSpan.declare(
    name="span",
    summary="A stretch of a `text` with its own font, size, weight and paint. All wrap as one paragraph.",
    example='text t("The ", at: (160, 90)) { span key("fast", weight: 700); span rest(" way"); }',
)
BUILTINS = (TEXT, SPAN)
