import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BALL, film, near, probe, queue, warnings

A_AND_B = "circle a(); circle b(); circle c();"


@pytest.mark.parametrize(
    ("members", "seconds"),
    [
        ("move(a, 1, 0, over: 1s); nop(250ms); freeze(12f);", 1.75),
        ("thread() { nop(1s); nop(3s); }", 3),
        ("cycle() { nop(1s); nop(2s); }", 6),
        ("loop() { nop(1s); nop(2s); }", 4),
        ("hold() { nop(1s); nop(2s); }", 2),
        ("pipe(2s, times: 3, delay: 1s) { move(a, 1, 0); }", 7),
        ("pipe(1s, times: 0) { move(a, 1, 0); } nop(1s);", 1),
        ("pipe(1s, times: forever) { move(a, 1, 0); } nop(2s);", 2),
        ("thread(stagger: 0.5s) { nop(1s); nop(1s); nop(1s); }", 2),
        ("pipe(stagger: 0.5s) { nop(1s); nop(1s); nop(1s); }", 2),
        ("pipe(2s) { show(a); }", 2),
        ("move(a, 30, 40, speed: 10);", 5),
        ("to(a, x: 30, speed: 10); to(a, at: (0, 40), speed: 25);", 5),
        ("pipe(while: a.x < 25) { move(a, 10, 0, over: 1s); }", 3),
        ("set(a, x: 4); nop(a.x * 1s);", 4),
        ("set(a, x: 1); if a.x > 0 { nop(1s); } else { nop(5s); }", 1),
        ("keys(a) { at(0.5s, x: 1); at(1.5s, y: 2); }", 1.5),
    ],
)
def test_lengths(members, seconds):
    assert film(members, A_AND_B).duration == seconds


@pytest.mark.parametrize(
    ("fps", "members", "frames"),
    [
        (43, "nop(100f);", 100),
        (12.5, "nop(0.56s);", 7),
        (24, "pipe(times: 24) { nop(60s / 220); }", 157),
        (24, "nop(60s / 220);" * 24, 157),
        (29.97, "nop(1001s);", 30000),
    ],
)
def test_time_is_rounded_once(fps, members, frames):
    assert len(film(members, f"fps = {fps};")) == frames


def test_members_without_a_length_share_what_is_left():
    made = film("pipe(5s) { move(a, 10, 0); move(b, 10, 0, over: 1s); move(c, 10, 0); }", A_AND_B)
    assert [row[:3] for row in queue(made)] == [["0", "2", "move"], ["2", "3", "move"], ["3", "5", "move"]]


def test_members_that_all_have_a_length_are_scaled_to_fit():
    made = film("pipe(2s) { move(a, 10, 0, over: 1s); cycle(3s) { move(b, 10, 0); } }", A_AND_B)
    assert probe(made, "a.x", 0.25, 0.5) == [5, 10]
    assert probe(made, "b.x", 1.25, 2) == [10, 0]


def test_a_speed_is_never_scaled_and_spare_time_is_waited_out():
    made = film("pipe(5s) { move(a, 20, 0, speed: 10); } move(b, 1, 0, over: 1s);", A_AND_B)
    assert [row[:2] for row in queue(made)] == [["0", "2"], ["5", "6"]]


def test_a_speed_in_a_sized_pipe_may_read_a_let_above_it():
    made = film("pipe(6s) { let far = a.x + 20; move(b, 4, 0); move(a, far, 0, speed: 10); }", A_AND_B)
    assert probe(made, "b.x", 2, 4) == near([2, 4])
    assert probe(made, "a.x", 4, 5, 6) == near([0, 10, 20])


def test_members_beside_a_speed_share_the_rest():
    made = film("pipe(6s) { nop(); move(a, 20, 0, speed: 10); move(b, 1, 0); }", A_AND_B)
    assert [row[:2] for row in queue(made)] == [["0", "2"], ["2", "4"], ["4", "6"]]


