"""Files as release 1 of each format has them. They must mean the same for good, so never edit a sample.

The expected values, and take.lst, are worked out from the definitions in docs/.
"""

import json
import math
import shutil
import wave
from pathlib import Path

import numpy as np
import pytest
from sound.sound_kit import at, heard
from support import BLACK, BLUE, GREEN, RED, box_of, film, near, pixel, probe, run, warnings

import gaffe

CYAN, MAGENTA, YELLOW = (0, 255, 255, 255), (255, 0, 255, 255), (255, 255, 0, 255)


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("1"), tmp_path / "samples"))
    with wave.open("beep.wav", "wb") as sound:
        sound.setparams((1, 2, 48_000, 0, "NONE", ""))
        sound.writeframes(np.full(48_000, 8192, "<i2").tobytes())


def test_a_counted_script_writes_its_shot_file_and_frames():
    stored = Path("take.lst").read_bytes()
    Path("take.lst").unlink()
    result = run("counted.g")
    assert (result.exit_code, "warning" in result.stderr) == (0, False)
    assert Path("take.lst").read_bytes() == stored
    assert sorted(path.name for path in Path().glob("take*.ppm")) == [f"take{n:04}.ppm" for n in range(2, 17)]


def test_a_counted_script_and_its_regions_draw_what_they_say():
    made = gaffe.load("counted.g")
    assert (made.size, made.fps, len(made)) == ((60, 40), 12, 17)
    # The camera's 30 × 20 from (12, 8) is drawn at twice the size.
    assert box_of(made.frame(2), RED, within=100) == (0, 4, 16, 24)
    moved, marked = made.frame(3), made.frame(4)
    assert (box_of(moved, CYAN), box_of(moved, RED)) == ((10, 10, 20, 20), (30, 10, 40, 20))
    assert (pixel(moved, 30, 39), pixel(moved, 4, 4)) == (YELLOW, BLUE)
    # The lid's second and third points go down by 4, and the arm turns from the right to below.
    assert (pixel(marked, 7, 34), pixel(marked, 7, 27), pixel(marked, 0, 28)) == (GREEN, BLUE, GREEN)
    assert (pixel(marked, 50, 7), pixel(marked, 57, 1)) == (BLACK, BLUE)
    assert (pixel(marked, 24, 30), pixel(marked, 25, 30)) == (MAGENTA, BLUE)
    assert (made.frame(5) == marked).all()
    corners = [box_of(made.frame(number), RED)[:2] for number in range(9, 14)]
    assert corners == [(30, 15), (30, 20), (35, 20), (40, 20), (35, 20)]


@pytest.mark.parametrize(
    ("expression", "values"),
    [
        ("cart.x", {0.5: 15, 1: 25, 1.75: 29, 3: 33, 4.5: 35, 5: 33, 7: 33, 7.25: 31, 8: 25, 11: 31, 11.5: 1, 11.75: 6, 12: 11}),
        ("cart.y", {2.5: 30, 2.75: 26, 3: 22, 8.25: 22, 8.75: 24, 9: 26, 10.5: 30, 11: 34}),
        ("score", {3.25: 2, 3.5: 4, 4: 0, 4.5: 2, 5.5: 0, 6: 3, 6.5: 6, 9.25: 7, 9.75: 8}),
        ("hall.heat", {5.5: 1.5, 11: 3, 12.5: 0}),
        ("hall.y + hall.opacity", {0: 2.5, 2.5: 5}),
        ("body.angle", {1: math.pi / 2}),
        ("dot[1].x + dot[1].radius + dot[2].x", {0: 39 + 2 + 30}),
        ("night.moon.x", {12.5: 10.5}),
    ],
)  # fmt: skip
def test_a_timed_script_has_these_values_at_these_times(expression, values):
    found = [probe(gaffe.load("timed.g"), expression, time) for time in values]
    assert found == near(list(values.values()))


