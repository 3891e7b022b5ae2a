import numpy as np
import pytest
from directing_kit import SHAPES, directed
from support import near, probe

import gaffe

SHOWN = "[tall.visible, wide.visible]"
AT_HOME = (1280, 720)


def is_empty(picture):
    return (picture == 255).all()


def test_only_the_cast_shows_and_only_in_that_scene(figures):
    casts = ["cast: [tall]", "cast: [wide]", "cast: []", ""]
    made = directed(figures, "".join(f"scene({cast}) {{ nop(1s); }}" for cast in casts))
    assert probe(made, SHOWN, 0, 1, 2, 3) == [[True, False], [False, True], [False, False], [True, True]]


def test_one_that_the_script_hid_stays_hidden_until_it_is_cast(figures):
    made = directed(
        figures,
        "hide(wide); scene(cast: [tall]) { nop(1s); } scene() { nop(1s); } scene(cast: [wide]) { nop(1s); }",
    )
    assert probe(made, "wide.visible", 0, 1, 2) == [False, False, True]


@pytest.mark.parametrize("drawn", ["right", "front"])
def test_no_pose_leaks_across_a_cut(figures, drawn):
    acts = 'take(al, cup); feel(al, "sad"); turn(al, left); look(al, wide); rotate(al.neck, 1, over: 1f); sit(al);'
    frame = "set(al, at: (0, 0)); set(cup, at: (60, -150)); view(al); nop(1s);"
    more = f'puppet al("tall.svg", skeleton: "tall.yaml", height: 300, drawn: {drawn}); rect cup(20);'
    made = directed(
        figures, f"scene(cast: [al]) {{ {frame} {acts} }} scene(cast: [al]) {{ {frame} }}", more=more
    )
    assert np.array_equal(made.at(0), made.at(made.duration - 0.5))


def test_the_cast_keeps_its_place_and_size(figures):
    made = directed(figures, "set(tall, x: 7, scale: 0.5); turn(tall); scene(cast: [tall]) { nop(1s); }")
    assert probe(made, "[tall.at, tall.scale]", 1) == near([[7, 550], [0.5, 0.5]])


def test_a_cast_of_other_things_is_refused(figures):
    with pytest.raises(gaffe.ScriptError, match="`cup` is not a puppet"):
        directed(figures, "scene(cast: [cup]) { nop(1s); }", more="rect cup(5);")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("who", "side", "other"), [("tall", "left", "right"), ("wide", "right", "left")])
def test_entrances_and_exits_happen_just_outside_the_frame(figures, shape, who, side, other):
    members = f"view([tall, wide]); nop(1s); enter({who}, from: {side}, to: (640, 550), over: 4s); exit({who}, {other}, over: 4s); nop(1s);"
    made = directed(figures, f"scene(cast: [{who}]) {{ {members} }}", SHAPES[shape])
    assert [is_empty(made.at(time)) for time in (0, 1, 2.6, 5, 6.4, 8.99, 9.5)] == [1, 1, 0, 0, 0, 1, 1]
    assert probe(made, f"{who}.at", 5) == near([640, 550], 1e-3)
    assert probe(made, f"{who}.scale.x", 3) * (1 if side == "left" else -1) > 0
    assert probe(made, f"{who}.visible", 0.5, 1, 9.5) == [False, True, False]


def test_only_a_first_motion_hides_its_figure(figures):
    members = 'feel(wide, "sad", over: 0s); nod(tall); exit(tall); comes(wide); enter(tall);'
    made = directed(figures, members, AT_HOME, "action comes(who) { enter(who, right); }")
    assert probe(made, SHOWN, 0.1, made.duration) == [[True, False], [True, True]]
    assert probe(made, "wide.at", made.duration) == near([850, 550], 1e-3)


def test_one_stops_in_front_of_another_and_is_back_in_the_next_scene(figures):
    made = directed(
        figures,
        "scene() { enter(tall, to: wide, over: 1s); exit(tall, left, over: 1s); } scene() { nop(1s); }",
        AT_HOME,
    )
    assert 430 < probe(made, "tall.x", 1) < 750
    assert probe(made, SHOWN, 2.5) == [True, True]


def test_the_cast_starts_at_ease(figures):
    arms = "[tall.left_shoulder.angle, tall.right_elbow.angle]"
    cast, relaxed = (
        probe(directed(figures, members), arms, 0)
        for members in ("scene(cast: [tall]) { nop(1s); }", "relax(tall, over: 0s); nop(1s);")
    )
    assert cast == near(relaxed) and cast[0] > 0.1


def stubby(folder):
    """The tall figure with legs of a quarter their length, and a head that is 260 wide."""
    art = (folder / "tall.svg").read_text().replace("V390", "V290")
    (folder / "stubby.svg").write_text(
        art.replace('circle cx="200" cy="112" r="30"', 'ellipse cx="200" cy="82" rx="130" ry="60"')
    )
    (folder / "stubby.yaml").write_text(
        (folder / "tall.yaml").read_text().replace("320]", "270]").replace("380]", "285]")
    )
    return 'puppet al("stubby.svg", skeleton: "stubby.yaml", height: 268, at: (-170, 550));'


def test_short_legs_get_to_a_place_in_good_time(figures):
    assert directed(figures, "walk(al, to: (430, 550));", more=stubby(figures)).duration < 6


@pytest.mark.parametrize("members", ["walk(al, to: tall);", "take(al, cup, over: 0s); give(al, cup, tall);"])
def test_a_large_head_keeps_its_distance(figures, members):
    made = directed(figures, members + " nop(1s);", more=stubby(figures) + "rect cup(9);")
    assert 130 + 30 < probe(made, "tall.x - al.x", made.duration) < 400
