import math
import pickle

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import jn_zeros
from sim.sim_kit import display_list
from support import BLUE, RED, box_of, errors, film, flat, near, probe, save, script

from gaffe._display.digest import digest
from gaffe._sim import cloths, ropes


@pytest.fixture
def folder(tmp_path):
    picture = flat(80, 40, RED)
    picture[:, 40:] = BLUE
    return save(tmp_path / "flag.png", picture).parent


@pytest.mark.parametrize("first_length", [300, 210])
def test_a_rope_hangs_in_a_catenary(first_length):
    rope = ropes.hung(0, [-100, 100], first_length, 1000j, 0j)
    for tick in range(1, 1200):
        rope = ropes.stepped(rope, tick / 120, [-100, 100], 300, 1, 1000j, 0j)
    a = brentq(lambda a: 2 * a * math.sinh(100 / a) - 300, 10, 1000)
    x, y = rope.points
    assert y == near(a * (math.cosh(100 / a) - np.cosh(x / a)), 1)


def test_a_rope_starts_at_rest():
    made = film("nop(2s);", "rope r(from: (0, 0), to: (150, 60), length: 260);")
    assert probe(made, "r.bounds", 0, 0.1, 0.3, 2) == near([probe(made, "r.bounds", 2)] * 4, 1.5)


def test_a_hanging_rope_swings_with_the_period_of_a_chain():
    made = film("move(r, 10, 0, over: 0.7s, ease: in_out); nop(6s);", "rope r(length: 200);")
    times = np.arange(150, 600) / 100
    swing = np.array(probe(made, "r.end.x", *times)) - 10
    crossings = times[1:][np.diff(np.sign(swing)) != 0]
    assert 2 * np.diff(crossings).mean() == pytest.approx(
        4 * math.pi / jn_zeros(0, 1)[0] * math.sqrt(0.2), rel=0.05
    )


def test_a_node_is_bound_to_the_end_inside_a_group():
    head = "circle hook(1, at: (50, 20)); group g(at: (9, 9), scale: 2) { rope r(from: hook, length: 40); circle bob(3, at: r.end); }"
    made = film("move(hook, 60, 0, over: 0.5s); nop(9s);", head)
    assert probe(made, "[bob.world.x, bob.world.y]", 0, 9) == near([[50, 100], [110, 100]], 1)


def test_an_end_inbetweens_from_a_point_to_a_node():
    made = film("to(r, to: hook, over: 1s);", "circle hook(1, at: (100, 80)); rope r(to: (100, 0));")
    assert probe(made, "[r.to.y, r.end.y, r.length]", 0.5) == near([40, 40, 110])


def test_a_softer_rope_hangs_lower_and_wind_blows_it_aside():
    made = film("nop(9s);", "rope a(); rope b(stiffness: 0.5); rope c(wind: -300);")
    stiff, soft, blown = probe(made, "[a.end.y, b.end.y, c.end.x]", 9)
    assert 100 < stiff < 101.5 < 105 < soft
    assert -60 < blown < -15


def test_a_rope_in_a_spawned_actor_is_drawn_between_its_own_nodes():
    head = 'actor line() { group a(); group b(x: 60); rope r(from: a, to: b, length: 50, gravity: 0, stroke: "red", stroke_width: 4); }'
    assert box_of(film("spawn(line(), at: (20, 50)); nop(1s);", head).at(0.5), RED) == near(
        [18, 48, 82, 52], 1
    )


@pytest.mark.parametrize(
    "place", ["at: (100, 50)", "pins: [(60, 30), (140, 30)]", "at: (100, 50), pins: [(60, 30), (140, 30)]"]
)
def test_a_flat_cloth_is_its_picture(folder, place):
    picture = film("nop(1s);", f'cloth c("flag.png", gravity: 0, {place});', folder=folder).at(0.5)
    assert [box_of(picture, RED), box_of(picture, BLUE)] == near([[60, 30, 100, 70], [100, 30, 140, 70]], 1)


