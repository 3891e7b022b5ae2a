"""What loudness alone tells of a line: its stresses, and roughly where its words are."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from gaffe._base.samples import Samples
from gaffe._media.audio.lips.pronouncing import parts_in_letters
from gaffe._media.audio.lips.timing import STEPS_A_SECOND
from gaffe._media.audio.mouth_cues import REST
from gaffe._media.audio.words import Stress, Word, word_spans

# In steps.
_SYLLABLE = 12
_LEAST_APART = 35
_SHORTEST_PAUSE = 18
# Shares of the loudest stress.
_WEAKEST, _CLOSING = 0.35, 0.85
# A word takes as long as its letters and this many more.
_WORD_OVERHEAD = 0.5
# The last word of a clause is drawn out by this many letters.
_DRAWN_OUT = 4


def stresses(voice: Samples, rate: int, vowels: Mapping[float, bool] | None = None) -> tuple[Stress, ...]:
    """The strongest syllables, far enough apart to beat on.

    `vowels` are the starts of the stressed ones, and say which is the last of its clause. That one carries
    the point, though the voice has grown softer by then.
    """
    step = rate / STEPS_A_SECOND
    loudness = _loudness(voice, step)
    if vowels is None:
        around = sliding_window_view(np.pad(loudness, _SYLLABLE), 2 * _SYLLABLE + 1).max(axis=1)
        places = dict.fromkeys(np.flatnonzero((loudness == around) & (loudness > 0)).tolist(), False)
    else:
        places = {min(len(loudness) - 1, round(time * STEPS_A_SECOND)): last for time, last in vowels.items()}
    loudest = max((loudness[place] for place in places), default=0) or 1
    strengths = {place: max(loudness[place] / loudest, _CLOSING * last) for place, last in places.items()}
    is_free, kept = np.ones(len(loudness), bool), []
    for place in sorted(places, key=lambda place: -strengths[place]):
        if is_free[place] and strengths[place] >= _WEAKEST:
            is_free[max(0, place - _LEAST_APART) : place + _LEAST_APART] = False
            kept.append(Stress(place / STEPS_A_SECOND, round(float(strengths[place]), 2)))
    return tuple(sorted(kept))


def _loudness(voice: Samples, step: float) -> NDArray[np.float64]:
    """Of the syllable's length that begins at each step."""
    edges = np.arange(0, len(voice) + 1, step).astype(int)
    power = np.add.reduceat(np.square(np.append(voice, np.float32(0))), edges, dtype=np.float64)
    loudness: NDArray[np.float64] = np.sqrt(np.convolve(power, np.ones(_SYLLABLE))[_SYLLABLE - 1 :])
    return loudness


def words_by_pauses(text: str, shapes: str) -> tuple[Word, ...]:
    """Spreads the words over the steps that sound, by their lengths. `shapes` has a letter for each step."""
    spans = word_spans(text)
    sounding = f"[^{REST}](?:{REST}{{0,{_SHORTEST_PAUSE}}}[^{REST}])*"
    phrases = [found.span() for found in re.finditer(sounding, shapes)] or [(0, len(shapes))]
    words = [
        _Written(text[start:end], after == len(text) or bool(text[end:after].strip(" -")))
        for (start, end), (after, _) in pairwise([*spans, (len(text), 0)])
    ]
    return tuple(_spread(words, phrases))


class _Written(NamedTuple):
    text: str
    ends_clause: bool

    @property
    def length(self) -> float:
        letters = sum(len(part) + _WORD_OVERHEAD for part in parts_in_letters(self.text))
        return max(1, letters) + _DRAWN_OUT * self.ends_clause


def _spread(words: list[_Written], phrases: list[tuple[int, int]]) -> list[Word]:
    """The longest pause falls at the nearest gap between two words, and rather at one with punctuation."""
    shares = _shares([word.length for word in words])
    if len(words) > 1 and len(phrases) > 1:
        pause = max(range(1, len(phrases)), key=lambda each: phrases[each][0] - phrases[each - 1][1])
        share = _shares([end - start for start, end in phrases])[pause]
        gap = min(
            range(1, len(words)), key=lambda n: abs(shares[n] - share) / (1 + 2 * words[n - 1].ends_clause)
        )
        return _spread(words[:gap], phrases[:pause]) + _spread(words[gap:], phrases[pause:])
    edges = (
        round(np.interp(share, (0, 1), (phrases[0][0], phrases[-1][1]))) / STEPS_A_SECOND for share in shares
    )
    return [Word(word.text, *times) for word, times in zip(words, pairwise(edges), strict=True)]


def _shares(sizes: Sequence[float]) -> list[float]:
    """From 0 to 1: where each begins, and where the last ends."""
    sums = list(accumulate(sizes, initial=0.0))
    return [each / sums[-1] for each in sums]
