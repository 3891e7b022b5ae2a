"""What the page can ask for, without the page."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from studio.client import Client, at
from support import wait_until

import gaffe
from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._studio.exporting import Export

ANIME = 'anime("a", 160, 90) { nop(1s); }\n'
BALL = f"# Café\n\ncircle ball(8, at: (20.0,  # across\n  45));  # down\n{ANIME}"
SKY = f'scenery = "sky.png";\nscenery.regions = "sky.lm";\n{ANIME}'
REGIONS = "# flap\na!2 , 1.50 , 2;  # first\nb,9,2\nc,9,9\nloose,5,5\nflap !#aabbcc = {\n a, b, # top }\n c\n}\n# end"
WORM = """puppet worm("worm.png") {
\tjoint tail(10, 20) { joint waist(x: 50, y: 20, angle: tail.angle); }  # a } here
}
circle tail(3, at: worm.tail.world);
anime("a", 160, 90) { rotate(worm.tail, 1, over: 1s); hide(tail); }
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_a_save_changes_only_its_own_characters_and_can_be_undone(folder, mark, encoding, line_end):
    def saved(text):
        return (mark + text.replace("\n", line_end)).encode(encoding)

    client = Client(folder, saved(BALL))
    client.drag((20, 45), (0, -50))
    assert client.script.read_bytes() == saved(BALL.replace("45", "-5"))
    client.ask("undo")
    assert client.script.read_bytes() == saved(BALL)
    client.ask("redo")
    assert client.script.read_bytes() == saved(BALL.replace("45", "-5"))


def test_a_save_keeps_the_files_rights_and_links_and_is_not_taken_for_anothers(folder):
    client = Client(folder, BALL)
    client.script.chmod(0o640)
    (folder / "twin.g").hardlink_to(client.script)
    client.drag((20, 45), (1, 0))
    assert client.script.stat().st_mode & 0o777 == 0o640 and client.sees_no_saves()
    assert (folder / "twin.g").read_text() == client.script.read_text() != BALL


def test_a_save_or_an_undo_is_refused_once_the_file_has_changed(folder):
    client = Client(folder, BALL)
    client.drag((20, 45), (1, 0))
    drag = {
        "do": "move node",
        "epoch": 0,
        "row": client.ask("pick", at=at(20, 45))["handle"]["row"],
        "by": at(1, 0),
    }
    client.script.write_text(newer := f"# newer\n{ANIME}")
    for attempt in (lambda: client.ask("edit", **drag), lambda: client.ask("undo")):
        with pytest.raises(Fault, match="has changed meanwhile"):
            attempt()
    assert client.script.read_text() == newer


def test_a_dragged_node_follows_the_pointer_through_its_parent_and_the_camera(folder):
    text = """group g(at: (80, 45), angle: 90deg, scale: 2) { circle c(3, at: (0, 0)); }
anime("a", 160, 90) { set(camera, zoom: 2); nop(1s); }"""
    client = Client(folder, text)
    assert client.ask("frame").facts["worldFromFrame"] == [0.5, 0, 40, 0, 0.5, 22.5]
    client.drag((80, 45), (20, 0))
    text = text.replace("(0, 0)", "(0, -5)")
    assert client.script.read_text() == text
    client.drag((100, 45), (20, 0), outermost=True)
    assert client.script.read_text() == text.replace("(80, 45)", "(90, 45)")


@pytest.mark.parametrize(
    "placing",
    [
        "set(worm, at: (80, 45));",
        "to(worm, x: 80, y: 45, over: 0.2s);",
        "bind(worm, at: frame.center);",
        "walk(worm, to: (80, 45), over: 0.2s);",
    ],
)
def test_a_drag_that_an_operation_would_undo_is_refused_at_that_operation(folder, placing):
    text = f"""import "gaffe:motions"; puppet worm("worm.png", at: (80, 45)) {{ joint hip(50, 20); }}
anime("a", 160, 90) {{ nop(0.2s); move(worm, 9, 0, over: 0.2s);
  {placing}
  move(worm, 0, 2, over: 0.2s); nop(1s); }}"""
    client = Client(folder, text)

    def drag(frame):
        row = client.ask("pick", at=at(80, 45))["handle"]["row"]
        client.edit("move node", row=row, by=at(-20, 0), frame=frame)

    with pytest.raises(Fault, match=r"film\.g:3 puts `worm` here") as refusal:
        drag(30)
    assert refusal.value.span.text == placing[:-1] and client.script.read_text() == text
    drag(8)
    assert client.script.read_text() == text.replace("(80, 45)", "(60, 45)", 1)


