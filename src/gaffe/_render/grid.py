"""The page of a contact sheet: labelled cells in rows."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaffe._base.bitmap import Pixels
from gaffe._base.numerals import decimal_text

_PAGE_WIDTH, _PAGE_SHAPE = 1920, 2
_LARGEST_CELL, _SMALLEST_CELL = 640, 160
_GAP, _LABEL_HEIGHT, _FONT_SIZE = 16, 24, 14
_PAPER, _INK, _RULE = "#24262b", "#e4e6ea", "#4a4e57"
_CHECKER_SIDE, _CHECKER_LIGHT, _CHECKER_DARK = 8, 255, 230


@dataclass(frozen=True)
class Grid:
    columns: int
    rows: int
    cell: tuple[int, int]

    @staticmethod
    def holding(count: int, size: tuple[int, int]) -> Grid:
        """A page wider than high, with few empty places, for frames of `size` or smaller."""
        width, height = size

        def untidiness(columns: int) -> float:
            rows = math.ceil(count / columns)
            shape = columns * max(width, _SMALLEST_CELL) / (rows * (height + _LABEL_HEIGHT))
            return abs(math.log(shape / _PAGE_SHAPE)) + 4 * (rows * columns - count) / count

        columns = min(range(1, count + 1), key=untidiness)
        room = max(_SMALLEST_CELL, (_PAGE_WIDTH - _GAP) // columns - _GAP)
        scale = min(1, room / width, _LARGEST_CELL / max(size))
        cell = max(1, round(scale * width)), max(1, round(scale * height))
        return Grid(columns, math.ceil(count / columns), cell)

    def page(self, cells: Iterable[Pixels], labels: Iterable[str]) -> Pixels:
        """Opaque cells of the grid's cell size, in reading order, each over its label."""
        width, height = self.cell
        across, down = max(width, _SMALLEST_CELL) + _GAP, height + _LABEL_HEIGHT + _GAP
        page = Image.new("RGBA", (_GAP + self.columns * across, _GAP + self.rows * down), _PAPER)
        pen, font = ImageDraw.Draw(page), ImageFont.load_default(_FONT_SIZE)
        for index, (cell, text) in enumerate(zip(cells, labels, strict=True)):
            row, column = divmod(index, self.columns)
            left, top = _GAP + column * across, _GAP + row * down
            pen.rectangle((left - 1, top - 1, left + width, top + height), outline=_RULE)
            page.paste(Image.fromarray(cell), (left, top))
            pen.text((left, top + height + _LABEL_HEIGHT - 4), text, _INK, font, anchor="ls")
        return np.asarray(page)


def label(time: Fraction, fps: Fraction) -> str:
    """The time, and the number of the frame that shows then."""
    return f"{decimal_text(time, 3)}s · frame {math.floor(time * fps) + 1}"


def over_checker(pixels: Pixels) -> Pixels:
    """Premultiplied pixels made opaque over a light checker."""
    height, width, _ = pixels.shape
    odd_rows, odd_columns = (np.arange(side) // _CHECKER_SIDE % 2 == 1 for side in (height, width))
    checker = np.where(odd_rows[:, np.newaxis] ^ odd_columns, np.uint16(_CHECKER_DARK), _CHECKER_LIGHT)
    showing = (checker * (255 - pixels[..., 3]) + 127) // 255
    opaque: Pixels = np.minimum(pixels + showing[..., np.newaxis], 255).astype(np.uint8)
    opaque[..., 3] = 255
    return opaque
