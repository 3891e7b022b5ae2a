import gc

import pytest
from support import BLUE, RED, WHITE, box_of, errors, film, flat, marked, near, pixel, probe, save, script

RIPPLE = """
actor ripple(reach, color = "red") {
  circle ring(radius: time / 1s * reach, fill: color);
  cycle(1s, times: forever) { move(ring, 0, 10); }
}
"""


def test_a_spawned_actor_has_its_own_age_arguments_and_life():
    members = 'nop(1s); spawn(ripple(n), at: (50, 50), life: 2s); set(n, 99); spawn(ripple(5, "blue"), at: (150, 50)); nop(3s);'
    made = film(members, RIPPLE + "var n = 10;")
    assert box_of(made.at(0.5), RED) is None
    assert [box_of(made.at(2), color, 128) for color in (RED, BLUE)] == [(40, 40, 60, 60), (145, 45, 155, 55)]
    assert box_of(made.at(2.5), RED, 128) == (35, 45, 65, 75)
    assert box_of(made.at(3), RED) is None and box_of(made.at(3), BLUE)


def test_later_spawns_lie_in_front_though_rows_are_used_again():
    members = """spawn(rect(fill: "lime"), life: 1s); spawn(rect(fill: "red"), at: (50, 50)); nop(2s);
                 spawn(rect(fill: "blue"), at: (50, 50)); nop(1s);"""
    assert pixel(film(members, "").at(2.5), 50, 50) == BLUE


def test_each_spawn_draws_anew():
    head = "var sum = []; actor dot() { let r = random(0, 1); set(sum, sum + [r]); }"
    made = film("pipe(1s, times: 2) { for i in 0..2 { spawn(dot()); } }", head.replace("[];", "[0];"))
    assert len(set(probe(made, "sum", 2))) == 5


def test_remove_ends_a_node_with_its_handlers_and_motions_after_the_instants_that_follow():
    head = """var n = 0;
        actor bug() { rect body(at: (50, 50)); pipe(1s, times: forever) { set(n, n + 1); }
                      on signal("swat") { remove(self); set(n, n + 100); } }
        bug a();"""
    made = film('spawn(bug()); nop(1.5s); send("swat"); nop(1s); send("swat"); show(a); nop(1s);', head)
    assert probe(made, "n", 1.25, 3.5) == [4, 204]
    assert (made.at(3) == WHITE).all()


def test_firing_again_cancels_the_unfinished_run():
    made = film(
        'send("go"); nop(1s); send("go"); nop(5s);',
        'circle b(); on signal("go") { move(b, 40, 0, over: 4s); set(b, y: b.y + 1); }',
    )
    assert probe(made, "b.at", 1, 6) == [[10, 0], [50, 1]]


def test_a_handler_ends_with_its_scene_unless_that_ends_the_film():
    scene = (
        'scene s() { on signal("a") { set(n, n + 1); } pipe(1s, times: forever) { send("a"); } nop(1.5s); }'
    )
    assert probe(film(scene + 'nop(1s); send("a");', "var n = 0;"), "n", 9) == 2
    assert probe(film(scene, "var n = 0;"), "n", 9) == 10


@pytest.mark.parametrize(
    ("head", "members", "limit", "place"),
    [
        (
            'on signal("a") { send("b"); } on signal("b") { send("a"); }',
            'send("a"); nop(1s);',
            "1,000",
            "send(",
        ),
        (
            "actor cell() { { nop(1f); spawn(cell()); spawn(cell()); } }",
            "spawn(cell()); nop(9s);",
            "20,000",
            "spawn(cell())",
        ),
    ],
)
def test_runaways_meet_a_limit_with_the_place(head, members, limit, place):
    made = film(members, head)
    with pytest.raises(Exception, match=limit) as caught:
        probe(made, "1", 9)
    assert marked(caught.value.diagnostics[0]).startswith(place)


@pytest.fixture
def ring(tmp_path):
    picture = flat(60, 60, RED)
    picture[10:50, 10:50, 3] = 127
    save(tmp_path / "ring.png", picture)
    return tmp_path


@pytest.mark.parametrize(
    "shape",
    [
        'sprite ring("ring.png", angle: 90deg)',
        'circle ring(25, stroke: "red", stroke_width: 10)',
        'circle ring(5, stroke: "red", stroke_width: 2, scale: (5, -5))',
    ],
)
def test_a_ball_in_a_rings_hole_does_not_hit_it(ring, shape):
    made = film("move(b, 100, 0, over: 100s);", f"{shape}; circle b(5);", folder=ring)
    assert probe(made, "touching(b, ring)", 0, 13, 17, 33, 37) == [False, False, True, True, False]


@pytest.mark.parametrize("more", ["visible: false", "opacity: 0.4", 'fill: "#0006"'])
def test_what_is_not_half_opaque_touches_nothing(more):
    assert probe(film("", f"circle a(); circle b({more});"), "touching(a, b)", 0) is False


def test_a_hit_fires_on_the_tick_after_touching_begins_and_only_then():
    head = "var n = 0; var when = 0s; rect a(10, at: (-500, 0)); rect b(10, at: (-380.5, 0)); on hit(a, b) { set(n, n + 1); set(when, time); }"
    made = film(
        "set(camera, zoom: 9); cycle(2s) { move(a, 120, 0); } move(a, 120, 0, over: 1s); nop(1s);", head
    )
    assert probe(made, "n", 2, 4) == [1, 2]
    assert probe(made, "when", 2) == near(111 / 120)


def test_a_hit_names_the_two_that_touched_whatever_stood_for_them():
    head = """var score = 0;
        actor fruit(points) { circle body(5); action drop() { set(score, score + 100); remove(self); } move(self, 0, 100, over: 1s); }
        group baskets() { rect left(20, at: (0, 50)); rect right(20, at: (100, 50)); }
        on hit(baskets, fruit) { set(score, score + hit.b.points + hit.b.body.radius); set(hit.a, fill: "red"); hit.b.drop(); }"""
    made = film("spawn(fruit(1), at: (50, 0)); spawn(fruit(20), at: (100, 0)); nop(2s);", head)
    assert probe(made, "[str(score), str(left.fill), str(right.fill)]", 2) == ["125", "#000000", "#ff0000"]


def test_a_long_show_does_not_grow():
    head = (
        RIPPLE + 'on signal("a") { spawn(ripple(random(1, 9)), life: 3s); cycle(2s) { move(camera, 1, 0); } }'
    )
    made = film('pipe(1s, times: forever) { send("a"); }', head, (8, 8))

    def objects_at(time):
        made.at(time)
        gc.collect()
        return len(gc.get_objects())

    objects_at(20)
    early = objects_at(100)
    assert objects_at(1100) - early < 500


@pytest.mark.parametrize(
    ("head", "members", "said"),
    [
        ("on pres { nop(1s); }", "", "did you mean `press`"),
        ("circle b(); on press { move(b, 1, 1); }", "", "no length"),
        ("", "on press { nop(1s); }", "cannot stand among operations"),
        ("circle b();", "spawn(b);", "makes no node"),
        ("circle b(); on hit(b, b) { hide(hit.c); }", "", "a hit has no `c`"),
        ("", "set(pointer, x: 1);", "can only be read"),
    ],
)
def test_faults(head, members, said):
    assert said in str(errors(script(members + "nop(1f);", head))[0])
