"""The slips that a newcomer makes get the mend that fits, and what is legal but hardly meant a warning."""

import pytest
from support import BALL, errors, film, marked, script, warnings

HEAD = BALL + "let n = 0; for i in 0..2 { circle dot(); } action hop() { move(ball, 1, 0, speed: 1); }"


@pytest.mark.parametrize(
    ("members", "hint"),
    [
        ("move(ball, 1, 2, 3s);", "`over: 3s`"),
        ("to(ball, x: 1, over: 1s, times: 2);", "`pipe(times: 2) { ... }`"),
        ("hop(ease: in);", "`pipe(ease: in) { ... }`"),
        ("hop(over: 1s);", "take the `over:` out"),
        ("hide(ball, over: 1s);", "`to(node, opacity: 0, over: 1s)`"),
        ("set(ball, x: 1, over: 1s);", "use `to`"),
        ("nop();", "write `nop(1s)`"),
        ("nop(over: 2s);", "`nop(2s)`"),
        ("pipe(over: 2s) { nop(1s); }", "`pipe(2s)`"),
        ("loop(forever) { nop(1s); }", "`times: forever`"),
        ('fade(ball, "red", over: 1s);', "`to(ball, opacity: 0)`"),
        ("hide(dot);", "`for each in dot { ... }`"),
        ("set(n, 1);", "declare it with `var`"),
        ('move("ball", 1, 1, over: 1s);', "without the quotes"),
        ('move(ball, 1, 1, over: 1s, ease: "ease-in-out");', "did you mean `in_out`"),
        ('set(ball, glow: "gold");', "give it a number"),
        ("set(ball, at: 10, 20);", "`at: (10, 20)`"),
        ("scene s() { rect r(100, 40); }", "`size: (100, 40)`"),
        ("set(ball, fill: rgb(1, 2, 3));", '"rgb(1, 2, 3)"'),
        ("set(ball, angle: pi);", "`180deg`"),
        ("let c = circle(3);", "`circle name(...);`"),
        ("at(1s, x: 1);", "`keys(node) { at(...); }`"),
        ("for (i in 0..3) { nop(1s); }", "no brackets"),
        ("if n = 0 { nop(1s); }", "`==`"),
        ("if 0 < n < 9 { nop(1s); }", "with `and`"),
        ('set(background, "red");', "a scene's can change"),
        ('scene s(background: "park.png") { nop(1s); }', "`scenery`"),
        ("set(ball, x: mouse.x);", "`pointer`"),
        ("scene s() { rect r(width: 3); on click { nop(1s); } }", "`size`"),
        ("n += 1;", "`set(n, n + 1);`"),
        ("move(pointer, 1, 1, over: 1s);", "give it a sprite"),
    ],
)
def test_the_hint_fits_the_slip(members, hint):
    assert hint in errors(script(members, HEAD))[0].hints[0]


@pytest.mark.parametrize(
    ("head", "place", "hint"),
    [
        ("rect r(pivot: (50%, 100%));", "(50%, 100%)", "`50% * 640`"),
        ("actor a() { nop(1s); hide(self); } a b(); a c();", "nop(1s)", "`pipe() { ... }`"),
        ("rect r(x: -10%);", "-10%", "`10% * 640`"),
        ('on key("ArrowLeft") { nop(1s); }', '"ArrowLeft"', '"left"'),
        ('rect r(visible: pressed("Shift"));', '"Shift"', '"left shift"'),
    ],
)
def test_what_is_hardly_meant_gets_a_warning(head, place, hint):
    [warning] = warnings(film("nop(1s);", head))
    assert marked(warning) == place and hint in warning.hints[0]


def test_shares_of_something_and_real_keys_get_none():
    head = 'rect r(x: 50% * 200, scale: (50%, 80%), opacity: 50%); on key("left shift") { nop(1s); }'
    assert not warnings(film("nop(1s);", head))


@pytest.mark.parametrize(
    ("head", "members"),
    [
        ("for i in 0..600000 { circle a(x: no); } for j in 0..600000 { circle b(); }", ""),
        (
            "let n = 300; let m = 2 * n; for i in 0..1000 { for k in 0..m { circle a(); } } for j in 0..600000 { circle b(); }",
            "",
        ),
        (BALL, "for i in 0..1200000 { hide(no); } for j in 0..1200000 { hide(ball); }"),
    ],
)
def test_loops_that_pass_a_limit_together_are_refused_before_either_is_unrolled(head, members, monkeypatch):
    monkeypatch.setattr("gaffe._compiler.loops.rounds", None)
    [fault] = errors(script(members, head))
    assert "limit" in fault.message and marked(fault).startswith("for j")


def test_a_loop_may_still_count_the_nodes_of_the_one_before():
    head = "let n = len(a); for i in 0..3 { circle a(); } for j in 0..n { circle b(); }"
    assert film("nop(len(b) * 1s);", head).duration == 3
