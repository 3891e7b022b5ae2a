import math
from fractions import Fraction

import numpy as np
import pytest
from sim.sim_kit import particles
from support import BLUE, RED, WHITE, box_of, errors, film, flat, marked, near, pixel, probe, save, script


def emitter(arguments, members="nop(4s);", picture='rect(4, fill: "white")'):
    return film(members, f"emitter e({picture}, {arguments});")


def test_count_is_rate_times_life():
    assert probe(emitter("rate: 100, life: 2s"), "e.count", 0, 0.5, 1, 3) == [0, 50, 100, 199]


def test_an_animated_rate_gives_its_integral():
    made = emitter("life: 9s", "to(e, rate: 600, over: 2s); set(e, rate: 0); nop(1s);")
    assert probe(made, "e.count", 3) == near(600, 3)


def test_bursts_add_up_and_die():
    made = emitter("life: 1s", "burst(e, 10); burst(e, 5); nop(0.501s); burst(e, 7); nop(2s);")
    assert probe(made, "e.count", 0, 0.501, 0.9, 1, 1.6) == [15, 22, 22, 7, 0]


def test_each_burst_keeps_its_place_and_tint():
    members = (
        'set(e, at: (50, 50), tint: "red"); burst(e, 1); set(e, at: (150, 50), tint: "blue"); burst(e, 1);'
    )
    picture = emitter("speed: 0, size: 20", members + "move(e, 0, 90, over: 1s);").at(0.5)
    assert (box_of(picture, RED), box_of(picture, BLUE)) == (
        near([40, 40, 60, 60], 1),
        near([140, 40, 160, 60], 1),
    )


@pytest.mark.parametrize("time", [0.5, 0.7031])
def test_flight_is_a_parabola_even_between_ticks(time):
    made = emitter("at: (10, 20), speed: 100, direction: -30deg, gravity: 200", "burst(e, 1); nop(1s);")
    expected = 10 + 20j + 100 * np.exp(-1j * math.pi / 6) * time + 100j * time**2
    assert particles(made, time).places == pytest.approx([expected])


def test_drag_and_a_changing_gravity_agree_with_small_steps():
    members = "burst(e, 1); nop(0.5s); set(e, gravity: (-300, 0)); nop(1s);"
    place, velocity, step = 0j, 100 + 0j, 1e-5
    for number in range(100_000):
        velocity += ((200j if number < 50_000 else -300) - 2 * velocity) * step
        place += velocity * step
    made = emitter("life: 2s, direction: 0, gravity: 200, drag: 2", members)
    assert particles(made, 1).places == pytest.approx([place], abs=0.01)


def test_births_lie_evenly_along_a_fast_way():
    made = emitter("rate: 1000, speed: 0, life: 2s", "move(e, 3000, 0, over: 1s);")
    assert particles(made, 1).places.real == near(np.arange(1000) * 3)


def test_a_jump_leaves_no_trail():
    made = emitter("rate: 1000, speed: 0", "nop(0.1s); set(e, x: 500); nop(1s);")
    assert set(particles(made, 0.2).places.real.round()) == {0, 500}


def test_ranges_are_even_and_the_fan_turns_with_the_emitter():
    made = emitter(
        "speed: 50..150, direction: 0, spread: 40deg, angle: 90deg, life: 2s", "burst(e, 4000); nop(2s);"
    )
    places = particles(made, 1).places
    assert np.quantile(abs(places), [0, 0.25, 0.5, 1]) == near([50, 75, 100, 150], 3)
    assert np.quantile(np.angle(places, deg=True), [0, 0.25, 0.5, 1]) == near([70, 80, 90, 110], 1.5)


def test_lists_are_curves_over_age():
    arguments = 'life: 2s, size: [10, 30, 0], opacity: [1, 0], tint: ["red", "blue"], spin: 1'
    seen = particles(emitter(arguments, "burst(e, 1); nop(2s);", "rect(4)"), 0.5)
    assert seen.spans == pytest.approx([20 * np.exp(0.5j)])
    assert seen.tints[0] == near(np.array([0.75, 0, 0.25, 1]) * 0.75)


def test_ranges_and_lists_inbetween_and_read_as_their_mean():
    made = emitter("drag: 0..100, opacity: [1, 0]", "to(e, drag: 200..300, opacity: 0, over: 1s); nop(1s);")
    assert probe(made, "[e.drag, e.opacity, (e.drag * (1, 2)).y]", 0.5) == near([150, 0.25, 300])


