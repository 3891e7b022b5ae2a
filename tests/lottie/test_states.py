"""`--states`, as a sprite sheet and as Lottie."""

import json

import numpy as np
import pytest
from lottie.lottie_kit import GROUND, exported, thorvg_frames
from PIL import Image
from support import film, run, script

HEAD = """fps = 10; background = "blue"; rect wall(150, at: (100, 100), fill: "lime");
rect box(20, at: (50, 150), pivot: (10, 20), fill: "red") {
  rect hat((4, 4), y: -22, fill: "red");
  state resting() { nop(0.2s); }
  state hopping() { thread(0.4s) { move(box, 80, 0); cycle() { move(box, 0, -40); } } }
}"""
# The top of the hat in each frame. The hop rises 40 in two frames, and comes down in two.
TOPS = {"resting": [126, 126], "hopping": [126, 106, 86, 106]}


def sheet_of(made, path, **options):
    made.render(path, atlas=True, **options)
    return np.array(Image.open(path)), json.loads(path.with_suffix(".json").read_bytes())


@pytest.mark.parametrize("in_scene", [False, True])
def test_each_state_is_one_pass_of_that_node_alone_on_the_spot(tmp_path, in_scene):
    settings, nodes = HEAD.split('"lime");')
    made = film("hide(box);", HEAD)
    if in_scene:
        made = film(f"scene yard(enter: dissolve(1s)) {{ {nodes} nop(1s); }}", settings + '"lime");')
    sheet, data = sheet_of(made, tmp_path / "box.png", states="box", scale=2)
    assert list(data["animations"]) == list(TOPS) and data["animations"]["hopping"][0] == "box/hopping/0001"
    for state, tops in TOPS.items():
        frames = [data["frames"][name] for name in data["animations"][state]]
        assert [each["spriteSourceSize"] for each in frames] == [
            {"x": 80, "y": 2 * top, "w": 40, "h": 48} for top in tops
        ]
        assert all(each["anchor"] == {"x": 50 / 200, "y": 150 / 200} for each in frames)
    assert np.unique(sheet.reshape(-1, 4), axis=0).tolist() == [[0, 0, 0, 0], [255, 0, 0, 255]]


def test_in_lottie_they_are_markers_and_none_glides_into_the_next(tmp_path):
    data = exported(film("", HEAD), tmp_path / "box.json", states="box")
    assert data["markers"] == [{"cm": "resting", "tm": 0, "dr": 2}, {"cm": "hopping", "tm": 2, "dr": 4}]
    times, tops = [0, 1.9, 3, 3.5, 4], []
    for picture in thorvg_frames(tmp_path / "box.json", times):
        rows, columns = np.nonzero(np.abs(picture - GROUND).max(axis=2) > 60)
        assert (columns.min(), columns.max()) == (40, 59)
        tops.append(rows.min())
    assert tops[:3] == [126, 126, 106] and 86 < tops[3] < 106 and tops[4] == 86


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("--states wall -o a.json", 1, ["a.g:1:", "`wall` has no states", "state name()", "states in `box`"]),
        ("--states bax -o a.json", 2, ["no such node", "did you mean `box`"]),
        ("--states box -o a.gif", 2, ["named animations", "--atlas"]),
        ("--states box", 2, ["named animations"]),
        ("--states box --to 1s -o a.json", 2, ["each state whole"]),
        ("--states box --atlas -o a.json", 2, ["one `.png`"]),
    ],
)
def test_a_wrong_call_gets_the_mend(tmp_path, monkeypatch, words, status, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.g").write_text(script("", HEAD))
    result = run("a.g", *words.split())
    assert result.exit_code == status and all(each in result.stderr for each in said), result.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["a.g"]


def test_a_sheet_past_its_limit_gets_a_mend_that_works_with_states(tmp_path, monkeypatch):
    monkeypatch.setattr("gaffe._output.atlas.LONGEST_SIDE", 16)
    with pytest.raises(OSError, match=r"do not fit on a sheet.*`--scale`.*shorten the states"):
        sheet_of(film("", HEAD), tmp_path / "box.png", states="box")
    assert list(tmp_path.iterdir()) == []


def test_a_name_that_two_actors_share_must_be_told_apart(tmp_path):
    made = film(
        "",
        "actor bird() { circle body(9) { state still() { nop(1f); } } } bird a(at: (20, 20)); bird b(at: (100, 50));",
    )
    with pytest.raises(ValueError, match=r"`a\.body` and `b\.body`"):
        sheet_of(made, tmp_path / "bird.png", states="body")
    (frame,) = sheet_of(made, tmp_path / "bird.png", states="b.body")[1]["frames"].values()
    assert frame["anchor"] == {"x": 0.5, "y": 0.25}
