"""`morph`, through scripts."""

from itertools import combinations

import numpy as np
import pytest
from scipy import ndimage
from support import RED, box_of, errors, film, marked, near, probe, script

SHAPES = {
    "circle": "circle NAME(60, ",
    "bar": "rect NAME((24, 150), ",
    "star": 'path NAME("M0 -75 L18 -25 L71 -23 L29 9 L44 61 L0 30 L-44 61 L-29 9 L-71 -23 L-18 -25 Z", ',
    "anticlockwise with two holes": 'path NAME("M-60 -60 v120 h120 v-120 Z M-45 -45 h35 v35 h-35 Z M10 10 h35 v35 h-35 Z", ',
    "mirrored triangle": 'path NAME("M70 50 L-70 50 L-20 -60 Z", scale: (-1, 1), ',
    "B": 'text NAME("B", size: 170, weight: 900, ',
}
MEMBERS = "morph(a, b, over: 1s); nop(1s);"


def shape(key, name):
    return SHAPES[key].replace("NAME", name) + 'at: (100, 100), fill: "black");'


def covered(picture):
    return picture[..., 0] < 128


@pytest.mark.parametrize(("first", "last"), list(combinations(SHAPES, 2)))
def test_a_morph_never_collapses_or_twists(first, last):
    """A twist pinches a shape in two, and takes away area."""
    made = film(MEMBERS, shape(first, "a") + shape(last, "b"))
    masks = [covered(made.at(time)) for time in (0, 0.001, 0.2, 0.4, 0.6, 0.8, 0.999, 1)]
    least, most = sorted((masks[0].sum(), masks[-1].sum()))
    for mask in masks:
        assert 0.9 * least < mask.sum() < 1.6 * most
        cores = ndimage.label(ndimage.binary_erosion(mask, iterations=2))[0]
        assert (np.bincount(cores.ravel())[1:] > 5).sum() == 1
    assert (masks[0] ^ masks[1]).sum() < 0.01 * least and (masks[-1] ^ masks[-2]).sum() < 0.01 * least


def test_it_starts_as_the_one_and_ends_as_the_other():
    a = 'rect a(60, at: (50, 60), angle: 20deg, fill: "gold", stroke: "red", stroke_width: 6, opacity: 0.5);'
    b = 'group g(at: (140, 120), scale: 2) { ellipse b((40, 20), fill: linear(["red", "blue"])); }'
    made = film("nop(1s);" + MEMBERS, a + b)
    first, last = (film("nop(1s);", head).at(0) for head in (a, b))
    assert (made.at(0) == first).all() and (made.at(2) == last).all()
    for time, wanted in (1.0001, first), (1.9999, last):
        assert np.abs(made.at(time).astype(int) - wanted).max() < 16
    assert probe(made, "[a.visible, b.visible]", 0, 2) == [[True, False], [False, True]]


def test_a_rectangle_stays_one():
    made = film(MEMBERS, "rect a((160, 20), at: (100, 100)); rect b((20, 160), at: (100, 100));")
    assert (made.at(0.5) == film("nop(1s);", "rect r(90, at: (100, 100));").at(0)).all()


def test_a_line_does_not_turn_over():
    made = film(MEMBERS, 'path a("M20 50 H180", stroke_width: 4); path b("M180 150 H20", stroke_width: 4);')
    assert box_of(made.at(0.5), (0, 0, 0, 255)) == near([18, 98, 182, 102], 1)


def test_pieces_split_and_merge():
    three = 'path b("M20 80 h40 v40 h-40 Z M80 80 h40 v40 h-40 Z M140 80 h40 v40 h-40 Z", fill: "black");'
    made = film("cycle(2s) { morph(a, b); } nop(1s);", "circle a(30, at: (100, 100));" + three)
    assert [ndimage.label(covered(made.at(time)))[1] for time in (0.1, 0.95, 1.05, 1.9)] == [1, 3, 3, 1]
    assert (made.at(2) == made.at(0)).all()


def red_box(first, last, time, kind="math"):
    head = f"{kind} a({first}, size: 36, at: (200, 100)); {kind} b({last}, size: 36, at: (200, 100));"
    return np.array(box_of(film(MEMBERS, head, (400, 200)).at(time), RED, 100))


def test_equal_terms_glide():
    sides = r'"\textcolor{red}{x^2} + 1 = y"', r'"2 \pi \sqrt{3} + \textcolor{red}{x^2} = y - 1"'
    start, middle, end = (red_box(*sides, time) for time in (0, 0.5, 1))
    assert end[0] - start[0] > 40 and middle == near((start + end) / 2, 1.5)


