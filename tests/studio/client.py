"""Starts a studio, asks one what its page would, and draws the art that these tests share."""

import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw
from support import wait_until

from gaffe._studio.fields import Fields
from gaffe._studio.session import Session


class Client:
    def __init__(self, folder, text):
        self.script = folder / "film.g"
        self.script.write_bytes(text if isinstance(text, bytes) else text.encode())
        self.session = Session(self.script)
        self.session.open()

    def ask(self, name, /, **fields):
        return self.session.answers[name](Fields({"frame": 1, "height": 90, "puppet": "worm"} | fields))

    def edit(self, do, **fields):
        return self.ask("edit", do=do, epoch=self.ask("state")["epoch"], **fields)

    def drag(self, start, by, **fields):
        self.edit("move node", row=self.ask("pick", at=at(*start), **fields)["handle"]["row"], by=at(*by))

    def notice_saves(self):
        wait_until(self.session.reload_if_saved)

    def sees_no_saves(self):
        return not any(self.session.reload_if_saved() for _ in range(20))

    def bars(self):
        while "bars" not in (sheet := self.ask("sheet")):
            pass
        return [(bar["row"], bar["start"], bar["end"], bar["place"]["line"]) for bar in sheet["bars"]]


def at(x, y):
    return {"x": x, "y": y}


def draw_art(folder):
    """A blue sky with a red flap at 40..80 × 30..50, and a green bar with clear margins."""
    sky = Image.new("RGB", (160, 90), "#0000ff")
    ImageDraw.Draw(sky).rectangle((40, 30, 79, 49), "#ff0000")
    sky.save(folder / "sky.png")
    worm = Image.new("RGBA", (100, 40))
    ImageDraw.Draw(worm).rectangle((5, 14, 94, 25), "#00ff00")
    worm.save(folder / "worm.png")


def photo(face=True):
    """A PNG of a child drawn on white paper, 300 × 375. Its hands are at (52, 128) and (246, 188)."""
    page = Image.new("RGB", (400, 500), "white")
    pen = ImageDraw.Draw(page)
    pen.ellipse((140, 58, 260, 180), "#ffe0b0", "black", 4)
    pen.rectangle((155, 180, 245, 320), "#ff0000", "black", 4)
    if face:
        for x in (178, 222):
            pen.ellipse((x - 6, 99, x + 6, 111), "black")
        pen.arc((172, 115, 228, 155), 20, 160, "black", 4)
    for x, toe in ((175, 140), (225, 260)):
        pen.line([(x, 320), (x, 440), (toe, 440)], "black", 9)
    pen.line([(155, 200), (70, 170)], "black", 8)
    pen.line([(245, 195), (290, 215), (328, 250)], "black", 8)
    return as_png(page.resize((300, 375), Image.Resampling.LANCZOS))


def as_png(picture):
    picture.save(data := BytesIO(), "PNG")
    return data.getvalue()


class Studio(NamedTuple):
    script: Path
    address: str
    process: subprocess.Popen


@contextmanager
def serving(folder, text='anime("a", 160, 90) { nop(1s); }'):
    draw_art(folder)
    script = folder / "film.g"
    script.write_text(text)
    command = [sys.executable, "-m", "gaffe", "studio", str(script), "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Studio(script, process.stdout.readline().split()[-1], process)
        finally:
            process.terminate()
