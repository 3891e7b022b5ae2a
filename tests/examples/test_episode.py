"""The episode renders with no voice, in both shapes, and its story holds."""

import re
import sys

import numpy as np
import pytest
from example_kit import EXAMPLES
from support import probe, queue, run, warnings

import gaffe

FOLDER = EXAMPLES / "episode"
SCRIPT = FOLDER / "episode.g"
DRESS, FUR = (250, 60, 55), (185, 130, 235)


def shows(picture, color):
    return (np.abs(picture[..., :3].astype(int) - color) < 30).all(axis=2).mean() > 0.003


@pytest.mark.parametrize("size", [(256, 144), (144, 256)], ids=["16:9", "9:16"])
def test_it_renders_from_its_kept_lines(size, monkeypatch, tmp_path):
    monkeypatch.setenv("GAFFE_VOICES", str(tmp_path))
    monkeypatch.setitem(sys.modules, "piper", None)
    film = gaffe.load(SCRIPT, size=size)
    middles = [round((float(row[0]) + float(row[1])) / 2, 2) for row in queue(film) if row[2] == "say"]
    lines = dict(zip(probe(film, "captions.current", *middles), middles, strict=True))
    seen = {
        "That is a rock.": [False, True],
        "Here he is! Good as gold.": [True, True],
        "That is Susan.": [True, False],
    }
    for line, expected in seen.items():
        middle = film.at(lines[line])[:, size[0] // 8 : -size[0] // 8]
        assert [shows(middle, DRESS), shows(middle, FUR)] == expected, line
    assert film.duration >= 40 and not warnings(film)

    in_hand = "min(distance(kevin.world, @.left_hand.world), distance(kevin.world, @.right_hand.world))"
    assert probe(film, in_hand.replace("@", "dot"), lines["This is Kevin."]) < 0.01
    assert probe(film, in_hand.replace("@", "plum"), lines["Easiest job ever."]) < 0.01
    assert len(lines) == len(list(FOLDER.glob("voices/*.wav"))), "delete the lines that are no longer said"


def test_it_is_a_short_script_with_no_coordinate_of_a_drawing():
    text = SCRIPT.read_text(encoding="utf-8")
    assert len(text.splitlines()) <= 120 and not re.search(r"^\s*(joint|face) |pivot:", text, re.MULTILINE)
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) < 2_200_000


def test_its_screenplay_makes_a_first_cut_with_fitting_voices(tmp_path):
    done = run("new", tmp_path / "cut", "--from", FOLDER / "episode.fountain")
    assert done.exit_code == 0 and "warning" not in done.output
    text = (tmp_path / "cut/cut.g").read_text(encoding="utf-8")
    assert re.findall(r'(\w+)_voice\("en_US-(\w+)', text) == [("dot", "ljspeech"), ("plum", "john")]
    assert re.findall(r"(\w+) place\(", text) == ["room", "beach"]
