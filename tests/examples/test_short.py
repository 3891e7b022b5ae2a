"""The short film keeps its shape, and its puppet her footing."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import probe

import gaffe

FOLDER = Path(__file__).parents[2] / "examples" / "short"


@pytest.fixture(scope="module")
def short():
    return gaffe.load(FOLDER / "short.g")


def test_it_is_under_a_minute_in_several_scenes_and_a_small_folder(short):
    assert 40 <= short.duration <= 60
    assert len(re.findall(r"^  scene ", (FOLDER / "short.g").read_text(encoding="utf-8"), re.MULTILINE)) >= 3
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) < 800_000


def test_a_planted_foot_stays_put(short):
    frames = [round(n / 24, 4) for n in range(76)]
    feet = np.array(probe(short, "[bakery.millie.left_foot.world, bakery.millie.right_foot.world]", *frames))
    planted = np.abs(feet[..., 1] - feet[0, :, 1]) < 0.01
    slips = np.abs(np.diff(feet[..., 0], axis=0))[planted[1:] & planted[:-1]]
    assert planted.any(axis=1).all() and slips.max() < 0.05
    # Eight steps, of which the first and the last are half ones.
    assert feet[-1, :, 0] - feet[0, :, 0] == pytest.approx([7 * 36, 7 * 36])
