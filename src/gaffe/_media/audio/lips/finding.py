"""The cues of a sound: by phonemes if pocketsphinx is installed, else by loudness and spectrum."""

from __future__ import annotations

import numpy as np

from gaffe._base import extras
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source
from gaffe._media.audio import mouth_cues
from gaffe._media.audio.lips import spectrum, timing
from gaffe._media.audio.mouth_cues import REST, MouthCues
from gaffe._media.audio.sounds import Sound, cached_text

LONGEST_MINUTES = 30
# Fitting takes memory for each pair of a phoneme and a step.
LONGEST_WITH_WORDS_S = 60


def knows_phonemes() -> bool:
    return extras.is_installed("lips")


def notice() -> str:
    if knows_phonemes():
        return "mouth shapes come from English phonemes, heard by pocketsphinx"
    return (
        "mouth shapes come from loudness and spectrum; "
        f"with the `lips` extra they follow English phonemes ({extras.how_to_install('lips')})"
    )


def check_length(sound: Sound) -> None:
    if sound.duration > 60 * LONGEST_MINUTES:
        raise Fault(
            f"`{sound.path.name}` is longer than the {LONGEST_MINUTES} minutes in which shapes are found",
            "cut it into lines, or give `cues:`",
        )


def cues_of(sound: Sound) -> MouthCues:
    check_length(sound)
    by_phonemes = knows_phonemes()
    name = f"{sound.digest}.{'phonemes' if by_phonemes else 'spectrum'}.tsv"
    return mouth_cues.parse(Source(name, cached_text(name, lambda: find(sound, by_phonemes).as_tsv())))


def fitted(sound: Sound, words: str) -> MouthCues:
    """The cues of a line whose words are known, and so cannot be misheard."""
    extras.require("lips", "`--words`")
    if sound.duration > LONGEST_WITH_WORDS_S:
        raise Fault(
            f"`{sound.path.name}` is longer than the {LONGEST_WITH_WORDS_S} s to which words are fitted",
            "cut it into lines, or leave `--words` out",
        )
    return find(sound, True, words)


def find(sound: Sound, by_phonemes: bool, words: str | None = None) -> MouthCues:
    """As in Rhubarb, the first cue is at 0, and the last is a rest at the sound's end."""
    voice = np.concatenate([np.zeros(0, np.float32), *(x.mean(axis=1) for x in sound.blocks(spectrum.RATE))])
    shapes = spectrum.shapes(voice)
    if by_phonemes:
        from gaffe._media.audio.lips import phonemes

        shapes = phonemes.shapes(voice, shapes, words)
    end = int(sound.duration * timing.STEPS_A_SECOND)
    holds = [hold for hold in timing.animated(shapes) if hold.start < end]
    times = [*(hold.start for hold in holds), end]
    return MouthCues(
        tuple(step / timing.STEPS_A_SECOND for step in times), "".join(hold.shape for hold in holds) + REST
    )
