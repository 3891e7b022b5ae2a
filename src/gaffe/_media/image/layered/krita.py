"""Krita files: a zip of layers in compressed tiles, and a `maindoc.xml` that arranges them."""

from __future__ import annotations

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image.bitmaps import premultiplied
from gaffe._media.image.color_spaces import Profile
from gaffe._media.image.errors import check_size, damaged
from gaffe._media.image.layer_modes import NORMAL
from gaffe._media.image.layered.archive import Archive
from gaffe._media.image.layered.stack import LayerPixels, LayerStack, StackLayer

INDEX = "maindoc.xml"
_SIDE = 64
_TILE_BYTES = 4 * _SIDE * _SIDE
_HEADER = re.compile(rb"VERSION 2\nTILEWIDTH 64\nTILEHEIGHT 64\nPIXELSIZE 4\nDATA (\d{1,9})\n")
_TILE = re.compile(rb"(-?\d{1,9}),(-?\d{1,9}),LZF,(\d{1,5})\n")
_SAME_MODES = "multiply", "screen", "overlay", "darken", "lighten", "hue", "saturation", "color"
_MODES = {name: f"svg:{name}" for name in _SAME_MODES} | {
    "normal": NORMAL,
    "dodge": "svg:color-dodge",
    "burn": "svg:color-burn",
    "hard_light": "svg:hard-light",
    "soft_light_svg": "svg:soft-light",
    "diff": "svg:difference",
    "luminize": "svg:luminosity",
    "add": "svg:plus",
    "erase": "svg:dst-out",
    "destination-in": "svg:dst-in",
    "destination-atop": "svg:dst-atop",
}


def read_krita(archive: Archive, warn: Warn) -> LayerStack:
    if (image := archive.xml(INDEX).find("IMAGE")) is None:
        raise damaged(archive.name, f"its `{INDEX}` describes no picture")
    document = _Document(archive, image, warn)
    return LayerStack(archive, document.size, document.layers(image), warn)


