import pytest

from gaffe._base.diagnostics import printable, suggest

KNOWN = [
    "world",
    "cos",
    "move",
    "mode",
    "radius",
    "rect",
    "left_hand",
    "x",
    "hiel",
    "heel",
    "cat.png",
    "fill",
]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("mvoe", "move"),
        ("radious", "radius"),
        ("RADIUS", "radius"),
        ("rectangle", "rect"),
        ("hand", "left_hand"),
        ("heil", "hiel"),
        ("cat.jpg", "cat.png"),
        ("colour", "fill"),
    ],
)
def test_a_slip_gets_the_word_that_was_meant(name, meant):
    assert suggest(name, KNOWN) == (f"did you mean `{meant}`?",)


@pytest.mark.parametrize("name", ["bold", "csv", "q", "dog.png", "flip", "rate"])
def test_another_word_gets_no_guess(name):
    assert suggest(name, KNOWN) == ()


def test_words_of_any_script_are_printed_whole_but_no_controls():
    words = "می\u200cروم 👩\u200d🚀 a\u3000b\xa0c"
    assert printable(words) == words
    assert printable("\x1b[2J\x9b\n\u202e") == "\ufffd[2J\ufffd\ufffd\ufffd"
