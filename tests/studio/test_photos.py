"""Dropped photos, their faces, and trials of motions, as the page asks for them."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from studio.client import Client, as_png, at, photo
from support import STOCK

import gaffe
from gaffe._base.diagnostics import Fault

ANIME = '# The film.\nanime("a", 160, 90) { nop(1s); }\n'


@pytest.fixture
def tiny():
    """It is too small to rig, which is quickly found."""
    ImageDraw.Draw(picture := Image.new("RGBA", (30, 30))).ellipse((5, 5, 25, 25), "red")
    return as_png(picture)


@pytest.mark.parametrize(
    ("given", "file", "puppet"),
    [
        ("../../Mia Smith.PNG", "Mia-Smith.png", "mia_smith"),
        ("C:\\photos\\Zoe\u0301.png", "Zo\xe9.png", "zo\xe9"),
        ('a"); b#*.png', "a-b.png", "a_b"),
        ("IMG_2041.png", "IMG_2041.png", "hero"),
        ("nul.png", "photo.png", "photo"),
        ("wave.png", "wave.png", "wave2"),
        ("WORM.png", "WORM-2.png", "worm_2"),
        ("link.png", "link-2.png", "link_2"),
        ("cel9.png", "photo-cel9.png", "photo_cel9"),
    ],
)
def test_a_photo_stays_beside_the_script_and_replaces_nothing(folder, tiny, given, file, puppet):
    (folder / "link.png").symlink_to(folder.parent / "outside.png")
    (folder / "cel1.png").write_bytes(tiny)
    client = Client(folder, f'sprite s("cel*.png");  # cels\n\n{ANIME}')
    before = {path: path.read_bytes() for path in folder.glob("*.png") if path.exists()}
    assert client.ask("photo", name=given, file=tiny)["added"] == puppet
    after = {path: path.read_bytes() for path in folder.glob("*.png") if path.exists()}
    assert after == before | {folder / file: tiny} and not (folder / "link.png").exists()
    declaration = f'puppet {puppet}("{file}", cutout: true, height: 54, at: (80, 81));'
    assert client.script.read_text("utf-8") == f'sprite s("cel*.png");  # cels\n{declaration}\n\n{ANIME}'


def test_a_photo_that_is_there_already_is_not_copied_and_outlasts_an_undo(folder, tiny):
    (folder / "dot.png").write_bytes(tiny)
    client = Client(folder, ANIME)
    before = sorted(folder.iterdir())
    assert [client.ask("photo", name="dot.png", file=tiny)["added"] for _ in "ab"] == ["dot", "dot2"]
    client.ask("undo")
    client.ask("undo")
    assert (sorted(folder.iterdir()), client.script.read_text()) == (before, ANIME)


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("film.g", b"anime", "not a photo"),
        ("empty.jpg", b"", "empty.jpg"),
        ("notes.png", b"some words", "notes.png"),
        ("blank.png", as_png(Image.new("RGB", (99, 99), "white")), "no drawing"),
    ],
    ids=range(4),
)
def test_what_is_no_drawing_is_refused_and_leaves_nothing(folder, name, data, words):
    client = Client(folder, ANIME)
    before = sorted(folder.iterdir())
    with pytest.raises(Fault, match=words):
        client.ask("photo", name=name, file=data)
    assert (sorted(folder.iterdir()), client.script.read_text()) == (before, ANIME)


def test_a_counted_script_takes_no_photo(folder, tiny):
    client = Client(folder, 'scenery = "sky.png"; anime("a", 160, 90) { pan(0, 0, 160, 90, 0, 0, 160, 90); }')
    with pytest.raises(Fault, match="a counted script cannot"):
        client.ask("photo", name="dot.png", file=tiny)


def test_a_puppet_is_given_found_joints_and_a_face_and_a_found_joint_takes_a_child(folder):
    (folder / "kid.png").write_bytes(photo(face=False))
    client = Client(folder, f'puppet kid("kid.png");\n{ANIME}')

    def edit(do, **fields):
        return client.edit(do, puppet="kid", **fields)["puppets"][0]

    assert edit("find joints")["features"] == []
    # The head is a circle of radius 45 about (150, 89).
    features = edit("add face")["features"]
    assert [each["name"] for each in features] == ["eye", "eye", "mouth"]
    assert all(abs(complex(each["x"] - 150, each["y"] - 89)) < 45 for each in features)
    joints = edit("add joint", joint="left_elbow", name="bag", at=at(215, 170))["joints"]
    assert [joints[each["parent"]]["name"] for each in joints if each["name"] == "bag"] == ["left_elbow"]
    # Its parent is declared now, but it is still a found one.
    text = client.script.read_text()
    for do in ("remove joint", "rename joint"):
        with pytest.raises(Fault, match="`left_hand` is not declared"):
            edit(do, joint="left_hand", name="paw")
    assert client.script.read_text() == text


def test_a_declared_face_keeps_its_layout(folder):
    text = f'let y = 20;\npuppet worm("worm.png") {{ face f([( 70,20 ), (80, y)], smile: 1); }}\n{ANIME}'
    client = Client(folder, text)
    client.edit("move face", feature=0, at=at(71, 20))
    client.edit("move face", feature=2, at=at(75, 24))
    client.edit("move face", feature=2, at=at(76, 24))
    with pytest.raises(Fault, match="not two plain numbers"):
        client.edit("move face", feature=1, at=at(81, 20))
    assert client.script.read_text() == text.replace("70,", "71,").replace("1); }", "1, mouth: (76, 24)); }")


def test_every_motion_and_mood_can_be_tried_on_a_puppet_in_an_actor(folder):
    (folder / "art").mkdir()
    for name in ("kid.svg", "kid.yaml"):
        (folder / "art" / name).write_bytes((STOCK / name).read_bytes())
    (folder / "art" / "kid.g").write_text(
        'actor child(tall) { puppet body("kid.svg", skeleton: "kid.yaml", height: tall); }'
    )
    client = Client(folder, text := f'import "art/kid.g"; child al(50);\n{ANIME}')
    state = client.ask("state")
    assert {"walk", "wave", "give", "enter"} <= set(state["motions"]) and len(state["moods"]) == 5

    def tried(seconds, motion="", mood=""):
        return client.ask("trial", puppet="al.body", motion=motion, mood=mood, seconds=seconds, height=120)

    for trial in [{"motion": each} for each in state["motions"]] + [{"mood": "sad"}]:
        assert not np.array_equal(
            tried(0, **trial).pixels, tried(0.75, **trial).pixels
        ) or not np.array_equal(tried(0, **trial).pixels, tried(1.6, **trial).pixels), trial
    calls = tried(0, "wave", "happy").facts["calls"]
    assert calls == ['feel(al.body, "happy");', "wave(al.body);"] and client.script.read_text() == text
    assert (
        gaffe.loads('import "gaffe:motions";' + text.replace("nop(1s);", "".join(calls)), folder).duration
        == 2.5
    )
