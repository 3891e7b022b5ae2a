"""Captions as SubRip text."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from gaffe._layup.sounds import Caption


def srt_lines(captions: Iterable[Caption], start: Fraction, end: Fraction) -> list[str]:
    """The lines, without their ends, for what is said from `start` to `end`; its times count from `start`."""
    lines: list[str] = []
    number = 0
    for caption in sorted(captions, key=lambda caption: caption.start):
        since, until = (
            round(1000 * (time - start)) for time in (max(start, caption.start), min(end, caption.end))
        )
        if since < until:
            number += 1
            lines += [str(number), f"{_clock(since)} --> {_clock(until)}", *caption.text.splitlines(), ""]
    return lines


def _clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds % 1000:03}"
