"""Whether resvg draws an SVG rightly tile by tile, and how large its tiles should be."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from gaffe._media.svg.tree import by_id, linked

# Our attribute on an `image` that is an SVG which cannot be tiled.
IN_ONE_PIECE = "data-gaffe-whole"
# resvg goes through every element for each tile, so a drawing of more elements gets larger tiles.
_SIDES = ((300, 256), (3000, 512), (30_000, 1024))
_LARGEST_SIDE = 2048
# resvg cuts each layer down to the surroundings of the tile, and misplaces that cut from the third layer on.
_MOST_LAYERS = 2
_MARKERS = ("marker-start", "marker-mid", "marker-end")


def tile_side(content: Element) -> int | None:
    """In pixels; None if it has to be drawn in one piece."""
    elements = list(content.iter())
    # A filter needs what lies beyond a tile; without it a blur fades away.
    if any(each.get("filter", "none") != "none" or IN_ONE_PIECE in each.attrib for each in elements):
        return None
    if _layers(content, by_id(content), {}) > _MOST_LAYERS:
        return None
    if any(each.tag in ("image", "pattern") for each in elements):  # These are made anew for each tile.
        return _LARGEST_SIDE
    return next((side for most, side in _SIDES if len(elements) <= most), _LARGEST_SIDE)


def _layers(element: Element, ids: dict[str, Element], known: dict[Element, int]) -> int:
    """How deeply the layers are nested that opacity, clips, masks and blending need, at most."""
    if element not in known:
        known[element] = 0  # For a mask that uses itself.
        others = (linked(element, ids, key) for key in ("href", "mask", *_MARKERS) if key in element.attrib)
        inner = [*element, *(each for each in others if each is not None)]
        depth = max((_layers(each, ids, known) for each in inner), default=0)
        is_clipped = element.tag in ("svg", "symbol", "marker") and element.get("overflow") != "visible"
        # A pattern's own tile is drawn with the same cut.
        known[element] = (
            depth + is_clipped + _has_layer(element) + _MOST_LAYERS * (element.tag == "pattern" and depth > 0)
        )
    return known[element]


def _has_layer(element: Element) -> bool:
    return (
        element.get("opacity", "1") not in ("1", "1.0")
        or element.get("clip-path", "none") != "none"
        or element.get("mask", "none") != "none"
        or element.get("mix-blend-mode", "normal") != "normal"
        or element.get("isolation") == "isolate"
    )