def test_a_flag_droops_then_flies_and_flutters(folder):
    head = 'cloth c("flag.png", size: (160, 80), pins: [(20, 20), (20, 100)]);'
    made = film("nop(1s); set(c, wind: 500); nop(4s);", head, folder=folder)
    assert probe(made, "c.bounds[3]", 0.9) > 150
    flying = np.array(probe(made, "c.bounds", *np.arange(40, 50) / 10))
    assert flying[:, 2].min() > 130
    assert flying[:, 3].max() < 135
    assert np.ptp(flying[:, 3]) > 3
    blues = display_list(made, 5).items[0].bitmap.pixels[:, 40:, 2]
    assert blues.min() < 220 < 250 < blues.max()


def test_a_cloth_falls_when_its_pins_are_taken_away(folder):
    made = film("nop(1s); set(c, pins: []); nop(1s);", 'cloth c("flag.png", at: (100, 20));', folder=folder)
    assert probe(made, "c.bounds[1]", 0.9) == near(0, 0.5)
    assert probe(made, "c.bounds[1]", 2) > 100


@pytest.mark.parametrize(("stiffness", "size"), [(0, 200), (1, 0.01)])
def test_abuse_leaves_them_finite_and_they_calm_down(stiffness, size):
    random = np.random.default_rng(0)
    pins = [0j, size / 2 * 1j]
    rope, cloth = ropes.hung(0, pins, size, 1000j, 0j), cloths.fitted(0, size, size / 2 * 1j, pins)
    footprints = []
    for tick in range(1, 1100):
        wild = random.normal(size=(4, 2)) @ (1, 1j) * 10 ** random.uniform(0, 11, 4)
        *ends, gravity, wind = wild.tolist() if tick < 200 else [*pins, 5j * size, 0j]
        rope = ropes.stepped(rope, tick / 120, ends, size, stiffness, gravity, wind)
        cloth = cloths.stepped(cloth, tick / 120, ends, stiffness, gravity, wind)
        if tick % 500 == 0:
            footprints.append(len(pickle.dumps((rope, cloth))))
    assert footprints[0] == footprints[1]
    for web in (rope, cloth.web):
        assert abs(web.points).max() < 12 * size
        assert abs(web.velocities).mean() < size


def test_seeking_equals_playing_at_any_rate(folder):
    head = """circle hook(2, at: (50, 30));
        rope r(from: hook, wind: 100); cloth c("flag.png", x: hook.x, y: 60, wind: 200);
        emitter e(circle(2), at: r.end, rate: 77, life: 0.1s..0.6s, gravity: hook.x);
        flock f(circle(3), chase: hook); flock g(circle(2), flee: f);"""
    found = set()
    for fps in (1, 15, 144):
        made = film("move(hook, 80, 0, over: 0.303s); burst(e, 9); nop(1s);", head, folder=folder)
        for frame in range(fps // 2):
            display_list(made, f"{frame}/{fps}")
        found.add(digest(display_list(made, 0.5)))
    display_list(made, 0.1)
    assert found == {digest(display_list(made, 0.5))}


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ("rope r(from: camera);", "no place to tie to"),
        ("rope r(stiffness: 50);", "from 0 to 1"),
        ("rope r(to: bob); circle bob(1, at: r.end);", "in a circle"),
        ("rope r(to: r.end);", "in a circle"),
        ('cloth c("missing.png");', "missing.png"),
    ],
)
def test_bad_input(head, message):
    assert message in errors(script("nop(0.1s);", head))[0].message


def test_a_spawned_actor_ties_an_outer_rope_to_itself():
    made = film("spawn(hook(), at: (70, 30)); nop(1s);", "rope r(); actor hook() { set(r, to: self); }")
    assert probe(made, "[r.end.x, r.end.y]", 0.5) == near([70, 30])
