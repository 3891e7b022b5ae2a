from itertools import pairwise

import pytest
from support import errors, film, near, probe, script


def value(expression, head=""):
    return probe(film("nop(1s);", head), expression, 0.5)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 + 2 * 3 - -4 / 8", 7.5),
        ("(1 + 2) * 50%", 1.5),
        ("1s + 250ms + 12f", 1.75),
        ("time * 90deg / 1s / 1deg", 45),
        ("((1, 2) + (3, 4)) * 2", [8, 12]),
        ("((1, 2) / 2).y", 1),
        ("[3, 4, 5][len('ab')]", 5),
        ("[1] + [2]", [1, 2]),
        ("'a' + str(1 / 4) + str(true) + str(2)", "a0.25true2"),
        ("1 < 2 and not 2 <= 1 or 1 / 0 > 0", True),
        ("time > 1s ? 1 : time == 0.5s ? 2 : 3", 2),
        ("[min(3, 1, 2), max(1, 2), abs(-2), floor(-0.5), round(2.5), round(-2.5)]", [1, 2, 2, -1, 3, -3]),
        ("[mod(-1, 3), clamp(9, 0, 5), lerp(10, 20, 25%), pow(2, 10), sqrt(9)]", [2, 5, 12.5, 1024, 3]),
        ("[sin(30deg), cos(180deg), tan(45deg), atan2(1, 0) / 1deg]", [0.5, -1, 1, 90]),
        ("[distance((0, 0), (3, 4)), heading((1, 1), (1, 5)) / 1deg, heading((1, 1), (1, 1))]", [5, 90, 0]),
        ("lerp('black', 'white', 20%)", "#333333"),
    ],
)
def test_expressions(expression, expected):
    assert value(expression) == expected


@pytest.mark.parametrize(
    ("written", "css"),
    [
        ("Gold", "#ffd700"),
        ("#fc08", "#ffcc0088"),
        ("rgba(255, 0, 0, 0.2)", "#ff000033"),
        ("rgb(0 100% 0 / 20%)", "#00ff0033"),
        ("hsl(240, 100%, 50%)", "#0000ff"),
        ("none", "#00000000"),
    ],
)
def test_css_colours(written, css):
    assert value("b.fill", f'circle b(fill: "{written}");') == css


def test_noise_is_smooth_and_fills_its_range():
    values = probe(film("nop(100s);"), "noise(time / 1s)", *(step / 20 for step in range(2000)))
    assert -1 <= min(values) < -0.8 and 0.8 < max(values) <= 1
    assert max(abs(after - before) for before, after in pairwise(values)) < 2 * 1.875 / 20


def test_definitions_may_stand_in_any_order():
    assert value("a.x", "circle a(x: b.x + gap); let gap = half * 2; circle b(x: 5); let half = 10;") == 25


def test_a_users_name_hides_a_built_in_one():
    head = "let out = 7; let scale = 2; circle text(x: out); action shake(n) { move(n, 1, 0, over: 1s); }"
    assert probe(film("shake(text); scale(text, scale, over: 1s);", head), "(text.x, text.scale.x)", 2) == [
        8,
        2,
    ]


def test_nodes_in_a_for_make_a_list():
    head = "for i in 0..3 { circle dot(x: i == 0 ? 1 : dot[i - 1].x * 10) { circle eye(y: i); } }"
    assert value("[len(dot), dot[2].x, dot[1].eye.y]", head) == [3, 100, 1]


def test_nested_loops_make_lists_of_lists():
    assert value("cell[1][0].at", "for y in [5, 6] { for x in 2..4 { rect cell(at: (x, y)); } }") == [2, 6]


def test_a_node_can_be_picked_while_the_film_runs():
    head = "var k = 0; for i in 0..3 { circle dot(); }"
    made = film("set(k, 2); move(dot[k], 5, 0, over: 1s); for d in dot { set(d, y: d.x); }", head)
    assert probe(made, "[dot[0].y, dot[2].y]", 1) == [0, 5]


def test_a_child_is_known_by_its_short_name_or_its_path():
    assert (
        value(
            "[eye.x, head.eye.x, kid.head.eye.x, kid.eye.x]",
            "group kid() { circle head() { circle eye(x: 3); } }",
        )
        == [3] * 4
    )


def test_a_let_among_members_is_read_on_arrival():
    made = film(
        "move(ball, 10, 0, over: 1s); let p = ball.at; move(ball, 50, 50, over: 1s); to(ball, at: p, over: 1s);"
    )
    assert probe(made, "ball.at", 3) == [110, 100]


def test_action_defaults_and_named_arguments():
    head = "circle b(); action go(who, dx = 10, dy = dx * 2) { move(who, dx, dy, over: 1s); }"
    assert probe(film("go(b); go(b, dy: 1, dx: b.x);", head), "b.at", 1, 2) == [[10, 20], [20, 21]]


def test_an_action_may_use_itself_under_a_constant_or_a_live_condition():
    head = """circle a(); circle b();
        action steps(n) { if n > 0 { move(a, n, 0, over: 1s); steps(n - 1); } }
        action creep(n) { move(b, n, 0, over: 1s); if b.x < 10 { creep(n + 1); } }"""
    made = film("steps(3); creep(1);", head)
    assert (made.duration, probe(made, "(a.x, b.x)", 7)) == (7, [6, 10])


FISH = """
var tide = 0;
actor fish(size, sway = 1) {
  var wag = 0;
  circle body(radius: size + tide, angle: wag * sway);
  action go_to(p) { to(self, at: p, speed: 100); }
  cycle(2s, times: forever) { to(wag, 1); }
}
fish nemo(10, at: (5, 0));
fish dory(tide * 2, sway: -1);
"""


