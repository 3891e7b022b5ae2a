import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BALL, RED, box_of, film, near, probe


def test_a_hop_rides_on_a_walk():
    made = film("thread() { to(ball, x: 300, y: 0, over: 2s); cycle(1s) { move(ball, 0, -40); } }")
    assert probe(made, "ball.at", 0.5, 1, 2) == [[150, 35], [200, 50], [300, 0]]


def test_an_absolute_operation_absorbs_relative_ones_that_have_ended():
    made = film("move(ball, 100, 0, over: 1s); to(ball, x: 0, over: 1s);")
    assert probe(made, "ball.x", 1, 1.5, 2) == [200, 100, 0]


def test_a_relative_operation_that_still_runs_stays_on_top():
    made = film("thread() { move(ball, 100, 0, over: 2s); { nop(1s); to(ball, x: 0, over: 2s); } }")
    assert probe(made, "ball.x", 1, 2, 3) == [150, 150, 100]


def test_a_later_absolute_operation_takes_over_without_a_jump():
    made = film("thread() { to(ball, x: 500, over: 4s); { nop(1s); to(ball, x: 0, over: 1s); } }")
    assert probe(made, "ball.x", 1, 1.5, 2, 4) == [200, 100, 0, 0]


def test_an_absolute_operation_takes_over_from_a_binding():
    made = film("nop(1s); to(b, x: 0, over: 1s); nop(1s);", "circle b(x: time / 1s * 10, y: time / 1s);")
    assert probe(made, "b.at", 1, 1.5, 3) == [[10, 1], [5, 1.5], [0, 3]]


def test_factors_multiply():
    made = film("thread(1s) { scale(b, 2); scale(b, (3, -1)); }", "circle b(scale: 2);")
    assert probe(made, "b.scale", 0.5, 1) == near([[6, 0], [12, -4]])


def test_an_operation_reads_its_arguments_once():
    made = film("to(a, x: b.x, over: 1s);", "circle a(); circle b(x: 10 + time / 1s * 90);")
    assert probe(made, "a.x", 1) == 10


def test_bind_blends_in_and_stays_live():
    made = film("bind(camera, x: b.x, over: 2s); nop(2s);", "circle b(x: time / 1s * 100);")
    assert probe(made, "camera.x", 0, 0.5, 2, 3) == [100, 87.5, 200, 300]


def test_a_var_is_animated_by_name_and_through_an_action():
    head = "var wag = 0deg; circle b(angle: wag); action swing(v) { to(v, -1, over: 1s); }"
    assert probe(film("to(wag, 90deg, over: 1s); swing(wag);", head), "b.angle", 0.5, 2) == near(
        [math.pi / 4, -1]
    )


def test_colours_blend_premultiplied():
    made = film(
        'to(ball, fill: "#0000ff00", over: 1s); set(ball, fill: "red"); to(ball, fill: "blue", over: 1s);'
    )
    assert probe(made, "ball.fill", 0.5, 1.5) == ["#ff000080", "#800080"]


def test_a_var_that_holds_a_colour_blends():
    made = film('to(c, "white", over: 1s);', 'var c = "black"; circle b(fill: c);')
    assert probe(made, "b.fill", 0.2) == "#333333"


def test_heading_turns_the_short_way():
    made = film("to(b, heading: 10deg, over: 1s);", "circle b(angle: 350deg);")
    assert probe(made, "b.angle / 1deg", 0.5, 1) == near([360, 370])


@pytest.mark.parametrize("goal", [300, -100])
def test_an_arc_bows_upwards_whichever_way_it_goes(goal):
    made = film(f"to(ball, x: {goal}, arc: 40, over: 1s);")
    assert probe(made, "ball.y", 0.25, 0.5, 1) == [70, 60, 100]


@pytest.mark.parametrize(
    ("arguments", "size"), [("50%", (80, 10)), ("-1", (20, 40)), ("0.5, angle: 90deg", (20, 40))]
)
def test_squash_keeps_the_area(arguments, size):
    made = film(f"squash(b, {arguments}, over: 1s);", "rect b((40, 20), pivot: (20, 20));")
    assert probe(made, "b.bounds", 1) == near([-size[0] / 2, -size[1], *size])


def test_shake_keeps_within_its_reach_and_ends_at_rest():
    offsets = np.array(probe(film("shake(ball, 8, over: 1s);"), "ball.at", *np.linspace(0, 1, 25))) - 100
    assert 4 < np.abs(offsets).max() <= 8
    assert not offsets[[0, -1]].any()


def test_each_property_uses_its_own_keys_and_an_ease_leads_into_its_key():
    made = film(
        "keys(ball) { at(1s, x: 200); at(2s, y: 0); at(3s, x: 0, ease: in); at(3s, visible: false); }"
    )
    assert probe(made, "ball.at", 0.5, 2) == near([[150, 75], [200 * math.cos(math.pi / 4), 0]])
    assert probe(made, "ball.visible", 2.9, 3) == [True, False]


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=6))
def test_a_spline_meets_its_keys_smoothly_and_stays_between_them(values):
    keys = " ".join(f"at({time}s, x: {value});" for time, value in enumerate(values))
    made = film(f"keys(ball, spline: true) {{ {keys} }}")
    for time in range(len(values) - 1):
        way = probe(made, "ball.x", *(time + step / 8 for step in range(9)))
        assert way == sorted(way, reverse=values[time] > values[time + 1])
        assert [way[0], way[-1]] == values[time : time + 2]
    for time in range(1, len(values) - 1):
        before, at, after = probe(made, "ball.x", time - 1e-4, time, time + 1e-4)
        assert at - before == pytest.approx(after - at, abs=1e-5)