def test_an_unsized_compound_hands_its_share_on():
    made = film(
        "pipe(4s) { hold() { move(a, 8, 0); move(b, 8, 0); } pipe(times: 2) { move(c, 8, 0); } }", A_AND_B
    )
    assert probe(made, "[a.x, b.x, c.x]", 1, 2.5, 4) == [[4, 4, 0], [8, 8, 4], [8, 8, 16]]


def test_staggered_members_are_equally_long_and_end_with_their_thread():
    made = film("thread(3s, stagger: 1s) { move(a, 1, 0); move(b, 1, 0); }", A_AND_B)
    assert [row[:2] for row in queue(made)] == [["0", "2"], ["1", "3"]]


def test_a_cycle_returns_each_member_and_a_loop_all_together():
    members = "(4s) { move(a, 10, 0); move(b, 10, 0); }"
    times = (0.5, 1, 2, 3, 4)
    assert probe(film("cycle" + members, A_AND_B), "(a.x, b.x)", *times) == [
        [5, 0],
        [10, 0],
        [0, 0],
        [0, 10],
        [0, 0],
    ]
    assert probe(film("loop" + members, A_AND_B), "(a.x, b.x)", *times) == [
        [x, x] for x in (2.5, 5, 10, 5, 0)
    ]


LEAVES = [
    "move(a, 30, 0, over: 1s);",
    "move(a, random(0, 50), 5, over: 0.5s, ease: bounce);",
    "to(a, x: 70, over: 1s, ease: in);",
    "to(a, x: a.y, y: 3, scale: 2, over: 1.5s);",
    "scale(a, 0, over: 1s);",
    "scale(a, (2, 3), over: 0.5s);",
    "keys(a) { at(0.5s, x: -9); at(1s, x: 9); }",
    "nop(0.5s);",
]
members = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(
        "{} {{ {} }}".format,
        st.sampled_from(
            ["pipe()", "thread()", "cycle()", "loop()", "pipe(times: 2)", "thread(delay: 0.25s)"]
        ),
        st.lists(inner, min_size=1, max_size=3).map(" ".join),
    ),
    max_leaves=6,
)


@given(members)
def test_the_way_back_retraces_the_way_out(member):
    made = film(f"cycle() {{ {member} }}", "circle a(x: 11);")
    whole = made._production.reel.duration
    times = [whole * step / 23 for step in range(24)]
    poses = probe(made, "[a.x, a.y, a.scale.x, a.scale.y]", *times)
    assert poses[::-1] == near(poses, 1e-5)


@given(members, st.sampled_from([0.3, 1, 2.125]))
def test_values_do_not_depend_on_the_frame_rate(member, time):
    slow, fast = (film(member, f"fps = {fps}; circle a(angle: noise(time / 1s));") for fps in (24, 60))
    assert probe(slow, "[a.x, a.y, a.angle]", time) == probe(fast, "[a.x, a.y, a.angle]", time)


def test_instants_are_neither_repeated_nor_undone_on_the_way_back():
    made = film("cycle(2s) { { set(n, n + 1); move(a, 10, 0); } }", "var n = 0;" + A_AND_B)
    assert probe(made, "(n, a.x)", 0.5, 2) == [[1, 5], [1, 0]]


@pytest.mark.parametrize("compound", ["pipe", "cycle", "repeat", "loop"])
def test_timed_twins_of_the_manuals_tables_agree_in_order_and_direction(compound):
    """At the end of each slot, or of each round, the motions rise and fall as in the manual's table."""
    made = film(f"{compound}(12s) {{ move(a, 1, 0); move(b, 1, 0); move(c, 1, 0); }}", A_AND_B)
    motions = {
        "pipe": [1 / 3, 2 / 3, 1],
        "cycle": [1 / 2, 1, 1 / 2],
        "repeat": [1 / 3, 2 / 3, 1],
        "loop": [1 / 2, 1, 1 / 2],
    }
    moments = [1 / 4, 1 / 2, 3 / 4] if compound in ("cycle", "loop") else [1 / 3, 2 / 3, 1]
    for place, name in enumerate("abc"):
        start, length = (4 * place, 4) if compound in ("pipe", "cycle") else (0, 12)
        assert probe(made, f"{name}.x", *(start + length * share for share in moments)) == near(
            motions[compound]
        )


