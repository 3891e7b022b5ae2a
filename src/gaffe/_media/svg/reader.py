"""Reads an SVG file, with all that it links to, into a Document that resvg draws as a browser would."""

from __future__ import annotations

import re
from base64 import b64encode
from functools import cached_property, partial
from html import unescape
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from gaffe._base import limits
from gaffe._base.decoding import decode_text
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Pair
from gaffe._media.image.bitmaps import decode
from gaffe._media.svg import values
from gaffe._media.svg.cascade import Cascade, FontFace
from gaffe._media.svg.links import Links
from gaffe._media.svg.patterns import TILE_SHARE, largest_tile
from gaffe._media.svg.resolving import Context, Resolver
from gaffe._media.svg.tiling import IN_ONE_PIECE, tile_side
from gaffe._media.svg.tree import ADDED, EXPORT_PLAIN, Document, by_id, markup_of, parse_svg, unpacked
from gaffe._media.svg.uses import copy_into_uses
from gaffe._media.xml_tree import may_be_svg

if TYPE_CHECKING:
    from gaffe._media.svg.text import Typesetter
    from gaffe._media.text.font_catalog import FontEntry

_BROWSER_SIZE = 300.0, 150.0
_LEAST_SIDE, _MOST_SIDE = 1e-3, 1e7
_PROLOG_PART = re.compile(rb"<!--.*?(?:-->|\Z)|<\?xml-stylesheet\s([^<]*?)\?>|(<[A-Za-z])", re.DOTALL)
_PSEUDO_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_URL = re.compile(r"""url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s()]*))\s*\)""", re.IGNORECASE)


def read_svg(data: bytes, path: Path, files: Files, warn: Warn) -> Document:
    try:
        return _Reader(path, files, warn).document(data)
    except RecursionError:
        raise Fault(f"the CSS of `{path}` is nested too deeply", EXPORT_PLAIN) from None
    except ValueError as error:
        # tinycss2 hands every whole number to `int`, which has no error of its own for a vast one.
        if "integer string conversion" not in str(error):
            raise
        raise Fault(f"`{path}` has a number with thousands of digits", EXPORT_PLAIN) from None


