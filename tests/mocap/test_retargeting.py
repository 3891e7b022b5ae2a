"""What a puppet does with a clip."""

import re
from fractions import Fraction

import numpy as np
import pytest
from mocap.mocap_kit import (
    NAMINGS,
    STEP,
    STICK,
    flapping,
    jumping,
    path_of,
    performed,
    standing,
    turn,
    walking,
)
from scipy.spatial.transform import Rotation
from support import film, near, probe

TIMES = np.arange(10, 59, 4) * STEP
Z_UP = Rotation.from_euler("x", 90, degrees=True)


def direction(made, start, end, times=TIMES):
    bone = path_of(made, end, times) - path_of(made, start, times)
    return bone / np.abs(bone)


def raised(times=TIMES):
    """The directions of the left upper arm and forearm in `flapping`, seen from the front."""
    share = times / STEP / 59
    return 1j * np.exp(-1j * (0.2 + 2 * share)), 1j * np.exp(-1j * (0.2 + 3 * share))


def assert_flaps(made, shoulder="left_shoulder", elbow="left_elbow", hand="left_hand"):
    assert direction(made, shoulder, elbow) == pytest.approx(raised()[0], abs=1e-4)
    assert direction(made, elbow, hand) == pytest.approx(raised()[1], abs=1e-4)


STYLES = [
    *({"names": names} for names in NAMINGS),
    {"world": Z_UP},
    {"world": Z_UP.inv(), "unit": 0.01},
    {"positions": "instead", "orders": ["XYZ", "ZYX", "YXZ"], "names": "mixamo", "world": Z_UP},
    {"heading": 2.5, "unit": 1000},
    {"heading": -np.pi / 2},
]


@pytest.mark.parametrize("style", STYLES)
def test_every_exporter_gives_the_same_performance(tmp_path, style):
    assert_flaps(performed(tmp_path, flapping(), **style))
    plain, other = (performed(tmp_path, walking(), **each) for each in ({}, style))
    for joint in ("left_foot", "right_knee", "right_hand", "head"):
        assert path_of(other, joint, TIMES) == pytest.approx(path_of(plain, joint, TIMES), abs=0.01)


def test_a_root_that_turns_a_y_up_skeleton_to_z_up(tmp_path):
    root, turns = flapping()
    assert_flaps(performed(tmp_path, (Z_UP.apply(root), turns | {"pelvis": turn("x", [np.pi / 2] * 60)})))


def test_a_performer_who_lies_down_throughout_is_not_stood_up(tmp_path):
    lying = standing(60) * 0.15, {"pelvis": turn("x", [np.pi / 2] * 60)}
    assert direction(performed(tmp_path, lying), "hips", "chest", [1]) == pytest.approx([1], abs=0.01)


@pytest.mark.parametrize(
    "names",
    [
        "shoulder_l elbow_l wrist_l",
        "LeftArm LeftForeArm LeftHand",
        "l_upper_arm l_lower_arm l_hand",
        "left_shoulder left_arm left_hand",
        "leftshoulder leftelbow lefthand",
        "shoulder elbow hand",
        "left_shoulder2 left_elbow2 left_hand2",
        "one two left_hand",
    ],
)
def test_names_that_users_give(tmp_path, names):
    table = dict(zip(["left_shoulder", "left_elbow", "left_hand"], names.split(), strict=True))
    joints = re.sub("|".join(table), lambda match: table[match[0]], STICK)
    assert_flaps(performed(tmp_path, flapping(), joints=joints), *names.split())


def test_left_stays_where_it_is_drawn(tmp_path):
    swapped = STICK.replace("left", "@").replace("right", "left").replace("@", "right")
    made = performed(tmp_path, flapping(), joints=swapped)
    assert direction(made, "left_shoulder", "left_elbow") == pytest.approx(-raised()[0].conj(), abs=1e-4)


def test_a_map_gives_roles_to_either_skeleton(tmp_path):
    odd = STICK.replace("left_shoulder", "a").replace("left_elbow", "b").replace("left_hand", "paw")
    made = performed(
        tmp_path, flapping(), 'perform(kid, "a.bvh", map: ["paw = LeftHand"]);', odd, names="mixamo"
    )
    assert_flaps(made, "a", "b", "paw")
    foreign = {"Lshoulder": "Schulter", "Lelbow": "Ellbogen", "Lwrist": "Faust"}
    members = (
        'perform(kid, "a.bvh", map: ["left_shoulder=Schulter", "left_elbow=Ellbogen", "left_hand=Faust"]);'
    )
    assert_flaps(performed(tmp_path, flapping(), members, names=lambda key: foreign.get(key, key)))


def test_a_tail_sways_as_the_bone_that_it_is_mapped_to(tmp_path):
    sway = 0.3 * np.sin(np.arange(60) * np.pi / 15)
    joints = STICK.replace("joint chest", "joint tail(110, 95); joint chest")
    made = performed(
        tmp_path,
        (standing(60), {"neck": turn("z", sway)}),
        'perform(kid, "a.bvh", map: ["tail=Neck"]);',
        joints,
    )
    assert probe(made, "tail.world_angle", *TIMES) == near(-sway[10:59:4], 0.01)


