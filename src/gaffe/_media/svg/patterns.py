"""How large an SVG's pattern tiles are.

resvg draws a whole tile at full scale however little of it shows, and ends the process if memory runs out.
"""

from __future__ import annotations

import math
import re
from xml.etree.ElementTree import Element

from gaffe._media.svg.tree import numbers_in, pixels_in
from gaffe._media.xml_tree import local_name

_TRANSFORM = re.compile(r"(scale|matrix)\s*\(([^()]*)\)")


def largest_tile(root: Element, longest_side: float) -> float:
    """A generous estimate of the longest side of any tile, in natural pixels; 0 without patterns."""
    patterns = [element for element in root.iter() if local_name(element.tag) == "pattern"]
    if not patterns:
        return 0.0
    names = "|".join(re.escape(pattern.get("id", "")) for pattern in patterns)
    reference = re.compile(rf"""#(?:{names})["')\s]""")
    stretch = _painted_stretch(root, reference, painted=False)
    sides = [0.0]
    for pattern in patterns:
        for length in (pattern.get("width", ""), pattern.get("height", "")):
            if length.endswith("%"):
                sides += [number / 100 * longest_side for number in numbers_in(length)]
            else:
                in_user_space = pattern.get("patternUnits") == "userSpaceOnUse"
                sides.append((pixels_in(length) or 0) * (stretch if in_user_space else longest_side))
    # One pattern may take its size from another.
    return max(sides) * max(_stretch(pattern.get("patternTransform", "")) for pattern in patterns)


def _painted_stretch(element: Element, reference: re.Pattern[str], painted: bool) -> float:
    """The most that anything here which a pattern may paint is enlarged."""
    painted = painted or "class" in element.attrib or any(map(reference.search, element.attrib.values()))
    own = _stretch(element.get("transform", ""))
    box = numbers_in(element.get("viewBox", ""))[2:]
    if len(box) == 2 and min(box) > 0:
        lengths = [pixels_in(element.get(key, "")) for key in ("width", "height")]
        own *= max((length or side) / side for length, side in zip(lengths, box, strict=True))
    inner = (_painted_stretch(child, reference, painted) for child in element)
    return own * max(inner, default=float(painted))


def _stretch(transform: str) -> float:
    stretch = 1.0
    for kind, arguments in _TRANSFORM.findall(transform):
        numbers = numbers_in(arguments)
        sizes = (
            map(abs, numbers) if kind == "scale" else (math.hypot(*numbers[:2]), math.hypot(*numbers[2:4]))
        )
        stretch *= max(sizes, default=1.0)
    return stretch
