"""The basic shapes of CSS, as in `clip-path: circle(40%)`, as paths."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement

from gaffe._base.geometry import Matrix
from gaffe._media.svg import geometry
from gaffe._media.svg.geometry import SvgBox, pair_in
from gaffe._media.svg.values import pixels_in

_CLIP = re.compile(r"(?:([a-z]+-box)\s*)?(?:(\w+)\(([^()]*)\)\s*)?([a-z]+-box)?")


def clip_shape(value: str, reference: Callable[[str], SvgBox]) -> Element | None:
    """A `clipPath`; None if the value is not understood. `reference` gives a box by its CSS name."""
    if not (found := _CLIP.fullmatch(value)):
        return None
    box, kind, inside = (
        reference(found[1] or found[4] or "stroke-box"),
        found[2] or "inset",
        found[3] if found[2] else "0",
    )
    rule = "evenodd" if inside.strip().startswith("evenodd") else "nonzero"
    inside = re.sub(r"^\s*(evenodd|nonzero)\s*,", "", inside)
    words, placed = inside.replace(",", " ").split(), Matrix()
    if kind == "path":
        data, placed = inside.strip(" \"'"), Matrix.placing(box.corner)
    elif kind == "polygon":
        points = (box.corner + pair_in(x, y, box.size) for x, y in zip(words[::2], words[1::2], strict=False))
        data = f"M{' '.join(f'{point.real} {point.imag}' for point in points)}Z"
    elif kind in ("circle", "ellipse"):
        data = _oval(kind, *_split(words, "at"), box)
    elif kind in ("inset", "rect", "xywh") and (sides := _split(words, "round")[0]):
        data = _box(kind, sides, _split(words, "round")[1], box)
    else:
        return None
    clip = Element("clipPath", transform=geometry.as_attribute(placed))
    SubElement(clip, "path", {"d": data, "clip-rule": rule})
    return clip


def _split(words: list[str], keyword: str) -> tuple[list[str], list[str]]:
    end = words.index(keyword) if keyword in words else len(words)
    return words[:end], words[end + 1 :]


def _oval(kind: str, radii: list[str], position: list[str], box: SvgBox) -> str:
    center = box.at(position)
    near, far = center - box.corner, box.corner + box.size - center
    across, down = [abs(near.real), abs(far.real)], [abs(near.imag), abs(far.imag)]

    def radius(word: str, sides: list[float], whole: float) -> float:
        given = pixels_in(word, whole)
        return (max if word == "farthest-side" else min)(sides) if given is None else given

    x, y = [*radii, "", ""][:2]
    if kind == "circle":
        size = radius(x, across + down, geometry.length_in("100%", box.size)) * (1 + 1j)
    else:
        size = complex(radius(x, across, box.size.real), radius(y, down, box.size.imag))
    return geometry.path_data(geometry.oval(center, size))


def _box(kind: str, sides: list[str], corners: list[str], box: SvgBox) -> str:
    top, right, bottom, left = [*sides, sides[1]][:4] if len(sides) == 3 else (sides * 4)[:4]
    low, high = pair_in(left, top, box.size), pair_in(right, bottom, box.size)
    if kind == "inset":
        high = box.size - high
    elif kind == "xywh":
        high = (low := pair_in(top, right, box.size)) + pair_in(bottom, left, box.size)
    radii = pair_in(corners[0], corners[0], box.size) if corners else 0j
    return geometry.path_data(geometry.rounded_box(SvgBox(box.corner + low, high - low), radii))
