"""Scripts that would give a wrong film without a word. Each test stands for a whole kind."""

import json
import math

import numpy as np
import pytest
from PIL import Image
from support import (
    BLUE,
    RED,
    STOCK,
    film,
    flat,
    marked,
    near,
    pixel,
    probe,
    queue,
    run,
    save,
    script,
    warnings,
)

import gaffe

BLINK = "pipe(times: forever) { set(n, n + 1); hide(ball); nop(0.25s); show(ball); nop(0.25s); }"
COUNTER = "circle ball(4); var n = 0;"


def checked(tmp_path, text):
    """The messages of `gaffe check`, each with its line."""
    (tmp_path / "a.g").write_text(text)
    return [
        (each["line"], each["message"])
        for each in json.loads(run("check", tmp_path / "a.g", "--json").stdout)
    ]


@pytest.mark.parametrize(
    "members",
    [
        f"thread() {{ {BLINK} move(ball, 8, 0, over: 1s); }}",
        f"thread() {{ move(ball, 8, 0, over: 1s); {BLINK} }}",
        f"thread() {{ {BLINK} pipe() {{ move(ball, 8, 0, speed: 8); set(ball, y: 1); }} }}",
        "thread(1s) { pipe(times: forever) { pipe(times: 3) { set(n, n + 1); nop(0.5s); } } }",
        f"scene s() {{ {BLINK} nop(1s); }}",
        f"scene s() {{ {BLINK} nop(1s); }} scene t() {{ nop(1s); }}",
        "spawn(blinker(), life: 1s); nop(1s);",
    ],
)
def test_no_pass_starts_as_its_thread_or_scene_ends(members):
    made = film(f"{members} nop(1s);", f"{COUNTER} actor blinker() {{ {BLINK} }}")
    assert probe(made, "[n, ball.visible ? 1 : 0]", 1.5) == [2, 1]


def test_a_pass_in_the_middle_keeps_the_order_of_the_script():
    made = film(f"thread() {{ {BLINK} pipe() {{ nop(1s); set(m, n); nop(1s); }} }}", COUNTER + "var m = 0;")
    assert probe(made, "m", 1.5) == 3


def test_a_handler_that_fires_again_ends_its_own_loops():
    head = 'circle ball(4); on signal("go") { pipe(times: forever) { move(ball, 10, 0, over: 1s); } }'
    made = film('send("go"); nop(1s); send("go"); nop(1s); send("go"); nop(2s);', head)
    assert probe(made, "ball.x", 4) == near(40)


CART = "group cart(at: (10, 10), angle: %s, scale: %s) {}"
PATHS = {
    "to": ("circle ball(2);", "to(ball, x: 100, over: 2s);"),
    "move": ("circle ball(2);", "move(ball, 100, 30, over: 2s);"),
    "cycle": ("circle ball(2);", "cycle(2s) { to(ball, at: (100, 30), angle: 1); }"),
    "follow": ("circle ball(2);", 'follow(ball, "M 0 0 Q 50 90 100 0", orient: true, over: 2s);'),
    "binding": ("circle ball(2, x: time / 1s * 50, y: 20 * sin(ball.x / 20), angle: time / 1s);", ""),
    "both": ("circle ball(2, x: time / 1s * 50);", "thread(2s) { move(ball, 0, 40); rotate(ball, 1); }"),
}


@pytest.mark.parametrize("cart", [CART % ("0deg", 1), CART % ("10deg", 2), CART % ("70deg", (-1, 1))])
@pytest.mark.parametrize("changes", ["attach(ball, cart);", "attach(ball, cart); nop(0.2s); detach(ball);"])
@pytest.mark.parametrize("kind", PATHS)
def test_a_node_finishes_its_path_under_a_new_parent(kind, changes, cart):
    head, motion = PATHS[kind]
    place, times = "[ball.world.x, ball.world.y, sin(2 * ball.world_angle)]", (0.5, 0.7, 1.2, 1.7, 2)
    free = film(f"thread() {{ {motion} nop(2s); }}", cart + head)
    held = film(f"thread() {{ {motion} nop(2s); pipe(delay: 0.6s) {{ {changes} }} }}", cart + head)
    assert probe(held, place, *times) == near(probe(free, place, *times))


def test_the_new_parent_carries_the_rest_of_the_path_and_a_later_to_is_measured_in_it():
    members = """thread() { to(ball, x: 100, over: 2s); pipe(delay: 1s) { attach(ball, cart); move(cart, 0, 30, over: 1s); } }
      to(ball, at: (0, 0), over: 1s);"""
    made = film(members, CART % ("10deg", 1) + "circle ball(2);")
    assert probe(made, "ball.world", 2, 3) == near([[100, 30], [10, 40]])


