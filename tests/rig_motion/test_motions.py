from pathlib import Path

import numpy as np
import pytest
from acting_kit import ANGLES, FEET, LEG, PLACES, acting, at_end, moments, watch
from support import near, probe

import gaffe

REPO = Path(__file__).parents[2]


def check_footing(made, down=(0, 1)):
    """One foot is always on the ground, and a foot on the ground stays where it came down."""
    feet = np.array(probe(made, "[kid.left_foot.world, kid.right_foot.world]", *moments(made, 150)))
    depth = (feet - feet[0]) @ down
    grounded = np.abs(depth) < 0.05
    assert grounded.any(axis=1).all() and depth.max() < 0.5
    for foot in (0, 1):
        for stance in np.split(feet[:, foot], np.flatnonzero(np.diff(grounded[:, foot])) + 1):
            if (np.abs((stance - feet[0, foot]) @ down) < 0.05).all():
                assert np.ptp(stance, axis=0).max() < 0.5


@pytest.mark.parametrize("drawing", ["char1", "char2"])
@pytest.mark.parametrize("way", [300, -300])
def test_the_feet_of_a_drawing_do_not_slide(shared_data, drawing, way):
    check_footing(acting(f"walk(kid, {way});", skeleton=shared_data / "drawings" / drawing / "char_cfg.yaml"))


@pytest.mark.parametrize(
    ("own", "around", "down"),
    [
        (", scale: (-2, 2)", "", (0, 1)),
        ("", "scale: (-3, 3), angle: 0.3", (-np.sin(0.3), np.cos(0.3))),
    ],
)
def test_feet_do_not_slide_when_scaled_mirrored_or_tilted(own, around, down):
    check_footing(acting("walk(kid, 120);", own, around), down)


@pytest.mark.parametrize(
    ("motion", "way"),
    [
        ("walk(kid, 90)", 90),
        ("walk(kid, -90, over: 2s)", -90),
        ("walk(kid, 0)", 0),
        ("run(kid, 200)", 200),
        ("jump(kid, 30)", 30),
        ("wave(kid)", 0),
        ("wave(kid, right_hand, times: 1)", 0),
        ("nod(kid)", 0),
        ("idle(kid)", 0),
        ("cycle() { walk(kid, 60); }", 0),
        ("pipe(exposure: 2) { walk(kid, 90); }", 90),
    ],
)
def test_a_motion_leaves_and_regains_its_pose_gently(motion, way):
    made = acting(f"set(kid.left_elbow, angle: 1); nop(0.1s); {motion}; nop(0.1s);")
    length = round(float(made.duration), 3)
    before, early, middle, late, after = np.array(
        probe(made, PLACES, 0, 0.12, 0.5, length - 0.12, length - 0.01)
    )
    assert after == near(before + np.array([way, 0]))
    assert early == near(before, 2.5) and late == near(after, 2.5)
    assert np.abs(middle - before).max() > 0.3
    assert probe(made, ANGLES, length - 0.01) == near(probe(made, ANGLES, 0))


def test_motions_fit_a_sized_compound():
    made = acting(
        "pipe(4s) { walk(kid, 100, over: 3s); run(kid, -100, over: 1s); jump(kid); wave(kid); nod(kid); idle(kid); } nop(1s);"
    )
    assert made.duration == 5
    assert probe(made, "kid.at", 4) == near([0, 0])


def test_the_default_way_is_forwards_and_goes_by_the_legs():
    plain, large = (
        probe(acting("pipe(1s) { walk(kid); } nop(1s);", own), "kid.x", 1) for own in ("", ", scale: (-2, 2)")
    )
    assert plain > 0 and large == near(-2 * plain)


def test_a_run_leaves_the_ground_and_a_jump_has_its_height():
    run = acting("run(kid);")
    feet = np.array(probe(run, "[kid.left_foot.world.y, kid.right_foot.world.y]", *moments(run, 40)))
    assert (feet < feet[0] - 2).all(axis=1).any()
    jump = acting("jump(kid, height: 50);")
    heights = -np.array(probe(jump, "kid.y", *moments(jump, 130)))
    assert heights.max() == near(50, 0.1) and heights[: heights.argmax()].min() < -5


def test_the_example_carries_its_prop():
    made = gaffe.load(REPO / "examples/puppet/puppet.g")
    assert (
        probe(made, "distance(flower.world, fox.left_hand.world)", round(float(made.duration) - 0.1, 2))
        < 0.01
    )


