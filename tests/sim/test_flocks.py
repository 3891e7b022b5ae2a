from functools import cache

import numpy as np
import pytest
from support import RED, box_of, errors, film, marked, near, probe, script

FISH = 'actor fish(length = 20) { ellipse body((length, length / 3), fill: "red"); }'
TIMES = np.arange(240) / 24


@cache
def swim(nodes, count):
    """Places and angles of the flock `f`: a row for each of TIMES."""
    made = film("nop(11s);", FISH + nodes, (800, 500))
    each = ", ".join(f"f[{i}].world.x, f[{i}].world.y, f[{i}].angle" for i in range(count))
    x, y, angles = np.array(probe(made, f"[{each}]", *TIMES.round(6)), float).reshape(-1, count, 3).T
    return (x + 1j * y).T, angles.T


def school():
    return swim("flock f(fish(), count: 20, speed: 100, wander: 0.2);", 20)


def gaps(places):
    return np.sort(np.abs(places[:, :, None] - places[:, None]), axis=2)[:, :, 1:]


def test_members_face_their_way_at_their_speed():
    places, angles = school()
    steps = np.diff(places, axis=0) * 24
    assert np.abs(np.angle(steps * np.exp(-1j * (angles[1:] + angles[:-1]) / 2))).max() < 0.05
    assert np.median(abs(steps)) == pytest.approx(100, rel=0.1)


def test_turns_are_smooth():
    turns = np.diff(school()[1], axis=0)
    assert abs(turns).max() <= 6 / 24 + 1e-4
    assert np.corrcoef(turns[1:].ravel(), turns[:-1].ravel())[0, 1] > 0.9


def test_they_group_and_keep_apart():
    places, angles = school()
    assert np.median(abs(np.exp(1j * angles[120:]).mean(axis=1))) > 0.75
    assert 12 < np.median(gaps(places[120:])[:, :, 0]) < 40
    loners = swim("flock f(fish(), count: 20, speed: 100, wander: 1);", 20)[0]
    assert gaps(places[120:]).mean() < 0.6 * gaps(loners[120:]).mean()


@pytest.mark.parametrize("speed", [60, 400])
def test_they_stay_in_a_round_pond_and_a_turned_tank(speed):
    flock = f"flock f(fish(), count: 8, speed: {speed}, bounds: pond, flee: pond);"
    own = swim("ellipse pond((400, 200), at: (300, 200));" + flock, 8)[0] - (300 + 200j)
    assert np.hypot(own.real / 200, own.imag / 100).max() < 1.02
    own = (swim("rect pond((400, 200), at: (300, 200), angle: 1);" + flock, 8)[0] - (300 + 200j)) / np.exp(1j)
    assert max(abs(own.real).max() / 200, abs(own.imag).max() / 100) < 1.02


def test_they_chase_and_flee_a_node_from_inside_a_moved_group():
    def distances(urge):
        nodes = f"circle bait(3, at: (400, 250)); group g(at: (90, 40), angle: 1) {{ flock f(fish(), count: 6, {urge}: bait); }}"
        return abs(swim(nodes, 6)[0][120:] - (400 + 250j))

    assert distances("chase").mean() < 45
    assert distances("flee").min() > 55


def test_a_hunter_catches_a_member_that_is_not_removed():
    nodes = "flock prey(fish(), count: 2, speed: 0); flock f(fish(), count: 1, speed: 200, chase: prey);"
    for gone in (0, 1):
        made = film(f"remove(prey[{gone}]); nop(9s);", FISH + nodes, (800, 500))
        assert min(probe(made, f"distance(f[0].at, prey[{1 - gone}].at)", *(TIMES[100:200].round(6)))) < 20


def test_operations_lie_on_top():
    places = [
        probe(film(members, FISH + "flock f(fish());"), "f[3].y", 1)
        for members in ("nop(1s);", "move(f[3], 0, 7, over: 1s);")
    ]
    assert places[1] - places[0] == near(7)


def test_a_flock_in_a_spawned_actor_starts_at_its_place():
    head = FISH + "actor shoal() { flock f(fish(), count: 1, at: (0, 0), speed: 0); }"
    left, top, right, bottom = box_of(film("spawn(shoal(), at: (60, 120)); nop(1s);", head).at(0.5), RED)
    assert [(left + right) / 2, (top + bottom) / 2] == near([60, 120], 1)


@pytest.mark.parametrize(
    "arguments",
    ["count: 0", "count: 1", "speed: 0", "scale: 0", "bounds: dot", "speed: 999999999", "chase: none"],
)
def test_odd_flocks_stay_finite(arguments):
    made = film(
        "nop(1s);",
        f"circle dot(0); flock none(circle(1), count: 0); flock f(circle(0), {arguments}); group g() {{ flock h(circle(2), flee: f); }}",
    )
    assert np.isfinite(probe(made, "g.bounds", 1)).all()
    made.at(1)


@pytest.mark.parametrize(
    ("arguments", "message", "place"),
    [
        ("count: 20001", "limit of 20,000", "20001"),
        ("chase: f", "cannot be `f`", "f"),
        ("bounds: camera", "cannot be", "camera"),
    ],
)
def test_bad_input(arguments, message, place):
    (error,) = errors(script("nop(1s);", f"flock f(circle(1), {arguments});"))
    assert message in error.message
    assert marked(error) == place


def test_speed_can_be_animated():
    made = film("to(f, speed: 0, over: 0.5s); nop(4s);", "flock f(circle(3));")
    assert probe(made, "f.speed", 0.25) == near(40)
    assert np.ptp(probe(made, "f[0].x", 3, 4)) < 0.01
