"""`perform` among other operations, and its faults."""

import numpy as np
import pytest
from mocap.mocap_kit import STICK, clip_text, flapping, jumping, path_of, performed, standing, turn, walking
from support import errors, film, marked, near, probe, script


@pytest.mark.parametrize(
    ("members", "seconds", "moment"),
    [
        ('perform(kid, "a.bvh");', 2, 1.2),
        ('perform(kid, "a.bvh", to: 2s);', 2, 1.2),
        ('perform(kid, "a.bvh", over: 4s);', 4, 2.4),
        ('pipe(1s) { perform(kid, "a.bvh"); }', 1, 0.6),
        ('perform(kid, "a.bvh", from: 0.51s, to: 1.51s);', 1, 0.69),
    ],
)
def test_its_length(tmp_path, members, seconds, moment):
    made = performed(tmp_path, flapping(), members)
    assert float(made.duration) == near(seconds)
    assert probe(made, "left_elbow.angle", moment) == near(-36 / 59, 1e-4)


def test_it_blends_in_from_the_pose_and_back_to_it(tmp_path):
    made = performed(tmp_path, flapping(), 'set(left_elbow, angle: 1); perform(kid, "a.bvh"); nop(1s);')
    angles = probe(made, "left_elbow.angle", *np.arange(0, 2.9, 0.01).round(2))
    assert (angles[0], angles[-1]) == near([1, 1])
    assert np.abs(np.diff(angles)).max() < 0.11
    assert probe(made, "[left_shoulder.z, hips.x, hips.y]", 2.5) == near([0, 100, 100])


def test_two_in_a_row_flow_and_travel_adds_up(tmp_path):
    made = performed(
        tmp_path, walking(), 'pipe(times: 2) { perform(kid, "a.bvh", to: 2s); } move(kid, 10, 0, over: 1s);'
    )
    times = np.arange(0.4, 1.4, 0.05)
    stride = 100 * 60 / 90
    assert path_of(made, "left_hand", times + 1) - stride == pytest.approx(
        path_of(made, "left_hand", times), abs=0.01
    )
    assert probe(made, "[kid.x, kid.y, left_shoulder.angle]", 4.5) == near([4 * stride + 5, 0, 0], 0.01)


def test_in_place_leaves_the_way_to_other_operations(tmp_path):
    made = performed(
        tmp_path, walking(), 'thread() { to(kid, x: 30, over: 3s); perform(kid, "a.bvh", in_place: true); }'
    )
    assert path_of(made, "hips", [1, 2]).real == near([110, 120], 1)


def test_relative_operations_ride_on_top(tmp_path):
    plain = performed(tmp_path, walking())
    members = (
        'thread() { rotate(left_elbow, 1, over: 2s); move(kid, 0, -40, over: 2s); perform(kid, "a.bvh"); }'
    )
    both = "[left_elbow.angle, left_foot.world.y]"
    assert np.subtract(
        probe(performed(tmp_path, walking(), members), both, 1), probe(plain, both, 1)
    ) == near([0.5, -20])


def test_a_cycle_walks_back(tmp_path):
    made = performed(tmp_path, walking(), 'cycle() { perform(kid, "a.bvh", to: 1s); } nop(1s);')
    assert path_of(made, "left_foot", [1.3, 2.5]) == pytest.approx(path_of(made, "left_foot", [0.7, 0]))


def test_a_mirrored_puppet_is_the_exact_mirror(tmp_path):
    plain, mirrored = (performed(tmp_path, jumping(), options=f"scale: ({x}, 1)") for x in (1, -1))
    assert path_of(mirrored, "left_hand", [0.2, 1]) == pytest.approx(
        -path_of(plain, "left_hand", [0.2, 1]).conj()
    )


def test_a_clip_of_one_frame_is_a_pose(tmp_path):
    made = performed(tmp_path, flapping(1), 'perform(kid, "a.bvh", over: 1s);')
    assert probe(made, "left_shoulder.angle", 0.5) == near(np.pi / 2 - 0.2)


