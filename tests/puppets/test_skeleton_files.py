import numpy as np
import pytest
from PIL import Image
from support import RED, errors, film, flat, near, probe, save, script

from gaffe._base.diagnostics import Fault
from gaffe._driver.rig_sheet import rig_sheet
from gaffe._driver.sheets import write_sheet
from gaffe._library.puppets.puppet import joints_of
from gaffe._render.job import Listener

PUPPET = 'puppet p("a.png", skeleton: "s.yaml", pivot: (0, 0));'
SKELETON = """width: 40
height: 10
skeleton:
- {name: hip, parent: null, loc: [2, 5]}
- {name: knee, parent: hip, loc: [20, 5]}
- {name: foot, parent: knee, loc: [38, 5]}
"""


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "a.png", flat(40, 10, RED))
    (tmp_path / "s.yaml").write_text(SKELETON)
    return tmp_path


@pytest.mark.parametrize(
    "saved",
    [
        SKELETON.encode(),
        SKELETON.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        SKELETON.replace("\n-", "\n\t-").replace("name", "Name").encode("utf-16"),
        "\n".join(["skeleton:", *SKELETON.splitlines()[:2:-1]]).encode(),
    ],
)
def test_a_file_declares_joints(folder, saved):
    (folder / "s.yaml").write_bytes(saved)
    made = film("set(p.knee, angle: 90deg); nop(1s);", PUPPET, folder=folder)
    assert probe(made, "foot.world", 0) == near([20, 23])
    puppet = next(node for node in made._production.score.nodes if node.name == "p")
    assert [joint.name for joint in joints_of(puppet)] == ["hip", "knee", "foot"]


@pytest.mark.parametrize(("written", "spelt"), [("knie\u0308", "knië"), ("घुटना", "घुटना")])
def test_a_name_keeps_its_accents_and_vowel_signs(folder, written, spelt):
    (folder / "s.yaml").write_text(SKELETON.replace("knee", written), "utf-8")
    assert probe(film("nop(1s);", PUPPET, folder=folder), f"p.{spelt}.world", 0) == near([20, 5])


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("null", "foot", 4, "make a loop: `hip` → `foot` → `knee` → `hip`"),
        ("parent: knee", "parent: foot", 6, "make a loop: `foot` → `foot`"),
        ("parent: knee", "parent: nee", 6, "the parent of joint `foot`, `nee`, is not in"),
        ("parent: knee", "parnet: knee", 6, "has `parnet`, but no `parent`"),
        ("parent: knee", "<<: {parent: knee}", 6, "has `<<`, but no `parent`"),
        ("name: foot", "name: hip", 6, "two joints named `hip`"),
        ("name: foot,", "", 6, "has no `name`"),
        ("[20, 5]", "[20]", 5, "joint `knee`"),
        ("[20, 5]", "[20, nan]", 5, "the place of joint `knee`"),
        ("[20, 5]", "[20, 5", 5, "is not YAML"),
        ("height: 10", "", 1, "only one side"),
        ("width: 40", "width: 80", 1, "is for a picture of 80 × 10 px, but `a.png` is 40 × 10 px"),
        (SKELETON, "", 1, "lists no joints"),
        pytest.param(SKELETON, "[" * 20_000, 1, "nests more than 100 deep", id="deep"),
    ],
)
def test_faults_are_placed_in_the_file(folder, old, new, line, message):
    (folder / "s.yaml").write_text(SKELETON.replace(old, new))
    (error,) = errors(script("nop(1s);", PUPPET), folder)
    assert message in error.message
    assert "s.yaml`" in error.message
    assert (error.file, error.line) == (str(folder / "s.yaml"), line)


def write_rig_sheet(production, path, listener):
    write_sheet(production, path, lambda: rig_sheet(production, listener), listener)


def test_the_rig_sheet_shows_picture_and_weights_side_by_side(folder):
    made = film("nop(1s);", f"{PUPPET} puppet bare() {{ joint only(0, 0); }}", folder=folder)
    write_rig_sheet(made._production, folder / "rig.png", Listener())
    left, right = np.split(np.asarray(Image.open(folder / "rig.png")), 2, axis=1)
    is_red = [(half == RED[:3]).all(axis=2).sum() for half in (left, right)]
    assert is_red[0] > 0.9 * 720 * 180 and is_red[1] == 0
    assert np.abs(right[100, 200].astype(int) - right[100, 600]).max() > 60


def test_the_rig_sheet_rules_the_picture_at_round_places(folder):
    write_rig_sheet(
        film("nop(1s);", 'puppet p("a.png");', folder=folder)._production, folder / "rig.png", Listener()
    )
    row = np.asarray(Image.open(folder / "rig.png"))[70 + 18, 70 : 70 + 721]
    # The picture's 40 px take 720, from the border on, and there is a line every 2.
    ruled = np.flatnonzero(row[:, 2] > 30)
    assert {round(x / 18) for x in ruled} == set(range(0, 41, 2))


@pytest.mark.parametrize(("head", "name"), [(PUPPET, "a.png"), (PUPPET, "rig.mp4"), ("", "rig.png")])
def test_a_rig_sheet_that_cannot_be_writes_nothing(folder, head, name):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(Fault):
        write_rig_sheet(film("nop(1s);", head, folder=folder)._production, folder / name, Listener())
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
