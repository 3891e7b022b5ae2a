"""`state`, `go` and `on key_up`."""

from fractions import Fraction

import numpy as np
import pytest
from support import BALL, STOCK, errors, film, marked, near, probe, run, script


def holding(name, blur, options=""):
    return f"state {name}({options}) {{ set(ball, blur: {blur}); nop(1s); }}"


def active(made, names, *times):
    flags = probe(made, f"[{', '.join(f'{name}.active' for name in names)}]", *times)
    return "".join(name for row in flags for name, is_active in zip(names, row, strict=True) if is_active)


def test_the_first_is_active_at_full_weight_and_go_cross_fades():
    head = BALL + holding("a", 4) + holding("b", 8, "mix: 1s")
    made = film("nop(1s); go(b); nop(0.25s); go(b); nop(1s); go(a); nop(1s);", head)
    assert probe(made, "ball.blur", 0, 1, 1.5, 2, 2.35, 2.45) == near([4, 4, 6, 8, 6, 4])
    assert active(made, "ab", 0, 1, 2.25) == "aba"


def test_cross_fades_that_are_cut_short_neither_jump_nor_dip():
    head = BALL + holding("a", 8) + holding("b", 9, "mix: 1s") + holding("c", 10, "mix: 0.3s")
    made = film("pipe(times: 3) { go(b); nop(0.3s); go(c); nop(0.1s); go(a); nop(0.05s); } nop(1s);", head)
    values = np.array(probe(made, "ball.blur", *np.arange(0, 2, 0.01).round(2)))
    assert values.min() == near(8)
    assert np.abs(np.diff(values)).max() < 0.1


def test_a_swing_keeps_its_middle_however_often_states_change():
    head = (
        BALL + "state a() { cycle(1s) { rotate(ball, 1); } } state b() { cycle(1s) { rotate(ball, 0.5); } }"
    )
    made = film("pipe(times: 5) { nop(0.4s); go(b); nop(0.4s); go(a); } nop(2s);", head)
    assert probe(made, "ball.angle", 4.5, 5) == near([1, 0])


def test_travel_is_weighted_so_speed_flows_from_one_state_to_the_next():
    head = f"""{BALL} state a() {{ move(ball, 30, 0, over: 0.3s); }}
      state b(mix: 0.4s) {{ move(ball, 21, 0, over: 0.07s); }} state c() {{ nop(1s); }}"""
    made = film("nop(1s); go(b); nop(1s); go(c); nop(1s);", head)
    speeds = np.diff(probe(made, "ball.x", *np.arange(0, 1.9, 0.02).round(2))) * 50
    assert (speeds.min(), speeds.max()) == near([100, 300], 1)
    assert probe(made, "ball.x", 2.5) == near(100 + 100 + 0.4 * 200 + 0.6 * 300 + 0.2 * 150, 0.5)


def test_a_state_that_fades_does_nothing_more_for_good():
    head = f"""{BALL} var n = 0; var v = 0; var heard = 0; on signal("s") {{ set(heard, heard + 1); }}
      state a() {{ thread() {{ cycle(2s) {{ to(v, 8); }} pipe(times: 8) {{ set(n, n + 1); send("s"); nop(0.2s); }} }} }}
      state b(mix: 2s) {{ nop(1s); }}"""
    assert probe(film("nop(0.5s); go(b); nop(3s);", head), "[n, heard, v]", 3) == near([3, 3, 4])


def test_while_picks_the_state():
    head = BALL + "".join(
        [
            holding("a", 1),
            holding("b", 2, "while: time >= 1s and time < 5s"),
            holding("c", 3, "while: time >= 2s and time < 3s"),
        ]
    )
    made = film("nop(3.5s); go(c); nop(0.5s); go(b); nop(2s);", head)
    assert active(made, "abc", 0.9, 1, 2, 3, 3.9, 4, 5) == "abcbcba"


def test_a_once_plays_out_and_goes_its_whole_way():
    head = f"""{BALL} {holding("a", 1)} {holding("b", 2, "while: time >= 1.5s and time < 3s")}
      state c(once: true) {{ move(ball, 50, 0, over: 1s); }}"""
    made = film("nop(1s); go(c); nop(3s); go(c); nop(2s);", head)
    assert active(made, "abc", 1, 1.9, 2, 3, 4, 5) == "ccbaca"
    assert probe(made, "ball.x", 3, 6) == near([150, 200])


def test_a_first_state_that_plays_once_holds_its_last_pose():
    made = film("nop(3s);", BALL + "state a(once: true) { rotate(ball, 1, over: 1s); }")
    assert probe(made, "ball.angle", 0.5, 2.5) == near([0.5, 1])


def test_a_state_may_go_to_another():
    head = (
        BALL + "state a(mix: 0s) { nop(1s); go(b); } state b(mix: 0s) { set(ball, blur: 2); nop(1s); go(a); }"
    )
    assert probe(film("nop(4s);", head), "ball.blur", 0.5, 1, 2, 3) == near([0, 2, 0, 2])


