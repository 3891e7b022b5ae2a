"""One 1080p frame on one thread, beside OpenCV."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count

import cv2
import numpy as np

from benchmarks.timing import best_ms, report
from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.cel_cache import CELS
from gaffe._base.color import BLACK, WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Outline, as_points
from gaffe._display.items import DisplayList, Group, Halo, Item, Mesh, Shapes, Sprites
from gaffe._raster import draw, to_yuv420, unpremultiply

WIDTH, HEIGHT = SIZE = (1920, 1080)


def run() -> None:
    with CELS.with_budget(0):  # or a blur would be made once and then only copied
        _measure()


def _measure() -> None:
    cv2.setNumThreads(1)
    scenery, ball, marble = _picture(3840, 2160), _ball(128), _ball(32)
    for task, matrix in {
        "sub-pixel pan over 4K": Matrix.placing(-700.3 - 400.6j),
        "the same at 0.8 of its size": Matrix.placing(-70.3 - 40.6j, 0.8 + 0.8j),
        "the same at 0.55, between mip-maps": Matrix.placing(-70.3 - 40.6j, 0.55 + 0.55j),
    }.items():
        warp = partial(cv2.warpAffine, scenery.pixels, _between_centres(np.array(matrix)), SIZE)
        _compare(task, _panning(scenery, matrix), warp)
    turned = _scattered(200, 128)
    _compare("200 turned sprites of 128 px", _drawing(_sprites(ball, turned)), partial(_pasted, ball, turned))

    backdrop = _sprites(scenery, np.array([Matrix()]))
    frame = _drawing(backdrop)()
    blurred = _drawing(Group((backdrop,), sigma=12))
    _compare("whole frame blurred, sigma 12", blurred, partial(cv2.GaussianBlur, frame, (0, 0), 12))
    _compare("to YUV 4:2:0", partial(to_yuv420, frame), partial(cv2.cvtColor, frame, cv2.COLOR_RGBA2YUV_I420))

    small = [_sprites(marble, matrix[None]) for matrix in _scattered(300, 32)]
    half, shadow = Color(0.5, 0.5, 0.5, 0.5), (Halo(4.5 + 4.5j, 4, BLACK),)
    alone: dict[str, Callable[[], object]] = {
        "empty frame": _drawing(),
        "unpremultiply, opaque": partial(unpremultiply, frame),
        "10,000 sprites of 16 px": _drawing(_sprites(_ball(16), _scattered(10_000, 16))),
        "300 small sprites, each its own item": _drawing(*small),
        "300 small half-opaque groups": _drawing(*(Group((each,), tint=half) for each in small)),
        "300 small groups with shadows": _drawing(*(Group((each,), halos=shadow) for each in small)),
        "whole frame blurred, sigma 200": _drawing(Group((backdrop,), sigma=200)),
        "mesh of 512 triangles, 900 px": _drawing(_waving(_picture(900, 900), 16)),
        "300 filled and stroked discs of 100 px": _drawing(_stroked_discs(300, 50)),
    }
    for task, job in alone.items():
        report(task, best_ms(job)[0])


def _compare(task: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    our_ms, their_ms = best_ms(ours, theirs)
    report(task, our_ms, ("OpenCV", their_ms))


def _drawing(*items: Item) -> Callable[[], Pixels]:
    return partial(draw, DisplayList(SIZE, WHITE, items))


def _panning(picture: Bitmap, start: Matrix) -> Callable[[], Pixels]:
    """It moves with each frame, or the picture would be sampled once and then only copied."""
    places = (Matrix.placing(-0.013 * step + 0j) @ start for step in count())
    return lambda: _drawing(_sprites(picture, np.array([next(places)])))()


def _picture(width: int, height: int) -> Bitmap:
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return Bitmap(pixels)


def _ball(side: int) -> Bitmap:
    distance = np.hypot(*(np.indices((side, side)) + 0.5 - side / 2))
    alpha = np.clip((side / 2 - distance) / 3, 0, 1)
    return Bitmap((_picture(side, side).pixels * alpha[..., None]).astype(np.uint8))


def _scattered(count: int, side: int) -> Floats:
    """Matrices that turn a square about its middle and put it wholly inside the frame."""
    random = np.random.default_rng(1)
    turns = np.exp(2j * np.pi * random.random(count))
    centres = random.uniform(side, WIDTH - side, count) + 1j * random.uniform(side, HEIGHT - side, count)
    corners = centres - turns * side * (0.5 + 0.5j)
    return np.stack([turns.real, -turns.imag, corners.real, turns.imag, turns.real, corners.imag], axis=1)


def _sprites(bitmap: Bitmap, matrices: Floats) -> Sprites:
    return Sprites((bitmap,) * len(matrices), matrices, np.ones((len(matrices), 4)))


def _between_centres(matrix: Floats) -> Floats:
    """OpenCV puts whole coordinates at the centres of pixels."""
    rows = matrix.reshape(2, 3).copy()
    rows[:, 2] += (rows[:, 0] + rows[:, 1] - 1) / 2
    return rows


def _pasted(bitmap: Bitmap, matrices: Floats) -> Pixels:
    """Warps each sprite into its bounding box, and blends that in place, all in 8 bits."""
    frame = np.full((HEIGHT, WIDTH, 4), 255, np.uint8)
    corners = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]]) * [[bitmap.width], [bitmap.height], [1]]
    for matrix in matrices:
        placed = matrix.reshape(2, 3) @ corners
        (left, top), (right, bottom) = placed.min(axis=1).astype(int), placed.max(axis=1).astype(int) + 1
        rows = _between_centres(matrix)
        rows[:, 2] -= left, top
        warped = cv2.warpAffine(bitmap.pixels, rows, (right - left, bottom - top))
        clearness = cv2.bitwise_not(cv2.extractChannel(warped, 3))
        under = frame[top:bottom, left:right]
        cv2.add(warped, cv2.multiply(under, cv2.merge([clearness] * 4), scale=1 / 255), dst=under)
    return frame


def _waving(bitmap: Bitmap, cells: int) -> Mesh:
    row = cells + 1
    rest = np.indices((row, row))[::-1].reshape(2, -1).T * bitmap.width / cells
    firsts = [y * row + x for y in range(cells) for x in range(cells)]
    triangles = np.add.outer(firsts, [0, 1, row, 1, row + 1, row]).reshape(-1, 3).astype(np.int32)
    return Mesh(bitmap, rest, rest + 40 * np.sin(rest[:, ::-1] / 150) + (500, 80), triangles)


def _stroked_discs(count: int, radius: float) -> Shapes:
    circle = as_points(np.exp(2j * np.pi * np.arange(48) / 48))
    fill = Outline.of(radius * circle)
    stroke = Outline.of((radius + 2) * circle, (radius - 2) * circle[::-1])
    matrices = _scattered(count, 1).repeat(2, axis=0)
    return Shapes(
        (fill, stroke) * count, (Color(1, 0.5, 0, 1), BLACK) * count, matrices, np.ones((2 * count, 4))
    )
