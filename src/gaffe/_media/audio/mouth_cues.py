"""Mouth cues, in the TSV and JSON of Rhubarb Lip Sync."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault, listing
from gaffe._base.source import Source, Span
from gaffe._media.json_text import parse_json

BASIC_SHAPES = "ABCDEF"
SHAPES = BASIC_SHAPES + "GHX"
REST = "X"
# What Rhubarb draws for an optional shape that a mouth lacks.
STAND_INS = {"G": "A", "H": "C", "X": "A"}

_ROW = re.compile(
    r"""["']?(?P<time>-?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d\d?)?)["']?"""
    r"""[\s,;]+["']?(?P<shape>\w+)["']?[\s,;]*"""
)
_HEADING = re.compile(r"""["']?[^\W\d]{2}""")
_ENDS_IN_SHAPE = re.compile(rf"""[\t,;]["' ]?[{SHAPES}]["']?\s*$""")
_HOW_A_ROW_LOOKS = "each line is a time in seconds, a tab and a shape, as `gaffe lips` prints them"
_HOW_JSON_LOOKS = 'write `{"mouthCues": [{"start": 0.0, "end": 0.2, "value": "X"}, ...]}`'
_Cue = tuple[float, str, Span]


@dataclass(frozen=True)
class MouthCues:
    """Each shape holds from its time, in seconds, until the next."""

    times: tuple[float, ...]
    shapes: str

    def at(self, time: float) -> str:
        passed = bisect_right(self.times, time + 1e-7)
        return self.shapes[passed - 1] if passed else REST

    def as_tsv(self) -> str:
        return "".join(f"{time:.2f}\t{shape}\n" for time, shape in zip(self.times, self.shapes, strict=True))


def parse(source: Source) -> MouthCues:
    """The form is known by the content. Faults are placed in the source."""
    is_json = source.text.lstrip().startswith(("{", "[")) or '"mouthCues"' in source.text
    times: list[float] = []
    shapes: list[str] = []
    for time, shape, span in (_json_cues if is_json else _rows)(source):
        if shape.upper() not in tuple(SHAPES):
            raise Fault(
                f"`{shape}` is not a mouth shape", f"the shapes are {listing(SHAPES, 'and')}", span=span
            )
        if time < (times[-1] if times else 0):
            raise Fault(
                f"this cue goes back in time, to {time:g}s", "list the cues in order, from 0 on", span=span
            )
        times.append(time)
        shapes.append(shape.upper())
    if not times:
        raise Fault("this file holds no mouth cues", _HOW_A_ROW_LOOKS, span=Span(source))
    return MouthCues(tuple(times), "".join(shapes))


def _rows(source: Source) -> Iterator[_Cue]:
    has_begun = False
    for line in re.finditer(r"[^\s,;].*", source.text):
        span, row = Span(source, *line.span()), _ROW.fullmatch(line[0])
        if row:
            has_begun = True
            yield float(row["time"].replace(",", ".")), row["shape"], span
            continue
        is_remark = line[0].startswith("#") or (not has_begun and _HEADING.match(line[0]))
        if not is_remark or _ENDS_IN_SHAPE.search(line[0]):
            raise Fault(f"this is not a mouth cue: {_flaw(line[0])}", _HOW_A_ROW_LOOKS, span=span)


def _flaw(row: str) -> str:
    first = re.split(r"[\s;]|,(?!\d)", row, maxsplit=1)[0]
    if not _ROW.fullmatch(f"{first} X"):
        return f"`{first[:40]}` is not a time in seconds"
    return "one shape must follow its time"


def _json_cues(source: Source) -> Iterator[_Cue]:
    document = parse_json(Span(source, 0, len(source.text)), _HOW_JSON_LOOKS)
    cues = document.get("mouthCues") if isinstance(document, dict) else document
    if not isinstance(cues, list):
        raise Fault("this JSON has no list `mouthCues`", _HOW_JSON_LOOKS, span=Span(source))
    places = re.compile(r"\{[^{}]*\}").finditer(source.text, max(0, source.text.find('"mouthCues"')))
    rest: _Cue | None = None
    for cue in cues:
        place = next(places, None)
        span = Span(source, *place.span()) if place else Span(source)
        if not (isinstance(cue, dict) and _is_time(cue.get("start")) and _is_time(cue.get("end", 0.0))):
            message = "this cue needs its `start` and `end` in seconds, as numbers with no quotes"
            raise Fault(message, _HOW_JSON_LOOKS, span=span)
        if "value" not in cue:
            raise Fault("this cue has no `value`", _HOW_JSON_LOOKS, span=span)
        if rest and rest[0] < cue["start"]:
            yield rest
        yield cue["start"], str(cue["value"]), span
        rest = (cue["end"], REST, span) if "end" in cue else None
    if rest:
        yield rest


def _is_time(value: Any) -> bool:
    return isinstance(value, float) and math.isfinite(value)
