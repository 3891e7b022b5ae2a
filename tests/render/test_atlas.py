import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import film

from gaffe._base.diagnostics import Fault
from gaffe._output import atlas
from gaffe._output.target import Atlas


def box(pixels, place):
    return pixels[place["y"] : place["y"] + place["h"], place["x"] : place["x"] + place["w"]]


def unpacked(sheet, data, animation):
    """The frames as an engine would show them."""
    for name in data["animations"][animation]:
        entry = data["frames"][name]
        frame = np.zeros((entry["sourceSize"]["h"], entry["sourceSize"]["w"], 4), np.uint8)
        box(frame, entry["spriteSourceSize"])[:] = box(sheet, entry["frame"])
        yield frame


def test_the_sheet_gives_back_every_frame_and_shares_equal_pictures(tmp_path):
    made = film(
        "move(box, 40, 0, over: 4f); to(box, opacity: 0, over: 1f); nop(2f);",
        'rect box(size: (20, 10), at: (20, 20), fill: "#f008");',
        (100, 40),
    )
    made.render(tmp_path / "walk.png", atlas=True, transparent=True)
    made.render(tmp_path / "f%d.png", transparent=True)
    data, sheet = (
        json.loads((tmp_path / "walk.json").read_text()),
        np.array(Image.open(tmp_path / "walk.png")),
    )
    wanted = [np.array(Image.open(tmp_path / f"f{number}.png")) for number in range(1, 8)]
    assert np.array_equal(list(unpacked(sheet, data, "walk")), wanted)
    assert (data["meta"]["image"], data["meta"]["frameRate"]) == ("walk.png", 24)
    assert sheet.shape == (data["meta"]["size"]["h"], data["meta"]["size"]["w"], 4)
    assert sorted({tuple(entry["frame"].values()) for entry in data["frames"].values()})[0] == (0, 0, 20, 10)
    assert np.count_nonzero(sheet[..., 3]) == 20 * 10


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=25))
def test_pictures_keep_two_clear_pixels_between_them(sizes):
    frames = np.zeros((len(sizes), 30, 30, 4), np.uint8)
    for index, (width, height) in enumerate(sizes):
        frames[index, -height:, :width] = index + 1
    sheet, text = atlas.make_atlas(
        enumerate(map(atlas.trim, frames), 1), (30, 30), Fraction(24), Atlas(Path("a.png"))
    )
    data = json.loads(text)
    assert np.array_equal(list(unpacked(sheet, data, "a")), frames)
    padded = np.pad(sheet[..., 3], 2)
    for index, entry in enumerate(data["frames"].values()):
        around = entry["frame"] | {side: entry["frame"][side] + 4 for side in "wh"}
        assert set(np.unique(box(padded, around))) == {0, index + 1}


@pytest.mark.parametrize(("count", "most_taken"), [(2, 2), (1000, 3)])
def test_frames_that_do_not_fit_are_refused_as_soon_as_that_is_known(monkeypatch, count, most_taken):
    monkeypatch.setattr(atlas, "LONGEST_SIDE", 50)
    numbers = iter(range(1, count + 1))
    frames = ((number, atlas.trim(np.full((30, 30, 4), number, np.uint8))) for number in numbers)
    with pytest.raises(Fault, match="sheet of 50 × 50"):
        atlas.make_atlas(frames, (30, 30), Fraction(24), Atlas(Path("a.png")))
    assert len(list(numbers)) == count - most_taken


@pytest.mark.parametrize(
    ("name", "more"), [("a.mp4", {}), ("a.jpg", {}), ("a%d.png", {}), ("a.png", {"at": 0})]
)
def test_an_atlas_is_one_png_of_a_film(tmp_path, name, more):
    with pytest.raises(ValueError, match="atlas"):
        film("nop(1s);").render(tmp_path / name, atlas=True, **more)
