from importlib.resources import files

import numpy as np
import pytest
from directing_kit import HEAD, SHAPES, directed, where
from support import errors, near, probe, script

import gaffe

SETS = ["park", "street", "room", "classroom", "beach", "space"]
AIMS = [
    "view(place);",
    "view(speck);",
    "set(camera, at: (9000, -700), zoom: 0.02);",
    "set(camera, at: (-1408, 700), zoom: 0.3, angle: 30deg);",
]


@pytest.mark.parametrize("name", SETS)
def test_a_set_fills_the_frame_wherever_the_camera_goes(name, tmp_path):
    shape, night = list(SHAPES.values())[SETS.index(name) % 3], str(SETS.index(name) < 3).lower()
    head = f'import "gaffe:sets"; background = "#f0f"; {name} place(night: {night}); rect speck(60, at: (640, 300), visible: false);'
    made = gaffe.loads(
        script("".join(f"{aim} nop(1s);" for aim in AIMS), head), tmp_path, root=tmp_path, size=shape
    )
    for second in range(len(AIMS)):
        picture = made.at(second).astype(int)
        assert (picture[..., [0, 2]].min(axis=2) - picture[..., 1]).max() < 90, AIMS[second]
    assert probe(made, "[place.left.world, place.center.world, place.right.world]", 0) == near(
        [[430, 550], [640, 550], [850, 550]]
    )


def test_a_set_lies_behind_the_cast_and_is_darker_at_night(figures):
    scenes = "".join(
        f"scene() {{ park place(night: {night}); view(place); nop(1s); }}" for night in ("false", "true")
    )
    day, night = map(directed(figures, scenes).at, (0, 1))
    assert where(day, HEAD).sum() > 100 and where(night, HEAD).sum() > 100
    assert night[..., :3].mean() < 0.7 * day[..., :3].mean()


def test_a_view_of_a_set_looks_the_same_at_any_size():
    text = script("view(place); nop(1s);", 'import "gaffe:sets"; room place();')
    small, large = (gaffe.loads(text, size=size).at(0).astype(float) for size in ((160, 90), (480, 270)))
    assert np.abs(large.reshape(90, 3, 160, 3, 4).mean(axis=(1, 3)) - small).mean() < 2


def test_the_art_is_small():
    assert sum(len(each.read_bytes()) for each in files("gaffe._library").joinpath("sets").iterdir()) < 1e6


def test_a_set_without_its_import_names_that():
    (error,) = errors(script("nop(1s);", "beach place();"))
    assert 'import "gaffe:sets";' in str(error)
