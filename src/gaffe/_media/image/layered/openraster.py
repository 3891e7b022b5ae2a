"""OpenRaster files: a zip of PNG layers, and a `stack.xml` that arranges them."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image import png
from gaffe._media.image.bitmaps import decode
from gaffe._media.image.cels import Cel, cropped_cel
from gaffe._media.image.errors import check_size, damaged
from gaffe._media.image.layer_modes import MODES, lay_over
from gaffe._media.image.layer_names import LayerPath, draws_nothing, pick_layer
from gaffe._media.xml_tree import parse_xml

_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_MOST_LAYER_BYTES = 256_000_000
_MOST_PIXELS = 4 * limits.PICTURE_PIXELS
_MOST_LAYERS = 10_000
_NORMAL = "svg:src-over"


class _Layer(NamedTuple):
    bitmap: Bitmap
    left: int
    top: int
    opacity: float
    mode: str


class OpenRaster:
    def __init__(self, data: bytes, name: str, warn: Warn) -> None:
        self._name, self._warn, self._pixels_left = name, warn, _MOST_PIXELS
        try:
            self._zip = ZipFile(BytesIO(data))
        except _ZIP_ERRORS:
            raise damaged(name, "its zip archive cannot be read") from None
        if "stack.xml" not in self._zip.namelist():
            raise Fault(f"`{name}` is a zip archive, but not OpenRaster", "export it as `.ora`")
        self._root = parse_xml(self._member("stack.xml", limits.TEXT_BYTES), name)[0]
        self._size = round(self._number(self._root, "w", 0)), round(self._number(self._root, "h", 0))
        check_size(*self._size, name)
        self._layers = [each for stack in self._root.findall("stack") for each in _layers(stack, ())]
        if len(self._layers) > _MOST_LAYERS:
            raise Fault(f"`{name}` has more than the limit of {_MOST_LAYERS:,} layers", "merge some")

    def whole(self) -> Bitmap:
        """As the program that saved it drew it, if it kept that picture."""
        if "mergedimage.png" in self._zip.namelist():
            merged = self._bitmap("mergedimage.png")
            if (merged.width, merged.height) == self._size:
                return merged
        self._foresee(self._root)
        return self._flattened(list(self._inside(self._root)), 0, 0, *self._size)

    def part(self, name: str) -> Cel:
        """It shows even if it, or a group around it, is hidden."""
        self._pixels_left = _MOST_PIXELS
        element = pick_layer(name, self._layers, self._name)
        self._foresee(element)
        around = [stack for stack in self._root.iter("stack") if element in stack.iter()]
        opacity = math.prod(self._opacity(each) for each in {element, *around})
        if (layer := self._alone(element)) is None:
            raise draws_nothing(name, self._name)
        flat = self._together([layer._replace(opacity=opacity)])
        return cropped_cel(flat.bitmap, complex(flat.left, flat.top), name, self._name)

    def _alone(self, element: Element) -> _Layer | None:
        if element.tag == "stack":
            layers = list(self._inside(element))
            return self._together(layers) if layers else None
        left, top = round(self._number(element, "x", 0)), round(self._number(element, "y", 0))
        return _Layer(self._bitmap(element.get("src", "")), left, top, 1.0, _NORMAL)

    def _inside(self, stack: Element) -> Iterator[_Layer]:
        """What shows of a stack, bottom first."""
        for element in reversed(stack):
            if element.tag not in ("stack", "layer") or element.get("visibility") == "hidden":
                continue
            opacity, mode = self._opacity(element), self._mode(element)
            if element.get("isolation") == "auto" and (opacity, mode) == (1, _NORMAL):
                yield from self._inside(element)
            elif layer := self._alone(element):
                yield layer._replace(opacity=opacity, mode=mode)

    def _together(self, layers: list[_Layer]) -> _Layer:
        left, top = min(layer.left for layer in layers), min(layer.top for layer in layers)
        width = max(layer.left + layer.bitmap.width for layer in layers) - left
        height = max(layer.top + layer.bitmap.height for layer in layers) - top
        return _Layer(self._flattened(layers, left, top, width, height), left, top, 1.0, _NORMAL)

    def _flattened(self, layers: list[_Layer], left: int, top: int, width: int, height: int) -> Bitmap:
        check_size(width, height, self._name)
        self._spend(width * height)
        sheet = np.zeros((height, width, 4), np.uint8)
        for layer in layers:
            lay_over(
                sheet, layer.bitmap.pixels, layer.left - left, layer.top - top, layer.opacity, layer.mode
            )
        return Bitmap(sheet)

    def _bitmap(self, member: str) -> Bitmap:
        bitmap = decode(
            self._member(member, _MOST_LAYER_BYTES), f"{self._name} ({member})", self._warn
        ).bitmap
        self._spend(bitmap.width * bitmap.height)
        return bitmap

    def _foresee(self, element: Element) -> None:
        """Refuses by their headers what would fill the memory before `_spend` came to refuse it."""
        pixels = 0
        for layer in _showing(element):
            with suppress(KeyError, *_ZIP_ERRORS), self._opened(layer.get("src", "")) as stream:
                pixels += png.stated_pixels(stream.read(png.HEADER_BYTES))
        self._afford(pixels)

    def _spend(self, pixels: int) -> None:
        self._afford(pixels)
        self._pixels_left -= pixels

    def _afford(self, pixels: int) -> None:
        if pixels > self._pixels_left:
            limit = f"the limit of {_MOST_PIXELS // 1_000_000:,} megapixels"
            raise Fault(f"the layers of `{self._name}` come to more than {limit}", "crop or merge them")

    def _opened(self, member: str) -> IO[bytes]:
        if self._zip.getinfo(member).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(self._name, f"`{member}` in it is packed in a way that OpenRaster forbids")
        return self._zip.open(member)

    def _member(self, member: str, most: int) -> bytes:
        try:
            entry = self._zip.getinfo(member)
            if entry.file_size > most:
                message = f"`{member}` in `{self._name}` unpacks to more than the limit of {most // 10**6} MB"
                raise Fault(message, "scale it down, or export it again")
            with self._opened(member) as stream:
                return stream.read(entry.file_size)  # Never more than it declares.
        except KeyError:
            raise damaged(self._name, f"its layer `{member}` is missing") from None
        except _ZIP_ERRORS:
            raise damaged(self._name, f"`{member}` in it cannot be unpacked") from None

    def _opacity(self, element: Element) -> float:
        return min(1.0, max(0.0, self._number(element, "opacity", 1)))

    def _mode(self, element: Element) -> str:
        mode = element.get("composite-op", _NORMAL)
        if mode in MODES:
            return mode
        message = f"`{element.get('name')}` in `{self._name}` has the mode `{mode}`, and is drawn as normal"
        self._warn(Fault(message, "merge it with the layer under it"))
        return _NORMAL

    def _number(self, element: Element, key: str, default: float) -> float:
        try:
            if abs(number := float(element.get(key, default))) <= limits.PICTURE_PIXELS:
                return number
        except ValueError:
            pass
        raise damaged(self._name, f'its `stack.xml` has `{key}="{element.get(key)}"`')


def _showing(element: Element) -> Iterator[Element]:
    """The layers that draw it."""
    if element.tag == "layer":
        yield element
    for child in element:
        if child.tag in ("stack", "layer") and child.get("visibility") != "hidden":
            yield from _showing(child)


def _layers(stack: Element, groups: LayerPath) -> Iterator[tuple[LayerPath, Element]]:
    for element in stack:
        if element.tag in ("stack", "layer"):
            path = (*groups, element.get("name", ""))
            yield path, element
            yield from _layers(element, path)
