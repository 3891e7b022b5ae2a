"""The function that measures a text before the film runs, so that a layout can be decided by it."""

from __future__ import annotations

from gaffe._base.geometry import Pair
from gaffe._library.nodes.text import open_font
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import FirstArgument, Function, Parameter
from gaffe._score.protocols import CompileContext


def _measure(context: CompileContext) -> tuple[types.Type, Pair]:
    from gaffe._media.text.layout import typeset

    return types.PAIR, typeset(
        context["content"], open_font(context), context["size"], context["width"], None, "left"
    ).size


BUILTINS = (
    Function(
        name="measure",
        summary="The `box` that a `text` of these constants would have. It is itself a constant.",
        example='measure("Hello", 24).x',
        parameters=(
            Parameter("content", arg_types.TEXT, constant=True),
            Parameter("size", arg_types.SIZE, 48.0, constant=True),
            Parameter("font", arg_types.STRING, None, constant=True),
            Parameter("width", arg_types.SIZE, None, constant=True),
        ),
        run=_measure,
        result=types.PAIR,
        first_argument=FirstArgument.CONTEXT,
    ),
)
