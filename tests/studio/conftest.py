import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image, ImageDraw


class Studio(NamedTuple):
    script: Path
    address: str
    process: subprocess.Popen


def draw_art(folder):
    """A blue sky with a red flap at 40..80 × 30..50, and a green bar with clear margins."""
    sky = Image.new("RGB", (160, 90), "#0000ff")
    ImageDraw.Draw(sky).rectangle((40, 30, 79, 49), "#ff0000")
    sky.save(folder / "sky.png")
    worm = Image.new("RGBA", (100, 40))
    ImageDraw.Draw(worm).rectangle((5, 14, 94, 25), "#00ff00")
    worm.save(folder / "worm.png")


@pytest.fixture
def folder(tmp_path):
    draw_art(tmp_path)
    return tmp_path


@contextmanager
def _serving(folder):
    draw_art(folder)
    script = folder / "film.g"
    script.write_text('anime("a", 160, 90) { nop(1s); }')
    command = [sys.executable, "-m", "gaffe", "studio", str(script), "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Studio(script, process.stdout.readline().split()[-1], process)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with _serving(tmp_path_factory.mktemp("studio")) as running:
        yield running
