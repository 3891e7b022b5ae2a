"""Turns shapes into a picture, since a crowd of pictures draws several times faster than one of outlines."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color, LinearGradient, Paint
from gaffe._base.geometry import Matrix, Outline
from gaffe._display.items import Shapes
from gaffe._library.physics.varying import colors_at
from gaffe._model.parts import BitmapPart

_MOST_SIDE = 1024
# SVG blends its stops straight, and gaffe premultiplied. With so many stops the two agree.
_OFFSETS = np.linspace(0, 1, 65)


class PlacedShape(NamedTuple):
    outline: Outline
    paint: Paint
    placed: Matrix
    tint: Color


@lru_cache(maxsize=128)
def baked(coats: tuple[PlacedShape, ...], scale: float) -> BitmapPart:
    """The coats laid over each other, at so many pixels to a unit, with a clear pixel all round."""
    from gaffe._media.svg.renderer import PlainSvg, rasterize

    points = np.concatenate([coat.placed.apply_all(coat.outline.points) for coat in coats])
    low, high = points.min(axis=0), points.max(axis=0)
    scale = min(scale, _MOST_SIDE / max(*(high - low), 1e-9))
    width, height = (math.ceil(side * scale - 1e-6) + 2 for side in high - low)
    corner = (complex(*(low + high)) - complex(width, height) / scale) / 2
    whole_from_own = Matrix.placing(corner, (1 + 1j) / scale)
    body = "".join(_element(coat, whole_from_own.inverse(), f"p{n}") for n, coat in enumerate(coats))
    markup = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'
    bitmap = Bitmap(rasterize(PlainSvg(markup), "a particle", Matrix(), width, height))
    outlines, paints, places, tints = zip(*coats, strict=True)
    matrices = np.array([whole_from_own.inverse() @ placed for placed in places])
    bitmap.source = Shapes(outlines, paints, matrices, np.array(tints))
    return BitmapPart(bitmap, whole_from_own)


def _element(coat: PlacedShape, own_from_whole: Matrix, name: str) -> str:
    polygons = np.split(coat.outline.points, coat.outline.ends[:-1])
    data = "".join(f"M{' '.join(map(str, polygon.ravel().tolist()))}Z" for polygon in polygons)
    xx, xy, dx, yx, yy, dy = own_from_whole @ coat.placed
    rule = "evenodd" if coat.outline.even_odd else "nonzero"
    place = f'transform="matrix({xx} {yx} {xy} {yy} {dx} {dy})" fill-rule="{rule}"'
    if isinstance(coat.paint, Color):
        return f'<path d="{data}" {place} fill="{_css(np.multiply(coat.paint, coat.tint).tolist())}"/>'
    paint, colors = coat.paint, (colors_at(coat.paint.stops, _OFFSETS) * coat.tint).tolist()
    stops = "".join(
        f'<stop offset="{at}" stop-color="{_css(color)}"/>'
        for at, color in zip(_OFFSETS, colors, strict=True)
    )
    if isinstance(paint, LinearGradient):
        tag, shape = "linearGradient", _pair("x1", "y1", paint.start) + _pair("x2", "y2", paint.end)
    else:
        tag, shape = (
            "radialGradient",
            f'{_pair("cx", "cy", paint.center)}{_pair("fx", "fy", paint.focus)} r="{paint.radius}"',
        )
    gradient = f'<{tag} id="{name}" gradientUnits="userSpaceOnUse"{shape}>{stops}</{tag}>'
    return f'{gradient}<path d="{data}" {place} fill="url(#{name})"/>'


def _pair(x: str, y: str, pair: complex) -> str:
    return f' {x}="{pair.real}" {y}="{pair.imag}"'


def _css(channels: list[float]) -> str:
    red, green, blue, alpha = channels
    return Color(min(red, alpha), min(green, alpha), min(blue, alpha), alpha).css
