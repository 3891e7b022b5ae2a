import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BALL, errors, film, flat, marked, save, script, warnings

import gaffe

SYNTAX = [
    ("fps = 24\nseed = 1;", "", "`;` is missing"),
    ('let a = "x;\nlet b = "y";', '"x;\nlet b = "', "not closed"),
    ("let a = “x”;", "“", "curled this quote"),
    ("// note\nlet a = 1;", "/", "start a comment with #"),
    ("circle c(radius = 3);", "=", "with a colon"),
    ("let a = 2 s;", "s", "`2s`"),
    ("lett a = 2;", "=", "did you mean `let`"),
    ("let a = 3px;", "3px", "not a unit"),
    ("let a = 1e999;", "1e999", "too many digits"),
    ("circle c(fill: #ff0000);", "#ff0000", "a colour stands in quotes"),
    ("}", "}", "closes nothing"),
    ("let a = " + "(" * 500 + "1" + ")" * 500 + ";", "(", "100 deep"),
]
DECLARATIONS = [
    ("let a = 1s + 3deg;", "1s + 3deg", "cannot add a time and an angle"),
    ("let a = 1 / (2 - 2);", "1 / (2 - 2)", "divides by zero"),
    ("let a = pow(10, 400);", "pow(10, 400)", "no finite value"),
    ("let a = [1, 2][2];", "[1, 2][2]", "items are 0 to 1"),
    ("let a = b; let b = a;", "a", "`a` → `b` → `a`"),
    ("let a = 1; let a = 2;", "a", "already defined"),
    ("circle c(x: time);", "time", "`time / 1s`"),
    ("circle c(x: 30deg);", "30deg", "takes a number, but this is an angle"),
    ("circle c(radious: 3);", "radious", "did you mean `radius`"),
    ('circle c(color: "red");', "color", "did you mean `fill`"),
    ('circle c(fill: "tomatoe");', '"tomatoe"', "did you mean `tomato`"),
    ("circle c(opacity: 50);", "50", "`50%`"),
    ("circle c(-1);", "-1", "negative"),
    ("circle c(x: 1, at: (1, 2));", "(1, 2)", "given twice"),
    ("circle c(blend: ad);", "ad", "did you mean `add`"),
    ("cirkle c(); circle d(x: c.x);", "cirkle", "did you mean `circle`"),
    ("circle a(x: b.y); circle b(y: a.world.x);", "b.y", "`a.x` → `b.y` → `a.x`"),
    ("group a() { circle eye(); } group b() { circle eye(); } let x = eye.x;", "eye", "`a.eye` or `b.eye`"),
    ('sprite s("nothing.png");', '"nothing.png"', "cannot find `nothing.png`"),
    ('path p("M 0 0 L 1");', '"M 0 0 L 1"', "path"),
    ("fsp = 24;", "fsp", "did you mean `fps`"),
    ("fps = 0;", "0", "frame rate"),
    ("nop(1s);", "nop(1s)", "outside `anime`"),
    ("actor a() { a b(); } a c();", "a b()", "100 deep"),
    ("actor r(n) { if n > 0 { r a(n - 1); r b(n - 1); } } r q(40);", "actor r", "1,000,000 nodes"),
    ("for i in 0..2000 { for j in 0..2000 { circle c(); } }", "for j in 0..2000", "1,000,000 nodes"),
    ('anime("b", 1, 1) { }', 'anime("test", 200, 200)', "only one `anime`"),
]
MEMBERS = [
    ("mvoe(ball, 1, 1, over: 1s);", "mvoe", "did you mean `move`"),
    ("wait(1s);", "wait", "did you mean `nop`"),
    ('to(ball, color: "red", over: 1s);', "color", "did you mean `fill`"),
    ("move(bal, 1, 1, over: 1s);", "bal", "did you mean `ball`"),
    ("move(ball, 1, over: 1s);", "move(ball, 1, over: 1s)", "lacks `dy`"),
    ("move(ball, 1, 2, 3s);", "3s", "takes 3 arguments by position, but is given 4"),
    ("move(ball, 1, 1);", "move(ball, 1, 1)", "has no length"),
    ("move(ball, 1, 1, over: 2);", "2", "`2s`"),
    ("nop(-1s);", "-1s", "negative"),
    ("pipe(3) { move(ball, 1, 1); }", "3", "`3s` for seconds, `3f` for frames, or `times: 3`"),
    ("to(ball, opacty: 0, over: 1s);", "opacty", "did you mean `opacity`"),
    ("to(ball, visible: false, over: 1s);", "visible", "no in-betweens"),
    ("to(ball, over: 1s);", "to(ball, over: 1s)", "nothing to change"),
    ("ball.x = 3;", "ball.x = 3", "`set(ball, x: 10);`"),
    ("circle c();", "circle c()", "before `anime` or in a `scene`"),
    ("thread(1s) { nop(2s); }", "nop(2s)", "needs 2s, but has 1s"),
    ("loop(3s) { nop(2s); }", "nop(2s)", "needs 2s, but has 1.5s"),
    ("pipe(1s) { nop(2s); move(ball, 1, 1); }", "pipe(1s)", "leaving none"),
    ("pipe(1s) { move(ball, 300, 0, speed: 100); }", "pipe(1s)", "needs 3s"),
    ("thread(1s) { move(ball, 1, 1, speed: 9); }", "move(ball, 1, 1, speed: 9)", "only known on arrival"),
    ("pipe(1s) { if ball.x > 0 { nop(1s); } }", "if ball.x > 0", "only known on arrival"),
    ("pipe(times: forever) { hide(ball); } nop(1s);", "pipe(times: forever)", "takes no time"),
    ("pipe(while: true) { nop(ball.x * 0s); }", "pipe(while: true)", "takes no time"),
    ("pipe(times: 1000000000) { hide(ball); } nop(1s);", None, "too often"),
    ("nop(14401s);", 'anime("test", 200, 200)', "4 hours"),
    ("pipe(while: true) { nop(60s); }", "pipe(while: true)", "4 hours"),
    ("keys(ball) { at(1s, x: 0); at(1s, x: 1); }", "at(1s, x: 1)", "not later"),
    ("flipbook(ball);", "ball", "not a sprite"),
    ("attach(ball, ball); nop(1f);", "attach(ball, ball)", "attached to itself"),
    ("thread() { scene a() { nop(1s); } scene b() { nop(1s); } }", "scene b()", "`a` is still playing"),
    ("cycle() { scene s() { nop(1s); } }", "scene s()", "a scene cannot stand"),
    ("nop(0.5s); bind(ball, x: ball.x + 1); nop(1f);", "bind(ball, x: ball.x + 1)", "`ball.x` → `ball.x`"),
    ("bind(ball, x: 1 / (time / 1s - 0.5)); nop(1s);", "1 / (time / 1s - 0.5)", "divides by zero (at 0.5s)"),
    ("nop(0.25s); set(ball, x: sqrt(-ball.x)); nop(1f);", "sqrt(-ball.x)", "negative number (at 0.25s)"),
]


