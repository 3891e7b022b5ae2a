"""Small reels whose pixels are given by formulas."""

from dataclasses import dataclass, field
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import CLEAR
from gaffe._base.files import Files
from gaffe._base.geometry import Matrix
from gaffe._display.items import DisplayList, Sprites
from gaffe._display.reel import Lens
from gaffe._driver.render_plan import RenderPlan
from gaffe._driver.soundtrack import Soundtrack
from gaffe._output.target import parse_target
from gaffe._render.job import Job, Listener


@dataclass
class PaintedReel:
    """Shows `paint(frames since the start)`, which gives premultiplied pixels."""

    paint: object
    size: tuple
    fps: Fraction
    duration: Fraction
    asked: list = field(default_factory=list)

    def display_list(self, time, lens, opened=None):
        self.asked.append(time)
        scale = complex(lens.size[0] / self.size[0], lens.size[1] / self.size[1])
        bitmap = Bitmap(np.ascontiguousarray(self.paint(time * self.fps), np.uint8))
        sprite = Sprites((bitmap,), np.array([Matrix.placing(0j, scale)]), np.ones((1, 4)))
        return DisplayList(lens.size, CLEAR, (sprite,))


class Heard(Listener):
    def __init__(self):
        self.notices, self.warnings, self.steps = [], [], []

    def notice(self, text):
        self.notices.append(text)

    def warning(self, text):
        self.warnings.append(text)

    def progress(self, done, total):
        self.steps.append((done, total))


def job_of(paint, count=1, fps=24, transparent=False, **options):
    size, fps = paint(0).shape[1::-1], Fraction(fps)
    reel = PaintedReel(paint, size, fps, count / fps)
    return Job(reel, Lens(size, transparent), fps, **{"frames": range(1, count + 1), **options})


def write(job, path, inputs=(), extras=(), sound=None, listener=None):
    heard, files = listener or Heard(), Files()
    files.inputs.update(inputs)
    production, target = SimpleNamespace(files=files), parse_target(path)
    RenderPlan(production, job, target, True, dict(extras), (), Soundtrack(sound), len(job.frames)).write(
        heard
    )
    return heard


def plain(color, size=(16, 16)):
    return np.full((size[1], size[0], 4), (*color, 255)[:4], np.uint8)


def counting(index):
    """A grey that tells the frame."""
    return plain([int(2 * index) % 256] * 3)


def noise(index, size=(64, 48)):
    pixels = np.random.default_rng(int(index)).integers(0, 256, (size[1], size[0], 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def sliding(index, ground=(250, 249, 247), size=(64, 16)):
    """A red square of 8 pixels that moves 8 pixels a frame."""
    pixels = plain(ground, size)
    left = int(8 * index) % size[0]
    pixels[4:12, left : left + 8] = (255, 0, 0, 255)
    return pixels


def ring(index, color=(255, 255, 255), size=(48, 48)):
    """Soft-edged, on a clear ground; it moves 3 pixels a frame."""
    y, x = np.mgrid[: size[1], : size[0]]
    alpha = np.clip(2 - np.abs(np.hypot(x - 16 - 3 * int(index), y - 24) - 11) / 2, 0, 1)
    return np.rint(alpha[..., np.newaxis] * (*color, 255)).astype(np.uint8)


def contents(folder):
    """Everything under a folder, hidden or not: a file's bytes, or False for a folder."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
