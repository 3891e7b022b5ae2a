"""The pictures that gaffe and its peers are given. The peers import it too, so it needs no gaffe."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

SIZE = (1920, 1080)
FPS, FRAMES = 30, 300
TITLE = "What the orchard sold this year"
SALES = {"Apples": 120, "Pears": 80, "Plums": 45, "Figs": 150, "Limes": 95, "Dates": 60, "Kiwis": 110}
# Each turns into the next: words, and the arguments of `polygon`.
FIGURES = [
    (4, 1),
    (10, 0.45),
    (3, 1),
    "Apples",
    "Pears",
    (60, 1),
    (16, 0.6),
    "Plums",
    "Figs",
    (6, 1),
    (4, 0.5),
]


def polygon(corners: int, inner: float) -> list[tuple[float, float]]:
    """Every other corner lies at this share of the radius, which makes a star."""
    points = 220j * np.exp(2j * np.pi * np.arange(corners) / corners) * np.resize([-1, -inner], corners)
    return [(point.real, point.imag) for point in points.tolist()]


def write_scenery(folder: Path) -> None:
    """A 4K picture with a gradient and flat, outlined shapes, as a cartoon's has."""
    rng, down = np.random.default_rng(1), np.linspace(0, 1, 2160)[:, None, None]
    sky = np.broadcast_to((1 - down) * (120, 180, 240) + down * (250, 230, 190), (2160, 3840, 3))
    picture = Image.fromarray(sky.astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for x, y, radius in rng.uniform((0, 0, 20), (3840, 2160, 140), (500, 3)):
        color = tuple(rng.integers(40, 255, 3).tolist())
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), color, "black", 5)
    picture.save(folder / "scenery.png", compress_level=1)


def write_sprite(folder: Path, side: int = 128) -> None:
    picture = Image.new("RGBA", (512, 512))
    pen = ImageDraw.Draw(picture)
    pen.regular_polygon((256, 256, 250), 6, fill="gold", outline="black", width=16)
    pen.ellipse((160, 160, 300, 300), "tomato", "black", 12)
    picture.resize((side, side), Image.Resampling.LANCZOS).save(folder / "sprite.png")


def scattered(count: int) -> list[tuple[int, int]]:
    """Clear of the edges, since MoviePy fails on a clip that leaves the frame."""
    places = np.random.default_rng(2).integers(100, np.subtract(SIZE, 100), (count, 2))
    return [(x, y) for x, y in places.tolist()]
