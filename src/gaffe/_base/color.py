"""Colours and gradients."""

from __future__ import annotations

import re
from colorsys import hls_to_rgb
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.geometry import Pair


class Color(NamedTuple):
    """sRGB from 0 to 1, premultiplied by alpha."""

    red: float
    green: float
    blue: float
    alpha: float

    def times(self, factor: float) -> Color:
        return Color(*(channel * factor for channel in self))

    def towards(self, other: Color, share: float) -> Color:
        red, green, blue, alpha = (a + (b - a) * share for a, b in zip(self, other, strict=True))
        alpha = min(max(alpha, 0.0), 1.0)
        return Color(
            min(max(red, 0.0), alpha), min(max(green, 0.0), alpha), min(max(blue, 0.0), alpha), alpha
        )

    @property
    def css(self) -> str:
        straight = [channel / self.alpha if self.alpha else 0 for channel in self[:3]]
        return "#" + bytes(round(255 * part) for part in straight + [self.alpha] * (self.alpha < 1)).hex()


CLEAR = Color(0.0, 0.0, 0.0, 0.0)
BLACK = Color(0.0, 0.0, 0.0, 1.0)
WHITE = Color(1.0, 1.0, 1.0, 1.0)

# Offsets rise from 0 to 1. Colours blend premultiplied, and the end colours carry on beyond the ends.
Stops = tuple[tuple[float, Color], ...]


@dataclass(frozen=True)
class LinearGradient:
    stops: Stops
    start: Pair
    end: Pair


@dataclass(frozen=True)
class RadialGradient:
    """Offset 0 lies at `focus` and 1 on the circle, as in SVG."""

    stops: Stops
    center: Pair
    radius: float
    focus: Pair


Paint = Color | LinearGradient | RadialGradient


_FUNCTION = re.compile(r"(rgb|hsl)a?\(([^()]*)\)")


def opaque(red: int, green: int, blue: int) -> Color:
    return Color(red / 255, green / 255, blue / 255, 1.0)


@lru_cache(maxsize=1024)
def parse_color(text: str) -> Color:
    """A CSS colour: a name, `#` and 3, 4, 6 or 8 hex digits, `rgb(...)`, `hsl(...)` or `none`."""
    from PIL import ImageColor

    word = text.strip().lower()
    if word in ("none", "transparent"):
        return CLEAR
    try:
        if function := _FUNCTION.fullmatch(word):
            return _from_function(function[1], re.findall(r"[^\s,/]+", function[2]))
        red, green, blue, alpha = (*ImageColor.getrgb(word), 255)[:4]
    except ValueError:
        mend = (
            (f'write "#{word}"',) if re.fullmatch("[0-9a-f]{6}", word) else suggest(word, ImageColor.colormap)
        )
        forms = 'colours look like "gold", "#fc0", "#ffcc0080", "rgb(255, 204, 0)" or "none"'
        if re.search(r"\.[a-z]{3,4}$", word):
            mend = ("a picture belongs in `scenery`, or in a `sprite`",)
        raise Fault(f"`{text[:40]}` is not a colour", *mend, forms) from None
    return opaque(red, green, blue).times(alpha / 255)


def _from_function(space: str, parts: list[str]) -> Color:
    """Pillow reads these too, but takes the alpha out of 255 where CSS takes it out of 1."""

    def share(part: str, whole: float) -> float:
        return min(1.0, max(0.0, float(part[:-1]) / 100 if part.endswith("%") else float(part) / whole))

    first, second, third, alpha = parts if len(parts) == 4 else [*parts, "1"]
    if space == "rgb":
        rgb = share(first, 255), share(second, 255), share(third, 255)
    else:
        rgb = hls_to_rgb(float(first.removesuffix("deg")) / 360 % 1, share(third, 100), share(second, 100))
    return Color(*rgb, 1.0).times(share(alpha, 1))


def is_color(text: str) -> bool:
    try:
        parse_color(text)
    except Fault:
        return False
    return True