def test_a_timed_script_has_its_length_scenes_and_shot():
    made = gaffe.load("timed.g", {"who": "Bo"})
    assert (made.size, made.fps, made.duration, warnings(made)) == ((60, 40), 10, 13 + 15 / 12, [])
    assert (probe(made, "title.content", 0), probe(made, "title.visible", 0)) == ("Hi, Bo", False)
    assert [pixel(made.at(time), 45, 25) for time in (11, 12.75)] == [BLUE, BLACK]
    assert pixel(made.at(12.25), 45, 25) == near((0, 0, 127.5, 255), 1)
    assert box_of(made.at(13 + 1 / 12), CYAN) == (10, 10, 20, 20)


def test_a_cel_library_gives_its_cels_pivots_times_and_sounds():
    made = film("flipbook(s);", 'sprite s("cels.xml#blink", at: (20, 20));')
    assert made.duration == 1 + 0.25 + 6 / 24
    assert box_of(made.at(0.99), GREEN) == (20, 16, 26, 20)
    assert box_of(made.at(1), MAGENTA) == (20, 20, 21, 21)
    assert box_of(made.at(1.25), RED) == (15, 15, 25, 25)
    assert heard(made)[[at(0.99), at(1.1)], 0] == near([0, 0.25], 1e-4)
    for name, cel in [("cels.xml", 2), ("cels.xml#part", 0)]:
        assert box_of(film("", f'sprite s("{name}", at: (20, 20), cel: {cel});').at(0), RED) == (
            15,
            15,
            25,
            25,
        )


def test_an_input_log_replays_each_event():
    Path("live.g").write_text("""var seen = 0; var when = 0s;
        on press { set(seen, seen + 1); } on drag { set(seen, seen + 10); } on release { set(seen, seen + 100); }
        on key("left shift") { set(seen, seen + 1000); } on signal("jump") { set(when, time); }
        anime("live", 60, 40) { nop(3s); }""")
    times = ",".join(f"{0.1 + quarter / 4}s" for quarter in range(10))
    asked = ["pointer.at", "pointer.down", 'pressed("left shift")', "seen", "when"]
    lines = run("probe", "live.g", "--input", "take.jsonl", "--at", times, *asked).stdout.splitlines()
    assert [list(json.loads(line).values()) for line in lines] == [
        [[30, 20], False, False, 0, 0],
        [[1, 2], False, False, 0, 0],
        [[3.5, 4], True, False, 1, 0],
        [[5, 6], True, False, 11, 0],
        [[5, 6], False, False, 111, 0],
        [[7, 8], True, False, 112, 0],
        [[9, 10], False, False, 212, 0],
        [[9, 10], False, True, 1212, 0],
        [[9, 10], False, False, 1212, 0],
        [[9, 10], False, False, 1212, round(2.2541 * 120) / 120],
    ]


@pytest.mark.parametrize(("name", "shapes"), [("cues.tsv", "XABCDEFGHX"), ("cues.json", "XAADDXXHHX")])
def test_cues_give_each_shape_its_time(name, shapes):
    made = film(f'say(m, "beep.wav", cues: "{name}");', 'sprite m("scenery.svg", grid: (9, 1));')
    cels = probe(made, "m.cel", *(0.05 + tenth / 10 for tenth in range(10)))
    assert "".join("ABCDEFGHX"[cel] for cel in cels) == shapes


def test_a_skeleton_gives_its_joints_their_names_places_and_parents():
    made = film("rotate(p.torso, 90deg, over: 1s);", 'puppet p("scenery.svg", skeleton: "skeleton.yaml", pivot: (0, 0), at: (0, 0));')  # fmt: skip
    assert probe(made, "[p.root.world, p.torso.world, p.left_hand.world]", 0) == near([[10, 30], [30, 10.5], [50, 10]])  # fmt: skip
    assert probe(made, "p.left_hand.world", 1) == near([30.5, 30.5])