def test_each_actor_and_each_copy_has_a_set_of_its_own():
    head = """var total = 0;
    actor lamp(wait) {
      circle bulb(3);
      state off() { nop(1s); }
      state lit(while: time >= wait) { set(total, total + 1); nop(9s); }
    }
    lamp a(1s); lamp b(2s);"""
    made = film("spawn(lamp(0.5s)); spawn(lamp(3s), life: 1s); nop(1s); spawn(lamp(1.5s)); nop(3s);", head)
    assert probe(made, "total", 0, 0.6, 1, 2, 2.6, 4) == [0, 1, 2, 3, 4, 4]
    assert probe(made, "[a.lit.active, b.lit.active]", 1.5) == [True, False]


def test_a_scenes_states_end_with_it():
    made = film(f"scene one() {{ {holding('a', 4)} nop(1s); }} scene two() {{ nop(1s); }}")
    assert probe(made, "ball.blur", 0, 1.1, 1.5) == near([4, 2, 0])


@pytest.mark.parametrize("is_in_scene", [False, True])
def test_a_state_can_be_played_by_itself_on_the_spot(is_in_scene):
    states = f"""{holding("a", 4)} state b() {{
      thread(2s) {{ move(ball, 50, 0); to(ball, y: 0); cycle() {{ rotate(ball, 1); }} }}
    }}"""
    made = film(f"scene() {{ {states} nop(9s); }}") if is_in_scene else film("hide(ball);", BALL + states)
    reel = made._production.reel
    ball, state = (next(node for node in reel.score.nodes if node.name == name) for name in ("ball", "b"))
    alone = reel.of_state(state)
    assert alone.duration == 2
    for time, angle in ((0, 0), (1, 1), (3, 1)):
        with alone.posed_at(Fraction(time), None) as (_, pose):
            found = [pose.read(ball, name) for name in ("x", "y", "angle", "blur", "visible")]
            assert found == near([100, 100, angle, 0, True])


HERO = f"""{BALL} var ups = 0; state resting() {{ nop(1s); }}
state running(while: pressed("right"), mix: 0.1s) {{ move(ball, 200, 0, over: 1s); }}
on key_up("right") {{ set(ups, ups + 1); }}"""


def test_a_hero_stops_when_the_key_goes_up_and_a_replay_agrees(tmp_path):
    show = film("", HERO).start()
    for event, seconds in (("key", 0.503), ("key_up", 1)):
        show.send(event, key="right")
        show.advance(seconds)
    assert [show.get("ball.x"), show.get("ups")] == near([100 + 200 * (0.503 - 0.05 + 0.1), 1], 1.7)
    log = tmp_path / "take.jsonl"
    log.write_text(
        '{"t": 0, "event": "key", "key": "right"}\n{"t": 0.5, "event": "key_up", "key": "right"}\n'
    )
    (tmp_path / "a.g").write_text(script("nop(2s);", HERO))
    assert "210" in run("probe", tmp_path / "a.g", "ball.x", "--at", "1.5s", "--input", log).stdout


@pytest.mark.parametrize(
    ("head", "members", "place", "words"),
    [
        ("", "go(ball);", "ball", "not a state"),
        ("group g() { state a() { nop(1s); } }", "go(g);", "g", "`go(a)`"),
        ("state a() { set(ball, x: 1); }", "", "state a", "`nop(1s);`"),
        ("state a(once: true) { if ball.x < 0 { nop(1s); } }", "", "state a", "takes no time"),
        ("state a() { if ball.x < 0 { nop(1s); } }", "", "state a", "takes no time"),
        ("state a() { move(ball, 1, 0); }", "", "move", "no length"),
        ("state a() { go(b); nop(1s); } state b() { go(a); nop(1s); }", "", "go", "no time passing"),
        (
            "state a(mix: 9s) { go(b, delay: 1ms); nop(9s); } state b(mix: 9s) { go(a, delay: 1ms); nop(9s); }",
            "",
            "state",
            "limit",
        ),
        ("state a();", "", "state a", "needs a block"),
        ("state a(while: 1) { nop(1s); }", "", "1", "true or false"),
        ("state a() { nop(1s); }", "set(a, active: true);", "true", "`go`"),
        ("", "state a() { nop(1s); }", "state a", "among operations"),
        ("", "scene s() { state a() { nop(1s); } nop(1s); } scene() { go(s.a); nop(1s); }", "go", "no set"),
    ],
)
def test_faults(head, members, place, words):
    [error] = errors(script(members + "nop(1s);", BALL + head))
    assert marked(error).startswith(place)
    assert words in "\n".join([error.message, *error.hints])


def test_a_walk_flows_into_a_run_and_a_jump_that_is_left_lands():
    head = """import "gaffe:motions";
    puppet kid(skeleton: "kid.yaml") {
      state walking() { walk(kid, halt: false); }
      state running() { run(kid, halt: false); }
      state jumping(once: true) { jump(kid); }
      state still() { nop(1s); }
    }"""
    made = film(
        "nop(1s); go(running); nop(1s); go(jumping); nop(0.6s); go(still); nop(1s);", head, folder=STOCK
    )
    speeds = np.diff(probe(made, "kid.x", *np.arange(0.8, 1.6, 0.05).round(2)))
    assert speeds.min() > 0.85 * speeds[0] and speeds[-1] > 2 * speeds[0]
    standing = "[kid.y, left_foot.world.y, left_hand.world.x - kid.x]"
    assert probe(made, "kid.y", 2.6) < -10
    assert probe(made, standing, 2.8) == near(probe(film("nop(1s);", head, folder=STOCK), standing, 0), 0.01)
