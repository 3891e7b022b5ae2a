"""From the synthesiser's phonemes to the times of words, stresses and mouth shapes."""

# ruff: noqa: RUF001 (the phonetic alphabet is meant)
from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gaffe._base.samples import Samples
from gaffe._media.audio.lips import prosody, timing
from gaffe._media.audio.lips.timing import STEPS_A_SECOND
from gaffe._media.audio.mouth_cues import REST
from gaffe._media.audio.words import SpeechTiming, Word, split_words

# Any other letter is a consonant that shows the teeth.
_SYMBOLS_OF = {
    "A": "pbmɓʙβɸ",
    "C": "eɛəɐʌɪᵻɨɘhɤɯ",
    "D": "aæɑɶ",
    "E": "ɔoɒɜɝɚɹøœɵɞ",
    "F": "uʊwʍyʏʉɥ",
    "G": "fvʋɱ",
    "H": "lɫɭʎɬ",
}
_SHAPE_OF = {symbol: shape for shape, symbols in _SYMBOLS_OF.items() for symbol in symbols}
_STRESS = "ˈ"
_BEFORE_A_VOWEL = "ˈˌ"
# So many seconds of the space between two words already sound like the second.
_SPACE_BEFORE = 0.04
_PAUSES = ",;:.!?"


class Phoneme(NamedTuple):
    """A letter or mark of the phonetic alphabet, a space or punctuation, with its times in seconds."""

    symbol: str
    start: float
    end: float


class _Sound(NamedTuple):
    letter: str
    start: float
    end: float
    is_stressed: bool


def timing_of(
    text: str, phonemes: Sequence[Phoneme], alone: Sequence[Sequence[str]], voice: Samples, rate: int
) -> SpeechTiming:
    """`alone` has the phonemes of each word of the text, as the synthesiser reads it by itself."""
    sounds, duration = _sounds(phonemes), Fraction(len(voice), rate)
    steps = [REST] * (int(duration * STEPS_A_SECOND) + 1)
    # The lips' closing is written last, so that however short it is, it has a step.
    for sound in sorted(sounds, key=lambda sound: _SHAPE_OF.get(sound.letter) == "A"):
        start = round(sound.start * STEPS_A_SECOND)
        for step in range(start, min(len(steps), max(start + 1, round(sound.end * STEPS_A_SECOND)))):
            steps[step] = _SHAPE_OF.get(sound.letter, "B")
    vowels = {sound.start: False for sound in sounds if sound.is_stressed}
    for pause in (phoneme for phoneme in phonemes if phoneme.symbol in _PAUSES or phoneme is phonemes[-1]):
        vowels |= dict.fromkeys([start for start in vowels if start < pause.end][-1:], True)
    return SpeechTiming(
        timing.cues("".join(steps), duration),
        _words(split_words(text), alone, sounds),
        prosody.stresses(voice, rate, vowels or None),
    )


def _is_letter(symbol: str) -> bool:
    return symbol[0].isalpha() and not "ʰ" <= symbol[0] <= "˿"


def _sounds(phonemes: Sequence[Phoneme]) -> list[_Sound]:
    """The time of a mark or a space goes to the letter that it belongs to. A pause belongs to none."""
    sounds: list[_Sound] = []
    start: float | None = None
    is_stressed, is_pausing = False, True
    for phoneme in phonemes:
        if _is_letter(phoneme.symbol):
            start = phoneme.start if start is None else start
            sounds.append(_Sound(phoneme.symbol[0], start, phoneme.end, is_stressed))
            start, is_stressed, is_pausing = None, False, False
        elif phoneme.symbol in _BEFORE_A_VOWEL:
            is_stressed = phoneme.symbol == _STRESS
            start = phoneme.start if start is None else start
        elif phoneme.symbol in _PAUSES:
            is_pausing = True
        elif phoneme.symbol == " " and not is_pausing:
            start = max(phoneme.start, phoneme.end - _SPACE_BEFORE)
            sounds[-1] = sounds[-1]._replace(end=start)
        elif not is_pausing:
            sounds[-1] = sounds[-1]._replace(end=phoneme.end)
    return sounds


def _words(words: list[str], alone: Sequence[Sequence[str]], sounds: list[_Sound]) -> tuple[Word, ...]:
    """In a sentence, words are run together and said differently, so the two readings are matched up."""
    letters = [[symbol[0] for symbol in each if _is_letter(symbol)] for each in alone]
    places = _matched([letter for each in letters for letter in each], [sound.letter for sound in sounds])
    timed, first = [], 0
    for word, each in zip(words, letters, strict=True):
        start = min(places[first], len(sounds) - 1)
        first += len(each)
        last = max(start, places[first] - 1)
        timed.append(Word(word, round(sounds[start].start, 3), round(sounds[last].end, 3)))
    return tuple(timed)


def _matched(wanted: list[str], said: list[str]) -> list[int]:
    """For each of `wanted`, and for its end, the place in `said`, by the fewest edits."""
    letters, along = np.array(said), np.arange(len(said) + 1, dtype=np.int16)
    costs = [along]
    for letter in wanted:
        row = costs[-1] + 1
        row[1:] = np.minimum(row[1:], costs[-1][:-1] + (letters != letter))
        costs.append(np.minimum.accumulate(row - along) + along)
    places, place = [len(said)], len(said)
    for count in range(len(wanted), 0, -1):
        row, above = costs[count], costs[count - 1]
        while place and row[place] != above[place] + 1:
            place -= 1
            if row[place + 1] == above[place] + (said[place] != wanted[count - 1]):
                break
        places.append(place)
    return places[::-1]
