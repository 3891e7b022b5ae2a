"""A script's own functions, the lists that loops make, and the functions for data."""

import math

import pytest
from support import errors, film, marked, near, probe, run, script


def value(expression, head="", time=0):
    return probe(film("nop(2s);", head), expression, time)


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("[sum([1, 2, 3.5]), sum([]), sum([(1, 2), (3, 4)]).y, sum([1s, 12f]) / 1s]", [6.5, 0, 6, 1.5]),
        ("[min([3, 1, 2]), max([3, 1, 2]), min(4, 2), max(1, 5, 3), max([time / 1s, -1])]", [1, 3, 2, 5, 0]),
        ("[ceil(2.1), ceil(-2.1), ceil(3), log(exp(2)), log(1000, 10), exp(1)]", [3, -2, 3, 2, 3, math.e]),
    ],
)
def test_values(expression, wanted):
    assert list(value(expression)) == near(wanted)


@pytest.mark.parametrize(
    ("number", "spec", "wanted"),
    [
        (1234567.891, ",.0f", "1,234,568"),
        (1200, ",", "1,200"),
        (0.1234, ".1%", "12.3%"),
        (6.6, "02d", "07"),
        (-0.04, ".1f", "0.0"),
        (-0.06, "+.1f", "-0.1"),
        (5, ">4", "   5"),
    ],
)
def test_format(number, spec, wanted):
    assert value(f'format({number}, "{spec}")') == value(f'format({number} + time / 1s, "{spec}")') == wanted


@pytest.mark.parametrize("spec", ["%d", ".999999999f", "c", "s", "{:,}"])
def test_a_bad_format_is_refused_when_compiling(spec):
    (error,) = errors(script("nop(1s);", f'text t(format(time / 1s, "{spec}"), visible: false);'))
    assert marked(error) == f'"{spec}"'


def test_measure_agrees_with_a_texts_box():
    head = 'text t("Two words", size: 30, width: 90); let m = measure("Two words", 30, width: 90); if m.y > 60 { rect r(m); }'
    assert value("t.box == r.box", head) is True


def test_a_function_takes_defaults_and_names_and_stays_live():
    head = "let k = 10; let area(w, h = w) = w * h * k; var v = 2; circle c(area(v), x: area(h: time / 1s, w: 3));"
    assert list(value("[c.radius, c.x]", head, 1.5)) == near([40, 45])


def test_a_function_sees_its_own_names_and_its_callers_time():
    head = "let k = 1; let late() = time / 1s + k;"
    made = film("nop(1s); scene s() { let k = 100; circle c(late()); nop(1s); }", head)
    assert probe(made, "s.c.radius", 1.5) == near(1.5)


def test_a_function_hides_a_built_in_and_draws_anew_at_each_call(tmp_path):
    (tmp_path / "lib.g").write_text("let sum(a, b) = a - b; let luck() = random(0, 1);")
    made = film(
        "let twice(x) = 2 * x; nop(twice(1s));",
        'import "lib.g"; let a = luck(); let b = luck();',
        folder=tmp_path,
    )
    assert probe(made, "[sum(5, 3), a == b ? 1 : 0]", 0) == near([2, 0]) and len(made) == 48


@pytest.mark.parametrize(
    ("head", "place", "words"),
    [
        ("let f(n) = n < 1 ? 1 : g(n - 1); let g(n) = f(n); let a = f(3);", "f(n)", "cannot call itself"),
        ("let f(n) = n; let a = f;", "f", "is a function"),
        ("let f(n) = n; let a = f(1, 2);", "2", "takes 1 argument"),
        ("let f(n) = n + 1s; let a = f(1);", "n + 1s", "cannot add"),
        ("let f(x) = x + x; let a = " + "f(" * 60 + "time" + ")" * 60 + ";", None, "10,000 parts"),
        (
            "let f0(x) = x;"
            + "".join(f"let f{n + 1}(x) = f{n}(x) + f{n}(x);" for n in range(60))
            + "let a = f60(1);",
            "f60(1)",
            "10,000 parts",
        ),
        ("let a = max(3);", "max(3)", "two or more"),
        ("let a = log(0);", "log(0)", "above 0"),
        ("for i in 0..2 { var v = 0; } for i in 0..2 { var v = 0; } let a = v[0];", "v", "more than one"),
    ],
    ids=range(9),
)
def test_slips(head, place, words):
    (error,) = errors(script("nop(1s);", head))
    assert words in error.message and place in (None, marked(error))


def test_a_var_in_a_loop_makes_a_list_of_vars():
    head = """for i in 0..3 { var v = i; circle c(1, x: v + v[mod(i + 1, 3)]); }
    action all(vars, n) { for each in vars { set(each, n); } }"""
    made = film(
        "to(v[1], 11, over: 1s); nop(1s); for i in 0..len(v) { set(v[i], 7); } nop(1s); all(v, 5); nop(1s);",
        head,
    )
    assert probe(made, "[c[0].x, c[1].x, sum(v)]", 0.5, 2, 3) == near([[6, 8, 8], [14, 14, 21], [10, 10, 15]])


def test_lets_in_loops_make_lists_that_may_rest_on_earlier_rounds():
    head = """for i in 0..5 { let total = i == 0 ? 0 : total[i - 1] + i; for j in 0..2 { let cell = 10 * i + j; } }
    actor a() { for i in 0..2 { var w = 3 * i; } } a b();"""
    assert list(value("total + cell[3] + b.w", head)) == near([0, 1, 3, 6, 10, 30, 31, 0, 3])


def test_a_loops_list_hides_no_other_meaning_of_its_name():
    head = "let n = 9; for i in 0..2 { let n = i; let out = i; let pair = [5, 6]; circle c(pair[1]); }"
    made = film("move(c[0], 10, 0, over: 1s, ease: out);", head)
    assert list(probe(made, "[n, c[0].radius]", 0)) == near([9, 6])


def test_the_formatter_lays_out_a_function():
    assert run("fmt", "-", stdin="let  area ( w,h=1 )=w*h ;\n").output == "let area(w, h = 1) = w * h;\n"