def test_a_click_finds_what_is_in_front_and_only_literals_are_dragged(folder):
    text = (
        "circle a(9, at: (20, 20), z: 1);\ncircle b(30, at: (10 + 10, 20));\ncircle c(50, visible: false);\n"
    )
    client = Client(folder, text + ANIME)
    picks = [client.ask("pick", at=at(x, 20)) for x in (20, 40, 100)]
    assert [(each["name"], "handle" in each) for each in picks] == [
        ("a", True),
        ("b", False),
        ("background", False),
    ]


@pytest.mark.parametrize(
    ("do", "fields", "old", "new"),
    [
        ("move point", {"name": "a", "at": at(1.5, 7.25)}, ", 2;", ", 7.25;"),
        ("remove points", {"names": ["loose"]}, "loose,5,5\n", ""),
        (
            "redraw region",
            {"name": "flap", "color": "auto", "points": ["b", "c", "loose", "a"]},
            "#aabbcc = {\n a, b, # top }\n c\n",
            "auto = {\n b, c, # top }\n loose,a\n",
        ),
        ("add point", {"at": at(3, 4)}, "# end", "# end\np1,3,4\n"),
        ("color region", {"name": "flap", "color": "auto"}, "#aabbcc", "auto"),
        ("remove region", {"name": "flap"}, "flap !#aabbcc = {\n a, b, # top }\n c\n}\n", ""),
        (
            "add region",
            {"name": "r", "color": "#0a0b0c", "points": ["c", "b", "loose"]},
            "# end",
            "# end\nr!0A0B0C=c,b,loose\n",
        ),
    ],
)
def test_edits_of_a_region_file(folder, do, fields, old, new):
    (path := folder / "sky.lm").write_bytes(REGIONS.replace("\n", "\r\n").encode())
    assert Client(folder, SKY).edit(do, **fields)["messages"] == []
    assert path.read_bytes() == REGIONS.replace(old, new).replace("\n", "\r\n").encode()


@pytest.mark.parametrize(
    ("names", "left"),
    [
        ("a", "b, c, # top\n d, e"),
        ("c", "a, b,  # top\n d, e"),
        ("e", "a, b, c, # top\n d"),
        ("de", "a, b, c # top\n "),
    ],
)
def test_a_corner_leaves_the_regions_that_use_it(folder, names, left):
    points = {"a": "1,1", "b": "9,1", "c": "9,9", "d": "5,12", "e": "1,9"}

    def text(gone, listed):
        return (
            "".join(f"{name},{at}\n" for name, at in points.items() if name not in gone)
            + f"r!auto={{{listed}}}"
        )

    (path := folder / "sky.lm").write_text(text("", "a, b, c, # top\n d, e"))
    client = Client(folder, SKY.replace("nop(1s)", "move(r, 1, 1, over: 1s)"))
    with pytest.raises(Fault, match="needs three corners"):
        client.edit("remove points", names=list("abc"))
    client.edit("remove points", names=list(names))
    assert path.read_text() == text(names, left)


def test_undoing_the_first_point_takes_the_new_region_file_away(folder):
    client = Client(folder, text := f'scenery = "sky.png";\n{ANIME}')
    client.edit("add point", at=at(1, 2))
    assert (folder / "film.lm").exists()
    client.ask("undo")
    assert not (folder / "film.lm").exists() and client.script.read_text() == text
    (folder / "film.lm").write_text("# mine")
    with pytest.raises(Fault, match="does not name it"):
        client.edit("add point", at=at(1, 2))


