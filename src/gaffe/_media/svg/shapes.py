"""A drawing as filled and stroked paths, for outputs that are not made of pixels."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary
from xml.etree.ElementTree import Element, fromstring

from gaffe._base import limits
from gaffe._base.color import BLACK, Color, LinearGradient, Paint, RadialGradient, Stops
from gaffe._base.css_colors import read_color
from gaffe._base.geometry import Matrix, Pair
from gaffe._media.paths.curves import Path, transformed
from gaffe._media.svg import geometry
from gaffe._media.svg.drawing import Drawing
from gaffe._media.svg.geometry import SvgBox, length_in, pair_in, parse_transform
from gaffe._media.svg.picture import SvgPicture
from gaffe._media.svg.tree import NAMESPACE, by_id, id_in, linked
from gaffe._media.svg.values import INHERITED, numbers_in, pixels_in

# With more, counting the copies that `use` makes, a picture is smaller and plays faster.
_MOST_ELEMENTS = 10_000
_HOLDERS = ("g", "a", "svg", "symbol", "use")
_GRADIENTS = ("linearGradient", "radialGradient")
_PIXEL_TAGS = {"text": "text, which could be turned into paths", "image": "a picture in it"}
_PIXEL_PROPERTIES = {"filter": "a filter", "mask": "a mask", "mix-blend-mode": "a blend mode"}
_MARKERS = ("marker-start", "marker-mid", "marker-end")


class SvgStroke(NamedTuple):
    """A stroke, in SVG's words. `dashes` are an even number of lengths, or none."""

    paint: Paint
    width: float
    cap: str
    join: str
    miter_limit: float
    dashes: tuple[float, ...]
    dash_offset: float


class SvgShape(NamedTuple):
    """It is filled, and then stroked. `matrix` takes it and its paints to the drawing's natural pixels."""

    path: Path
    matrix: Matrix
    fill: Paint | None
    even_odd: bool = False
    pen: SvgStroke | None = None


class SvgGroup(NamedTuple):
    """Art that is faded as a whole, and cut to the shapes of `clip`."""

    art: tuple[SvgShape | SvgGroup, ...]
    opacity: float = 1.0
    clip: tuple[SvgShape, ...] | None = None


class _NeedsPixels(Exception):
    pass


_READ: WeakKeyDictionary[Drawing, tuple[SvgShape | SvgGroup, ...] | str] = WeakKeyDictionary()


def shapes_of(picture: SvgPicture) -> tuple[SvgShape | SvgGroup, ...] | str:
    """All of its drawing from back to front, or else what it has that is no shape, such as "a filter"."""
    if picture.clear:
        return "a colour that is made `clear`"
    if picture.drawing not in _READ:
        _READ[picture.drawing] = _read(picture.drawing)
    return _READ[picture.drawing]


def _read(drawing: Drawing) -> tuple[SvgShape | SvgGroup, ...] | str:
    root = fromstring(drawing.svg.markup)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{NAMESPACE}}}")
    try:
        with limits.deep_recursion():
            return tuple(_Reader(root).art(root[0], INHERITED, Matrix(), drawing.size))
    except _NeedsPixels as cause:
        return str(cause)


def faded(paint: Paint, opacity: float) -> Paint:
    if isinstance(paint, Color):
        return paint.times(opacity)
    return replace(paint, stops=tuple((offset, color.times(opacity)) for offset, color in paint.stops))


