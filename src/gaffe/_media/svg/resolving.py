"""Rewrites what browsers draw and resvg does not into what it does, or else says that it is left out."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from gaffe._base.geometry import Matrix, Pair
from gaffe._media.paths.curves import transformed
from gaffe._media.paths.route import Route
from gaffe._media.svg import filters, geometry, values
from gaffe._media.svg.cascade import LeaveOut
from gaffe._media.svg.clip_shapes import clip_shape
from gaffe._media.svg.tree import by_id, id_in, keep_children

_SILENT = {"style", "script", "metadata", "title", "desc"}
_ANIMATIONS = {"animate", "animateColor", "animateMotion", "animateTransform", "set"}
_PAINTS = {"meshgradient": "mesh gradient", "hatch": "hatch", "solidcolor": "`<solidColor>`"}
_CONDITIONS = ("systemLanguage", "requiredExtensions", "requiredFeatures")
_BRANCHES = {*geometry.SHAPES, "g", "a", "svg", "switch", "use", "text", "image", "foreignObject"}
# resvg reads these only from `style`.
_STYLE_ONLY = ("mix-blend-mode", "isolation", "font-kerning", "image-rendering")
_EFFECTS = ("transform", "opacity", "filter", "mask", "clip-path", "style")
_VIEWPORT = ("x", "y", "width", "height", "viewBox", "preserveAspectRatio", "overflow")
_PLACING = {*geometry.CSS_TRANSFORMS, "transform-origin", "transform-box"}
_RESOLVED = values.PROPERTIES - {"transform", "translate", "rotate", "scale"} | _PLACING
_SVG_TRANSFORM = re.compile(r"(?:(?:matrix|translate|scale|rotate|skew[XY])\s*\([\d\s,.eE+-]*\)[\s,]*)*")
_UNKNOWN_LENGTH = re.compile(r"\b(calc|min|max|clamp)\(|\d(vw|vh|vmin|vmax|ch)\b")
_PLAIN_CLIPS = ("url(", "none", "inherit")
_PLAIN_LENGTHS = re.compile(r"[\d\s,.e+%-]*(?:px)?")


class Context(NamedTuple):
    """What an element inherits. `stretch` takes its units to natural pixels, apart from any shift."""

    properties: dict[str, str]
    variables: dict[str, str]
    stretch: Matrix
    viewport: Pair


class Resolver:
    """For one tree, whose style sheets have been applied. `set_text` gets each `text` and the contexts."""

    def __init__(
        self, leave_out: LeaveOut, set_text: Callable[[Element, dict[Element, Context]], None], in_image: bool
    ) -> None:
        self._leave_out, self._set_text, self._in_image = leave_out, set_text, in_image
        self._contexts: dict[Element, Context] = {}
        self._to_place: list[Element] = []
        self._filter_stretches: dict[str, float] = defaultdict(float)
        self._ids: dict[str, Element] = {}

    def resolve(self, root: Element, size: Pair) -> Element:
        """A group of the clips and filters that are made here, the background, and last the root."""
        self._ids = by_id(root)
        root.attrib |= {"x": "0", "y": "0", "width": repr(size.real), "height": repr(size.imag)}
        root.attrib.setdefault("transform-origin", "center")
        self._visit(root, Context(values.INHERITED, {}, Matrix(), size))
        content = Element("g")
        self._place(SubElement(content, "defs"))
        for element, context in self._contexts.items():
            if element.tag in geometry.SHAPES and context.properties["stroke"] != "none":
                _fit_stroke(element, context)
            elif element.tag == "filter":
                filters.mend(element, self._filter_stretches[element.get("id", "")] or 1, self._in_image)
        if background := root.get("background-color"):
            SubElement(content, "rect", width=repr(size.real), height=repr(size.imag), fill=background)
        # The bitmap's edge clips already. A second clip would cost a layer, and soften that edge.
        root.set("overflow", "hidden" if "transform" in root.attrib else "visible")
        content.set("transform", root.attrib.pop("transform", ""))
        content.append(root)
        for element in list(root.iter("svg")):
            _move_effects_out(element)
        return content

    def _visit(self, element: Element, outer: Context, given: Pair | None = None) -> None:
        context = self._contexts[element] = self._context(element, outer)
        self._check(element)
        if element.tag in ("svg", "symbol"):
            inside, viewport = geometry.viewport_of(element, context.viewport, given)
            context = context._replace(stretch=context.stretch @ inside, viewport=viewport)
        if len(element):
            keep_children(element, self._drawn_children(element))
        given = geometry.size_given_by(element, context.viewport) if element.tag == "use" else None
        for child in element:
            self._visit(child, context, given)
        if element.tag == "text":
            self._set_text(element, self._contexts)

    def _context(self, element: Element, outer: Context) -> Context:
        """Makes the element's own values plain on the way."""
        attributes, (properties, variables, stretch, viewport) = element.attrib, outer
        if own := {key: attributes.pop(key) for key in list(attributes) if key.startswith("--")}:
            variables = _with_own(variables, own)
        for key, text in list(attributes.items()):
            if (
                key in _RESOLVED
                or (key == "transform" and not _SVG_TRANSFORM.fullmatch(text))
                or (key in values.GEOMETRY and not _PLAIN_LENGTHS.fullmatch(text))
            ):
                value = self._value(key, text, variables, properties["color"])
                if value is None:
                    del attributes[key]
                    continue
                attributes[key] = value
                if key in values.INHERITED and value != properties[key]:
                    properties = dict(properties) if properties is outer.properties else properties
                    properties[key] = _inherited(key, value, properties[key])
        if (steps := geometry.transform_list(element)) and element.tag not in ("pattern", "filter"):
            stretch @= geometry.parse_transform(steps)
        is_css = not _PLACING.isdisjoint(attributes) or not _SVG_TRANSFORM.fullmatch(steps)
        is_css = is_css or not attributes.get("clip-path", "none").startswith(_PLAIN_CLIPS)
        if is_css or filters.SPREADING.search(attributes.get("filter", "")):
            self._to_place.append(element)
        if name := id_in(attributes.get("filter", "")):
            self._filter_stretches[name] = max(self._filter_stretches[name], geometry.stretch_of(stretch))
        if style := [f"{key}:{attributes[key]}" for key in _STYLE_ONLY if key in attributes]:
            attributes["style"] = ";".join(each for each in style if re.fullmatch(r"[\w:-]+", each))
        return Context(properties, variables, stretch, viewport)

    def _value(self, key: str, text: str, variables: dict[str, str], color: str) -> str | None:
        """None to leave the property unset."""
        if (filled := values.with_variables(text.strip(), variables)) is None:
            return None
        if "color-mix(" in filled:
            filled = re.sub("(?i)currentcolor", color, filled)
        value = values.plain(key, filled)
        if value is None and "color-mix(" in filled:
            self._leave_out("`color-mix()` outside sRGB")
        elif value and "url(" not in value and _UNKNOWN_LENGTH.search(value):
            self._leave_out(f"the length `{value[:40]}`")
        if value == "initial":
            return values.INHERITED.get(key)
        if value in values.KEYWORDS and (value != "inherit" or key in values.INHERITED):
            return None
        return None if key == "color" and value == "currentColor" else value

    def _check(self, element: Element) -> None:
        for key in ("fill", "stroke"):
            paint = element.get(key, "")
            server = self._ids.get(id_in(paint)) if paint.startswith("url(") else None
            if server is not None and server.tag.lower() in _PAINTS:
                self._leave_out(f"a {_PAINTS[server.tag.lower()]}")
        if element.get("mix-blend-mode", "").startswith("plus-"):
            self._leave_out(f"the blend mode `{element.get('mix-blend-mode')}`")
        if element.get("mask", "none") not in ("none", "inherit") and not id_in(element.attrib["mask"]):
            self._leave_out(f"the mask `{element.attrib['mask'][:40]}`")
        if element.tag == "textPath" and "path" in element.attrib:
            self._leave_out("`<textPath path>`")

    def _drawn_children(self, parent: Element) -> list[Element]:
        children = [each for each in parent if each.tag not in _SILENT and _passes_conditions(each)]
        if parent.tag == "switch":
            parent.tag, branches = "g", [each for each in children if each.tag in _BRANCHES]
            if len(branches) > 1 and branches[0].tag == "foreignObject":
                self._compare(branches.pop(0), branches[0])
            children = [each for each in children if each.tag not in _BRANCHES or each is branches[0]]
        for child in children:
            if child.tag in _ANIMATIONS:
                self._leave_out(f"animation by `<{child.tag}>`")
            elif child.tag == "foreignObject":
                self._leave_out("HTML in a `<foreignObject>`")
            elif child.tag == "flowRoot" and "".join(child.itertext()).strip():
                self._leave_out("flowed text (`<flowRoot>`)")
        return [each for each in children if each.tag not in (*_ANIMATIONS, "foreignObject", "flowRoot")]

    def _compare(self, html: Element, fallback: Element) -> None:
        """draw.io cuts a long label short in the text that stands in for its HTML."""
        whole, plain = ("".join("".join(each.itertext()).split()) for each in (html, fallback))
        if fallback.tag == "text" and plain.endswith("...") and whole != plain:
            self._leave_out("a label whose whole text is only in HTML")

    def _place(self, defs: Element) -> None:
        """Works out the transforms, clips and filters that depend on boxes, all before any is changed."""
        viewports = {element: context.viewport for element, context in self._contexts.items()}
        strokes = {element: _stroke_width(context) for element, context in self._contexts.items()}
        placer = geometry.SvgLayout(self._ids, viewports, strokes)
        matrices = [placer.matrix(element) for element in self._to_place]

        def add(made: Element) -> str:
            defs.append(made)
            return made.attrib.setdefault("id", f"gaffe-made-{len(defs)}")

        for element in self._to_place:
            if not (clip := element.get("clip-path", "none")).startswith(_PLAIN_CLIPS):
                if (path := clip_shape(clip, partial(placer.reference, element))) is None:
                    self._leave_out(f"the clip `{clip[:40]}`")
                else:
                    element.set("clip-path", f"url(#{add(path)})")
        if placer.has_guessed:
            self._leave_out("a transform or clip that is measured by the box of a text")
        for element in self._to_place:
            if filters.SPREADING.search(functions := element.get("filter", "")):
                box, color = (
                    placer.reference(element, "stroke-box"),
                    self._contexts[element].properties["color"],
                )
                element.set("filter", filters.with_own_filters(functions, box, color, add))
        for element, matrix in zip(self._to_place, matrices, strict=True):
            if element.tag not in ("pattern", "linearGradient", "radialGradient"):
                element.attrib = {key: value for key, value in element.attrib.items() if key not in _PLACING}
                element.attrib.pop("transform", None)
                if matrix != Matrix():
                    element.set("transform", geometry.as_attribute(matrix))