@pytest.mark.parametrize(
    ("do", "fields", "changes"),
    [
        ("move joint", {"joint": "waist", "at": at(55, 20)}, {"x: 50": "x: 55"}),
        ("add joint", {"joint": "", "name": "n", "at": at(1, 2)}, {"here\n": "here\n  joint n(1, 2);\n"}),
        (
            "add joint",
            {"joint": "tail", "name": "n", "at": at(1, 2)},
            {"angle); }": "angle); joint n(1, 2); }"},
        ),
        (
            "add joint",
            {"joint": "waist", "name": "n", "at": at(1, 2)},
            {"angle); }": "angle) { joint n(1, 2); } }"},
        ),
        ("remove joint", {"joint": "waist"}, {"joint waist(x: 50, y: 20, angle: tail.angle); ": ""}),
        (
            "rename joint",
            {"joint": "tail", "name": "end"},
            {"joint tail": "joint end", " tail.": " end.", "worm.tail": "worm.end"},
        ),
    ],
)
def test_edits_of_joints(folder, do, fields, changes):
    client, expected = Client(folder, WORM), WORM
    assert client.edit(do, **fields)["messages"] == []
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert client.script.read_text() == expected


@pytest.mark.parametrize("name", ["", "a b", "2nd", "a(0, 0); joint b", "waist", "not"])
def test_a_name_that_would_break_the_script_is_refused(folder, name):
    client = Client(folder, WORM)
    with pytest.raises(Fault):
        client.edit("rename joint", joint="tail", name=name)
    assert client.script.read_text() == WORM


FOX = Path(__file__).parents[2] / "examples" / "puppet"


def test_an_edit_that_would_break_the_script_is_refused_with_the_reason(folder):
    shutil.copy(FOX / "fox.svg", folder)
    client = Client(folder, text := (FOX / "puppet.g").read_text())
    with pytest.raises(Fault, match=r"`tail`"):
        client.edit("remove joint", puppet="fox", joint="tail")
    state = client.ask("state")
    assert (client.script.read_text(), state["messages"], state["canUndo"]) == (text, [], False)


def test_a_region_in_use_is_neither_deleted_nor_undone(folder):
    (path := folder / "sky.lm").write_text(REGIONS)
    client = Client(folder, SKY)
    client.edit("add region", name="lid", color="auto", points=["a", "b", "c"])
    saved = path.read_text()
    client.script.write_text(SKY.replace("nop(1s)", "move(lid, 1, 1, over: 1s)"))
    client.notice_saves()
    with pytest.raises(Fault, match=r"would break .*move\(lid"):
        client.edit("remove region", name="lid")
    with pytest.raises(Fault, match=r"cannot undo: .*move\(lid"):
        client.ask("undo")
    assert path.read_text() == saved


def test_a_step_is_saved_in_all_its_files_or_in_none(folder, monkeypatch):
    client = Client(folder, text := f'scenery = "sky.png";\n{ANIME}')
    monkeypatch.setattr("os.access", lambda path, mode: path != client.script)
    with pytest.raises(Fault, match="read-only"):
        client.edit("add point", at=at(1, 2))
    assert not (folder / "film.lm").exists() and client.script.read_text() == text


def test_mixed_line_ends_stay_and_letters_that_a_file_cannot_hold_are_refused(folder):
    data = ("# é\r\n" + WORM).encode("cp1252")
    client = Client(folder, data)
    client.edit("move joint", joint="waist", at=at(55, 20))
    with pytest.raises(Fault, match="cannot hold these letters"):
        client.edit("rename joint", joint="waist", name="талия")
    assert client.script.read_bytes() == data.replace(b"x: 50", b"x: 55")


def test_a_new_cel_is_taken_in(folder):
    Image.new("RGB", (9, 9), "red").save(folder / "cel1.png")
    client = Client(folder, f'sprite s("cel*.png", at: (5, 5));\n{ANIME}')
    Image.new("RGB", (9, 9), "blue").save(folder / "cel0.png")
    client.notice_saves()
    assert tuple(client.ask("frame").pixels[5, 5, :3]) == (0, 0, 255)