class _Reader:
    """For a tree that is resolved already, so each value is an attribute."""

    def __init__(self, root: Element) -> None:
        self._ids, self._count = by_id(root), 0
        self._parents = {child: parent for parent in root.iter() for child in parent}

    def art(
        self,
        element: Element,
        outer: dict[str, str],
        matrix: Matrix,
        viewport: Pair,
        use: Element | None = None,
    ) -> list[SvgShape | SvgGroup]:
        tag = element.tag
        is_drawn = tag in geometry.SHAPES or tag in _PIXEL_TAGS or tag in _HOLDERS
        if not is_drawn or element.get("display") == "none" or (tag == "symbol" and use is None):
            return []
        self._check(element)
        style = outer | {key: value for key, value in element.attrib.items() if key in INHERITED}
        matrix @= parse_transform(element.get("transform", ""))
        if tag == "use":
            matrix @= Matrix.placing(pair_in(element.get("x", ""), element.get("y", ""), viewport))
        if not 1e-18 < abs(matrix.determinant) < 1e18:
            return []
        if tag in geometry.SHAPES:
            art = list[SvgShape | SvgGroup](self._shapes(element, style, matrix, viewport))
        elif tag == "use":
            target = linked(element, self._ids)
            art = [] if target is None else self.art(target, style, matrix, viewport, element)
        elif tag in ("svg", "symbol"):
            art = self._viewport(element, style, matrix, viewport, use)
        else:
            art = [each for child in element for each in self.art(child, style, matrix, viewport)]
        opacity, clip = _share(element.get("opacity", "1")), self._clip(element, matrix, viewport)
        match art:
            case [SvgShape(fill=None, pen=SvgStroke() as pen) as shape]:
                art, opacity = [shape._replace(pen=pen._replace(paint=faded(pen.paint, opacity)))], 1
            case [SvgShape(fill=fill, pen=None) as shape] if fill:
                art, opacity = [shape._replace(fill=faded(fill, opacity))], 1
        return [SvgGroup(tuple(art), opacity, clip)] if art and (opacity < 1 or clip is not None) else art

    def _check(self, element: Element) -> None:
        self._count += 1
        if self._count > _MOST_ELEMENTS:
            raise _NeedsPixels(f"more than {_MOST_ELEMENTS:,} elements")
        if element.tag in _PIXEL_TAGS:
            raise _NeedsPixels(_PIXEL_TAGS[element.tag])
        for name, cause in _PIXEL_PROPERTIES.items():
            if element.get(name, "none") not in ("none", "normal"):
                raise _NeedsPixels(cause)

    def _viewport(
        self, element: Element, style: dict[str, str], matrix: Matrix, outer: Pair, use: Element | None
    ) -> list[SvgShape | SvgGroup]:
        size = None if use is None else geometry.size_given_by(use, outer)
        size = size or pair_in(element.get("width", "100%"), element.get("height", "100%"), outer)
        inside, viewport = geometry.viewport_of(element, outer, size)
        art = [each for child in element for each in self.art(child, style, matrix @ inside, viewport)]
        if not art or element.get("overflow") in ("visible", "auto"):
            return art
        box = geometry.rounded_box(
            SvgBox(pair_in(element.get("x", ""), element.get("y", ""), outer), size), 0j
        )
        return [SvgGroup(tuple(art), clip=(SvgShape(box, matrix, BLACK),))]

    def _clip(self, element: Element, matrix: Matrix, viewport: Pair) -> tuple[SvgShape, ...] | None:
        clip = linked(element, self._ids, "clip-path")
        if clip is None or clip.tag != "clipPath":
            return None
        if clip.get("clipPathUnits") == "objectBoundingBox" or any(
            "clip-path" in each.attrib for each in clip.iter()
        ):
            raise _NeedsPixels("a clip that is clipped itself, or measured by a box")
        matrix, shapes = matrix @ parse_transform(clip.get("transform", "")), []
        for child in clip:
            shown = linked(child, self._ids) if child.tag == "use" else child
            if shown is None or "none" in (child.get("display"), shown.get("display")):
                continue
            self._check(shown)
            own = matrix @ parse_transform(child.get("transform", ""))
            if shown is not child:
                own @= Matrix.placing(pair_in(child.get("x", ""), child.get("y", ""), viewport))
                own @= parse_transform(shown.get("transform", ""))
            if shown.tag in geometry.SHAPES and abs(own.determinant) > 1e-18:
                rule = shown.get("clip-rule") or self._inherited(child, "clip-rule")
                shapes.append(SvgShape(_path(shown, viewport), own, BLACK, rule == "evenodd"))
        return tuple(each for each in shapes if each.path.contours)

    def _inherited(self, element: Element, name: str) -> str:
        while name not in element.attrib and element in self._parents:
            element = self._parents[element]
        return element.get(name, INHERITED[name])

    def _shapes(
        self, element: Element, style: dict[str, str], matrix: Matrix, viewport: Pair
    ) -> Iterator[SvgShape]:
        if any(id_in(style[name]) in self._ids for name in _MARKERS):
            raise _NeedsPixels("a marker")
        if style["visibility"] != "visible" or not (path := _path(element, viewport)).contours:
            return
        (fill, fill_units), (stroke, stroke_units) = (
            self._paint(name, style, path, viewport) for name in ("fill", "stroke")
        )
        if stroke_units:
            raise _NeedsPixels("a stroke with a stretched radial gradient")
        pen, even_odd = _pen(stroke, style, viewport), style["fill-rule"] == "evenodd"
        order = [word for word in style["paint-order"].split() if word in ("fill", "stroke")]
        if fill and pen and not fill_units and order[:1] != ["stroke"]:
            yield SvgShape(path, matrix, fill, even_odd, pen)
            return
        shapes = [SvgShape(path, matrix, fill, even_odd), SvgShape(path, matrix, None, pen=pen)]
        if fill_units:
            shapes[0] = SvgShape(transformed(path, fill_units.inverse()), matrix @ fill_units, fill, even_odd)
        yield from (
            each for each in (shapes[::-1] if order[:1] == ["stroke"] else shapes) if each.fill or each.pen
        )

    def _paint(
        self, name: str, style: dict[str, str], path: Path, viewport: Pair
    ) -> tuple[Paint | None, Matrix | None]:
        """The fill or the stroke. An oval gradient is round in units of its own, which are given too."""
        value, opacity = style[name], _share(style[f"{name}-opacity"])
        if value.startswith("context-"):
            raise _NeedsPixels(f"the paint `{value}`")
        if value.startswith("url("):
            server = self._ids.get(id_in(value))
            if server is not None and server.tag == "pattern":
                raise _NeedsPixels("a pattern")
            if server is not None and server.tag in _GRADIENTS:
                paint, units = self._gradient(server, path, viewport)
                return paint and faded(paint, opacity), units
            value = value.partition(")")[2].strip() or "none"
        channels = read_color(style["color"] if value == "currentColor" else value)
        return channels and Color(*channels[:3], 1.0).times(channels[3] * opacity), None

    def _gradient(self, server: Element, path: Path, viewport: Pair) -> tuple[Paint | None, Matrix | None]:
        chain = [server]
        while (
            (other := linked(chain[-1], self._ids)) is not None
            and other.tag in _GRADIENTS
            and other not in chain
        ):
            chain.append(other)
        given = {key: value for each in reversed(chain) for key, value in each.attrib.items()}
        if given.get("spreadMethod", "pad") != "pad":
            raise _NeedsPixels("a gradient that repeats")
        stops = self._stops(next(filter(None, (each.findall("stop") for each in chain)), []))
        matrix = parse_transform(given.get("gradientTransform", ""))
        if given.get("gradientUnits") != "userSpaceOnUse":
            low, high = path.bounds
            matrix, viewport = Matrix.placing(low, high - low) @ matrix, 1 + 1j
        if not stops or abs(matrix.determinant) < 1e-18:
            return None, None
        if server.tag == "linearGradient":
            start = pair_in(given.get("x1", "0"), given.get("y1", "0"), viewport)
            way = pair_in(given.get("x2", "100%"), given.get("y2", "0"), viewport) - start
            if not way:
                return stops[-1][1], None
            # The lines of equal colour stay straight, but no longer cross the mapped axis at right angles.
            back, slope = matrix.inverse(), 1 / way.conjugate()
            slope = complex(
                back.xx * slope.real + back.yx * slope.imag, back.xy * slope.real + back.yy * slope.imag
            )
            return LinearGradient(
                stops, matrix.apply(start), matrix.apply(start) + 1 / slope.conjugate()
            ), None
        x, y = given.get("cx", "50%"), given.get("cy", "50%")
        center, focus = pair_in(x, y, viewport), pair_in(given.get("fx", x), given.get("fy", y), viewport)
        if not (radius := length_in(given.get("r", "50%"), viewport)) > 0:
            return stops[-1][1], None
        if abs(focus - center) > radius or length_in(given.get("fr", "0"), viewport):
            raise _NeedsPixels("a gradient whose focus is wide, or outside its circle")
        scale, across, down = (
            math.sqrt(abs(matrix.determinant)),
            complex(*matrix[::3]),
            complex(*matrix[1::3]),
        )
        if min(abs(down - 1j * across), abs(down + 1j * across)) < 1e-4 * scale:
            return RadialGradient(stops, matrix.apply(center), radius * scale, matrix.apply(focus)), None
        units = matrix @ Matrix.placing(0j, (1 + 1j) / scale)
        return RadialGradient(stops, center * scale, radius * scale, focus * scale), units

    def _stops(self, elements: list[Element]) -> Stops:
        """SVG blends straight colours, so stops that differ in both colour and alpha get more in between."""
        rows: list[tuple[float, ...]] = []
        for stop in elements:
            value = stop.get("stop-color", "black")
            color = read_color(self._inherited(stop, "color") if value == "currentColor" else value) or BLACK
            offset = max(_share(stop.get("offset", "0"), 0), rows[-1][0] if rows else 0)
            rows.append((offset, *color[:3], color[3] * _share(stop.get("stop-opacity", "1"))))
        finer = rows[:1]
        for one, other in pairwise(rows):
            steps = 6 if one[1:4] != other[1:4] and one[4] != other[4] else 1
            finer += (
                tuple(a + (b - a) * (n + 1) / steps for a, b in zip(one, other, strict=True))
                for n in range(steps)
            )
        return tuple((row[0], Color(row[1], row[2], row[3], 1.0).times(row[4])) for row in finer)


