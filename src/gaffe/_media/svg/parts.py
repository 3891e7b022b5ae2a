"""One element of an SVG as a picture of its own, drawn as it is in the whole."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Pair
from gaffe._media.image.bitmaps import inked_box
from gaffe._media.image.cels import Cel, box_around
from gaffe._media.image.layer_modes import part_blend
from gaffe._media.image.layer_names import LayerPath, draws_nothing, pick_layer
from gaffe._media.svg.drawing import Drawing
from gaffe._media.svg.picture import SvgPicture
from gaffe._media.svg.reader import read_svg
from gaffe._media.svg.tree import ADDED, LABEL, by_id

_HOLDERS = {"svg", "g", "a", "defs", "symbol"}
_DRAWN = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "image", "use"}
_SHOWN_AS = {"defs": "g", "symbol": "svg"}
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"')]+)|^#(.+)""")
# The longest side, in pixels, of the pictures in which a part is looked for, and then measured.
_SURROUNDINGS_SIDE, _PAGE_SIDE, _MEASURED_SIDE = 384, 768, 2048
_PAGES_AROUND = (2, 32)


class SvgParts:
    def __init__(self, data: bytes, path: Path, files: Files, warn: Warn) -> None:
        self._document = read_svg(data, path, files, warn)
        self._name, self._root = str(path), self._document.content
        self._parents = {child: parent for parent in self._root.iter() for child in parent}
        self._by_id = by_id(self._root)
        self._layers = list(_layers(self._root[-1], ()))
        self._ids = {each.attrib["id"]: each for _, each in self._layers[::-1] if "id" in each.attrib}

    def part(self, name: str) -> Cel:
        """It shows even if it, or a group around it, is hidden."""
        element = pick_layer(name, self._layers, self._name, self._ids)
        drawing = Drawing.of(self._document, self._alone(element))
        box = _drawn_box(drawing)
        if box is None:
            fault = draws_nothing(name, self._name)
            raise Fault(
                fault.message, *fault.hints, f"gaffe looks within {_PAGES_AROUND[-1]} pages of the page"
            )
        line = [element]
        while line[-1] in self._parents:
            line.append(self._parents[line[-1]])
        blend = part_blend(line, lambda each: each.get("mix-blend-mode", ""), _passing)
        picture = SvgPicture(replace(drawing, start=box[0]), *box)
        return Cel(picture, name.rpartition("/")[2], box[0], blend=blend)

    def _alone(self, part: Element) -> Element:
        """The file with only the part drawn. Whatever else it needs is moved into `defs`."""
        needed, inner, shown = self._needed_by(part), part, _shown(part, list(part))
        while (outer := self._parents.get(inner)) is not None:
            defs = Element("defs")
            defs.extend(_kept([child for child in outer if child is not inner], needed))
            inner, shown = outer, _shown(outer, [defs, shown])
        return shown

    def _needed_by(self, part: Element) -> set[Element]:
        needed: set[Element] = set()
        waiting, outer = [*part.iter()], part
        while outer in self._parents:
            waiting.append(outer := self._parents[outer])
        while waiting:
            element = waiting.pop()
            for text in element.attrib.values():
                for address, link in _REFERENCE.findall(text):
                    other = self._by_id.get(address.strip() or link)
                    if other is not None and other not in needed:
                        needed.add(other)
                        waiting += other.iter()
        return needed


def _layers(holder: Element, groups: LayerPath) -> Iterator[tuple[LayerPath, Element]]:
    for element in holder:
        if (element.tag in _HOLDERS or element.tag in _DRAWN) and ADDED not in element.attrib:
            name = element.get(LABEL) or element.get("id")
            path = (*groups, name) if name else groups
            if name:
                yield path, element
            if element.tag in _HOLDERS:
                yield from _layers(element, path)


def _passing(group: Element) -> list[Element]:
    is_isolated = group.get("isolation") == "isolate" or group.get("opacity", "1") != "1"
    if is_isolated or any(group.get(key, "none") != "none" for key in ("filter", "mask", "clip-path")):
        return []
    return [each for each in group if each.tag in {"g", "a", *_DRAWN} and each.get("display") != "none"]


def _shown(element: Element, children: list[Element]) -> Element:
    shown = Element(_SHOWN_AS.get(element.tag, element.tag), element.attrib)
    shown.attrib |= {"display": "inline", "visibility": "visible"}
    shown.text = element.text
    shown.extend(children)
    return shown


def _kept(elements: list[Element], needed: set[Element]) -> Iterator[Element]:
    """The needed elements, each inside its own groups, whose styles it may inherit."""
    for element in elements:
        if element in needed:
            yield element
        elif inside := list(_kept(list(element), needed)):
            shell = Element(element.tag, element.attrib)
            shell.extend(inside)
            yield shell


def _drawn_box(drawing: Drawing) -> tuple[Pair, Pair] | None:
    """The whole pixels that have ink. Spare parts are often kept beside the page, so it looks there too."""
    page = drawing.size
    found = [_ink_in(drawing, 0j, page, _PAGE_SIDE)]
    for pages in _PAGES_AROUND:
        corner, size = -pages * page, (2 * pages + 1) * page
        found.append(box := _ink_in(drawing, corner, size, _SURROUNDINGS_SIDE))
        if any(found) and (box is None or box_around([box, (corner, size)]) == (corner, size)):
            break
    if not any(found):
        return None
    return _ink_in(drawing, *box_around(filter(None, found)), _MEASURED_SIDE, exact=True)


def _ink_in(
    drawing: Drawing, corner: Pair, size: Pair, side: int, exact: bool = False
) -> tuple[Pair, Pair] | None:
    """A box around the ink in a rectangle; unless `exact`, with room for what a coarse picture misses."""
    step = max(1, math.ceil(max(size.real, size.imag) / side))
    corner = complex(math.floor(corner.real), math.floor(corner.imag))
    width, height = math.ceil(size.real / step), math.ceil(size.imag / step)
    box = inked_box(drawing.render(corner, step * complex(width, height), width, height))
    if box is None:
        return None
    spare = 0 if exact else 2 + 2j
    left, top, right, bottom = box
    start, extent = complex(left, top) - spare, complex(right - left, bottom - top) + 2 * spare
    return corner + step * start, step * extent
