"""Colours and gradients."""

from __future__ import annotations

import re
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

    def tinted(self, tint: Color) -> Color:
        return Color(*(own * factor for own, factor in zip(self, tint, strict=True)))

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


def opaque(red: int, green: int, blue: int) -> Color:
    return Color(red / 255, green / 255, blue / 255, 1.0)


@lru_cache(maxsize=1024)
def parse_color(text: str) -> Color:
    """A CSS colour, or `none`."""
    from gaffe._base.css_colors import read_color

    word = text.strip().lower()
    if word == "none":
        return CLEAR
    if channels := read_color(word):
        return Color(*channels[:3], 1.0).times(channels[3])
    from PIL.ImageColor import colormap

    mend = (f'write "#{word}"',) if re.fullmatch("[0-9a-f]{6}", word) else suggest(word[:40], colormap)
    if re.search(r"\.[a-z]{3,4}$", word):
        mend = ("a picture belongs in `scenery`, or in a `sprite`",)
    forms = 'colours look like "gold", "#fc0", "#ffcc0080", "rgb(255, 204, 0)" or "none"'
    raise Fault(f"`{text[:40]}` is not a colour", *mend, forms)


def is_color(text: str) -> bool:
    try:
        parse_color(text)
    except Fault:
        return False
    return True
