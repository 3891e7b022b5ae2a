"""Photoshop files, read by psd-tools."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from gaffe._base import extras
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._media.image.cels import Cel, box_around, cropped_cel
from gaffe._media.image.errors import check_size, damaged
from gaffe._media.image.layer_names import LayerPath, draws_nothing, pick_layer

_MOST_BYTES = 2_000_000_000
# How far beyond a layer its effects, such as a stroke, are looked for.
_EFFECTS_REACH = 256


class Photoshop:
    def __init__(self, data: bytes, name: str) -> None:
        extras.require("psd", f"reading the Photoshop file `{name}`")
        from psd_tools import PSDImage
        from psd_tools.compression import PSDDecompressionWarning

        self._name, self._unpacking_flaw = name, PSDDecompressionWarning
        with self._reading():
            self._file: Any = PSDImage.open(BytesIO(data), max_alloc_bytes=_MOST_BYTES)
            check_size(self._file.width, self._file.height, name)
            self._layers = list(_layers(self._file, ()))

    def whole(self) -> Bitmap:
        """As the program that saved it drew it, if it kept that picture."""
        with self._reading():
            return _bitmap(self._file.composite())

    def part(self, name: str) -> Cel:
        """It shows even if hidden. It has what is clipped to it; a clipped layer is cut to its base."""
        layer = pick_layer(name, self._layers, self._name)
        line = [layer]
        while line[-1].parent is not self._file:
            line.append(line[-1].parent)
        with self._reading(), _shown(line):
            inside = [layer, *(layer.descendants() if layer.is_group() else ())]
            box = _box([each for each in inside if each.is_visible()], line)
            if box is None:
                raise draws_nothing(name, self._name)
            check_size(box[2] - box[0], box[3] - box[1], self._name)
            pixels = self._drawn(line, box)
        return cropped_cel(Bitmap(pixels), complex(*box[:2]), name, self._name)

    def _drawn(self, line: list[Any], box: tuple[int, int, int, int]) -> Any:
        """The first of `line` alone, through the masks and opacities of the rest, which are its groups."""
        layer, bases = line[0], [_base_of(each) for each in line if each.clipping]
        riders = [] if layer.clipping else layer.clip_layers
        tops = [layer, *riders]
        wanted = {*map(id, line), *map(id, tops)}
        wanted |= {id(each) for top in tops if top.is_group() for each in top.descendants()}
        with _changed([each for each in line if each.clipping], "clipping", False):
            pixels = _bitmap(self._composite(box, wanted)).pixels
        for base in bases:
            if base is not None:
                with _shown([base]):
                    pixels = (pixels * _alpha(base, box) + 0.5).astype(np.uint8)
        return pixels

    def _composite(self, box: tuple[int, int, int, int], wanted: set[int]) -> Any:
        def shows(layer: Any) -> bool:
            return id(layer) in wanted and bool(layer.visible)

        image = self._file.composite(viewport=box, layer_filter=shows, ignore_preview=True)
        if not image.has_transparency_data:  # Pillow has no CMYK with alpha.
            image = image.convert("RGB")
            image.putalpha(
                Image.fromarray((255 * _alpha(self._file, box, shows)[..., 0] + 0.5).astype(np.uint8))
            )
        return image

    @contextmanager
    def _reading(self) -> Iterator[None]:
        log = logging.getLogger("psd_tools")
        level = log.level
        log.setLevel(logging.CRITICAL)
        try:
            with warnings.catch_warnings(action="ignore"):
                # Else a layer that cannot be unpacked comes out black.
                warnings.simplefilter("error", self._unpacking_flaw)
                yield
        except Fault:
            raise
        except ImportError:
            raise extras.missing("psd", f"drawing the vector strokes of `{self._name}`") from None
        except Exception:  # psd-tools lets any kind of error out of a damaged file.
            raise damaged(self._name, "its Photoshop data is cut short, wrong or too large") from None
        finally:
            log.setLevel(level)


def _layers(group: Any, groups: LayerPath) -> Iterator[tuple[LayerPath, Any]]:
    for layer in reversed(group):
        path = (*groups, layer.name.rstrip("\0"))
        yield path, layer
        if layer.is_group():
            yield from _layers(layer, path)


def _box(layers: list[Any], line: list[Any]) -> tuple[int, int, int, int] | None:
    boxes = [
        (complex(*each.offset), complex(*each.size)) for each in layers if not each.is_group() and each.width
    ]
    if not boxes:
        return None
    corner, size = box_around(boxes)
    reach = _EFFECTS_REACH * (1 + 1j) * any(each.has_effects() for each in (*layers, *line))
    low, high = corner - reach, corner + size + reach
    return int(low.real), int(low.imag), int(high.real), int(high.imag)


def _alpha(layer: Any, box: tuple[int, int, int, int], shows: Any = None) -> Any:
    from psd_tools.composite import composite

    return composite(layer, viewport=box, layer_filter=shows)[2]


def _base_of(clipped: Any) -> Any:
    under = list(clipped.parent)[: clipped.parent.index(clipped)]
    return next((layer for layer in reversed(under) if not layer.clipping), None)


@contextmanager
def _changed(layers: list[Any], attribute: str, value: bool) -> Iterator[None]:
    others = [layer for layer in layers if getattr(layer, attribute) != value]
    for layer in others:
        setattr(layer, attribute, value)
    try:
        yield
    finally:
        for layer in others:
            setattr(layer, attribute, not value)


def _shown(layers: list[Any]) -> AbstractContextManager[None]:
    return _changed(layers, "visible", True)


def _bitmap(image: Image.Image) -> Bitmap:
    return Bitmap(np.array(image.convert("RGBA").convert("RGBa")))