def test_the_example_arm_keeps_to_its_target():
    made = gaffe.load(REPO / "examples/arm/arm.g")
    assert max(probe(made, "distance(focus.world, moth.world)", 2, 3, 4, 5)) < 0.01


@pytest.mark.parametrize("steps", [2, 3, 6])
def test_a_walk_takes_the_steps_that_it_is_told_to_on_an_even_beat(steps):
    made = acting(f"pipe({steps + 1}s) {{ walk(kid, {25 * (steps - 1)}, steps: {steps}); }} nop(0.1s);")
    check_footing(made)
    # Half a beat to get ready, so the steps are at their height on the whole seconds.
    feet = np.array(probe(made, "[kid.left_foot.world.y, kid.right_foot.world.y]", *range(steps + 2)))
    lifted = (feet < feet[0] - 1)[1:-1]
    assert (lifted.sum(axis=1) == 1).all() and (lifted[1:] != lifted[:-1]).all()
    assert probe(made, "kid.x", steps + 1) == near(25 * (steps - 1))


def runs_of(flags):
    return [
        each for each in np.split(np.arange(len(flags)), np.flatnonzero(np.diff(flags)) + 1) if flags[each[0]]
    ]


@pytest.mark.parametrize("rise", [-60, 60])
def test_a_planted_foot_stays_on_a_slope(rise):
    made = acting(f"walk(kid, to: (200, {rise}), steps: 8); nop(0.01s);")
    assert at_end(made, "kid.at") == near([200, rise])
    # A foot bears the weight for a whole beat of 0.45 s from its landing, and the first lands after 1.5 beats.
    for step in range(7):
        times = [round(0.45 * (1.5 + step + share / 10), 4) for share in range(11)]
        feet = np.array(probe(made, FEET, *times))
        assert np.ptp(feet, axis=0).max(axis=1).min() < 0.5
        planted = feet[0, np.ptp(feet, axis=0).max(axis=1).argmin()]
        assert planted[1] - 147 == pytest.approx((planted[0] - 60) * rise / 200, abs=5)


def test_a_foot_strikes_with_its_heel_and_leaves_from_its_toe():
    roll = np.degrees(watch(acting("walk(kid);"), "kid.left_foot.world_angle"))
    assert roll.min() < -15 and roll.max() > 25


@pytest.mark.parametrize("gait", ["walk(kid, 300)", "walk(kid, -300)", "run(kid, 500)"])
def test_arms_swing_against_their_legs(gait):
    ahead = "[kid.{0}_hand.world.x - kid.{0}_shoulder.world.x, kid.{0}_foot.world.x - kid.{0}_hip.world.x]"
    for side in ("left", "right"):
        hand, foot = watch(acting(gait + ";"), ahead.format(side))[20:80].T
        assert np.corrcoef(hand, foot)[0, 1] < -0.6


def test_both_steps_look_alike_with_the_hips_wide_apart(shared_data):
    made = acting("walk(kid, steps: 8);", skeleton=shared_data / "drawings/char1/char_cfg.yaml")
    first, second = probe(made, "kid.left_foot.world.x - kid.right_foot.world.x", 1.575, 2.025)
    assert first * second < 0 and 0.5 < abs(first / second) < 2


