"""The text node."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaffe._base.color import BLACK, CLEAR, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.nodes.shapes import STROKE_WIDTH, shape_parts
from gaffe._model import arg_types
from gaffe._model.parts import BitmapPart, Part
from gaffe._model.placement import box_of, placed_kind
from gaffe._score.declarations import Parameter
from gaffe._score.expressions import Constant
from gaffe._score.protocols import CompileContext, View, Viewport

if TYPE_CHECKING:
    from gaffe._media.text.fonts import Font
    from gaffe._media.text.layout import TextBlock


def _prepare(context: CompileContext) -> Font:
    from gaffe._media.text import fonts

    def find(name: str, folder: Path) -> Font:
        return context.once(
            ("font", name, folder), lambda: fonts.find_font(name, folder, context.files, context.warn)
        )

    content = context.node.given.get("content")
    if isinstance(content, Constant) and "\\n" in str(content.value):
        hint = "a string has no escapes: end the line inside the quotes, or give `width:`"
        context.warn(Fault("`\\n` is drawn as it is written", hint, span=content.span))
    if context["font"] is None:
        return fonts.default_font(is_confined=context.files.is_confined)
    return context.open("font", find)


@lru_cache(maxsize=512)
def _typeset(*arguments: Any) -> TextBlock:
    from gaffe._media.text.layout import typeset

    return typeset(*arguments)


def _block(view: View) -> TextBlock:
    size, width, height = (
        None if view[name] is None else max(1e-3, view[name]) for name in ("size", "width", "height")
    )
    block = _typeset(view["content"], view.node.prepared, size, width, height, view["align"])
    if block.missing:
        listed = ", ".join(f"`{char}` (U+{ord(char):04X})" for char in block.missing[:5])
        view.pose.warn(view.node, Fault(f"no font has {listed}", "give `font:` a font file that does"))
    return block


def _pivot(view: View) -> Pair:
    """Without a `width`, the box has no room to align in, so the side that is aligned lies at `at`."""
    from gaffe._media.text.layout import SHARE_OF_SLACK

    size = _block(view).size
    return complex(
        size.real * SHARE_OF_SLACK[view["align"] if view["width"] is None else "center"], size.imag / 2
    )


def _look(view: View, viewport: Viewport) -> tuple[Part, ...]:
    """The stroke lies under the fill, so that an outline does not eat into the letters."""
    block, reveal, width = _block(view), min(1.0, max(0.0, view["reveal"])), view["stroke_width"]
    box = box_of(block.size)
    outlined = (
        shape_parts(view["stroke"], box, lambda: block.stroke(width, viewport.scale, reveal))
        if width > 0
        else ()
    )
    fill = BLACK if viewport.solid else view["fill"]
    colored = block.bitmaps(viewport.scale, reveal, fill if isinstance(fill, Color) else fill.stops[0][1])
    return (
        *outlined,
        *shape_parts(fill, box, lambda: block.outline(viewport.scale, reveal)),
        *(BitmapPart(bitmap, art_from_own, is_vector=True) for bitmap, art_from_own in colored),
    )


TEXT = placed_kind(
    Parameter("content", arg_types.TEXT, is_stepped=True),
    Parameter(
        "font", arg_types.STRING, None, "a font file, or the name of an installed family", constant=True
    ),
    Parameter("size", arg_types.SIZE, 48.0, "the height of an em"),
    Parameter("width", arg_types.SIZE, None, "lines wrap here"),
    Parameter("height", arg_types.SIZE, None, "the letters shrink to fit this"),
    Parameter(
        "align", arg_types.one_of("left", "center", "right"), "center", "within `width`, or else against `at`"
    ),
    Parameter("reveal", arg_types.SHARE, 1.0, "the share of its letters that show"),
    Parameter("fill", arg_types.PAINT, BLACK, named=True),
    Parameter("stroke", arg_types.PAINT, CLEAR, "drawn under the fill", named=True),
    STROKE_WIDTH,
    name="text",
    summary="Shaped text, in any script and direction.",
    example='text title("Hello!", at: (160, 90), fill: "gold", stroke: "black", stroke_width: 6);',
    prepare=_prepare,
    box=lambda view: box_of(_block(view).size),
    look=_look,
    derived={"pivot": _pivot},
)
BUILTINS = (TEXT,)
