"""Formulas, through scripts. Expected measures come from TeX's rules."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RED, box_of, errors, film, marked, near, probe, script

import gaffe


def formula(source, members="nop(1s);"):
    return film(members, f'math f("{source}", size: 72, at: (200, 100));', (400, 200))


def width(source):
    return probe(formula(source), "f.box.x", 0)


def box(made, part):
    left, top, wide, high = probe(made, f'f.part("{part}").bounds', 0)
    return left, top, left + wide, top + high


def test_signs_are_spaced_as_tex_does():
    mu = 72 / 18
    assert width("a+b") - width("a{+}b") == pytest.approx(2 * 4 * mu)
    assert width("a=b") - width("a{=}b") == pytest.approx(2 * 5 * mu)
    assert width("a,b") - width("a{,}b") == pytest.approx(3 * mu)
    assert width("a=-b") == width("a={-}b") and width("x^{a+b}") == width("x^{a{+}b}")
    assert width(r"a\quad b") - width("ab") == pytest.approx(72)


def test_a_fraction_is_centred_on_the_axis_of_a_minus():
    made = formula(r"-\frac{a+b}{c}")
    minus, bar, top, bottom = (box(made, part) for part in ("-", r"\frac", "a+b", "c"))
    assert minus[1] + minus[3] == pytest.approx(bar[1] + bar[3], abs=1)
    assert top[3] < bar[1] < bar[3] < bottom[1] and bar[0] < top[0] and top[2] < bar[2]
    assert bottom[0] + bottom[2] == pytest.approx(bar[0] + bar[2], abs=6)


def test_scripts_and_limits():
    made = formula(r"x_a^b \sum_c^d \int_e^f")
    x, a, b, total, c, d, integral, f = (
        box(made, part) for part in ["x", "a", "b", r"\sum", "c", "d", r"\int", "f"]
    )
    assert b[3] < a[1] and b[1] < x[1] and a[3] > x[3] and a[3] - a[1] < 0.8 * (x[3] - x[1])
    assert d[3] < total[1] and c[1] > total[3] and total[0] < c[0] < c[2] < total[2]
    assert f[2] > integral[2] and f[3] > integral[1]


@pytest.mark.parametrize("rows", [1, 3, 30])
def test_brackets_and_roots_grow_around_what_they_hold(rows):
    matrix = r"\begin{matrix}" + r" \\ ".join(["x"] * rows) + r"\end{matrix}"
    made = formula(rf"\left(\sqrt{{{matrix}}}\right)")
    inside, root, bracket = (box(made, part) for part in (matrix, r"\sqrt", "("))
    assert root[1] < inside[1] and root[3] >= inside[3] and root[2] >= inside[2]
    assert bracket[3] - bracket[1] == pytest.approx(root[3] - root[1], abs=50)


def test_lines_align_at_their_ampersands():
    made = formula(r"a + b &= c \\ d &< e + f")
    assert box(made, "=")[0] == pytest.approx(box(made, "<")[0], abs=3)


@pytest.mark.parametrize(
    "written",
    [r"$\frac12 \le x^2$", r"\[ \frac{1}{2} ≤ x^{2} \]", "$$\\frac 1 2\n\\leq x ^ 2$$", r"\begin{equation*}\frac12\le x^2\end{equation*}"],
)  # fmt: skip
def test_a_formula_may_be_written_in_many_ways(written):
    usual, other = formula(r"\frac{1}{2} \le x^2"), formula(written)
    assert probe(other, "f.box.x", 0) == near(probe(usual, "f.box.x", 0))
    assert np.subtract(box(other, "x"), box(other, "1")) == near(
        np.subtract(box(usual, "x"), box(usual, "1"))
    )


def test_a_part_is_the_first_match_of_whole_tokens():
    made = formula(r"\sin 12 + n^{2} + 1 + n")
    assert box(made, r"\sin")[2] < box(made, "n")[0] < box(made, "1")[0] < box(made, "1 + n")[2]
    assert box(made, "n^2") == box(made, "n ^ {2}")
    assert probe(made, "len(f.letters)", 0) == 12


def test_a_part_takes_a_colour_as_textcolor_gives_it():
    painted = formula("a + b^2", 'set(f.part("b^2"), fill: "red"); nop(1s);').at(0)
    assert box_of(painted, RED)
    assert (painted == formula(r"a + \textcolor{red}{b^2}").at(0)).all()
    assert (painted == formula(r"a + \color{red} b^2").at(0)).all()


def test_a_formula_may_be_live():
    made = film("nop(2s);", 'math f("x^" + str(floor(time / 1s)), size: 72, at: (200, 100));', (400, 200))
    assert (made.at(1) == formula("x^1").at(0)).all()


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        (r"a + \farc{1}{2}", r"\farc", r"did you mean `\frac`?"),
        (r"\frac{a}{b", "{", "never closed"),
        ("a + b}", "}", "no `{` comes before"),
        (r"\frac{a}", r"\frac", "needs 2 arguments"),
        ("x^", "^", "needs an argument"),
        ("x_1_2", "_", "second subscript"),
        (r"\left( x", r"\left", r"end it with `\right`"),
        (r"x \right)", r"\right", r"no `\left` comes before"),
        (r"\left{ x \right}", r"\left", "needs a bracket"),
        (r"\begin{pmatrix} a \end{bmatrix}", r"\end{bmatrix}", "`pmatrix` was begun"),
        (r"\begin{matirx} a \end{matirx}", r"\begin{matirx}", "did you mean `matrix`?"),
        (r"{a & b}", "&", "cannot stand inside"),
        (r"\\frac{a}{b}", "\\\\", "one backslash too many"),
        ("50% of x", "%", r"written `\%`"),
        (r"\color{redd} x", r"\color{redd}", "not a colour"),
        (r"\text{if \alpha}", r"\alpha", r"cannot stand in `\text`"),
        (r"a \over b", r"\over", r"write `\frac{a}{b}`"),
        ("{" * 60 + "}" * 60, "{", "more than 50 deep"),
    ],
)
def test_a_slip_is_an_error_at_its_place_in_the_string(source, place, cause):
    (error,) = errors(script("nop(1s);", f'math f("{source}");'))
    assert marked(error) == place and cause in str(error)


def test_a_slip_in_a_joined_string_is_quoted():
    (error,) = errors(script("nop(1s);", r'math f("a + " + "\bta");'))
    assert r"in `a + \bta`" in error.message


PIECES = r"x 1 . { } { } ^ _ ' & \\ [ ] ( - \frac \sqrt \left( \right. \middle| \hat \widehat \underbrace \text{a} \text{} \text \color{red} \sum \limits \not \big \begin{cases} \end{cases} \begin{array} \substack \boxed \! \binom \overset \mathbb \pmod \phantom \xrightarrow \operatorname{} é \ $".split()  # fmt: skip # noqa: SIM905


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6))
def test_any_formula_is_drawn_or_refused(pieces):
    try:
        made = film(
            "for each in f.letters { set(each, y: 1); } nop(1s);", f'math f("{" ".join(pieces)}");', (8, 8)
        )
    except gaffe.ScriptError as error:
        assert [each.line for each in error.diagnostics] == [1]
    else:
        assert np.isfinite(probe(made, "f.box", 0)).all() and made.at(0).shape == (8, 8, 4)
