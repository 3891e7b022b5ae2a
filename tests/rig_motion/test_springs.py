import numpy as np
import pytest
from support import film, near, probe

import gaffe
from gaffe._stage.schedule.ticks import needs_ticks

TURN = "rotate(base, 1, over: 0.3s); nop(9s);"
TIMES = [n / 20 for n in range(60)]


def tail(spring=0.4, around=""):
    return f"""puppet pet(at: (100, 100){around}) {{ joint base(0, 0) {{
      joint a(0, 0, spring: {spring}) {{ joint b(0, 30, spring: {spring}) {{ joint tip(0, 60); }} }} }} }}"""


@pytest.mark.parametrize("spring", [0.1, 0.4, 1])
def test_it_lags_a_turn_overshoots_and_comes_to_rest(spring):
    made = film(TURN, tail(spring))
    lag = np.array(probe(made, "a.angle", *TIMES))
    assert lag[0] == 0 and (lag[1:6] < 0).all() and lag[6:].max() > 0.01
    assert probe(made, "[a.angle, b.angle]", 8) == near([0, 0], 0)


def test_a_floppier_spring_lags_more():
    lags = [-min(probe(film(TURN, tail(spring)), "a.angle", *TIMES[:8])) for spring in (0, 0.01, 0.2, 0.9)]
    assert lags[0] == 0 and lags == sorted(set(lags))


def test_it_trails_behind_travel_and_mirrors_exactly():
    right = film("move(pet, 200, 0, over: 1s);", tail())
    left = film("move(pet, -200, 0, over: 1s);", tail(around=", scale: (-1, 1)"))
    assert max(probe(right, "tip.world.x - pet.x", *TIMES[1:20])) < -5
    assert probe(left, "b.angle", *TIMES[:20]) == near(probe(right, "b.angle", *TIMES[:20]))


def test_a_joint_with_no_joint_beyond_swings_its_rider():
    made = film("move(ear, 100, 0, over: 1s);", "joint ear(50, 50, spring: 0.5) { circle lobe(5, y: 30); }")
    assert probe(made, "lobe.world.x - ear.x", 0.5) < -3


@pytest.mark.parametrize(
    "cut",
    ["set(pet, x: 5000);", "set(pet, scale: (-1, 1));", "set(pet, scale: 0); nop(0.1s); set(pet, scale: 1);"],
)
def test_a_cut_throws_nothing_about(cut):
    assert probe(film(f"nop(0.2s); {cut} nop(1s);", tail()), "a.angle", *TIMES[:20]) == near([0] * 20)


def test_it_stays_bounded_in_wild_motion():
    made = film("thread(1s) { rotate(base, 90000deg); shake(pet, 1e9); scale(pet, -3); } nop(12s);", tail(1))
    assert np.abs(probe(made, "[a.angle, b.angle]", *TIMES)).max() < np.pi / 2
    assert probe(made, "[a.angle, b.angle]", 12) == near([0, 0], 0)


def test_neither_seeking_nor_the_frame_rate_changes_it():
    played = probe(film(TURN, tail()), "b.angle", *TIMES[:11])[-1]
    assert probe(film(TURN, "fps = 7;" + tail()), "b.angle", 2, 0.5)[-1] == played != 0


def test_only_sprung_joints_are_simulated():
    assert needs_ticks(film(TURN, tail())._production.score)
    assert not needs_ticks(film(TURN, "joint base(0, 0, limits: 0..1);")._production.score)


def test_an_operation_gives_a_spring_to_a_joint_of_a_skeleton_file(tmp_path):
    (tmp_path / "pet.yaml").write_text(
        "skeleton:\n- {name: base, parent: null, loc: [0, 0]}\n"
        "- {name: a, parent: base, loc: [0, 0]}\n- {name: b, parent: a, loc: [0, 30]}\n"
        "- {name: tip, parent: b, loc: [0, 60]}\n"
    )
    head = 'puppet pet(skeleton: "pet.yaml", at: (100, 100));'
    made = film("for each in [a, b] { set(each, spring: 0.4); }" + TURN, head, folder=tmp_path)
    assert probe(made, "tip.world", *TIMES[:20]) == near(probe(film(TURN, tail()), "tip.world", *TIMES[:20]))


def test_a_program_cannot_give_a_spring_to_a_joint_that_the_script_leaves_stiff():
    show = film(TURN, "joint base(0, 0);").start()
    with pytest.raises(gaffe.ScriptError, match="without a spring"):
        show.set("base", spring=0.5)
        show.get("base.angle")