def test_each_instance_of_an_actor_has_its_own_state_and_live_parameters():
    made = film("thread() { nemo.go_to((205, 0)); to(tide, 4, over: 1s); }", FISH)
    assert probe(
        made, "[nemo.x, dory.x, nemo.body.radius, dory.body.radius, dory.body.angle, nemo.wag]", 1
    ) == [*(105, 0, 14, 12, -1, 1)]


def test_an_actor_may_contain_itself():
    head = "actor tail(n) { circle link(radius: n); if n > 1 { tail rest(n - 1, x: 10); } } tail t(3);"
    assert value("[t.rest.rest.link.radius, t.rest.rest.world.x]", head) == [1, 20]


def test_an_actors_time_is_its_age():
    made = film("nop(2s); scene s() { clock c(); nop(2s); }", "actor clock() { circle hand(x: time / 1s); }")
    assert probe(made, "(s.c.hand.x, time / 1s)", 3) == [1, 3]


def test_an_import_brings_definitions_whose_paths_are_its_own(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="6" height="4"/>')
    (tmp_path / "lib/base.g").write_text("let step = 3; let taken = 1;")
    (tmp_path / "lib/kit.g").write_text(
        'import "base.g"; actor dot() { sprite s("dot.svg"); } action go(n) { move(n, step, taken, over: 1s); }'
    )
    made = film("go(d);", 'import "lib/kit.g"; dot d(); let taken = 9;', folder=tmp_path)
    assert probe(made, "[d.at, d.s.size, (step, taken)]", 1) == [[3, 1], [6, 4], [3, 9]]


PARAMS = 'param name = "Ada"; param n = 1; param wait = 1s; param spot = (0, 0); param on = false; param turn = 0deg;'


@pytest.mark.parametrize(
    "params",
    [
        {"name": 'x"; y', "n": "2.5", "wait": "12f", "spot": "(1, 2)", "on": "true", "turn": "0.5"},
        {"name": 'x"; y', "n": 2.5, "wait": 0.5, "spot": (1, 2), "on": True, "turn": 0.5},
    ],
)
def test_params_are_typed_by_their_defaults(params):
    made = film("nop(wait);", PARAMS, **params)
    assert [probe(made, name, 0) for name in params] == ['x"; y', 2.5, 0.5, [1, 2], True, 0.5]


SCATTER = "for i in 0..4 { circle dot(x: random(0, 100), y: random(0, 100)); } circle b();"
JITTER = "pipe(1s, times: 3) { set(b, x: random(0, 100)); }"


def draws(members=JITTER, head=SCATTER):
    made = film(members, head)
    places = [probe(made, f"dot[{i}].at", 0) for i in range(4)]
    return [number for place in places for number in place] + probe(made, "b.x", 0.5, 1.5, 2.5)


def test_random_draws_anew_for_each_instance_and_pass():
    drawn = draws()
    assert len(set(drawn)) == 11 and all(0 <= each < 100 for each in drawn)
    assert not set(drawn) & set(draws(head="seed = 1;" + SCATTER))


def test_random_survives_reformatting_and_edits_to_other_statements():
    head = "circle other(x: random(0, 100));\n# moved\n" + SCATTER.replace(", ", " ,\n ").replace(
        "0..4", "0..9"
    )
    assert draws("set(other, y: random(0, 1)); thread() { " + JITTER + " nop(1s); }", head) == near(draws())


def test_each_use_of_an_action_draws_anew():
    made = film("jump(); jump();", "circle b(); action jump() { set(b, x: random(0, 1)); nop(1s); }")
    assert len(set(probe(made, "b.x", 0.5, 1.5))) == 2


def test_a_large_tree_of_actors_within_the_limit_is_whole():
    head = "actor r(n) { if n > 0 { r a(n - 1, x: 1); r b(n - 1, y: 1); } } r q(12);"
    assert value("q" + ".b" * 11 + ".a.world", head) == [1, 11]


def test_time_in_an_action_is_that_of_the_scene_that_uses_it():
    made = film("nop(1s); scene s() { nop(2s); mark(); }", "var t = 0s; action mark() { set(t, time); }")
    assert probe(made, "t", 3) == 2


def test_the_list_that_a_loop_makes_inside_a_group_has_a_short_name():
    row = "group {}() {{ for i in 0..3 {{ for j in 0..2 {{ circle dot(1, x: 10 * i + j); }} }} }}"
    assert value("[dot[2][1].x, len(dot)]", row.format("row")) == [21, 3]
    (fault,) = errors(script("hide(dot[0][0]);", row.format("upper") + row.format("lower")))
    assert "more than one `dot`" in fault.message
    assert "`upper.dot[0][0]` or `lower.dot[0][0]`" in fault.hints[0]


def test_a_part_of_an_actor_does_not_hide_a_name_from_further_out():
    head = "let ground = 70; let sun = 5; actor farm() { rect ground(9, x: 1); rect barn(9, x: 2); }"
    members = """scene a() {
        farm view();
        group sky() { circle sun(9, x: 3); }
        circle hen(1, at: (barn.x + sun.x + view.ground.x, ground));
        nop(1s); }"""
    assert probe(film(members, head), "a.hen.at", 0) == [6, 70]


def test_a_number_among_ranges_is_told_how_to_be_one():
    (fault,) = errors(script("nop(1s);", "emitter e(circle(1), size: [0, 12..24]);"))
    assert "`0..0`" in fault.hints[0]