def test_the_preview_has_the_pixels_of_a_render(folder):
    client = Client(folder, WORM)
    for number in (20, 3):
        assert np.array_equal(
            client.ask("frame", frame=number).pixels, gaffe.load(client.script).frame(number)
        )


def test_saved_art_is_loaded_anew_and_a_missing_file_is_waited_for(folder):
    client = Client(folder, f'scenery = "new.png";\n{ANIME}')
    assert client.ask("state")["film"] is None
    for color in [(1, 2, 3), (4, 5, 6)]:
        Image.new("RGB", (160, 90 + color[0]), color).save(folder / "new.png")
        client.notice_saves()
        assert tuple(client.ask("frame").pixels[5, 5, :3]) == color


def test_a_file_that_is_empty_for_a_moment_while_it_is_saved_is_not_read(folder, monkeypatch):
    client = Client(folder, BALL)
    client.script.write_text("")
    saves = [ANIME]
    monkeypatch.setattr(
        "gaffe._base.watching.sleep",
        lambda seconds: seconds > 0.02 and saves and client.script.write_text(saves.pop()),
    )
    client.notice_saves()
    assert (client.ask("state")["epoch"], client.ask("state")["messages"]) == (1, [])


def test_a_late_fault_spares_the_frames_before_it(folder):
    client = Client(
        folder, 'fps = 10;\ncircle c(3, x: [1, 2][floor(time / 1s)]);\nanime("a", 160, 90) { nop(3s); }'
    )
    with pytest.raises(ScriptError):
        client.ask("frame", frame=25)
    assert client.ask("frame", frame=5).pixels.shape == (90, 160, 4)


def test_a_param_that_leaves_the_script_is_forgotten(folder):
    client = Client(folder, f"param n = 1;\n{ANIME}")
    assert "is set to `red`" in client.ask("params", params={"n": "red"})["messages"][0]["text"]
    client.script.write_text(ANIME)
    client.notice_saves()
    assert client.ask("state")["messages"] == []


def test_the_bars_of_a_timed_script_end_where_they_are_stopped(folder):
    text = """circle c(3);
anime("a", 160, 90) {
  thread() { pipe(times: forever) { rotate(c, 1, over: 2s); }
    nop(3s); }
  move(c, 1, 0, over: 1s);
}"""
    bars = [("c", 0, 2, 3), ("nop", 0, 3, 4), ("c", 2, 3, 3), ("c", 3, 4, 5)]
    assert sorted(Client(folder, text).bars()) == sorted(bars)


def test_a_call_of_an_action_is_a_bar_above_what_it_does(folder):
    text = """circle c(3); action hop() { move(c, 0, -9, over: 1s); fall(); } action fall() { move(c, 0, 9, over: 1s); }
anime("a", 160, 90) { pipe(times: 2) { hop(); } }"""
    bars = Client(folder, text).bars()
    assert bars == [("actions", 0, 2, 2), ("actions", 2, 4, 2), *(("c", n, n + 1, 1) for n in range(4))]


def test_the_way_back_lies_in_the_row_of_its_own_actor(folder):
    actor = "actor fish(wait) { cycle(1s, delay: wait) { move(self, 5, 0); } }\nfish a(0s); fish b(0.25s);\n"
    bars = Client(folder, actor + ANIME.replace("1s", "2s")).bars()
    assert [bar[:3] for bar in bars if bar[0] != "nop"] == [
        ("a", 0, 0.5),
        ("b", 0.25, 0.75),
        ("a", 0.5, 1),
        ("b", 0.75, 1.25),
    ]


