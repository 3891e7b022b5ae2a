"""Short ways to build display lists, and slow but plain ways to know what they should look like."""

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import CLEAR, WHITE, Color
from gaffe._base.geometry import Matrix, Outline, as_points
from gaffe._display.items import DisplayList, Shapes, Sprites
from gaffe._raster import draw

RED, BLUE, HALF = Color(1, 0, 0, 1), Color(0, 0, 1, 1), Color(0.5, 0.5, 0.5, 0.5)
IDENTITY = Matrix()


def frame(*items, size=(48, 40), background=CLEAR):
    return draw(DisplayList(size, background, items)).astype(int)


def alpha(*items, **options):
    return frame(*items, **options)[..., 3]


def differ(found, expected):
    return np.abs(np.asarray(found, float) - expected).max()


def noise(width, height, opaque=False, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    if opaque:
        pixels[..., 3] = 255
    return Bitmap(np.minimum(pixels, pixels[..., 3:]))


def plain(width, height, color=(255, 255, 255, 255)):
    return Bitmap(np.full((height, width, 4), color, np.uint8))


def grey(levels):
    levels = np.asarray(levels, np.uint8)
    return Bitmap(np.dstack([levels, levels, levels, np.full_like(levels, 255)]))


def place(offset=0j, scale=1, degrees=0):
    turn = scale * np.exp(1j * np.radians(degrees))
    return Matrix(turn.real, -turn.imag, offset.real, turn.imag, turn.real, offset.imag)


def sprite(bitmap, matrix=IDENTITY, tint=WHITE, **options):
    return Sprites((bitmap,), np.array([matrix], float), np.array([tint], float), **options)


def shape(outline, paint=WHITE, matrix=IDENTITY, tint=WHITE, **options):
    return Shapes((outline,), (paint,), np.array([matrix], float), np.array([tint], float), **options)


def box(corner, size, paint=WHITE, **options):
    return shape(Outline.box(complex(corner), complex(size)), paint, **options)


def disc(centre, radius, sides=32):
    return as_points(centre + radius * np.exp(2j * np.pi * np.arange(sides) / sides))


def coverage(polygons, size=(48, 40), even_odd=False, fine=24):
    """Out of 255, from the winding number at fine × fine points in each pixel."""
    x = (np.arange(size[0] * fine) + 0.5) / fine
    y = (np.arange(size[1] * fine) + 0.5) / fine
    winding = np.zeros((len(y), len(x)), np.int16)
    for polygon in polygons:
        for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, -1, axis=0), strict=True):
            if y0 != y1:
                rows = (y0 <= y) != (y1 <= y)
                crossings = x0 + (y[rows, None] - y0) * (x1 - x0) / (y1 - y0)
                winding[rows] += (x > crossings) * np.int16(1 if y1 > y0 else -1)
    inside = winding % 2 if even_odd else winding != 0
    return inside.reshape(size[1], fine, size[0], fine).mean(axis=(1, 3)) * 255


def bilinear(pixels, u, v, wrap=False):
    """Colours at points in a picture's own coordinates."""
    height, width = pixels.shape[:2]
    total = 0
    for dy in (0, 1):
        for dx in (0, 1):
            x, y = np.floor(u - 0.5) + dx, np.floor(v - 0.5) + dy
            weight = (1 - abs(u - 0.5 - x)) * (1 - abs(v - 0.5 - y))
            x, y = (x % width, y % height) if wrap else (x.clip(0, width - 1), y.clip(0, height - 1))
            total = total + weight[..., None] * pixels[y.astype(int), x.astype(int)]
    return total


def centres(matrix=IDENTITY, size=(48, 40)):
    """The frame's pixel centres, taken back through a matrix."""
    y, x = np.indices(size[::-1]) + 0.5
    a, b, c, d, e, f = matrix.inverse()
    return a * x + b * y + c, d * x + e * y + f


def gaussian(pixels, sigma):
    radius = int(4 * sigma) + 1
    for axis in (0, 1):
        places = np.arange(pixels.shape[axis])
        total = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2).sum()
        weights = np.exp(-0.5 * (np.subtract.outer(places, places) / sigma) ** 2) / total
        pixels = np.moveaxis(np.tensordot(weights, pixels, (1, axis)), 0, axis)
    return pixels
