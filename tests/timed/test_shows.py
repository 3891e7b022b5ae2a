import json
from fractions import Fraction

import pytest
from support import RED, box_of, film, near

import gaffe
from gaffe._base.files import Files
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import happening_of, load_log, log_lines
from gaffe._driver.performance import Performance
from gaffe._driver.production import produce, script_from

GAME = """
var clicks = 0; var label = "";
circle ball(10, at: (100, 100), fill: "red");
rect button(20, at: (20, 20), parallax: 0);
actor puff() { circle c(radius: time / 1s * random(5, 20), fill: "blue"); }
on press { pipe(0.5s, while: pointer.down) { spawn(puff(), at: pointer.at, life: 1s); } }
on press(button) { set(clicks, clicks + 1); }
on drag { to(ball, at: pointer.at, speed: 100); }
on key("Left") { pipe(while: pressed("left")) { move(ball, -1, 0, over: 0.1s); } }
on signal("zoom") { set(camera, zoom: 2, x: 500); }
"""


def start():
    return film("", GAME).start()


def test_the_pointer_is_in_world_units_and_a_press_finds_its_node_on_any_plane():
    show = start()
    show.send("signal", name="zoom")
    for x in (20, 40):
        show.send("press", x=x, y=20)
    assert show.get("[pointer.x, pointer.y, clicks]") == [470, 60, 1]
    assert show.get("pointer.down") is True
    show.send("release")
    assert show.get("pointer.down") is False


def test_keys_are_held_until_they_go_up():
    show = start()
    show.send("key", key="LEFT")
    show.advance(0.45)
    show.send("key_up", key="left")
    show.advance(2)
    assert show.get("ball.x") == 95


def test_set_changes_properties_and_vars_at_once():
    show = start()
    show.set("ball", at=(50, 60), scale=2)
    show.set("label", 'it\'s "x"; y')
    assert box_of(show.picture(), RED, 128) == (30, 40, 70, 80)
    assert show.get("label") == 'it\'s "x"; y'


@pytest.mark.parametrize(
    ("call", "raised"),
    [
        (lambda show: show.set("ball", x="far"), ValueError),
        (lambda show: show.set("ball", world=(1, 1)), ValueError),
        (lambda show: show.set("bal", x=1), gaffe.ScriptError),
        (lambda show: show.send("click", x=1, y=1), ValueError),
        (lambda show: show.send("press", x=float("nan"), y=1), ValueError),
        (lambda show: show.advance(-1), ValueError),
    ],
)
def test_wrong_calls(call, raised):
    with pytest.raises(raised):
        call(start())


def play(show, steps):
    for event, x in (("press", 150), ("drag", 30), ("release", 30)):
        show.send(event, x=x, y=170)
        for _ in range(steps):
            show.advance(1 / steps)
        yield show.get("ball.at"), show.picture().tobytes()


def test_any_step_reaches_the_same_state():
    slow, fast = list(play(start(), 15)), list(play(start(), 144))
    assert slow == fast
    assert slow[1][0] == near([30, 170])


def test_a_recorded_take_renders_the_same_pictures(tmp_path):
    production, log, seen = film("", GAME)._production, [], {}
    show = Performance(production, Lens((200, 200)), log)
    for step in range(40):
        show.advance(Fraction("0.037"))
        seen[show.now] = show.picture()
        if step % 7 == 0:
            show.send(happening_of("press" if step % 2 else "drag", {"x": step * 4.25, "y": 90}))
            seen[show.now] = show.picture()
    (tmp_path / "take.jsonl").write_text("".join(log_lines(log)))
    source = script_from(production.score.span.source.text, tmp_path)
    again = gaffe.Film(produce(source, Files(), {}, log=load_log(tmp_path / "take.jsonl", Files())))
    assert all((again.at(time) == picture).all() for time, picture in reversed(seen.items()))


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"t": 2, "event": "press", "x": 1', "not JSON"),
        ("[1]", "not a JSON object"),
        ('{"t": 0.5, "event": "move", "x": 1, "y": 1}', "before the line above"),
        ('{"t": 2, "event": "pres"}', "did you mean `press`"),
        ('{"t": 2, "event": "press", "x": 1}', "`y` is missing"),
        ('{"t": NaN, "event": "release"}', "`t` is not a number"),
        ('{"t": 2, "event": "key"}', "needs a `key`"),
        ("[" * 100000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_log_line_is_named(tmp_path, line, said):
    (tmp_path / "a.jsonl").write_text(json.dumps({"t": 1, "event": "release"}) + "\r\n\r\n" + line)
    with pytest.raises(gaffe.ScriptError, match=said) as caught:
        load_log(tmp_path / "a.jsonl", Files())
    assert [each.line for each in caught.value.diagnostics] == [3]
