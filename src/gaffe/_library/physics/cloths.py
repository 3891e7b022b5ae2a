"""Cloths."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._display.items import Item, Mesh
from gaffe._library.loading import open_picture
from gaffe._library.physics.anchors import ANCHORS, Anchor
from gaffe._library.physics.common import Springy, safe_inverse
from gaffe._media.image.pictures import Picture
from gaffe._model import arg_types
from gaffe._model.parts import Part, level_of
from gaffe._model.placement import (
    box_around,
    box_of,
    world_from_art,
    world_from_parent,
)
from gaffe._score.declarations import Box
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext, Viewport
from gaffe._sim import cloths
from gaffe._sim.cloths import Cloth, Drape

_SMALLEST = 1e-3
# Shading costs time for each pixel of the picture, so no side of it is longer.
_MOST_TEXELS = 2048


@dataclass(frozen=True, eq=False)
class _Hanging:
    bitmap: Bitmap
    drape: Drape

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        points, shares, triangles, _ = self.drape
        texels = shares * (self.bitmap.width, self.bitmap.height)
        return Mesh(self.bitmap, texels, frame_from_art.apply_all(points), triangles, tint)


@lru_cache(maxsize=32)
def _fabric(picture: Picture, scale: float) -> Bitmap:
    """The picture, with no more pixels than the scale calls for."""
    from PIL import Image

    bitmap = picture.bitmap(scale)
    factor = int(bitmap.width / (picture.size.real * scale))
    if factor < 2:
        return bitmap
    return Bitmap(
        np.array(Image.frombytes("RGBa", (bitmap.width, bitmap.height), bitmap.pixels).reduce(factor))
    )


def _shaded(bitmap: Bitmap, shades: Floats) -> Bitmap:
    from PIL import Image

    rows, columns = shades.shape
    grid = Image.fromarray(np.rint(255 * shades).astype(np.uint8))
    size, box = (bitmap.width, bitmap.height), (0.5, 0.5, columns - 0.5, rows - 0.5)
    light = np.asarray(grid.resize(size, Image.Resampling.BILINEAR, box)).astype(np.uint32) + 1
    # Red and blue are multiplied together, in one word.
    words = bitmap.pixels.view(np.uint32)[:, :, 0]
    lit = (
        (words & 0xFF00FF) * light & 0xFF00FF00 | (words & 0xFF00) * light & 0xFF0000
    ) >> 8 | words & 0xFF000000
    return Bitmap(lit.view(np.uint8).reshape(bitmap.pixels.shape))


class ClothNode(Springy[Picture]):
    picture = Property[str](arg_types.FILE, meaning="a bitmap or an SVG", constant=True)
    pins = Property[tuple[Pair, ...]](
        ANCHORS, None, "nodes, or points measured as `at` is; by default its two top corners"
    )
    size = Property[Pair](arg_types.EXTENT, None, "when it lies flat; by default, the picture's", named=True)

    @classmethod
    def prepare(cls, context: CompileContext) -> Picture:
        return open_picture(context, "picture")

    def box(self) -> Box:
        return box_of(self.size)

    def derive_size(self) -> Pair:
        return self.prepared.size

    def derive_bounds(self) -> tuple[float, ...]:
        return box_around(self._drape().points)

    def _sides(self) -> tuple[Pair, Pair, Pair]:
        """The top left corner and the two sides from it, in the world, where a sprite would lie."""
        placed, size = world_from_art(self.pose, self.node), box_of(self.size)[1]
        corner = placed.apply(0j)
        across, down = placed.apply(size.real + 0j) - corner, placed.apply(size.imag * 1j) - corner
        return (
            corner,
            across if abs(across) > _SMALLEST else _SMALLEST,
            down if abs(down) > _SMALLEST else _SMALLEST * 1j,
        )

    def _pins(self) -> list[Pair]:
        if (anchors := self.pose.unconstrained(self.node, "pins")) is not None:
            return [anchor.in_world(self) for anchor in anchors]
        corner, across, _ = self._sides()
        return [corner, corner + across]

    def constrain_pins(self, anchors: tuple[Anchor, ...] | None) -> tuple[Pair, ...]:
        """Pins read as pairs, whatever they are tied to."""
        return tuple(map(safe_inverse(world_from_parent(self.pose, self.node)).apply, self._pins()))

    def _hung(self) -> Cloth:
        (corner, across, down), pins, given = self._sides(), self._pins(), self.node.given
        if pins and "pins" in given and "x" not in given and "y" not in given:
            return cloths.fitted(self.pose.time, across, down, pins)
        return cloths.pinned(cloths.laid(self.pose.time, corner, across, down), pins)

    def simulate(self, cloth: Cloth | None) -> Cloth:
        pins, forces = self._pins(), (self.stiffness, self.gravity, self.wind)
        if cloth is None:
            return cloths.settled(self._hung(), pins, *forces)
        size = max(map(abs, self._sides()[1:]))
        return cloths.stepped(Cloth(cloth.web._replace(size=size), cloth.cut), self.pose.time, pins, *forces)

    def _drape(self) -> Drape:
        return cloths.draped(
            self.pose.simulation(self.node) or self.simulate(None), self.pose.time, self._pins()
        )

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        picture: Any = self.prepared
        (_, across, down), (width, height) = self._sides(), (picture.size.real, picture.size.imag)
        if min(abs(across), abs(down)) <= _SMALLEST:
            return ()
        scale = min(
            level_of(viewport.scale * max(abs(across) / width, abs(down) / height)),
            level_of(_MOST_TEXELS / 2 / max(width, height)),
        )
        fabric, drape = _fabric(picture, scale), self._drape()
        return (_Hanging(fabric if viewport.solid else _shaded(fabric, drape.shades), drape),)


CLOTH = ClothNode.declare(
    name="cloth",
    summary="A picture on a sheet of springs, which drapes and flutters, with light on its folds.",
    example='cloth banner("kid.svg", pins: [(100, 10), (200, 10)], wind: 60);',
    restless=True,
    in_world=True,
)

BUILTINS = (CLOTH,)