def _share(text: str, otherwise: float = 1.0) -> float:
    return otherwise if (share := pixels_in(text, 1)) is None else min(1.0, max(0.0, share))


def _path(shape: Element, viewport: Pair) -> Path:
    path = geometry.outline_of(shape, viewport)
    # A browser draws faulty data as far as the fault.
    if not path.contours and len(numbers_in(shape.get("d") or shape.get("points", ""))) > 2:
        raise _NeedsPixels("faulty path data")
    size = path.bounds[1] - path.bounds[0]
    return Path() if shape.tag in ("rect", "circle", "ellipse") and min(size.real, size.imag) <= 0 else path


def _pen(paint: Paint | None, style: dict[str, str], viewport: Pair) -> SvgStroke | None:
    if not paint or not (width := length_in(style["stroke-width"], viewport)) > 0:
        return None
    dashes = tuple(length_in(word, viewport) for word in style["stroke-dasharray"].replace(",", " ").split())
    cap, join = style["stroke-linecap"], style["stroke-linejoin"]
    return SvgStroke(
        paint,
        width,
        cap if cap in ("round", "square") else "butt",
        join if join in ("round", "bevel") else "miter",
        min(max(1.0, pixels_in(style["stroke-miterlimit"]) or 4.0), 1000.0),
        dashes * (1 + len(dashes) % 2) if sum(dashes) > 0 and min(dashes) >= 0 else (),
        length_in(style["stroke-dashoffset"], viewport),
    )