class _Reader:
    def __init__(self, path: Path, files: Files, warn: Warn) -> None:
        self._path, self._name, self._files = path, str(path), files
        self._warn_always, self._warned = warn, set[str]()
        self._links = Links(self._name, files, self._warn)
        self._pictures: dict[tuple[str, Path | None], dict[str, str]] = {}
        self._font_faces: list[FontFace] = []
        self._embedded_fonts: dict[str, list[FontEntry]] = {}
        # The other SVG files that are linked to: what goes before their ids, and those yet to be read.
        self._prefixes = {path.resolve(): ""}
        self._waiting: list[tuple[bytes, Path, str]] = []
        self._sheets_read: set[Path] = set()

    def document(self, data: bytes) -> Document:
        content, size = self._content(data, self._path.parent)
        fonts = self._typesetter.packed_fonts() if "_typesetter" in vars(self) else ()
        return Document(self._name, size, content, fonts)

    def _content(self, data: bytes, folder: Path | None) -> tuple[Element, Pair]:
        """With no `folder`, the file is a picture inside another."""
        root, size = self._styled(data, self._name, folder, "")
        while folder and self._waiting:
            data, path, prefix = self._waiting.pop()
            root.append(shelf := Element("defs", {ADDED: ""}))
            shelf.append(self._styled(data, str(path), path.parent, prefix)[0])
        copy_into_uses(root, self._name)
        content = Resolver(self._leave_out, self._set_text, folder is None).resolve(root, size)
        # resvg would take a name that is no element's for that of a file.
        ids = by_id(content)
        for picture in content.iter("feImage"):
            if (address := picture.get("href", "")).startswith("#") and address[1:] not in ids:
                del picture.attrib["href"]
        return content, size

    def _styled(self, data: bytes, name: str, folder: Path | None, prefix: str) -> tuple[Element, Pair]:
        """One file with its CSS applied and its links followed. `prefix` goes before its ids."""
        root = parse_svg(data := unpacked(data, name), name)
        size, self._sheets_read = _natural_size(root, name), set()
        cascade = Cascade(name, size, self._sheet, self._leave_out)
        for link in _sheet_links(data):
            cascade.add_link(link.get("href", ""), folder, link.get("media", ""))
        for style in root.iter("style"):
            if style.get("type", "").lower() in ("", "text/css"):
                cascade.add_sheet("".join(style.itertext()), folder, style.get("media", ""))
        cascade.apply(root)
        self._font_faces += cascade.font_faces
        for element in root.iter():
            self._follow_links(element, folder, prefix)
        return root, size

    def _sheet(self, address: str, folder: Path | None) -> tuple[str, Path | None] | None:
        if not (sheet := self._links.read(address, folder)):
            return None
        if sheet.path:
            if (real := sheet.path.resolve()) in self._sheets_read:
                return None
            self._sheets_read.add(real)
        text = decode_text(sheet.data, sheet.name, Path(), limits.TEXT_BYTES).text if sheet.data else ""
        return text, sheet.path.parent if sheet.path else folder

    def _follow_links(self, element: Element, folder: Path | None, prefix: str) -> None:
        attributes, target = element.attrib, partial(self._target, folder=folder, prefix=prefix)
        address = attributes.pop("href", "").strip()
        for key, value in attributes.items():
            if "url(" in value:
                attributes[key] = _URL.sub(lambda url: f"url({target(url[url.lastindex or 0])})", value)
        if prefix and "id" in attributes:
            attributes["id"] = prefix + attributes["id"]
        if element.tag == "image" or (element.tag == "feImage" and not address.startswith("#")):
            if address and not address.startswith("#"):
                if (address, folder) not in self._pictures:
                    self._pictures[address, folder] = self._picture(address, folder)
                attributes |= self._pictures[address, folder]
        elif address and element.tag not in ("a", "script", "color-profile", "font-face-uri"):
            attributes["href"] = target(address)

    def _target(self, address: str, folder: Path | None, prefix: str) -> str:
        """An address as `#id`. The SVG file that it names is taken in."""
        file, _, name = address.partition("#")
        if file:
            other = self._links.read(file, folder)
            if not (other and other.path and name and may_be_svg(other.data)):
                if other:
                    self._leave_out(f"the link `{address[:60]}`, which names no element of an SVG file")
                return "#gaffe-none"
            if (real := other.path.resolve()) not in self._prefixes:
                self._prefixes[real] = f"gaffe-file-{len(self._prefixes)}-"
                self._waiting.append((other.data, other.path, self._prefixes[real]))
            prefix = self._prefixes[real]
        return f"#{prefix}{unquote(name)}"

    def _picture(self, address: str, folder: Path | None) -> dict[str, str]:
        """The attributes of an `image` that holds the picture itself."""
        from PIL import Image

        if not (picture := self._links.read(address, folder, is_picture=True)):
            return {}
        if may_be_svg(picture.data):
            if folder is None:
                raise Fault(f"`{self._name}` has an SVG inside an SVG inside it", EXPORT_PLAIN)
            content, size = self._content(picture.data, None)
            notes = {} if tile_side(content) else {IN_ONE_PIECE: ""}
            if not any("viewBox" in each.attrib for each in [*content.iter("svg")][:1]):
                notes["preserveAspectRatio"] = "none"  # Chromium stretches such a picture.
            if tile := largest_tile(content, size):
                notes[TILE_SHARE] = repr(tile / max(size.real, size.imag))
            return {"href": _data_address("svg+xml", markup_of(content, size).encode()), **notes}
        # Decoded here, so that it looks as it would by itself and has passed the same checks.
        bitmap, stream = decode(picture.data, picture.name).bitmap, BytesIO()
        image = Image.frombytes("RGBa", (bitmap.width, bitmap.height), bitmap.pixels.tobytes())
        image.convert("RGBA").save(stream, "PNG", compress_level=1)
        return {"href": _data_address("png", stream.getvalue())}

    @cached_property
    def _typesetter(self) -> Typesetter:
        from gaffe._media.svg.text import Typesetter

        return Typesetter(self._name, self._files.is_confined, self._embedded, self._warn, self._leave_out)

    def _set_text(self, text: Element, contexts: dict[Element, Context]) -> None:
        self._typesetter.set_text(text, contexts)

    def _embedded(self, family: str) -> list[FontEntry]:
        """The fonts that `@font-face` rules give to a family. They are read when some text asks for it."""
        from gaffe._media.svg.text import families_in

        if (key := family.casefold()) not in self._embedded_fonts:
            faces = (
                face
                for face in self._font_faces
                if families_in(face.descriptors.get("font-family", "").casefold()) == [key]
            )
            self._embedded_fonts[key] = [entry for face in faces for entry in self._font(family, face)]
        return self._embedded_fonts[key]

    def _font(self, family: str, face: FontFace) -> list[FontEntry]:
        from gaffe._media.svg.text import style_of
        from gaffe._media.svg.web_fonts import read_web_font

        is_unread = False
        for address in filter(
            None, map(values.address_in, values.tokens_of(face.descriptors.get("src", "")))
        ):
            if font := self._links.read(address, face.folder):
                if entries := read_web_font(font.data, style_of(face.descriptors)):
                    return entries
                is_unread = True
        if is_unread:
            message = f"the font `{family[:60]}` of `{self._name}` is damaged, too large, or of another kind"
            self._warn(Fault(message, "use a .ttf, .otf, .woff or .woff2 file, or turn the text into paths"))
        return []

    def _leave_out(self, feature: str) -> None:
        hint = "turn it into plain paths, or export the drawing as a PNG"
        self._warn(Fault(f"`{self._name}` has {feature}, which gaffe does not draw", hint))

    def _warn(self, fault: Fault) -> None:
        if fault.message not in self._warned and len(self._warned) < limits.ERRORS:
            self._warned.add(fault.message)
            self._warn_always(fault)


