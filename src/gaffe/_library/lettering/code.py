"""The node of coloured source code."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gaffe._base.color import Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._library.lettering.base import Colors
from gaffe._library.nodes.text import Typed, open_font
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.operators import Range
from gaffe._score import types
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._media.text.fonts import Font
    from gaffe._media.text.layout import Align


def _line_numbers(given: Any) -> Range:
    first, last = given if isinstance(given, Range) else (given, given)
    first = arg_types.whole_number(first, 1)
    return Range(first, arg_types.whole_number(last, first))


_LINES = ArgType("a range of lines", (types.range_of(types.NUMBER), types.NUMBER), _line_numbers)


def _constant(
    arg_type: ArgType, default: Any, meaning: str, named: bool = True, **flags: Any
) -> Property[Any]:
    return Property(arg_type, default, meaning, constant=True, named=named, **flags)


class _Listing(NamedTuple):
    font: Font
    text: str
    colors: Colors
    plain: Color


class Code(Typed[_Listing]):
    layout_inputs = ("source", "file", "language", "excerpt", "theme", "font", "weight", "spacing")

    source = _constant(arg_types.STRING, None, "the code itself", named=False)
    file = _constant(arg_types.FILE, None, "in place of `source`")
    language = _constant(arg_types.STRING, None, 'one that Pygments knows, or "gaffe"; by default, by `file`')
    excerpt = _constant(_LINES, None, "the lines that show, counted from 1, with both ends")
    theme = _constant(arg_types.STRING, "xcode", 'a style of Pygments; "monokai" suits a dark background')
    font = _constant(arg_types.STRING, None, 'by default, "monospace"')
    size = Property[float](arg_types.SIZE, 24.0, "the height of an em", named=True)
    fill = Property[Color | Gradient](arg_types.PAINT, None, "of plain tokens; the theme's", named=True)
    content = _constant(arg_types.STRING, None, "the code that shows", read_only=True)

    @classmethod
    def prepare(cls, context: CompileContext) -> _Listing:
        from gaffe._media.text import fonts, highlighting

        lines, name = _lines_of(context), context["file"] or ""
        first, last = context["excerpt"] or (1, len(lines))
        if last > len(lines):
            message = f"{f'`{name}`' if name else 'this code'} ends at line {len(lines)}"
            hint = "keep `excerpt` within it; lines count from 1, and both ends show"
            raise Fault(message, hint, span=context.where("excerpt"))
        with placed_at(context.where("language")):
            language = context["language"]
            lexer = (
                highlighting.lexer_for_file(name) if language is None else highlighting.lexer_named(language)
            )
        with placed_at(context.where("theme")):
            theme = highlighting.theme_named(context["theme"])
        text, colors = highlighting.colored(lines, first - 1, last, lexer, theme)
        font = open_font(context) if context["font"] else fonts.monospace_font(context.files.is_confined)
        return _Listing(font, text, colors, highlighting.plain_color(theme))

    def base_font(self) -> Font:
        return self.prepared.font

    def wrapping(self) -> tuple[float | None, float | None, Align]:
        return None, None, "left"

    def colors(self) -> Colors:
        return self.prepared.colors

    def derive_content(self) -> str:
        return self.prepared.text

    def derive_fill(self) -> Color:
        return self.prepared.plain


def _lines_of(context: CompileContext) -> list[str]:
    """A string may start and end with a line of its own for its quotes."""

    def read(name: str, folder: Path) -> str:
        return context.files.read_source(context.files.find(name, folder, context.warn)).text

    if (context["source"] is None) == (context["file"] is None):
        raise Fault(
            "`code` needs either its source or a `file:`", 'write `code c("...")` or `code c(file: "a.py")`'
        )
    if context["source"] is None:
        return context.open("file", read).removesuffix("\n").split("\n")
    lines: list[str] = context["source"].replace("\r\n", "\n").split("\n")
    return lines[not lines[0].strip() : len(lines) - (not lines[-1].strip())] or [""]


BUILTINS = (
    Code.declare(
        name="code",
        summary="Source code in the colours of its language. It has the parts that a `text` has.",
        example='code c(\'print("hello", 2 + 2)\', language: "python", size: 20, at: (160, 90));',
    ),
)
