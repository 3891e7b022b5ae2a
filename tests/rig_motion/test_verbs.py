"""The motions that leave a result, and figures of other builds."""

import numpy as np
import pytest
from acting_kit import ANGLES, FEET, PLACES, acting, at_end, moments, watch
from support import STOCK, film, near, probe, warnings

import gaffe

STANDING = ", pivot: (60, 152)"
CUP = "rect cup((10, 16), at: (%s));"
PAL = 'puppet pal(skeleton: "kid.yaml", pivot: (60, 152), at: (%s), scale: %s);'
EVERY_MOTION = """
relax(kid); walk(kid, to: (-200, 20)); run(kid, 300, halt: false); walk(kid, 40); jump(kid, 30); wave(kid); nod(kid);
idle(kid); turn(kid); shrug(kid); shake_head(kid); cheer(kid); laugh(kid); startle(kid); point(kid, cup);
look(kid, cup); feel(kid, "cross"); take(kid, cup); give(kid, cup, pal); give(pal, cup, kid); put(kid, cup, on: box);
sit(kid, on: box); stand(kid); sit(kid); walk(kid, to: pal); nop(0.4s);
"""


def in_a_hand(who):
    return f"min(distance(cup.world, {who}.left_hand.world), distance(cup.world, {who}.right_hand.world))"


def smoothly(made, expression, most=8):
    assert np.abs(np.diff(watch(made, expression, int(made.duration * 60)), axis=0)).max() < most


@pytest.mark.parametrize(
    ("own", "members", "sign"),
    [
        ("", "turn(kid);", -1),
        ("", "turn(kid, toward: right);", 1),
        ("", "turn(kid, toward: left, over: 0s); turn(kid, toward: left);", -1),
        ("", "turn(kid, toward: left.world);", 1),
        ("", "cycle() { turn(kid); }", 1),
        (", drawn: left", "turn(kid, toward: right);", -1),
        (", drawn: left", "walk(kid, to: (-50, 0));", 1),
        (", drawn: front", "turn(kid, toward: left);", 1),
        ("", "walk(kid, to: (-50, 0));", -1),
        ("", "walk(kid, -50);", 1),
    ],
)
def test_which_way_it_faces(own, members, sign):
    made = acting(members + " nop(0.1s);", own, more="group left(at: (500, 0));")
    assert at_end(made, "kid.scale") == near([sign, 1])
    assert np.abs(watch(made, "kid.scale.x")).min() >= 0.5


def test_a_figure_from_the_front_leans_the_way_that_it_turns_and_goes_that_way():
    left, right = (
        acting(f"turn(kid, toward: {way}); walk(kid); nop(0.1s);", ", drawn: front")
        for way in ("left", "right")
    )
    assert at_end(left, "kid.x") == near(-at_end(right, "kid.x")) and at_end(left, "kid.x") < 0
    assert at_end(left, "kid.neck.world.x - kid.x") < 59 and at_end(right, "kid.neck.world.x - kid.x") > 61


def test_it_walks_to_a_mark_and_stops_in_front_of_a_figure():
    more = "group mark(at: (140, -10));" + PAL % ("-300, 30", 1)
    made = acting(
        "walk(kid, to: mark, over: 2s); walk(kid, to: pal); nop(0.1s);", STANDING, "scale: 2", more=more
    )
    assert probe(made, "kid.at", 2) == near([140, -10])
    x, y = at_end(made, "kid.at")
    assert -260 < x < -180 and y == near(30) and at_end(made, "kid.scale.x") == -1


@pytest.mark.parametrize("place", ["30, -60", "200, -8", "-150, -100", "20, -135"])
def test_the_hand_gets_to_what_it_takes_and_keeps_it_upright(place):
    made = acting(
        "take(kid, cup); walk(kid, 60); wave(kid, kid.left_hand); nop(0.1s);", STANDING, more=CUP % place
    )
    cup, gap = watch(made, "cup.world", 400), watch(made, in_a_hand("kid"), 400)
    last_still = np.flatnonzero(np.abs(cup - cup[0]).max(axis=1) < 1e-6)[-1]
    assert gap[last_still] < 1 and gap[last_still + 20 :].max() < 1e-6
    assert np.abs(np.sin(watch(made, "cup.world_angle"))).max() < 1e-6
    smoothly(made, ANGLES, 0.35)