def _sheet_links(data: bytes) -> list[dict[str, str]]:
    """The attributes of each `<?xml-stylesheet?>` before the root that names a CSS file."""
    links = []
    for part in _PROLOG_PART.finditer(data[: limits.TEXT_BYTES].replace(b"\0", b"")):
        if part[2]:
            break
        text = (part[1] or b"")[:10_000].decode(errors="replace")
        link = {key: unescape(a or b) for key, a, b in _PSEUDO_ATTRIBUTE.findall(text)}
        is_css = link.get("type", "text/css") == "text/css" and link.get("alternate") != "yes"
        links += [link] if is_css and not link.get("href", "#").startswith("#") else []
    return links


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


def _natural_size(root: Element, name: str) -> Pair:
    width, height = values.pixels_in(root.get("width", "")), values.pixels_in(root.get("height", ""))
    box = values.numbers_in(root.get("viewBox", ""))
    if len(box) == 4 and min(box[2:]) > 0:
        if width is None:
            width = box[2] if height is None else height * box[2] / box[3]
        if height is None:
            height = width * box[3] / box[2]
    size = _BROWSER_SIZE[0] if width is None else width, _BROWSER_SIZE[1] if height is None else height
    if not all(_LEAST_SIDE <= side <= _MOST_SIDE for side in size):
        raise Fault(
            f"`{name}` has a size of {size[0]:g} × {size[1]:g} px",
            f"give it a `width` and `height` from {_LEAST_SIDE} to {_MOST_SIDE:,.0f} px",
        )
    return complex(*size)
