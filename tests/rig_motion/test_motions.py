from pathlib import Path

import numpy as np
import pytest
from support import film, near, probe

import gaffe

REPO = Path(__file__).parents[2]
NAMES = ["hip", "torso", "neck"] + [
    f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "hip", "knee", "foot")
]
PLACES = f"[{', '.join(f'kid.{name}.world' for name in NAMES)}]"
ANGLES = f"[{', '.join(f'kid.{name}.angle' for name in NAMES)}]"


def acting(members, own="", around="", skeleton=REPO / "docs/stock/kid.yaml"):
    head = f'import "gaffe:motions"; group stage({around}) {{ puppet kid(skeleton: "{skeleton}"{own}); }}'
    return film(members, head, folder=skeleton.parent)


def moments(made, count):
    return [round(float(made.duration) * n / count, 4) for n in range(count)]


def check_footing(made, down=(0, 1)):
    """One foot is always on the ground, and a foot on the ground stays where it came down."""
    feet = np.array(probe(made, "[kid.left_foot.world, kid.right_foot.world]", *moments(made, 150)))
    depth = (feet - feet[0]) @ down
    grounded = np.abs(depth) < 0.01
    assert grounded.any(axis=1).all() and depth.max() < 0.5
    for foot in (0, 1):
        for stance in np.split(feet[:, foot], np.flatnonzero(np.diff(grounded[:, foot])) + 1):
            if (np.abs((stance - feet[0, foot]) @ down) < 0.01).all():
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
    assert early == near(before, 1) and late == near(after, 1)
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
