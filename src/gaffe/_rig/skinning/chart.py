"""Draws rigs for the eye: a row for each, with its skeleton on a grid, and beside that its weights."""

from __future__ import annotations

import colorsys
import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.geometry import Matrix, Pair, as_points
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.skin import Skin

PANEL_SIDE = 720
# Pillow's lines are hard, so panels are drawn this much larger and then shrunk.
_FINE = 2
_BORDER, _FONT_SIZE, _DOT = 70 * _FINE, 13 * _FINE, 5 * _FINE
_GROUND, _INK, _DARK = "#4a4e57", "#ffffff", "#16171a"
_GRID, _LEAST_SQUARE = (150, 160, 180, 150), 34 * _FINE
_GOLDEN = 0.381966


class ChartRow(NamedTuple):
    """One rig to draw. `names` is for joint 1 onwards, and `bitmap` covers a picture of `size`."""

    title: str
    names: Sequence[str]
    bones: Bones
    bitmap: Bitmap | None = None
    size: Pair = 0j
    skin: Skin | None = None


def chart(subjects: Sequence[ChartRow]) -> Pixels:
    """The whole page, as opaque RGBA."""
    rows = [_panels(subject) for subject in subjects]
    width = max(sum(panel.width for panel in row) for row in rows)
    page, top = Image.new("RGBA", (width, sum(row[0].height for row in rows)), _GROUND), 0
    for row in rows:
        for column, panel in enumerate(row):
            page.paste(panel, (column * panel.width, top))
        top += row[0].height
    return np.asarray(page)


def _panels(subject: ChartRow) -> list[Image.Image]:
    seen = as_points([0j, subject.size, *subject.bones.places[1:]])
    corner, extent = complex(*seen.min(axis=0)), np.ptp(seen, axis=0)
    scale = _FINE * PANEL_SIDE / max(extent.max(), 1e-3)
    panel_from_picture = Matrix.placing(_BORDER * (1 + 1j) - corner * scale, scale * (1 + 1j))
    width, height = (round(side * scale) + 2 * _BORDER for side in extent)
    panel = Image.new("RGB", (width, height), _GROUND)
    if subject.bitmap:
        size = max(1, round(subject.size.real * scale)), max(1, round(subject.size.imag * scale))
        picture = Image.frombytes(
            "RGBa", (subject.bitmap.width, subject.bitmap.height), subject.bitmap.pixels
        )
        picture = picture.resize(size, Image.Resampling.BILINEAR).convert("RGBA")
        panel.paste(picture, (round(panel_from_picture.dx), round(panel_from_picture.dy)), picture)
    places = [panel_from_picture.apply(place) for place in subject.bones.places]
    hues = [colorsys.hsv_to_rgb(joint * _GOLDEN % 1, 0.8, 1 - joint % 2 / 5) for joint in range(len(places))]
    colors = (255 * np.array(hues)).astype(np.uint8)
    panels = [panel]
    if subject.skin:
        panels.append(panel.copy())
        _draw_weights(ImageDraw.Draw(panels[1], "RGBA"), subject.skin, panel_from_picture, colors)
    _draw_grid(ImageDraw.Draw(panel, "RGBA"), corner, corner + complex(*extent), panel_from_picture)
    for each in panels:
        _draw_skeleton(ImageDraw.Draw(each), subject.bones, places, colors)
    _write_names(ImageDraw.Draw(panel), subject, places)
    return [each.reduce(_FINE) for each in panels]


def _grid_lines(least: float, most: float, scale: float) -> list[float]:
    """Round places from `least` to `most`, far enough apart at this scale for their numbers to fit."""
    gap = _LEAST_SQUARE / scale
    power = 10.0 ** math.floor(math.log10(gap))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= gap)
    return [number * step for number in range(math.ceil(least / step), math.floor(most / step) + 1)]


def _draw_grid(pen: ImageDraw.ImageDraw, least: Pair, most: Pair, panel_from_picture: Matrix) -> None:
    """Numbered in the picture's pixels, so that the places of joints can be read off it."""
    font, scale = ImageFont.load_default(_FONT_SIZE), panel_from_picture.xx
    first, last = panel_from_picture.apply(least), panel_from_picture.apply(most)
    for number in _grid_lines(least.real, most.real, scale):
        x = panel_from_picture.apply(complex(number, 0)).real
        pen.line((x, first.imag, x, last.imag), _GRID, _FINE)
        pen.text((x, first.imag - _DOT), f"{number:g}", _INK, font, "ms")
    for number in _grid_lines(least.imag, most.imag, scale):
        y = panel_from_picture.apply(complex(0, number)).imag
        pen.line((first.real, y, last.real, y), _GRID, _FINE)
        pen.text((first.real - _DOT, y), f"{number:g}", _INK, font, "rm")


def _draw_weights(pen: ImageDraw.ImageDraw, skin: Skin, panel_from_picture: Matrix, colors: Pixels) -> None:
    outlines = panel_from_picture.apply_all(skin.points)[skin.triangles].reshape(-1, 6).tolist()
    fills = (skin.weights[skin.triangles].mean(axis=1) @ colors).astype(int).tolist()
    for outline, fill in zip(outlines, fills, strict=True):
        pen.polygon(outline, (*fill, 190), (0, 0, 0, 110))


def _draw_skeleton(pen: ImageDraw.ImageDraw, bones: Bones, places: list[Pair], colors: Pixels) -> None:
    for color, width in ((_DARK, 4 * _FINE), (_INK, 2 * _FINE)):
        for end, parent in zip(places, bones.parents, strict=True):
            if parent:
                pen.line((places[parent].real, places[parent].imag, end.real, end.imag), color, width)
    for place, fill in zip(places[1:], colors[1:].tolist(), strict=True):
        pen.circle((place.real, place.imag), _DOT, tuple(fill), _DARK, _FINE)


def _write_names(pen: ImageDraw.ImageDraw, subject: ChartRow, places: list[Pair]) -> None:
    """Each name takes the nearest free place under or over its joint."""
    font = ImageFont.load_default(_FONT_SIZE)
    pen.text((_FONT_SIZE, _FONT_SIZE), subject.title, _INK, ImageFont.load_default(1.5 * _FONT_SIZE))
    taken = [(each.real - _DOT, each.imag - _DOT, each.real + _DOT, each.imag + _DOT) for each in places[1:]]
    for name, place in zip(subject.names, places[1:], strict=True):
        for line, anchor in (*product((1, -1, 2, -2, 3, -3), ("mm", "lm", "rm")), (1, "mm")):
            at = place.real, place.imag + line * 1.25 * _FONT_SIZE
            left, top, right, bottom = pen.textbbox(at, name, font, anchor, stroke_width=_FINE)
            if not any(
                left < box[2] and box[0] < right and top < box[3] and box[1] < bottom for box in taken
            ):
                break
        taken.append((left, top, right, bottom))
        pen.text(at, name, _INK, font, anchor, stroke_width=2 * _FINE, stroke_fill=_DARK)
