"""Shapes from the phonemes that pocketsphinx hears.

It first finds words, unless it is told them, and then aligns their phonemes,
since alone it cannot tell an m from an n.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np
from pocketsphinx import Decoder

from gaffe._base.samples import Samples
from gaffe._media.audio.lips.pronouncing import parts_in_letters, phonemes_by_rule
from gaffe._media.audio.lips.spectrum import STEP
from gaffe._media.audio.lips.timing import STEPS_A_SECOND, words_do_not_fit
from gaffe._media.audio.mouth_cues import REST
from gaffe._media.audio.words import Word

# A gliding vowel goes through several shapes, which share its time.
_PHONEMES_OF = {
    "A": "P B M",
    "B": "CH D DH G IY JH K N NG S SH T TH Y Z ZH",
    "C": "AH EH HH IH",
    "D": "AA AE",
    "E": "AO ER R",
    "F": "UH UW W",
    "G": "F V",
    "H": "L",
    "DDB": "AY",
    "DDF": "AW",
    "CCB": "EY",
    "EF": "OW",
    "EEB": "OY",
}
_SHAPES_OF = {phoneme: shapes for shapes, phonemes in _PHONEMES_OF.items() for phoneme in phonemes.split()}
# In steps: the silence that parts phrases, what is heard of it on each side, and the most heard at once.
_PAUSE = 40
_MARGIN = 20
_LONGEST_PHRASE = 2000
_LONGEST_GAP = 15
_LONGEST_STILL = 25
_one_listener = Lock()


class _Heard(NamedTuple):
    """A phoneme or a word, in steps."""

    name: str
    start: int
    length: int


def shapes_and_words(voice: Samples, guessed: str, words: Sequence[str]) -> tuple[str, tuple[Word, ...]]:
    """Betters the shapes that were guessed for each step, and times the `words`, if any are given."""
    # The model expects silence around speech, and misplaces the words of a line that is trimmed close.
    voice, padded = np.pad(voice, _MARGIN * STEP), REST * _MARGIN + guessed + REST * _MARGIN
    if not words:
        phrases = [(*span, _hear(voice[span[0] * STEP : span[1] * STEP])[0]) for span in _phrases(padded)]
        return _bettered(padded, phrases)[_MARGIN:-_MARGIN], ()
    parts = [parts_in_letters(word) for word in words]
    phonemes, heard = _hear(voice, [part for each in parts for part in each])
    if len(heard) != sum(map(len, parts)):
        raise words_do_not_fit()
    timed = []
    for word, (first, last) in zip(words, pairwise(accumulate(map(len, parts), initial=0)), strict=True):
        start, end = heard[first].start, heard[last - 1].start + heard[last - 1].length
        seconds = (min(len(guessed) - 1, max(0, step - _MARGIN)) / STEPS_A_SECOND for step in (start, end))
        timed.append(Word(word, *seconds))
    return _bettered(padded, [(0, len(padded), phonemes)])[_MARGIN:-_MARGIN], tuple(timed)


def _bettered(guessed: str, phrases: list[tuple[int, int, list[_Heard]]]) -> str:
    """The guesses stay where no word is made out."""
    steps = list(guessed)
    for first, last, heard in phrases:
        for phoneme, start, length in heard:
            start += first
            if glide := _SHAPES_OF.get(phoneme):
                for step in range(start, min(start + length, last)):
                    steps[step] = glide[(step - start) * len(glide) // length]
    # Many phonemes in a row may all be B, which would look frozen.
    for frozen in re.finditer(f"B{{{_LONGEST_STILL},}}", "".join(steps)):
        for step in range(*frozen.span()):
            steps[step] = "C" if guessed[step] in "CDE" else "B"
    # A word may be stretched over the silence beside it. Only its start is quiet by nature.
    for silence in re.finditer(f"{REST}{{{_LONGEST_GAP},}}|^{REST}+|{REST}+$", guessed):
        start, end = silence.span()
        if end < len(steps):
            end = max(start, end - (8 if steps[end - 1] in "AG" else 3))
        steps[start:end] = REST * (end - start)
    return "".join(steps)


def _phrases(guessed: str) -> Iterator[tuple[int, int]]:
    for phrase in re.finditer(f"[^X](?:X{{0,{_PAUSE}}}[^X])*", guessed):
        start, end = max(0, phrase.start() - _MARGIN), min(len(guessed), phrase.end() + _MARGIN)
        while end - start > _LONGEST_PHRASE:
            middle = start + _LONGEST_PHRASE // 2
            cut = max(middle, guessed.rfind(REST, middle, start + _LONGEST_PHRASE - _PAUSE))
            yield start, cut
            start = cut
        yield start, end


@cache
def _decoder(is_told_words: bool) -> Decoder:
    """The one that is told words learns new ones, which the other must not hear in later sounds."""
    # One narrow pass: a word that only sounds like the right one gives the same shapes.
    narrow = {"loglevel": "FATAL", "fwdflat": False, "bestpath": False, "maxhmmpf": 3000, "maxwpf": 10}
    return Decoder(lm=None, **narrow) if is_told_words else Decoder(**narrow)


def _in_dictionary(word: str, decoder: Decoder) -> str:
    """The name of its entry, which is added if it has none."""
    name = word if re.fullmatch("[a-z']+", word) else word.encode().hex()
    if decoder.lookup_word(name) is None:
        decoder.add_word(name, phonemes_by_rule(word), False)
    return name


def _hear(phrase: Samples, words: Sequence[str] = ()) -> tuple[list[_Heard], list[_Heard]]:
    """The phonemes and the words. There are none if nothing is made out, or the `words` do not fit."""
    # The model has never heard perfect silence, so a faint noise is added.
    noise = np.random.default_rng(0).normal(0, 4, len(phrase))
    audio = (phrase * (20_000 / max(1e-6, np.abs(phrase).max())) + noise).astype("<i2").tobytes()
    with _one_listener:
        decoder = _decoder(bool(words))
        if words:
            decoder.set_align_text(" ".join(_in_dictionary(word, decoder) for word in words))
        else:
            decoder.activate_search()
        _listen(decoder, audio)
        if decoder.hyp() is None or not decoder.hyp().hypstr:
            return [], []
        try:
            decoder.set_alignment()
            _listen(decoder, audio)
        except RuntimeError:  # the words do not fit the sound after all
            return [], []
        aligned = decoder.get_alignment()
        return (
            [_Heard(each.name, each.start, each.duration) for each in aligned.phones()],
            # Silence and noise are named in brackets.
            [
                _Heard(each.name, each.start, each.duration)
                for each in aligned.words()
                if each.name[0] not in "<[("
            ],
        )


def _listen(decoder: Decoder, audio: bytes) -> None:
    decoder.reinit_feat()  # so that earlier sounds leave no trace
    decoder.start_utt()
    decoder.process_raw(audio, full_utt=True)
    decoder.end_utt()
