"""Shapes from the phonemes that pocketsphinx hears.

It first finds words, unless it is told them, and then aligns their phonemes,
since alone it cannot tell an m from an n.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from threading import Lock

import numpy as np
from pocketsphinx import Decoder

from gaffe._base.diagnostics import Fault
from gaffe._base.samples import Samples
from gaffe._media.audio.lips.spectrum import STEP
from gaffe._media.audio.mouth_cues import REST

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


def shapes(voice: Samples, guessed: str, words: str | None = None) -> str:
    """Betters the shapes that were guessed for each step. They stay where no word is made out."""
    # The model expects silence around speech, and misplaces the words of a line that is trimmed close.
    hush = REST * _MARGIN
    return _bettered(np.pad(voice, _MARGIN * STEP), hush + guessed + hush, words)[_MARGIN:-_MARGIN]


def _bettered(voice: Samples, guessed: str, words: str | None) -> str:
    steps = list(guessed)
    for first, last in _phrases(guessed) if words is None else [(0, len(guessed))]:
        heard = _hear(voice[first * STEP : last * STEP], words)
        if words is not None and not heard:
            raise Fault("these words do not fit the sound", "give all that is said in it, and nothing else")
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
def _decoder() -> Decoder:
    # One narrow pass: a word that only sounds like the right one gives the same shapes.
    return Decoder(loglevel="FATAL", fwdflat=False, bestpath=False, maxhmmpf=3000, maxwpf=10)


def _spelled(words: str, decoder: Decoder) -> str:
    """As the dictionary has them: in small letters, and with no marks but the apostrophes inside."""
    each_word = re.findall(r"\w+(?:'\w+)*", words.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    if not each_word:
        raise Fault("no words are given", "write what is said, or leave `--words` out")
    for word in each_word:
        if decoder.lookup_word(word) is None:
            raise Fault(
                f"`{word}` is not in the English dictionary",
                "write numbers out, and a rare word as common ones that sound like it",
            )
    return " ".join(each_word)


def _hear(phrase: Samples, words: str | None) -> list[tuple[str, int, int]]:
    """Each phoneme, with its first step and its number of steps."""
    # The model has never heard perfect silence, so a faint noise is added.
    noise = np.random.default_rng(0).normal(0, 4, len(phrase))
    audio = (phrase * (20_000 / max(1e-6, np.abs(phrase).max())) + noise).astype("<i2").tobytes()
    with _one_listener:
        decoder = _decoder()
        if words is None:
            decoder.activate_search()
        else:
            decoder.set_align_text(_spelled(words, decoder))
        _listen(decoder, audio)
        if decoder.hyp() is None or not decoder.hyp().hypstr:
            return []
        try:
            decoder.set_alignment()
            _listen(decoder, audio)
        except RuntimeError:  # the words do not fit the sound after all
            return []
        return [(each.name, each.start, each.duration) for each in decoder.get_alignment().phones()]


def _listen(decoder: Decoder, audio: bytes) -> None:
    decoder.reinit_feat()  # so that earlier sounds leave no trace
    decoder.start_utt()
    decoder.process_raw(audio, full_utt=True)
    decoder.end_utt()
