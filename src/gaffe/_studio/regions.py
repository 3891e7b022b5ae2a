"""Rigs the scenery: the points and regions of its region file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from gaffe._base.diagnostics import Fault, Report
from gaffe._base.geometry import Pair
from gaffe._base.regions import Point, Region
from gaffe._base.source import Source, Span
from gaffe._driver.production import Production
from gaffe._studio.declarations import check_name, moved, whole_span
from gaffe._studio.edits import Change, Edit, changes_of, insertion, number_text, removal
from gaffe._studio.fields import as_json
from gaffe._studio.places import Json, Places
from gaffe._syntax import tree
from gaffe._syntax.parser import parse
from gaffe._syntax.regions import RegionReader

_COORDINATES = re.compile(r"[^,]*,\s*([^,]*?)\s*,\s*([+-]?\s*[0-9.eE+-]+)[,;]*")
_COMMA = re.compile(r"(?:\s|#[^\n]*\n)*(,(?:[ \t]*(?![\s#]))?)")
_COLOR_AND_LIST = re.compile(r"\s*!\s*(#?\w+)\s*=[ \t]*(?:\{(?:#[^\n]*|[^}#])*\}[,;]*|[^#\n]*[^#\s])")


class RegionFile:
    """The scenery's region file. Its methods give the changes that an edit needs, and write nothing.

    A script that names no such file gets one with its first point.
    """

    def __init__(self, production: Production) -> None:
        self._script, named = production.score.span.source, production.score.settings["scenery.regions"]
        self.source: Source | None = None
        self._points: dict[str, Point] = {}
        self._regions: dict[str, Region] = {}
        self._corners: dict[str, list[Span]] = {}
        if named.value:
            path = production.files.find(named.value, self._script.folder, lambda fault: None)
            self.source = production.files.read_source(path)
            reader = RegionReader(self.source)
            self._regions = {name: region for name, region in reader.read(Report()).items() if region}
            self._points = {name: point for name, point in reader.points.items() if point}
            self._corners = reader.corners

    def described(self, places: Places) -> Json:
        points = [
            {"name": name, **as_json(point.at), "place": places.of(point.span)}
            for name, point in self._points.items()
        ]
        regions = [
            {
                "name": name,
                "color": "auto" if region.rgb is None else f"#{bytes(region.rgb).hex()}",
                "points": [point.name for point in region.points],
                "place": places.of(region.span),
            }
            for name, region in self._regions.items()
        ]
        return {"points": points, "regions": regions}

    def add_point(self, at: Pair) -> list[Change]:
        name = next(name for number in count(1) if (name := f"p{number}") not in self._points)
        return self._appended(f"{name},{number_text(at.real)},{number_text(at.imag)}")

    def move_point(self, name: str, to: Pair) -> list[Change]:
        span = self._point(name).span
        found = _following(span, _COORDINATES)
        return changes_of(moved((Span(span.source, *found.span(1)), Span(span.source, *found.span(2))), to))

    def remove_points(self, names: list[str]) -> list[Change]:
        """Deletes points, and takes them out of the regions that have them as corners."""
        spans = [self._point(name).span for name in dict.fromkeys(names)]
        edits = [removal(span._replace(end=_following(span, _COORDINATES).end())) for span in spans]
        for region, corners in self._corners.items():
            kept = [corner for corner in corners if corner.text not in names]
            if len({corner.text for corner in kept}) < 3:
                raise Fault(f"`{region}` needs three corners", "draw it again, or delete it first")
            edits += _only(kept, corners)
        return changes_of(edits)

    def add_region(self, name: str, color: str, corners: list[str]) -> list[Change]:
        check_name(name)
        if name in self._regions:
            raise Fault(f"there is already a region `{name}`", "give this one another name")
        self._check_outline(corners)
        return self._appended(f"{name}!{_color_text(color)}={','.join(corners)}")

    def redraw_region(self, name: str, color: str, corners: list[str]) -> list[Change]:
        """The new corners take the places of the old in its list, and the last takes those left over."""
        self._check_outline(corners)
        edits, old = [self._coloring(name, color)], self._corners[name]
        kept = old[: len(corners)]
        texts = [*corners[: len(kept) - 1], ",".join(corners[len(kept) - 1 :])]
        return changes_of([*edits, *map(Edit, kept, texts), *_only(kept, old)])

    def color_region(self, name: str, color: str) -> list[Change]:
        return changes_of([self._coloring(name, color)])

    def remove_region(self, name: str) -> list[Change]:
        span = self._region(name).span
        return changes_of([removal(span._replace(end=_following(span, _COLOR_AND_LIST).end()))])

    def _coloring(self, name: str, color: str) -> Edit:
        span = self._region(name).span
        return Edit(Span(span.source, *_following(span, _COLOR_AND_LIST).span(1)), _color_text(color))

    def _check_outline(self, corners: list[str]) -> None:
        if len({self._point(corner) for corner in corners}) < 3:
            raise Fault("a region needs three points", "click the corners of its outline in order")

    def _point(self, name: str) -> Point:
        if name not in self._points:
            raise Fault(f"there is no point `{name}`")
        return self._points[name]

    def _region(self, name: str) -> Region:
        if name not in self._regions:
            raise Fault(f"there is no region `{name}`")
        return self._regions[name]

    def _appended(self, line: str) -> list[Change]:
        if self.source is None:
            return self._begun(line)
        text = self.source.text.rstrip("\x1a")
        gap = "\n" if text and not text.endswith("\n") else ""
        return changes_of([insertion(self.source, len(text), f"{gap}{line}\n")])

    def _begun(self, line: str) -> list[Change]:
        script = self._script
        path = Path(script.name).with_suffix(".lm")
        setting = f'scenery.regions = "{path.name}";'
        if path.exists() or path.is_symlink():
            raise Fault(f"`{path.name}` is there, but the script does not name it", f"add `{setting}`")
        for statement in parse(script).statements:
            if isinstance(statement, tree.Setting) and statement.target.span.text == "scenery":
                semicolon = whole_span(statement)
                end = _following(semicolon, re.compile(r"([ \t]*#[^\n]*)?")).end()
                naming = changes_of([insertion(script, end, f"\n{setting}")])
                return [Change(path, None, f"{line}\n".encode()), *naming]
        raise Fault("regions need a scenery", 'name its picture: `scenery = "a.png";`')


def _only(kept: list[Span], corners: list[Span]) -> Iterator[Edit]:
    """Takes the other corners out of a list, each with one comma, and leaves its comments."""
    for number, corner in enumerate(corners):
        if corner not in kept:
            before_comma = corner if corner.start < kept[-1].start else corners[number - 1]
            yield Edit(corner, "")
            yield Edit(Span(corner.source, *_following(before_comma, _COMMA).span(1)), "")


def _following(span: Span, pattern: re.Pattern[str]) -> re.Match[str]:
    if (found := pattern.match(span.source.text, span.end)) is None:
        raise Fault(f"the studio cannot rewrite {span}", "change it in your editor")
    return found


def _color_text(color: str) -> str:
    if not re.fullmatch("auto|#[0-9a-fA-F]{6}", color):
        raise Fault("a region's colour is six hex digits, or `auto`")
    return color if color == "auto" else color[1:].upper()