@pytest.mark.parametrize(("place", "scale"), [("300, 0", 1), ("-200, 20", 0.6), ("70, 0", "(-1.3, 1.3)")])
def test_a_given_thing_ends_in_the_other_s_hand(place, scale):
    members = "take(kid, cup, over: 0s); give(kid, cup, pal); walk(pal, 50); nop(0.1s);"
    made = acting(members, STANDING, more=CUP % "30, -60" + PAL % (place, scale))
    assert at_end(made, in_a_hand("pal")) < 1e-6 and at_end(made, "sin(cup.world_angle)") == near(0)
    assert at_end(made, "cup.bounds")[2:] == near([10, 16])
    # The hands meet, so the cup is never afloat.
    assert watch(made, f"min({in_a_hand('kid')}, {in_a_hand('pal')})", 300).max() < 1
    assert at_end(made, ANGLES) == near(np.zeros(13))


@pytest.mark.parametrize(("on", "bottom"), [(", on: box", -50), ("", 0)])
def test_what_is_put_down_stands_on_the_top_and_stays(on, bottom):
    more = CUP % "30, -60" + "rect box((60, 50), at: (-200, -25));"
    made = acting(f"take(kid, cup); put(kid, cup{on}); jump(kid, 90); nop(0.1s);", STANDING, more=more)
    x, y, width, height = at_end(made, "cup.bounds")
    assert y + height == near(bottom) and (width, height) == near([10, 16])
    assert (-230 <= x <= -180) if on else (0 < x < 70)


@pytest.mark.parametrize(("on", "top"), [(", on: box", -30), ("", 0)])
@pytest.mark.parametrize("own", ["", ", drawn: front", ", scale: (-1, 1)"])
def test_it_sits_and_gets_up_as_it_was(on, top, own):
    members = f"sit(kid{on}, over: 3s); nop(1s); stand(kid); nop(0.1s);"
    made = acting(members, STANDING + own, more="rect box((60, 30), at: (150, -15));")
    x, y = probe(made, "(kid.left_hip.world + kid.right_hip.world) / 2", 3.5)
    assert top - 15 < y < top and (not on or 120 < x < 180)
    assert np.array(at_end(made, FEET))[:, 1] == near([-5, -5])
    assert np.array(probe(made, FEET, 3.5))[:, 1].max() < -4.5
    assert at_end(made, "[kid.left_knee.angle, kid.root.y]") == near([0, 94])


def test_one_that_sits_gets_up_to_walk():
    made = acting("sit(kid, over: 0s); walk(kid, 60); nop(0.1s);")
    assert at_end(made, ANGLES) == near(np.zeros(13))
    smoothly(made, PLACES)


def test_relax_lowers_the_arms_for_good_and_only_once():
    made = acting("relax(kid); nop(0.3s); relax(kid); wave(kid); nop(0.1s);")
    assert probe(made, "kid.left_hand.world.x", 0.8) < 95
    assert at_end(made, ANGLES) == near(probe(made, ANGLES, 0.8))


def test_a_mood_replaces_the_last_and_calm_is_as_drawn():
    sad = at_end(acting('feel(kid, "sad"); nop(0.1s);'), PLACES)
    assert sad[2][1] > 43 + 3
    assert at_end(acting('feel(kid, "happy"); feel(kid, "sad", over: 0s); nop(0.1s);'), PLACES) == near(sad)
    calm = acting('feel(kid, "cross"); feel(kid, "calm"); cycle() { feel(kid, "sad"); } nop(0.1s);')
    assert at_end(calm, PLACES) == near(probe(calm, PLACES, 0))
    smoothly(calm, PLACES, 2)


def test_it_looks_up_and_down_and_ahead_again():
    made = acting("look(kid, (160, -200)); look(kid, (160, 300)); look(kid); nop(0.1s);")
    up, down, ahead = probe(made, "kid.neck.world_angle", 0.4, 0.8, 1.25)
    assert up < -0.3 and down > 0.3 and ahead == near(0)


@pytest.mark.parametrize(("target", "side"), [((300, -50), "left"), ((-200, 120), "right")])
def test_it_points_straight_at_the_target_with_the_nearer_hand(target, side):
    made = acting(f"point(kid, {target});")
    shoulder, hand = np.array(probe(made, f"[kid.{side}_shoulder.world, kid.{side}_hand.world]", 0.8)) @ [
        1,
        1j,
    ]
    assert abs(np.angle((hand - shoulder) / (complex(*target) - shoulder))) < 0.03


def every_motion(folder, skeleton):
    more = (
        CUP % "500, 100"
        + "rect box((160, 60), at: (-300, 200));"
        + f'puppet pal(skeleton: "{skeleton}", x: 900);'
    )
    return acting(EVERY_MOTION, skeleton=folder / skeleton, more=more)


@pytest.mark.parametrize(("drawing", "lacks"), [("char1", 0), ("char2", 0), ("char5", 0), ("char6", 2)])
def test_every_motion_suits_six_arms_and_four_legs(shared_data, drawing, lacks):
    made = every_motion(shared_data / "drawings" / drawing, "char_cfg.yaml")
    assert np.isfinite(watch(made, "[kid.neck.world, cup.world]", 200)).all()
    assert len(warnings(made)) == lacks and all("has no arm" in each.message for each in warnings(made))