class _Document:
    def __init__(self, archive: Archive, image: Element, warn: Warn) -> None:
        self._archive, self._warn = archive, warn
        self.size = round(archive.number(image, "width")), round(archive.number(image, "height"))
        check_size(*self.size, archive.name)
        # Their folder bears the picture's title, in whatever encoding the zip has.
        self._members = {member.rpartition("/layers/")[2]: member for member in sorted(archive.members)}

    def layers(self, group: Element) -> tuple[StackLayer, ...]:
        return tuple(map(self._layer, group.findall("layers/layer")))

    def _layer(self, element: Element) -> StackLayer:
        mode = element.get("compositeop", "normal")
        layer = StackLayer(
            element.get("name", ""),
            is_hidden=element.get("visible") == "0",
            opacity=min(1.0, max(0.0, self._archive.number(element, "opacity", 255) / 255)),
            mode=_MODES.get(mode, f"krita:{mode}"),
            children=self.layers(element),
            count_pixels=lambda: self._count_pixels(element),
            inherits_alpha=element.get("channelflags", "").endswith("0"),
        )
        if element.get("nodetype") != "grouplayer":
            return replace(layer, load=lambda: self._paint(element))
        if element.get("passthrough") != "1":
            return layer
        faded = tuple(replace(child, opacity=child.opacity * layer.opacity) for child in layer.children)
        return replace(layer, children=faded, opacity=1.0, passes_through=True)

    def _count_pixels(self, element: Element) -> int:
        if lack := _what_is_not_read(element):
            message = f"`{element.get('name')}` in `{self._archive.name}` {lack}, which only Krita can draw"
            raise Fault(message, "flatten that layer in a copy of the file")
        if element.get("nodetype") == "grouplayer":
            return 0
        header = _HEADER.match(self._archive.start(self._member(element), 100))
        return int(header[1]) * _SIDE * _SIDE if header else 0

    def _member(self, element: Element, ending: str = "") -> str:
        name = element.get("filename", "") + ending
        return self._members.get(name, name)

    def _paint(self, element: Element) -> LayerPixels | None:
        """Where a layer has no tile it has its default pixel, which is how a background is kept."""
        shift = np.array([round(self._archive.number(element, key)) for key in "xy"])
        tiles, default = self._tiles(self._member(element)), bytes(4)
        if (member := self._member(element, ".defaultpixel")) in self._archive.members:
            default = self._archive.start(member, 4).ljust(4, b"\0")
        corners = [np.add(corner, reach) + shift for corner in tiles for reach in (0, _SIDE)]
        corners += [np.array([0, 0]), np.array(self.size)] if default[3] else []
        if not corners:
            return None
        low = np.min(corners, axis=0)
        width, height = map(int, np.max(corners, axis=0) - low)
        check_size(width, height, self._archive.name)
        pixels = np.full((height, width, 4), list(default), np.uint8)
        for corner, packed in tiles.items():
            x, y = corner + shift - low
            pixels[y : y + _SIDE, x : x + _SIDE] = self._unpacked(packed)
        image = Image.fromarray(pixels[..., 2::-1])
        if (member := self._member(element, ".icc")) in self._archive.members:
            profile = Profile(self._archive.read(member), self._archive.name, self._warn)
            image = profile.to_srgb(image, lambda: None)
        image.putalpha(Image.fromarray(pixels[..., 3]))
        return LayerPixels(premultiplied(image), *map(int, low))

    def _tiles(self, member: str) -> dict[tuple[int, int], bytes]:
        data, tiles = self._archive.read(member), {}
        if not (header := _HEADER.match(data)):
            raise self._damaged()
        start = header.end()
        for _ in range(int(header[1])):
            if not (tile := _TILE.match(data, start)):
                raise self._damaged()
            start = tile.end() + int(tile[3])
            tiles[int(tile[1]), int(tile[2])] = data[tile.end() : start]
        return tiles

    def _unpacked(self, packed: bytes) -> Pixels:
        """Blue, green, red and alpha. The first byte says whether they are compressed, plane by plane."""
        try:
            if not packed[0]:
                return np.frombuffer(packed[1:], np.uint8).reshape(_SIDE, _SIDE, 4)
            planes = np.frombuffer(_lzf_decompressed(packed[1:]), np.uint8)
            return planes.reshape(4, _SIDE, _SIDE).transpose(1, 2, 0)
        except (IndexError, ValueError):
            raise self._damaged() from None

    def _damaged(self) -> Fault:
        return damaged(self._archive.name, "the pixels of a layer cannot be read")


def _what_is_not_read(element: Element) -> str | None:
    if element.get("nodetype") not in ("paintlayer", "grouplayer"):
        return "is not a paint layer"
    if element.get("nodetype") == "paintlayer" and element.get("colorspacename") != "RGBA":
        return "has colours other than 8-bit RGB"
    masks = element.findall("masks/mask")
    if any(mask.get("visible") != "0" and mask.get("nodetype") != "selectionmask" for mask in masks):
        return "has a mask"
    return "has a layer style" if element.get("layerstyle") else None


def _lzf_decompressed(packed: bytes) -> bytearray:
    """Each run is literal bytes, or a length and a distance back to copy from."""
    out, at = bytearray(), 0
    while at < len(packed) and len(out) < _TILE_BYTES:
        control, length = packed[at], (packed[at] >> 5) + 2
        if control < 32:
            out += packed[at + 1 : at + control + 2]
            at += control + 2
            continue
        if length == 9:
            at += 1
            length += packed[at]
        distance = ((control & 31) << 8) + packed[at + 1] + 1
        at += 2
        if distance > len(out):
            raise ValueError
        source = out[len(out) - distance : len(out) - distance + length]
        out += source if distance >= length else (source * (length // distance + 1))[:length]
    return out
