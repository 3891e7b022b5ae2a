"""Cel libraries: XML files of named cels and timed sequences. docs/reference/formats.md gives the format."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element, tostring

from gaffe._base import limits
from gaffe._base.decoding import check_encoding
from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.files import Files, Warn
from gaffe._base.geometry import Pair
from gaffe._base.source import Span
from gaffe._base.times import When
from gaffe._media.image.cels import Cel
from gaffe._media.image.layer_names import unknown_name
from gaffe._media.xml_tree import OUTSIDE_ADDRESS, local_name, parse_xml

T = TypeVar("T")
FAMILY = "urn:gaffe:cels:"
_NAMESPACE = FAMILY + "1"
_ATTRIBUTES = {"cel": ("id", "src", "pivot"), "sequence": ("id",), "frame": ("cel", "for", "sound")}
_TIME = re.compile(r"([0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*(s|ms|f)")
_ATTRIBUTE = re.compile(r"""\s+([^\s=<>]+)\s*=\s*("[^"]*"|'[^']*')""")
_FURTHEST = 1e7

# Finds the picture that a name means in a folder, and gives the way to load it.
Locate = Callable[[str, Path, Warn], Callable[[], Cel]]


class CelLibrary:
    """All of it is checked at once; a picture is loaded when it is first asked for."""

    def __init__(self, path: Path, files: Files, warn: Warn, locate: Locate) -> None:
        self._path, self._files, self._warn, self._locate = path, files, warn, locate
        self._source = files.read_source(path)
        check_encoding(self._source, warn)
        self._data = self._source.text.encode()
        root, self._starts = parse_xml(self._data, str(path), self._span_at)
        self._scopes = dict(_scopes(root, {}))
        self._cels: dict[str, Callable[[], Cel]] = {}
        self._sequences: dict[str, list[tuple[str, When, Path | None]]] = {}
        members = [each for cels in self._libraries(root) for each in self._children(cels, "cel", "sequence")]
        # Cels first, so that a sequence may stand above its cels.
        for element in sorted(members, key=lambda each: local_name(each.tag) != "cel"):
            name = self._required(element, "id")
            if name in self:
                raise self._fault(element, "id", f"the id `{name}` is used twice", "give this one another")
            if local_name(element.tag) == "cel":
                self._cels[name] = self._cel(element, name)
            else:
                self._sequences[name] = self._sequence(element)

    def __contains__(self, name: str) -> bool:
        return name in self._cels or name in self._sequences

    def cels(self, name: str | None) -> tuple[Cel, ...]:
        """A cel, or a sequence's frames; with no name, all the cels."""
        if name is None and self._cels:
            return tuple(load() for load in self._cels.values())
        if name is None:
            raise Fault(f"`{self._path}` has no cels", 'add one: `<cel id="open" src="open.png"/>`')
        if name in self._cels:
            return (self._cels[name](),)
        if name not in self._sequences:
            message = f"`{self._path}` has no cel or sequence `{name}`"
            raise unknown_name(message, name, [*self._cels, *self._sequences])
        frames = self._sequences[name]
        return tuple(self._cels[cel]()._replace(length=length, sound=sound) for cel, length, sound in frames)

    def _libraries(self, root: Element) -> list[Element]:
        named = [each for each in root.iter() if local_name(each.tag) == "cels"]
        found = [each for each in named if self._namespace(each).startswith(FAMILY)]
        for element in found:
            if (version := self._namespace(element).removeprefix(FAMILY)) != "1":
                message = f"this is a cel library of version `{version}`, and this gaffe reads version 1"
                raise self._fault(element, "xmlns", message, f"update gaffe, or write it as `{_NAMESPACE}`")
        if not found and local_name(root.tag) != "svg":
            message = f"`{self._path}` is neither an SVG nor a cel library"
            raise self._fault([*named, root][0], None, message, f'a library is `<cels xmlns="{_NAMESPACE}">`')
        return found

    def _children(self, parent: Element, *tags: str) -> Iterator[Element]:
        """Elements and attributes of other namespaces are passed over."""
        for element in parent:
            if self._namespace(element) != _NAMESPACE:
                continue
            if (tag := local_name(element.tag)) not in tags:
                holds = f"it holds {listing((f'<{each}>' for each in tags), 'and')}"
                message = f"`<{tag}>` cannot stand in `<{local_name(parent.tag)}>`"
                raise self._fault(element, None, message, *suggest(tag, tags), holds)
            for key in element.attrib:
                if key not in (*_ATTRIBUTES[tag], "xmlns") and ":" not in key:
                    hints = suggest(key, _ATTRIBUTES[tag]) or (f"it has {listing(_ATTRIBUTES[tag], 'and')}",)
                    raise self._fault(element, key, f"`<{tag}>` has no attribute `{key}`", *hints)
            yield element

    def _cel(self, element: Element, name: str) -> Callable[[], Cel]:
        drawings = [each for each in element if local_name(each.tag) == "svg"]
        if len(drawings) + ("src" in element.attrib) != 1:
            message = f"the cel `{name}` needs exactly one picture"
            raise self._fault(element, None, message, "give it a `src`, or one `<svg>` inside")
        pivot = self._pivot(element) if "pivot" in element.attrib else None
        if drawings:
            load = partial(self._embedded, drawings[0])
            return cache(lambda: self._at(drawings[0], None, load)._replace(name=name, pivot=pivot))
        source = self._file(element, "src", self._locate)
        return cache(lambda: self._at(element, "src", source)._replace(name=name, pivot=pivot))

    def _embedded(self, svg: Element) -> Cel:
        from gaffe._media.svg.picture import load_svg

        alone = Element(svg.tag, self._scopes[svg] | svg.attrib)
        alone.attrib.pop("xmlns", None)  # One that was left out would be the library's.
        alone.extend(svg)
        return Cel(load_svg(tostring(alone), self._path, self._files, self._warner(svg, None)), "")

    def _pivot(self, element: Element) -> Pair:
        try:
            x, y = map(float, element.attrib["pivot"].replace(",", " ").split())
        except ValueError:
            x = y = math.nan
        if not math.hypot(x, y) <= _FURTHEST:
            hint = 'give pixels from the top left: `pivot="40 60"`'
            raise self._fault(element, "pivot", "a pivot is two numbers", hint)
        return complex(x, y)

    def _sequence(self, element: Element) -> list[tuple[str, When, Path | None]]:
        frames = []
        for frame in self._children(element, "frame"):
            if (cel := self._required(frame, "cel")) not in self._cels:
                unknown = unknown_name(f"there is no cel `{cel}`", cel, list(self._cels))
                raise unknown.place(self._span(frame, "cel"))
            sound = self._file(frame, "sound", self._files.find) if "sound" in frame.attrib else None
            frames.append((cel, self._length(frame), sound))
        if not frames:
            hint = 'add one: `<frame cel="open" for="2s"/>`'
            raise self._fault(element, None, "this sequence has no frames", hint)
        return frames

    def _length(self, frame: Element) -> When:
        found = _TIME.fullmatch(text := self._required(frame, "for"))
        if not found or not (amount := Fraction(found[1])):
            raise self._fault(frame, "for", f"`{text}` is not a time above 0", "write `2s`, `250ms` or `3f`")
        length = When(amount, "f") if found[2] == "f" else When(amount / (1000 if found[2] == "ms" else 1))
        if length.seconds(Fraction(limits.FPS)) > limits.FILM_SECONDS:
            hint = f"a film lasts at most {limits.FILM_SECONDS // 3600} hours"
            raise self._fault(frame, "for", f"`{text}` is longer than any film", hint)
        return length

    def _file(self, element: Element, key: str, find: Callable[[str, Path, Warn], T]) -> T:
        if OUTSIDE_ADDRESS.match(name := self._required(element, key)):
            message = f"`{name[:80]}` is an address, and gaffe follows none"
            raise self._fault(element, key, message, "save the file beside the library, and give its name")
        return self._at(element, key, partial(find, name, self._path.parent, self._warner(element, key)))

    def _required(self, element: Element, key: str) -> str:
        if not (value := element.get(key, "").strip()):
            message = f"this `<{local_name(element.tag)}>` has no `{key}`"
            raise self._fault(element, key, message, f'write `{key}="..."` with a value')
        return value

    def _namespace(self, element: Element) -> str:
        prefix = element.tag.rpartition(":")[0]
        return self._scopes[element].get(f"xmlns:{prefix}" if prefix else "xmlns", "")

    def _at(self, element: Element, key: str | None, work: Callable[[], T]) -> T:
        try:
            return work()
        except Fault as fault:
            raise fault.place(self._span(element, key)) from None

    def _warner(self, element: Element, key: str | None) -> Warn:
        return lambda fault: self._warn(fault.place(self._span(element, key)))

    def _fault(self, element: Element, key: str | None, message: str, *hints: str) -> Fault:
        return Fault(message, *hints, span=self._span(element, key))

    def _span(self, element: Element, key: str | None) -> Span:
        """An attribute if the element has it, and else its tag."""
        start = self._span_at(self._starts[element]).start
        end = after = start + 1 + len(element.tag)
        while found := _ATTRIBUTE.match(self._source.text, after):
            if found[1] == key:
                return Span(self._source, found.start(1), found.end())
            after = found.end()
        return Span(self._source, start, end)

    def _span_at(self, byte: int) -> Span:
        start = len(self._data[:byte].decode(errors="ignore"))
        return Span(self._source, start, start + 1)


def _scopes(element: Element, outer: dict[str, str]) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each element with the `xmlns` attributes that hold for it."""
    own = {key: value for key, value in element.attrib.items() if key.partition(":")[0] == "xmlns"}
    yield element, (scope := outer | own if own else outer)
    for child in element:
        yield from _scopes(child, scope)