@pytest.mark.parametrize(
    ("joints", "lacks"),
    [
        (["blob"], {"arm", "leg", "head"}),
        (["root", "left_hip", "left_foot"], {"arm", "head"}),
        (["root", "neck", "left_shoulder", "left_elbow"], {"leg"}),
    ],
)
def test_a_figure_that_lacks_a_limb_does_what_it_can_and_warns_once(tmp_path, joints, lacks):
    rows = [
        f"- {{name: {name}, parent: {parent}, loc: [{60 + 5 * n}, {20 + 40 * n}]}}"
        for n, (parent, name) in enumerate(zip(["null", *joints], joints, strict=False))
    ]
    (tmp_path / "few.yaml").write_text("\n".join(["skeleton:", *rows]))
    made = every_motion(tmp_path, "few.yaml")
    assert np.isfinite(watch(made, f"kid.{joints[-1]}.world")).all()
    found = [each.message.split()[3].strip(",") for each in warnings(made) if "kid" in each.message]
    assert sorted(found) == sorted(lacks)


def test_seeking_gives_what_playing_does():
    head = 'import "gaffe:motions"; puppet kid("kid.svg", skeleton: "kid.yaml", height: 70, at: (40, 90));'
    members = "set(kid.neck, spring: 0.3); run(kid, 50, halt: false); take(kid, cup); sit(kid);"
    played, sought = (film(members, head + CUP % "120, 80", (160, 100), STOCK) for _ in range(2))
    times = moments(played, 8)
    forwards = [played.at(each) for each in times]
    assert all(
        (sought.at(each) == frame).all() for each, frame in zip(times[::-1], forwards[::-1], strict=True)
    )


def test_a_spawned_figure_moves_its_own_joints():
    head = 'import "gaffe:motions"; var x = 0; actor one() { puppet kid(skeleton: "kid.yaml"); pipe() { walk(kid, 60, over: 1s); set(x, kid.left_foot.world.x); } }'
    assert probe(film("spawn(one()); nop(2s);", head, folder=STOCK), "x", 1.5) == near(133)


def test_the_shadow_stays_on_the_ground_and_shrinks_in_a_jump():
    made = gaffe.loads(
        'import "gaffe:motions"; background = "white";'
        'puppet kid("kid.svg", skeleton: "kid.yaml", height: 100, at: (60, 180), ground_shadow: true);'
        'anime("a", 120, 200) { jump(kid, height: 70); }',
        STOCK,
    )
    standing, aloft = (255 - made.at(time)[180, :, 0].astype(int) for time in (0, 0.65))
    assert 0 < (aloft > 3).sum() < 0.7 * (standing > 3).sum()
    assert made.at(0.65)[179, 60, 0] < 240 and (made.at(0.65)[120:170] == 255).all()


@pytest.mark.parametrize(
    "members", ["relax(kid); wave(kid);", "wave(kid); sit(kid);", "walk(kid); relax(kid);"]
)
@pytest.mark.parametrize("compound", ["thread", "loop"])
def test_a_result_that_settles_under_another_motion_makes_no_jump(members, compound):
    made = acting(f"{compound}() {{ {members} }} nop(0.4s);", STANDING)
    smoothly(made, "[kid.left_shoulder.angle, kid.left_elbow.angle]", 0.3)
    if "wave" in members:
        assert probe(made, "kid.left_hand.world.y - kid.left_shoulder.world.y", 1.2) < -8


def test_a_take_at_a_cut_brings_the_thing_and_leaves_the_figure():
    made = acting("take(kid, cup, over: 0s); nop(0.1s);", STANDING, more=CUP % "-900, -400")
    assert at_end(made, "[kid.at, kid.scale]") == near([[0, 0], [1, 1]])
    assert at_end(made, in_a_hand("kid")) < 1e-6


@pytest.mark.parametrize("verb", ["give(kid, cup, pal);", "put(kid, cup);"])
def test_one_seen_from_the_front_changes_hands_and_does_not_reach_across_itself(verb):
    members = f"take(kid, cup, over: 0s); turn(kid, left, over: 0s); {verb} nop(0.1s);"
    made = acting(members, STANDING + ", drawn: front", more=CUP % "0, 0" + PAL % ("-200, 0", 1))
    left, right = watch(
        made, "[distance(cup.world, kid.left_hand.world), distance(cup.world, kid.right_hand.world)]"
    ).T
    assert left[0] < 1e-6 and (right < 1e-6).any()
    assert watch(made, "kid.left_hand.world.x - kid.torso.world.x").min() > -5
    smoothly(made, "cup.world")
