"""Overlays, travel, `race` and `delay:`."""

import math

import numpy as np
import pytest
from support import BALL, errors, film, marked, near, probe, queue, script, warnings

ARM = "joint shoulder(0, 0) { joint elbow(60, 0) { joint hand(120, 0); } }"


def rise(share):
    return 3 * share**2 - 2 * share**3


def greatest_step(made, expression, until):
    return np.abs(np.diff(probe(made, expression, *np.arange(0, until, 0.01).round(2)), axis=0)).max()


@pytest.mark.parametrize(
    "members",
    [
        "pipe(mix: 0.4s, delay: 1s) { set(ball, blur: 8); nop(1s); }",
        "soften(mix: 0.4s, delay: 1s);",
        "nop(1s); keys(ball, mix: 0.4s) { at(0s, blur: 8); at(1s, blur: 8); }",
    ],
)
def test_the_weight_rises_after_the_delay_and_falls_after_the_end(members):
    made = film(f"{members} nop(1s);", BALL + "action soften() { set(ball, blur: 8); nop(1s); }")
    assert made.duration == 3
    expected = [0, 8 * rise(0.25), 8, 8, 8 * rise(0.75), 0]
    assert probe(made, "ball.blur", 1, 1.1, 1.4, 2, 2.1, 2.4) == near(expected)


def test_the_absolute_value_runs_on_beneath_and_relative_ones_stay_on_top():
    made = film("""thread() {
      pipe(mix: 0.2s) { set(ball, angle: 1); nop(2s); }
      to(ball, angle: -2, delay: 0.5s, over: 4s);
      rotate(ball, 0.5, delay: 0.5s, over: 1s);
    }""")
    assert probe(made, "ball.angle", 1, 1.75, 2.5) == near([1.25, 1.5, -0.5])


def test_pairs_and_colours_mix():
    made = film('pipe(mix: 1s) { set(ball, fill: "blue", scale: (3, 5)); nop(2s); }')
    assert probe(made, "[ball.scale.x, ball.scale.y]", 0.5) == near([2, 3])
    assert probe(made, "str(ball.fill)", 0.5) == "#800080"


def test_the_latest_is_on_top_and_a_cross_fade_does_not_dip():
    made = film("""thread() {
      pipe(mix: 0.2s) { set(ball, blur: 4); nop(3s); }
      pipe(mix: 0.2s, delay: 1s) { set(ball, blur: 8); nop(1s); }
    }
    pipe(mix: 0.2s) { set(ball, blur: 4); nop(1s); }""")
    assert probe(made, "ball.blur", 1.1, 1.5, 2.5, 3.05, 3.1) == near([6, 8, 4, 4, 4])


def test_what_is_first_touched_during_a_cross_fade_does_not_jump():
    made = film("""pipe(mix: 0.4s) { set(ball, blur: 8); nop(1s); }
      pipe(mix: 0.4s) { nop(0.2s); to(ball, blur: 6, over: 1s); } nop(1s);""")
    assert greatest_step(made, "ball.blur", 3) < 0.31


def test_a_relative_operation_counts_from_what_showed():
    made = film("""thread() {
      to(ball, angle: 2, over: 2s);
      pipe(mix: 0.1s, delay: 1s) { rotate(ball, -0.5, over: 1s); }
    } nop(1s);""")
    assert probe(made, "ball.angle", 1.5, 2, 2.5) == near([0.75, 0.5, 2])


def test_angles_mix_the_short_way_round():
    made = film("""pipe(mix: 1s) { set(ball, angle: 340deg); nop(2s); } nop(1s);
      pipe(mix: 1s) { rotate(ball, 730deg, over: 2s); } nop(1s);""")
    assert np.degrees(probe(made, "ball.angle", 0.5, 1.5, 2.5, 5.5)) == near([-10, 340, -10, 5])
    assert greatest_step(made, "[sin(ball.angle), cos(ball.angle)]", 6) < 0.11


