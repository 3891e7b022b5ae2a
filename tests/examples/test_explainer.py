"""What the explainer teaches is true."""

import csv
import runpy

import pytest
from example_kit import EXAMPLES
from support import near, probe

import gaffe

FOLDER = EXAMPLES / "explainer"


@pytest.fixture(scope="module")
def explainer():
    return gaffe.load(FOLDER / "explainer.g")


def test_it_is_a_short_script_for_over_half_a_minute(explainer):
    assert explainer.duration >= 30
    assert len((FOLDER / "explainer.g").read_text(encoding="utf-8").splitlines()) <= 150


def test_each_bounce_of_the_table_lasts_three_quarters_as_long_as_the_last():
    rows = list(csv.DictReader((FOLDER / "bounces.csv").read_text(encoding="utf-8").splitlines()))
    assert [float(row["Seconds"]) for row in rows] == near([0.75**n for n in range(8)], 0.001)


def test_the_program_prints_what_the_film_says(explainer, capsys):
    runpy.run_path(str(FOLDER / "total.py"))
    assert capsys.readouterr().out.strip() == probe(explainer, "checking.answer.content", 44) == "4.000000"


def test_the_ball_falls_alike_in_every_bounce(explainer):
    """The first bounce of 250 px takes a second, so gravity is 2,000 px a second, each second."""
    for start in 0.2, 1.2, 1.9, 2.4:
        times = [f"height({start + step})" for step in (0, 0.1, 0.2)]
        before, middle, after = probe(explainer, f"[{', '.join(times)}]", 0)
        assert 250 * (before - 2 * middle + after) / 0.1**2 == near(-2000, 0.1)