@pytest.mark.parametrize(
    ("motion", "seconds", "way"),
    [
        ("walk(kid)", 2.7, 2.4 * LEG),
        ("run(kid)", 1.8, 4.6 * LEG),
        ("walk(kid, 100)", (3 + 100 // (0.6 * LEG)) * 0.45, 100),
        ("run(kid, -200)", (3 + 200 // (1.15 * LEG)) * 0.3, -200),
        ("walk(kid, steps: 3)", 1.8, 1.2 * LEG),
        ("walk(kid, 80, 2s, 4)", 2, 80),
        ("walk(kid, 150, speed: 50)", 3, 150),
        ("walk(kid, in_place: true)", 0.9, 0),
        ("run(kid, in_place: true, speed: 230)", 2 * 1.15 * LEG / 230, 0),
        ("pipe(3s) { nop(1s); walk(kid, 90); }", 3, 90),
        ("thread(2s) { run(kid, to: (-70, 0)); }", 2, -70),
        ("walk(kid, 90, over: 0s)", 0, 90),
        ("jump(kid, -40, 10)", 1.3, -40),
        ("wave(kid, times: 5)", 2.8, 0),
        ("nod(kid)", 1.1, 0),
        ("idle(kid)", 2.4, 0),
    ],
)
def test_lengths_and_travel_are_as_the_manual_says(motion, seconds, way):
    made = acting(f"{motion}; nop(0.5s);")
    assert made.duration == pytest.approx(seconds + 0.5, abs=1 / 24)
    assert probe(made, "kid.at", round(seconds + 0.4, 3)) == near([way, 0])


def test_short_legs_take_steps_that_can_be_seen():
    made = acting("walk(kid, 400, over: 3s);", ", scale: 0.3")
    down = watch(made, "kid.left_foot.world.y", 600) > 147 * 0.3 - 0.05
    assert 4 <= len(runs_of(down)) <= 3 / 0.22


@pytest.mark.parametrize(
    "motion",
    [
        "walk(kid, 90)",
        "run(kid, 200)",
        "jump(kid, 40)",
        "wave(kid)",
        "cheer(kid)",
        "sit(kid)",
        'feel(kid, "sad")',
    ],
)
@pytest.mark.parametrize("cut", [0.2, 0.47, 0.9])
def test_a_motion_that_is_cut_ends_standing_and_never_jumps(motion, cut):
    motion = motion.replace(")", ", over: 1.3s)")
    made = acting(
        f"thread({cut}s) {{ pipe(times: forever) {{ {motion}; }} }} nop(0.4s);", ", pivot: (60, 152)"
    )
    places = np.array(probe(made, PLACES, *(n / 200 for n in range(round((cut + 0.39) * 200)))))
    travel = at_end(made, "kid.x")
    assert places[-1] == near(places[0] + [travel, 0])
    assert travel == pytest.approx(probe(made, "kid.x", cut))
    assert np.abs(np.diff(places, axis=0)).max() < 5


@pytest.mark.parametrize(
    "members", ["walk(kid, 120, over: 2s); wave(kid);", "wave(kid); walk(kid, 120, over: 2s);"]
)
def test_a_wave_over_a_walk_keeps_its_hand_up(members):
    made = acting(f"thread() {{ {members} }}")
    assert (watch(made, "kid.left_hand.world.y - kid.left_shoulder.world.y")[20:80] < -8).all()
    check_footing(made)


def test_a_walk_flows_into_a_run_and_back_without_a_stop():
    made = acting("walk(kid, 90, halt: false); run(kid, 240, halt: false); walk(kid, 100); nop(0.01s);")
    times = [n / 200 for n in range(int(made.duration * 200))]
    places, speed = np.array(probe(made, PLACES, *times)), np.diff(probe(made, "kid.x", *times)) * 200
    assert speed[100:-150].min() > 25 and np.abs(np.diff(speed)).max() < 10
    assert np.abs(np.diff(places, axis=0)).max() < 4
    assert places[-1] == near(places[0] + [430, 0])


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_cycle_in_place_joins_up_with_itself(gait):
    made = acting(f"pipe(times: 3) {{ {gait}(kid, in_place: true, over: 1s); }}")
    poses = np.array(probe(made, PLACES, 0, 0.9999, 1.0001, 0.3, 2.3))
    assert (
        poses[1] == near(poses[0], 0.1)
        and poses[2] == near(poses[0], 0.1)
        and poses[4] == near(poses[3], 0.1)
    )
    assert np.abs(poses[3] - poses[0]).max() > 10


def test_motions_add_to_the_script_s_own_operations():
    made = acting(
        "thread() { nod(kid); rotate(kid.neck, 1, over: 1s); walk(kid, 50, over: 1s); move(kid, 7, 9, over: 1s); } nop(0.1s);"
    )
    assert at_end(made, "[kid.neck.angle, kid.x, kid.y]") == near([1, 57, 9])


def test_a_walk_lets_go_of_a_planted_foot():
    made = acting("reach(kid.left_foot, kid.left_foot.world); walk(kid, 90); nop(0.1s);")
    assert at_end(made, "kid.left_foot.world") == near([163, 147])


def test_a_jump_stretches_on_the_way_up_and_squashes_on_landing():
    made = acting("jump(kid);")
    rest, rising, landed = probe(made, "distance(kid.right_hip.world, kid.left_hip.world)", 0, 0.42, 1)
    assert rising < 0.93 * rest and landed > 1.07 * rest


@pytest.mark.parametrize(
    ("members", "far", "near_"), [("", True, False), ("set(kid.right_shoulder, z: -1);", False, True)]
)
def test_the_far_arm_swings_behind_the_body_unless_the_script_has_chosen(members, far, near_):
    made = acting(members + "walk(kid); nop(0.1s);")
    assert list(probe(made, "[kid.left_shoulder.z < 0, kid.right_shoulder.z < 0]", 1)) == [far, near_]
    assert at_end(made, "kid.left_shoulder.z") == 0