def test_a_bound_node_may_change_hands_thousands_of_times():
    head = CART % ("10deg", 1) + "circle ball(2, x: time / 1s);"
    made = film("pipe(1f, times: 1500) { attach(ball, cart); detach(ball); }", head)
    assert probe(made, "ball.world", 62.5) == near([62.5, 0])


@pytest.mark.parametrize(
    "effect", ["to(set_piece, opacity: 0, over: 4s);", "set(set_piece, blur: 0.01); nop(4s);"]
)
def test_a_group_with_an_effect_keeps_its_childrens_depths(effect):
    head = """group set_piece() { rect near(16, at: (8, 8), fill: "red", depth: 0.5); rect far(64, fill: "lime", depth: 2); }
      rect actor_(16, at: (8, 8), fill: "blue");"""
    opacity = 1 - 1 / 96 if "opacity" in effect else 1
    assert pixel(film(effect, head, (16, 16)).frame(2), 8, 8) == near(
        [255 * opacity, 0, 255 - 255 * opacity, 255], 1
    )


@pytest.mark.parametrize("camera", ["to(camera, zoom: 2, over: 2s);", "pipe() { set(camera, zoom: 1.5); }"])
@pytest.mark.parametrize("order", ["{0} {1}", "{1} {0}"])
def test_an_operation_beside_a_scene_moves_that_scenes_camera(camera, order):
    made = film("thread() { %s }" % order.format(camera, "scene s() { nop(2s); }"))  # noqa: UP031
    assert probe(made, "camera.zoom", 1) == near(1.5)
    assert not warnings(made)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ("set(camera, zoom: 2);\nscene s() { nop(1s); }", "no frame shows this"),
        (
            "thread() { to(camera, zoom: 2, over: 2s);\npipe() { scene s() { nop(1s); } scene t() { nop(1s); } } }",
            "no frame shows the rest",
        ),
        (
            "scene a() { nop(1s); } scene b(enter: dissolve(2s)) { nop(0.5s); }\nscene c() { nop(1s); }",
            "takes 2s, but the next scene enters after 0.5s",
        ),
        (
            "scene a() { nop(1s); } scene b(enter: wipe(2s)) { nop(0.5s); }",
            "takes 2s, but the film ends after 0.5s",
        ),
        ('send("bom"); nop(1s);', "nothing hears the signal `bom`"),
        ('nop(1s); play("chime.wav");', "never heard"),
        ('scene a() { nop(1s); play("chime.wav"); }\nscene b() { nop(1s); }', "never heard"),
    ],
)
def test_what_comes_to_nothing_gets_a_warning(tmp_path, members, message):
    (tmp_path / "chime.wav").write_bytes((STOCK / "chime.wav").read_bytes())
    [(line, found)] = checked(tmp_path, script(members, 'on signal("boom") { nop(1s); }'))
    assert line == 3 and message in found


def test_what_is_heard_once_gets_no_warning(tmp_path):
    (tmp_path / "chime.wav").write_bytes((STOCK / "chime.wav").read_bytes())
    assert checked(tmp_path, script('pipe(times: 2) { nop(1s); play("chime.wav"); }')) == []


@pytest.mark.parametrize("fps", [24, 25, 30, 29.97])
def test_whole_frames_of_a_live_time_are_exact(fps):
    made = gaffe.loads(
        f'fps = {fps}; anime("a", 8, 8) {{ nop(7f); scene s() {{ var age = time; nop(3s); }} }}'
    )
    rows = made._production.reel.values
    text = "[floor(s.age / 1f), mod(s.age, 2f) / 1f, s.age >= 29f ? 1 : 0, s.age > 29f ? 1 : 0, s.age == 29f ? 1 : 0]"
    expression = made._production.compiled.expression(gaffe._base.source.Source("e", text))
    for n in range(60):
        assert rows((n + 7) / made.fps, [expression])[0] == near([n, n % 2, n >= 29, n > 29, n == 29])


def test_the_films_nodes_lie_under_a_scenes_whatever_their_z():
    made = film(
        'scene s() { rect own(16, at: (8, 8), fill: "blue", z: -1); nop(1s); }',
        'rect logo(16, at: (8, 8), fill: "red");',
    )
    assert pixel(made.frame(1), 8, 8) == BLUE