def test_follow_has_constant_speed_over_long_and_short_sides():
    made = film('follow(ball, "M 0 0 L 300 0 L 300 100", orient: true, speed: 100);')
    assert made.duration == 4
    assert probe(made, "[ball.x, ball.y, ball.angle]", 1, 3.5) == near(
        [[100, 0, 0], [300, 50, math.pi / 2]], 0.01
    )


def test_follow_takes_a_path_node_where_it_lies():
    head = 'path p("M 0 0 L 10 0", at: (50, 60), angle: 90deg, scale: 2); group g(x: 7) { circle b(); }'
    assert probe(film("follow(b, p, over: 1s);", head), "b.world", 0.5) == near([50, 70], 0.01)


@given(st.tuples(*[st.sampled_from([-2, 0.5, 1, 3])] * 2), st.integers(-170, 170), st.integers(-170, 170))
def test_attach_and_detach_make_no_jump(scale, outer, inner):
    head = f"""group hand(at: (30, 40), angle: {outer}deg, scale: {scale});
               rect prop((10, 4), at: (80, 20), angle: {inner}deg) {{ circle tip(1, at: (5, 2)); }}"""
    made = film(
        "nop(1s); attach(prop, hand); move(hand, 9, 0, over: 1s); detach(prop); move(hand, 9, 0, over: 1s);",
        head,
    )
    before, held, carried, left = (
        np.array(each) for each in probe(made, "[prop.world, tip.world]", 0, 1, 2, 3)
    )
    assert held == near(before)
    assert carried == near(before + np.array([9, 0]))
    assert left == near(carried)


def test_world_values_follow_the_parents():
    made = film("", "group a(at: (10, 0), angle: 90deg, scale: 2) { circle b(1, x: 5, angle: 10deg); }")
    assert probe(made, "[b.world.x, b.world.y, b.world_angle / 1deg]", 0) == near([10, 10, 100])


def test_a_group_turns_about_its_pivot():
    made = film("", "group a(at: (50, 50), pivot: (10, 0), angle: 180deg) { circle b(1, x: 30); }")
    assert probe(made, "b.world", 0) == near([30, 50])


def test_speed_is_measured_along_an_arc():
    xs = np.linspace(0, 100, 10001)
    length = np.hypot(np.diff(xs), np.diff(xs * (100 - xs) / 25)).sum()
    assert film("to(ball, x: 200, arc: 100, speed: 100);").duration == near(length / 100, 1e-4)


@pytest.mark.parametrize("plane", ["depth: 2", "parallax: 0"])
def test_attaching_to_another_plane_makes_no_jump_on_screen(plane):
    made = film(
        "set(camera, x: 150, zoom: 1.5); nop(1s); attach(ball, g); nop(1s); detach(ball); nop(1s);",
        f"group g({plane});" + BALL,
    )
    assert (
        box_of(made.at(0), RED, 128)
        == box_of(made.at(1), RED, 128)
        == box_of(made.at(2), RED, 128)
        == (10, 85, 40, 115)
    )


def test_attaching_leaves_alone_what_it_need_not_change():
    made = film("nop(1s); attach(b, g); nop(1s);", "group g(x: 5); circle b(angle: time / 1s * 4);")
    assert probe(made, "[b.angle, b.x]", 2) == [8, -5]


@pytest.mark.parametrize(
    "push",
    [
        "to(camera, zoom: 21, over: 1s, ease: anticipate);",
        "scale(camera, 21, over: 1s, ease: anticipate);",
        "bind(camera, zoom: 21, over: 1s, ease: anticipate);",
        "keys(camera) { at(1s, zoom: 21, ease: anticipate); }",
        "set(camera, zoom: 21); to(camera, zoom: 1, over: 1s, ease: overshoot);",
    ],
)
def test_no_ease_takes_the_zoom_to_zero(push):
    # The ease goes 2 past a zoom of 1, which is softened to 1 / (1 + 2).
    zooms = probe(film(push + "nop(1s);"), "camera.zoom", *(n / 100 for n in range(101)))
    assert (min(zooms), max(zooms)) == near([1 / 3, 21], 0.01)


DRIFTING = "circle ball(10, x: time / 1s * 10);"


@pytest.mark.parametrize(
    ("detour", "seconds"),
    [
        ("cycle(2s) { to(ball, x: 100); }", 2),
        ("cycle(1s, times: 2) { to(ball, x: 100); }", 2),
        ("cycle(4s) { cycle() { to(ball, x: 100); } }", 4),
        ("loop(2s) { pipe() { to(ball, x: 50); to(ball, x: 100); } }", 2),
        ("cycle(2s) { bind(ball, x: 100, over: 1s); }", 2),
    ],
)
def test_a_way_back_rejoins_the_binding_that_the_way_out_left(detour, seconds):
    made = film(f"move(ball, 7, 0, over: 1s); {detour} nop(2s);", DRIFTING)
    places = np.array(probe(made, "ball.x", *(n / 100 for n in range(100 * seconds + 201))))
    assert places.max() == near(100) and np.abs(np.diff(places)).max() < 2
    assert places[-101:] == near(7 + 10 * np.linspace(seconds + 1, seconds + 2, 101))
