import cmath
import math

import numpy as np
import pytest
from support import errors, film, near, probe, script


def arm(around="", shoulder="", elbow="", ball="at: (150, 160)"):
    return f"""puppet arm(at: (100, 100){around}) {{
      joint shoulder(0, 0{shoulder}) {{ joint elbow(60, 0{elbow}) {{ joint hand(100, 0) {{ circle ring(2, x: 5); }} }} }}
    }} circle ball(3, {ball});"""


ANGLES = "[shoulder.angle, elbow.angle]"
TIMES = [n / 20 for n in range(20)]


def test_joints_agree_with_the_forward_formula():
    made = film("thread(1s) { rotate(shoulder, 5); rotate(elbow, -3); }", arm())
    for t, found in zip(TIMES, probe(made, "hand.world", *TIMES), strict=True):
        x, y = (60 * f(5 * t) + 40 * f(5 * t - 3 * t) for f in (math.cos, math.sin))
        assert found == near([100 + x, 100 + y])


def test_riders_are_measured_from_their_joint_and_roots_from_the_top_left():
    made = film("nop(1s);", arm() + "rect box((80, 40), at: (50, 50)) { joint corner(5, 6); }")
    assert probe(made, "[ring.world, corner.world]", 0) == near([[205, 100], [15, 36]])


@pytest.mark.parametrize(
    "around", ["", ", scale: (-1, 1)", ", scale: (1.5, -1.2), angle: 1"], ids=["plain", "mirrored", "skewed"]
)
def test_the_hand_lands_on_the_target_over_the_reachable_plane(around):
    spiral = "at: (100, 100) + (cos(time / 1s * 40), sin(time / 1s * 40)) * (31 + 69 * time / 1s)"
    made = film("reach(hand, ball); nop(1s);", arm(around, ball=spiral))
    assert max(probe(made, "distance(hand.world, ball.world)", *(n / 200 for n in range(200)))) < 0.01


@pytest.mark.parametrize("scale", ["(1, -1)", "1.3", "(1.2, 0.9)"])
def test_a_scaled_joint_in_the_chain_still_lands(scale):
    made = film("reach(hand, ball); nop(1s);", arm(shoulder=f", scale: {scale}"))
    assert probe(made, "hand.world", 0) == near([150, 160], 0.01)


def test_a_mirrored_parent_gives_the_exact_mirror():
    plain = film("reach(hand, (150, 160)); nop(1s);", arm())
    mirrored = film("reach(hand, (50, 160)); nop(1s);", arm(", scale: (-1, 1)"))
    assert probe(mirrored, ANGLES, 0) == near(probe(plain, ANGLES, 0))


@pytest.mark.parametrize(
    ("elbow", "bend", "sign"),
    [
        (", angle: -10deg", "", -1),
        (", angle: 10deg", "", 1),
        (", limits: -150deg..0deg", "", -1),
        (", angle: 10deg", ", bend: counterclockwise", -1),
        (", angle: -10deg", ", bend: clockwise", 1),
    ],
)
def test_the_bend_is_as_asked_or_as_posed(elbow, bend, sign):
    made = film(f"reach(hand, (160, 140){bend}); nop(1s);", arm(elbow=elbow))
    assert probe(made, "elbow.angle", 0) == near(sign * math.pi / 2)


def test_limits_hold_whatever_turns_the_joint():
    made = film("rotate(elbow, 2, over: 1s); reach(hand, arm); nop(1s);", arm(elbow=", limits: -1..1"))
    assert probe(made, "elbow.angle", 0.25, 0.9, 1.5) == near([0.5, 1, 1])


def test_a_chain_of_one_aims():
    made = film("reach(hand, (160, 0), chain: 1); nop(1s);", arm())
    assert probe(made, ANGLES, 0) == near([0, -math.pi / 2])


def test_it_blends_in_and_out():
    made = film("reach(hand, (160, 140), over: 1s); let_go(hand, over: 1s); nop(1s);", arm())
    assert probe(made, "elbow.angle", 0, 0.5, 1, 1.75, 2) == near(np.array([0, 2, 4, 1, 0]) * math.pi / 8)