@pytest.mark.parametrize("transition", ["dissolve", "wipe", "iris", "dip"])
def test_the_films_fixed_nodes_lie_over_a_transition(transition):
    head = 'circle dot(12, at: (20 + time / 1s * 120, 130), parallax: 0, depth: 0.1, fill: "red");'
    picture = film(
        f"scene a() {{ nop(1s); }} scene b(enter: {transition}(1s)) {{ nop(1.5s); }}", head, (320, 180)
    ).at(1.5)
    assert pixel(picture, 200, 130) == RED
    assert pixel(picture, 140, 130) == pixel(picture, 140, 100)


CUTS = {
    "scene": 'scene a(background: "black") { nop(0.3s); } scene b(background: "white") { nop(0.3s); }',
    "cel": "nop(0.3s); set(card, cel: 1); nop(0.3s);",
    "flipbook": "flipbook(card, over: 0.6s);",
    "hide": "nop(0.3s); hide(card); nop(0.3s);",
    "camera": "nop(0.3s); set(camera, x: 100); nop(0.3s);",
    "shot": 'shot("inner.g");',
}


@pytest.mark.parametrize("kind", CUTS)
def test_motion_blur_mixes_no_two_scenes_or_cels(tmp_path, kind):
    save(tmp_path / "cels.png", np.hstack([flat(8, 8, (0, 0, 0)), flat(8, 8, (255, 255, 255))]))
    (tmp_path / "inner.g").write_text(script(CUTS["scene"], "", (8, 8)))
    head = "" if kind in ("scene", "shot") else 'sprite card("cels.png", grid: (2, 1), at: (4, 4));'
    film(CUTS[kind], head, (8, 8), tmp_path).render(tmp_path / "f%02d.png", motion_blur=8)
    greys = [np.asarray(Image.open(tmp_path / f"f{n:02d}.png"))[4, 4, 0] for n in range(1, 15)]
    assert greys == [0] * 8 + [255] * 6


def test_a_shots_captions_reach_the_outer_script(tmp_path):
    for name in ("mouth.svg", "hello.opus"):
        (tmp_path / name).write_bytes((STOCK / name).read_bytes())
    inner = script(
        'nop(1s); say(mouth, "hello.opus", caption: "Hello");', 'sprite mouth("mouth.svg", grid: (9, 1));'
    )
    (tmp_path / "inner.g").write_text(inner)
    made = film('nop(1s); shot("inner.g"); nop(1s);', folder=tmp_path)
    assert probe(made, "captions.current", 1.5, 2.2, math.floor(made.duration * 10) / 10) == ["", "Hello", ""]


@pytest.mark.parametrize("place", ["scene a() { %s nop(1s); }", "scene a() { hop(); nop(1s); }"])
def test_a_like_statement_elsewhere_changes_no_draw(place):
    statement = "set(ball, x: random(0, 100));"

    def drawn(other):
        first = place.replace("%s", other)
        return probe(
            film(
                f"{first} scene b() {{ {statement} nop(1s); }}", f"circle ball(); action hop() {{ {other} }}"
            ),
            "ball.x",
            1.5,
        )

    assert drawn("") == drawn(statement)


def test_an_unknown_key_in_a_log_gets_one_warning(tmp_path):
    (tmp_path / "a.g").write_text(script("nop(1s);"))
    lines = [
        {"t": 0, "event": "key", "key": key}
        for key in ("a", "Left Shift", "F11", "ArrowLeft", "ArrowLeft", "spcae")
    ]
    (tmp_path / "a.jsonl").write_text(
        "\n".join(map(json.dumps, [*lines, {"t": 1, "event": "release", "X ": 1, "y": 2, "button": 2}]))
    )
    told = run("probe", tmp_path / "a.g", "ball.x", "--at", "1s", "--input", tmp_path / "a.jsonl").stderr
    assert told.count("warning") == 3
    assert "a.jsonl:4:1: warning: no key is called `arrowleft`" in told and 'write "left"' in told
    assert "did you mean `space`" in told and "`button` means nothing" in told


def test_fading_a_node_points_to_opacity():
    with pytest.raises(gaffe.ScriptError, match=r"to\(ball, opacity: 0\)") as caught:
        film("fade(ball, over: 1s);")
    assert marked(caught.value.diagnostics[0]).startswith("fade")


def test_the_queue_folds_a_bundled_motion_into_its_call():
    head = 'import "gaffe:motions"; puppet kid("kid.svg", skeleton: "kid.yaml");'
    members = "pipe(times: 2) { jump(kid, over: 1s); }\ncycle() { wave(kid, over: 1s); }\nnop(1s);"
    assert [row[:3] + row[4:] for row in queue(film(members, head, folder=STOCK))] == [
        ["0", "1", "jump"],
        ["1", "2", "jump"],
        ["2", "3", "wave"],
        ["3", "4", "wave", "back"],
        ["4", "5", "nop"],
    ]
