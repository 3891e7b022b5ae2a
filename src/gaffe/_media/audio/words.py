"""The words of a line, and when each is said."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from gaffe._media.audio.mouth_cues import MouthCues

# Over the classes that `_class_of` gives. Scripts without spaces have a word for each character.
_WORD = re.compile(r"cm*|[ad][adm]*(?:(?:'|(?<=d)[.,](?=d))[ad][adm]*)*")
_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA")


class Word(NamedTuple):
    """`start` and `end` are in seconds from the start of the sound."""

    text: str
    start: float
    end: float


class Stress(NamedTuple):
    """A stressed syllable. `strength` is from 0 to 1, which the line's strongest has."""

    time: float
    strength: float


@dataclass(frozen=True)
class SpeechTiming:
    """All that a picture needs to know of a line. `words` is empty if they are not known."""

    cues: MouthCues
    words: tuple[Word, ...] = ()
    stresses: tuple[Stress, ...] = ()


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words of a text are, without the punctuation around them. A hyphen parts two words."""
    return [found.span() for found in _WORD.finditer("".join(map(_class_of, text)))]


def split_words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def folded(text: str) -> str:
    """Only the letters and digits, in one case and one Unicode form."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    return "".join(each for each in plain if _class_of(each) in "acdm")


def starts_of(phrase: str, words: Sequence[Word]) -> list[float]:
    """Each time at which a word or phrase begins. Letter case, punctuation and spaces do not count."""
    wanted, keys = folded(phrase), [folded(word.text) for word in words]
    starts = []
    for first, word in enumerate(words):
        said = ""
        for key in keys[first:]:
            said += key
            if said == wanted or not wanted.startswith(said):
                break
        if said == wanted:
            starts.append(word.start)
    return starts


def spread(shown: Sequence[str], said: Sequence[Word], duration: float) -> tuple[float, ...]:
    """When each word of a caption begins. Words other than those said share their time by length."""
    if len(shown) == len(said):
        return tuple(word.start for word in said)
    start, end = (said[0].start, said[-1].end) if said else (0.0, duration)
    *sums, total = accumulate((len(word) + 1 for word in shown), initial=0)
    return tuple(start + (end - start) * each / total for each in sums)


def _class_of(character: str) -> str:
    if character in "'\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}":
        return "'"
    if character.isalpha():
        return "c" if unicodedata.name(character, "").startswith(_WITHOUT_SPACES) else "a"
    if character.isalnum():
        return "d"
    if unicodedata.category(character) in ("Mn", "Mc") and "VARIATION" not in unicodedata.name(character, ""):
        return "m"
    return character if character in ".," else " "