def test_forever_runs_until_its_thread_ends_and_stays_where_it_was():
    made = film("thread() { pipe(1s, times: forever) { move(a, 10, 0); } nop(2.5s); } nop(2s);", A_AND_B)
    assert probe(made, "a.x", 1.5, 2.5, 4) == [15, 25, 25]


def test_forever_outlives_the_pipe_that_started_it():
    made = film("{ pipe(1s, times: forever) { move(a, 10, 0); } nop(1s); } nop(2s);", A_AND_B)
    assert probe(made, "a.x", 2.5) == 25


def test_a_thread_of_nothing_but_forever_is_doubted():
    made = film("thread() { pipe(1s, times: forever) { move(a, 10, 0); } } nop(2s);", A_AND_B)
    assert "ends at once" in warnings(made)[0].message


def test_exposure_holds_each_pose_across_the_join_of_two_operations():
    made = film(
        "pipe(exposure: 2) { move(a, 3, 0, over: 3f); move(a, 40, 0, over: 4f); } nop(2f);",
        "fps = 10;" + A_AND_B,
    )
    assert probe(made, "a.x", *(frame / 10 for frame in range(9))) == [0, 0, 2, 2, 13, 13, 33, 43, 43]


def test_an_instant_shows_from_the_first_frame_at_or_after_it():
    made = film("nop(0.25s); hide(ball); nop(1s);", "fps = 10;" + BALL)
    assert [made.frame(number)[100, 100, 1] for number in (3, 4)] == [0, 255]


def test_what_is_due_at_one_time_happens_in_the_order_of_the_script():
    made = film("thread() { { nop(0.5s); nop(0.5s); set(a, x: 1); } { nop(1s); set(a, x: 2); } }", A_AND_B)
    assert probe(made, "a.x", 1) == 2


@pytest.mark.parametrize(
    ("ease", "time", "motion"),
    [
        ("linear", 0.3, 0.3),
        ("in", 0.3, 1 - math.cos(0.3 * math.pi / 2)),
        ("out", 0.3, math.sin(0.3 * math.pi / 2)),
        ("in_out", 0.3, math.sin(0.3 * math.pi / 2) ** 2),
        ("glide", 0.1, 0.03125),
        ("glide", 0.5, 0.5),
        ("glide", 0.9, 0.96875),
        ("anticipate", 0.4, 2.70158 * 0.4**3 - 1.70158 * 0.4**2),
        ("overshoot", 0.6, 1 - 2.70158 * 0.4**3 + 1.70158 * 0.4**2),
        ("bounce", 0.2, 7.5625 * 0.04),
        ("bounce", 0.5, 7.5625 * (0.5 - 1.5 / 2.75) ** 2 + 0.75),
        ("elastic", 0.15, 1 + 2**-1.5),
        ("steps(4)", 0.49, 0.25),
        ("steps(4)", 0.5, 0.5),
        ("bezier(0.42, 0, 0.58, 1)", 0.5, 0.5),
        ("bezier(1/3, 0, 2/3, 0)", 0.7, 0.7**3),
    ],
)
def test_eases(ease, time, motion):
    made = film(f"move(a, 1, 0, over: 1s, ease: {ease});", A_AND_B)
    assert probe(made, "a.x", 0, time, 1) == near([0, motion, 1])


def test_the_nearest_ease_wins_and_reaches_into_actions():
    head = "ease = in; action go(n) { move(n, 1, 0); }" + A_AND_B
    made = film(
        "thread(1s) { go(a); pipe(ease: out) { go(b); } pipe(ease: out) { move(c, 1, 0, ease: linear); } }",
        head,
    )
    assert probe(made, "[a.x, b.x, c.x]", 0.5) == near([1 - math.sqrt(0.5), math.sqrt(0.5), 0.5])


def test_a_cycle_retraces_what_ran_forever_in_its_thread():
    made = film("cycle() { thread(1.5s) { pipe(1s, times: forever) { move(a, 10, 0); } } }", A_AND_B)
    assert probe(made, "a.x", 1.5, 2, 3) == [15, 10, 0]
