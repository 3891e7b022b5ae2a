"""The parts that a node's look is made of, in the coordinates of its art."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import WHITE, Color, Paint
from gaffe._base.geometry import Matrix, Outline, Pair
from gaffe._display.items import Group, Item, Shapes, Sprites
from gaffe._media.image.pictures import BitmapPicture, Picture
from gaffe._model import arg_types
from gaffe._score.protocols import Viewport

# 1, 1.5, 2, 3, 4 and so on. With these steps no picture is so much finer than the frame as to need mip-maps.
LEVELS = tuple(step * 2.0**power for power in range(-8, 16) for step in (1, 1.5))
# A turned matrix of scale 1 can measure a hair over 1.
LEVEL_SLACK = 1 - 1e-6
# In the lighting of a Group, this much leaves a colour as it is.
FULL_LIGHT = 128 / 255
FIT = arg_types.one_of("stretch", "contain", "cover")


class Part(Protocol):
    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item: ...


class StackedPart(Part):
    """One whose bones lay it at several heights, so that what rides on them can be drawn in between."""

    def between(self, low: float, high: float) -> Part:
        """What of it lies above `low`, and no higher than `high`."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class BitmapPart:
    """A bitmap. One that `is_vector` was made for one scale, and is made anew for another."""

    bitmap: Bitmap
    art_from_own: Matrix
    pixelated: bool = False
    tile_x: bool = False
    tile_y: bool = False
    is_vector: bool = False

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        matrices = np.array([frame_from_art @ self.art_from_own])
        return Sprites(
            (self.bitmap,),
            matrices,
            np.array([tint]),
            pixelated=self.pixelated,
            tile_x=self.tile_x,
            tile_y=self.tile_y,
        )


@dataclass(frozen=True, eq=False)
class ShapePart:
    outline: Outline
    paint: Paint

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        return Shapes((self.outline,), (self.paint,), np.array([frame_from_art]), np.array([tint]))


class LightPart(ShapePart):
    """Light: it is added to the scene's lighting instead of being drawn."""


@dataclass(frozen=True, eq=False)
class CroppedPart:
    part: Part
    outline: Outline

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        edge = ShapePart(self.outline, WHITE).item(frame_from_art)
        return Group((self.part.item(frame_from_art),), clip=(edge,), tint=tint)


def fitted(natural: Pair, size: Pair, fit: str) -> Matrix:
    """From a picture's own box into one of `size`. `fit` is a word of FIT."""
    across, down = size.real / natural.real, size.imag / natural.imag
    if fit != "stretch" and across and down:
        across = down = (min if fit == "contain" else max)(across, down)
    spare = size - complex(across * natural.real, down * natural.imag)
    return Matrix.placing(spare / 2, complex(across, down))


def cropped(part: Part, fitting: Matrix, size: Pair) -> Part:
    """Cut to its box, if what `fitted` gave makes it overflow."""
    return CroppedPart(part, Outline.box(0j, size)) if min(fitting.dx, fitting.dy) < -1e-6 else part


@dataclass(frozen=True, eq=False)
class MovedPart:
    part: Part
    art_from_own: Matrix
    tint: Color = WHITE

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        return self.part.item(frame_from_art @ self.art_from_own, tint.tinted(self.tint))


def is_vector(picture: Picture) -> bool:
    return not isinstance(picture, BitmapPicture)


def level_of(scale: float) -> float:
    """The level at or above a scale. Vector art is prepared once for each."""
    return LEVELS[bisect_left(LEVELS, scale * LEVEL_SLACK, hi=len(LEVELS) - 1)]


def viewport_of(frame_from_art: Matrix, frame_size: tuple[int, int], solid: bool = False) -> Viewport:
    xx, xy, _, yx, yy, _ = frame_from_art
    return Viewport(level_of(max(math.hypot(xx, yx), math.hypot(xy, yy))), frame_from_art, frame_size, solid)


def picture_part(picture: Picture, art_from_picture: Matrix, viewport: Viewport) -> BitmapPart:
    """The picture, at the sharpness that the viewport needs."""
    bitmap = picture.bitmap(
        level_of(viewport.scale * max(abs(art_from_picture.xx), abs(art_from_picture.yy)))
    )
    pixel = complex(picture.size.real / bitmap.width, picture.size.imag / bitmap.height)
    return BitmapPart(bitmap, art_from_picture @ Matrix.placing(0j, pixel), is_vector=is_vector(picture))