def test_travel_stays_and_a_swing_is_taken_back():
    made = film("""race() {
      thread(mix: 0.2s) { move(ball, 80, 0, over: 2s); cycle(2s) { move(ball, 0, -40); } }
      nop(1s);
    } nop(1s);""")
    assert probe(made, "[ball.x, ball.y]", 1, 1.1, 1.5) == near([[140, 60], [140, 80], [140, 100]])


def test_a_swing_does_not_hide_its_overlays_own_travel():
    made = film("pipe(mix: 0.1s) { cycle(1s) { move(ball, 0, -40); } to(ball, y: 0, over: 1s); } nop(1s);")
    assert probe(made, "ball.y", 0.5, 1.5, 2.5) == near([60, 50, 0])


def test_a_joints_place_is_no_travel_and_a_bound_place_is_left_where_it_is():
    members = "pipe(mix: 0.2s) { bind(ball, x: time / 1f); move(elbow, 10, 0, over: 1s); } nop(1s);"
    assert probe(film(members, BALL + ARM), "[elbow.x, ball.x]", 1, 2) == near([[70, 24], [60, 24]])


def test_what_cannot_be_mixed_happens_for_good():
    made = film("pipe(mix: 0.5s) { to(v, 4, over: 1s); hide(ball); } nop(1s);", BALL + "var v = 0;")
    assert probe(made, "[v, ball.visible ? 1 : 0]", 0.25, 2) == near([[1, 1], [4, 0]])


def test_overlays_nest():
    made = film("pipe(mix: 1s) { pipe(mix: 1s) { set(ball, blur: 8); nop(1s); } nop(2s); }")
    assert probe(made, "ball.blur", 0.5, 1, 1.5, 2) == near([2, 8, 4, 0])


def test_what_runs_forever_keeps_its_overlay():
    head = BALL + "action sway() { cycle(1s, times: forever) { rotate(ball, 1); } }"
    made = film("thread(1.5s) { sway(mix: 0.2s); } nop(1s);", head)
    assert probe(made, "ball.angle", 0.5, 1.5, 1.6, 2) == near([1, 1, 0.5, 0])


def test_a_stopped_overlay_lets_go():
    made = film("race() { pipe(mix: 0.2s) { reach(hand, (0, 120)); nop(9s); } nop(1s); } nop(1s);", ARM)
    assert probe(made, "shoulder.angle", 0.1, 1, 1.1, 1.5) == near(np.array([1, 2, 1, 0]) * math.pi / 4, 1e-3)


@pytest.mark.parametrize("rest", ["", "nop(0.1s);", "nop(1s);"])
@pytest.mark.parametrize("deed", ["to(ball, angle: 4, over: 1s)", "rotate(ball, 1, over: 1s)"])
def test_a_cycle_retraces_an_overlay(deed, rest):
    made = film(f"cycle(times: 2) {{ pipe() {{ pipe(mix: 0.4s) {{ {deed}; }} {rest} }} }} nop(1s);")
    turn, times = float(made.duration - 1) / 4, np.array([0.02, 0.05, 0.3, 0.7, 0.9])
    both = "[sin(ball.angle), cos(ball.angle)]"
    there = probe(made, both, *(turn - times).round(3))
    for later in (turn + times, 3 * turn - times, 3 * turn + times):
        assert probe(made, both, *later.round(3)) == near(there)
    assert probe(made, "ball.angle", round(4 * turn + 0.5, 3)) == near(0)


def test_an_overlay_fades_if_it_is_stopped_on_the_way_back():
    made = film("race() { cycle() { rotate(ball, 1, over: 1s, mix: 0.2s); } nop(1.5s); } nop(1s);")
    assert probe(made, "ball.angle", 1.5, 1.6, 1.8) == near([0.5, 0.25, 0])


def test_a_handler_that_fires_again_cross_fades():
    head = BALL + 'on signal("a") { pipe(mix: 0.2s) { set(ball, blur: 8); nop(1s); } }'
    made = film('send("a"); nop(0.5s); send("a"); nop(2s);', head)
    assert probe(made, "ball.blur", 0.6, 1.5, 1.6, 2) == near([8, 8, 4, 0])


