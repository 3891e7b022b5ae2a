"""A line's timing as JSON: Rhubarb's mouth cues, with words and stresses beside them."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source, Span
from gaffe._media.audio import mouth_cues
from gaffe._media.audio.words import SpeechTiming, Stress, Word
from gaffe._media.json_text import parse_json

_FORM = (
    'it has the lists `words`, `stresses` and `mouthCues`, as "Kept lines" in docs/reference/formats.md shows'
)


def as_json(timing: SpeechTiming, metadata: Mapping[str, object] | None = None) -> str:
    """Each item has a row to itself, so that it is easy to mend."""
    times, shapes = timing.cues.times, timing.cues.shapes
    lists = {
        "words": [word._asdict() for word in timing.words],
        "stresses": [stress._asdict() for stress in timing.stresses],
        # The rest at the end needs no item, unless it is the only cue.
        "mouthCues": [
            {"start": start, "end": end, "value": shape}
            for start, end, shape in zip(times, times[1:] or times, shapes, strict=False)
        ],
    }
    parts = [f'"metadata": {json.dumps(metadata or {}, ensure_ascii=False)}']
    for name, items in lists.items():
        rows = ",".join(f"\n    {json.dumps(item, ensure_ascii=False)}" for item in items)
        parts.append(f'"{name}": [{rows}\n  ]')
    return "{\n  " + ",\n  ".join(parts) + "\n}\n"


def parse(source: Source) -> SpeechTiming:
    """Faults are placed in the source."""
    document = parse_json(Span(source, 0, len(source.text)), _FORM)
    words = [Word(*item) for item in _items(document, "words", Word._fields, source)]
    stresses = [Stress(*item) for item in _items(document, "stresses", Stress._fields, source)]
    if sorted(word.start for word in words) != [word.start for word in words]:
        raise Fault("these words go back in time", "list them in order", span=_place("words", source))
    kept = (Stress(time, min(1.0, strength)) for time, strength in sorted(stresses))
    return SpeechTiming(mouth_cues.parse(source), tuple(words), tuple(kept))


def _items(document: Any, name: str, fields: tuple[str, ...], source: Source) -> list[list[Any]]:
    items = document.get(name) if isinstance(document, dict) else None
    if not isinstance(items, list):
        raise Fault(f"this JSON has no list `{name}`", _FORM, span=Span(source))
    for number, item in enumerate(items, 1):
        for field in fields:
            value = item.get(field) if isinstance(item, dict) else None
            is_text = field == "text"
            if not (
                isinstance(value, str) if is_text else isinstance(value, float) and 0 <= value < math.inf
            ):
                form = "text in quotes" if is_text else "a number of 0 or more, with no quotes"
                message = f"item {number} of `{name}` needs its `{field}` as {form}"
                raise Fault(message, _FORM, span=_place(name, source))
    return [[item[field] for field in fields] for item in items]


def _place(name: str, source: Source) -> Span:
    start = max(0, source.text.rfind(f'"{name}":'))
    return Span(source, start, start + len(name) + 2)
