"""Cloths."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._layup.items import Item, Mesh
from gaffe._library.loading import open_picture
from gaffe._library.physics.anchors import ANCHORS, Anchor
from gaffe._library.physics.common import SPRINGY, safe_inverse
from gaffe._media.image.pictures import Picture
from gaffe._model import arg_types
from gaffe._model.parts import Part, level_of
from gaffe._model.placement import (
    box_around,
    box_of,
    placed_kind,
    world_from_art,
    world_from_parent,
)
from gaffe._score.declarations import Parameter
from gaffe._score.protocols import View, Viewport
from gaffe._sim import cloths
from gaffe._sim.cloths import Cloth, Drape

_SMALLEST = 1e-3
# Shading costs time for each pixel of the picture, so no side of it is longer.
_MOST_TEXELS = 2048


def _sides(view: View) -> tuple[Pair, Pair, Pair]:
    """The top left corner and the two sides from it, in the world, where a sprite would lie."""
    placed, size = world_from_art(view.pose, view.node), box_of(view["size"])[1]
    corner = placed.apply(0j)
    across, down = placed.apply(size.real + 0j) - corner, placed.apply(size.imag * 1j) - corner
    return (
        corner,
        across if abs(across) > _SMALLEST else _SMALLEST,
        down if abs(down) > _SMALLEST else _SMALLEST * 1j,
    )


def _pins(view: View) -> list[Pair]:
    if (anchors := view.pose.unadjusted(view.node, "pins")) is not None:
        return [anchor.in_world(view) for anchor in anchors]
    corner, across, _ = _sides(view)
    return [corner, corner + across]


def _pin_places(view: View, anchors: tuple[Anchor, ...] | None) -> tuple[Pair, ...]:
    """Pins read as pairs, whatever they are tied to."""
    return tuple(map(safe_inverse(world_from_parent(view.pose, view.node)).apply, _pins(view)))


def _hung(view: View) -> Cloth:
    (corner, across, down), pins, given = _sides(view), _pins(view), view.node.given
    if pins and "pins" in given and "x" not in given and "y" not in given:
        return cloths.fitted(view.pose.time, across, down, pins)
    return cloths.pinned(cloths.laid(view.pose.time, corner, across, down), pins)


def _simulate(view: View, cloth: Cloth | None) -> Cloth:
    pins, forces = _pins(view), (view["stiffness"], view["gravity"], view["wind"])
    if cloth is None:
        return cloths.settled(_hung(view), pins, *forces)
    size = max(map(abs, _sides(view)[1:]))
    return cloths.stepped(Cloth(cloth.web._replace(size=size), cloth.cut), view.pose.time, pins, *forces)


def _drape(view: View) -> Drape:
    return cloths.draped(
        view.pose.simulation(view.node) or _simulate(view, None), view.pose.time, _pins(view)
    )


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


def _look(view: View, viewport: Viewport) -> tuple[Part, ...]:
    picture = view.node.prepared
    (_, across, down), (width, height) = _sides(view), (picture.size.real, picture.size.imag)
    if min(abs(across), abs(down)) <= _SMALLEST:
        return ()
    scale = min(
        level_of(viewport.scale * max(abs(across) / width, abs(down) / height)),
        level_of(_MOST_TEXELS / 2 / max(width, height)),
    )
    fabric, drape = _fabric(picture, scale), _drape(view)
    return (_Hanging(fabric if viewport.solid else _shaded(fabric, drape.shades), drape),)


CLOTH = placed_kind(
    Parameter("picture", arg_types.FILE, meaning="a bitmap or an SVG", constant=True),
    Parameter("pins", ANCHORS, None, "nodes, or points measured as `at` is; by default its two top corners"),
    Parameter("size", arg_types.EXTENT, None, "when it lies flat; by default, the picture's", named=True),
    *SPRINGY,
    name="cloth",
    summary="A picture on a sheet of springs, which drapes and flutters, with light on its folds.",
    example='cloth banner("kid.svg", pins: [(100, 10), (200, 10)], wind: 60);',
    prepare=lambda context: open_picture(context, "picture"),
    box=lambda view: box_of(view["size"]),
    look=_look,
    derived={
        "size": lambda view: view.node.prepared.size,
        "bounds": lambda view: box_around(_drape(view).points),
    },
    adjusts={"pins": _pin_places},
    simulate=_simulate,
    restless=True,
    in_world=True,
)

BUILTINS = (CLOTH,)
