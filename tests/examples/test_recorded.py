"""Every example looks and moves as it was recorded, with no warning."""

import json

import numpy as np
import pytest
from example_kit import FILMS, RECORDED, sheet, values
from PIL import Image
from support import near


@pytest.fixture(params=FILMS)
def example(request):
    name = request.param
    return name, json.loads((RECORDED / f"{name}.json").read_text(encoding="utf-8"))


def test_it_looks_as_recorded(example, tmp_path):
    name, record = example
    now = sheet(FILMS[name], record["times"], record["scale"], tmp_path / "sheet.png")
    difference = np.abs(now - np.asarray(Image.open(RECORDED / f"{name}.png").convert("RGB"))).max(axis=2)
    assert difference.mean() < 1.5
    assert (difference > 60).mean() < 0.002


def test_it_moves_as_recorded(example):
    name, record = example
    for expression, found in values(FILMS[name], record["times"], list(record["values"])).items():
        assert found == near(record["values"][expression], 0.01), expression
