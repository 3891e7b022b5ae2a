"""Mouth cues, in the TSV, JSON, XML and DAT of Rhubarb Lip Sync."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Fault, listing
from gaffe._base.files import Warn
from gaffe._base.source import Source, Span
from gaffe._media.json_text import parse_json
from gaffe._media.xml_tree import parse_xml

BASIC_SHAPES = "ABCDEF"
SHAPES = BASIC_SHAPES + "GHX"
REST = "X"
# What Rhubarb draws for an optional shape that a mouth lacks.
STAND_INS = {"G": "A", "H": "C", "X": "A"}
# Preston Blair's names, which Moho, Papagayo and OpenToonz use. His `E` is not Rhubarb's.
BLAIR_SHAPES = dict(
    zip(("MBP", "ETC", "E", "AI", "O", "U", "FV", "L", "REST", "WQ"), SHAPES + "F", strict=True)
)

_DAT_HEADING = re.compile(r"\s*MohoSwitch\d", re.IGNORECASE)
# Rhubarb and Papagayo count at the first, unless they are told otherwise.
_DAT_RATES = (24, 25, 30, 48, 50, 60, 100)
# How far from the end of the voice a cue that was placed by hand may close the mouth, in seconds.
_BY_HAND = 0.12
_ROW = re.compile(
    r"""["']?(?P<time>-?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d\d?)?)["']?"""
    r"""[\s,;]+["']?(?P<shape>\w+)["']?[\s,;]*"""
)
_HEADING = re.compile(r"""["']?[^\W\d]{2}""")
_ENDS_IN_SHAPE = re.compile(rf"""[\t,;]["' ]?[{SHAPES}]["']?\s*$""")
_HOW_A_ROW_LOOKS = "each line is a time in seconds, a tab and a shape, as `gaffe lips` prints them"
_HOW_JSON_LOOKS = 'write `{"mouthCues": [{"start": 0.0, "end": 0.2, "value": "X"}, ...]}`'
_HOW_XML_LOOKS = 'write each cue as `<mouthCue start="0.00" end="0.20">X</mouthCue>`'
_Cue = tuple[float, str, Span]


@dataclass(frozen=True)
class MouthCues:
    """Each shape holds from its time until the next. Times are in seconds, unless it `counts_frames`."""

    times: tuple[float, ...]
    shapes: str
    counts_frames: bool = False

    def at(self, time: float) -> str:
        passed = bisect_right(self.times, time + 1e-7)
        return self.shapes[passed - 1] if passed else REST

    def as_tsv(self) -> str:
        return "".join(f"{time:.2f}\t{shape}\n" for time, shape in zip(self.times, self.shapes, strict=True))

    def fitted(
        self, duration: Fraction, voice_end: Callable[[], float], fps: Fraction, warn: Warn
    ) -> MouthCues:
        """The cues in seconds, for a sound that lasts `duration` in a script at `fps`.

        `voice_end` gives the time at which the sound's last word ends.
        """
        rate = self._frame_rate(duration, voice_end, fps, warn) if self.counts_frames else 1
        times = tuple(time / rate for time in self.times)
        if times[-1] > duration + 1:
            message = f"these cues run to {times[-1]:g}s, but the sound lasts {float(duration):.2f}s"
            warn(Fault(message, "check that they belong to this sound, and that their times are in seconds"))
        return MouthCues(times, self.shapes)

    def _frame_rate(
        self, duration: Fraction, voice_end: Callable[[], float], fps: Fraction, warn: Warn
    ) -> float:
        """A DAT file does not state it. Rhubarb's cues end with the sound, and Papagayo's with the voice."""
        rates, last = (float(fps), *_DAT_RATES), self.times[-1]
        for rate in rates:
            if abs(last - duration * rate) < 1.5:
                return rate
        closing, end = self.times[min(len(self.shapes.rstrip(REST)), len(self.times) - 1)], voice_end()
        nearest = min(rates, key=lambda rate: abs(closing / rate - end))
        for rate in (rates[0], nearest):
            if abs(closing / rate - end) < _BY_HAND:
                return rate
        rate = next((rate for rate in rates if closing / rate < duration + _BY_HAND), rates[0])
        message = (
            f"this DAT file does not tell its frame rate, and none fits the sound; it is read at {rate:g}"
        )
        warn(Fault(message, "check that it belongs to this sound, or export it as TSV, which has seconds"))
        return rate