def test_the_slots_of_a_counted_script(folder):
    (folder / "sky.lm").write_text(REGIONS)
    text = 'anime("a", 160, 90) { repeat(8) {\nrotate(flap, 1);\npan(0, 0, 160, 90, 0, 0, 160, 90); } }'
    client = Client(folder, "fps = 4;" + SKY.replace(ANIME, text))
    assert client.bars() == [("flap", 0, 1, 4), ("pan", 0, 1, 5)]
    slots = client.ask("frame", frame=2).facts["slots"]
    assert [(slot["number"], slot["name"]) for slot in slots] == [(3, "rotate"), (4, "pan")]


def test_the_slots_of_a_frame_share_its_time(folder):
    (folder / "sky.lm").write_text(REGIONS)
    pan = "pan(0, 0, 160, 90, 0, 0, 160, 90);"
    text = f'anime("a", 160, 90) {{ {pan}\npipe(3) {{ rotate(flap, 1); }}\n{pan} }}'
    client = Client(folder, SKY.replace(ANIME, text))
    cells = client.ask("slots", start=0.5, end=1.6, most=9)["cells"]
    assert [(cell["start"], cell["end"], cell["motion"], cell["place"]["line"]) for cell in cells] == [
        (0, 1, "1", 3),
        (1, 1.25, "1/3", 4),
        (1.25, 1.5, "2/3", 4),
        (1.5, 1.75, "1", 4),
    ]
    assert client.ask("slots", start=0, end=2, most=4)["cells"] is None


def test_the_sheet_has_the_scenes_and_what_a_simulation_decides(folder):
    text = """anime("a", 160, 90) {
  scene one() { nop(1s); }
  scene two() { rope r(length: 50); nop(1s); if r.end.y > 40 { move(r, 1, 0, over: 1s); } }
}"""
    bars = [bar for bar in Client(folder, text).bars() if bar[0] != "nop"]
    assert bars == [("scenes", 0, 1, 2), ("scenes", 1, 3, 3), ("r", 2, 3, 3)]


SKELETON = """# Wörm
skeleton:
- loc:
  - 50   # across
  - 20.0
  name: waist
  parent: tail
- {name: tail, parent: null, loc: [10, 20]}
- {name: head, parent: waist, loc: ["90", 20]}
""".replace("\n", "\r\n")
LISTED = f'puppet worm("worm.png", skeleton: "worm.yaml");\n{ANIME}'


def test_a_joint_of_a_skeleton_file_is_moved_there(folder):
    def waist():
        joint = client.ask("state")["puppets"][0]["joints"][2]
        return joint["name"], joint["x"], joint["y"], joint["place"]["line"]

    (path := folder / "worm.yaml").write_bytes(SKELETON.encode())
    client = Client(folder, LISTED)
    client.edit("move joint", joint="waist", at=at(47.5, 20))
    assert path.read_bytes() == SKELETON.replace("50", "47.5").encode()
    assert (waist(), client.script.read_text()) == (("waist", 47.5, 20, 6), LISTED)
    assert client.sees_no_saves()
    client.ask("undo")
    assert (path.read_bytes(), waist()) == (SKELETON.encode(), ("waist", 50, 20, 6))
    with pytest.raises(Fault, match="not two plain numbers"):
        client.edit("move joint", joint="head", at=at(1, 2))

    path.write_text(newer := SKELETON.replace("\r", "").replace("50", "60"))
    client.notice_saves()
    assert (path.read_text(), waist()) == (newer, ("waist", 60, 20, 6))


