"""Flattens a tree of layers and groups, as OpenRaster and Krita files have, or one part of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image.bitmaps import decode
from gaffe._media.image.cels import Cel, cropped_cel
from gaffe._media.image.errors import check_size
from gaffe._media.image.layer_modes import MODES, NORMAL, lay_over, part_blend
from gaffe._media.image.layer_names import draws_nothing, pick_layer
from gaffe._media.image.layered.archive import Archive

_MERGED = "mergedimage.png"
_MOST_PIXELS = 4 * limits.PICTURE_PIXELS
_MOST_LAYERS = 10_000


class LayerPixels(NamedTuple):
    """A layer's pixels, and where their top left lies on the canvas."""

    bitmap: Bitmap
    left: int
    top: int


@dataclass(frozen=True, eq=False)
class StackLayer:
    """A group has `children`, from the top down, and any other layer can `load` its paint.

    `count_pixels` is cheap, and may raise a Fault if the layer cannot be drawn.
    """

    name: str
    is_hidden: bool = False
    opacity: float = 1.0
    mode: str = NORMAL
    children: tuple[StackLayer, ...] = ()
    load: Callable[[], LayerPixels | None] | None = None
    count_pixels: Callable[[], int] = lambda: 0
    passes_through: bool = False  # Its children blend with what lies under the group.
    inherits_alpha: bool = False  # It shows only on what lies under it.


class LayerStack:
    def __init__(
        self, archive: Archive, size: tuple[int, int], layers: tuple[StackLayer, ...], warn: Warn
    ) -> None:
        self._archive, self._name, self._size, self._warn = archive, archive.name, size, warn
        self._root, self._pixels_left = StackLayer("", children=layers), _MOST_PIXELS
        self._lines = list(_lines(self._root))
        if len(self._lines) > _MOST_LAYERS:
            raise Fault(f"`{self._name}` has more than the limit of {_MOST_LAYERS:,} layers", "merge some")

    def whole(self) -> Bitmap:
        """As the program that saved it drew it, if it kept that picture."""
        if _MERGED in self._archive.members:
            merged = decode(self._archive.read(_MERGED), f"{self._name} ({_MERGED})", self._warn).bitmap
            if (merged.width, merged.height) == self._size:
                return merged
        self._begin(self._root)
        return self._flattened(list(self._showing(self._root.children)), 0, 0, *self._size)

    def part(self, name: str) -> Cel:
        """It shows even if it, or a group around it, is hidden."""
        named = [(tuple(each.name for each in line), line) for line in self._lines]
        line = pick_layer(name, named, self._name)
        layer, siblings = line[-1], (self._root, *line)[-2].children
        under = StackLayer("", children=siblings[siblings.index(layer) + 1 :] * layer.inherits_alpha)
        for group in line[:-1]:
            group.count_pixels()
        self._begin(layer, under)
        if (paint := self._alone(layer)) is None:
            raise draws_nothing(name, self._name)
        opacity = math.prod(each.opacity for each in line)
        pieces = [(StackLayer("", opacity=opacity), paint)]
        if base := self._alone(under):
            pieces.append((StackLayer("", mode="svg:dst-in"), base))
        flat = self._flattened(pieces, paint.left, paint.top, paint.bitmap.width, paint.bitmap.height)
        blend = part_blend(line[::-1], lambda each: each.mode, _passing)
        return cropped_cel(flat, complex(paint.left, paint.top), name, self._name)._replace(blend=blend)

    def _alone(self, layer: StackLayer) -> LayerPixels | None:
        if layer.load:
            paint = layer.load()
            self._spend(paint.bitmap.width * paint.bitmap.height if paint else 0)
            return paint
        if not (pieces := list(self._showing(layer.children))):
            return None
        left, top = min(paint.left for _, paint in pieces), min(paint.top for _, paint in pieces)
        width = max(paint.left + paint.bitmap.width for _, paint in pieces) - left
        height = max(paint.top + paint.bitmap.height for _, paint in pieces) - top
        return LayerPixels(self._flattened(pieces, left, top, width, height), left, top)

    def _showing(self, layers: tuple[StackLayer, ...]) -> Iterator[tuple[StackLayer, LayerPixels]]:
        """From the bottom up."""
        for layer in reversed(layers):
            if layer.is_hidden:
                continue
            if layer.passes_through and (layer.opacity, layer.mode) == (1, NORMAL):
                yield from self._showing(layer.children)
            elif paint := self._alone(layer):
                yield layer, paint

    def _flattened(
        self, pieces: list[tuple[StackLayer, LayerPixels]], left: int, top: int, width: int, height: int
    ) -> Bitmap:
        check_size(width, height, self._name)
        self._spend(width * height)
        sheet = np.zeros((height, width, 4), np.uint8)
        for layer, (bitmap, x, y) in pieces:
            if (mode := layer.mode) not in MODES:
                message = f"`{layer.name}` in `{self._name}` has the mode `{mode}`, and is drawn as normal"
                self._warn(Fault(message, "merge it with the layer under it"))
                mode = NORMAL
            lay_over(sheet, bitmap.pixels, x - left, y - top, layer.opacity, mode, layer.inherits_alpha)
        return Bitmap(sheet)

    def _begin(self, *layers: StackLayer) -> None:
        """Refuses by their headers what would fill the memory before `_spend` came to refuse it."""
        self._pixels_left = _MOST_PIXELS
        self._spend(sum(map(_pixels_of, layers)))
        self._pixels_left = _MOST_PIXELS

    def _spend(self, pixels: int) -> None:
        self._pixels_left -= pixels
        if self._pixels_left < 0:
            limit = f"the limit of {_MOST_PIXELS // 1_000_000:,} megapixels"
            raise Fault(f"the layers of `{self._name}` come to more than {limit}", "crop or merge them")


def _passing(group: StackLayer) -> list[StackLayer]:
    return [child for child in group.children if group.passes_through and not child.is_hidden]


def _pixels_of(layer: StackLayer) -> int:
    return layer.count_pixels() + sum(_pixels_of(child) for child in layer.children if not child.is_hidden)


def _lines(group: StackLayer, outer: tuple[StackLayer, ...] = ()) -> Iterator[tuple[StackLayer, ...]]:
    """Each layer, after the groups around it."""
    for layer in group.children:
        yield (*outer, layer)
        yield from _lines(layer, (*outer, layer))
