"""Rewrites the filter primitives that resvg draws wrongly, or far too slowly."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement

from gaffe._media.svg.geometry import SvgBox
from gaffe._media.svg.values import numbers_in, pixels_in

# More octaves than this add less than one level of 255, so browsers stop here too.
_MOST_OCTAVES = 9
# In pixels. The time that `feMorphology` takes grows with its radius.
_WIDEST_RADIUS = 48
# Our attribute on a `feMorphology`: its radius in natural pixels.
_RADIUS = "data-gaffe-radius"
SPREADING = re.compile(r"\b(blur|drop-shadow)\(([^()]*)\)")
# An offset of one pixel of the bitmap. It holds the natural pixels to one unit of the filter.
_ONE_PIXEL = re.compile(r'(?<= d[xy]=")pixel ([\d.e+-]{1,30})(?=")')


def finest_scale(content: Element) -> float:
    radii = [float(each.get(_RADIUS, 0)) for each in content.iter("feMorphology")]
    return max(1.0, _WIDEST_RADIUS / max([1e-9, *radii]))


def at_scale(markup: str, scale: float) -> str:
    """The markup for a bitmap with so many pixels to a natural one."""
    # resvg cuts an offset down to whole pixels, so one and a half are safely one.
    return _ONE_PIXEL.sub(
        lambda found: repr(-1.5 / (scale * max(1e-9, numbers_in(found[1] + " 0")[0]))), markup
    )


def mend(filter_element: Element, stretch: float, in_image: bool) -> None:
    """`stretch` is the most natural pixels that one unit of the filter covers."""
    in_user_space = filter_element.get("primitiveUnits") != "objectBoundingBox"
    mended: list[Element] = []
    for primitive in filter_element:
        if primitive.tag == "feTurbulence":
            octaves = [*numbers_in(primitive.get("numOctaves", "")), 1][0]
            primitive.set("numOctaves", f"{min(octaves, _MOST_OCTAVES):g}")
        if primitive.tag == "feDisplacementMap" and in_user_space:
            mended += _displacement(primitive, mended)
        elif primitive.tag == "feDropShadow":
            mended += _shadow(primitive, mended)
        elif primitive.tag == "feMorphology" and in_user_space and not in_image:
            mended += _morphology(primitive, stretch)
        else:
            mended.append(primitive)
    filter_element[:] = mended


def with_own_filters(value: str, box: SvgBox, color: str, add: Callable[[Element], str]) -> str:
    """A list of CSS filter functions, with a `filter` that `add` names for each blur and shadow.

    resvg would cut those off at half the box's size, and so lose all of a straight line.
    """

    def replaced(function: re.Match[str]) -> str:
        nonlocal box
        lengths = [length for word in function[2].split() if (length := pixels_in(word)) is not None]
        dx, dy, sigma = [*lengths, 0, 0, 0][:3] if function[1] == "drop-shadow" else [0, 0, *lengths, 0][:3]
        # A tenth more leaves room for markers and mitres.
        reach = complex(abs(dx), abs(dy)) + (3 * abs(sigma) + abs(box.size) / 10) * (1 + 1j)
        corner, size = box = SvgBox(box.corner - reach, box.size + 2 * reach)
        region = {"x": corner.real, "y": corner.imag, "width": size.real, "height": size.imag}
        made = Element(
            "filter", {key: repr(side) for key, side in region.items()}, filterUnits="userSpaceOnUse"
        )
        made.set("color-interpolation-filters", "sRGB")
        step = SubElement(made, "feGaussianBlur", stdDeviation=repr(sigma))
        if function[1] == "drop-shadow":
            given = re.search(r"#\w+", function[2]) or re.search(r"\b(?!currentColor)[a-z]{3,}", function[2])
            step.attrib |= {"dx": repr(dx), "dy": repr(dy), "flood-color": given[0] if given else color}
            made[:] = _shadow(step, [])
        return f"url(#{add(made)})"

    return SPREADING.sub(replaced, value)


def _displacement(primitive: Element, earlier: list[Element]) -> list[Element]:
    """resvg multiplies by the scale twice. It gets the root, and for a negative scale the inverted map."""
    scale = [*numbers_in(primitive.get("scale", "")), 0][0]
    primitive.set("scale", repr(math.sqrt(abs(scale))))
    if scale >= 0:
        return [primitive]
    primitive.attrib.setdefault("in", last := _last_result(earlier))
    inverse = Element("feComponentTransfer", {**_placing(primitive), "in": primitive.get("in2", last)})
    for channel in {primitive.get(f"{axis}ChannelSelector", "A") for axis in "xy"} & set("RGBA"):
        SubElement(inverse, f"feFunc{channel}", type="table", tableValues="1 0")
    inverse[:] = sorted(inverse, key=lambda each: each.tag)
    inverse.attrib["result"] = primitive.attrib["in2"] = "gaffe-inverse"
    return [inverse, primitive]


def _morphology(primitive: Element, stretch: float) -> list[Element]:
    """One pass across and one down, since resvg's time grows with the square of the radius.

    Each pass reaches a pixel further left and up than right and down. The offset puts the result back.
    """
    across, down = (numbers_in(primitive.get("radius", "")) * 2 or [0, 0])[:2]
    region = _placing(primitive)
    first, last = (
        {key: primitive.attrib[key]} if key in primitive.attrib else {} for key in ("in", "result")
    )
    if max(across, down) <= 0 or min(across, down) < 0:  # Browsers then pass the input on.
        return [Element("feOffset", region | first | last)]
    shared = {"operator": primitive.get("operator", "erode"), _RADIUS: repr(max(across, down) * stretch)}
    least, pixel = 1e-4 / max(stretch, 1e-9), f"pixel {stretch:.6g}"
    return [
        Element("feMorphology", shared | first, radius=f"{across or least} {least}"),
        Element("feMorphology", shared, radius=f"{least} {down or least}"),
        Element("feOffset", region | last, dx=pixel, dy=pixel),
    ]


def _shadow(primitive: Element, earlier: list[Element]) -> list[Element]:
    """Its steps one by one, since resvg's own shadow is too light in sRGB."""
    source, region = primitive.get("in") or _last_result(earlier), _placing(primitive)
    flood = {key: value for key, value in primitive.attrib.items() if key.startswith(("flood-", "color"))}
    merge = Element("feMerge", region | {"result": primitive.get("result", "gaffe-shadowed")})
    merge.extend(Element("feMergeNode", {"in": each}) for each in ("gaffe-shadow", source))
    return [
        Element("feGaussianBlur", {"in": source}, stdDeviation=primitive.get("stdDeviation", "2")),
        Element("feOffset", dx=primitive.get("dx", "2"), dy=primitive.get("dy", "2"), result="gaffe-cast"),
        Element("feFlood", flood),
        Element("feComposite", region, in2="gaffe-cast", operator="in", result="gaffe-shadow"),
        merge,
    ]


def _last_result(earlier: list[Element]) -> str:
    return earlier[-1].attrib.setdefault("result", "gaffe-last") if earlier else "SourceGraphic"


def _placing(primitive: Element) -> dict[str, str]:
    keys = ("x", "y", "width", "height", "color-interpolation-filters")
    return {key: primitive.attrib[key] for key in keys if key in primitive.attrib}
