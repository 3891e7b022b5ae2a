"""The node of a formula."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from gaffe._base.diagnostics import placed_at
from gaffe._base.source import Span
from gaffe._library.lettering.base import Colors, Lettering
from gaffe._model import arg_types
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext

if TYPE_CHECKING:
    from gaffe._media.formulas.parser import Formula
    from gaffe._media.text.blocks import Extent, TextBlock
    from gaffe._media.text.divisions import TextToken
    from gaffe._media.text.fonts import Font


class Math(Lettering["Font"]):
    divisions, layout_inputs = ("letters",), ("content",)

    content = Property[str](
        arg_types.TEXT, meaning="LaTeX, as it stands between dollar signs", is_stepped=True
    )
    size = Property[float](arg_types.SIZE, 48.0, "the height of an em")

    @classmethod
    def prepare(cls, context: CompileContext) -> Font:
        from gaffe._media.text.fonts import math_font

        font = math_font(context.files.is_confined)
        if (content := context["content"]) is not None:
            with placed_at(context.where("content")):
                _read(content, font, context.arguments["content"].span)
        return font

    def _formula(self) -> Formula:
        with placed_at(self.node.span):
            return _read(self.content, self.prepared, None)

    def typeset(self) -> TextBlock:
        return _at_size(self._formula().block, max(1e-3, self.size))

    def colors(self) -> Colors:
        return self._formula().colors

    def letters(self) -> Sequence[Extent]:
        return _letters(self._formula().block)

    def tokens(self) -> Sequence[TextToken]:
        return _tokens(self.content)

    def without_layout(self, source: str) -> str:
        return re.sub(r"(\\.)|[\s{}]", r"\1", source)


def _read(text: str, font: Font, written_at: Span | None) -> Formula:
    """A slip is placed inside the string, where the script has that written out."""
    from gaffe._media.formulas.parser import Slip, read_formula

    try:
        return read_formula(text, font)
    except Slip as slip:
        if written_at and written_at.text[1:-1] == text:
            first = written_at.start + 1
            raise slip.place(
                Span(written_at.source, first + slip.token.start, first + slip.token.end)
            ) from None
        near = text[max(0, slip.token.start - 30) : slip.token.end + 30]
        slip.message += f", in `{near}`"
        raise


@lru_cache(maxsize=256)
def _at_size(block: TextBlock, size: float) -> TextBlock:
    factor = size / block.font_size
    lines = tuple(line._replace(start=line.start * factor) for line in block.lines)
    return replace(block, size=block.size * factor, font_size=size, lines=lines)


@lru_cache(maxsize=256)
def _letters(block: TextBlock) -> list[Extent]:
    """In the order of the source. A sign that is built from pieces, such as a root with its bar, is one."""
    from gaffe._media.formulas.parser import tokenize

    ends = sorted({*block.clusters, *(token.end for token in tokenize(block.text))})
    extents = ((start, ends[bisect_right(ends, start)]) for start in block.clusters)
    return [extent for extent in extents if block.only((extent,)).ink_box()]


@lru_cache(maxsize=256)
def _tokens(text: str) -> list[TextToken]:
    """Without braces. A number is one token, unless its first digit is an argument, as in `x^23`."""
    from gaffe._media.formulas.parser import tokenize

    found: list[TextToken] = []
    before, is_in_number = "", False
    for token in tokenize(text):
        if is_in_number and re.match(r"\.?\d", text[token.start : token.start + 2]):
            found[-1] = found[-1]._replace(text=found[-1].text + token.text, end=token.end)
        else:
            is_in_number = token.text.isdecimal() and not before.endswith(("^", "_", "frac", "binom", "sqrt"))
            found += [token] * (token.text not in ("{", "}"))
        before = token.text
    return found


BUILTINS = (
    Math.declare(
        name="math",
        summary="A formula in LaTeX. It has `.letters`, and `.part(...)` finds some of its tokens.",
        example=r'math mean("\bar x = \frac{1}{n} \sum x_i", size: 32, at: (160, 90));',
    ),
)
