"""Importing `gaffe:motions`, and slips in using it."""

import pytest
from support import STOCK, errors, film, marked, script, warnings

IMPORT = 'import "gaffe:motions";'
CAT = 'puppet cat(skeleton: "kid.yaml"); puppet bare(); circle ball(5); var n = 2;'


@pytest.mark.parametrize(
    ("call", "place", "cause"),
    [
        ("walk(cat, 400, over: 4)", "4", "takes a time"),
        ("wave(3)", "3", "a number"),
        ("walk(cta)", "cta", "not defined"),
        ("nod(bare)", "nod(bare)", "has no joints"),
        ("nod(n > 1 ? ball : cat)", "nod(n > 1 ? ball : cat)", "`ball` has no joints"),
        ("walk(cat, 9, over: -n * 1s)", "-n * 1s", "negative (at 0s)"),
        ("walk(cat, 9, to: ball)", "ball", "both say where"),
        ("run(cat, 9, in_place: true)", "true", "both say where"),
        ("walk(cat, 9, over: 1s, speed: 5)", "5", "both give it a length"),
        ("walk(cat, to: cat)", "walk(cat, to: cat)", "itself"),
        ("walk(cat, 9, steps: 1000000)", "1000000", "limit of 40,000"),
        ("run(cat, 1000000000)", "run(cat, 1000000000)", "limit of"),
        ("wave(cat, cat.left_foot)", "cat.left_foot", "not a hand"),
        ('turn(cat, toward: "up")', '"up"', "not a direction"),
        ('feel(cat, "angry")', '"angry"', "`cross`"),
        ("give(cat, ball, bare)", "bare", "has no joints"),
        ("put(cat, ball)", "put(cat, ball)", "does not hold"),
        ("take(cat, cat)", "take(cat, cat)", "cannot hold"),
    ],
)
def test_a_slip_has_its_place_and_its_cause(call, place, cause):
    (error,) = errors(script(f"{call}; nop(1s);", IMPORT + CAT), STOCK)
    assert marked(error) == place and cause in error.message


def test_a_missing_import_is_named():
    (error,) = errors(script("walk(cat);", CAT), STOCK)
    assert IMPORT in error.hints[0]


def test_an_open_walk_in_an_action_cannot_share_a_size():
    (error,) = errors(
        script("pipe(2s) { stroll(); }", IMPORT + CAT + "action stroll() { walk(cat, 90); }"), STOCK
    )
    assert (marked(error), error.hints[0]) == ("walk(cat, 90)", "give `walk` a fixed `over:`")


@pytest.mark.parametrize("imports", [IMPORT + 'import "own.g";', 'import "own.g";' + IMPORT])
def test_the_script_s_own_names_hide_bundled_ones(tmp_path, imports):
    (tmp_path / "own.g").write_text("action sit(how_long) { nop(how_long); }")
    made = film(
        "sit(2s); turn(); let look = 1s; nop(look);", imports + "action turn() { nop(4s); }", folder=tmp_path
    )
    assert made.duration == 7 and not warnings(made)


def test_a_missing_photo_is_one_error_however_many_motions_use_it():
    declarations = 'import "gaffe:motions"; puppet al("lost.jpg", skeleton: auto);'
    (error,) = errors(script("wave(al); walk(al, 100);", declarations))
    assert marked(error) == '"lost.jpg"'
