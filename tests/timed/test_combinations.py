"""Features that meet: actions as operations, nodes that are known late, and the pointer as a node."""

import numpy as np
import pytest
from support import BALL, BLUE, GREEN, RED, film, flat, near, pixel, probe, save

ARM = "joint shoulder(50, 100) { joint elbow(90, 100) { joint hand(130, 100); } }"


@pytest.mark.parametrize(
    ("head", "call"),
    [
        ("action go() { move(ball, 100, 0); }", "go(over: 2s)"),
        ("action go() { move(ball, 50, 0, over: 5s); move(ball, 50, 0, over: 5s); }", "go(over: 2s)"),
        ("action go(over) { move(ball, 100, 0, over: 2 * over); }", "go(over: 1s)"),
        ("actor boy() { action go() { move(ball, 100, 0); } } boy bo();", "bo.go(over: 2s)"),
        (
            "actor boy() { action go() { move(ball, 100, 0); } } for i in 0..2 { boy b(); }",
            "b[ball.y - 99].go(over: 2s)",
        ),
    ],
)
def test_an_action_lasts_for_its_over(head, call):
    made = film(f"{call};", BALL + head)
    assert (made.duration, probe(made, "ball.x", 0.5)) == (2, 125)


def test_a_flipbook_plays_on_whichever_was_hit(tmp_path):
    for number, color in enumerate([RED, GREEN, BLUE]):
        save(tmp_path / f"cel{number}.png", flat(20, 20, color))
    head = """circle dart(2, at: (0, 50)); var pace = 1s;
    actor target() { sprite face("cel*.png"); }
    target first(at: (150, 150));
    actor judge(t) { on hit(dart, target) { flipbook(hit.b.face, over: t); } }"""
    members = """spawn(judge(3 * pace)); spawn(target(), at: (50, 50)); spawn(target(), at: (100, 50));
    set(dart, x: 42); nop(3s);"""
    made = film(members, head, folder=tmp_path)
    assert [pixel(made.at(time), 55, 50) for time in (0.5, 1.5, 2.5)] == [RED, GREEN, BLUE]
    assert pixel(made.at(2.5), 100, 50) == pixel(made.at(2.5), 150, 150) == RED


def test_an_arm_and_a_rope_follow_the_pointer():
    show = film("reach(hand, pointer);", ARM + "rope r(from: (0, 0), to: pointer, length: 300);").start()
    show.send("move", x=80, y=140)
    show.advance(0.5)
    assert np.array([show.get("hand.world"), show.get("r.end")]) == near([(80, 140)] * 2, 1e-3)


@pytest.mark.parametrize("members", ["scene s() { flag f(); nop(1s); }", "spawn(flag()); nop(1s);"])
def test_pins_mix_nodes_and_points(tmp_path, members):
    save(tmp_path / "a.png", flat(40, 20, RED))
    head = 'actor flag() { group top(at: (50, 50)); cloth c("a.png", pins: [top, (90, 50)]); move(top, 5, 0, over: 1s); }'
    points = head.replace("[top,", "[top.at,")
    mixed, plain = (film(members, each, folder=tmp_path).at(0.5) for each in (head, points))
    assert pixel(plain, 70, 64)[1] < 9 and np.abs(mixed.astype(int) - plain).mean() < 0.05


@pytest.mark.parametrize(
    ("head", "inside", "name"), [("circle camera();", "", "camera"), ("", "circle camera();", "s.camera")]
)
def test_a_node_called_camera_hides_the_built_in_one_in_a_scene_too(head, inside, name):
    made = film(f"scene s() {{ {inside} to(camera, x: 50, over: 1s); }}", head + BALL)
    assert probe(made, f"{name}.x", 0.5) == 25 and pixel(made.at(0.9), 100, 100) == RED