@pytest.mark.parametrize(("head", "place", "said"), SYNTAX + DECLARATIONS, ids=lambda text: text[:30])
def test_a_faulty_declaration_gets_one_placed_message(head, place, said):
    [fault, *others] = errors(script("nop(1f);", head))
    assert said in str(fault) and fault.hints and marked(fault) == place
    assert not others or (head, place, said) in SYNTAX


@pytest.mark.parametrize(("members", "place", "said"), MEMBERS, ids=lambda text: str(text)[:30])
def test_a_faulty_member_gets_one_placed_message(members, place, said):
    [fault] = errors(script(members))
    assert said in str(fault) and fault.hints and place in (None, marked(fault))


def test_the_hints_for_a_live_if_in_a_sized_pipe_lead_to_one_mend():
    outer, inner = errors(script("pipe(2s) { if ball.x > 0 { move(ball, 1, 1); } }"))
    assert outer.hints == ("move the size of the `pipe` at 3:1 to its members",)
    assert "a sized compound inside the `if`" in inner.hints[0]
    assert film("pipe() { if ball.x > 0 { pipe(2s) { move(ball, 1, 1); } } }").duration == 2


def test_a_compound_that_repeats_while_asks_for_a_size_of_its_own():
    [fault] = errors(script("pipe(while: ball.x < 200) { move(ball, 50, 0); }"))
    assert "give the `pipe` at 3:1 the size of one pass" in fault.hints[0]


def test_a_message_shows_the_line_and_marks_the_place():
    assert str(errors(script("\tmove(bal, 1, 1, over: 1s);"))[0]).splitlines() == [
        "<string>:3:7: error: `bal` is not defined",
        "  3 |  move(bal, 1, 1, over: 1s);",
        "    |       ^^^",
        "  hint: did you mean `ball`?",
    ]


def test_one_run_reports_slips_and_faults_together():
    found = errors(
        script("nop(1s)\nmove(bal, 1s, 1, over: 1s);\nrotate(ball,, 1);\nmvoe(ball);", BALL + " let = 3;")
    )
    assert [each.line for each in found] == [1, 3, 4, 4, 5, 6]


