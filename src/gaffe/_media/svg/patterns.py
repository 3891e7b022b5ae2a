"""How large an SVG's pattern tiles are.

resvg draws a whole tile at full scale however little of it shows, and ends its process if memory runs out.
"""

from __future__ import annotations

from functools import cache
from xml.etree.ElementTree import Element

from gaffe._base import limits
from gaffe._base.geometry import Pair
from gaffe._media.svg import geometry
from gaffe._media.svg.tree import by_id, id_in, linked

# Our attribute on an `image` that is an SVG: its largest tile, as a share of its shorter side.
TILE_SHARE = "data-gaffe-tile"


def largest_tile(content: Element, size: Pair) -> float:
    """The longest side of any tile that is painted, in natural pixels; 0 without patterns."""
    if not any(each.tag == "pattern" or TILE_SHARE in each.attrib for each in content.iter()):
        return 0.0
    ids = by_id(content)

    @cache
    def within(element: Element, paints: tuple[str, ...], viewport: Pair, given: Pair | None = None) -> float:
        """In the coordinates of the element's parent. `paints` are the fill and stroke that it inherits."""
        own = (element.get("fill", "inherit"), element.get("stroke", "inherit"))
        paints = tuple(
            outer if paint == "inherit" else id_in(paint) * paint.startswith("url")
            for paint, outer in zip(own, paints, strict=True)
        )
        stretch = geometry.stretch_of(geometry.parse_transform(element.get("transform", "")))
        if element.tag in ("svg", "symbol"):
            inside, viewport = geometry.viewport_of(element, viewport, given)
            stretch *= geometry.stretch_of(inside)
        if element.tag == "use" and (target := linked(element, ids)) is not None:
            return stretch * within(target, paints, viewport, geometry.size_given_by(element, viewport))
        sides = [within(each, paints, viewport) for each in element if each.tag not in ("defs", "symbol")]
        if element.tag in geometry.SHAPES or element.tag in ("text", "tspan"):
            patterns = (ids[paint] for paint in paints if paint in ids and ids[paint].tag == "pattern")
            sides += [_tile(pattern, element, viewport, ids) for pattern in patterns]
        if TILE_SHARE in element.attrib:
            box = geometry.pair_in(element.get("width", "100%"), element.get("height", "100%"), viewport)
            sides.append(float(element.attrib[TILE_SHARE]) * max(box.real, box.imag))
        return stretch * max(sides, default=0.0)

    return within(content, ("", ""), size)


def _tile(pattern: Element, painted: Element, viewport: Pair, ids: dict[str, Element]) -> float:
    attributes, base = dict(pattern.attrib), pattern
    for _ in range(limits.NESTING):  # One pattern may take its attributes from another.
        if (other := linked(base, ids)) is None:
            break
        attributes, base = other.attrib | attributes, other
    lengths = attributes.get("width", ""), attributes.get("height", "")
    tile = geometry.pair_in(*lengths, viewport)
    if attributes.get("patternUnits") != "userSpaceOnUse":
        is_shape = painted.tag in geometry.SHAPES
        low, high = geometry.outline_of(painted, viewport).bounds if is_shape else (0j, viewport)
        share = geometry.pair_in(*lengths, 1 + 1j)
        tile = complex(share.real * (high - low).real, share.imag * (high - low).imag)
    xx, xy, _, yx, yy, _ = geometry.parse_transform(attributes.get("patternTransform", ""))
    return max(tile.real * abs(complex(xx, yx)), tile.imag * abs(complex(xy, yy)))