def test_without_over_they_take_their_share_of_a_sized_compound_and_are_else_instants():
    instants = film("reach(hand, ball); nop(1s); let_go(hand); nop(1s);", arm())
    assert probe(instants, "hand.world", 0, 0.99, 1) == near([[150, 160], [150, 160], [200, 100]])
    shared = film("pipe(2s) { reach(hand, ball); let_go(hand); }", arm())
    assert probe(shared, "hand.world", 0, 1, 2) == near([[200, 100], [150, 160], [200, 100]])


def test_a_point_is_read_once_so_that_it_plants():
    made = film("reach(hand, hand.world); move(arm, 40, 30, over: 1s);", arm())
    assert probe(made, "hand.world", *TIMES) == near([[200, 100]] * 20)


@pytest.mark.parametrize(
    "second", ["reach(hand, (90, 30), bend: counterclockwise", "reach(hand, (0, 0), chain: 1", "let_go(hand"]
)
def test_taking_over_makes_no_jump(second):
    made = film(
        f"thread() {{ reach(hand, ball, over: 1s); pipe(delay: 0.6s) {{ {second}, over: 1s); }} }}", arm()
    )
    path = np.array(probe(made, "hand.world", *(n / 200 for n in range(320))))
    assert np.abs(np.diff(path, axis=0)).max() < 1.5


def test_it_lets_go_the_short_way_after_going_round():
    circling = "at: (100, 100) + (cos(min(time / 1s, 1) * 12), sin(min(time / 1s, 1) * 12)) * 300"
    made = film("reach(hand, ball); nop(1s); let_go(hand, over: 1s);", arm(ball=circling))
    assert probe(made, "shoulder.angle", 1.5) == near((12 - 2 * math.tau) / 2)


def test_a_cycle_retraces_it():
    made = film("reach(hand, (120, 40)); cycle() { reach(hand, ball, over: 1s); } nop(1s);", arm())
    assert probe(made, "hand.world", 1.7) == near(probe(made, "hand.world", 0.3))
    assert probe(made, "hand.world", 1, 2.5) == near([[150, 160], [120, 40]])


def test_two_limbs_that_share_a_spine_both_land():
    head = """joint spine(100, 150) { joint chest(100, 100) {
      joint a(70, 100) { joint b(40, 100) { joint left(10, 100); } }
      joint c(130, 100) { joint d(160, 100) { joint right(190, 100); } } } }"""
    made = film("reach(left, (50, 110), chain: 4); reach(right, (160, 90), chain: 4); nop(1s);", head)
    assert probe(made, "[left.world, right.world]", 0) == near([[50, 110], [160, 90]], 0.01)


def test_joints_on_one_spot_and_a_flat_parent_give_numbers():
    head = "group g() { joint a(9, 9) { joint b(9, 9) { joint c(19, 9); } } }"
    made = film("reach(c, (9, 50)); nop(1s); set(g, scale: 0); nop(1s);", head)
    assert probe(made, "c.world", 0) == near([9, 19])
    assert cmath.isfinite(probe(made, "b.angle", 1.5))


@pytest.mark.parametrize(
    ("members", "head", "message"),
    [
        ("reach(hand, ring);", arm(), "in a circle"),
        ("reach(hand, ball); attach(ball, hand);", arm(), "in a circle"),
        ("bind(ball, at: hand.world); reach(hand, ball);", arm(), "in a circle"),
        ("reach(ball, hand);", arm(), "`ball` is not a joint"),
        ("let_go(ball);", arm(), "`ball` is not a joint"),
        ("reach(elbow, ball);", arm(), "needs 2 joints above"),
        ("reach(shoulder, ball);", arm(), "lies in no other joint"),
        ("reach(hand, camera);", arm(), "no place in the world"),
        ("reach(hand, (1, 1) * 1e20);", arm(), "too large"),
        ("", arm(elbow=", limits: 1..-1"), "run backwards"),
        ("", "joint a(time / 1s, 0);", "must be known before"),
    ],
)
def test_faults(members, head, message):
    assert message in errors(script(members + "nop(2f);", head))[0].message
