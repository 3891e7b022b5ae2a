"""The timing of a recording: by phonemes if pocketsphinx is installed, else by loudness and spectrum."""

from __future__ import annotations

import numpy as np

from gaffe._base import extras
from gaffe._base.diagnostics import Fault
from gaffe._base.samples import Samples
from gaffe._base.source import Source
from gaffe._media.audio import timing_files
from gaffe._media.audio.lips import prosody, spectrum, timing
from gaffe._media.audio.mouth_cues import REST
from gaffe._media.audio.sounds import Sound, cached_text
from gaffe._media.audio.words import SpeechTiming, Word, split_words

LONGEST_MINUTES = 30
# Fitting takes memory for each pair of a phoneme and a step.
LONGEST_WITH_WORDS_S = 60
_MOST_LETTERS_A_SECOND = 60


def knows_phonemes() -> bool:
    return extras.is_installed("lips")


def notice(has_words: bool = False) -> str:
    if knows_phonemes():
        return "mouth shapes come from English phonemes, heard by pocketsphinx"
    return (
        f"mouth shapes come from loudness and spectrum{', and word times from pauses' * has_words}; "
        f"with the `lips` extra they follow English phonemes ({extras.how_to_install('lips')})"
    )


def check_length(sound: Sound) -> None:
    if sound.duration > 60 * LONGEST_MINUTES:
        raise Fault(
            f"`{sound.path.name}` is longer than the {LONGEST_MINUTES} minutes in which shapes are found",
            "cut it into lines, or give `cues:`",
        )


def timing_of(sound: Sound, words: str | None = None) -> SpeechTiming:
    """Words that are known cannot be misheard, and get their times."""
    check_length(sound)
    if words is not None:
        _check_words(sound, words)
    by_phonemes = knows_phonemes()
    key = f"{sound.digest}.{'phonemes' if by_phonemes else 'spectrum'}.{words!a}"
    text = cached_text(key, lambda: timing_files.as_json(find(sound, by_phonemes, words)))
    return timing_files.parse(Source(key, text))


def voice_end(sound: Sound) -> float:
    """In seconds, when the last of it that is not silence ends."""

    def steps() -> str:
        return str(len(spectrum.shapes(_mono(sound)).rstrip(REST)))

    if sound.duration > 60 * LONGEST_MINUTES:
        return float(sound.duration)
    return int(cached_text(f"{sound.digest}.voice end", steps)) / timing.STEPS_A_SECOND


def _mono(sound: Sound) -> Samples:
    return np.concatenate([np.zeros(0, np.float32), *(x.mean(axis=1) for x in sound.blocks(spectrum.RATE))])


def _check_words(sound: Sound, words: str) -> None:
    if sound.duration > LONGEST_WITH_WORDS_S:
        raise Fault(
            f"`{sound.path.name}` is longer than the {LONGEST_WITH_WORDS_S} s to which words are fitted",
            "cut it into lines, or give no words",
        )
    if len(words) > _MOST_LETTERS_A_SECOND * (sound.duration + 1):
        raise timing.words_do_not_fit()
    if not split_words(words):
        raise Fault("no words are given", "write what is said in the recording")


def find(sound: Sound, by_phonemes: bool, words: str | None = None) -> SpeechTiming:
    voice = _mono(sound)
    shapes = spectrum.shapes(voice)
    timed: tuple[Word, ...] = ()
    if by_phonemes:
        from gaffe._media.audio.lips import phonemes

        shapes, timed = phonemes.shapes_and_words(voice, shapes, split_words(words or ""))
    elif words:
        timed = prosody.words_by_pauses(words, shapes)
    return SpeechTiming(timing.cues(shapes, sound.duration), timed, prosody.stresses(voice, spectrum.RATE))
