"""Sprites: pictures, lists of cels and sheets."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from gaffe._base.color import Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.cutouts import CUTOUT_MEANING, CutOutPicture, cut_out
from gaffe._library.loading import art_of, blend_of
from gaffe._library.nodes.drawn_places import stay_where_drawn
from gaffe._media.image import pictures
from gaffe._media.image.cels import Cel, Cels, box_around
from gaffe._media.image.pictures import Picture
from gaffe._model import arg_types
from gaffe._model.parts import FIT, Part, cropped, fitted, picture_part
from gaffe._model.placement import Placed, box_of
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.expressions import Apply, Constant, Primitive, Read
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

T = TypeVar("T")


def _load_cels(context: CompileContext, names: tuple[str, ...], folder: Path) -> Cels:
    if not names:
        raise Fault("this list names no picture", 'list the cels: ["a.png", "b.png"]')
    clear = None
    if context["clear"] is not None:
        red, green, blue = (round(255 * part) for part in context["clear"][:3])
        clear = red, green, blue
    cels = [
        cel._replace(picture=_cleared(context, cel.picture, clear))
        for name in names
        for cel in art_of(context).cels(name, folder, context.warn)
    ]
    if context["grid"] is not None:
        cels = [
            sheet._replace(picture=piece)
            for sheet in cels
            for piece in pictures.cut_grid(sheet.picture, *context["grid"])
        ]
    if context["cutout"]:
        name = names[0] if len(cels) == 1 else ""
        cels = [
            cel._replace(picture=cut_out(context, cel.picture, name or f"cel {number}"))
            for number, cel in enumerate(cels)
        ]
    return Cels(tuple(cels), _figure_box(cels))


def _figure_box(cels: list[Cel]) -> tuple[Pair, Pair] | None:
    """One box for all, so that cels which were drawn in register stay so."""
    boxes = [
        cel.picture.box
        for cel in cels
        if isinstance(cel.picture, CutOutPicture) and cel.picture.box and cel.corner is cel.pivot is None
    ]
    return box_around((low, high - low) for low, high in boxes) if len(boxes) == len(cels) else None


def _cleared(context: CompileContext, picture: Picture, clear: tuple[int, int, int] | None) -> Picture:
    return context.once(("cleared", picture, clear), lambda: picture.without(clear)) if clear else picture


def _showing(each: Sequence[T], cel: float) -> T:
    return each[math.floor(cel + 1e-9) % len(each)]


def _blend_as_drawn(context: CompileContext, cels: Cels) -> None:
    """Gives a sprite the blend mode of its cels, or binds it to the cel that shows if they differ."""
    blends, sprite = tuple(blend_of(context, cel) for cel in cels.each), context.node
    if len(set(blends)) > 1:
        cel = Read(types.NUMBER, sprite.span, (Constant(types.NODE, sprite.span, sprite),), "cel")
        of_cel = Primitive("blend of a cel", partial(_showing, blends))
        sprite.given["blend"] = Apply(types.NOTHING, sprite.span, of_cel, (cel,))
    elif blends[0] != "normal":
        context.assume("blend", blends[0])


def _grid(pair: Pair) -> tuple[int, int]:
    return arg_types.whole_number(pair.real, 1, 1024), arg_types.whole_number(pair.imag, 1, 1024)


class Sprite(Placed[Cels]):
    picture = Property[str | tuple[str, ...]](
        ArgType("a file name or a list of them", (types.STRING, types.list_of(types.STRING))),
        meaning='a bitmap, an SVG, a part (`"kid.svg#arm"`), or a cel or sequence of a library; '
        'a list, an animated picture, or a name like `"walk*.png"`, makes cels',
        constant=True,
    )
    size = Property[Pair](arg_types.EXTENT, None, "its box; by default, the picture's")
    fit = Property[str](FIT, "stretch", "how the picture fills its box")
    grid = Property[tuple[int, int] | None](
        ArgType("a pair", (types.PAIR,), _grid),
        None,
        "cuts a sheet into (columns, rows) of cels",
        constant=True,
    )
    clear = Property[Color | None](
        arg_types.COLOR, None, "a colour of the picture that is to be clear", constant=True
    )
    tile = Property[str](arg_types.one_of("none", "x", "y", "both"), "none", "repeats it without end")
    pixelated = Property[bool](arg_types.TRUTH, False, "keeps pixels square and hard")
    cel = Property[float](
        arg_types.NUMBER, 0.0, "which cel shows, from 0; rounded down, and it wraps round", is_stepped=True
    )
    voice = Property[Node | None](
        arg_types.NODE, None, "for a mouth: speaks its written lines", named=True, constant=True
    )
    cutout = Property[bool](arg_types.TRUTH, False, CUTOUT_MEANING, named=True, constant=True)

    def box(self) -> Box:
        return box_of(self.size)

    def pictures_to_load(self, viewport: Viewport) -> tuple[Hashable, list[Callable[[], Iterable[Part]]]]:
        def parts(number: int) -> Iterable[Part]:
            given = self.node.given | {"cel": Constant(types.NUMBER, self.node.span, number)}
            return Sprite(replace(self.node, given=given), self.pose).look(viewport)

        first, key = math.floor(self.cel), (id(self.prepared), viewport.scale, self.size, self.fit, self.tile)
        return key, [partial(parts, first + later) for later in range(len(self.prepared))]

    @classmethod
    def prepare(cls, context: CompileContext) -> Cels:
        def load(names: str | tuple[str, ...], folder: Path) -> Cels:
            key = ("cels", names, folder, context["clear"], context["grid"], context["cutout"])
            return context.once(
                key, lambda: _load_cels(context, (names,) if isinstance(names, str) else names, folder)
            )

        cels = context.open("picture", load)
        if context["cel"] is not None and not 0 <= context["cel"] < len(cels):
            hint = f"its cels are 0 to {len(cels) - 1}"
            raise Fault(f"this sprite has no cel {context['cel']:g}", hint, span=context.where("cel"))
        if cels.drawn_box:
            stay_where_drawn(context, cels.drawn_box)
        if "blend" not in context.node.given:
            _blend_as_drawn(context, cels)
        return cels

    def current_cel(self) -> Cel:
        cels: Cels = self.prepared
        return _showing(cels.each, self.cel)

    def derive_size(self) -> Pair:
        cels: Cels = self.prepared
        box = cels.figure_box or cels.drawn_box
        return box[1] if box else self.current_cel().picture.size

    def _fitted(self) -> Matrix:
        """From the natural box to the sprite's."""
        return fitted(self.derive_size(), box_of(self.size)[1], self.fit)

    def derive_pivot(self) -> Pair:
        pivot = self.current_cel().pivot
        return box_of(self.size)[1] / 2 if pivot is None else self._fitted().apply(pivot)

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        cel, fitting, tile = self.current_cel(), self._fitted(), self.tile
        picture, across, down = cel.picture, fitting.xx, fitting.yy
        if not across or not down:
            return ()
        art_from_picture = fitting
        if box := self.prepared.figure_box or self.prepared.drawn_box:
            art_from_picture = fitting @ Matrix.placing((cel.corner or 0j) - box[0])
        part = picture_part(picture, art_from_picture, viewport)
        if tile != "none":
            return (replace(part, pixelated=self.pixelated, tile_x=tile != "y", tile_y=tile != "x"),)
        part = replace(part, pixelated=True) if self.pixelated else part
        return (cropped(part, fitting, self.size),)


SPRITE = Sprite.declare(
    name="sprite",
    summary="A picture. An SVG stays sharp at any zoom.",
    example='sprite star("star.png", at: (160, 90), scale: 2);',
)


BUILTINS = (SPRITE,)