@pytest.mark.parametrize(
    ("others", "seconds"),
    [
        ("nop(1s);", 1),
        ("nop(9s);", 4),
        ("show(ball); if ball.x > 0 { show(ball); } pipe(times: forever) { nop(1f); } nop(2s);", 2),
        ("pipe(while: ball.x < 130) { nop(0.5s); }", 1.5),
        ("pipe(while: ball.x < 0) { nop(0.5s); }", 0),
        ("pipe(while: true) { nop(0.5s); }", 4),
    ],
)
def test_a_race_ends_with_its_first_member(others, seconds):
    made = film(f"race() {{ move(ball, 80, 0, over: 4s); {others} }} nop(1s);")
    assert made.duration == seconds + 1
    assert probe(made, "ball.x", seconds + 0.5) == near(100 + 20 * seconds)


def test_a_race_is_scaled_retraced_and_starts_no_pass_as_it_ends():
    members = "race() { pipe(times: 9) { set(n, n + 1); move(ball, 10, 0, over: 1s); } nop(2s); }"
    made = film(f"cycle(2s) {{ {members} }} nop(1s);", BALL + "var n = 0;")
    assert probe(made, "[ball.x, n]", 1, 1.5, 2.5) == near([[120, 2], [110, 2], [100, 2]])


@pytest.mark.parametrize(
    ("members", "seconds", "x"),
    [
        ("move(ball, 40, 0, over: 2s, delay: 1s);", 3, 110),
        ("set(ball, x: 110, delay: 1.5s); nop(1s);", 2.5, 110),
        ("pipe(3s) { move(ball, 40, 0, delay: 1s); }", 3, 110),
        ("thread(3s) { move(ball, 40, 0, delay: 1s); }", 3, 110),
        ("pipe(6s) { move(ball, 40, 0, speed: 20, delay: 1s); move(ball, 9, 0); }", 6, 110),
    ],
)
def test_every_operation_takes_a_delay(members, seconds, x):
    made = film(members)
    assert made.duration == seconds
    assert probe(made, "ball.x", 1, 1.5) == near([100, x])


def test_the_queue_shows_where_a_race_stops_an_operation():
    made = film("race() { move(ball, 1, 0, over: 2s); cycle() { rotate(ball, 1, over: 0.5s, mix: 0.1s); } }")
    assert [row[:3] for row in queue(made)] == [
        ["0", "1", "move"],
        ["0", "0.5", "rotate"],
        ["0.5", "1", "rotate"],
    ]


def test_a_delayed_reach_takes_its_share():
    made = film("pipe(3s) { reach(hand, (0, 120), delay: 1s); }", ARM)
    assert probe(made, "shoulder.angle", 1, 2) == near([0, math.pi / 4], 1e-3)


def test_own_names_hide_the_options():
    head = "actor lamp() { var mix = 0; var delay = 0; } lamp a(); action put(mix, delay) { set(a, mix: mix, delay: delay); }"
    made = film("put(mix: 3, delay: 4); nop(1s);", head)
    assert probe(made, "[a.mix, a.delay]", 0) == [3, 4]


@pytest.mark.parametrize(
    ("members", "place", "words"),
    [
        ("race(2s) { nop(1s); }", "2s", "`nop(2s);`"),
        ("race() { move(ball, 1, 0); nop(1s); }", "move", "inside the `race`"),
        ("pipe(times: 900) { rotate(ball, 1, over: 1ms, mix: 9s); }", "rotate", "limit"),
        ("pipe(mix: 2) { nop(1s); }", "2", "takes a time"),
        ("nop(1s, delay: -1s);", "-1s", "negative"),
        ("nop(1s, delay: 1s, delay: 2s);", "delay", "twice"),
    ],
)
def test_faults(members, place, words):
    [error] = errors(script(members))
    assert marked(error).startswith(place)
    assert words in "\n".join([error.message, *error.hints])


@pytest.mark.parametrize("members", ["set(ball, blur: 3, mix: 1s);", "race() { show(ball); }"])
def test_what_comes_to_nothing_gets_a_warning(members):
    made = film(members + "nop(1s);")
    made.frame(2)
    assert len(warnings(made)) == 1
