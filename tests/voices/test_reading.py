"""How written words are split, read out and pronounced."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaffe._media.audio.lips.pronouncing import parts_in_letters, phonemes_by_rule
from gaffe._media.audio.words import split_words
from gaffe._media.voices import alignment, reading


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don't,” she said—well-known.", "Don't she said well known"),
        ("$1,200.50, or 3. 'Wait...what?'", "1,200.50 or 3 Wait what"),
        ("नमस्ते दुनिया ❤️ 你好", "नमस्ते दुनिया 你 好"),
    ],
)
def test_words(text, words):
    assert split_words(text) == words.split()


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("It is $3.50, not $1 or £0.05.", "It is 3 dollars 50, not 1 dollar or 5 pence."),
        ("€2.5 million, $1984", "2.5 million euros, 1984 dollars"),
        ("In 1984, 2026 and 2000, 1,984", "In 19 84, 20 26 and 2000, 1,984"),
        ("At 8:00, 9:05 or 7:00 pm", "At 8 o'clock, 9 oh 5 or 7 pm"),
        ("...Well... I -- no — why...?", "Well; I; no; why?"),
        ("So *very* good 👍🏽 :) [[x]] ♪", "So very good x"),
        ("! Shh! Fine 😀! Mmm, ok ?", "[[ʃʃʃ!]] Fine! [[mmm,]] ok?"),
        ("STOP IT, I SAID", "Stop It, I Said"),
        ("Ask Mr. Li, #1 at 3 mm", "Ask mister Li, number 1 at 3 mm"),
        ("soft\u00adly\u200b\n\t\uff47o", "softly go"),
    ],
)
def test_english_as_a_person_reads_it(text, read):
    assert reading.readable(text, "en-us") == read


def test_other_languages_keep_their_numbers_and_letters():
    assert reading.readable("1984 года", "ru") == "1984 года"
    assert reading.check_script("года, ok", "ru", "v") is None


@pytest.mark.parametrize(
    ("word", "parts"),
    [("1,205", "one thousand two hundred five"), ("1984", "nineteen eighty four"), ("R2D2", "r two d two"), ("3.07", "three point zero seven"), ("Zoë", "zoe")],
)  # fmt: skip
def test_numbers_in_letters(word, parts):
    assert parts_in_letters(word) == parts.split()


@pytest.mark.parametrize(("word", "phonemes"), [("blip", "B L IH P"), ("shmoo", "SH M UW"), ("frake", "F R EY K"), ("zorby", "Z AO R B IY")])  # fmt: skip
def test_phonemes_by_rule(word, phonemes):
    assert phonemes_by_rule(word) == phonemes


@given(st.text("abc"), st.text("abc", min_size=1))
def test_matched_phonemes_stay_in_order_and_equal_readings_match_one_to_one(wanted, said):
    places = alignment._matched(list(wanted), list(said))
    assert places == sorted(places) and len(places) == len(wanted) + 1
    assert alignment._matched(list(said), list(said)) == list(range(len(said) + 1))
