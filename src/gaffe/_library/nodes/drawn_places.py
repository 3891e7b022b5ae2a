"""Keeps the parts of a layered file where they were drawn, whatever node holds them."""

from __future__ import annotations

from gaffe._base.geometry import Pair
from gaffe._library.nodes.scenes import GROUP
from gaffe._library.puppets.joints import JOINT, place_of
from gaffe._media.image.cels import Cels
from gaffe._model.operators import NEGATE, SUBTRACT, X_OF, Y_OF
from gaffe._model.placement import ORIGIN
from gaffe._score import types
from gaffe._score.expressions import Apply, Constant, Expr, Primitive, Read
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node


def stay_where_drawn(context: CompileContext, box: tuple[Pair, Pair]) -> None:
    """Fills in the `x` and `y` that the script left out, for a sprite that has this box in its file."""
    sprite = context.node
    pivot = _pivot_in_file(sprite, box)
    place = _apply(SUBTRACT, pivot, _origin_in_file(sprite.parent or sprite))
    if ORIGIN not in sprite.given:  # A row or a column has given it a place.
        sprite.given.setdefault("x", _apply(X_OF, place))
        sprite.given.setdefault("y", _apply(Y_OF, place))
    for child in sprite.children:
        if child.kind is JOINT:  # Its place, too, is in the file's pixels.
            child.given.setdefault(ORIGIN, _apply(NEGATE, pivot))


def _pivot_in_file(sprite: Node, box: tuple[Pair, Pair]) -> Expr:
    corner, drawn = box
    if "pivot" not in sprite.given:
        return Constant(types.PAIR, sprite.span, corner + drawn / 2)

    def in_file(pivot: Pair, size: Pair) -> Pair:
        across, down = drawn.real / (size.real or 1), drawn.imag / (size.imag or 1)
        return corner + complex(pivot.real * across, pivot.imag * down)

    size = _declared(sprite, "size") if "size" in sprite.given else Constant(types.PAIR, sprite.span, drawn)
    return _apply(Primitive("pivot in file", in_file), _declared(sprite, "pivot"), size)


def _origin_in_file(holder: Node) -> Expr:
    """The point of the file from which a node's children are measured."""
    if holder.kind is JOINT:
        return Constant(types.PAIR, holder.span, place_of(holder))
    if isinstance(holder.prepared, Cels) and holder.prepared.drawn_box:
        return _pivot_in_file(holder, holder.prepared.drawn_box)
    only_gathers = holder.kind is GROUP and not holder.actor and not holder.given.keys() & {"x", "y"}
    if only_gathers and holder.parent:
        return _origin_in_file(holder.parent)
    if holder.kind.is_placed and not holder.kind.shifts_children:
        return _declared(holder, "pivot")
    return Constant(types.PAIR, holder.span, 0j)


def _declared(node: Node, name: str) -> Expr:
    if isinstance(given := node.given.get(name), Constant):
        return given
    return Read(types.PAIR, node.span, (Constant(types.NODE, node.span, node),), name)


def _apply(primitive: Primitive, *operands: Expr) -> Expr:
    """A constant if it can be, so that it costs a frame nothing."""
    values = [each.value for each in operands if isinstance(each, Constant)]
    if len(values) == len(operands):
        return Constant(types.NOTHING, operands[0].span, primitive.run(*values))
    return Apply(types.NOTHING, operands[0].span, primitive, operands)
