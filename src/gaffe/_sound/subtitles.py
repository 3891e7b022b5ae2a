"""Captions as SubRip text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fractions import Fraction

from gaffe._display.sounds import Caption

_WORD_JOINER = "\u2060"
# The starts of a tag, an entity, an ASS escape such as `\N`, and the arrow between two times.
_STARTS_MARKUP = re.compile(r"<(?! )|&(?=#?\w+;)|\\(?=[Nnh])|--(?=>)")
_FULL_WIDTH_BRACES = str.maketrans("{}", "\uff5b\uff5d")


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
            lines += [str(number), f"{_clock(since)} --> {_clock(until)}", *_as_plain_text(caption.text), ""]
    return lines


def _as_plain_text(text: str) -> list[str]:
    """The lines of a caption, such that players show them as they are written. SubRip has no escapes.

    A character of no width breaks up what looks like markup. Players that draw through ASS hide whatever
    stands in braces, so those become full-width ones. No line is left empty, as that would end the cue.
    """
    text = _STARTS_MARKUP.sub(rf"\g<0>{_WORD_JOINER}", text).translate(_FULL_WIDTH_BRACES)
    return [line if line.strip() else _WORD_JOINER for line in text.splitlines()]


def _clock(milliseconds: int) -> str:
    seconds = milliseconds // 1000
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds % 1000:03}"
