"""OpenRaster files: a zip of PNG layers, and a `stack.xml` that arranges them."""

from __future__ import annotations

from dataclasses import replace
from xml.etree.ElementTree import Element

from gaffe._base.files import Warn
from gaffe._media.image import png
from gaffe._media.image.bitmaps import decode
from gaffe._media.image.errors import check_size
from gaffe._media.image.layer_modes import NORMAL
from gaffe._media.image.layered.archive import Archive
from gaffe._media.image.layered.stack import LayerPixels, LayerStack, StackLayer

INDEX = "stack.xml"


def read_openraster(archive: Archive, warn: Warn) -> LayerStack:
    def layers(stack: Element) -> tuple[StackLayer, ...]:
        return tuple(layer(element) for element in stack if element.tag in ("stack", "layer"))

    def layer(element: Element) -> StackLayer:
        plain = StackLayer(
            element.get("name", ""),
            is_hidden=element.get("visibility") == "hidden",
            opacity=min(1.0, max(0.0, archive.number(element, "opacity", 1))),
            mode=element.get("composite-op", NORMAL),
        )
        if element.tag == "stack":
            return replace(plain, children=layers(element), passes_through=element.get("isolation") == "auto")
        member, (left, top) = element.get("src", ""), (round(archive.number(element, key)) for key in "xy")
        name = f"{archive.name} ({member})"
        return replace(
            plain,
            load=lambda: LayerPixels(decode(archive.read(member), name, warn).bitmap, left, top),
            count_pixels=lambda: png.stated_pixels(archive.start(member, png.HEADER_BYTES)),
        )

    image = archive.xml(INDEX)
    width, height = (round(archive.number(image, key)) for key in "wh")
    check_size(width, height, archive.name)
    tops = tuple(each for stack in image.findall("stack") for each in layers(stack))
    return LayerStack(archive, (width, height), tops, warn)