@pytest.mark.parametrize(
    ("arguments", "place", "words"),
    [
        ('kid, "a.bvh", from: 2.1s', "2.1s", ["`a.bvh`", "lasts 2s"]),
        ('kid, "a.bvh", to: 3s', "3s", ["`a.bvh`", "lasts 2s"]),
        ('kid, "a.bvh", from: 1s, to: 1s', "1s", ["later than `from`"]),
        ('kid, "a.bvh", map: ["head=LeftHnad"]', "[", ["`a.bvh` has no joint `LeftHnad`", "`LeftHand`"]),
        ('kid, "a.bvh", map: ["haed=Head"]', "[", ["`kid` has no joint `haed`", "`head`"]),
        ('kid, "a.bvh", map: ["head"]', "[", ["does not pair"]),
        ('kid, "a.bvh", map: ["head=Head", "head=Neck"]', "[", ["two joints"]),
        ('kid, "odd.bvh"', '"odd.bvh"', ["`odd.bvh`", "`left_shoulder`", "map:"]),
        ('worm, "a.bvh"', '"a.bvh"', ["`a.bvh`", "`rear`", "map:"]),
        ('kid, "b.bvh"', '"b.bvh"', ["cannot find"]),
        ('ball, "a.bvh"', "ball", ["not a puppet"]),
        ('kid.hips, "a.bvh"', "kid.hips", ["not a puppet"]),
    ],
)
def test_faults(tmp_path, arguments, place, words):
    (tmp_path / "a.bvh").write_text(clip_text(flapping()))
    (tmp_path / "odd.bvh").write_text(clip_text(flapping(), names=lambda key: f"bone{sum(key.encode())}"))
    head = f"circle ball(3); puppet worm() {{ joint rear(0, 0); }} puppet kid() {{ {STICK} }}"
    [error] = errors(script(f"perform({arguments});", head), tmp_path)
    assert marked(error).startswith(place)
    assert all(word in "\n".join([error.message, *error.hints]) for word in words)


def test_a_head_alone_can_perform(tmp_path):
    nodding = standing(60), {"neck": turn("z", [0.3] * 60)}
    assert probe(performed(tmp_path, nodding, joints="joint head(5, 5);"), "head.angle", 1) == near(-0.3)


@pytest.mark.parametrize(
    "members",
    [
        'cycle() { pipe() { perform(kid, "a.bvh", to: 1s); nop(0.5s); } }',
        'cycle() { pipe() { perform(kid, "a.bvh", to: 1s); nop(0.1s); } }',
        'cycle() { cycle() { pipe() { perform(kid, "a.bvh", to: 0.5s); nop(0.4s); } } }',
        'perform(kid, "a.bvh", to: 1s); cycle() { perform(kid, "a.bvh", to: 1s); }',
    ],
)
def test_a_cycle_retraces_the_blends_and_ends_in_the_first_pose(tmp_path, members):
    made = performed(tmp_path, flapping(), f"set(left_elbow, angle: 1); {members} nop(1s);")
    angles = probe(made, "left_elbow.angle", *np.arange(0, float(made.duration), 0.01).round(2))
    assert np.abs(np.diff(angles)).max() < 0.11
    assert angles[-1] == near(1)


def test_each_spawned_puppet_performs_by_itself(tmp_path):
    (tmp_path / "a.bvh").write_text(clip_text(flapping()))
    head = f"""var first = 0; var second = 0;
    actor dancer(is_first) {{
      puppet kid() {{ {STICK} }}
      perform(kid, "a.bvh");
      if is_first {{ bind(first, left_elbow.angle / 1deg); }} else {{ bind(second, left_elbow.angle / 1deg); }}
    }}"""
    made = film("spawn(dancer(true)); nop(0.5s); spawn(dancer(false)); nop(2s);", head, folder=tmp_path)
    assert [probe(made, "first", 1.2), probe(made, "second", 1.7)] == near([np.degrees(-36 / 59)] * 2, 0.01)
