"""CSS values: which properties SVG has, and each value in the plain form that resvg reads."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import tinycss2

from gaffe._base.css_colors import read_color

Tokens = list[Any]

# The inherited properties, with their initial values.
INHERITED = dict(
    pair.split(":")
    for pair in """
    clip-rule:nonzero color:black color-interpolation-filters:linearRGB fill:black fill-opacity:1
    fill-rule:nonzero font-family:sans-serif font-kerning:auto font-size:16 font-stretch:normal
    font-style:normal font-variant:normal font-weight:normal image-rendering:auto letter-spacing:normal
    marker-end:none marker-mid:none marker-start:none paint-order:normal shape-rendering:auto stroke:none
    stroke-dasharray:none stroke-dashoffset:0 stroke-linecap:butt stroke-linejoin:miter stroke-miterlimit:4
    stroke-opacity:1 stroke-width:1 text-anchor:start text-rendering:auto text-transform:none
    visibility:visible white-space:normal word-spacing:normal writing-mode:horizontal-tb direction:ltr
    dominant-baseline:auto
    """.split()  # noqa: SIM905
)
COLORS = {"color", "fill", "stroke", "stop-color", "flood-color", "lighting-color", "background-color"}
GEOMETRY = {"x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"}
PROPERTIES = {*INHERITED, *COLORS} | set(
    """
    alignment-baseline baseline-shift clip-path display filter flood-opacity isolation mask mask-type
    mix-blend-mode opacity overflow stop-opacity text-decoration transform transform-box transform-origin
    translate rotate scale vector-effect
    """.split()  # noqa: SIM905
)
KEYWORDS = ("inherit", "initial", "unset", "revert", "revert-layer")

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_QUANTITY = re.compile(f"({_NUMBER})([a-z]*|%)")
_PX = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 96 / 72, "pc": 16}
_PX["rem"] = 16
_DEGREES = {"": 1, "deg": 1, "rad": 180 / math.pi, "grad": 0.9, "turn": 360}
# CSS ignores the case of these words, and resvg does not.
_MIXED_CASE = "currentColor sRGB linearRGB crispEdges geometricPrecision optimizeSpeed optimizeQuality"
_SPELLINGS = {word.lower(): word for word in _MIXED_CASE.split()}
_SYSTEM_COLORS = {"canvas": "white", "window": "white", "canvastext": "black", "windowtext": "black"}
# Variables that use each other could double a value without end.
_LONGEST_VALUE = 10_000


def numbers_in(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text.lower())]


def pixels_in(length: str, whole: float | None = None, em: float = 16) -> float | None:
    """None for what is no length, and for a percentage if there is no `whole` to take it of."""
    found = _QUANTITY.fullmatch(length.strip().lower())
    units = _PX | {"em": em, "ex": em / 2} | ({} if whole is None else {"%": whole / 100})
    return _finite(float(found[1]) * units[found[2]]) if found and found[2] in units else None


def degrees_in(angle: str) -> float | None:
    found = _QUANTITY.fullmatch(angle.strip().lower())
    return _finite(float(found[1]) * _DEGREES[found[2]]) if found and found[2] in _DEGREES else None


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def tokens_of(text: str) -> Tokens:
    tokens: Tokens = tinycss2.parse_component_value_list(text, skip_comments=True)
    return tokens


def inked(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def split_at_commas(tokens: Tokens) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def address_in(token: Any) -> str | None:
    """That of a `url()`, with or without quotes."""
    if token.type == "function" and token.lower_name == "url":
        return next((str(each.value) for each in token.arguments if each.type == "string"), None)
    return str(token.value) if token.type == "url" else None


def with_variables(text: str, variables: Mapping[str, str]) -> str | None:
    """The value with each `var()` filled in; None if one is undefined, circular or far too long."""

    def filled(tokens: Tokens) -> Iterator[str | None]:
        for token in tokens:
            if token.type == "function" and token.lower_name == "var":
                name, *fallback = map(tinycss2.serialize, split_at_commas(token.arguments))
                if (value := variables.get(name.strip())) is None and fallback:
                    value = with_variables(",".join(fallback), variables)
                yield value and value.strip()
            elif token.type == "function":
                yield from (f"{token.name}(", *filled(token.arguments), ")")
            elif token.type == "() block":
                yield from ("(", *filled(token.content), ")")
            else:
                yield token.serialize()

    if "var(" not in text:
        return text
    pieces = list(filled(tokens_of(text)))
    if None in pieces or sum(len(piece or "") for piece in pieces) > _LONGEST_VALUE:
        return None
    return "".join(filter(None, pieces))


@lru_cache(maxsize=4096)
def plain(name: str, text: str) -> str | None:
    """A property's value with colours in hex and sums worked out; None if a browser would ignore it."""
    if name == "font-family":
        return text
    tokens = tokens_of(text)
    if name not in COLORS:
        return "".join(map(_plain_token, tokens)).strip() or None
    first, *rest = inked(tokens) or [None]
    if first and (address := address_in(first)) is not None:
        fallback = plain("fill", rest[0].serialize()) if rest else None
        return f"url({address}) {fallback or ''}".strip() if name in ("fill", "stroke") else None
    word = first.serialize().lower() if first else ""
    if word in ("currentcolor", "none", "context-fill", "context-stroke", *KEYWORDS):
        return _SPELLINGS.get(word, word)
    return _hex(_SYSTEM_COLORS.get(word, word))  # Inkscape may add an `icc-color()` after it.


