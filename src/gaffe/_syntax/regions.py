"""Region files (.lm): named points, and the regions that join them."""

from __future__ import annotations

import re

from gaffe._base.diagnostics import AlreadyReported, Fault, Report, suggest
from gaffe._base.regions import Point, Region
from gaffe._base.source import Source, Span

_FURTHEST = 1e7
_NUMBER = re.compile(r"[+-]?\s*([0-9]++\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
# A region's list may run over several lines inside braces.
_ENTRY = re.compile(r"[^\n{]*\{[^{}=]*\}[^\n]*|[^\n]+")
_FORMS = "a point is `name,x,y` or `name!width,x,y`, and a region is `name!RRGGBB=a,b,c`"


def parse_regions(source: Source, report: Report) -> dict[str, Region | None]:
    """The regions by name; one whose fault has been reported is None."""
    return RegionReader(source).read(report)


class RegionReader:
    """After `read`, `corners` has the places at which each region lists its points."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = re.sub(r"(?<!!)#[^\n]*|\x1a", lambda comment: " " * len(comment[0]), source.text)
        self.points: dict[str, Point | None] = {}
        self.corners: dict[str, list[Span]] = {}
        self._regions: dict[str, Region | None] = {}

    def read(self, report: Report) -> dict[str, Region | None]:
        entries = [self._trim(*match.span(), also=",;") for match in _ENTRY.finditer(self._text)]
        # Points are read first, so that a region may stand above its points.
        for entry in sorted(entries, key=lambda entry: "=" in self._words(entry)):
            with report.catching(entry):
                if "=" in self._words(entry):
                    self._region(entry)
                elif self._words(entry):
                    self._point(entry)
        return self._regions

    def _point(self, entry: Span) -> None:
        head, *coordinates = self._split(entry, ",")
        name, *width = self._split(head, "!")
        if not coordinates:
            raise Fault("this line is neither a point nor a region", _FORMS, "start a remark with #")
        self._claim(name, self.points, "point")
        if len(coordinates) != 2 or len(width) > 1:
            raise Fault("a point has a name and two coordinates", _FORMS, "write fractions with a dot: 1.5")
        pen_width = self._number(width[0]) if width else 1.0
        if pen_width < 0:
            raise Fault("a pen width cannot be negative", "write 0 for no line", span=width[0])
        at = complex(*map(self._number, coordinates))
        self.points[self._words(name)] = Point(self._words(name), at, pen_width, name)

    def _region(self, entry: Span) -> None:
        head, *lists = self._split(entry, "=")
        name, *color = self._split(head, "!")
        self._claim(name, self._regions, "region")
        if len(lists) != 1 or len(color) != 1:
            raise Fault("a region has a name, a colour and a list of points", "write `name!RRGGBB=a,b,c`")
        rgb = self._color(color[0])
        listed = lists[0]
        if self._words(listed).startswith("{"):
            if not self._words(listed).endswith("}"):
                raise Fault("this `{` is never closed", "end the list with `}`", span=listed)
            listed = self._trim(listed.start + 1, listed.end - 1, also=",")
        corners = self.corners[self._words(name)] = self._split(listed, ",")
        points = tuple(map(self._known_point, corners))
        if len({point.name for point in points}) < 3:
            raise Fault(
                "a region needs three points", "list the corners of its outline in order", span=listed
            )
        self._regions[self._words(name)] = Region(self._words(name), rgb, points, name)

    def _color(self, span: Span) -> tuple[int, int, int] | None:
        if self._words(span).casefold() == "auto":
            return None
        if not re.fullmatch("#?[0-9a-fA-F]{6}", self._words(span)):
            hint = "write it like FEFEFE, or `auto` to fill it from its surroundings"
            raise Fault("a region's colour is six hex digits", hint, span=span)
        red, green, blue = bytes.fromhex(self._words(span).lstrip("#"))
        return red, green, blue

    def _claim(
        self, name: Span, taken: dict[str, Point | None] | dict[str, Region | None], what: str
    ) -> None:
        word = self._words(name)
        if not word:
            raise Fault(f"this {what} has no name", _FORMS)
        if word in taken:
            raise Fault(f"there is already a {what} `{word}`", "give this one another name", span=name)
        taken[word] = None

    def _known_point(self, name: Span) -> Point:
        word = self._words(name)
        if word not in self.points:
            hints = suggest(word, self.points) or (f"define it on a line of its own: `{word or 'name'},x,y`",)
            raise Fault(f"there is no point `{word}`", *hints, span=name)
        if (point := self.points[word]) is None:
            raise AlreadyReported
        return point

    def _number(self, span: Span) -> float:
        word = self._words(span)
        if not _NUMBER.fullmatch(word):
            raise Fault(f"`{word}` is not a number", _FORMS, span=span)
        if abs(number := float("".join(word.split()))) > _FURTHEST:
            raise Fault(
                f"`{word}` lies outside any picture", f"keep within {_FURTHEST:,.0f} pixels", span=span
            )
        return number

    def _words(self, span: Span) -> str:
        return self._text[span.start : span.end]

    def _trim(self, start: int, end: int, also: str = "") -> Span:
        text = self._text[start:end]
        start += len(text) - len(text.lstrip())
        return Span(self._source, start, start + len(text.strip().rstrip(also + " \t")))

    def _split(self, span: Span, mark: str) -> list[Span]:
        pieces, start = [], span.start
        for piece in self._words(span).split(mark):
            pieces.append(self._trim(start, start + len(piece)))
            start += len(piece) + 1
        return pieces