# Each has one number that a save changes.
TEXTS = {
    "film.g": """import "lib.g"; fps = 10;
anime("a", 160, 90) {
  scene one() { kite k(); nop(0.5s); }
  scene two(enter: dissolve(0.3s)) { kite k(); move(k, %d, 0, over: 1s); }
}""",
    "lib.g": """actor kite() {
  puppet worm("worm.png", skeleton: "worm.yaml", at: (60, 20));
  rope tail(from: worm.waist, length: 40, wind: %d * 10);
}""",
    "worm.yaml": "skeleton: [{name: tail, loc: [10, 20]}, {name: waist, parent: tail, loc: [%d, 20]}]",
}


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(TEXTS)), st.sampled_from([30, 60]), st.integers(1, 15)), min_size=3
    )
)
def test_after_any_saves_the_preview_is_a_fresh_render(tmp_path_factory, saves):
    folder = tmp_path_factory.mktemp("saves")
    Image.new("RGBA", (70, 30), "green").save(folder / "worm.png")
    for name, text in TEXTS.items():
        (folder / name).write_text(text % 45)
    client = Client(folder, TEXTS["film.g"] % 45)
    for count, (name, number, frame) in enumerate(saves[:4]):
        (folder / name).write_text(TEXTS[name] % number + "\n" * (count + 1))
        client.notice_saves()
        client.session.run_to_playhead()
        assert np.array_equal(client.ask("frame", frame=frame).pixels, gaffe.load(client.script).frame(frame))


def test_a_saved_import_shows_also_in_a_shot_and_the_art_stays_loaded(folder):
    def art():
        return client.session._build.preview.score.root.prepared.picture

    (folder / "inner.g").write_text(f'import "lib.g"; background = shade; {ANIME}')
    (folder / "lib.g").write_text('let shade = "#010203";')
    client = Client(folder, 'import "lib.g"; scenery = "sky.png"; anime("a", 160, 90) { shot("inner.g"); }')
    first = art()
    for text in ['let shade = "#040506"', 'let shade = "#040506";']:
        (folder / "lib.g").write_text(text)
        client.notice_saves()
        assert bool(client.ask("state")["messages"]) != text.endswith(";")
    assert tuple(client.ask("frame").pixels[5, 5, :3]) == (4, 5, 6) and art() is first


def test_a_stopped_export_leaves_nothing(folder):
    client = Client(folder, 'circle c(9, x: time / 1s);\nanime("a", 160, 90) { nop(3000s); }')
    before = sorted(folder.iterdir())
    client.ask("export", ending="mp4", first=1, last=10**6, scale=1)
    client.ask("stop-export")
    assert client.session.export.status["state"] == "stopped" and sorted(folder.iterdir()) == before


def test_an_export_is_the_preview_and_leaves_a_file_that_took_its_name(folder, monkeypatch):
    client = Client(folder, "fps = 4; shot.to = 2; circle c(9, x: 9 * time / 1s);\n" + ANIME)
    monkeypatch.setattr(Export, "progress", lambda *_: (folder / "film.gif").write_text("mine"))
    client.ask("export", ending="gif", first=1, last=4, scale=1)
    wait_until(lambda: client.session.export.status["state"] != "running")
    assert client.session.export.status["file"] == str(folder / "film-2.gif")
    with Image.open(folder / "film-2.gif") as film:
        assert ((folder / "film.gif").read_text(), film.n_frames) == ("mine", 4)
    assert not list(folder.glob(".*"))


@pytest.mark.parametrize("ending", ["json", "lottie"])
def test_the_loop_range_is_exported_as_lottie(folder, ending):
    client = Client(folder, "fps = 4; circle c(9, x: 9 * time / 1s);\n" + ANIME)
    client.ask("export", ending=ending, first=2, last=4, scale=1)
    wait_until(lambda: client.session.export.status["state"] != "running")
    path = folder / f"film.{ending}"
    if ending == "lottie":
        path = next(each for each in zipfile.Path(path).iterdir() if each.name in ("a", "animations"))
        (path,) = path.iterdir()
    film = json.loads(path.read_text())
    assert (film["w"], film["fr"], film["op"] - film["ip"]) == (160, 4, 3)


def test_a_scrub_from_the_lookaheads_checkpoints_shows_what_a_render_does(folder):
    client = Client(folder, WORM.replace("angle: tail.angle", "spring: 0.8").replace("1s", "2s"))
    while client.ask("look-ahead")["done"] < 1:
        pass
    assert list(client.session._build.preview.reel.checkpoints.kept) == [0.5, 1, 1.5, 2]
    for number in (40, 17):
        assert np.array_equal(
            client.ask("frame", frame=number).pixels, gaffe.load(client.script).frame(number)
        )
