"""Ways to run gaffe and to ask a script things, shared by all the tests."""

import sys
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import gaffe
from gaffe._base.source import Source
from gaffe._base.times import When
from gaffe._cli.main import cli
from gaffe._driver import readings
from gaffe._driver.rendering import Options

COMMAND = [sys.executable, "-m", "gaffe"]
STOCK = Path(__file__).parents[1] / "docs" / "stock"
BALL = 'circle ball(10, at: (100, 100), fill: "red");'
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, BLACK = (255, 255, 255, 255), (0, 0, 0, 255)


def run(*words, stdin=None):
    """The command, in this process."""
    return CliRunner().invoke(cli, list(map(str, words)), input=stdin, catch_exceptions=False)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def script(members, head=BALL, size=(200, 200)):
    return f'{head}\nanime("test", {size[0]}, {size[1]}) {{\n{members}\n}}'


def film(members, head=BALL, size=(200, 200), folder=".", **params):
    return gaffe.loads(script(members, head, size), folder, params)


def probe(made, expression, *times):
    """The expression's value at each time, in seconds; with one time, the value itself."""
    whens = [When(Fraction(str(each))) for each in times]
    rows = readings.probe(made._production, [Source("probe", expression)], whens, Options())
    values = [row[0] for row in rows]
    return values[0] if len(times) == 1 else values


def near(expected, within=1e-6):
    return pytest.approx(np.array(expected, dtype=float), abs=within)


def queue(made):
    return [line.split("\t") for line in readings.queue(made._production, Options())]


def warnings(made):
    return made._production.report.diagnostics


def errors(text, folder=".", **params):
    """The errors of compiling a script, and of drawing all its frames."""
    with pytest.raises(gaffe.ScriptError) as caught:
        made = gaffe.loads(text, folder, params)
        for number in range(1, max(1, len(made)) + 1):
            made.frame(number)
    return [each for each in caught.value.diagnostics if each.severity == "error"]


def marked(diagnostic):
    """The text that a diagnostic points at."""
    return diagnostic._span.text


def pixel(picture, x, y):
    return tuple(picture[y, x].tolist())


def box_of(picture, color, within=8):
    """Left, top, right and bottom, exclusive, of the pixels of a colour; None if there are none."""
    rows, columns = np.nonzero(np.abs(picture.astype(int) - color).max(axis=2) <= within)
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if rows.size else None


def save(path, pixels):
    Image.fromarray(np.asarray(pixels, dtype=np.uint8)).save(path)
    return Path(path)


def flat(width, height, color):
    return np.full((height, width, len(color)), color, dtype=np.uint8)