def _hex(text: str) -> str | None:
    if not (color := read_color(text) or _mixed(text)):
        return None
    return "#" + bytes(round(255 * part) for part in color).hex().removesuffix("ff")


def _mixed(text: str) -> tuple[float, ...] | None:
    """`color-mix()`, in sRGB only."""
    if not (found := re.fullmatch(r"color-mix\(\s*in\s+srgb\s*,(.{1,400})\)", text, re.DOTALL)):
        return None
    colors, shares = [], []
    for part in map(inked, split_at_commas(tokens_of(found[1]))):
        colors += [read_color(token.serialize()) for token in part if token.type != "percentage"]
        shares.append(next((token.value / 100 for token in part if token.type == "percentage"), None))
    if len(shares) != 2 or len(colors) != 2 or not (colors[0] and colors[1]):
        return None
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = 1 - first if shares[1] is None else shares[1]
    if not (0 <= first <= 1 and 0 <= second <= 1):
        return None
    a, b = first * colors[0][3], second * colors[1][3]
    rgb = ((a * one + b * other) / (a + b or 1) for one, other in zip(colors[0][:3], colors[1], strict=False))
    return *rgb, (a + b) / max(1.0, first + second)


def _plain_token(token: Any) -> str:
    text: str = token.serialize()
    if (address := address_in(token)) is not None:
        return f"url({address})"
    if token.type == "ident":
        return _SPELLINGS.get(token.lower_value, token.lower_value)
    if token.type == "dimension" and token.lower_unit in ("rem", "q"):
        return f"{token.value * _PX[token.lower_unit]}px"
    if token.type != "function":
        return text.lower() if token.type == "dimension" else text
    if token.lower_name == "calc" and (total := _sum(token.arguments)):
        return f"{total[0]}{total[1]}"
    return _hex(text) or f"{token.lower_name}({''.join(map(_plain_token, token.arguments))})"


def _sum(tokens: Tokens) -> tuple[float, str] | None:
    """The number and unit of a `calc()`; None if it mixes units that only the page could relate."""
    terms: list[tuple[float, str]] = []
    parts = inked(tokens)
    for sign, operand in zip(["+", *parts[1::2]], parts[::2], strict=False):
        if not (term := _operand(operand)) or (sign == "/" and not term[0]):
            return None
        if sign in ("+", "-"):
            terms.append((-term[0] if sign == "-" else term[0], term[1]))
        else:
            number, unit = terms.pop()
            terms.append((number / term[0] if sign == "/" else number * term[0], unit or term[1]))
    units = {unit for _, unit in terms}
    return (sum(number for number, _ in terms), units.pop()) if len(units) == 1 else None


def _operand(token: Any) -> tuple[float, str] | None:
    if token.type == "() block":
        return _sum(token.content)
    if token.type == "function":
        return _sum(token.arguments) if token.lower_name == "calc" else None
    if not (found := _QUANTITY.fullmatch(token.serialize().lower())):
        return None
    number, unit = float(found[1]), found[2]
    if unit and unit in _PX:
        return number * _PX[unit], "px"
    return (number * _DEGREES[unit], "deg") if unit and unit in _DEGREES else (number, unit)
