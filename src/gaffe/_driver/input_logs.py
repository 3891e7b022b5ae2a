"""Input logs: what a user did in a live show, as JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any

from gaffe._base.diagnostics import Diagnostic, Fault, Report, listing, suggest
from gaffe._base.files import Files
from gaffe._base.source import Span
from gaffe._driver.production import read_script
from gaffe._library.live.events import doubt_key, key_name, signal_name
from gaffe._media.json_text import parse_json
from gaffe._score.declarations import TICK, Event

Log = list[tuple[Fraction, Event]]
_MOST_BYTES = 100_000_000
_FURTHEST = 1e9
_PLACED = ("press", "drag", "move", "release")
_WORD_FIELD = {"key": "key", "key_up": "key", "signal": "name"}
_FORM = 'a line looks like {"t": 0.5, "event": "press", "x": 400, "y": 250}'


class LoadedLog(Log):
    """A log from a file, with the warnings about it."""

    warnings: Sequence[Diagnostic] = ()


def happening_of(event: Any, fields: Mapping[str, Any]) -> Event:
    """A `release` may leave its place out; it is then where the pointer is."""
    known = [*_PLACED, *_WORD_FIELD]
    if not isinstance(event, str) or (event := event.strip().lower()) not in known:
        hints = suggest(str(event), known) or [f"the events are {listing(known, 'and')}"]
        raise Fault(f"there is no event `{str(event)[:40]}`", *hints)
    if event in _WORD_FIELD:
        if not isinstance(word := fields.get(_WORD_FIELD[event]), str):
            raise Fault(
                f"`{event}` needs a `{_WORD_FIELD[event]}`", f'give one, such as "{_WORD_FIELD[event]}": "a"'
            )
        return Event(event, word=signal_name(word) if event == "signal" else key_name(word))
    if event == "release" and "x" not in fields and "y" not in fields:
        return Event(event)
    return Event(event, complex(*(_number(fields, axis, -_FURTHEST, _FURTHEST) for axis in "xy")))


def load_log(path: Path, files: Files) -> LoadedLog:
    """Times are rounded to ticks. Raises ScriptError."""
    source = read_script(path, files, _MOST_BYTES)
    report, log, latest = Report(), LoadedLog(), 0.0
    told: set[str] = set()
    if bracket := re.match(r"\s*(\[)\s*\{", source.text):
        hint = "take out `[`, `]` and the commas between the events"
        report.error(Span(source, *bracket.span(1)), "a log has one event a line, not a JSON list", hint)
        report.raise_errors()
    for line in re.finditer(r"\S[^\n]*", source.text):
        span = Span(source, *line.span())
        with report.catching(span):
            fields = _fields(span)
            before, latest = latest, _number(fields, "t", 0, _FURTHEST)
            if latest < before:
                raise Fault(
                    f"this is at {latest:g}s, before the line above at {before:g}s",
                    "put the lines in order of `t`",
                )
            if "event" not in fields:
                raise Fault("this line has no `event`", _FORM)
            event = happening_of(fields["event"], fields)
            log.append((round(Fraction(latest) / TICK) * TICK, event))
            for doubt in _doubts(event, fields):
                if doubt.message not in told:
                    told.add(doubt.message)
                    report.add(doubt.diagnostic(span, "warning"))
    report.raise_errors()
    log.warnings = report.diagnostics
    return log


def _doubts(event: Event, fields: Mapping[str, Any]) -> Iterator[Fault]:
    if _WORD_FIELD.get(event.event) == "key" and (doubt := doubt_key(event.word)):
        yield doubt
    known = ("t", "event", "x", "y", *_WORD_FIELD.values())
    for name in fields:
        if name not in known:
            yield Fault(f"`{name[:40]}` means nothing in a log", *suggest(name, known) or [_FORM])


def log_lines(log: Log) -> Iterator[str]:
    for time, (event, place, word) in log:
        detail: dict[str, object] = {}
        if word:
            detail = {_WORD_FIELD[event]: word}
        elif place is not None:
            detail = {"x": place.real, "y": place.imag}
        yield json.dumps({"t": round(float(time), 4), "event": event, **detail}) + "\n"


def _fields(line: Span) -> dict[str, Any]:
    fields = parse_json(line, _FORM)
    if not isinstance(fields, dict):
        raise Fault("this line is not a JSON object", _FORM)
    return {name.strip().lower(): value for name, value in fields.items()}


def _number(fields: Mapping[str, Any], name: str, least: float, most: float) -> float:
    value: Any = fields.get(name)
    is_number = bool(isinstance(value, Real)) and not isinstance(value, bool)
    if isinstance(value, str):
        raise Fault(f"`{name}` is text, not a number", "write a number, with no quotes", _FORM)
    if not is_number or not least <= value <= most:
        cause = "is missing" if value is None else f"is not a number from {least:,.0f} to {most:,.0f}"
        raise Fault(f"`{name}` {cause}", _FORM)
    return float(value)
