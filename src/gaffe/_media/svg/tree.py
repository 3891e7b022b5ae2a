"""An SVG file as a tree that names nothing outside itself."""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes
from xml.etree.ElementTree import Element, tostring

from PIL import Image

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._media.image.bitmaps import decode
from gaffe._media.image.errors import damaged
from gaffe._media.xml_tree import OUTSIDE_ADDRESS, XML_SIGNATURE, local_name, parse_xml

NAMESPACE = "http://www.w3.org/2000/svg"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
DPI = 96
_PX_PER_UNIT = {"": 1, "px": 1, "in": DPI, "cm": DPI / 2.54, "mm": DPI / 25.4, "q": DPI / 101.6}
_PX_PER_UNIT |= {"pt": DPI / 72, "pc": DPI / 6, "em": 16, "rem": 16, "ex": 8}
_EXPORT_PLAIN = "export it as plain SVG"
_UNREAD_CSS = re.compile(r"@import|@font-face|\bvar(?=\()")


def read_svg(data: bytes, path: Path, files: Files, warn: Warn) -> Element:
    """The root element. Tags keep their prefixes, and every picture in it is checked and inlined."""
    return _Reader(str(path), path.parent, files, warn).read(data, nested=False)


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text.lower())]


def pixels_in(length: str) -> float | None:
    """None for a length that depends on the page, such as `100%`."""
    found = re.fullmatch(f"({_NUMBER})([a-z]*)", length.strip().lower())
    return float(found[1]) * _PX_PER_UNIT[found[2]] if found and found[2] in _PX_PER_UNIT else None


@dataclass
class _Reader:
    name: str
    folder: Path
    files: Files
    warn: Warn
    inlined: dict[str, str] = field(default_factory=dict)

    def read(self, data: bytes, nested: bool) -> Element:
        root = _parse(data, self.name)
        for element in root.iter():
            self._warn_of_unread(element)
            for key in [key for key in element.attrib if local_name(key) == "href"]:
                self._resolve(element, key, nested)
        return root

    def _resolve(self, element: Element, key: str, nested: bool) -> None:
        address, tag = element.attrib.pop(key).strip(), local_name(element.tag)
        if not address or tag == "a":
            return
        is_picture = tag in ("image", "feImage")
        if address.startswith("#") and tag != "image":
            element.set(key, address)
        elif is_picture and (address.startswith("data:") or not (nested or OUTSIDE_ADDRESS.match(address))):
            if address not in self.inlined:
                self.inlined[address] = self._inline(address, nested)
            element.set(key, self.inlined[address])
        else:
            message = f"`{self.name}` links to `{address[:80]}`, which is left out"
            self.warn(Fault(message, "embed it in the SVG"))

    def _inline(self, address: str, nested: bool) -> str:
        if address.startswith("data:"):
            data, name = self._embedded(address), f"{self.name} (a picture in it)"
        else:
            try:
                path = self.files.find(unquote(address), self.folder, self.warn)
            except Fault as fault:
                raise Fault(f"{fault.message}, which `{self.name}` links to", *fault.hints) from None
            data, name = self.files.read_bytes(path), str(path)
        if XML_SIGNATURE.match(data):
            if nested:
                raise Fault(f"`{self.name}` has an SVG inside an SVG inside it", _EXPORT_PLAIN)
            return _data_address("svg+xml", tostring(self.read(data, nested=True)))
        # Decoded here, so that it looks as it would by itself and has passed the same checks.
        bitmap, stream = decode(data, name).bitmap, BytesIO()
        image = Image.frombytes("RGBa", (bitmap.width, bitmap.height), bitmap.pixels.tobytes())
        image.convert("RGBA").save(stream, "PNG", compress_level=1)
        return _data_address("png", stream.getvalue())

    def _embedded(self, address: str) -> bytes:
        header, _, body = address.partition(",")
        data = unquote_to_bytes(body)
        try:
            return b64decode(data + b"==") if header.endswith("base64") else data
        except ValueError:
            raise damaged(self.name, "a picture in it is not valid base64") from None

    def _warn_of_unread(self, element: Element) -> None:
        tag = local_name(element.tag)
        if tag != "switch" and any(local_name(child.tag) == "foreignObject" for child in element):
            self.warn(Fault(f"the HTML in `{self.name}` is left out", "turn its text into paths"))
        styles = [element.get(key, "") for key in ("style", "fill", "stroke")]
        if found := _UNREAD_CSS.search(element.text or "" if tag == "style" else " ".join(styles)):
            self.warn(Fault(f"`{self.name}` uses `{found[0]}` in its CSS, which is ignored", _EXPORT_PLAIN))


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _parse(data: bytes, name: str) -> Element:
    root = parse_xml(data, name)[0]
    if local_name(root.tag) != "svg":
        raise Fault(f"`{name}` is not an SVG: it starts with `<{root.tag}>`", "name a picture")
    root.attrib.setdefault("xmlns", NAMESPACE)
    root.attrib.setdefault("xmlns:xlink", "http://www.w3.org/1999/xlink")
    return root