def _move_effects_out(svg: Element) -> None:
    """resvg applies those of an inner `svg` twice, so it becomes a group with them around one without."""
    if not svg.attrib.keys().isdisjoint(_EFFECTS):
        inner = Element("svg", {key: svg.attrib.pop(key) for key in _VIEWPORT if key in svg.attrib})
        inner[:], svg[:], svg.tag = list(svg), [inner], "g"


def _with_own(variables: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """An element's variables may use each other, in any order. Those in a circle end up undefined."""
    known = {name: value for name, value in variables.items() if name not in own}
    started: set[str] = set()

    def settle(name: str) -> None:
        if name in own and name not in started:
            started.add(name)
            for other in re.findall(r"--[\w-]+", own[name]):
                settle(other)
            if (value := values.with_variables(own[name], known)) is not None:
                known[name] = value

    for name in own:
        settle(name)
    return known


def _inherited(key: str, value: str, outer: str) -> str:
    if key == "font-weight" and value in ("bolder", "lighter"):
        is_bold = outer == "bold" or [*values.numbers_in(outer), 400][0] >= 550
        return ("900" if is_bold else "700") if value == "bolder" else "400" if is_bold else "100"
    return value


def _passes_conditions(element: Element) -> bool:
    """As in an English browser, whatever the machine's own language is."""
    if element.attrib.keys().isdisjoint(_CONDITIONS):
        return True
    languages, extensions, _ = (element.attrib.pop(key, None) for key in _CONDITIONS)
    is_english = languages is None or re.search(r"(^|,)\s*en\b", languages, re.IGNORECASE)
    return bool(is_english) and extensions in (None, "http://www.w3.org/1999/xhtml")


def _stroke_width(context: Context) -> float:
    is_stroked = context.properties["stroke"] != "none"
    return geometry.length_in(context.properties["stroke-width"], context.viewport) if is_stroked else 0.0


def _fit_stroke(shape: Element, context: Context) -> None:
    """Applies `pathLength` and `vector-effect: non-scaling-stroke`."""
    properties, _, stretch, viewport = context
    stated = [*values.numbers_in(shape.get("pathLength", "")), 0][0]
    is_fixed = shape.get("vector-effect") == "non-scaling-stroke" and abs(stretch.determinant) > 1e-30
    if not (stated > 0 or is_fixed):
        return
    outline, unit = geometry.outline_of(shape, viewport), 1.0
    dash_unit = Route(outline).length / stated if stated > 0 else 1.0
    if is_fixed:
        xx, xy, _, yx, yy, _ = stretch
        unit = 1 / math.sqrt(abs(stretch.determinant))
        if abs(geometry.stretch_of(stretch) * unit - 1) > 0.01:
            # No one width will do, so the stroke is drawn apart, along the path as it is stretched.
            unit, linear = 1.0, Matrix(xx, xy, 0, yx, yy, 0)
            own = {
                key: shape.attrib[key] for key in shape.attrib.keys() - values.PROPERTIES - {"id", "style"}
            }
            SubElement(shape, shape.tag, dict(sorted(own.items())), stroke="none", marker="none")
            shape.tag, data = "g", geometry.path_data(transformed(outline, linear))
            back = geometry.as_attribute(linear.inverse())
            shape = SubElement(shape, "path", d=data, fill="none", transform=back)
        shape.set("stroke-width", repr(_stroke_width(context) * unit))
    for key in ("stroke-dasharray", "stroke-dashoffset"):
        if (text := properties[key]) != "none":
            lengths = (geometry.length_in(each, viewport) for each in text.replace(",", " ").split())
            shape.set(key, " ".join(repr(length * dash_unit * unit) for length in lengths))