@pytest.mark.parametrize("spline", ["true", "false"])
def test_keys_open_a_range_and_blend_unequal_lists(spline):
    keys = f'keys(e, spline: {spline}) {{ at(1s, speed: 0..200, tint: ["blue", "red", "red"]); }}'
    made = emitter(
        'speed: 100, life: 9s, tint: ["red", "blue"]',
        f"thread() {{ {keys} pipe() {{ nop(0.5s); burst(e, 999); }} }} nop(1s);",
    )
    assert particles(made, 0.5).tints[0] == near([0.5, 0, 0.5, 1])
    assert np.quantile(abs(particles(made, 1.5).places), [0, 1]) == near([50, 150], 1)


def test_opacity_fades_those_that_live():
    made = emitter("life: 2s", "burst(e, 1); to(e, opacity: 0, over: 1s);")
    assert particles(made, 0.25).tints[0] == near([0.75] * 4)


def test_particles_add_to_each_other():
    head = 'background = "black"; emitter e(rect(20, fill: "#400000"), at: (50, 50), speed: 0, blend: add);'
    assert pixel(film("burst(e, 3); nop(1s);", head).at(0), 50, 50) == (192, 0, 0, 255)


def test_a_file_is_centred(tmp_path):
    save(tmp_path / "dot.png", flat(8, 4, RED))
    made = film("burst(e, 1); nop(1s);", 'emitter e("dot.png", at: (50, 50), speed: 0);', folder=tmp_path)
    assert box_of(made.at(0), RED) == (46, 48, 54, 52)


@pytest.mark.parametrize(
    "node",
    [
        'circle model(20, fill: "red", stroke: "blue", stroke_width: 6, at: (50, 50));',
        'circle model(30, fill: radial(["red", "none"], focus: (20, 20)), at: (50, 50));',
        'rect model((60, 30), fill: linear(["red", "#00f8"]), angle: 30deg, opacity: 0.5, at: (50, 50));',
        'group model(at: (50, 50)) { rect a(20, x: 10, fill: "red"); rect b(20, z: -1, fill: "blue"); text c("A", y: 20); }',
    ],
)
def test_a_particle_looks_like_its_node(node):
    picture = (
        film("burst(e, 1); nop(1s);", f"{node} emitter e(model, at: (150, 50), speed: 0);").at(0).astype(int)
    )
    assert (picture[:, :100] != WHITE).any()
    assert np.abs(picture[:100, :100] - picture[:100, 100:]).mean() < 1.2


def test_draws_follow_the_seed_and_the_name_only():
    def places(head):
        return particles(film("burst(e, 9); nop(1s);", head + "emitter e(circle(1));"), 0.5).places.tolist()

    assert places("") == places("emitter other(circle(1), rate: 50, visible: false);") != places("seed = 1;")


def test_an_emitter_in_a_spawned_actor():
    head = 'actor pop() { emitter e(rect(10, fill: "red"), speed: 0); burst(e, 1); }'
    picture = film("spawn(pop(), at: (20, 20)); spawn(pop(), at: (80, 60)); nop(1s);", head).at(
        Fraction(1, 2)
    )
    assert box_of(picture, RED) == near([15, 15, 85, 65], 1)


@pytest.mark.parametrize(
    ("head", "members", "message", "place"),
    [
        ("emitter e(circle(1), rate: 999999999);", "", "limit of 200,000", "999999999"),
        (
            "emitter e(circle(1));",
            "burst(e, 150000); burst(e, 60000);",
            "limit of 200,000",
            "burst(e, 60000)",
        ),
        ("circle e(1);", "burst(e, 1);", "not an emitter", "e"),
        ("emitter e(circle(1), life: 2);", "", "takes a time or a range", "2"),
        ("emitter e(circle(1), size: []);", "", "from 1 to 61 values", "[]"),
        ("emitter e(circle(1), life: -3s..9s);", "", "cannot be negative", "-3s..9s"),
        ("emitter e(circle(1), opacity: [2, 0, 0]);", "", "from 0 to 1", "[2, 0, 0]"),
        ("emitter e(circle(1), count: 5);", "", "can only be read", "5"),
        ("emitter e(e);", "", "cannot be a particle", "e"),
        ("emitter e(light(), rate: 9);", "", "cannot be a particle", "light()"),
    ],
)
def test_bad_input(head, members, message, place):
    (error,) = errors(script(members + "nop(0.2s);", head))
    assert message in error.message
    assert marked(error).rstrip(";") == place
