"""Walks a display list: each item goes to its kernel, and each group gets the smallest surface it needs."""

from __future__ import annotations

from copy import copy
from itertools import groupby

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._base.cel_cache import CELS
from gaffe._base.color import BLACK
from gaffe._base.geometry import Matrix
from gaffe._display.digest import digest
from gaffe._display.items import DisplayList, Group, Halo, Inset, Item, Mesh, Shapes, Sprites
from gaffe._display.windows import with_windows
from gaffe._raster.anchoring import anchored
from gaffe._raster.blur import Spread, blur
from gaffe._raster.kernels.blending import CLIP, LIGHT, NORMAL
from gaffe._raster.meshes import draw_mesh, mesh_box
from gaffe._raster.shapes import draw_shapes, shapes_box
from gaffe._raster.sprites import draw_picture, draw_sprites, sprites_box
from gaffe._raster.surface import NOWHERE, PixelBox, Surface, as_tint, packed

# A halo that needs content from farther outside the window than this draws its own copy.
_SHARED_MARGIN = 256
_MOST_GAIN = 65536.0
# A smaller cel is made in little more time than it takes to look it up.
_LEAST_KEPT_PIXELS = 128 * 128


def draw(display_list: DisplayList, under: Pixels | None = None) -> Pixels:
    """The frame as height × width × 4, premultiplied. Any number of threads may draw at once.

    `under` is a frame of the same size, to draw on a copy of in place of the background.
    """
    width, height = display_list.size
    return _Painter().frame(with_windows(display_list), under).pixels.view(np.uint8).reshape(height, width, 4)