@pytest.mark.parametrize(
    ("head", "members"),
    [
        ("action a(n) { b(n); }\naction b(n) { nop(n); }", "a(3deg);"),
        ("action a(n) { b(n); }\naction b(n) { move(n, 1, 1); }" + BALL, "a(ball);"),
        ("action a(n) { b(n); }\naction b(n) { set(n, x: 1 / (n.x - 100)); }" + BALL, "a(ball); nop(1f);"),
        (
            "actor a() { b inner(); }\nactor b() { circle c(x: 1s / time); }",
            "scene s() { a outer(); nop(1f); }",
        ),
    ],
)
def test_a_fault_inside_actions_or_actors_shows_the_chain_of_calls(head, members):
    [fault] = errors(script(members, head))
    assert fault.line == 2
    assert [hint[:26] for hint in fault.hints[-2:]] == [
        "in `b`, used at <string>:1",
        "in `a`, used at <string>:4",
    ]


@pytest.mark.parametrize(
    "head",
    [
        "action f(n) { nop(1f); f(n); }",
        "action f(n) { f(n + 1); f(n + 2); }",
        "action f(n) { if time < 9s { f(n + 1); } }",
    ],
)
def test_runaway_recursion(head):
    assert "itself" in str(errors(script("f(0); nop(1f);", head))[0])


def test_circular_imports_and_shots_list_the_circle(tmp_path):
    (tmp_path / "a.g").write_text('import "b.g";')
    (tmp_path / "b.g").write_text('import "a.g";')
    (tmp_path / "c.g").write_text(script('shot("c.g");'))
    assert "`a.g` → `b.g` → `a.g`" in errors(script("nop(1f);", 'import "a.g";'), tmp_path)[0].message
    assert "`c.g` → `c.g`" in errors(script('shot("c.g");'), tmp_path)[0].message


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"nme": "x"}, "did you mean `name`"),
        ({"n": "many"}, "`n` is a number"),
        ({"n": "2s"}, "`n` is a number"),
    ],
)
def test_wrong_params(params, said):
    assert said in str(errors(script("nop(1f);", 'param name = ""; param n = 1;'), **params)[0])


def test_a_large_bare_angle_is_doubted():
    made = film("rotate(ball, -90, over: 1s); rotate(ball, 6.283, over: 1s);")
    assert [each.hints for each in warnings(made)] == [("write `-90deg` if you mean degrees",)]


def test_windows_paths_work_and_another_letter_case_is_a_warning(tmp_path):
    (tmp_path / "art").mkdir()
    save(tmp_path / "art/new.ppm", flat(3, 2, (0, 0, 0)))
    assert not warnings(film("nop(1f);", r'sprite s("art\new.ppm");', folder=tmp_path))
    assert (
        "`art/new.ppm`" in warnings(film("nop(1f);", r"sprite s('ART\New.PPM');", folder=tmp_path))[0].message
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("word", ["é", "Työpöytä", "knieën €5"])
def test_a_script_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end, word):
    text = f'# comment\nanime("{word}", 8, 8) {{\nnop(1f);\n}}\n'
    (tmp_path / "a.g").write_bytes(text.replace("\n", line_end).encode(encoding))
    assert f"'{word}'" in repr(gaffe.load(tmp_path / "a.g"))


def test_a_script_over_ten_megabytes_is_refused(tmp_path):
    (tmp_path / "a.g").write_bytes(b"#" * 10_000_001)
    with pytest.raises(gaffe.ScriptError, match="10 MB"):
        gaffe.load(tmp_path / "a.g")


WORDS = """let var for in if else action actor on import { } ( ) [ ] , ; : . .. = + - * / ? < == and not 0 1 2.5 1s 3f 9deg
    "a" ball time camera pipe cycle move to keys at nop x over times forever random circle scene spawn press"""
SOUND = "for i in 0 .. 2 { cycle ( 1s , times : 2 ) { to ( ball , x : random ( 0 , 1 ) + i ) ; } } keys ( ball ) { at ( 1s , x : 0 ) ; }"


@given(
    st.dictionaries(
        st.integers(0, SOUND.count(" ")), st.sampled_from(["", *WORDS.split()]), min_size=1, max_size=3
    )
)
def test_any_slip_is_a_placed_error_or_a_film(changes):
    words = [changes.get(place, word) for place, word in enumerate(SOUND.split())]
    try:
        assert film(" ".join(words)).at(0).shape == (200, 200, 4)
    except gaffe.ScriptError as error:
        assert all(each.line in (1, 2, 3, 4) for each in error.diagnostics)
