"""A puppet that speaks, and those that listen. The kept line has its strongest stress at 0.75 s."""

import numpy as np
import pytest
from support import STOCK, errors, film, marked, near, probe, script, warnings

MOUTH = '{ sprite mouth("mouth.svg", grid: (9, 1)); }'
KID = '"kid.svg", skeleton: "kid.yaml", height: 100'
HEAD = f"""import "gaffe:motions"; voice john("en_US-john-medium");
puppet al({KID}, at: (40, 150), voice: john) {MOUTH} puppet bo({KID}, at: (160, 150), voice: john) {MOUTH}"""
LINE = '"You are late again."'
POSE = "[@.neck.angle, @.neck.x, @.neck.y, @.torso.angle, @.left_elbow.angle, @.right_elbow.angle, @.left_shoulder.angle]"


def acted(members, head=HEAD):
    return film(members, head, folder=STOCK)


def pose(made, who, *times):
    return np.array(probe(made, POSE.replace("@", who), *times))


def test_the_mouth_moves_and_head_and_hands_beat_on_the_stress_and_come_to_rest():
    made = acted(f"hide(bo); say(al, {LINE}); nop(1s);")
    times = np.arange(0, 2.9, 0.02).round(2)
    poses = pose(made, "al", *times)
    assert probe(made, "al.mouth.cel", 0.5, 2.5) == [3, 8] and not warnings(made)
    assert times[poses[:, 2].argmax()] == near(0.75, 0.06)
    assert np.abs(poses[:, 4:6]).max() > np.radians(25) and poses[-1] == near(poses[0])
    assert np.abs(np.diff(poses[:, 4:6], axis=0)).max() < np.radians(10)
    assert pose(made, "bo", 1) == near(pose(made, "bo", 0))


def test_a_listener_breathes_and_looks_as_if_it_were_told_to():
    heard, told = acted(f"say(al, {LINE}); nop(1s);"), acted("look(bo, al); nop(3s);")
    assert pose(heard, "bo", 2.9) == near(pose(told, "bo", 2.9), 0.02)
    assert pose(heard, "bo", 2.9) != near(pose(heard, "bo", 0), 0.02)
    assert pose(heard, "bo", 1) != near(pose(heard, "bo", 1.6), 0.005)


@pytest.mark.parametrize("members", ["look(bo, (300, 0)); say(al, @);", "say(al, @) { look(bo, (300, 0)); }"])
def test_one_that_was_told_where_to_look_keeps_to_that(members):
    made = acted(members.replace("@", LINE) + "nop(1s);")
    assert pose(made, "bo", made.duration) == near(pose(acted("look(bo, (300, 0));"), "bo", 0.4))


def test_without_gestures_only_the_mouth_moves():
    made = acted(f"say(al, {LINE}, gestures: false);")
    assert all(pose(made, who, 0.8) == near(pose(made, who, 0)) for who in ("al", "bo"))
    assert probe(made, "al.mouth.cel", 0.5) == 3


@pytest.mark.parametrize(
    ("body", "mood"), [(";", "sad"), ('{ until("again"); feel(al, "happy"); }', "happy")]
)
def test_a_mood_stays_until_the_next(body, mood):
    made = acted(f'say(al, {LINE}, feel: "sad", gestures: false) {body} nop(1s);')
    assert pose(made, "al", 2.9) == near(pose(acted(f'feel(al, "{mood}");'), "al", 0.5))


def test_a_gesture_takes_the_arm_over():
    speaking = acted(f"say(al, {LINE}) {{ point(al, (200, 60)); }}")
    assert pose(speaking, "al", 0.8)[4] == near(pose(acted("point(al, (200, 60));"), "al", 0.8)[4], 0.01)


def test_a_spawned_actor_speaks_a_recording_and_seeking_gives_the_same_frame():
    head = (
        HEAD
        + f"actor guest() {{ puppet body({KID}, at: (100, 190)) {MOUTH} }} emitter e(circle(1), rate: 2);"
    )
    members = 'spawn(guest()); say(al, "hello.opus"); say(host, "hello.opus"); nop(0.5s);'
    played, sought = (acted(members, head + "guest host();") for _ in range(2))
    frames = [played.frame(number) for number in range(1, len(played), 6)]
    assert all((sought.frame(1 + 6 * n) == frames[n]).all() for n in (8, 2, 5))
    assert pose(played, "host.body", 1.5) != near(pose(played, "host.body", 2.4), 0.05)


def test_a_puppet_with_no_mouth_gets_one_warning():
    made = acted(f"say(cy, {LINE}); say(cy, {LINE});", HEAD + f"puppet cy({KID}, voice: john);")
    assert [each.message for each in warnings(made)] == ["`cy` speaks, but has no mouth to move"]


def test_only_a_figure_has_a_mood():
    [error] = errors(script(f'say(john, {LINE}, feel: "sad");', HEAD), STOCK)
    assert (marked(error), "no joints" in error.message) == ('"sad"', True)


FACE = "{ face face(eyes: [(53.5, 27), (66.5, 27)], mouth: (60, 36), auto_blink: false); }"


def test_a_drawn_mouth_opens_shuts_in_a_frame_for_the_briefest_m_and_ends_as_drawn(tmp_path):
    for name in ("kid.svg", "hello.opus"):
        (tmp_path / name).write_bytes((STOCK / name).read_bytes())
    head = f'puppet kid("kid.svg", pivot: (60, 38), at: (40, 30), scale: 4) {FACE}'

    def frames(cues):
        (tmp_path / "cues.tsv").write_text(cues)
        made = film('say(kid, "hello.opus", cues: "cues.tsv"); nop(0.2s);', head, (80, 60), tmp_path)
        return [made.frame(number).astype(int) for number in range(1, len(made) + 1)]

    wide, shut = frames("0 D")[12], frames("0 A")[12]
    spoken = frames("0 X\n0.1 D\n0.49 A\n0.55 D\n0.8 X")
    assert (spoken[8] == wide).all() and (spoken[12] == shut).all() and (spoken[16] == wide).all()
    assert np.abs(wide - shut).mean() > 2 and (spoken[-1] == spoken[0]).all()


def test_listeners_turn_their_eyes_and_a_mood_shows_in_the_face():
    made = acted(f'say(al, {LINE}, feel: "happy");', HEAD.replace(MOUTH, FACE))
    assert probe(made, "bo.face.gaze", 1)[0] < -0.3 and probe(made, "al.face.gaze", 1)[0] > 0.3
    assert probe(made, "al.face.smile", 1) > 0.5 and probe(made, "al.face.brows", 0.75) > probe(made, "al.face.brows", 1.6) + 0.2  # fmt: skip


def test_one_that_walks_away_stops_glancing_back():
    away, toward = (
        acted(f"say(al, {LINE}); walk(bo, {way}); nop(1s);", HEAD.replace(MOUTH, FACE)) for way in (60, -30)
    )
    assert probe(away, "bo.face.gaze.x", away.duration) == near(0)
    assert probe(toward, "bo.face.gaze.x", toward.duration) < -0.3
