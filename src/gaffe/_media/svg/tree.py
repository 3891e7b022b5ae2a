"""An SVG file as a tree of SVG elements with no prefixes, and such a tree as markup."""

from __future__ import annotations

import zlib
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._media.image.errors import cut_short, damaged
from gaffe._media.xml_tree import GZIP_SIGNATURE, local_name, parse_xml

NAMESPACE = "http://www.w3.org/2000/svg"
EXPORT_PLAIN = "export it as plain SVG"
# Attributes of our own: an element's name in Inkscape, and a mark on what the file did not hold itself.
LABEL, ADDED = "data-gaffe-label", "data-gaffe-added"


class Document(NamedTuple):
    """A file that names nothing outside itself. `content` is a group that holds its root element last."""

    name: str
    size: Pair
    content: Element
    fonts: tuple[bytes, ...]


def unpacked(data: bytes, name: str) -> bytes:
    """The XML of an `.svgz` file; any other as it is."""
    if not data.startswith(GZIP_SIGNATURE):
        return data
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        data = stream.decompress(data, limits.UNPACKED_BYTES + 1)
    except zlib.error:
        raise damaged(name, "it cannot be unpacked") from None
    if len(data) > limits.UNPACKED_BYTES:
        message = f"`{name}` unpacks to more than {limits.UNPACKED_BYTES // 1_000_000} MB"
        raise Fault(message, "save it as `.svg`, or as a PNG")
    if not stream.eof:
        raise cut_short(name)
    return data


def parse_svg(data: bytes, name: str) -> Element:
    """The root. What editors keep in their own namespaces is left out, apart from labels."""
    root = parse_xml(data, name, most_elements=limits.SVG_ELEMENTS)[0]
    if local_name(root.tag) != "svg":
        raise Fault(f"`{name}` is not an SVG: it starts with `<{root.tag}>`", "name a picture")
    # A root with a misspelt namespace, or none, is taken at its word.
    prefix = root.tag.rpartition(":")[0]
    root.attrib.pop(f"xmlns:{prefix}" if prefix else "xmlns", None)
    _strip(root, {"": True, prefix: True})
    return root


def _strip(element: Element, is_svg: dict[str, bool]) -> bool:
    """Takes off the prefixes, and tells whether the element is SVG. `is_svg` says so for each prefix."""
    attributes = element.attrib
    for key in [key for key in attributes if ":" in key or key == "xmlns" or key.startswith("data-gaffe")]:
        value, (prefix, _, name) = attributes.pop(key), key.partition(":")
        if prefix == "xmlns":
            is_svg = is_svg | {name: value in (NAMESPACE, "")}
        elif name in ("href", "label"):
            attributes.setdefault(LABEL if name == "label" else name, value)
        elif key == "xml:space":
            attributes[key] = value
    prefix, _, element.tag = element.tag.rpartition(":")
    if not is_svg.get(prefix):
        return False
    if element.tag == "foreignObject":
        # Its style sheets hold for the whole file, and its text tells whether a fallback is whole.
        sheets = [each for each in element.iter() if each.tag == "style"]
        text = "".join(element.itertext()) if not sheets else ""
        element[:], element.text = sheets, text
    elif len(element):
        keep_children(element, [child for child in element if _strip(child, is_svg)])
    return True


def keep_children(parent: Element, kept: list[Element]) -> None:
    """Removes the other children, but not the text that follows them."""
    if len(kept) == len(parent):
        return
    staying, last = set(kept), None
    for child in parent:
        if child in staying:
            last = child
        elif child.tail and not child.tail.isspace():
            if last is None:
                parent.text = (parent.text or "") + child.tail
            else:
                last.tail = (last.tail or "") + child.tail
    parent[:] = kept


def by_id(root: Element) -> dict[str, Element]:
    """The first of each id, as in browsers."""
    return {each.attrib["id"]: each for each in [*root.iter()][::-1] if "id" in each.attrib}


def linked(element: Element, ids: dict[str, Element], key: str = "href") -> Element | None:
    """The element that an attribute names, as `#id` or `url(#id)`."""
    return ids.get(id_in(element.get(key, "")))


def id_in(value: str) -> str:
    if value.startswith("url(#"):
        return value[5:].partition(")")[0]
    return value[1:] if value.startswith("#") else ""


def markup_of(content: Element, size: Pair) -> str:
    inside = tostring(content, encoding="unicode")
    return f'<svg xmlns="{NAMESPACE}" width="{size.real}" height="{size.imag}">{inside}</svg>'