class _Painter:
    def __init__(self) -> None:
        self._boxes: dict[Item, PixelBox] = {}

    def frame(self, display_list: DisplayList, under: Pixels | None = None) -> Surface:
        surface = Surface(
            PixelBox(0, 0, *display_list.size), color=display_list.background if under is None else None
        )
        if under is not None:
            np.copyto(surface.pixels, packed(under))
        return self._draw(surface, display_list.items)

    def _draw(self, surface: Surface, items: tuple[Item, ...]) -> Surface:
        for blend, run in groupby(items, lambda item: item.blend if isinstance(item, Sprites) else None):
            if blend is not None:
                draw_sprites(surface, [item for item in run if isinstance(item, Sprites)])
                continue
            for item in run:
                match item:
                    case Shapes():
                        draw_shapes(surface, item)
                    case Mesh():
                        draw_mesh(surface, item)
                    case Group():
                        self._draw_group(surface, item)
                    case Inset():
                        self._draw_inset(surface, item)
        return surface

    def _draw_inset(self, surface: Surface, inset: Inset) -> None:
        if self._box((inset,), surface.halvings) & surface.box:
            _place(surface, self.frame(inset.display_list), complex(inset.left, inset.top))

    def _draw_group(self, surface: Surface, group: Group) -> None:
        if not group.tint.alpha > 0:
            return
        if not surface.halvings and self._is_worth_keeping(group, surface.box) and (cel := anchored(group)):
            finished = self._cached(*cel, surface.box)
        else:
            finished = self._with_effects(group, surface.box, surface.halvings)
        if finished is not None:
            surface.lay(finished, int(group.blend), as_tint(group.tint))

    def _is_worth_keeping(self, group: Group, window: PixelBox) -> bool:
        """It never asks the cache, since a kept cel may differ in rounding from one drawn in place."""
        if not (group.is_costly or group.halos or group.sigma > 0):
            return False
        box = window & self._box((group,), 0)
        return bool(box) and (box.right - box.left) * (box.bottom - box.top) >= _LEAST_KEPT_PIXELS

    def _cached(self, cel: Group, left: int, top: int, window: PixelBox) -> Surface | None:
        """Only what the window shows is made, so a miss draws no more than it would without a cache."""
        box = window.moved(-left, -top) & self._box((cel,), 0)

        def make() -> tuple[Surface | None, int]:
            made = self._with_effects(cel, box, 0)
            return made, made.pixels.nbytes if made else 0

        if placed := copy(CELS.get((digest(cel), box), make)):
            placed.box = placed.box.moved(left, top)
        return placed

    def _with_effects(self, group: Group, window: PixelBox, halvings: int) -> Surface | None:
        return (self._with_halos if group.halos else self._body)(group, window, halvings)

    def _body(self, group: Group, window: PixelBox, halvings: int) -> Surface | None:
        """A group blurred, cut and lit. It is right within the window, and may go on beyond it."""
        box = window & self._body_box(group, halvings)
        if not box:
            return None
        if group.sigma > 0:
            body = self._blurred(group, box, halvings)
        else:
            body = self._draw(Surface(box, halvings), group.items)
        if group.clip is not None:
            clip = self._draw(Surface(body.box, halvings), group.clip)
            if group.inverts_clip:
                np.invert(clip.pixels, out=clip.pixels)
            body.lay(clip, CLIP)
        if group.light is not None:
            body.lay(self._draw(Surface(body.box, halvings, BLACK), group.light), LIGHT)
        return body

    def _blurred(self, group: Group, box: PixelBox, halvings: int) -> Surface:
        spread = Spread.of(group.sigma, 0j, halvings)
        grid = halvings + spread.coarser
        source = spread.source(box) & self._box(group.items, grid).grown(spread.margin)
        if not source:
            return Surface(box, halvings)
        soft = self._draw(Surface(source, grid), group.items)
        blur(soft, spread.sigma)
        if not spread.coarser:
            return soft
        body = Surface(box, halvings)
        _place(body, soft, 0j)
        return body

    def _with_halos(self, group: Group, window: PixelBox, halvings: int) -> Surface | None:
        box = window & self._box((group,), halvings)
        if not box:
            return None
        spreads = [Spread.of(halo.sigma, halo.offset, halvings) for halo in group.halos]
        shared, near = box, box.grown(_SHARED_MARGIN)
        for spread in spreads:
            if not spread.coarser and (needed := spread.source(box)) & near == needed:
                shared |= needed
        body, finished = self._body(group, shared, halvings), Surface(box, halvings)
        for halo, spread in zip(group.halos, spreads, strict=True):
            needed = spread.source(box)
            is_drawn = not spread.coarser and needed & shared == needed
            source = body if is_drawn else self._body(group, needed, halvings + spread.coarser)
            if source is not None:
                _draw_halo(finished, source, halo, spread)
        if body is not None:
            finished.lay(body, NORMAL)
        return finished

    def _box(self, items: tuple[Item, ...], halvings: int) -> PixelBox:
        """The pixels that items may touch."""
        box = NOWHERE
        for item in items:
            if item not in self._boxes:
                self._boxes[item] = self._measure(item)
            box |= self._boxes[item]
        # On a coarser grid, a halo that moves by part of a pixel spills into the next.
        return box.shrunk(halvings).grown(1) if halvings else box

    def _body_box(self, group: Group, halvings: int) -> PixelBox:
        box = self._box(group.items, halvings)
        if group.sigma > 0:
            box = Spread.of(group.sigma, 0j, halvings).result(box)
        return box if group.clip is None or group.inverts_clip else box & self._box(group.clip, halvings)

    def _measure(self, item: Item) -> PixelBox:
        match item:
            case Sprites():
                return sprites_box(item)
            case Shapes():
                return shapes_box(item)
            case Mesh():
                return mesh_box(item)
            case Inset():
                return PixelBox(0, 0, *item.display_list.size).moved(item.left, item.top)
            case Group():
                box = body = self._body_box(item, 0)
                for halo in item.halos:
                    box |= Spread.of(halo.sigma, halo.offset, 0).result(body)
                return box


def _draw_halo(surface: Surface, source: Surface, halo: Halo, spread: Spread) -> None:
    box = spread.source(surface.box) & source.box.grown(spread.margin)
    if box and halo.gain > 0:
        soft = Surface(box, source.halvings)
        soft.lay(source, NORMAL)
        blur(soft, spread.sigma, halo.color, min(halo.gain, _MOST_GAIN))
        _place(surface, soft, spread.offset)


def _place(surface: Surface, source: Surface, offset: complex) -> None:
    """Lays on a surface of any grid, moved by an offset in its own pixels."""
    size = float(2**source.halvings)
    corner = complex(source.box.left, source.box.top) + offset
    draw_picture(surface, source.pixels, Matrix.placing(corner * size, complex(size, size)))