def are_blairs(names: Iterable[str]) -> bool:
    """Whether these names of shapes, in upper case, are Preston Blair's rather than Rhubarb's letters."""
    return not {"MBP", "ETC", "AI", "FV", "WQ"}.isdisjoint(names)


def parse(source: Source) -> MouthCues:
    """The form is known by the content. Faults are placed in the source."""
    text, is_dat = source.text.lstrip(), bool(_DAT_HEADING.match(source.text))
    is_json = text.startswith(("{", "[")) or '"mouthCues"' in text
    read = _xml_cues if text.startswith("<") else _json_cues if is_json else _dat_cues if is_dat else _rows
    cues = list(read(source))
    if not cues:
        raise Fault("this file holds no mouth cues", _HOW_A_ROW_LOOKS, span=Span(source))
    names = {name.upper() for _, name, _ in cues}
    is_blair = are_blairs(names) or ("REST" in names and names <= {*BLAIR_SHAPES, REST})
    shape_of = (BLAIR_SHAPES if is_blair else {shape: shape for shape in SHAPES}) | {REST: REST}
    latest = 0.0
    for time, name, span in cues:
        if name.upper() not in shape_of:
            raise Fault(
                f"`{name}` is not a mouth shape", f"the shapes are {listing(shape_of, 'and')}", span=span
            )
        if time < latest:
            raise Fault("this cue goes back in time", "list the cues in order, from 0 on", span=span)
        latest = time
    shapes = "".join(shape_of[name.upper()] for _, name, _ in cues)
    return MouthCues(tuple(time for time, _, _ in cues), shapes, is_dat)


def _dat_cues(source: Source) -> Iterator[_Cue]:
    """Frames count from 1. Papagayo steps one frame back at the end of a pause."""
    latest = 0.0
    for frame, name, span in _rows(source):
        latest = latest if latest - 1 <= frame - 1 < latest else frame - 1
        yield latest, name, span


def _rows(source: Source) -> Iterator[_Cue]:
    has_begun = False
    for line in re.finditer(r"[^\s,;].*", source.text):
        span, row = Span(source, *line.span()), _ROW.fullmatch(line[0])
        if row:
            has_begun = True
            yield _seconds(row["time"]), row["shape"], span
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
    return _with_rests(_json_cue(cue, next(places, None), source) for cue in cues)


def _json_cue(cue: Any, place: re.Match[str] | None, source: Source) -> tuple[_Cue, float | None]:
    span = Span(source, *place.span()) if place else Span(source)
    if not (isinstance(cue, dict) and _is_time(cue.get("start")) and _is_time(cue.get("end", 0.0))):
        message = "this cue needs its `start` and `end` in seconds, as numbers with no quotes"
        raise Fault(message, _HOW_JSON_LOOKS, span=span)
    if "value" not in cue:
        raise Fault("this cue has no `value`", _HOW_JSON_LOOKS, span=span)
    return (cue["start"], str(cue["value"]), span), cue.get("end")


def _xml_cues(source: Source) -> Iterator[_Cue]:
    data = source.text.encode()

    def place(byte: int) -> Span:
        offset = len(data[:byte].decode(errors="ignore"))
        return Span(source, offset, offset + 1)

    root = parse_xml(data, source.name, place)[0]
    tags = re.finditer(r"<mouthCue\b[^<>]*>", source.text)
    cues = []
    for cue in root.iter("mouthCue"):
        span = Span(source, *tag.span()) if (tag := next(tags, None)) else Span(source)
        start, end = cue.get("start", ""), cue.get("end")
        if not all(_ROW.fullmatch(f"{time.strip()} X") for time in (start, end or "0")):
            raise Fault("this cue needs its `start` and `end` in seconds", _HOW_XML_LOOKS, span=span)
        cues.append(((_seconds(start), (cue.text or "").strip(), span), _seconds(end) if end else None))
    return _with_rests(cues)


def _with_rests(cues: Iterable[tuple[_Cue, float | None]]) -> Iterator[_Cue]:
    """Takes cues with their ends. The mouth rests between an end and a later start."""
    rest: _Cue | None = None
    for cue, end in cues:
        if rest and rest[0] < cue[0]:
            yield rest
        yield cue
        rest = None if end is None else (end, REST, cue[2])
    if rest:
        yield rest


def _seconds(text: str) -> float:
    return float(text.strip("\"' ").replace(",", "."))


def _is_time(value: Any) -> bool:
    return isinstance(value, float) and math.isfinite(value)
