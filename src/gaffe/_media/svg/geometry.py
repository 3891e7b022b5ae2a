"""Where the elements of an SVG lie: their transforms, outlines and boxes."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple
from xml.etree.ElementTree import Element

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair
from gaffe._media.paths import primitives
from gaffe._media.paths.curves import Path, transformed
from gaffe._media.paths.path_data import parse_path
from gaffe._media.svg.tree import linked
from gaffe._media.svg.values import degrees_in, numbers_in, pixels_in

SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
CSS_TRANSFORMS = ("css-translate", "css-rotate", "css-scale")
_FUNCTION = re.compile(r"(\w+)\s*\(([^()]*)\)")
_ARGUMENT = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?[a-z%]*")
_PLACES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


class SvgBox(NamedTuple):
    corner: Pair
    size: Pair

    def at(self, position: list[str]) -> Pair:
        """The point that the words of a CSS position name, such as `left 30%`."""
        x, y = [*position, "center", "center"][:2]
        if x in ("top", "bottom") or y in ("left", "right"):
            x, y = y, x
        return self.corner + pair_in(_PLACES.get(x, x), _PLACES.get(y, y), self.size)


def pair_in(x: str, y: str, whole: Pair) -> Pair:
    """Two lengths, which may be percentages of `whole`. What is no length counts as 0."""
    return complex(pixels_in(x, whole.real) or 0, pixels_in(y, whole.imag) or 0)


def length_in(text: str, viewport: Pair) -> float:
    """A length that runs neither across nor down, such as a radius."""
    return pixels_in(text, abs(viewport) / math.sqrt(2)) or 0


def stretch_of(matrix: Matrix) -> float:
    return max(math.hypot(matrix.xx, matrix.yx), math.hypot(matrix.xy, matrix.yy))


def as_attribute(matrix: Matrix) -> str:
    return "matrix({0} {3} {1} {4} {2} {5})".format(*matrix)


@lru_cache(maxsize=4096)
def parse_transform(text: str, whole: Pair = 0j) -> Matrix:
    """A list of transforms, in the syntax of SVG or of CSS. A third dimension is flattened."""
    steps = (_step(kind, _ARGUMENT.findall(given), whole) for kind, given in _FUNCTION.findall(text.lower()))
    return reduce(Matrix.__matmul__, steps, Matrix())


def _step(kind: str, words: list[str], whole: Pair) -> Matrix:
    numbers = [pixels_in(word, 1) or 0.0 for word in words]
    angles = [math.radians(degrees_in(word) or 0) for word in (*words, "", "")]
    match kind.removesuffix("3d"), len(words):
        case "matrix", 6:
            return Matrix(*numbers[::2], *numbers[1::2])
        case "matrix", 16:
            return Matrix(*(numbers[index] for index in (0, 4, 12, 1, 5, 13)))
        case "translate" | "translatex", 1 | 2 | 3:
            return Matrix.placing(pair_in(words[0], [*words, ""][1], whole))
        case "translatey", 1:
            return Matrix.placing(pair_in("", words[0], whole))
        case "scale", 1 | 2 | 3:
            return Matrix.placing(0j, complex(numbers[0], numbers[:2][-1]))
        case "scalex" | "scaley" | "rotatey" | "rotatex", 1:
            factor = numbers[0] if kind.startswith("scale") else math.cos(angles[0])
            return Matrix(xx=factor) if kind in ("scalex", "rotatey") else Matrix(yy=factor)
        case "rotate" | "rotatez", 1 | 3:
            cos, sin, pivot = math.cos(angles[0]), math.sin(angles[0]), complex(*numbers[1:])
            return Matrix(cos, -sin, pivot.real, sin, cos, pivot.imag) @ Matrix.placing(-pivot)
        case "skew" | "skewx", 1 | 2:
            return Matrix(xy=math.tan(angles[0]), yx=math.tan(angles[1]))
        case "skewy", 1:
            return Matrix(yx=math.tan(angles[0]))
    return Matrix()


def transform_list(element: Element) -> str:
    """Its `transform`, after the CSS properties `translate`, `rotate` and `scale`."""
    given = [f"{key[4:]}({element.get(key)})" for key in CSS_TRANSFORMS if key in element.attrib]
    return " ".join([*given, element.get("transform", "")])


def viewport_of(element: Element, outer: Pair, size: Pair | None = None) -> tuple[Matrix, Pair]:
    """For an `svg` or a `symbol`: the map from its inside to its place, and what percentages there are of."""
    corner = pair_in(element.get("x", ""), element.get("y", ""), outer)
    size = size or pair_in(element.get("width", "100%"), element.get("height", "100%"), outer)
    box = numbers_in(element.get("viewBox", ""))
    if len(box) != 4 or not min(box[2:]) > 0:
        return Matrix.placing(corner), size
    across, down, fit = size.real / box[2], size.imag / box[3], element.get("preserveAspectRatio", "")
    if "none" not in fit:
        across = down = (max if "slice" in fit else min)(across, down)
    x, y = (0 if f"{axis}Min" in fit else 1 if f"{axis}Max" in fit else 0.5 for axis in "xY")
    corner += complex(x * (size.real - across * box[2]), y * (size.imag - down * box[3]))
    placed = Matrix.placing(corner, complex(across, down)) @ Matrix.placing(-complex(*box[:2]))
    return placed, complex(*box[2:])


def size_given_by(use: Element, viewport: Pair) -> Pair | None:
    """The size that a `use` gives to a `symbol` or an `svg`."""
    if "width" in use.attrib or "height" in use.attrib:
        return pair_in(use.get("width", "100%"), use.get("height", "100%"), viewport)
    return None


def outline_of(shape: Element, viewport: Pair) -> Path:
    """Empty if its data is faulty. It starts and runs as SVG says, since dashes follow it."""

    def pair(x: str, y: str) -> Pair:
        return pair_in(shape.get(x, ""), shape.get(y, ""), viewport)

    radii = pair("rx" if "rx" in shape.attrib else "ry", "ry" if "ry" in shape.attrib else "rx")
    data = shape.get("d", "")
    if shape.tag in ("rect", "image"):
        size = pair("width", "height")
        return rounded_box(SvgBox(pair("x", "y"), size), radii)
    if shape.tag in ("circle", "ellipse"):
        radii = length_in(shape.get("r", ""), viewport) * (1 + 1j) if shape.tag == "circle" else radii
        return oval(pair("cx", "cy"), radii)
    if shape.tag == "line":
        data = "M{0.real} {0.imag} {1.real} {1.imag}".format(pair("x1", "y1"), pair("x2", "y2"))
    elif shape.tag != "path":
        data = f"M{shape.get('points', '')}{'Z' * (shape.tag == 'polygon')}"
    with suppress(Fault):
        return parse_path(data)
    return Path()


def oval(center: Pair, radii: Pair) -> Path:
    turned = Matrix(0, -radii.real, center.real + radii.real, radii.imag, 0, center.imag - radii.imag)
    return transformed(primitives.ellipse(2 + 2j), turned)


def rounded_box(box: SvgBox, radii: Pair) -> Path:
    across, down = min(radii.real, box.size.real / 2), min(radii.imag, box.size.imag / 2)
    squash = down / across if min(across, down) > 1e-9 else 1
    path = primitives.rectangle(complex(box.size.real, box.size.imag / squash), across if down > 0 else 0)
    return transformed(path, Matrix.placing(box.corner, complex(1, squash)))


def path_data(path: Path) -> str:
    def points(*pairs: Pair) -> str:
        return " ".join(f"{pair.real:.8g} {pair.imag:.8g}" for pair in pairs)

    return "".join(
        f"M{points(cubics[0][0])}{''.join(f'C{points(*cubic[1:])}' for cubic in cubics)}{'Z' * closed}"
        for cubics, closed in path.contours
    )


def _box_holding(boxes: list[tuple[SvgBox, Matrix]]) -> SvgBox | None:
    """The upright box around some boxes, each placed by its matrix."""
    points = [
        matrix.apply(corner + part)
        for (corner, size), matrix in boxes
        for part in (0j, size, size.real, size.imag * 1j)
    ]
    if not points:
        return None
    xs, ys = [point.real for point in points], [point.imag for point in points]
    return SvgBox(low := complex(min(xs), min(ys)), complex(max(xs), max(ys)) - low)


class SvgLayout:
    """The transforms and boxes of a tree's elements, which depend on each other through `transform-box`.

    `viewports` and `strokes` give, for each element, what its percentages are of and its stroke's width.
    `has_guessed` tells that some box held text, whose size only resvg knows; it is taken to be large.
    """

    def __init__(
        self, ids: dict[str, Element], viewports: dict[Element, Pair], strokes: dict[Element, float]
    ) -> None:
        self._ids, self._viewports, self._strokes = ids, viewports, strokes
        self._boxes: dict[tuple[Element, bool], SvgBox | None] = {}
        self.has_guessed = False

    def matrix(self, element: Element) -> Matrix:
        if not (steps := transform_list(element).strip()):
            return Matrix()
        box = self.reference(element, element.get("transform-box", "view-box"))
        origin = box.at(element.get("transform-origin", "0 0").split())
        return Matrix.placing(origin) @ parse_transform(steps, box.size) @ Matrix.placing(-origin)

    def reference(self, element: Element, kind: str) -> SvgBox:
        """The box that CSS calls `kind`."""
        if kind == "view-box":
            return SvgBox(0j, self._viewports[element])
        return self._box(element, kind not in ("fill-box", "content-box", "padding-box")) or SvgBox(0j, 0j)

    def _box(self, element: Element, with_stroke: bool) -> SvgBox | None:
        if (element, with_stroke) not in self._boxes:
            self._boxes[element, with_stroke] = self._measured(element, with_stroke)
        return self._boxes[element, with_stroke]

    def _measured(self, element: Element, with_stroke: bool) -> SvgBox | None:
        viewport, inner, children = self._viewports[element], Matrix(), list(element)
        x, y = ([*element.get(key, "").split(), ""][0] for key in "xy")
        place = pair_in(x, y, viewport)
        if element.tag in SHAPES or element.tag == "image":
            (low, high), half = outline_of(element, viewport).bounds, with_stroke * self._strokes[element] / 2
            return SvgBox(low - half * (1 + 1j), high - low + half * (2 + 2j))
        if element.tag == "text":
            self.has_guessed = True
            return SvgBox(place - viewport, 2 * viewport)
        if element.tag == "use" and (target := linked(element, self._ids)) is not None:
            inner, children = Matrix.placing(place), [target]
            if target.tag in ("symbol", "svg"):
                inner @= viewport_of(target, viewport, size_given_by(element, viewport))[0]
                children = list(target)
        elif element.tag == "svg":
            inner = viewport_of(element, viewport)[0]
        elif element.tag not in ("g", "a"):
            return None
        shown = (child for child in children if child.get("display") != "none" and child in self._viewports)
        return _box_holding(
            [(box, inner @ self.matrix(child)) for child in shown if (box := self._box(child, with_stroke))]
        )
