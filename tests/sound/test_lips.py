from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sound.sound_kit import RATE, write
from support import STOCK, errors, film, probe, script

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.source import Source
from gaffe._cli.lips import lips
from gaffe._media.audio import mouth_cues, sounds
from gaffe._media.audio.lips import finding, timing

HELLO = STOCK / "hello.opus"
needs_extra = pytest.mark.skipif(not finding.knows_phonemes(), reason="the `lips` extra is not installed")
either_way = pytest.mark.parametrize("by_phonemes", [False, pytest.param(True, marks=needs_extra)])


def found(path, by_phonemes):
    return finding.find(sounds.load(path, Files()), by_phonemes).cues


def between(cues, start, end):
    return {cues.at(time) for time in np.arange(start, end, 0.01)}


def vowel(first, second):
    """0.3 s of a voice at 120 Hz, through two resonances."""
    pitches = np.arange(120, 5000, 120)
    gains = np.prod(
        [1 / abs(1 - (pitches / f) ** 2 + 100j * pitches / f**2) for f in (first, second, 2500, 3500, 4500)],
        0,
    )
    wave = (gains / pitches) @ np.sin(2 * np.pi * np.outer(pitches, np.arange(14_400) / RATE))
    return 0.1 * wave / wave.std()


@either_way
def test_the_mouth_rests_in_the_silences_and_closes_for_an_m(shared_data, by_phonemes):
    cues = found(shared_data / "speech" / "goforward.wav", by_phonemes)
    assert between(cues, 0, 0.41) == between(cues, 2.17, 3) == {"X"}
    assert len(between(cues, 0.5, 2.05) - {"X"}) >= 5 and "X" not in between(cues, 0.5, 2.05)
    assert between(cues, 1.52, 1.55) == {"A"}


def test_the_public_mouths_speak(shared_data):
    made = film('say(mouth, "speech/goforward.wav");', 'sprite mouth("mouths/*.png");', folder=shared_data)
    assert probe(made, "mouth.cel", 0.2, 1.54, 2.5) == [8, 0, 8]


@pytest.mark.parametrize("level", [1, 0.05])
def test_the_spectrum_tells_open_from_narrow_from_hiss(tmp_path, level):
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.08, 14_401))
    parts = [
        np.zeros(14_400),
        vowel(750, 1300),
        vowel(550, 1800),
        0.6 * vowel(350, 800),
        hiss,
        vowel(700, 1700),
    ]
    cues = found(write(tmp_path / "a.wav", level * np.concatenate(parts)), False)
    silence, ah, oo, ess = (cues.at(0.15 + 0.3 * part) for part in (0, 1, 3, 4))
    assert silence == "X" and ah in "DE" and oo in "AF" and ess == "B"


@needs_extra
def test_the_spectrum_often_agrees_with_the_phonemes(shared_data):
    both = [found(shared_data / "speech" / "goforward.wav", by_phonemes) for by_phonemes in (False, True)]
    assert np.mean([both[0].at(time) == both[1].at(time) for time in np.arange(0.46, 2.12, 0.01)]) > 0.4


@either_way
@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), [0.5], np.full(RATE, 0.5), np.random.default_rng(0).normal(0, 0.1, RATE)]
)
def test_odd_sounds_give_cues_that_end_at_rest(tmp_path, samples, by_phonemes):
    cues = found(write(tmp_path / "a.wav", samples), by_phonemes)
    assert cues.times[0] == 0 and cues.times[-1] == len(samples) // RATE and cues.shapes[-1] == "X"
    assert np.any(samples) or set(cues.shapes) == {"X"}


@needs_extra
def test_earlier_sounds_leave_no_trace():
    first = found(HELLO, True)
    found(HELLO.with_name("chime.wav"), True)
    assert found(HELLO, True) == first


@given(st.lists(st.tuples(st.sampled_from(mouth_cues.SHAPES), st.integers(1, 20)), min_size=1))
def test_holds_fill_the_time_and_do_not_flutter(runs):
    shapes = "".join(shape * steps for shape, steps in runs) + "XX"
    holds = timing.animated(shapes)
    assert holds[0].start == 0 and holds[-1].end == len(shapes)
    assert all(before.end == after.start for before, after in pairwise(holds))
    assert all(hold.end - hold.start >= 4 for hold in holds if hold.shape != "X")


def test_the_command_prints_cues_and_remembers_them(own_cache, monkeypatch):
    monkeypatch.setattr(finding, "knows_phonemes", lambda: False)
    result = CliRunner().invoke(lips, [str(HELLO)])
    assert mouth_cues.parse(Source("printed", result.stdout)) == found(HELLO, False)
    assert result.stdout.startswith("0.00\tX\n") and "loudness and spectrum" in result.stderr
    monkeypatch.delattr(finding, "find")
    assert CliRunner().invoke(lips, [str(HELLO)]).stdout == result.stdout


def test_too_long_a_line_asks_for_cues(studio):
    write(studio / "speech.wav", np.zeros(1000 * 60 * 31), 1000, "pcm_u8")
    (fault,) = errors(script('say(m, "speech.wav");', 'sprite m("mouth.svg", grid: (9, 1));'), studio)
    assert "30 minutes" in fault.message and "`cues:`" in fault.hints[0]


LOAF = Path(__file__).parents[2] / "examples" / "short" / "sounds" / "mine.opus"


@needs_extra
def test_known_words_are_fitted_even_to_a_line_with_no_silence_round_it():
    cues = finding.timing_of(sounds.load(LOAF, Files()), "A whole loaf! And all for me.").cues
    # The teeth touch the lip for each f, and the lips close for the one m. The voice pauses from 1 s to 1.25 s.
    telling = [
        (shape, time > 1.1) for time, shape in zip(cues.times, cues.shapes, strict=True) if shape in "AG"
    ]
    assert telling == [("G", False), ("G", True), ("A", True)]
    assert cues.at(0.85) == "G"


@needs_extra
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("?!", "no words"),
        ("a whole loaf " * 40, "do not fit"),
    ],
)
def test_words_that_cannot_be_fitted(words, cause):
    with pytest.raises(Fault, match=cause):
        finding.timing_of(sounds.load(LOAF, Files()), words)


@needs_extra
def test_words_are_fitted_to_a_minute_at_most(tmp_path):
    long = write(tmp_path / "long.wav", np.zeros(61_000), 1000, "pcm_u8")
    with pytest.raises(Fault, match="60 s"):
        finding.timing_of(sounds.load(long, Files()), "hello")


@needs_extra
def test_the_command_takes_the_words():
    printed = CliRunner().invoke(lips, [str(LOAF), "--words", "A whole loaf! And all for me."]).stdout
    assert printed == LOAF.with_suffix(".tsv").read_text()