@pytest.mark.parametrize("options", ["", "scale: (-2, 2)"])
def test_a_walk_is_seen_in_profile_and_its_feet_stay_put(tmp_path, options):
    made, scale = performed(tmp_path, walking(), options=options), -2 if options else 1
    assert probe(made, "kid.x", 3) == near(scale * 300 * 60 / 90, 0.01)
    planted = path_of(made, "left_foot", np.arange(1.04, 1.56, 1 / 48))
    assert np.abs(planted - planted[0]).max() < 0.5
    assert planted.imag == near([160 * abs(scale)] * len(planted), 0.3)
    assert path_of(made, "left_foot", [1.8]).imag == near([abs(scale) * (160 - 12 * 60 / 90)], 2)
    hip, knee, foot = (path_of(made, f"left_{joint}", TIMES) for joint in ("hip", "knee", "foot"))
    assert (scale * (knee - (hip + foot) / 2).real >= 0).all()
    assert probe(made, "right_shoulder.z", 1) > 0 > probe(made, "left_shoulder.z", 1)


def test_a_jump_leaves_the_ground(tmp_path):
    heights = 160 - path_of(performed(tmp_path, jumping()), "left_foot", [0.5, 1, 1.5]).imag
    assert heights == near([0, 45 * 60 / 90, 0], 1.5)


@pytest.mark.parametrize(
    "lacking", ["knee", "foot", "elbow", "hand", "hip", "shoulder", "knee|foot", "hip|knee|foot"]
)
@pytest.mark.parametrize("motion", [walking(), jumping()])
def test_a_puppet_may_lack_joints(tmp_path, lacking, motion):
    joints = re.sub(rf"joint \w+_({lacking})\(\d+, \d+\);", "", STICK)
    for _ in range(3):
        joints = re.sub(
            rf"joint \w+_(?:{lacking})\(\d+, \d+\) \{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", r"\1", joints
        )
    made = performed(tmp_path, motion, joints=joints)
    for name in re.findall(r"joint (\w+)", joints):
        path = path_of(made, name, TIMES)
        assert np.abs(np.diff(path)).max() < 45
        assert 0 < path.imag.min() <= path.imag.max() < 165 or "hand" in name


@pytest.mark.parametrize("aside", np.linspace(-0.6, 0.1, 8))
def test_an_arm_that_swings_at_the_camera_does_not_flip(tmp_path, aside):
    jitter = np.random.default_rng(0).normal(size=60) * 0.01
    swing = turn("y", aside + jitter) * turn("x", -np.linspace(0.3, 2.8, 60))
    wide = turn("z", -1 - np.sin(np.arange(60) / 4))
    made = performed(tmp_path, (standing(60), {"Lshoulder": swing, "Rshoulder": wide, "Rhip": wide}))
    arm = direction(made, "left_shoulder", "left_elbow", np.arange(10, 60) * STEP)
    steps = np.angle(arm[1:] / arm[:-1])
    assert np.abs(steps).max() < np.radians(20)
    assert np.abs(steps).sum() < np.pi * 1.1


def test_depth_orders_an_arm_without_flicker(tmp_path):
    back = np.linspace(-0.5, 1, 90) + 0.04 * (-1) ** np.arange(90)
    turns = {"Lshoulder": turn("x", back), "Rshoulder": turn("z", -1.5 - 1.5 * np.sin(np.arange(90) / 4))}
    orders = np.sign(
        probe(performed(tmp_path, (standing(90), turns)), "left_shoulder.z", *np.arange(1, 90) * STEP)
    )
    assert (orders[0], orders[-1], np.count_nonzero(np.diff(orders))) == (1, -1, 1)


def test_a_circling_arm_counts_its_turns_and_comes_back_the_short_way(tmp_path):
    made = performed(tmp_path, (standing(90), {"Lshoulder": turn("z", np.linspace(0, 6 * np.pi, 90))}))
    times = np.arange(0.4, 2.9, 1 / 24)
    angles = probe(made, "left_shoulder.angle", *times)
    assert np.diff(angles) == near(np.diff(times) * -6 * np.pi / STEP / 89, 1e-3)
    expected = 1j * np.exp(-6j * np.pi * times / STEP / 89)
    assert direction(made, "left_shoulder", "left_elbow", times) == pytest.approx(expected, abs=1e-3)
    for members in ("{0} nop(1s);", "{0} {0} nop(1s);", "cycle() {{ {0} }} nop(1s);"):
        again = film(members.format('perform(kid, "a.bvh");'), f"puppet kid() {{ {STICK} }}", folder=tmp_path)
        bones = direction(again, "left_shoulder", "left_elbow", np.arange(0, float(again.duration), 1 / 30))
        assert np.abs(np.angle(bones[1:] / bones[:-1])).max() < 0.5
        assert probe(again, "left_shoulder.angle", again.duration - Fraction(1, 10)) == near(0)


def test_a_calibration_pose_in_the_first_frame_is_left_out(tmp_path):
    root, turns = walking()
    root[0] = 0, 95, -300
    assert probe(performed(tmp_path, (root, turns)), "kid.x", 3) == near((300 - 100 * STEP) * 60 / 90, 0.01)


@pytest.mark.parametrize("clip", ["dab", "jumping_jacks", "wave_hello"])
@pytest.mark.parametrize("drawing", ["char1", "char2"])
def test_public_drawings_perform_public_clips(shared_data, drawing, clip):
    head = f'puppet kid(skeleton: "drawings/{drawing}/char_cfg.yaml");'
    made = film(f'perform(kid, "mocap/{clip}.bvh");', head, folder=shared_data)
    times = np.arange(0, float(made.duration) - 0.05, 1 / 24)
    feet = np.maximum(*(path_of(made, f"{side}_foot", times).imag for side in ("left", "right")))
    assert abs(np.median(feet) - feet[0]) < 4
    assert feet[8:].max() < feet[0] + 2.5
    if clip == "jumping_jacks":
        assert feet.min() < feet[0] - 8
    forearm = direction(made, "right_elbow", "right_hand", times)
    assert np.abs(np.angle(forearm[1:] / forearm[:-1])).max() < np.radians(60)
    assert np.ptp(forearm.imag) > 1.5