def test_a_term_that_changes_sides_keeps_its_shape_and_its_exponent():
    sides = r'"a^2 + b^2 = \textcolor{red}{c^2}"', r'"\textcolor{red}{c^2} - b^2 = a"'
    start, middle, end = (red_box(*sides, time) for time in (0, 0.5, 1))
    assert middle[2:] - middle[:2] == near(start[2:] - start[:2], 1.5)
    assert middle[0] == pytest.approx((start[0] + end[0]) / 2, abs=1.5)


@pytest.mark.parametrize(("fraction", "side"), [(r"\frac{1}{RED}", 1), (r"\frac{RED}{1}", -1)])
@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_term_that_leaves_a_fraction_goes_round_on_its_own_side(fraction, side, is_reversed):
    sides = [f'"{each}"'.replace("RED", r"\textcolor{red}{4}") for each in (fraction + " T = 1", "T = RED")]
    start, middle, end = (red_box(*sides[:: -1 if is_reversed else 1], time) for time in (0, 0.5, 1))
    assert side * (middle[1] - (start[1] + end[1]) / 2) > 10


def test_a_term_clears_the_fraction_that_it_overtakes():
    sides = r'"T RED{= 1} + FRAC{\frac34 T}"', r'"T - FRAC{\frac34 T} RED{= 1}"'
    term, fraction = (
        red_box(*(each.replace(red, r"\textcolor{red}").replace(other, "") for each in sides), 0.5)
        for red, other in (("RED", "FRAC"), ("FRAC", "RED"))
    )
    assert term[3] <= fraction[1] + 1


def test_what_fades_drifts_with_what_stays():
    staying, fading = r'"\textcolor{red}{x = 1} + a + b + c"', r'"x = 1 + \textcolor{red}{a + b + c}"'
    shifts = [
        red_box(first, last, 0.15)[0] - red_box(first, last, 0)[0]
        for first, last in ((staying, r'"\textcolor{red}{x = 1}"'), (fading, '"x = 1"'))
    ]
    assert shifts[0] > 10 and shifts[1] == near(shifts[0], 1.5)


def test_a_part_morphs_out_of_its_text():
    head = 'text t("a H", size: 60, at: (60, 60)); circle b(20, at: (150, 150), fill: "red");'
    made = film("morph(t.words[1], b, over: 1s); nop(1s);", head)
    assert np.abs(made.at(0.0001).astype(int) - made.at(0)).max() < 32
    assert (made.at(1) == film("hide(t.words[1]); nop(1s);", head).at(0)).all()


def test_a_morph_that_is_stopped_stays_where_it_is():
    made = film("race() { morph(a, b, over: 9s); nop(1s); } nop(1s);", shape("star", "a") + shape("bar", "b"))
    assert (made.at(1.5) == film(MEMBERS, shape("star", "a") + shape("bar", "b")).at(1 / 9)).mean() > 0.999


@pytest.mark.parametrize(
    "empty", ['text NAME("");', "circle NAME(0);", "circle NAME(9, scale: 0);", 'path NAME("M5 5 Z");']
)
def test_nothing_morphs_into_something_and_back(empty):
    made = film("morph(a, b, over: 1s); morph(b, a, over: 1s);", empty.replace("NAME", "a") + shape("B", "b"))
    assert covered(made.at(0.95)).sum() > 1000 > covered(made.at(1.95)).sum()


@pytest.mark.parametrize(
    ("members", "place", "cause"),
    [
        ("morph(ball, g, over: 1s);", "g", "no shape and no text"),
        ("morph(ball, ball, over: 1s);", "morph(ball, ball, over: 1s)", "into itself"),
        ("morph(t, t.words[0], over: 1s);", "morph(t, t.words[0], over: 1s)", "a part of it"),
    ],
)
def test_bad_input(members, place, cause):
    (error,) = errors(script(members, 'circle ball(5); group g(); text t("a");'))
    assert marked(error).rstrip(";") == place and cause in error.message


def test_two_letters_that_meet_many_times_turn_alike_each_in_its_own_place():
    def half_way(count):
        texts = (
            f'text {name}("{name * count}", font: "monospace", size: 50, align: left, at: (0, 50));'
            for name in "ab"
        )
        return covered(film(MEMBERS, "".join(texts), (150, 100)).at(0.5))

    assert (half_way(4)[:, :120] ^ np.tile(half_way(1)[:, :30], 4)).sum() < 4 < half_way(1).sum()
